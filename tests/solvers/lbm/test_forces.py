"""An acceleration that is a formula. Kolmogorov's and Womersley's flows are in validation/forces.py."""

import json
from pathlib import Path

import numpy as np
import pytest

from validation.forces import KOLMOGOROV
from validation.lbm import relative_norm
from validation.program import set_options

AWKWARD = Path(__file__).parents[2] / "cases/awkward-refined.toml"
BOX = """
solver = "lbm"
domain = {min = [0, 0], max = [16, 16], cell_size = 1, periodic = ["x", "y"]}
fluid.viscosity = 0.02
reference = {velocity = 0.05, length = 16}
lattice.velocity = 0.05
probe = [{name = "middle", at = [8, 8]}]
time.end = 40
"""
TANK = """
solver = "lbm"
domain = {min = [-0.05, -0.05], max = [0.05, 0.05], cell_size = "0.1/24"}
fluid = {density = 1000, viscosity = 1e-4, acceleration = ["100*x", "100*y - 9.81"]}
reference = {velocity = 0.1, length = 0.1}
time.steps = 2000
"""


@pytest.mark.parametrize("collision", ["trt", "cumulant"])
def test_every_readout_has_the_velocity_of_its_own_moment(run, collision):
    """Under a = b t, the trapezoidal rule gives u = b t²/2 exactly. Half a step's force is 2.5 % of it."""
    settings = {"fluid.acceleration": ["1e-5*t", "1e-4 + 0*x"], "lattice.collision": collision}
    result = run(BOX, settings | {"output.mean_fields": True, "output.average_from": 40})
    exact = pytest.approx([8e-3, 4e-3], rel=1e-10)
    assert list(result.field("velocity")[3, 5, :2]) == exact
    assert list(result.field("mean_velocity")[3, 5, :2]) == exact
    assert result.results["mean_velocity"] == exact
    assert result.results["probes"]["middle"]["velocity"] == exact


def test_a_new_time_step_carries_the_force_on(run, tacit):
    result = run(BOX, {"fluid.acceleration": ["1e-5*t", 0], "time.end": 20})
    (result.folder / "summary.json").write_text(json.dumps(result.summary | {"status": "failed"}))
    settings = set_options({"fluid.acceleration": ["1e-5*t", 0], "lattice.velocity": 0.025})
    tacit("run", "run0.toml", "--resume", "--output", result.folder, *settings)
    assert result.results["mean_velocity"][0] == pytest.approx(8e-3, rel=1e-10)


@pytest.mark.parametrize("precision", ["f32", "f16"])
def test_a_force_below_the_last_digit_is_not_lost(run, precision):
    """Without the remainder none of it arrives. The collision's own rounding still takes a part."""
    force = {"f32": 1e-9, "f16": 2e-6}[precision]
    settings = {"initial.velocity": [0.05, 0], "execution.precision": precision, "time.end": 2000}
    pushed, coasting = (
        run(BOX, settings | {"fluid.acceleration": [f"{size} + 0*x", 0]}).results["mean_velocity"][0]
        for size in (force, 0)
    )
    assert pushed - coasting == pytest.approx(2000 * force, rel=0.25)


def test_a_constant_as_a_formula_drives_the_same_flow(run):
    settings = {"body": [{"name": "post", "shape": "cylinder", "center": [3, 4], "radius": 2.7}], "time.end": 300}
    settings |= {"refine": [{"level": 1, "body": "post", "distance": 1}], "domain.max": [32, 16], "probe": []}
    plain, formula = (run(BOX, settings | {"fluid.acceleration": [g, 0]}).results for g in (1e-4, "1e-4 + 0*x"))
    assert formula["mean_velocity"][0] == pytest.approx(plain["mean_velocity"][0], rel=1e-4)
    assert formula["bodies"]["post"]["force"][0] == pytest.approx(plain["bodies"]["post"]["force"][0], rel=1e-4)


def test_any_formula_agrees_with_a_product(run):
    product, other = (
        run(BOX, {"fluid.acceleration": [f"1e-4*sin(pi*y/8)*cos(t/9){rest}", 0]}).field("velocity")
        for rest in ("", " + 0*x*t")
    )
    assert relative_norm(other, product) < 1e-12


def test_a_gradient_moves_nothing(run):
    """Water in a centrifuge, whose free fall would reach 1 m/s."""
    result = run(TANK)
    x, y = np.meshgrid(result.field("x"), result.field("y"))
    assert np.sqrt(2 * result.history["kinetic_energy"].max()) < 1e-6
    assert result.field("pressure") == pytest.approx(1000 * (50 * (x**2 + y**2) - 9.81 * y), abs=0.5)


def test_ranks_threads_and_a_resume_change_no_bit(run, tacit):
    settings = {"fluid.acceleration": ["1e-5*sin(y)", "1e-5*sin(x - t)", "1e-5*x*cos(t)"], "time.steps": 5}
    settings |= {"execution.precision": "f32"}
    whole = run(AWKWARD, settings).summary["state_hash"]
    part = run(AWKWARD, settings | {"time.steps": 3}, ranks=2)
    tacit("run", AWKWARD, "--resume", "--output", part.folder, "--threads", 2, *set_options(settings))
    assert part.summary["state_hash"] == whole


@pytest.mark.parametrize("formula", ["sqrt(y - 0.005)", "sqrt(20 - t)"])
def test_a_formula_without_a_value_is_refused(tacit, formula):
    assert "gives NaN" in tacit("check", KOLMOGOROV, f'--set=fluid.acceleration=["{formula}", 0]', status=2).stderr
