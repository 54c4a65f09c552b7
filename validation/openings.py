"""Flow through openings."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from validation.engineering import force_on, read_surface
from validation.runner import Run, run_case
from validation.study import CASES, Comparison, Study


def harmonic(run: Run, column: str, frequency: float, start: float) -> complex:
    """The a for which the column is a constant plus Im(a exp(i frequency t))."""
    time, values = (run.history[name][run.history["time"] > start] for name in ("time", column))
    basis = np.stack([np.sin(frequency * time), np.cos(frequency * time), np.ones_like(time)], axis=1)
    return complex(*np.linalg.lstsq(basis, values)[0][:2])


def pipe(folder: Path) -> Iterator[Comparison]:
    run = run_case(CASES / "open-pipe.toml", folder)
    inlet, outlet = run.results["openings"].values()
    wall = run.results["bodies"]["pipe"]
    yield Comparison("pressure gradient", 0.64, (inlet["pressure"] - outlet["pressure"]) / 4, 0.02)
    yield Comparison("wall shear stress", 0.16, wall["wall_shear_stress"], 0.05)
    yield Comparison("outflow", np.pi / 4, -outlet["flow_rate"], 0.001)
    yield Comparison("force", 0.64 * np.pi, float(np.linalg.norm(wall["force"])), 0.02)
    yield Comparison("the surface's force", wall["force"][0], force_on(read_surface(run, "pipe"))[0], 0.02)


def tee(folder: Path) -> Iterator[Comparison]:
    for turn in (0, 30):
        openings = run_case(CASES / "tee.toml", folder, {"constants.turn": turn}).results["openings"]
        share = -openings["main"]["flow_rate"] / openings["inlet"]["flow_rate"]
        yield Comparison(f"share that goes straight on, turned by {turn}°", 0.887, share, 0.0056)


def windkessel(folder: Path) -> Iterator[Comparison]:
    run = run_case(CASES / "windkessel.toml", folder)
    impedance = harmonic(run, "openings.outlet.pressure", 2 * np.pi, 2) / 7e-6
    exact = 2.5e8 + 2e9 / (1 + 2j * np.pi * 2e9 * 1e-10)
    yield Comparison("pressure over flow rate", abs(exact), abs(impedance), 0.02)
    yield Comparison("its phase", float(np.angle(exact)), float(np.angle(impedance)), 0.02)
    outflow = -harmonic(run, "openings.outlet.flow_rate", 2 * np.pi, 2)
    yield Comparison("the outflow's departure from the inflow", 0, abs(outflow / 7e-6 - 1), 0.02)


QUICK: dict[str, Study] = {"pipe between discs": pipe, "Windkessel": windkessel}
LONG: dict[str, Study] = {"planar tee": tee}
