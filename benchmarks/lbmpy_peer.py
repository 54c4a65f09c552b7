"""Times lbmpy's bare kernels: no boundaries, no halos. Prints million updates per second as JSON."""

import argparse
import json
import time
from collections.abc import Callable

import numpy as np
import pystencils as ps
from lbmpy import LBMConfig, LBMOptimisation, LBStencil, Method, Stencil, create_lb_function
from lbmpy.advanced_streaming import get_timesteps

# Streaming pattern, and whether common subexpressions are shared across the whole collision.
VARIANTS = {f"{pattern}{'+cse' * cse}": (pattern, cse) for pattern in ("esopull", "aa") for cse in (0, 1)}
COLLISIONS = {"trt": (Stencil.D3Q19, Method.TRT), "cumulant": (Stencil.D3Q27, Method.CUMULANT)}


def make_step(collision: str, variant: str, cells: int, dtype: str, threads: int) -> Callable[[], None]:
    """Two steps of an in-place pattern, on aligned arrays with one array per direction."""
    pattern, cse = VARIANTS[variant]
    stencil, size = LBStencil(COLLISIONS[collision][0]), cells + 2
    pdfs = ps.field.create_numpy_array_with_layout(
        (size, size, size, stencil.Q), (3, 2, 1, 0), alignment=64, byte_offset=np.dtype(dtype).itemsize, dtype=dtype
    )
    pdfs[...] = 1e-4
    field = ps.Field.create_from_numpy_array("pdfs", pdfs, index_dimensions=1)
    simd = {"instruction_set": "best", "assume_aligned": True, "assume_inner_stride_one": True, "nontemporal": False}
    config = ps.CreateKernelConfig(
        data_type=dtype,
        default_number_float=dtype,
        ghost_layers=1,
        cpu_vectorize_info=simd,
        cpu_openmp=threads if threads > 1 else False,
    )
    kernels = []
    for timestep in get_timesteps(pattern):
        method = LBMConfig(
            stencil=stencil,
            method=COLLISIONS[collision][1],
            relaxation_rate=1.78,
            compressible=collision == "cumulant",
            streaming_pattern=pattern,
            timestep=timestep,
        )
        tuning = LBMOptimisation(symbolic_field=field, cse_global=bool(cse))
        kernels.append(create_lb_function(lbm_config=method, lbm_optimisation=tuning, config=config))

    def step() -> None:
        for kernel in kernels:
            kernel(pdfs=pdfs)

    return step


def measure(step: Callable[[], None], cells: int, pairs: int) -> float:
    step()
    start = time.perf_counter()
    for _ in range(pairs):
        step()
    return 2 * pairs * cells**3 / (time.perf_counter() - start) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=192)
    parser.add_argument("--collision", choices=COLLISIONS, default="trt")
    parser.add_argument("--precision", choices=["f64", "f32"], default="f64")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--pairs", type=int, default=4, help="pairs of steps to time")
    parser.add_argument("--variant", choices=VARIANTS, action="append", help="default: all")
    args = parser.parse_args()
    dtype = "float64" if args.precision == "f64" else "float32"
    speeds = {
        variant: measure(make_step(args.collision, variant, args.cells, dtype, args.threads), args.cells, args.pairs)
        for variant in args.variant or VARIANTS
    }
    print(json.dumps(speeds))


if __name__ == "__main__":
    main()
