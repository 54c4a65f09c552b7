"""What the readers of a run's files share."""

import contextlib
import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import xarray as xr

from tacit_sim.errors import InputError, one_of

FORMAT_VERSION = 1


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Names the file in whatever goes wrong with it."""
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file; the run has not written it, or it was removed") from None
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"{path}: cannot read it ({error}); restore the file as Tacit wrote it, or run the case again"
        ) from error


def require_known_format(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise InputError(f"{path}: its format, {version}, is that of a newer Tacit; upgrade the package tacit-sim")


def read_json(path: Path) -> dict[str, Any]:
    """Empty if the file is not there, as a summary is not while its run goes on."""
    with reading(path):
        try:
            contents = dict(json.loads(path.read_bytes()))
        except FileNotFoundError:
            return {}
    require_known_format(path, contents.get("format_version", [contents.get("format", 1)])[0])
    return contents


class Datasets(Mapping[str, xr.Dataset]):
    """The files of one folder by their names, each read when it is asked for."""

    def __init__(self, folder: Path, ending: str, read: Callable[[Path], xr.Dataset]) -> None:
        self._folder = folder
        self._paths = {path.stem: path for path in sorted(folder.glob(f"[!.]*{ending}"))}
        self._read = read

    def __getitem__(self, name: str) -> xr.Dataset:
        if name not in self._paths:
            raise KeyError(f"{self._folder} has no {name}; " + (f"use {one_of(self)}" if self else "it is empty"))
        return self._read(self._paths[name])

    def __contains__(self, name: object) -> bool:
        return name in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def __repr__(self) -> str:
        return f"<datasets in {self._folder}: {', '.join(self) or 'none'}>"
