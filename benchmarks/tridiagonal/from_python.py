"""tacit_sim.tridiagonal.solve beside each way in which SciPy solves the same systems, on one core."""

import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack, solve_banded

from benchmarks.lbm import spread
from benchmarks.tridiagonal import print_head, print_row
from tacit_sim import tridiagonal
from validation.program import PROGRAM

SYSTEMS, ROWS = 10_000, 256
Ways = dict[str, Callable[[], NDArray[Any]]]


def ways_to_solve() -> Ways:
    """Each gets the matrices in the layout that it wants, and leaves them and the right sides as they were."""
    lower, upper, rhs = np.random.default_rng(1).uniform(-1, 1, (3, SYSTEMS, ROWS))
    lower[:, 0] = upper[:, -1] = 0  # so that the systems also make up one long one
    diagonal = 2 * (abs(lower) + abs(upper))
    bands = np.stack([np.roll(upper, 1, axis=1), diagonal, np.roll(lower, -1, axis=1)], axis=1)
    long_bands = np.hstack(list(bands))
    long_system = lower.ravel()[1:], diagonal.ravel(), upper.ravel()[:-1], rhs.ravel()

    def each_with_lapack() -> NDArray[Any]:
        x = np.array(rhs)
        for system in zip(lower[:, 1:], diagonal, upper[:, :-1], x, strict=True):
            lapack.dgtsv(*system, overwrite_b=True)
        return x

    return {
        "Tacit": lambda: tridiagonal.solve(lower, diagonal, upper, rhs),
        "`dgtsv` on one long system": lambda: lapack.dgtsv(*long_system)[3],
        "`dgtsv` in a loop": each_with_lapack,
        "`solve_banded` on one long system": lambda: solve_banded((1, 1), long_bands, rhs.ravel(), check_finite=False),
        "`solve_banded` on a batch": lambda: solve_banded((1, 1), bands, rhs[..., None], check_finite=False),
    }


def milliseconds(way: Callable[[], object]) -> float:
    """Of processor time, the best of three."""
    times = []
    for _ in range(3):
        start = time.process_time()
        way()
        times.append(1000 * (time.process_time() - start))
    return min(times)


def beside_scipy(folder: Path, rounds: int) -> None:
    os.environ["TACIT"] = str(PROGRAM)
    ways = ways_to_solve()
    for way in ways.values():
        np.testing.assert_allclose(way().ravel(), ways["Tacit"]().ravel(), rtol=1e-9, atol=1e-12)
    turns = [{name: milliseconds(way) for name, way in ways.items()} for _ in range(rounds)]
    print(f"\n{SYSTEMS} systems of {ROWS} rows, each with its own matrix: median (least to most) of {rounds} rounds\n")
    print_head("way", "ms", "over Tacit's time")
    for name in ways:
        median = statistics.median(turn[name] for turn in turns)
        print_row(name, f"{median:.1f}", spread([turn[name] / turn["Tacit"] for turn in turns], 1))
