"""The boxes of a refined grid as one uniform array, which is put together only where it is indexed."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import h5py
import numpy as np
import xarray as xr
from numpy.typing import NDArray

from tacit_sim.errors import InputError
from tacit_sim.lazy import COMPONENTS, StoredFile, Window, described, lazy_variable, texts_of

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Level:
    """The first and last cells of its boxes, slowest axis first, and where each box starts in the level's arrays."""

    number: int
    first: Indices
    last: Indices
    offsets: Indices

    @classmethod
    def read(cls, file: h5py.File, number: int, axes: list[str]) -> "Level":
        boxes = file[f"level{number}/boxes"][()].astype(np.int64)
        first, last = (boxes[:, [2 * COMPONENTS.index(axis) + end for axis in axes]] for end in (0, 1))
        cells = np.prod(last - first + 1, axis=1)
        return cls(number, first, last, np.cumsum(cells) - cells)

    def planes(self, values: h5py.Dataset, box: int, begin: int, end: int) -> NDArray[Any]:
        """Of a box, counted from its own first."""
        plane = tuple(self.last[box] - self.first[box] + 1)[1:]
        start, stop = self.offsets[box] + np.prod(plane) * np.array([begin, end])
        return np.reshape(values[start:stop], (end - begin, *plane, *values.shape[1:]))


@dataclass(frozen=True)
class Mosaic:
    """The domain in cells of the level `target`. Coarser cells are repeated, and finer ones are averaged."""

    stored: StoredFile
    levels: list[Level]
    target: int
    shape: tuple[int, ...]

    def read(self, name: str | None, dtype: np.dtype[Any], components: tuple[int, ...], window: Window) -> NDArray[Any]:
        """Without a name, it reads each cell's level."""
        wanted = [np.arange(size)[part] for size, part in zip(self.shape, window, strict=False)]
        result = np.zeros((*map(len, wanted), *components), dtype)
        with self.stored.opened() as file:
            for level in self.levels:
                self._add_level(level, file[f"level{level.number}/{name}"] if name else None, wanted, result)
        return result[..., window[-1]] if components else result

    def read_pressure(self, name: str, dtype: np.dtype[Any], window: Window) -> NDArray[Any]:
        """The mean over a cell's fluid, since its solid part is stored as 0 whatever the level of the pressure."""
        fluid = 1 - self.read("solid", dtype, (), window)
        return np.asarray(self.read(name, dtype, (), window) / np.where(fluid > 0, fluid, 1))

    def _add_level(self, level: Level, values: h5py.Dataset, wanted: list[Indices], result: NDArray[Any]) -> None:
        finer, coarser = max(level.number - self.target, 0), max(self.target - level.number, 0)
        # Both are now in cells of the coarser of the two levels.
        wanted = [indices >> coarser for indices in wanted]
        first, last = level.first >> finer, level.last >> finer
        begins = np.transpose([np.searchsorted(along, first[:, n]) for n, along in enumerate(wanted)])
        ends = np.transpose([np.searchsorted(along, last[:, n], "right") for n, along in enumerate(wanted)])
        for box in np.flatnonzero(np.all(begins < ends, axis=1)):
            place = tuple(map(slice, begins[box], ends[box]))
            if values is None:
                result[place] = level.number
            else:
                cells = [along[part] for along, part in zip(wanted, place, strict=True)]
                result[place] += share_of_box(level, values, int(box), cells, finer)


def share_of_box(level: Level, values: h5py.Dataset, box: int, cells: list[Indices], finer: int) -> NDArray[Any]:
    """What a box adds to the means over these cells, each of which spans 2^finer of the box's own along an axis."""
    own = [np.arange(first, last + 1) >> finer for first, last in zip(level.first[box], level.last[box], strict=True)]
    begin, end = np.searchsorted(own[0], [cells[0][0], cells[0][-1] + 1])
    block = level.planes(values, box, begin, end)
    own[0] = own[0][begin:end]
    for axis, (parents, chosen) in enumerate(zip(own, cells, strict=True)):
        if finer:
            block = np.add.reduceat(block, np.unique(parents, return_index=True)[1], axis, float) / 2**finer
        block = block.take(chosen - parents[0], axis)
    return block


def read_refined(stored: StoredFile, file: h5py.File, target: int | None, normal: str | None) -> xr.Dataset:
    """`normal` is that of a slice, whose boxes are one cell thick."""
    counts = dict(zip(COMPONENTS, file.attrs["domain_cells"].tolist(), strict=False))
    corner = dict(zip(COMPONENTS, file.attrs["domain_min"], strict=False))
    axes = [axis for axis in reversed(counts) if axis != normal]
    levels = [Level.read(file, number, axes) for number in range(file.attrs["levels"])]
    if target is None:
        target = len(levels) - 1
    if target not in range(len(levels)):
        raise InputError(f"{stored.path} has no level {target}; use 0 to {len(levels) - 1}")
    levels = [level for level in levels if len(level.offsets)]

    def centres(axis: str, indices: Any, level: int) -> Any:
        return corner[axis] + (indices + 0.5) * file.attrs["cell_size"] / 2**level

    sizes = {axis: counts[axis] << target for axis in axes}
    coordinates = {axis: centres(axis, np.arange(size), target) for axis, size in sizes.items()}
    finest = levels[-1].number
    if normal:
        coordinates[normal] = centres(normal, Level.read(file, finest, [normal]).first[0, 0], finest)

    mosaic = Mosaic(stored, levels, target, tuple(sizes.values()))
    variables = {}
    for name, values in file[f"level{finest}"].items():
        if name != "boxes":
            dtype = np.promote_types(values.dtype, np.float32) if target < finest else values.dtype
            components = dict(zip(["component"], values.shape[1:], strict=False))
            read = partial(mosaic.read, name, dtype, values.shape[1:])
            if target < finest and name.endswith("pressure"):
                read = partial(mosaic.read_pressure, name, dtype)
            variables[name] = lazy_variable(sizes | components, dtype, read, texts_of(values, "long_name", "units"))
    read = partial(mosaic.read, None, np.dtype(np.uint8), ())
    variables["level"] = lazy_variable(sizes, np.uint8, read, {"long_name": "finest level of the grid in this cell"})
    return described(variables, coordinates, file)
