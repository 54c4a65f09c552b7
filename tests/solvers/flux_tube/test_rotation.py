"""E×B shear and the gradient of the parallel flow. test_equations.py holds a step with both to the oracle."""

import shutil

import numpy as np
import pytest

from tests.solvers.flux_tube.cases import (
    AWKWARD,
    AWKWARD_LINEAR,
    CYCLONE,
    ROTATION,
    distribution,
    eigenvalue,
    failed_checks,
)
from tests.solvers.flux_tube.test_grid_search import is_covered
from tests.solvers.flux_tube.test_same_bits import outcome, split
from validation import rotation
from validation.flux_tube import grid
from validation.program import ROOT, set_options
from validation.runner import Run, read_columns

# It grows at every ballooning angle, even on this grid.
SHEAR, KY = 0.2, 0.3
WEAK_SHEAR = {
    **grid(5, 40, 12, 6),
    "grid.v_max": 3.5,
    "geometry.shear": SHEAR,
    "species.ion.temperature_gradient": 12,
    "linear.ky": [KY],
}
DECAYING = {"linear.ky": [KY], "rotation.shear": 1, "species.ion.temperature_gradient": 10, "time.end": 100}
DECAY = -0.0031 + 0.729j  # on 3 turns of 96 x 72 x 24 points
UNENDING = WEAK_SHEAR | {"linear.tolerance": 0}
# The first remaps a ky in most steps, and the second shifts its modes along z every few.
SHEARED = {
    "nonlinear": (AWKWARD, ROTATION | {"rotation.shear": 20}),
    "linear": (
        AWKWARD_LINEAR,
        {"rotation.shear": -9, "rotation.parallel_shear": 2, "grid.turns": 3, "grid.z_points": 18},
    ),
}


def test_the_parallel_shear_mode_is_that_of_cgyro(tmp_path):
    assert [row for row in rotation.parallel_shear(tmp_path) if not row.passes] == []


def test_weak_flow_shear_gives_the_mean_over_the_ballooning_angle(run):
    angles = (np.arange(4) + 0.5) * np.pi / 4
    fixed = run(CYCLONE, UNENDING | {"linear.ky": [KY] * 4, "linear.kx": list(SHEAR * KY * angles), "time.end": 60})
    at_angles = [eigenvalue(fixed, n) for n in range(4)]
    sheared = run(CYCLONE, UNENDING | {"rotation.shear": 0.005, "time.end": 504, "output.average_from": 300})
    assert abs(at_angles[0] - np.mean(at_angles)) > 0.07
    assert eigenvalue(sheared) == pytest.approx(np.mean(at_angles), abs=0.004)


def test_a_mode_repeats_with_the_floquet_period_for_as_long_as_it_is_followed(run):
    period = 2 * np.pi * SHEAR / 0.05
    settings = {"rotation.shear": 0.05, "time.end": 10.1 * period, "output.history_every": 0.25}
    done = run(CYCLONE, UNENDING | settings)
    time, growth = done.history["time"], done.history["modes.0.growth_rate"]
    late = time > 2 * period
    swing = growth[late] - growth[late].mean()
    rises = time[late][1:][(swing[:-1] < 0) & (swing[1:] >= 0)]
    assert len(rises) == 8
    assert np.diff(rises) == pytest.approx(period, abs=0.51)
    mode = done.results["modes"][0]
    assert mode["growth_rate"] == pytest.approx(growth[late & (time < 10 * period)].mean(), rel=0.01)
    assert [mode["window"][end] / period for end in ("from", "to")] == pytest.approx([5, 10])


@pytest.mark.parametrize(("flow", "magnetic"), [(1, 1), (-1, 1), (1, -1)])
def test_the_mode_moves_along_z_at_the_flow_shear_over_the_magnetic_shear(run, flow, magnetic):
    """It starts two turns from the middle, which is the same as in it, and its ballooning angle goes on to 0.75."""
    settings = {"rotation.shear": flow * 0.02, "geometry.shear": magnetic * 0.8, "linear.kx": 4 * np.pi * 0.8 * KY}
    mode = read_columns(run(CYCLONE, UNENDING | settings | {"time.end": 30}).folder / "tables/mode_0.csv")
    centre = np.average(mode["z"], weights=mode["potential_magnitude"] ** 2)
    assert 0.1 < flow * magnetic * centre < 0.75


def test_a_search_adds_the_turns_that_a_swept_mode_needs(run):
    settings = WEAK_SHEAR | {"rotation.shear": 0.15, "grid.z_points": 8}
    del settings["grid.turns"]
    found = run(CYCLONE, settings)
    long = run(CYCLONE, settings | grid(21, 168, 12, 6) | {"linear.tolerance": 0, "time.end": 60})
    assert found.results["modes"][0]["converged"]
    assert found.results["modes"][0]["grid"]["turns"] > 3
    assert eigenvalue(found) == pytest.approx(eigenvalue(long), rel=0.01)


def test_a_decay_on_a_given_grid_is_doubtful_and_its_error_covers_the_grid(run):
    done = run(CYCLONE, DECAYING | grid(3, 48, 16, 6))
    assert eigenvalue(done).real < DECAY.real - 0.01
    assert is_covered(done, DECAY)
    assert list(failed_checks(done)) == ["untried_decays"]


def test_a_mode_that_only_its_grid_damps_is_not_called_stable(run):
    """On 5 turns of 120 x 48 x 12 points it grows at 0.016."""
    done = run(CYCLONE, {"linear.ky": [KY], "rotation.shear": 0.2, "time.end": 200, **grid(3, 48, 16, 4)})
    assert eigenvalue(done).real < -0.05
    assert (done.results["modes"][0]["stable"], done.summary["verdict"]) == (None, "doubtful")


def test_a_search_states_what_the_grid_adds_to_a_decay(run):
    done = run(CYCLONE, DECAYING | {"time.end": 26, "execution.precision": "f32"})
    assert is_covered(done, DECAY)
    assert done.results["modes"][0]["growth_rate_error"] < 0.05
    assert failed_checks(done) == {}


def test_only_the_relative_sign_of_the_two_shears_matters_in_a_symmetric_plasma(run):
    def rate(flow, parallel, q=1.4):
        shears = {"rotation.shear": flow, "rotation.parallel_shear": parallel, "geometry.safety_factor": q}
        return eigenvalue(run(CYCLONE, UNENDING | shears | {"time.end": 60}))

    toroidal = rate(0.08, 1.5)
    assert rate(0.08, 1.5, q=-1.4) == toroidal
    assert rate(-0.08, -1.5) == pytest.approx(toroidal, abs=0.002)
    assert abs(rate(0.08, -1.5) - toroidal) > 0.02


def test_shears_of_the_same_sign_make_a_purely_toroidal_flow(run):
    """The flow is x (γ b × ∇x/B − u′ b/B). Its part along ∇z is −x (γ Kx B/B′ + u′ G/B), by the definition of Kx."""
    settings = {"geometry.model": "miller", "geometry.elongation": 1.6, "geometry.triangularity": 0.3, "time.steps": 1}
    done = run(CYCLONE, settings | grid(1, 256, 6, 4) | {"linear.ky": [KY]})
    line = read_columns(done.folder / "tables/geometry.csv")
    slope = np.gradient(line["B"], line["z"])
    steep = abs(slope) > 0.05
    twist = (line["gxy"] / line["gxx"])[-1] / np.pi
    parallel_over_flow = (-line["Kx"] * line["B"] ** 2 / line["G"])[steep] / slope[steep]
    assert parallel_over_flow == pytest.approx(1.4 * 0.8 / (0.18 * twist), rel=1e-3)  # q s/(ε S)


def test_the_balance_closes_with_the_work_of_the_shear_and_the_remap(run):
    settings = {"time.steps": 10**6, "time.end": 0.3, "time.step": 0.001, "output.history_every": 0}
    settings |= {**grid(1, 6, 10, 5), "nonlinear.ky_modes": 3, "species.electron.mass": 0.5, "fields.beta": 0.2}
    results = run(AWKWARD, settings | ROTATION | {"geometry.pressure_gradient": 0}).results
    balance = results["free_energy_balance"]
    momentum = sum(species["momentum_flux"] for species in results["species"].values())
    assert results["free_energy_error"] < 1e-3
    assert balance["remap"] < 0
    terms = [balance["shear_work"], balance["remap"], ROTATION["rotation.parallel_shear"] * momentum]
    assert abs(balance["remainder"]) < 0.02 * np.abs(terms).min(), balance
    assert abs(balance["bracket_at_end"]) < 1e-14


@pytest.mark.parametrize("kind", SHEARED)
def test_threads_the_order_of_tasks_and_a_resume_change_no_bit(run, tacit, tmp_path, kind):
    case, settings = SHEARED[kind]
    settings = settings | {"output.history_every": 0.2, "output.average_from": 0.1, "time.steps": 60}
    unbroken = run(case, settings)
    broken = run(case, settings | {"time.steps": 21, "execution.order": "shuffled"}, threads=2)
    shutil.copy(unbroken.folder / "case.toml", tmp_path / "longer.toml")
    tacit("run", "longer.toml", "--resume", "--output", broken.folder, "--threads", 1)
    assert outcome(broken) == outcome(unbroken)


@pytest.mark.parametrize(
    ("kind", "counts"),
    [("nonlinear", {"ky": 2, "z": 2}), ("nonlinear", {"vpar": 2, "mu": 2}), ("linear", {"z": 2, "ky": 2})],
    ids=str,
)
def test_ranks_agree_with_one(run, kind, counts):
    case, settings = SHEARED[kind]
    settings = settings | {"time.steps": 24 if kind == "linear" else 5}
    alone, together = (
        run(case, settings),
        run(case, settings | split(**counts) | {"execution.order": "shuffled"}, ranks=4),
    )
    assert np.abs(distribution(together) - distribution(alone)).max() < 1e-11 * np.abs(distribution(alone)).max()
    for name, column in alone.history.items():
        assert np.abs(together.history[name] - column).max() <= 1e-8 * np.abs(column).max() + 1e-16, name


def test_shear_that_a_resume_turns_on_starts_from_the_modes_as_they_are(run, tacit):
    done = run(AWKWARD, {"time.steps": 30})
    before = distribution(done)
    changes = set_options({"time.steps": 31, "rotation.shear": 3})
    tacit("run", "run0.toml", "--resume", "--output", done.folder, *changes)
    assert np.linalg.norm(distribution(done) - before) < 0.1 * np.linalg.norm(before)
    assert done.history["dropped_energy"][-1] == 0


def test_means_from_before_the_momentum_flux_go_on_without_it(tacit, tmp_path):
    stored = Run(shutil.copytree(ROOT / "tests/data/flux-tube-1", tmp_path / "stored"))
    shutil.copy(stored.folder / "case.toml", tmp_path / "stored.toml")
    tacit("run", "stored.toml", "--resume", "--output", stored.folder, "--set=time.steps=16", "--threads=1")
    fluxes = stored.results["species"]["helium"]
    assert stored.results["window"]["from"] == 0
    assert fluxes["heat_flux"] is not None
    assert fluxes["momentum_flux"] is None


@pytest.mark.parametrize(
    ("settings", "words", "status"),
    [
        ({"geometry.shear": 0}, "rotation.shear = 0.1 winds up every mode", 2),
        (grid(3, 40, 8, 6), "z_points = 40 must be a multiple of grid.turns", 2),
        ({"time.end": 100}, "Floquet periods of 50.27", 0),
    ],
)
def test_a_linear_run_without_whole_periods_is_told_so(tacit, settings, words, status):
    assert words in tacit("check", CYCLONE, *set_options(settings | {"rotation.shear": 0.1}), status=status).stderr
