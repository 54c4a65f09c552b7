"""Arrays in HDF5 files that are read only where they are indexed."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import h5py
import numpy as np
import xarray as xr
from numpy.typing import DTypeLike, NDArray
from xarray.backends import BackendArray, BackendEntrypoint
from xarray.core import indexing

from tacit_sim.errors import InputError
from tacit_sim.files import reading, require_known_format

Window = tuple[slice, ...]
"""For each axis, a slice that runs forwards."""

Reader = Callable[[Window], NDArray[Any]]

COMPONENTS = ["x", "y", "z"]


class StoredFile:
    """It is open only while it is read, so a dataset neither runs out of handles nor stands in the way of a run."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with reading(path):
            self._written = path.stat().st_mtime_ns

    @contextlib.contextmanager
    def opened(self) -> Iterator[h5py.File]:
        with reading(self.path):
            if self.path.stat().st_mtime_ns != self._written:
                raise InputError(f"{self.path}: a later run has replaced it; load() a dataset that is to outlast that")
            with h5py.File(self.path) as file:
                require_known_format(self.path, file.attrs["format_version"][0])
                yield file

    def read(self, name: str, window: Window) -> NDArray[Any]:
        with self.opened() as file:
            return np.asarray(file[name][window])


class LazyArray(BackendArray):
    def __init__(self, shape: Sequence[int], dtype: DTypeLike, read: Reader) -> None:
        self.shape = tuple(map(int, shape))
        self.dtype = np.dtype(dtype)
        self._read = read

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.BASIC, self._select)

    def _select(self, key: tuple[int | slice, ...]) -> NDArray[Any]:
        window = tuple(part if isinstance(part, slice) else slice(part, part + 1) for part in key)
        return self._read(window)[(*(slice(None) if isinstance(part, slice) else 0 for part in key), ...)]


def lazy_variable(sizes: dict[str, int], dtype: DTypeLike, read: Reader, attributes: dict[str, Any]) -> xr.Variable:
    array = indexing.LazilyIndexedArray(LazyArray(list(sizes.values()), dtype, read))
    return xr.Variable(list(sizes), array, attributes)


class AsItIs(BackendEntrypoint):
    def open_dataset(self, filename_or_obj: Any, *, drop_variables: Any = None) -> xr.Dataset:
        return cast(xr.Dataset, filename_or_obj).copy()


def opened(dataset: xr.Dataset) -> xr.Dataset:
    """It then behaves as any that xarray has opened: an array is kept once it is read whole, and can be changed."""
    return xr.open_dataset(cast(Any, dataset), engine=AsItIs)


def texts_of(stored: h5py.HLObject, *names: str) -> dict[str, str]:
    """Those of the attributes that it has."""
    return {name: stored.attrs[name].decode(errors="replace") for name in names if name in stored.attrs}


def described(variables: dict[str, xr.Variable], coordinates: dict[str, Any], file: h5py.File) -> xr.Dataset:
    """With the file's step, time and title, and names for the components of its vectors."""
    moment = {"time": float(file.attrs["time"]), "step": int(file.attrs["step"])}
    dataset = xr.Dataset(variables, coordinates | moment, texts_of(file, "title", "tacit_version"))
    return opened(dataset.assign_coords(component=COMPONENTS) if "component" in dataset.dims else dataset)
