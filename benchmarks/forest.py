"""What refinement and sparse storage cost and save, each beside the plain grid in the same round."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benchmarks.lbm import spread
from validation.program import EXAMPLES, launcher, summary_of_run
from validation.study import CASES

QUIET = {"output.fields_every": 0, "output.history_every": 0, "output.average_from": 1e9, "checkpoint.at_end": False}
Settings = Mapping[str, object]


def performance(case: Path, folder: Path, settings: Settings, ranks: int = 1) -> Any:
    options = [f"--threads={2 // ranks}", "--device=cpu"]
    return summary_of_run(case, folder, {**QUIET, **settings}, options, launcher(ranks))["performance"]


def refined(folder: Path, rounds: int) -> None:
    sphere, cylinder = EXAMPLES / "stl-sphere.toml", CASES / "cylinder-refined.toml"
    finer_sphere = {"domain.cell_size": 0.125, "time.steps": 24}
    # The uniform grid has about as many cells as the refined one.
    pairs: dict[str, tuple[Path, Settings, Settings]] = {
        "sphere": (sphere, {"time.steps": 120}, {"domain.cell_size": "12/54", "time.steps": 240}),
        "sphere, cells halved": (sphere, finer_sphere, {"domain.cell_size": "12/108", "time.steps": 48}),
        "cylinder, against its finest grid": (cylinder, {"time.end": 1}, {"domain.cell_size": "D/40", "time.end": 1}),
    }
    print(f"\nThree levels on two threads, million updates per second over {rounds} rounds\n")
    print("| case | refined | uniform | share | time, over the uniform grid's |\n|---|---|---|---|---|")
    for name, (case, with_levels, without) in pairs.items():
        runs = [
            (performance(case, folder, with_levels), performance(case, folder, {**without, "refine": []}))
            for _ in range(rounds)
        ]
        speeds = [spread([pair[n]["updates_per_second"] / 1e6 for pair in runs]) for n in (0, 1)]
        share = spread([100 * a["updates_per_second"] / b["updates_per_second"] for a, b in runs])
        time = spread([a["loop_seconds"] / b["loop_seconds"] for a, b in runs], 2) if case == cylinder else ""
        print(f"| {name} | {speeds[0]} | {speeds[1]} | {share} % | {time} |", flush=True)


def porous(folder: Path, rounds: int) -> None:
    print(f"\nA packed bed of 192³ cells on two threads, beside the same box with every cell stored; {rounds} rounds\n")
    print("| precision | fluid | memory, over dense | speed-up |\n|---|---|---|---|")
    for precision in ("f64", "f32"):
        settings = {"domain.cell_size": "1/192", "time.steps": 48, "execution.precision": precision}
        case = EXAMPLES / "packed-bed.toml"
        runs = [
            (performance(case, folder, settings), performance(case, folder, settings | {"body": []}))
            for _ in range(rounds)
        ]
        bed, dense = runs[0]
        memory = bed["peak_memory_bytes"] / dense["peak_memory_bytes"]
        gain = spread([b["loop_seconds"] / a["loop_seconds"] for a, b in runs], 2)
        print(
            f"| {precision} | {100 * bed['points'] / dense['points']:.1f} % | {100 * memory:.0f} % | {gain} |",
            flush=True,
        )
