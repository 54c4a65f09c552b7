"""The tridiagonal library beside LAPACK on one core, and beside cuSPARSE on a GPU."""

import statistics
import subprocess
from collections import defaultdict
from pathlib import Path

from benchmarks.lbm import spread
from validation.program import PROGRAM

Times = dict[str, list[float]]
"""Nanoseconds per unknown of each solver, one for each round."""


def measure(program: str, rounds: int) -> dict[str, Times]:
    times: dict[str, Times] = defaultdict(lambda: defaultdict(list))
    for _ in range(rounds):
        for line in subprocess.check_output([PROGRAM.with_name(program)], text=True).splitlines():
            work, solver, nanoseconds = line.split("\t")
            times[work][solver].append(float(nanoseconds))
    return times


def speed_up(times: Times, peer: str, ours: str = "default", factor: float = 1, digits: int = 1) -> str:
    return spread([factor * times[peer][k] / own for k, own in enumerate(times[ours])], digits) if ours in times else ""


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|")


def print_head(*cells: str) -> None:
    print_row(*cells)
    print("|---" * len(cells) + "|")


def on_cpu(folder: Path, rounds: int) -> None:
    print(f"\nNanoseconds per unknown, and speed-ups over LAPACK: median (least to most) of {rounds} rounds\n")
    print_head("systems × rows", "LAPACK", "scalar Thomas", "Tacit", "speed-up", "with the method forced")
    for work, times in measure("tridiagonal_bench", rounds).items():
        solvers = ["LAPACK", "scalar Thomas", "default"]
        medians = [f"{statistics.median(times[solver]):.2f}" if solver in times else "" for solver in solvers]
        print_row(work, *medians, speed_up(times, "LAPACK"), speed_up(times, "LAPACK", "forced"))


def on_gpu(folder: Path, rounds: int) -> None:
    print(f"\nPicoseconds per unknown, and speed-ups: median (least to most) of {rounds} rounds\n")
    print_head("systems × rows", "Tacit", "best peer", "over it", "over textbook CR", "% of copy bandwidth")
    for work, times in measure("tridiagonal_gpu_bench", rounds).items():
        best = min((statistics.median(values), name) for name, values in times.items() if "cuSPARSE" in name)[1]
        own = spread([1000 * nanoseconds for nanoseconds in times["default"]], 1)
        share = speed_up(times, "copy of 64 bytes", factor=100 * 40 / 64, digits=0)  # a solve must move 40 bytes
        print_row(work, own, best, speed_up(times, best), speed_up(times, "textbook"), share)
