import threading
import tracemalloc

import numpy as np
import pytest

from tacit_sim import tridiagonal
from tacit_sim.tridiagonal import solve

LAYOUTS = {
    "C": lambda array: array,
    "Fortran": np.asfortranarray,
    "permuted": lambda array: np.moveaxis(np.moveaxis(array, 0, -1).copy(), -1, 0),
    "reversed": lambda array: array[::-1].copy()[::-1],
    "interleaved": lambda array: np.stack([array, array], -1)[..., 0],
    "foreign": lambda array: array.astype(array.dtype.newbyteorder()),
}


def random_systems(shape, dtype=float):
    """They are not dominant, so most need pivoting."""
    values = np.random.default_rng(1).standard_normal((2, 4, *shape))
    return list((values[0] + 1j * values[1] if np.dtype(dtype).kind == "c" else values[0]).astype(dtype))


def assert_solves(x, lower, diagonal, upper, rhs, axis=-1, periodic=False):
    before, after = np.roll(x, 1, axis), np.roll(x, -1, axis)
    if not periodic:
        np.moveaxis(before, axis, 0)[0] = np.moveaxis(after, axis, 0)[-1] = 0
    residual = abs(lower * before + diagonal * x + upper * after - rhs).max(axis)
    norm = np.broadcast_to(abs(lower) + abs(diagonal) + abs(upper), x.shape).max(axis)
    assert np.all(residual <= 30 * np.finfo(x.dtype).eps * norm * abs(x).max(axis))


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.complex64, np.complex128])
@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("shape", [(7,), (5, 1), (9, 12, 3), (3, 4, 5, 9)])
def test_any_axis_and_type(shape, periodic, dtype):
    arrays = random_systems(shape, dtype)
    for axis in range(-1, len(shape)):
        x = solve(*arrays, axis=axis, periodic=periodic)
        assert (x.shape, x.dtype) == (shape, dtype)
        assert_solves(x, *arrays, axis, periodic)
    np.testing.assert_array_equal(arrays, random_systems(shape, dtype))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("axis", range(3))
def test_layouts_and_threads_change_no_bit(layout, axis):
    arrays = random_systems((30, 40, 50))
    expected = solve(*arrays, axis=axis)
    laid_out = [LAYOUTS[layout](array) for array in arrays]
    np.testing.assert_array_equal(solve(*laid_out, axis=axis, threads=2), expected)
    np.testing.assert_array_equal(solve(arrays[0], laid_out[1], arrays[2], laid_out[3], axis=axis), expected)


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("layout", ["C", "Fortran"])
def test_one_matrix_serves_all_systems(layout, axis, periodic):
    rhs = LAYOUTS[layout](random_systems((6, 6, 6), complex)[0])
    lower, diagonal, _, _ = random_systems([6])
    x = solve(lower, diagonal, 0.5, rhs, axis, periodic)
    along = [-1 if each == axis else 1 for each in range(3)]
    assert_solves(x, lower.reshape(along), diagonal.reshape(along), 0.5, rhs, axis, periodic)


def test_matrices_broadcast():
    lower, diagonal, upper, rhs = random_systems((4, 5, 6))
    parts = lower[:, :, :1], diagonal[0], upper[:1, :, :]
    assert_solves(solve(*parts, rhs, axis=1), *parts, rhs, axis=1)


def test_off_diagonals_may_be_one_shorter_and_lists():
    np.testing.assert_allclose(solve([1, 2], [4, 4, 4], [3, 1], [10, 12, 16]), [1, 2, 3])
    np.testing.assert_allclose(solve([np.nan, 1, 2], 4, [3, 1, np.nan], [10, 12, 16]), [1, 2, 3])


def test_types_combine_as_in_numpy():
    single = np.ones(4, np.float32)
    assert solve(1, 4.0, 1, single).dtype == np.float32
    assert solve(1, np.full(4, 4.0), 1, single).dtype == np.float64
    assert solve(1, 4j, 1, single).dtype == np.complex64
    assert solve(1, 4, 1, np.ones((0, 4), int)).shape == (0, 4)


@pytest.mark.parametrize("layout", ["C", "Fortran", "interleaved"])
@pytest.mark.parametrize("place", [np.s_[:, 31, 2], np.s_[290, :, 1], np.s_[123, 7, :]])
def test_a_singular_system_is_named(layout, place):
    arrays = random_systems((300, 40, 3))
    for part in arrays[:3]:
        part[place] = 0
    index = ", ".join(":" if part == slice(None) else str(part) for part in place)
    with pytest.raises(np.linalg.LinAlgError, match=rf"the system at \[{index}\]: .*singular"):
        solve(*map(LAYOUTS[layout], arrays), axis=place.index(slice(None)))


def test_a_right_side_that_is_not_finite_is_named():
    rhs = np.ones((3, 4, 5))
    rhs[2, 1, 3] = np.inf
    with pytest.raises(np.linalg.LinAlgError, match=r"\[2, :, 3\]"):
        solve(1, 4, 1, rhs, axis=1)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((1, np.ones(3), 1, np.ones((3, 5))), ValueError, r"diagonal has the shape \(3,\)"),
        ((np.ones(4), 3, 1, np.ones(5), -1, True), ValueError, "lower has the shape"),
        ((1, 3, np.ones((2, 5)), np.ones(5)), ValueError, "upper has the shape"),
        ((1, 3, 1, np.ones(5), 1), np.exceptions.AxisError, "axis 1"),
        ((1, 3, 1, np.ones(5, np.longdouble)), TypeError, "cannot solve in"),
        ((1, 3, 1, [None, 1]), TypeError, "cannot solve in object"),
    ],
)
def test_bad_arguments_are_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        solve(*arguments)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_the_answer_is_allocated(layout):
    arrays = [LAYOUTS[layout](np.full((100, 100, 100), value)) for value in (1.0, 4.0, 1.0, 6.0)]
    tracemalloc.start()
    x = solve(*arrays, axis=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert x.nbytes <= peak < 1.2 * x.nbytes


def test_another_thread_runs_during_a_solve():
    """It sees an answer that is half made, which it could not while the library held the GIL."""
    side, middle, x = (np.full((4000, 500), value) for value in (1.0, 4.0, 6.0))
    batch = tridiagonal.Batch([0, 1], 1, 0, 0)
    for _ in range(50):
        x[...] = 6
        solver = threading.Thread(target=batch.solve, args=([side, middle, side], x, [0, 0]))
        solver.start()
        seen = False
        while solver.is_alive():
            seen |= x[0, 0] != 6 and x[-1, 0] == 6
        if seen:
            return
    pytest.fail("no other thread ran")
