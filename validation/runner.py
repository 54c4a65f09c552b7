"""Reads a run's folder, for the validation and the tests."""

import csv
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from validation.program import summary_of_run

Array = NDArray[np.float64]


def read_columns(path: Path) -> dict[str, Array]:
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    return {name: np.array([float(row[name] or "nan") for row in rows]) for name in rows[0]}


@dataclass(frozen=True)
class Run:
    folder: Path

    @property
    def summary(self) -> Any:
        return json.loads((self.folder / "summary.json").read_text())

    @property
    def results(self) -> Any:
        return self.summary["results"]

    @property
    def history(self) -> dict[str, Array]:
        return read_columns(self.folder / "history.csv")

    @property
    def snapshots(self) -> list[Path]:
        return sorted((self.folder / "fields").glob("*.hdf"))

    def line(self, name: str) -> dict[str, Array]:
        return read_columns(self.folder / "lines" / f"{name}.csv")

    def field(self, name: str, snapshot: int = -1) -> Array:
        """With the slowest axis first."""
        import netCDF4  # slow to load, and most runs are not looked into

        with netCDF4.Dataset(self.snapshots[snapshot]) as file:
            return np.array(file[name][:], dtype=np.float64)


def run_case(case: Path, folder: Path, settings: Mapping[str, object] | None = None) -> Run:
    summary_of_run(case, folder, settings or {})
    return Run(folder)
