"""Shear-thinning fluids in channels and pipes, whose stress rises linearly from the axis."""

import tomllib
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from validation.lbm import relative_norm
from validation.runner import Array, run_case
from validation.study import CASES, Comparison, Study

CHANNEL, PIPE = CASES / "blood-channel.toml", CASES / "polymer-pipe.toml"
BLOOD, POLYMER = (tomllib.loads(case.read_text())["fluid"] for case in (CHANNEL, PIPE))


class Duct:
    """Developed flow, by quadrature. Stresses are over the density."""

    def __init__(self, fluid: Mapping[str, Any], radius: float, wall_rate: float) -> None:
        law = fluid["shear_thinning"]
        a, least = law.get("yasuda_exponent", 2), law["high_shear_viscosity"]
        rates = wall_rate * np.linspace(0, 1, 2001) ** 4
        share = (1 + (law["time_constant"] * rates) ** a) ** ((law["power_index"] - 1) / a)
        self.viscosities = least + (fluid["viscosity"] - least) * share
        self.wall_stress = float(self.viscosities[-1] * wall_rate)
        self.radii = radius * self.viscosities * rates / self.wall_stress
        lost = np.cumulative_sum((rates[1:] + rates[:-1]) / 2 * np.diff(self.radii), include_initial=True)
        self.speeds = lost[-1] - lost

    def speed(self, distance: Array) -> Array:
        return np.asarray(np.interp(np.abs(distance), self.radii, self.speeds))

    def mean_speed(self, dimensions: int) -> float:
        """Over a cross-section of so many dimensions."""
        return float(np.trapezoid(self.speeds, (self.radii / self.radii[-1]) ** dimensions))


def channel(fluid: Mapping[str, Any], wall_rate: float, collision: str | None, folder: Path) -> Iterator[Comparison]:
    exact = Duct(fluid, 5e-4, wall_rate)
    settings = {"fluid": {**fluid, "acceleration": [exact.wall_stress / 5e-4, 0]}}
    chosen = {"reference.velocity": exact.mean_speed(1)} | ({"lattice.collision": collision} if collision else {})
    run = run_case(CHANNEL, folder, settings | chosen)
    y = run.field("y")
    yield Comparison("velocity", 0, relative_norm(run.field("velocity")[:, 0, 0], exact.speed(y)), 0.01)
    ratio = run.field("viscosity")[:, 0] / np.interp(np.abs(y), exact.radii, exact.viscosities)
    yield Comparison("viscosity, the median", 0, float(np.median(np.abs(ratio - 1))), 0.03)


def pipe(fluid: Mapping[str, Any], wall_rate: float, folder: Path) -> Iterator[Comparison]:
    exact = Duct(fluid, 0.005, wall_rate)
    speed = exact.mean_speed(2)
    settings = {"fluid": {key: value for key, value in fluid.items() if key != "acceleration"}}
    run = run_case(PIPE, folder, settings | {"constants.speed": speed, "reference.velocity": speed})
    inlet, outlet = run.results["openings"].values()
    wall, stress = run.results["bodies"]["pipe"], fluid["density"] * exact.wall_stress
    yield Comparison("pressure gradient", 2 * stress / 0.005, (inlet["pressure"] - outlet["pressure"]) / 0.02, 0.02)
    yield Comparison("wall shear stress", stress, wall["wall_shear_stress"], 0.05)
    yield Comparison("y⁺", 2.5e-4 * exact.wall_stress**0.5 / exact.viscosities[-1], wall["y_plus"], 0.05)
    profile = exact.speed(np.hypot(*np.meshgrid(run.field("y"), run.field("z"))))
    along = run.field("velocity")[..., 1:-1, 0]  # the box has a solid layer behind each opening
    worst = max(relative_norm(along[..., x], profile) for x in range(along.shape[-1]))
    yield Comparison("velocity, in the worst cross-section", 0, worst, 0.02)


QUICK: dict[str, Study] = {
    "blood in a channel": partial(channel, BLOOD, 20, None),
    "blood in a channel, SRT": partial(channel, BLOOD, 20, "srt"),
    "polymer in a channel": partial(channel, POLYMER, 1000, None),
    "polymer in a channel, cumulant": partial(channel, POLYMER, 1000, "cumulant"),
    "polymer in a pipe": partial(pipe, POLYMER, 120),
}
LONG: dict[str, Study] = {"blood in a pipe": partial(pipe, BLOOD, 20)}
