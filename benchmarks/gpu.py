"""The solvers on a GPU: their speed on a large grid, and what CUDA Graphs gain on small ones."""

from collections.abc import Mapping
from pathlib import Path

from benchmarks.lbm import spread
from validation.program import EXAMPLES, summary_of_run


def cube(cells: int, steps: int, precision: str, stencil: str = "D3Q19") -> Mapping[str, object]:
    settings = {"domain.max": [cells] * 3, "time.steps": steps, "output.history_every": 0}
    return settings | {"execution.precision": precision, "lattice.stencil": stencil}


WORK = {
    "D3Q19 256³ f64": ("speed-lbm", cube(256, 960, "f64")),
    "D3Q19 256³ f32": ("speed-lbm", cube(256, 960, "f32")),
    "D3Q19 256³ f16": ("speed-lbm", cube(256, 960, "f16")),
    "D3Q27 256³ f32": ("speed-lbm", cube(256, 960, "f32", "D3Q27")),
    "D3Q19 32³ f32": ("speed-lbm", cube(32, 48000, "f32")),
    "D3Q27 cumulant 256³ f32": (
        "taylor-green",
        {"domain.cell_size": "2*pi/256", "time.end": 2, "output.history_every": 0},
    ),
    "stl-sphere.toml": ("stl-sphere", {"output.history_every": 0}),
    "cavity.toml": ("cavity", {}),
    "global-cyclone.toml": ("global-cyclone", {"time.steps": 40, "output.history_every": 0}),
    "cyclone-linear.toml": ("cyclone-linear", {}),
    "cyclone-turbulence.toml": ("cyclone-turbulence", {"time.steps": 400, "output.history_every": 0}),
}


def speed(folder: Path, rounds: int) -> None:
    print(f"\nMillion updates per second: median (least to most) of {rounds} rounds\n")
    print("| work | device | graphs | single launches | ratio |\n|---|---|---|---|---|")
    for name, (case, settings) in WORK.items():
        speeds: dict[bool, list[float]] = {True: [], False: []}
        for graphs in [True, False] * rounds:
            chosen = {**settings, "execution.graphs": graphs}
            performance = summary_of_run(EXAMPLES / f"{case}.toml", folder, chosen, ["--device=gpu"])["performance"]
            speeds[graphs].append(performance["updates_per_second"] / 1e6)
        ratios = [speeds[True][n] / speeds[False][n] for n in range(rounds)]
        cells = [name, performance["device_name"], spread(speeds[True]), spread(speeds[False]), spread(ratios, 2)]
        print("|", " | ".join(cells), "|", flush=True)
