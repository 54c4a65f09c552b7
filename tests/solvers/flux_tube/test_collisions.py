"""Collisions in the time step. collisions_test.cpp has the operator itself, and test_equations.py the oracle."""

import re
import shutil

import numpy as np
import pytest

from tests.solvers.flux_tube.cases import AWKWARD, AWKWARD_LINEAR, ROTATION, STRONG_COLLISIONS, distribution
from tests.solvers.flux_tube.test_free_energy import random_case
from tests.solvers.flux_tube.test_same_bits import outcome
from validation.flux_tube import grid
from validation.program import ROOT, set_options

MODELS = ["sugama", "lorentz", "dougherty", "lenard-bernstein"]
MODERATE_COLLISIONS = {"species.electron.collision_frequency": 1, "species.helium.collision_frequency": 0.2}
WITHOUT_FREQUENCIES = re.sub(r"collision_frequency = .*", "", AWKWARD)
NO_COLLISIONS = dict.fromkeys(STRONG_COLLISIONS, 0)


@pytest.mark.parametrize("case", [AWKWARD_LINEAR, AWKWARD], ids=["linear", "nonlinear"])
def test_strong_collisions_do_not_shorten_the_step(run, case):
    def time_reached(settings):
        return run(case, settings | {"time.steps": 2, "initial.amplitude": 1e-9}).summary["time"]

    expected = time_reached(NO_COLLISIONS)
    for model in MODELS:
        assert time_reached(STRONG_COLLISIONS | {"collisions.model": model}) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("seed", range(100, 112))
def test_strong_collisions_never_raise_the_free_energy(run, seed):
    case, settings = random_case(seed)
    settings = {key: value for key, value in settings.items() if not key.endswith("collision_frequency")}
    settings |= {"collisions.model": MODELS[seed // 3 % 4], "collisions.frequency": 10 ** (seed % 5 - 1)}
    energy = run(case, settings | {"time.steps": 100}).history["free_energy"]
    assert len(energy) > 1
    assert (energy[1:] <= (1 + 1e-12) * energy[:-1]).all(), settings


def test_a_mode_collides_with_its_own_step(run):
    settings = MODERATE_COLLISIONS | {"linear.kx": 0, "linear.tolerance": 0, "time.steps": 10**6, "time.end": 1}
    settings |= {"output.history_every": 0.5}
    together, alone = (run(AWKWARD_LINEAR, settings | {"linear.ky": ky}) for ky in ([1, 20], [1]))
    assert together.summary["steps"] > 2 * alone.summary["steps"]
    expected = distribution(alone)[:, 0]
    assert np.abs(distribution(together)[:, 0] - expected).max() < 1e-3 * np.abs(expected).max()


def test_the_balance_closes_with_every_term_on(run):
    settings = ROTATION | MODERATE_COLLISIONS
    settings |= {
        "rotation.shear": 0.5,
        "time.steps": 10**6,
        "time.step": 0.005,
        "time.end": 3,
        "output.average_from": 1,
    }
    results = run(AWKWARD, settings | {"output.history_every": 0}).results
    balance = results["free_energy_balance"]
    assert balance["collisions"] < -0.05 * abs(balance["drive"])
    assert results["free_energy_error"] < 1e-3, balance


def thermal_collisions(frequency):
    """So strong that the step of the other terms would leave a remainder of over 1 %."""
    box = {**grid(1, 6, 10, 5), "nonlinear.ky_modes": 3, "rotation.shear": 0.5}
    times = {"time.steps": 10**6, "time.end": 10, "output.average_from": 5}
    return WITHOUT_FREQUENCIES, ROTATION | box | times | {"collisions.frequency": frequency}


def test_the_default_step_closes_the_balance_of_strong_collisions(run):
    done = run(*thermal_collisions(10))
    assert done.results["free_energy_error"] < 1e-3
    assert done.summary["steps"] < 800  # a fixed step that closes it as well takes so many


@pytest.mark.parametrize("stop", [31, 48])
def test_a_step_that_collisions_shorten_is_resumed_to_the_bit(run, tacit, tmp_path, stop):
    case, settings = thermal_collisions(30)
    settings |= {"time.steps": 70, "output.average_from": 0, "output.history_every": 0.5}
    unbroken, broken = run(case, settings), run(case, settings | {"time.steps": stop})
    assert unbroken.history["step_size"][-1] < unbroken.history["step_size"][0] / 2
    shutil.copy(unbroken.folder / "case.toml", tmp_path / "whole.toml")
    tacit("run", "whole.toml", "--resume", "--output", broken.folder, "--threads", 1)
    assert outcome(broken) == outcome(unbroken)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"grid.vpar_points": 10**4, "grid.mu_points": 200}, "too many for collisions"),
        ({"species.electron.collision_frequency": 1e30}, "no stable step"),
    ],
)
def test_collisions_that_cannot_be_followed_are_refused(tacit, settings, words):
    assert words in tacit("check", ROOT / "tests/cases/awkward-flux-tube.toml", *set_options(settings), status=2).stderr
