import argparse
import tempfile
from pathlib import Path

from benchmarks import collectives, flux_tube, global_gk, gpu, lbm, scaling, tridiagonal

BENCHMARKS = {"speed": lbm.speed, "overlap": lbm.overlap, "gpu": gpu.speed, "collectives": collectives.speed}
BENCHMARKS |= {"tridiagonal": tridiagonal.on_cpu, "tridiagonal-gpu": tridiagonal.on_gpu}
BENCHMARKS |= {"flux-tube": flux_tube.speed, "flux-tube-overlap": flux_tube.overlap}
BENCHMARKS |= {"global": global_gk.speed, "global-overlap": global_gk.overlap}
BENCHMARKS |= {"scaling": scaling.growth_of_costs}

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("what", nargs="?", choices=BENCHMARKS, help="default: speed and overlap")
parser.add_argument("--rounds", type=int, default=5)
args = parser.parse_args()
with tempfile.TemporaryDirectory() as folder:
    for name in [args.what] if args.what else ["speed", "overlap"]:
        BENCHMARKS[name](Path(folder), args.rounds)
