"""Body forces that vary in space and time."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from validation.lbm import relative_norm
from validation.openings import harmonic
from validation.runner import Run, run_case
from validation.study import CASES, Comparison, Study

KOLMOGOROV, WOMERSLEY = CASES / "kolmogorov.toml", CASES / "womersley-force.toml"


def kolmogorov_error(run: Run) -> float:
    return relative_norm(run.field("velocity")[:, 0, 0], 1e-3 * np.sin(2 * np.pi / 0.01 * run.field("y")))


def kolmogorov(folder: Path) -> Iterator[Comparison]:
    coarse, fine = (
        kolmogorov_error(run_case(KOLMOGOROV, folder, {"domain.cell_size": 0.01 / cells})) for cells in (32, 64)
    )
    yield Comparison("velocity, 32 cells in a wave", 0, coarse, 0.01)
    yield Comparison("order", 2, float(np.log2(coarse / fine)), 0.1)


def womersley(folder: Path) -> Iterator[Comparison]:
    run = run_case(WOMERSLEY, folder)
    k, y = np.sqrt(2j * np.pi / 3.3e-6), np.append(run.field("y"), 0)
    exact = 0.3 / (2j * np.pi) * (1 - np.cosh(k * y) / np.cosh(k * 0.002))
    profile = (exact[:-1] * np.exp(2j * np.pi * run.summary["time"])).real
    yield Comparison("the last profile", 0, relative_norm(run.field("velocity")[:, 0, 0], profile), 0.01)
    swing = harmonic(run, "axis.velocity_x", 2 * np.pi, 4) / 1j
    yield Comparison("amplitude and phase on the axis", 0, abs(swing / exact[-1] - 1), 0.005)


QUICK: dict[str, Study] = {"Kolmogorov flow": kolmogorov, "oscillating force": womersley}
