"""Shear-thinning fluids. Their exact profiles are in validation/thinning.py."""

from pathlib import Path

import numpy as np
import pytest

from validation.lbm import CASES, relative_norm
from validation.program import set_options
from validation.thinning import BLOOD, CHANNEL, Duct

AWKWARD = Path(__file__).parents[2] / "cases/awkward-refined.toml"
LAW = {"time_constant": 1e4, "power_index": 0.5}


@pytest.mark.parametrize("collision", ["srt", "trt", "cumulant"])
def test_an_index_of_one_is_newtonian_also_with_the_subgrid_model(run, collision):
    settings = {"lattice": {"collision": collision, "velocity": 0.05, "smagorinsky": 1}, "time.end": 1}
    plain = run(CASES / "channel.toml", settings)
    tabled = run(CASES / "channel.toml", settings | {"fluid.shear_thinning": LAW | {"power_index": 1}})
    assert relative_norm(tabled.field("velocity"), plain.field("velocity")) < 1e-4


def test_the_profile_passes_through_seams(run):
    walls = [{"level": 1, "min": [0, y], "max": [1, y + 2e-4]} for y in (-5e-4, 3e-4)]
    line = {"name": "across", "from": [6e-5, -4.5e-4], "to": [6e-5, 4.5e-4], "points": 19}
    exact = Duct(BLOOD, 5e-4, 20)
    settings = {"fluid.acceleration": [exact.wall_stress / 5e-4, 0], "reference.velocity": exact.mean_speed(1)}
    found = run(CHANNEL, settings | {"refine": walls, "line": [line]}).line("across")
    assert relative_norm(found["velocity_x"], exact.speed(found["y"])) < 0.01


def test_a_start_from_the_developed_profile_has_its_stress(run):
    """A power law of index 1/2 with ν = 0.01/√γ̇, under a force of 0.02, has γ̇ = 4 y²."""
    settings = {"domain.min": [0, -0.5], "domain.max": [0.125, 0.5], "domain.cell_size": 1 / 32}
    settings |= {"fluid": {"viscosity": 1, "acceleration": [0.02, 0], "shear_thinning": LAW}, "time": {"steps": 2}}
    settings |= {"initial.velocity": ["4/3*(1/8 - abs(y)^3)", 0], "reference.velocity": 0.125}
    result = run(CASES / "channel.toml", settings)
    change = result.field("velocity")[:, 0, 0] - 4 / 3 * (1 / 8 - np.abs(result.field("y")) ** 3)
    assert np.median(np.abs(change)) < 0.02 * 0.02 * result.summary["time"]


def test_ranks_threads_and_a_resume_change_no_bit(run, tacit):
    settings = {"fluid.shear_thinning": LAW, "time.steps": 5}
    whole = run(AWKWARD, settings).summary["state_hash"]
    assert whole != run(AWKWARD, {"time.steps": 5}).summary["state_hash"]
    part = run(AWKWARD, settings | {"time.steps": 3}, ranks=2)
    tacit("run", AWKWARD, "--resume", "--output", part.folder, "--threads", 2, *set_options(settings))
    assert part.summary["state_hash"] == whole


@pytest.mark.parametrize(
    ("key", "value", "remedy"),
    [("power_index", 1.2, "at most 1"), ("high_shear_viscosity", 0.00345, "divide a dynamic viscosity")],
)
def test_a_law_that_thickens_is_refused(tacit, key, value, remedy):
    assert remedy in tacit("check", CHANNEL, f"--set=fluid.shear_thinning.{key}={value}", status=2).stderr
