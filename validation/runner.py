"""Starts the program and reads a run's folder, for the validation, the benchmarks and the tests."""

import csv
import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
PROGRAM = Path(os.environ.get("TACIT", ROOT / "build/release/bin/tacit"))

Array = NDArray[np.float64]

# Open MPI reads these, and other MPIs ignore them.
MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_pml": "ob1",
}


def launcher(ranks: int) -> list[str]:
    return ["mpiexec", "-n", str(ranks)] if ranks > 1 else []


def environment() -> dict[str, str]:
    return MPI_ENVIRONMENT | dict(os.environ)


def set_options(settings: Mapping[str, object]) -> list[str]:
    """Numbers, flags, text and lists are spelt the same in JSON as in TOML."""
    return [word for key, value in settings.items() for word in ("--set", f"{key}={json.dumps(value)}")]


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

    def field(self, name: str) -> Array:
        """From the last snapshot, with the slowest axis first."""
        import netCDF4  # slow to load, and most runs are not looked into

        with netCDF4.Dataset(self.snapshots[-1]) as file:
            return np.array(file[name][:], dtype=np.float64)


def run_case(
    case: Path,
    folder: Path,
    settings: Mapping[str, object] | None = None,
    options: Sequence[str] = (),
    launch: Sequence[str] = (),
) -> Run:
    command = [*launch, str(PROGRAM), "run", str(case), "--output", str(folder), "--force", "--quiet", *options]
    subprocess.run(command + set_options(settings or {}), check=True, stdout=subprocess.DEVNULL, env=environment())
    return Run(folder)
