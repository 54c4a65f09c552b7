import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import (
    collectives,
    crowded,
    flux_tube,
    forest,
    global_gk,
    gpu,
    heat,
    lbm,
    linear_modes,
    moving,
    scaling,
    tridiagonal,
    voxels,
    wall_model,
)
from benchmarks.tridiagonal import from_python

BENCHMARKS: dict[str, Callable[[Path, int], None]] = {
    "speed": lbm.speed,
    "cumulant": lbm.cumulant,
    "heat": heat.cost,
    "overlap": lbm.overlap,
    "refined": forest.refined,
    "porous": forest.porous,
    "weights": forest.weights,
    "wall-model": wall_model.cost,
    "rotors": moving.rotors,
    "voxels": voxels.speed,
    "flux-tube": flux_tube.speed,
    "flux-tube-overlap": flux_tube.overlap,
    "linear-modes": linear_modes.speed,
    "global": global_gk.speed,
    "global-overlap": global_gk.overlap,
    "crowded": crowded.speed,
    "scaling": scaling.growth_of_costs,
    "collectives": collectives.speed,
    "tridiagonal": tridiagonal.on_cpu,
    "tridiagonal-gpu": tridiagonal.on_gpu,
    "tridiagonal-python": from_python.beside_scipy,
    "gpu": gpu.speed,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("what", nargs="?", choices=BENCHMARKS, help="default: speed and overlap")
parser.add_argument("--rounds", type=int, default=5)
args = parser.parse_args()
with tempfile.TemporaryDirectory() as folder:
    for name in [args.what] if args.what else ["speed", "overlap"]:
        BENCHMARKS[name](Path(folder), args.rounds)
