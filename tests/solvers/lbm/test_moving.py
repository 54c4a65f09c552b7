"""Bodies that turn or move. Stokes's oscillating cylinder and the towed one are in validation/moving.py."""

import json
from pathlib import Path

import netCDF4
import numpy as np
import pytest

from examples.meshes.generate import binary_stl
from tests.solvers.lbm.bits import assert_ranks_blocks_and_a_resume_change_no_bit
from validation.program import set_options

AWKWARD = Path(__file__).parents[2] / "cases/awkward-moving.toml"
BOX = """
solver = "lbm"
domain = {min = [-24, -24], max = [24, 24], cell_size = 1}
fluid.viscosity = 0.02
body = [{name = "paddle", shape = "box", min = [-12, -2], max = [12, 2], angular_velocity = 0.004}]
time.end = 300
"""
PADDLE = "body.paddle."
BALL = {"name": "ball", "shape": "sphere", "center": [0, 0], "radius": 5}


def checks(result):
    return {check["name"]: check for check in result.summary["checks"]}


@pytest.mark.parametrize(
    ("collision", "viscosity"), [("trt", 0.02), ("trt", 0.5), ("srt", 0.1), ("cumulant", 0.01), ("cumulant", 0.12)]
)
def test_the_wall_lies_on_the_true_surface_at_any_relaxation_time(run, collision, viscosity):
    """The stress of a Couette flow tells the gap. It must be right to a twentieth of a cell."""
    case = """
        solver = "lbm"
        domain = {min = [0, 0], max = [4, 20], cell_size = 1, periodic = ["x"]}
        reference = {velocity = 0.02, length = 8}
        body = [{name = "slab", shape = "box", min = [0, 6.3], max = [4, 13.9], displacement = ["0.02*t", 0]}]
    """
    lattice = {"collision": collision, "velocity": 0.02}
    result = run(case, {"fluid.viscosity": viscosity, "lattice": lattice, "time.end": 60 / viscosity})
    slab = result.results["bodies"]["slab"]
    assert slab["force"][0] == pytest.approx(-4 * viscosity * 0.02 * (1 / 6.3 + 1 / 6.1), rel=0.05 / 6.2)
    assert slab["power"] == pytest.approx(-0.02 * slab["force"][0])


def test_a_rotor_keeps_the_mass_and_gives_the_reference_values(run):
    result = run(BOX, {"time.end": 5000, "output.average_from": 1000})
    assert abs(result.history["mass_drift"]).max() < 1e-15
    paddle, window = result.results["bodies"]["paddle"], result.results["window"]
    rate, diameter = 0.004 / (2 * np.pi), 2 * np.hypot(12, 2)
    assert result.summary["time"] / result.summary["steps"] == pytest.approx(0.05 / (0.004 * diameter / 2))
    assert (window["to"] - window["from"]) * rate == pytest.approx(2, abs=0.02)
    assert paddle["mean_power"] == pytest.approx(-0.004 * paddle["mean_torque"], rel=1e-4)
    assert paddle["power_number"] == pytest.approx(paddle["mean_power"] / (rate**3 * diameter**4))
    assert (paddle["volume"], paddle["area"], paddle["y_plus"]) == (96, None, None)


def test_the_means_of_a_body_that_swings_cover_whole_periods(run):
    swing = {"body": [BALL | {"displacement": ["sin(2*pi*t/1000)/2", 0]}], "domain.cell_size": 2}
    result = run(BOX, swing | {"time.end": 5300, "output.average_from": 2700})
    window = result.results["window"]
    assert window["to"] - window["from"] == pytest.approx(2000, rel=0.01)
    assert abs(result.results["bodies"]["ball"]["mean_force"][0]) < 0.01 * result.history["ball.force_x"][-99:].max()


def test_the_fluid_within_a_body_weighs_nothing_and_has_no_inertia(run):
    """The ball moves with a fluid that a uniform force accelerates, so that nothing acts on it but buoyancy."""
    settings = {"domain.periodic": ["x"], "fluid": {"viscosity": 0.02, "density": 3, "acceleration": [1e-4, -1e-3]}}
    settings |= {f"boundary.{face}.type": "slip" for face in ("y_min", "y_max")}
    ball = run(BOX, settings | {"body": [BALL | {"displacement": ["1e-4*t^2/2", 0], "pivot": [-2, 0]}]})
    buoyancy = 3 * 1e-3 * np.pi * 25
    assert ball.results["bodies"]["ball"]["force"] == pytest.approx([0, buoyancy], abs=0.01 * buoyancy)
    assert ball.results["bodies"]["ball"]["torque"] == pytest.approx(2 * buoyancy, rel=0.01)


def test_a_ramped_spin_has_the_torque_of_the_interpolated_wall(run):
    """Its inertia would be four times that."""
    rotor = BALL | {"radius": 10}
    moving = run(BOX, {"body": [rotor | {"angular_velocity": "0.004*min(t/300, 1)"}], "time.end": 3000})
    reference = {"reference": {"velocity": 0.04, "length": 20}, "time.end": 2850}
    fixed = run(BOX, {"body": [rotor | {"angular_velocity": 0.004}]} | reference)
    assert fixed.results["bodies"]["ball"]["area"] == pytest.approx(20 * np.pi, rel=0.02)
    for key in ("torque", "power"):
        assert moving.results["bodies"]["ball"][key] == pytest.approx(fixed.results["bodies"]["ball"][key], rel=0.03)


@pytest.mark.parametrize("degrees", [0, 30])
def test_a_sheet_without_thickness_is_a_piston_in_water(run, tmp_path, degrees):
    """It spans a periodic duct, and the fluid on both sides follows it."""
    corners = np.array([[0, -20, -9], [0, 20, -9], [0, 20, 9], [0, -20, 9]], dtype=float)
    (tmp_path / "sheet.stl").write_bytes(binary_stl(corners[[[0, 1, 2], [0, 2, 3]]]))
    case = """
        solver = "lbm"
        domain = {min = [-16, -6, 0], max = [16, 6, 1], cell_size = 1, periodic = ["x", "z"]}
        boundary = {y_min.type = "slip", y_max.type = "slip"}
        fluid.viscosity = 1e-5
        body = [{name = "sheet", file = "sheet.stl", displacement = ["t^2/200", 0, 0]}]
        time.end = 50
    """
    result = run(case, {"body.sheet.rotate": [0, 0, degrees]})
    assert result.results["mean_velocity"][0] == pytest.approx(0.5, rel=0.05)
    assert result.results["bodies"]["sheet"]["mean_force"][0] == pytest.approx(-32 * 12 / 100, rel=0.05)


def test_plates_in_water_have_the_friction_of_the_log_law(run):
    """On average over their places among the cells."""
    case = """
        solver = "lbm"
        domain = {min = [0, 0], max = [0.04, 0.6], cell_size = 0.01, periodic = ["x"]}
        fluid = {density = 1000, viscosity = 1e-6}
        time.end = 0.001
    """
    towed = {"shape": "box", "displacement": ["2*t", 0]}
    heights = 0.05 + 0.06125 * np.arange(8)
    plates = [towed | {"name": f"plate{n}", "min": [0, y], "max": [0.04, y + 0.001]} for n, y in enumerate(heights)]
    drag = -np.mean([plate["force"][0] for plate in run(case, {"body": plates}).results["bodies"].values()])
    friction = np.sqrt(drag / (2 * 0.04 * 1000))
    assert 2 / friction == pytest.approx(np.log(0.005 * friction / 1e-6) / 0.41 + 5.2, rel=0.02)


def test_a_shaft_does_not_rub_where_it_passes_through_walls(run):
    """Between a floor and a fixed lid that are so close, the fluid within the slab would rub twice as hard."""
    case = """
        solver = "lbm"
        domain = {min = [0, 0], max = [4, 48], cell_size = 1, periodic = ["x"]}
        fluid.viscosity = 0.1
        body = [{name = "slab", shape = "box", min = [0, -3], max = [4, 20.3], displacement = ["0.02*t", 0]},
                {name = "floor", shape = "box", min = [0, -1], max = [4, 2.2]}]
        reference.length = 20
        time.end = 6000
    """
    drag = 4 * 0.1 * 0.02 / 27.7
    bodies = run(case).results["bodies"]
    assert [bodies[name]["force"][0] for name in ("slab", "floor")] == pytest.approx([-drag, 0], abs=0.1 * drag)


def test_a_sudden_start_does_not_ring(run):
    body = BALL | {"displacement": ["0.05*t", 0]}
    domain = {"min": [-20, -20], "max": [100, 20], "cell_size": 1}
    history = run(BOX, {"body": [body], "domain": domain, "time.end": 1400}).history
    drag = history["ball.force_x"][history["time"] > 900]
    assert np.ptp(drag) < 0.1 * abs(drag.mean())


def test_files_show_where_a_body_is_that_pitches_and_crosses_a_periodic_face(run, tacit, tmp_path):
    path = {PADDLE + "angular_velocity": "pi^2/1200*sin(pi*t/300)", PADDLE + "displacement": ["0.08*t", 0]}
    result = run(BOX, path | {"domain.periodic": ["x"], "probe": [{"name": "inside", "at": [23.5, 5]}]})
    upright = np.zeros((48, 48))
    upright[12:36, [46, 47, 0, 1]] = 1
    assert (result.field("solid").squeeze() == upright).all()
    assert result.results["probes"]["inside"]["velocity"] == pytest.approx([0.08, 0], abs=0.004)
    assert result.history["paddle.displacement_x"][-1] == pytest.approx(24, rel=0.01)
    assert "paddle: top speed" in tacit("check", "run0.toml", "--voxels", "cells.hdf").stdout
    with netCDF4.Dataset(tmp_path / "cells.hdf") as file:
        assert file["solid"][:].sum() == 96
        assert file["swept"][:].sum() == pytest.approx(np.pi * (np.hypot(12, 2) + 0.5) ** 2, rel=0.03)


def test_a_refined_rotor_has_the_torque_of_a_fine_grid(run):
    refine = {"domain.cell_size": 2, "refine": [{"level": 1, "body": "paddle", "distance": 0}]}
    fine, refined = (run(BOX, {"time.end": 3200} | grid).results["bodies"]["paddle"] for grid in ({}, refine))
    assert refined["mean_torque"] == pytest.approx(fine["mean_torque"], rel=0.02)


@pytest.mark.parametrize("precision", ["f32", "f16"])
def test_narrow_numbers_give_the_same_torque(run, precision):
    wide, narrow = (run(BOX, {"execution.precision": p}).results["bodies"]["paddle"] for p in ("f64", precision))
    assert narrow["mean_torque"] == pytest.approx(wide["mean_torque"], rel=1e-4 if precision == "f32" else 0.01)


def test_ranks_blocks_and_a_resume_change_no_bit(run, tacit):
    resumed = assert_ranks_blocks_and_a_resume_change_no_bit(AWKWARD, run, tacit)
    other_path = set_options({"body.knob.angular_velocity": [0, 0.01, 0], "time.steps": 14})
    refusal = tacit("run", AWKWARD, "--resume", "--output", resumed.folder, *other_path, status=2).stderr
    assert "angular_velocity" in refusal


def test_the_verdict_doubts_unresolved_friction_half_precision_and_collisions(run):
    water = {"fluid.viscosity": 1e-5, "time.end": 30}
    assert checks(run(BOX, water))["friction_on_moving_body"]["passed"]
    roller = run(BOX, water | {"body": [BALL | {"angular_velocity": "t/3000"}]})
    assert not checks(roller)["friction_on_moving_body"]["passed"]
    towed = run(BOX, {"body": [BALL | {"displacement": ["t/50", 0]}], "execution.precision": "f16"})
    assert not checks(towed)["round_off_on_moving_body"]["passed"]
    pair = [
        BALL | {"name": f"ball{way}", "center": [-7 * way, 0], "displacement": [f"{way}*t/50", 0]} for way in (1, -1)
    ]
    crash = run(BOX, {"body": pair})
    assert not checks(crash)["collision_of_bodies"]["passed"]
    assert "runs into the body" in json.dumps(crash.summary["warnings"])


POST = {"name": "post", "shape": "box", "min": [8, -9], "max": [20, 9]}
REFUSED = {
    "into a wall": ({PADDLE + "displacement": ["t/10", 0]}, "takes the body into the face x_max"),
    "into a body": ({"body": [BALL | {"displacement": ["t/30", 0]}, POST]}, "takes the body into the body post"),
    "out of reach": ({PADDLE + "displacement": [0, 90]}, "never meets the fluid"),
    "out of its level": ({"refine": [{"level": 1, "min": [0, 0], "max": [24, 24]}]}, 'body = "paddle", distance = 0'),
    "a jump": ({PADDLE + "displacement": ["t > 100 ? 5 : 0", 0]}, "jumps near t = 99.9"),
    "no value": ({PADDLE + "displacement": ["sqrt(100 - t)/9", 0]}, "has no value at t = 100"),
    "a place": ({PADDLE + "displacement": ["x*t", 0]}, "displacement"),
    "a vessel": ({PADDLE + "inside": True}, "holds the fluid"),
    "steady": ({"time.steady": 1e-3}, "cannot be met while the body paddle moves"),
    "no end": ({PADDLE + "angular_velocity": "t/1e5", "time": {"steps": 9}}, "or give time.end"),
    "too fast": ({"reference.velocity": 0.005, "lattice.velocity": 0.05}, "above the limit of 0.3"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_run_is_refused(tacit, tmp_path, name):
    settings, message = REFUSED[name]
    (tmp_path / "case.toml").write_text(BOX)
    assert message in tacit("check", "case.toml", *set_options(settings), status=2).stderr
