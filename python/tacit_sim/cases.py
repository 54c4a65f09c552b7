"""Spells Python's values as the program reads them: cases and settings as TOML, and arrays as files."""

import contextlib
import hashlib
import io
import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tomli_w
import xarray as xr

from tacit_sim.errors import InputError, RunError

PathLike = str | os.PathLike[str]
Case = PathLike | Mapping[str, Any]
"""A case file, or its tables as nested dicts and lists."""

Settings = Mapping[str, Any]
"""Values by their dotted keys, as for --set."""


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
        np.save(stream, np.asarray(value), allow_pickle=False)
    except ValueError:
        raise InputError(f"{key} is not an image; give a path, or an array of numbers in 2D or 3D") from None
    return ".npy", stream.getvalue()


class StagedCase:
    """A case for which all files exist. Those that had to be written lie in a temporary folder."""

    def __init__(self, case: Case, folder: Path) -> None:
        self._folder = folder
        self._is_file = not isinstance(case, Mapping)
        if isinstance(case, Mapping):
            self.path = folder / "case.toml"
            self.path.write_text(tomli_w.dumps(self._plain("", case)), encoding="utf-8")
        elif isinstance(case, str | os.PathLike):
            self.path = Path(case).expanduser()
        else:
            raise InputError(f"the case is a {type(case).__name__}; give the path of a case file, or a dict")

    def set_options(self, settings: Settings | None) -> list[str]:
        return [f"--set={key}={as_typed(self._plain(key, value))}" for key, value in dotted(settings or {})]

    def vary_options(self, variations: Mapping[str, Iterable[Any]]) -> list[str]:
        if not variations:
            raise InputError('vary is empty; give keys and their values, such as {"fluid.viscosity": [0.01, 0.02]}')
        options = []
        for key, values in variations.items():
            if isinstance(values, str) or not isinstance(values, Iterable):
                raise InputError(f"vary: {key} = {values!r} is one value; give a list of them")
            options.append(f"--vary={key}={','.join(as_typed(self._plain(key, value)) for value in values)}")
        return options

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
        raise InputError(f"{key} is a {type(value).__name__}; give a number, a formula or other text, a flag or a list")

    def _file(self, key: str, value: Any) -> str:
        if isinstance(value, str) and self._is_file:
            return value  # beside the case, as for --set
        if isinstance(value, str | os.PathLike):
            return str(Path(value).expanduser().absolute())
        ending, contents = file_contents(key, value)
        path = self._folder / f"{key.partition('.')[0]}-{hashlib.sha256(contents).hexdigest()[:12]}{ending}"
        path.write_bytes(contents)
        return str(path) if self._is_file else path.name


@contextlib.contextmanager
def staged(case: Case) -> Iterator[StagedCase]:
    """A run copies its inputs, so the files may go when it ends. Messages do not name them, as nobody can look."""
    with tempfile.TemporaryDirectory(prefix="tacit-") as folder:
        try:
            yield StagedCase(case, Path(folder))
        except (InputError, RunError) as error:
            raise type(error)(re.sub(rf"{re.escape(folder)}/(case\.toml[:\d]*: )?", "", str(error))) from None
