"""Spells Python's values as the program reads them: cases and settings as TOML, and arrays as files."""

import contextlib
import hashlib
import io
import json
import os
import re
import tempfile
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tomli_w
import xarray as xr

from tacit_sim.errors import InputError

PathLike = str | os.PathLike[str]
Case = PathLike | Mapping[str, Any]
"""A case file, or its tables as nested dicts and lists."""

Settings = Mapping[str, Any]
"""Values by their dotted keys, as for --set."""

Variations = Mapping[str, Iterable[Any]]
"""Lists of values by their dotted keys, as for --vary."""

STAGING_PREFIX = "tacit-case-"


def as_toml(value: Any) -> str:
    """On one line. A quote within text is escaped by its number, since --vary looks for the closing one."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_toml(key)} = {as_toml(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    if isinstance(value, str):
        return '"' + re.sub(r'["\\\x00-\x1f\x7f]', lambda letter: f"\\u{ord(letter[0]):04x}", value) + '"'
    return json.dumps(value) if isinstance(value, bool) else repr(value)


def as_typed(value: Any) -> str:
    """A word goes without quotes, as on a command line, since a scan names its folders after the values."""
    is_word = isinstance(value, str) and re.fullmatch(r"(?!(true|false|inf|nan)$)[A-Za-z][\w.-]*", value)
    return value if is_word else as_toml(value)


def dotted(settings: Settings, table: str = "") -> Iterator[tuple[str, Any]]:
    """A nested dict changes the keys that it names, and leaves the rest of their table as it is."""
    for name, value in settings.items():
        if isinstance(value, Mapping) and not f"{table}{name}".endswith(".file"):
            yield from dotted(value, f"{table}{name}.")
        else:
            yield f"{table}{name}", value


def listed(variations: Variations) -> dict[str, list[Any]]:
    if not (variations and isinstance(variations, Mapping)):
        raise InputError('vary names no key; give keys and their values, such as {"fluid.viscosity": [0.01, 0.02]}')
    for key, values in variations.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise InputError(f"vary: {key} = {values!r} is one value; give a list of them")
    return {key: list(values) for key, values in variations.items()}


def is_data(key: str, value: Any) -> bool:
    return key.endswith(".file") and not isinstance(value, str | os.PathLike | None)


def read_case(path: Path) -> dict[str, Any]:
    """Its files are named so that they are found from anywhere."""
    try:
        case = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot read the case ({error}); check the path, and the file's TOML") from None
    for entry in case.values():
        for table in entry if isinstance(entry, list) else [entry]:
            if isinstance(table, dict) and isinstance(table.get("file"), str):
                table["file"] = str(path.absolute().parent / table["file"])
    return case


def image_of(value: Any) -> Any:
    """An array whose axes are named after those of space is laid out by their names and coordinates."""
    if not (isinstance(value, xr.DataArray) and set(value.dims) <= set("xyz")):
        return np.asarray(value)
    return value.sortby(list(value.indexes)).transpose(*sorted(map(str, value.dims), reverse=True)).values


def table_text(key: str, columns: Any) -> str:
    try:
        table = columns.to_dataframe() if isinstance(columns, xr.Dataset) else pd.DataFrame(columns)
        if any(table.index.names):
            table = table.reset_index()
        return str(table.astype(float).to_csv(index=False, na_rep="nan"))
    except (TypeError, ValueError) as error:
        raise InputError(f"{key} is not a table ({error}); give columns of numbers that have one length") from None


def file_contents(key: str, value: Any) -> tuple[str, bytes]:
    """The ending and the bytes of the file that holds an image, an outline or named columns."""
    if isinstance(value, Mapping | pd.DataFrame) or getattr(getattr(value, "dtype", None), "names", None):
        return ".csv", table_text(key, value).encode()
    if not key.startswith("body."):
        raise InputError(f"{key} has no names for its columns; give a path, a dict of arrays, a DataFrame or a Dataset")
    stream = io.BytesIO()
    try:
        np.save(stream, image_of(value), allow_pickle=False)
    except ValueError:
        raise InputError(f"{key} is not an image; give a path, or an array of numbers in 2D or 3D") from None
    return ".npy", stream.getvalue()


class StagedCase:
    """A case for which all files exist. Those that had to be written lie in a temporary folder.

    A case file is written there too if a scan varies arrays. Their names, which label the runs, then need no path.
    """

    def __init__(self, case: Case, variations: Variations | None, folder: Path) -> None:
        if not isinstance(case, Mapping | str | os.PathLike):
            raise InputError(f"the case has the type {type(case).__name__}; give the path of a case file, or a dict")
        self._folder = folder
        self._variations = {} if variations is None else listed(variations)
        self.source = Path("case.toml") if isinstance(case, Mapping) else Path(case).expanduser()
        varies_data = any(is_data(key, value) for key, values in self._variations.items() for value in values)
        self._is_copy = isinstance(case, Mapping) or varies_data
        self.path = folder / "case.toml" if self._is_copy else self.source
        if self._is_copy:
            tables = case if isinstance(case, Mapping) else read_case(self.source)
            self.path.write_text(tomli_w.dumps(self._plain("", tables)), encoding="utf-8")

    def set_options(self, settings: Settings | None) -> list[str]:
        if not isinstance(settings, Mapping | None):
            raise InputError('set is not a dict; give keys and their values, such as {"fluid.viscosity": 0.01}')
        return [f"--set={key}={as_typed(self._plain(key, value))}" for key, value in dotted(settings or {})]

    def vary_options(self) -> list[str]:
        return [
            f"--vary={key}={','.join(as_typed(self._plain(key, value)) for value in values)}"
            for key, values in self._variations.items()
        ]

    def _plain(self, key: str, value: Any) -> Any:
        """The value in TOML's own types. A key whose value is None is left out."""
        if key.endswith(".file") and value is not None:
            return self._file(key, value)
        if isinstance(value, Mapping):
            given = {str(name): entry for name, entry in value.items() if entry is not None}
            if joined := [name for name in given if "." in name]:
                raise InputError(f"the key {joined[0]} has a dot; nest its parts as dicts, or give it in `set`")
            return {name: self._plain(f"{key}.{name}".lstrip("."), entry) for name, entry in given.items()}
        if hasattr(value, "__array__"):
            value = np.asarray(value).tolist()
        if isinstance(value, list | tuple | range):
            return [self._plain(key, entry) for entry in value]
        if isinstance(value, bool | int | float | str):
            return value
        raise InputError(f"{key} has the type {type(value).__name__}; give a number, text, a flag or a list")

    def _file(self, key: str, value: Any) -> str:
        if isinstance(value, str):  # beside the case, as for --set
            return str((self.source.parent / Path(value).expanduser()).absolute()) if self._is_copy else value
        if isinstance(value, os.PathLike):
            return str(Path(value).expanduser().absolute())
        ending, contents = file_contents(key, value)
        path = self._folder / f"{key.partition('.')[0]}-{hashlib.sha256(contents).hexdigest()[:12]}{ending}"
        path.write_bytes(contents)
        return path.name if self._is_copy else str(path)


@contextlib.contextmanager
def staged(case: Case, variations: Variations | None = None) -> Iterator[StagedCase]:
    """A run copies its inputs, so the files may go when it ends."""
    with tempfile.TemporaryDirectory(prefix=STAGING_PREFIX) as folder:
        yield StagedCase(case, variations, Path(folder))


def unstaged(message: str) -> str:
    """Without the temporary folder and the places in its case, as nobody can look there."""
    folder = re.escape(str(Path(tempfile.gettempdir(), STAGING_PREFIX)))
    return re.sub(rf"{folder}\w+/(case\.toml[:\d]*( \(--\w+\))?: )?", "", message)
