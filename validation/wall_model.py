"""Flows whose turbulent wall layers are modelled."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from validation.program import EXAMPLES
from validation.runner import Run, run_case
from validation.study import CASES, Comparison, Study

CHANNEL, PIPE = CASES / "turbulent-channel.toml", CASES / "turbulent-pipe.toml"
DIAMETER, PIPE_DRIVE = 0.05, 0.72
COLEBROOK = 0.0180
TILTED = {
    "domain": {"min": [0, 0, -0.0275], "max": [0.18, 0.06, 0.0275], "cell_size": 0.0025, "periodic": ["x", "y"]},
    "fluid.acceleration": ["0.72*3/sqrt(10)", "0.72/sqrt(10)", 0],
    "initial.velocity": ["2*3/sqrt(10)", "2/sqrt(10)", 0],
    "body.pipe.axis": [3, 1, 0],
    "body.pipe.center": [0.09, 0.03, 0],
}


def speed_and_drag(run: Run, drive: float) -> tuple[float, float]:
    """The bulk speed, and the share of the drive that the walls take. The rest still changes that speed, slowly."""
    averaged = run.history["time"] >= run.summary["time"] / 2
    speeds = np.linalg.norm([run.history[f"mean_velocity_{axis}"][averaged] for axis in "xyz"], axis=0)
    speeds /= run.results.get("porosity", 1)
    return float(speeds.mean()), drive - float(np.polyfit(run.history["time"][averaged], speeds, 1)[0])


def channel(folder: Path) -> Iterator[Comparison]:
    """Lee and Moser (2015)."""
    for viscosity, reference, profile in ((5e-5, 0.050026, {200: 18.20, 500: 20.86, 997: 22.59}), (8e-6, 0.041487, {})):
        run = run_case(CHANNEL, folder, {"fluid.viscosity": viscosity, "constants.u_tau": reference})
        speed, drag = speed_and_drag(run, reference**2)
        yield Comparison(f"u_τ/U at Re_τ {reference / viscosity:.0f}", reference, np.sqrt(drag) / speed, 0.05)
        both_halves = run.field("mean_velocity")[..., 0].mean(axis=(0, 2)) / np.sqrt(drag)
        heights = (run.field("y")[:16] + 1) * np.sqrt(drag) / viscosity
        for height, exact in profile.items():
            found = np.interp(height, heights, (both_halves + both_halves[::-1])[:16] / 2)
            yield Comparison(f"U⁺ at y⁺ = {height}", exact, float(found), 1 / exact)


def darcy_factor(folder: Path, settings: Mapping[str, object]) -> float:
    speed, drag = speed_and_drag(run_case(PIPE, folder, settings), PIPE_DRIVE)
    return 2 * DIAMETER * drag / speed**2


def pipe(folder: Path) -> Iterator[Comparison]:
    yield Comparison("Darcy's f", COLEBROOK, darcy_factor(folder, {}), 0.12)
    yield Comparison("the same, along (3, 1, 0)", COLEBROOK, darcy_factor(folder, TILTED), 0.12)


def aerofoil(folder: Path) -> Iterator[Comparison]:
    """Ladson (NASA TM 4074), with a tripped layer."""
    x = (1 - np.cos(np.linspace(0, np.pi, 161))) / 2
    y = 0.6 * (0.2969 * np.sqrt(x) - 0.126 * x - 0.3516 * x**2 + 0.2843 * x**3 - 0.1036 * x**4)
    outline = folder / "naca0012.dat"
    np.savetxt(outline, np.c_[np.r_[x[::-1], x[1:-1]], np.r_[y[::-1], -y[1:-1]]])
    run = run_case(CASES / "aerofoil.toml", folder, {"body.wing.file": str(outline)})
    lift = run.history["wing.lift_coefficient"][run.history["time"] >= run.results["window"]["from"]]
    yield Comparison("cl", 0.655, float(lift.mean()), 0.1)
    yield Comparison("its largest swing", 0, float(abs(lift / lift.mean() - 1).max()), 0.02)


def ahmed_body(folder: Path) -> Iterator[Comparison]:
    run = run_case(EXAMPLES / "wind-tunnel.toml", folder)
    yield Comparison("cd", 0.305, run.results["bodies"]["car"]["mean_drag_coefficient"], 0.2)


LONG: dict[str, Study] = {
    "turbulent channel": channel,
    "turbulent pipe": pipe,
    "aerofoil": aerofoil,
    "Ahmed body": ahmed_body,
}
