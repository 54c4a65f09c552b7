"""The folder of a scan or of a study of convergence, and `open` for any folder."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import xarray as xr

from tacit_sim import overview
from tacit_sim.cases import PathLike
from tacit_sim.errors import InputError
from tacit_sim.files import read_json, reading
from tacit_sim.runs import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def number(cell: str) -> float:
    return float(cell or "nan")


def value_of(typed: str) -> Any:
    """A varied value. Lists and tables stay text, since each is one label."""
    typed = typed[1:] if typed.startswith(("'=", "'+", "'-", "'@")) and not typed.endswith("'") else typed
    try:
        value = tomllib.loads(f"value = {typed}")["value"]
    except tomllib.TOMLDecodeError:
        return typed
    return value if isinstance(value, int | float | str) else typed


class Scan:
    """The runs of a scan, and their results in one table. Like a Run, it reads its files anew each time."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).expanduser().absolute()
        if not (self.folder / "scan.json").is_file():
            raise InputError(f"{folder}: there is no scan here; name the folder that holds scan.csv")

    @property
    def layout(self) -> dict[str, Any]:
        """scan.json: the varied `keys`, and the results to show."""
        return read_json(self.folder / "scan.json")

    @property
    def rows(self) -> pd.DataFrame:
        """scan.csv, with a row for each run."""
        keys = self.layout["keys"]
        with reading(self.folder / "scan.csv"):
            cells = pd.read_csv(self.folder / "scan.csv", dtype=str, keep_default_na=False)
            readers = dict.fromkeys(["folder", "status", "verdict"], str) | dict.fromkeys(keys, value_of)
            return pd.DataFrame({name: list(map(readers.get(name, number), cells[name])) for name in cells.columns})

    @property
    def table(self) -> xr.Dataset:
        """scan.csv, with an axis for each varied key. The results of a run that has not ended are NaN."""
        keys = self.layout["keys"]
        rows = self.rows.drop_duplicates(keys)
        places = {key: pd.factorize(rows[key])[0] for key in keys}  # so that the values keep their order
        axes = {key: rows[key].drop_duplicates().to_numpy() for key in keys}
        return rows.assign(**places).set_index(keys).to_xarray().assign_coords(axes)

    @property
    def runs(self) -> list[Run]:
        """Those that have begun, in the order of the rows."""
        folders = (self.folder / name for name in self.rows["folder"])
        return [Run(folder) for folder in folders if (folder / "plots.json").exists()]

    @property
    def results(self) -> dict[str, dict[str, float | None]]:
        """Of `converge`: each result's `value`, `extrapolated`, `error` and `order`. Empty for any other scan."""
        return dict(read_json(self.folder / "converge.json").get("results", {}))

    def plot(self) -> dict[str, "Figure"]:
        """The figure "results": the main ones against the first key."""
        from tacit_sim.figures import of_scan  # matplotlib is slow to import

        return of_scan(self)

    def __iter__(self) -> Iterator[Run]:
        return iter(self.runs)

    def __len__(self) -> int:
        return len(self.runs)

    def __getitem__(self, number: int) -> Run:
        return self.runs[number]

    def __repr__(self) -> str:
        return overview.of_scan(self).as_text()

    def _repr_html_(self) -> str:
        return overview.of_scan(self).as_html()


def open(folder: PathLike) -> Run | Scan:
    """The results in a folder, also while they are being written."""
    return Scan(folder) if Path(folder, "scan.json").expanduser().is_file() else Run(folder)
