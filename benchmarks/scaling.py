"""What ten times the points cost each solver in time and memory, from a size that is already out of the cache."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from benchmarks.flux_tube import NONLINEAR
from benchmarks.global_gk import BARE, CYCLONE, PINCH
from benchmarks.lbm import spread
from validation import flux_tube, global_gk
from validation.program import EXAMPLES, summary_of_run


class Growth(NamedTuple):
    case: Path
    steps: int
    small: Mapping[str, object]
    large: Mapping[str, object]


GROWTHS = {
    "lattice Boltzmann": Growth(EXAMPLES / "speed-lbm.toml", 16, {"domain.max": [104] * 3}, {"domain.max": [224] * 3}),
    "flux tube, more modes": Growth(NONLINEAR, 4, {}, {"nonlinear.kx_modes": 95, "nonlinear.ky_modes": 52}),
    "flux tube, more z, v and μ": Growth(NONLINEAR, 4, {}, flux_tube.grid(1, 40, 48, 16)),
    "cylinder, larger planes": Growth(PINCH, 1, global_gk.grid(128, 64, 16, 48), global_gk.grid(320, 256, 16, 48)),
    "torus, more φ, v and μ": Growth(CYCLONE, 1, global_gk.grid(31, 64, 8, 32, 8), global_gk.grid(31, 64, 20, 64, 16)),
}


def costs(folder: Path, growth: Growth, size: Mapping[str, object]) -> tuple[float, float, float]:
    """Points, seconds and bytes."""
    settings = {**BARE, **size, "time.steps": growth.steps}
    run = summary_of_run(growth.case, folder, settings, ["--threads=1", "--device=cpu"])["performance"]
    return run["points"], run["loop_seconds"], run["peak_memory_bytes"]


def growth_of_costs(folder: Path, rounds: int) -> None:
    print(f"\nOne core, scaled to exactly ten times the points: median (least to most) of {rounds} rounds\n")
    print("| work | million points | times the time | times the memory |\n|---|---|---|---|")
    for name, growth in GROWTHS.items():
        times = []
        for _ in range(rounds):
            small, large = (costs(folder, growth, size) for size in (growth.small, growth.large))
            points, seconds, memory = (more / less for less, more in zip(small, large, strict=True))
            times.append(10 * seconds / points)
        sizes = f"{small[0] / 1e6:.1f} to {large[0] / 1e6:.1f}"
        print(f"| {name} | {sizes} | {spread(times, 1)} | {10 * memory / points:.1f} |", flush=True)
