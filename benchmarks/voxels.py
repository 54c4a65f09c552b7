"""From an STL file to the cut links of 256³ cells, on one core."""

import subprocess
from pathlib import Path

import numpy as np

from benchmarks.lbm import spread
from examples.meshes.generate import Array, binary_stl, loft
from validation.program import PROGRAM

CASE = """\
solver = "lbm"
domain = {min = [-1, -1, -1], max = [1, 1, 1], cell_size = "2/256"}
fluid.viscosity = 0.01
reference = {velocity = 1, length = 1}
lattice.stencil = "D3Q27"
body = [{name = "ball", shape = "stl", file = "ball.stl", rotate = [20, 30, 40]}]
time.steps = 1
"""


def bumpy_ball(triangles: int) -> Array:
    rings = round((triangles / 4) ** 0.5)
    polar = np.linspace(np.pi - 0.01, 0.01, rings)[:, None]
    around = np.linspace(0, 2 * np.pi, 2 * rings, endpoint=False)
    radius = 0.85 + 0.1 * np.sin(polar) ** 2 * np.sin(7 * polar) * np.cos(6 * around)
    across = radius * np.sin(polar)
    return loft(np.stack([across * np.cos(around), across * np.sin(around), radius * np.cos(polar)], axis=-1))


def speed(folder: Path, rounds: int) -> None:
    (folder / "ball.toml").write_text(CASE)
    print(f"\nA bumpy ball that fills 256³ cells, D3Q27. Seconds: median (least to most) of {rounds} rounds\n")
    print("| triangles | cut links | reading | cells and links | together | 100,000 distances |")
    print("|---|---|---|---|---|---|")
    for triangles in (10**4, 10**5, 10**6):
        mesh = bumpy_ball(triangles)
        (folder / "ball.stl").write_bytes(binary_stl(mesh))
        command = [PROGRAM.with_name("voxels"), folder / "ball.toml"]
        read, link, distances, cuts = np.array(
            [subprocess.check_output(command).split() for _ in range(rounds)], float
        ).T
        times = " | ".join(spread(list(seconds), 2) for seconds in (read, link, read + link, distances))
        print(f"| {len(mesh):,} | {cuts[0]:,.0f} | {times} |", flush=True)
