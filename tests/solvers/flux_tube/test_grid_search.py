"""Grids that are left to Tacit in time stepping, the errors that it states, and its checks."""

import json
import re
import shutil

import numpy as np
import pytest

from tests.solvers.flux_tube.cases import AWKWARD, COARSE, CYCLONE, KINETIC, TURBULENCE, eigenvalue, failed_checks
from validation.flux_tube import grid
from validation.program import EXAMPLES
from validation.runner import read_columns

ZONAL = EXAMPLES / "zonal-flow.toml"
STEPS = {"linear.method": "time-stepping"}
QUICK = {**STEPS, "linear.ky": [0.3], "linear.accuracy": 0.1}


def stated_error(run, index=0):
    mode = run.results["modes"][index]
    return complex(mode["growth_rate_error"], mode["frequency_error"])


def is_covered(run, truth):
    miss, error = eigenvalue(run) - truth, stated_error(run)
    return abs(miss.real) < error.real and abs(miss.imag) < error.imag


def test_the_stated_error_covers_the_true_one_on_a_chosen_grid_and_on_a_given_one(run):
    truth = 0.2492 + 0.7919j  # of a solver written apart from this one, on (3, 144, 72, 28) with v_max = 5.2
    chosen, given = (run(CYCLONE, {"linear.ky": [0.3]} | settings) for settings in (STEPS, COARSE))
    assert is_covered(chosen, truth)
    assert abs(stated_error(chosen)) < 0.02 * abs(truth)
    assert failed_checks(chosen) == {}
    assert is_covered(given, truth)
    assert "grid.mu_points" in failed_checks(given)["eigenvalue_error"]


def test_weak_shear_gets_more_turns_and_too_few_are_doubtful(run):
    settings = {"linear.ky": [0.3], "geometry.shear": 0.15, "linear.accuracy": 0.05}
    chosen = run(CYCLONE, settings | {"grid.z_points": 12, "grid.vpar_points": 16, "grid.mu_points": 10})
    used = chosen.results["modes"][0]["grid"]
    assert used["turns"] > 3
    assert (used["z_points"], used["vpar_points"], used["mu_points"]) == (12 * used["turns"], 16, 10)
    assert "amplitude_at_ends" not in failed_checks(chosen)
    assert "grid.turns" in failed_checks(run(CYCLONE, settings | grid(1, 12, 16, 10)))["amplitude_at_ends"]


def test_a_mode_at_the_scale_of_the_grid_is_doubtful(run):
    assert "grid_scale_in_vpar" in failed_checks(run(CYCLONE, {"linear.ky": [0.3], **grid(3, 48, 8, 10)}))


def test_a_plasma_below_its_threshold_is_never_called_unstable(run):
    done = run(CYCLONE, COARSE | {"linear.ky": [0.1, 0.3, 0.6], "species.ion.temperature_gradient": 2})
    assert {mode["stable"] for mode in done.results["modes"]} <= {True, None}


def test_a_search_writes_each_mode_on_its_own_grid_and_a_zonal_flow_on_one_turn(run):
    done = run(CYCLONE, QUICK | {"linear.ky": [0.3, 0], "linear.kx": [0, 0.05], "time.end": 40})
    drift_wave, zonal = done.results["modes"]
    assert (drift_wave["grid"]["turns"], zonal["grid"]["turns"]) == (3, 1)
    assert zonal["residual"] is not None
    shapes = [read_columns(done.folder / f"tables/mode_{n}.csv") for n in (0, 1)]
    assert [shape["z"][0] for shape in shapes] == pytest.approx([-3 * np.pi, -np.pi])
    field = np.interp(shapes[0]["z"], done.field("z"), done.field("potential_magnitude").squeeze()[0])
    assert field == pytest.approx(shapes[0]["potential_magnitude"], abs=1e-3)
    grids = read_columns(done.folder / "tables/grids.csv")
    assert grids["time"].sum() == pytest.approx(done.summary["time"])


@pytest.mark.parametrize("stops", [[100], [1000, 1500]])
def test_a_search_that_is_resumed_changes_no_bit(run, tacit, tmp_path, stops):
    settings = QUICK | {"linear.ky": [0.3, 0.4]}
    unbroken, broken = run(CYCLONE, settings), run(CYCLONE, settings | {"time.steps": stops[0]})
    assert broken.results["modes"][1]["growth_rate"] is None
    shutil.copy(unbroken.folder / "case.toml", tmp_path / "whole.toml")
    for limit in [*([f"--set=time.steps={steps}"] for steps in stops[1:]), []]:
        tacit("run", "whole.toml", "--resume", "--output", broken.folder, *limit)
    assert (broken.results, broken.summary["state_hash"]) == (unbroken.results, unbroken.summary["state_hash"])
    assert (broken.folder / "history.csv").read_text() == (unbroken.folder / "history.csv").read_text()


def test_a_later_end_gives_a_search_another_try_on_other_ranks(run, tacit, tmp_path):
    done = run(CYCLONE, QUICK | {"time.end": 2})
    assert "unconverged_modes" in failed_checks(done)
    shutil.copy(done.folder / "case.toml", tmp_path / "whole.toml")
    tacit("run", "whole.toml", "--resume", "--output", done.folder, "--set=time.end=200", ranks=2)
    assert failed_checks(done) == {}
    assert eigenvalue(done) == pytest.approx(eigenvalue(run(CYCLONE, QUICK)), rel=1e-6)


def test_the_defaults_leave_a_zonal_flow_its_residual_and_an_echo_is_doubtful(run):
    done = run(ZONAL)
    assert done.results["modes"][0]["residual"] == pytest.approx(0.116, rel=0.01)
    assert failed_checks(done) == {}
    assert "zonal_echo" in failed_checks(run(ZONAL, grid(1, 16, 24, 8)))


def test_leaving_out_the_compression_is_doubtful_at_a_beta_where_it_matters(run):
    for beta, compression, doubtful in ((0.015, False, True), (0.002, False, False), (0.015, True, False)):
        done = run(KINETIC, {"fields.beta": beta, "fields.compression": compression, "time.steps": 0})
        assert ("neglected_compression" in failed_checks(done)) == doubtful


def test_the_defaults_of_turbulence_follow_the_plasma_to_the_scale_of_electrons(run):
    bare = re.sub(r"\[nonlinear\][^[]*", "[nonlinear]\nky_modes = 4\nkx_modes = 9\n", TURBULENCE.read_text())
    short = {"time.steps": 10, "execution.precision": "f64"}
    electrons = {"species.ion.charge": -1, "species.ion.mass": 0.01, "adiabatic.species": "ions"}
    ions, electrons = (run(bare, short | settings).summary["choices"] for settings in ({}, electrons))
    for key in ("dissipation.parallel", "dissipation.velocity", "dissipation.perpendicular", "nonlinear.ky_min"):
        assert np.array(json.loads(electrons[key])) == pytest.approx(10 * np.array(json.loads(ions[key])))
    assert ions["nonlinear.box_multiple"] == "5"


def test_a_small_box_and_a_short_mean_are_doubtful(run):
    box = {"nonlinear.ky_min": 0.15, "nonlinear.ky_modes": 3, "nonlinear.kx_modes": 5, "nonlinear.box_multiple": 1}
    done = run(TURBULENCE, grid(1, 12, 12, 6) | box | {"time.end": 20, "output.average_from": 10})
    assert {"independent_samples", "spectrum_at_largest_ky", "spectrum_at_least_kx"} <= failed_checks(done).keys()


def test_a_fixed_step_that_blows_up_fails_and_keeps_the_last_good_checkpoint(run):
    settings = {"initial.amplitude": 100, "time.step": 0.05, "time.steps": 100, "checkpoint.every_steps": 1}
    done = run(AWKWARD, settings, status=1)
    assert "creates free energy" in done.summary["error"]
    last = int(max((done.folder / "checkpoints").glob("*.hdf")).stem.removeprefix("step_"))
    energy = run(AWKWARD, settings | {"time.steps": last}).history["free_energy"]
    assert energy[-1] < 1.5 * energy[0]


def test_the_sign_of_q_changes_nothing(run):
    settings = COARSE | {"linear.ky": [0.3], "time.steps": 5, "geometry.model": "miller"}
    assert len({run(CYCLONE, settings | {"geometry.safety_factor": q}).summary["state_hash"] for q in (2, -2)}) == 1


def test_without_shear_the_turns_are_searched_for_too(run):
    settings = {"linear.ky": [0.2], "linear.accuracy": 0.05, "grid.z_points": 12, "grid.vpar_points": 16}
    none, weak = (run(CYCLONE, settings | {"grid.mu_points": 8, "geometry.shear": shear}) for shear in (0, 0.01))
    assert eigenvalue(none) == pytest.approx(eigenvalue(weak), rel=0.1)


def test_a_search_that_is_cut_short_states_no_error_and_is_doubtful(run):
    done = run(CYCLONE, {"linear.ky": [0.3, 0.4], "time.steps": 700})
    first, _ = done.results["modes"]
    assert (first["converged"], first["growth_rate_error"]) == (True, None)
    assert list(failed_checks(done)) == ["unfinished_modes"]


def test_a_plasma_without_gradients_is_found_stable(run):
    flat = {"species.ion.temperature_gradient": 0, "species.ion.density_gradient": 0}
    done = run(CYCLONE, STEPS | flat | {"linear.ky": [0.3], "time.end": 50})
    assert done.results["modes"][0]["stable"] is True
    assert is_covered(done, -0.0171 + 0.62j)  # on 3 turns of 72 x 96 x 24 points
    assert failed_checks(done) == {}


def test_a_decay_is_doubtful_if_a_search_may_not_refine_its_velocities(run):
    settings = {"linear.ky": [0.3], "species.ion.temperature_gradient": 3, "time.end": 100}
    done = run(CYCLONE, settings | {"grid.z_points": 8, "grid.vpar_points": 10, "grid.mu_points": 6})
    assert is_covered(done, -0.015 + 0.44j)  # on 5 turns of 120 x 48 x 12 points
    assert "Leave [grid] out" in failed_checks(done)["untried_decays"]
