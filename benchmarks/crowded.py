"""Two threads beside one, on an idle machine and beside a busy process."""

import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from benchmarks.lbm import spread
from validation.program import EXAMPLES, summary_of_run

CASES: dict[str, Mapping[str, object]] = {
    "cylinder": {"time.steps": 12000},
    "speed-lbm": {"time.steps": 24},
    "cyclone-turbulence-small": {"time.steps": 150},
    "screw-pinch": {"time.steps": 40, "output.average_from": 320},
}


@contextmanager
def busy_process() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def gain_of_two_threads(case: str, folder: Path) -> float:
    def seconds(threads: int) -> float:
        settings = {**CASES[case], "output.fields_every": 0, "checkpoint.at_end": False}
        summary = summary_of_run(EXAMPLES / f"{case}.toml", folder, settings, [f"--threads={threads}", "--device=cpu"])
        return float(summary["performance"]["loop_seconds"] + summary["performance"]["measuring_seconds"])

    return seconds(1) / seconds(2)


def speed(folder: Path, rounds: int) -> None:
    print(f"\nThe speed on two threads over that on one: median (least to most) of {rounds} rounds\n")
    print("| case | idle | beside a busy process |\n|---|---|---|")
    for case in CASES:
        idle = [gain_of_two_threads(case, folder) for _ in range(rounds)]
        with busy_process():
            crowded = [gain_of_two_threads(case, folder) for _ in range(rounds)]
        print(f"| `{case}` | {spread(idle, 2)} | {spread(crowded, 2)} |")
