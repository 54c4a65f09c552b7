"""Tacit's tridiagonal solvers on NumPy arrays. docs/tridiagonal.md has their methods."""

import ctypes
import functools
import math
from collections.abc import Sequence
from ctypes import c_int, c_int64, c_uint, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike, NDArray

from tacit_sim import program

__all__ = ["solve"]

Array = NDArray[Any]

LETTERS = {"float32": "s", "float64": "d", "complex64": "c", "complex128": "z"}
# As in tacit/tridiagonal.h.
PERIODIC, ONE_THREAD, MOST_THREADS = 1, 1 << 16, 1023
OK, NO_MEMORY = 0, 11

PIECE_BYTES = 1 << 18
"""Of each array, where the library cannot read the matrices as they lie. Four of them stay in the cache."""


class Report(ctypes.Structure):
    _fields_ = [("status", c_int), ("methods", c_uint), ("first_bad", c_int64), ("rest", c_int64 * 5)]


@functools.cache
def library() -> ctypes.CDLL:
    """ctypes releases the GIL for each call."""
    own = program.PACKAGE / "lib/libtacit_tridiagonal.so"
    loaded = ctypes.CDLL(str(own if own.exists() else program.path().parents[1] / "lib" / own.name))
    loaded.tacit_gtsv_last_report.restype = Report
    loaded.tacit_gtsv_status_text.restype = ctypes.c_char_p
    loaded.tacit_gtsv_plan_destroy.restype = None
    return loaded


def function(name: str, array: Array) -> Any:
    return getattr(library(), f"tacit_{LETTERS[array.dtype.name]}gtsv_{name}")


def pointers(arrays: Sequence[Array]) -> list[c_void_p]:
    return [c_void_p(array.ctypes.data) for array in arrays]


def is_plain(array: Array, dtype: np.dtype[Any]) -> bool:
    return array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned


@dataclass(frozen=True)
class Batch:
    """One call. Its arrays have their axes in the order of memory, which is `order` of the caller's."""

    order: list[int]
    axis: int
    flags: int
    threads: int

    def sizes(self, x: Array) -> tuple[int, int, int]:
        """Of all the slower axes, the rows, and all the faster axes."""
        return math.prod(x.shape[: self.axis]), x.shape[self.axis], math.prod(x.shape[self.axis + 1 :])

    def solve_with_one_matrix(self, matrix: Sequence[Array], x: Array) -> None:
        slow, n, fast = self.sizes(x)
        diagonals = [np.require(np.broadcast_to(part.ravel(), n), x.dtype, ["C", "A"]) for part in matrix]
        sides = (c_int64 * 6)(*((fast, fast, 1, slow, n * fast, 0) if fast > 1 else (slow, 1, n, 1, 0, 0)))
        plan = c_void_p()
        try:
            layout = [c_int64(1), c_int64(n), self.flags]
            status = function("plan", x)(ctypes.byref(plan), c_int64(n), c_int64(1), *pointers(diagonals), *layout)
            status = status or function("solve", x)(plan, *pointers([x]), sides, self.threads)
            self.check(status, x, [0] * x.ndim, 0, 1)
        finally:
            library().tacit_gtsv_plan_destroy(plan)

    def solve(self, matrices: Sequence[Array], x: Array, corner: list[int]) -> None:
        """Halves arrays that the library cannot take, until copies of them are small. `corner` is their first index."""
        arrays = [*matrices, x]
        if all(is_plain(array, x.dtype) for array in arrays):
            self.solve_plain(arrays, corner)
        elif x.nbytes <= PIECE_BYTES or x.size < 16 * x.shape[self.axis]:  # fewer would leave SIMD lanes idle
            copies = [np.require(array, x.dtype, ["C", "A"]) for array in arrays]
            self.solve_plain(copies, corner)
            x[...] = copies[-1]
        else:
            cut = next(axis for axis, size in enumerate(x.shape) if axis != self.axis and size > 1)
            middle = x.shape[cut] // 2
            for start, stop in (0, middle), (middle, None):
                *parts, half = (array[(*cut * [slice(None)], slice(start, stop))] for array in arrays)
                self.solve(parts, half, [*corner[:cut], corner[cut] + start, *corner[cut + 1 :]])

    def solve_plain(self, arrays: Sequence[Array], corner: list[int]) -> None:
        """A call takes systems that lie evenly apart: along the faster axes, unless those have only a few."""
        x = arrays[-1]
        slow, n, fast = self.sizes(x)
        across_fast = fast >= min(slow, 8)
        count, calls = (fast, slow) if across_fast else (slow, fast)
        system_stride, call_stride = (1, n * fast) if across_fast else (n * fast, 1)
        batch, starts = function("batch", x), [array.ctypes.data for array in arrays]
        layout = [c_int64(fast), c_int64(system_stride), self.flags | self.threads]
        for call in range(calls):
            places = [c_void_p(start + call * call_stride * x.itemsize) for start in starts]
            if status := batch(c_int64(n), c_int64(count), *places, *layout):
                self.check(status, x, corner, *((call * fast, 1) if across_fast else (call, fast)))

    def check(self, status: int, x: Array, corner: list[int], first: int, stride: int) -> None:
        """System s of the library's call is number first + s stride of those in x."""
        if status == OK:
            return
        problem = library().tacit_gtsv_status_text(status).decode()
        if status == NO_MEMORY:
            raise MemoryError(problem)
        bad = first + stride * max(library().tacit_gtsv_last_report().first_bad, 0)
        within = np.unravel_index(bad, [1 if axis == self.axis else size for axis, size in enumerate(x.shape)])
        index = [":" if axis == self.axis else str(corner[axis] + within[axis]) for axis in np.argsort(self.order)]
        raise np.linalg.LinAlgError(f"the system at [{', '.join(index)}]: {problem}")


def working_type(operands: Sequence[Any]) -> np.dtype[Any]:
    """As in NumPy, a Python number does not raise the precision of an array."""
    dtype = np.result_type(*operands)
    if dtype.kind in "biu":
        return np.dtype(float)
    if dtype.name not in ("float16", *LETTERS):
        raise TypeError(f"cannot solve in {dtype}; use float32, float64, complex64 or complex128")
    return np.promote_types(dtype, np.float32)


def aligned(name: str, part: Array, rhs: Array, axis: int, gap: tuple[int, int] | None) -> Array:
    """With as many axes as the right side. `gap` is where an off-diagonal of n - 1 entries lacks one."""
    given = part.shape
    if part.ndim == 1:
        part = part.reshape(-1, *[1] * (rhs.ndim - 1 - axis))
    part = part.reshape(*[1] * (rhs.ndim - part.ndim), *part.shape)
    if gap and part.shape[axis] == rhs.shape[axis] - 1 != 1:
        part = np.pad(part, [gap if each == axis else (0, 0) for each in range(part.ndim)])
    if part.ndim > rhs.ndim or any(size not in (1, full) for size, full in zip(part.shape, rhs.shape, strict=True)):
        raise ValueError(
            f"{name} has the shape {given}; give the right side's {rhs.shape}, one that broadcasts to it, or "
            f"{rhs.shape[axis]} entries for all systems"
        )
    return part


def solve(
    lower: ArrayLike,
    diagonal: ArrayLike,
    upper: ArrayLike,
    rhs: ArrayLike,
    axis: int = -1,
    periodic: bool = False,
    *,
    threads: int = 1,
) -> Array:
    """Returns the x for which lower[i] x[i-1] + diagonal[i] x[i] + upper[i] x[i+1] = rhs[i] along `axis`.

    Each diagonal has the shape of `rhs` or broadcasts to it, and one with a single axis serves all systems. If
    `periodic`, lower[0] multiplies x[n-1] and upper[n-1] multiplies x[0]. Otherwise both are ignored, or left out.
    No argument is changed. A system that is singular or not finite raises numpy.linalg.LinAlgError.
    """
    if not 1 <= threads <= MOST_THREADS:
        raise ValueError(f"threads = {threads} is out of range; use 1 to {MOST_THREADS}")
    given = [lower, diagonal, upper, rhs]
    *parts, rhs = arrays = [np.asarray(value) for value in given]
    dtype = working_type([value if np.isscalar(value) else array for value, array in zip(given, arrays, strict=True)])
    axis = normalize_axis_index(axis, rhs.ndim)
    parts = [
        aligned("lower", parts[0], rhs, axis, None if periodic else (1, 0)),
        aligned("diagonal", parts[1], rhs, axis, None),
        aligned("upper", parts[2], rhs, axis, None if periodic else (0, 1)),
    ]

    # The answer gets the layout of the matrices, since the library takes one set of strides for all four arrays.
    x = np.empty_like(next((part for part in parts if part.shape == rhs.shape), rhs), dtype)
    x[...] = rhs
    if x.size == 0:
        return x
    order = sorted(range(x.ndim), key=lambda each: -x.strides[each])
    batch = Batch(order, order.index(axis), PERIODIC if periodic else 0, threads * ONE_THREAD)
    if x.size > x.shape[axis] and all(part.size == part.shape[axis] for part in parts):
        batch.solve_with_one_matrix(parts, x.transpose(order))
    else:
        matrices = [np.broadcast_to(part, x.shape).transpose(order) for part in parts]
        batch.solve(matrices, x.transpose(order), [0] * x.ndim)
    return x
