"""Limits, symmetries, and the mistakes that would give plausible wrong answers."""

import re
import shutil

import numpy as np
import pytest

from tests.solvers.flux_tube.cases import (
    AWKWARD,
    COARSE,
    CYCLONE,
    KINETIC,
    REAL_PLASMA,
    TURBULENCE,
    distribution,
    eigenvalue,
)
from validation.flux_tube import GA_BETA, GA_ELECTRONS, SHAPED, grid
from validation.program import EXAMPLES, ROOT, set_options
from validation.runner import Run, read_columns

ONE_MODE = COARSE | {"linear.ky": [0.3], "time.end": 60}
SMALL_BOX = {
    **grid(1, 12, 12, 6),
    "nonlinear.ky_min": 0.15,
    "nonlinear.ky_modes": 4,
    "nonlinear.kx_modes": 9,
    "nonlinear.box_multiple": 3,
}
HEAVY_ELECTRONS = {**grid(3, 36, 16, 8), "species.electron.mass": 0.01}


def test_electron_scale_modes_mirror_the_ions_and_turn_the_other_way(run):
    ions = eigenvalue(run(CYCLONE, ONE_MODE))
    assert ions.imag > 0
    electrons = {"species.ion.charge": -1, "species.ion.mass": 0.01, "adiabatic.species": "ions", "linear.ky": [3.0]}
    mirrored = run(CYCLONE, ONE_MODE | electrons)
    assert eigenvalue(mirrored) == pytest.approx(10 * ions.conjugate(), rel=1e-3)


def test_a_species_cut_in_two_is_the_same_plasma(run):
    half = '[[species]]\nname = "twin"\ndensity = 0.75\ndensity_gradient = 2.2\ntemperature_gradient = 6.9\n'
    divided = run(CYCLONE.read_text() + half, ONE_MODE | {"species.ion.density": 0.25})
    assert eigenvalue(divided) == pytest.approx(eigenvalue(run(CYCLONE, ONE_MODE)), rel=1e-3)


def test_the_three_circles_agree_at_large_aspect_ratio_only(run):
    def columns(model, radius):
        settings = COARSE | {"geometry.model": model, "geometry.inverse_aspect_ratio": radius, "time.steps": 0}
        return np.array(list(read_columns(run(CYCLONE, settings).folder / "tables/geometry.csv").values()))

    for model in ("circular", "miller"):
        assert columns(model, 1e-5) == pytest.approx(columns("s-alpha", 1e-5), rel=1e-3, abs=1e-3)
    s_alpha, circular = (
        eigenvalue(run(CYCLONE, ONE_MODE | {"geometry.model": model})) for model in ("s-alpha", "circular")
    )
    assert circular.real > 1.2 * s_alpha.real


@pytest.mark.parametrize("shear", [0.8, -0.8])
def test_a_chain_of_three_linked_turns_is_one_line_of_three_turns(run, shear):
    shared = {"geometry.shear": shear, "time.step": 0.04, "time.end": 120, "dissipation.perpendicular": 0}
    box = {"nonlinear.ky_min": 0.3, "nonlinear.ky_modes": 2, "nonlinear.kx_modes": 3, "nonlinear.box_multiple": 1}
    linked = run(
        TURBULENCE, shared | box | {**grid(1, 12, 16, 8), "initial.amplitude": 1e-40, "output.history_every": 0}
    )
    line = run(CYCLONE, shared | ONE_MODE | {"time.end": 120, "linear.tolerance": 0, "output.history_every": 0})

    chain = distribution(linked).reshape(12, 8, 2, 3, 16)[:, :, 1, :: int(np.sign(shear))]
    chain, whole = np.concatenate([chain[:, :, i] for i in range(3)]).ravel(), distribution(line).ravel()
    assert abs(np.vdot(chain, whole)) == pytest.approx(np.linalg.norm(chain) * np.linalg.norm(whole), rel=1e-6)


def test_each_ky_has_its_own_step_and_its_own_stop(run):
    together = run(CYCLONE, COARSE | {"linear.ky": [0.3, 0.1, 1.5], "time.end": 80})
    fast, slow, damped = together.results["modes"]
    assert eigenvalue(together) == pytest.approx(eigenvalue(run(CYCLONE, ONE_MODE)), rel=1e-3)
    assert fast["converged"]
    assert fast["time"] < 60 < slow["time"] == pytest.approx(together.summary["time"])
    assert (slow["converged"], slow["stable"], damped["stable"]) == (False, False, None)
    assert damped["growth_rate"] < 0
    performance = together.summary["performance"]
    updates = performance["updates_per_second"] * performance["loop_seconds"]
    assert updates < 0.6 * performance["points"] * together.summary["steps"]


@pytest.mark.parametrize(("frequency", "order"), [(0, 4), (3, 2)])
def test_the_step_is_of_fourth_order_and_its_collisions_of_second(run, frequency, order):
    case = re.sub(r"collision_frequency = .*", f"collision_frequency = {frequency}", AWKWARD)
    states = [distribution(run(case, {"time.step": 0.08 / steps, "time.steps": steps})) for steps in (8, 16, 32)]
    assert np.log2(np.linalg.norm(states[0] - states[1]) / np.linalg.norm(states[1] - states[2])) == pytest.approx(
        order, abs=0.2
    )


def test_the_gyroaverage_holds_at_tiny_and_huge_k(run):
    """From an even density, the free energy is nearly all 1/(2 (1 - Gamma0)) at tiny k, and at huge k none of it is."""

    def energy(kx):
        settings = {"linear.kx": kx, "time.steps": 0, "time.step": 1e-6, "geometry.inverse_aspect_ratio": 0}
        return run(EXAMPLES / "zonal-flow.toml", settings | {"initial.amplitude": 1}).history["free_energy"][0]

    assert energy(1e-9) == pytest.approx(0.5e18, rel=1e-3)
    assert energy(1e3) == pytest.approx(0.5, rel=1e-3)


def test_a_mode_is_rescaled_before_it_overflows(run):
    settings = ONE_MODE | {"linear.tolerance": 0, "time.end": 450, "output.history_every": 50}
    single = run(CYCLONE, settings | {"execution.precision": "f32"})
    assert eigenvalue(single).real * 450 > np.log(np.finfo(np.float32).max)
    assert eigenvalue(single) == pytest.approx(eigenvalue(run(CYCLONE, ONE_MODE)), rel=1e-3)


def test_a_coarse_grid_in_v_echoes_in_the_zonal_flow(run):
    def swing_after_the_gam(points):
        history = run(EXAMPLES / "zonal-flow.toml", {**grid(1, 16, points, 8), "time.end": 45}).history
        return np.ptp(history["zonal_potential"][history["time"] > 25])

    assert swing_after_the_gam(24) > 2 * swing_after_the_gam(96)


def test_mode_structures_show_when_there_are_too_few_turns(run):
    def tail(case, settings):
        magnitude = read_columns(run(case, settings).folder / "tables/mode_0.csv")["potential_magnitude"]
        assert magnitude.max() == pytest.approx(1)
        return magnitude[:3].max()

    assert tail(KINETIC, HEAVY_ELECTRONS | {"fields.beta": 0.001, "linear.ky": [0.3]}) > 3 * tail(CYCLONE, ONE_MODE)


def test_the_ballooning_mode_of_the_ga_case_is_that_of_cgyro_with_the_default_fields(run):
    settings = {**GA_ELECTRONS, **grid(3, 72, 32, 12), "fields.beta": GA_BETA, "linear.ky": [0.3]}
    mode = eigenvalue(run(REAL_PLASMA, settings))
    assert (mode.real, mode.imag) == pytest.approx((1.595, 2.420), rel=0.015)


@pytest.mark.parametrize("model", ["s-alpha", "circular"])
def test_the_pressure_does_to_the_simple_models_what_it_does_to_a_slender_miller_circle(run, model):
    def change(name):
        settings = {
            **grid(1, 16, 8, 4),
            "time.steps": 0,
            "geometry.inverse_aspect_ratio": 0.002,
            "geometry.model": name,
        }
        tables = [
            read_columns(run(REAL_PLASMA, settings | {"fields.beta": beta}).folder / "tables/geometry.csv")
            for beta in (0, 0.01)
        ]
        return np.array([tables[1][column] - tables[0][column] for column in ("gxy", "Ky")])

    expected = change("miller")
    assert np.abs(expected).max(axis=1).min() > 0.3
    assert change(model) == pytest.approx(expected, abs=0.01)


def test_a_run_of_the_first_release_resumes_without_compression_or_pressure_gradient(tacit, tmp_path):
    stored = ROOT / "tests/data/flux-tube-1"
    reduced = {"fields.compression": False, "geometry.pressure_gradient": 0}
    hashes = []
    for name, settings in (("omitted", {}), ("given", reduced), ("changed", reduced | {"fields.compression": True})):
        shutil.copytree(stored, tmp_path / name)
        tacit("run", stored / "case.toml", "--output", name, "--resume", *set_options(settings | {"time.steps": 16}))
        hashes.append(Run(tmp_path / name).summary["state_hash"])
    assert hashes[0] == hashes[1] != hashes[2]


def test_the_pressure_gradient_enters_geometry_and_drift_together_and_is_reported(run):
    settings = HEAVY_ELECTRONS | {"geometry.model": "miller", "time.steps": 20}
    without, consistent = run(KINETIC, settings), run(REAL_PLASMA, settings | {"fields.compression": False})
    gradient = -0.009 * 2 * (2.2 + 6.9)
    assert [done.results["pressure_gradient"] for done in (without, consistent)] == [0, pytest.approx(gradient)]

    # A table fixes the geometry, so that P' can then act on the drift alone.
    table = {
        "geometry.model": "table",
        "geometry.file": str(consistent.folder / "tables/geometry.csv"),
        "time.step": 0.005,
    }
    expected = distribution(run(KINETIC, settings | {"geometry.pressure_gradient": gradient, "time.step": 0.005}))
    for given, agrees in ((gradient, True), (0, False)):
        found = distribution(run(KINETIC, settings | table | {"geometry.pressure_gradient": given}))
        assert (np.abs(found - expected).max() < 3e-4 * np.abs(expected).max()) == agrees


def test_a_table_of_one_turn_is_continued_along_the_field_line(run, tmp_path):
    settings = {**grid(3, 60, 16, 8), "time.steps": 0}
    one_turn = (
        run(CYCLONE, {**SHAPED, **grid(1, 64, 16, 8), "time.steps": 0}).folder / "tables/geometry.csv"
    ).read_text()
    expected = read_columns(run(CYCLONE, SHAPED | settings).folder / "tables/geometry.csv")
    as_a_spreadsheet_saves_it = "Surface 12\r\n\r\n" + one_turn.upper().replace(",", ";").replace(".", ",").replace(
        "\n", "\r\n\r\n"
    )
    for text in (one_turn, one_turn[: one_turn.rindex("\n", 0, -1)], as_a_spreadsheet_saves_it):
        (tmp_path / "line.csv").write_text(text)
        done = run(CYCLONE.read_text(), settings | {"geometry.model": "table", "geometry.file": "line.csv"})
        for name, column in read_columns(done.folder / "tables/geometry.csv").items():
            assert column == pytest.approx(expected[name], abs=1e-3 * np.abs(column).max())


def test_a_table_without_shear_is_periodic(run):
    settings = ONE_MODE | {"time.end": 5, "time.step": 0.05}
    analytic = run(CYCLONE, settings | {"geometry.shear": 0, "geometry.alpha": 0.3})
    table = {"geometry.model": "table", "geometry.file": str(analytic.folder / "tables/geometry.csv")}
    tabulated = run(CYCLONE.read_text().replace("shear = 0.8", ""), settings | table)
    assert eigenvalue(tabulated) == pytest.approx(eigenvalue(analytic), rel=1e-3)


def test_a_count_of_short_steps_is_averaged_over_its_second_half(run):
    done = run(AWKWARD.replace("average_from = 0", ""), {"initial.amplitude": 30, "time.steps": 40})
    assert done.results["species"]["helium"]["heat_flux"] is not None


def test_turbulence_saturates_under_an_adapting_step(run):
    done = run(TURBULENCE, SMALL_BOX | {"time.end": 90, "output.average_from": 45, "output.history_every": 0.25})
    history, ion = done.history, done.results["species"]["ion"]
    assert history["step_size"].min() < 0.7 * history["step_size"].max()
    # A row is written by the first step that reaches its time.
    late = history["time"] - 0.25 * np.arange(len(history["time"]))
    assert 0 <= late.min() <= late.max() < history["step_size"].max()
    assert ion["heat_flux"] == pytest.approx(history["ion.heat_flux"][history["time"] > 45].mean(), rel=0.05)
    assert 0 < ion["heat_flux_error"] < ion["heat_flux"]
    assert abs(ion["particle_flux"]) < 1e-10
    spectrum = read_columns(done.folder / "tables/ky_spectrum.csv")
    assert spectrum["ion.heat_flux"].sum() == pytest.approx(ion["heat_flux"])
    page = (done.folder / "report.html").read_text()
    assert all(title in page for title in ("Heat flux", "Spectrum in ky", "Potential", "data:image/png"))


def test_a_scan_gathers_growth_rates(tacit, tmp_path):
    settings = [f"--set={key}={value}" for key, value in ONE_MODE.items()]
    tacit("scan", CYCLONE, "--vary", "species.ion.temperature_gradient=6,9", "--output", "scan", *settings)
    header, *rows = (line.split(",") for line in (tmp_path / "scan/scan.csv").read_text().splitlines())
    low, high = (float(row[header.index("modes.0.growth_rate")]) for row in rows)
    assert 0 < low < high
    page = next((tmp_path / "scan").glob("*/report.html")).read_text()
    assert all(title in page for title in ("Spectrum: growth rate", "Mode at ky = 0.3"))
