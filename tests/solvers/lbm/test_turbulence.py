"""The wall model, the subgrid model and synthetic turbulence. Turbulent ducts are in validation/wall_model.py."""

from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import brentq

from tests.solvers.lbm.bits import assert_ranks_blocks_and_a_resume_change_no_bit, outcome
from validation.program import set_options
from validation.wall_model import COLEBROOK, PIPE, TILTED, darcy_factor

AWKWARD = Path(__file__).parents[2] / "cases/awkward-turbulent.toml"
STREAM = """
solver = "lbm"
domain = {min = [0, 0], max = [4, 24], cell_size = 1, periodic = ["x"]}
fluid.viscosity = 1e-4
reference = {velocity = 1, length = 24}
initial.velocity = [1, 0]
boundary.y_max.type = "slip"
time.end = 400
output.history_every = 20
"""
BOX = """
solver = "lbm"
domain = {min = [0, 0, 0], max = [0.32, 0.32, 0.32], cell_size = 0.01, periodic = ["x", "y", "z"]}
fluid.viscosity = 1.5e-5
reference = {velocity = 10, length = 0.2}
initial.turbulence_intensity = 0.1
time.steps = 0
"""
NONE = {"lattice.wall_model": "none"}


def check_names(result):
    return {check["name"] for check in result.summary["checks"]}


def log_law_stress(speed, height, viscosity):
    return brentq(lambda u_tau: u_tau * (np.log(height * u_tau / viscosity) / 0.41 + 5.2) - speed, 1e-3, 1) ** 2


@pytest.mark.parametrize("floor", [0.0, 2.2, 2.9])
@pytest.mark.parametrize("precision", ["f64", "f32"])
def test_a_wall_takes_the_stress_of_the_log_law_wherever_it_lies(run, floor, precision):
    body = [{"name": "floor", "shape": "box", "min": [-1, -1], "max": [5, floor]}] if floor else []
    result = run(STREAM, {"body": body, "execution.precision": precision})
    stress = -24 * np.polyfit(result.history["time"][-4:], result.history["mean_velocity_x"][-4:], 1)[0]
    first = int(floor + 0.5)
    height = max(first + 0.5 - floor, 0.5)
    speed = result.field("velocity")[first, 0, 0]
    assert stress == pytest.approx(log_law_stress(speed, height, 1e-4), rel=0.1)
    assert abs(result.results["mass_drift"]) < (1e-9 if precision == "f64" else 1e-6)
    if floor:
        assert result.results["bodies"]["floor"]["force"][0] == pytest.approx(4 * stress, rel=0.1)
        assert result.results["bodies"]["floor"]["wall_shear_stress"] == pytest.approx(stress, rel=0.1)


@pytest.mark.parametrize("outlet", ["outflow", "pressure"])
@pytest.mark.parametrize("floor", [0.0, 0.001])
def test_a_wall_slips_right_up_to_an_inlet_and_an_outlet(run, outlet, floor):
    """A plate at Re 1.3e6, whose drag is Prandtl's 0.074/Re^⅕."""
    case = """
        solver = "lbm"
        domain = {min = [0, 0], max = [1, 0.1], cell_size = 0.005}
        fluid = {density = 1.2, viscosity = 1.5e-5}
        reference = {velocity = 20, length = 1}
        initial.velocity = [20, 0]
        boundary = {x_min = {type = "velocity", velocity = [20, 0]}, y_max.type = "slip"}
        time.end = 0.25
    """
    body = [{"name": "plate", "shape": "box", "min": [0, -1], "max": [1, floor]}] if floor else []
    results = run(case, {"body": body, "boundary.x_max.type": outlet}).results
    inlet, exit_face = results["faces"]["x_min"], results["faces"]["x_max"]
    drag = 0.074 / (20 / 1.5e-5) ** 0.2 * 0.6 * 20**2
    assert (inlet["pressure"] - exit_face["pressure"]) * 0.1 == pytest.approx(drag, rel=0.4)
    assert exit_face["flow_rate"] == pytest.approx(-inlet["flow_rate"], rel=5e-3)  # a wall whose slip changes leaks
    if floor:
        assert results["bodies"]["plate"]["force"][0] == pytest.approx(drag, rel=0.2)
        assert results["bodies"]["plate"]["wall_shear_stress"] == pytest.approx(drag, rel=0.2)


def test_the_flow_separates_at_a_step(run):
    step = {"name": "step", "shape": "box", "min": [-1, -1], "max": [20, 8]}
    inlet = {"x_min": {"type": "velocity", "velocity": [1, 0]}, "x_max": {"type": "outflow"}, "y_max": {"type": "slip"}}
    settings = {"domain.max": [100, 32], "domain.periodic": [], "body": [step], "boundary": inlet}
    mean = run(STREAM, settings | {"output.mean_fields": True}).field("mean_velocity")
    assert mean[1, 24:44, 0].mean() < -0.05


def test_what_enters_a_room_leaves_it(run):
    vent = {"normal": "x", "radius": 0.4}
    case = """
        solver = "lbm"
        domain = {min = [0, 0], max = [3, 2], cell_size = 0.1}
        fluid.viscosity = 1.5e-5
        reference = {velocity = 1, length = 0.8}
        time.end = 200
    """
    supply = vent | {"name": "supply", "center": [0, 1.4], "type": "flow", "flow_rate": 0.8}
    exhaust = vent | {"name": "exhaust", "center": [3, 0.6], "type": "pressure"}
    results = run(case, {"opening": [supply, exhaust]}).results["openings"]
    assert results["exhaust"]["mean_flow_rate"] == pytest.approx(-0.8, rel=2e-3)


def test_a_wall_that_lies_across_the_cells_has_a_smooth_stress(run):
    stress = run(PIPE, TILTED | {"time.end": 0.06, "lattice.velocity": 0.08}).results["bodies"]["pipe"]
    assert stress["wall_shear_stress"] == pytest.approx(1000 * 0.72 * 0.05 / 4, rel=0.3)


def test_only_the_speed_relative_to_the_wall_counts(run):
    held = run(STREAM, {"lattice.velocity": 0.02}).field("velocity")[:, 0, 0]
    for speed in (-1, "-1 + 0*t"):
        belt = {"initial.velocity": [0, 0], "boundary.y_min": {"velocity": [speed, 0]}, "lattice.velocity": 0.02}
        assert run(STREAM, belt).field("velocity")[:, 0, 0] + 1 == pytest.approx(held, abs=0.005)
    assert held[0] < 0.8


def test_a_flow_in_the_viscous_sublayer_keeps_every_bit(run, tacit):
    """Its cell Reynolds number is 160, so the model is at hand, but y⁺ is 3."""
    parabola = {"initial.velocity": ["y*(48 - y)/576", 0], "fluid.viscosity": 1 / 160, "time.end": 20}
    parabola |= {"lattice.collision": "trt", "lattice.velocity": 0.2}
    modelled, plain = run(STREAM, parabola), run(STREAM, parabola | NONE)
    assert "wall model" in tacit("check", "run0.toml", *set_options(parabola)).stdout
    assert np.array_equal(modelled.field("velocity"), plain.field("velocity"))


def test_a_laminar_reynolds_number_has_no_model_however_coarse_its_cells(run):
    coarse = {"fluid.viscosity": 0.004, "reference.length": 8, "time.end": 20}
    assert outcome(run(STREAM, coarse)) == outcome(run(STREAM, coarse | NONE))


def test_the_subgrid_model_leaves_shear_alone_and_drains_eddies(run):
    def energy(settings):
        small = {"domain.max": [0.16, 0.16, 0.16], "time.steps": 150}
        return run(BOX, small | settings).results["kinetic_energy"]

    shear = {"initial": {"velocity": ["10*sin(2*pi*y/0.16)", 0, 0]}}
    unmodelled = {"lattice.smagorinsky": 0}
    laminar = energy(shear | unmodelled)
    assert abs(laminar - energy(shear)) < 0.1 * (laminar - energy(shear | {"lattice.smagorinsky": 0.1}))
    eddies = {"initial.turbulence_intensity": 0.5}
    assert energy(eddies) < 0.97 * energy(eddies | unmodelled)


def test_a_turbulent_pipe_has_the_friction_of_colebrook(tmp_path):
    short = {"domain.max": [0.08, 0.0275, 0.0275], "time.end": 0.9, "lattice.velocity": 0.08}
    assert darcy_factor(tmp_path, short) == pytest.approx(COLEBROOK, rel=0.12)


def test_the_verdict_asks_for_the_layer_that_the_flow_has(run):
    brief = {"time": {"steps": 2}}
    assert "cells_across_boundary_layer" not in check_names(run(PIPE, brief))
    assert "cells_across_boundary_layer" in check_names(run(PIPE, brief | NONE))
    assert "cells_across_boundary_layer" in check_names(run(STREAM, brief))
    obstacle = brief | {"body.pipe.inside": False, "body.pipe.radius": 0.015}
    assert "cells_across_boundary_layer" in check_names(run(PIPE, obstacle))
    assert "cells_across_turbulent_layer" in check_names(run(PIPE, obstacle | {"fluid.viscosity": 1e-7}))


def test_a_start_has_the_intensity_and_the_length_that_it_asks_for(run):
    velocity = run(BOX).field("velocity")
    assert velocity.std(axis=(0, 1, 2)) == pytest.approx([1, 1, 1], rel=0.1)
    assert np.abs(velocity.mean(axis=(0, 1, 2))).max() < 1e-3
    spectra = [np.fft.fftn(velocity[..., axis]) for axis in range(3)]
    numbers = np.meshgrid(*3 * [np.fft.fftfreq(32)], indexing="ij")[::-1]
    terms = [number * spectrum for number, spectrum in zip(numbers, spectra, strict=True)]
    assert np.linalg.norm(sum(terms)) < 1e-3 * np.linalg.norm(terms[0])

    def roughness(length):
        return np.diff(run(BOX, {"initial.turbulence_length": length}).field("velocity"), axis=0).std()

    assert roughness(0.01) > 1.3 * roughness(0.1)


def test_the_eddies_of_a_start_do_not_pass_through_walls(run):
    across = run(BOX, {"domain.periodic": ["x", "z"]}).field("velocity")[..., 1].std(axis=(0, 2))
    assert max(across[0], across[-1]) < 0.2 * across[16]


@pytest.mark.parametrize("inlet", ["faces.x_min", "openings.vent"])
def test_an_inlet_brings_its_intensity_and_a_steady_flow_rate(run, inlet):
    gusts = {"turbulence_intensity": 0.1, "turbulence_length": 0.02}
    settings = {"domain.max": [0.08, 0.16, 0.16], "domain.periodic": ["y", "z"], "initial": {"velocity": [10, 0, 0]}}
    settings |= {"boundary.x_max.type": "outflow", "time.steps": 1200, "output.history_every": 0.002}
    settings |= {"output.mean_fields": True, "output.average_from": 0.01}
    if inlet == "faces.x_min":
        settings["boundary.x_min"] = {"type": "velocity", "velocity": [10, 0, 0]} | gusts
    else:
        disc = {"center": [0, 0.08, 0.08], "normal": [1, 0, 0], "radius": 0.2}
        settings["opening"] = [{"name": "vent", "type": "flow", "flow_rate": 0.256} | disc | gusts]
        settings["domain.periodic"] = []
    result = run(BOX, settings)
    variances = [result.field(f"reynolds_stress_{axis}{axis}")[4:12, 4:12, 0].mean() for axis in "xyz"]
    assert np.sqrt(np.mean(variances)) == pytest.approx(1, rel=0.2)
    assert result.history[f"{inlet}.flow_rate"][1:] == pytest.approx(0.256, rel=0.01)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"initial.turbulence_intensity": 5}, "write 0.05 for 5 %"),
        ({"initial.turbulence_length": 0.001}, "is below domain.cell_size"),
        ({"initial.turbulence_length": 20}, "check its unit"),
        ({"initial": {"turbulence_length": 0.1}}, "add turbulence_intensity"),
        ({"lattice.wall_model": "spalding"}, "auto"),
    ],
)
def test_turbulence_that_cannot_be_made_is_refused(tacit, tmp_path, settings, message):
    (tmp_path / "case.toml").write_text(BOX)
    assert message in tacit("check", "case.toml", *set_options(settings), status=2).stderr


def test_ranks_blocks_and_a_resume_change_no_bit(run, tacit):
    assert_ranks_blocks_and_a_resume_change_no_bit(AWKWARD, run, tacit)
