"""Snapshots, slices and surfaces as lazy datasets."""

import re
import tomllib
from functools import partial
from pathlib import Path
from typing import Any, Literal

import h5py
import numpy as np
import xarray as xr
from numpy.typing import NDArray

from tacit_sim.errors import InputError, one_of
from tacit_sim.lazy import COMPONENTS, StoredFile, Window, described, lazy_variable, opened, texts_of
from tacit_sim.refined import read_refined

Step = int | Literal["all"]
SLICE = "slice_"


def stored_variable(stored: StoredFile, values: h5py.Dataset, dimensions: list[str]) -> xr.Variable:
    sizes = dict(zip(dimensions, values.shape, strict=False))
    return lazy_variable(sizes, values.dtype, partial(stored.read, values.name), texts_of(values, "long_name", "units"))


def read_uniform(stored: StoredFile, file: h5py.File) -> xr.Dataset:
    arrays = {name: entry for name, entry in file.items() if isinstance(entry, h5py.Dataset) and not entry.is_scale}
    axes = {name: [axis[0].name.lstrip("/") for axis in values.dims] for name, values in arrays.items()}
    variables = {name: stored_variable(stored, values, axes[name]) for name, values in arrays.items()}
    return described(variables, {axis: file[axis][()] for name in arrays for axis in axes[name]}, file)


def normal_of_slice(file: h5py.File, name: str) -> str:
    case = tomllib.loads(texts_of(file, "case")["case"].lstrip("\ufeff"))
    return {entry["name"]: str(entry["normal"]).lower() for entry in case["slice"]}[name]


def read_snapshot(path: Path, level: int | None = None, slice_name: str | None = None) -> xr.Dataset:
    stored = StoredFile(path)
    with stored.opened() as file:
        normal = normal_of_slice(file, slice_name) if slice_name else None
        if "levels" in file.attrs:
            return read_refined(stored, file, level, normal)
        if level:
            raise InputError(f"{path} has no level {level}, since its grid is not refined; leave the level out")
        snapshot = read_uniform(stored, file)
    return snapshot.isel({normal: 0}) if normal else snapshot


def read_surface(path: Path) -> xr.Dataset:
    """Over its facets, with their centres as x, y and z."""
    stored = StoredFile(path)
    with stored.opened() as file:
        grid = file["VTKHDF"]
        facets = len(grid["Types"])
        corners = grid["Points"][()][grid["Connectivity"][()]].reshape(facets, -1 if facets else 1, 3)
        variables = {
            name: stored_variable(stored, values, ["facet", "component"]) for name, values in grid["CellData"].items()
        }
        variables["corners"] = xr.Variable(["facet", "corner", "component"], corners)
        centres = {axis: ("facet", along) for axis, along in zip(COMPONENTS, corners.mean(axis=1).T, strict=True)}
        return described(variables, centres, file)


def read_frames(frames: list[xr.Variable | None], last: xr.Variable, window: Window) -> NDArray[Any]:
    """An array that a snapshot lacks, as one before the means began does, is NaN there."""
    chosen = frames[window[0]]
    result = np.empty((len(chosen), *last[window[1:]].shape), last.dtype)
    for n, frame in enumerate(chosen):
        result[n] = np.nan if frame is None else frame[window[1:]].values
    return result


def in_time(snapshots: list[xr.Dataset]) -> xr.Dataset:
    last = snapshots[-1].drop_vars(["time", "step"])
    if any(snapshot.sizes.get(axis, size) != size for snapshot in snapshots for axis, size in last.sizes.items()):
        raise InputError("the snapshots have different grids; read them one step at a time")
    variables = {}
    for name in last:
        variable = last.variables[name]
        read = partial(read_frames, [snapshot.variables.get(name) for snapshot in snapshots], variable)
        sizes = {"time": len(snapshots)} | {str(axis): size for axis, size in variable.sizes.items()}
        variables[name] = lazy_variable(sizes, variable.dtype, read, variable.attrs)
    moments = {name: ("time", [snapshot[name].item() for snapshot in snapshots]) for name in ("time", "step")}
    return opened(xr.Dataset(variables, {**last.coords, **moments}, last.attrs))


class Series:
    """The files NAME_STEP.hdf. They are found by their names, which they get only when they are complete."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder = folder
        self._slice_name = name.removeprefix(SLICE) if name.startswith(SLICE) else None
        named = (re.fullmatch(rf"{re.escape(name)}_(\d{{9,}})\.hdf", path.name) for path in folder.glob("*.hdf"))
        self._paths = {int(match[1]): folder / match[0] for match in named if match}
        self.steps = sorted(self._paths)

    def read(self, step: Step = -1, level: int | None = None) -> xr.Dataset:
        if not self.steps:
            raise InputError(f"{self._folder} has no snapshot; wait for the first, or set output.fields_every")
        if step == "all":
            return in_time([self.read(each, level) for each in self.steps])
        if step in range(-len(self.steps), 0):
            step = self.steps[step]
        if step not in self._paths:
            raise InputError(
                f"{self._folder} has no snapshot at step {step!r}; use {one_of(self.steps)}, count back from -1 for "
                'the last, or give "all"'
            )
        return read_snapshot(self._paths[step], level, self._slice_name)
