"""Convection and conduction, against published and exact heat flows."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from validation.runner import Run, run_case
from validation.study import CASES, Comparison, Study

CAVITY = CASES / "heated-cavity.toml"
GRAETZ = CASES / "graetz-channel.toml"
SLABS = CASES / "two-slabs.toml"
SHELLS = CASES / "two-shells.toml"
CAVITY_NUSSELT = {1e3: 1.118, 1e4: 2.243, 1e5: 4.519, 1e6: 8.800}  # de Vahl Davis (1983)


def balance(run: Run, heat_flows: list[float]) -> Iterator[Comparison]:
    yield Comparison("heat in less heat out", 0, sum(heat_flows) / max(map(abs, heat_flows)), 1e-3)
    yield Comparison("failed checks", 0, sum(not check["passed"] for check in run.summary["checks"]), 0)


def cavity(rayleigh: float, cells: int, folder: Path, precision: str = "f64") -> Iterator[Comparison]:
    settings = {"constants.Ra": rayleigh, "constants.cells": cells, "execution.precision": precision}
    run = run_case(CAVITY, folder, settings)
    flows = [face["heat_flow"] for face in run.results["faces"].values()]
    conductivity = 1.2 * 1005 * 1.5e-5 / 0.71
    yield Comparison(
        "Nusselt number", CAVITY_NUSSELT[rayleigh], flows[0] / conductivity, 0.015 if rayleigh > 1e5 else 0.01
    )
    yield from balance(run, flows)


def graetz(folder: Path) -> Iterator[Comparison]:
    """From the gradient at the wall and the mixed temperature, three quarters of the way along."""
    run = run_case(GRAETZ, folder)
    column = 3 * len(run.field("x")) // 4
    temperature, speed = run.field("temperature")[:, column], run.field("velocity")[:, column, 0]
    gradient = temperature[0] / run.field("y")[0]
    yield Comparison("Nusselt number", 7.5407, 2 * gradient / np.average(temperature, weights=speed), 0.01)
    yield from balance(run, [face["heat_flow"] for face in run.results["faces"].values()])


def slabs(ratio: float, folder: Path) -> Iterator[Comparison]:
    run = run_case(SLABS, folder, {"constants.ratio": ratio})
    flows = [face["heat_flow"] for face in run.results["faces"].values()]
    yield Comparison("heat flow", 0.125 / (0.43 / ratio + 0.57), flows[0], 0.01)
    yield from balance(run, flows)


def shells(ratio: float, folder: Path) -> Iterator[Comparison]:
    run = run_case(SHELLS, folder, {"constants.ratio": ratio})
    flows = [run.results["bodies"][name]["heat_flow"] for name in ("core", "jacket")]
    yield Comparison("heat flow", 2 * np.pi / (np.log(0.6 / 0.25) / ratio + np.log(1 / 0.6)), flows[0], 0.01)
    yield from balance(run, flows)


QUICK: dict[str, Study] = {
    "heated cavity, Ra 1e4, 40² cells": partial(cavity, 1e4, 40),
    "Graetz channel": graetz,
    "two slabs, 1000 : 1": partial(slabs, 1000),
    "two shells, 1000 : 1": partial(shells, 1000),
    "two shells, 1 : 1000": partial(shells, 1e-3),
}
LONG: dict[str, Study] = {
    f"heated cavity, Ra 1e{power}": partial(cavity, 10.0**power, 128) for power in (3, 4, 5, 6)
} | {
    "heated cavity, Ra 1e5, f32": partial(cavity, 1e5, 128, precision="f32"),
    "two slabs, 1 : 1000": partial(slabs, 1e-3),
}
