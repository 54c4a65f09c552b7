"""The folder of one run."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xarray as xr

from tacit_sim import overview
from tacit_sim.cases import PathLike, read_case
from tacit_sim.errors import InputError, one_of
from tacit_sim.files import Datasets, read_json
from tacit_sim.snapshots import SLICE, Series, Step, read_surface
from tacit_sim.tables import read_history, read_line, read_radial_history, read_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SERIES_ENDING = ".hdf.series"


class Run:
    """The results in a run's folder. Each attribute reads the files anew, so it follows a run that is going on."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).expanduser().absolute()
        if (self.folder / "scan.json").is_file():
            raise InputError(f"{folder} holds a scan; name the folder of one of its runs")
        if not any((self.folder / name).is_file() for name in ("plots.json", "summary.json")):
            raise InputError(f"{folder}: there is no run here; name the folder that holds its case.toml")

    @property
    def summary(self) -> dict[str, Any]:
        """summary.json. A run that is going on, or was killed, has only its `solver`, `title` and `status`."""
        if summary := read_json(self.folder / "summary.json"):
            return summary
        return {"solver": self.layout.get("solver"), "title": self.layout.get("title"), "status": "unfinished"}

    @property
    def status(self) -> str:
        """One of "finished", "stopped", "failed" and "unfinished"."""
        return str(self.summary["status"])

    @property
    def results(self) -> dict[str, Any]:
        return dict(self.summary.get("results") or {})

    @property
    def doubts(self) -> list[str]:
        """The checks that the run failed, each with its remedy."""
        return [overview.describe_check(check) for check in self.summary.get("checks", []) if not check["passed"]]

    @property
    def layout(self) -> dict[str, Any]:
        """plots.json: what the solver asks to have shown."""
        return read_json(self.folder / "plots.json")

    @property
    def case(self) -> dict[str, Any]:
        """The case as it was run. Its files are the run's own copies, so it can be changed and run again."""
        return read_case(self.folder / "case.toml")

    @property
    def history(self) -> xr.Dataset:
        """history.csv, over `time`."""
        return read_history(self.folder / "history.csv")

    @property
    def radial_history(self) -> xr.Dataset:
        """The global solver's profiles, over `time` and `r`."""
        if not (path := self.folder / "radial_history.csv").exists():
            raise InputError(f"{path}: there is no such file; only the global solver writes it")
        return read_radial_history(path)

    @property
    def tables(self) -> Mapping[str, xr.Dataset]:
        """A plasma's spectra, profiles and modes, each over its first column."""
        return Datasets(self.folder / "tables", ".csv", read_table)

    @property
    def lines(self) -> Mapping[str, xr.Dataset]:
        """A flow along each [[line]], over `distance`."""
        return Datasets(self.folder / "lines", ".csv", read_line)

    @property
    def surfaces(self) -> Mapping[str, xr.Dataset]:
        """The pressure and the stress on each body, over `facet`."""
        return Datasets(self.folder / "surfaces", ".hdf", read_surface)

    @property
    def steps(self) -> list[int]:
        """Those that have a snapshot."""
        return self.series().steps

    def fields(self, step: Step = -1, *, level: int | None = None) -> xr.Dataset:
        """The snapshot of a step. A negative one counts the snapshots from the end, and "all" adds the axis `time`.

        A refined grid is given in the cells of one level, by default the finest. Only what is indexed is read.
        """
        return self.series().read(step, level)

    @property
    def slices(self) -> list[str]:
        """The names of the case's [[slice]] tables."""
        return [name.removeprefix(SLICE) for name in self._series_names() if name.startswith(SLICE)]

    def slice(self, name: str, step: Step = -1, *, level: int | None = None) -> xr.Dataset:
        """One [[slice]], as `fields` gives the volume."""
        return self.series(name).read(step, level)

    def series(self, slice_name: str | None = None) -> Series:
        """The files of the snapshots, or of a slice."""
        if slice_name is None:
            names = (name for name in self._series_names() if not name.startswith((SLICE, ".")))
            return Series(self.folder / "fields", next(names, ""))
        if slice_name not in self.slices:
            remedy = f"use {one_of(self.slices)}" if self.slices else "add a [[slice]] to the case"
            raise InputError(f"{self.folder} has no slice called {slice_name}; {remedy}")
        return Series(self.folder / "fields", SLICE + slice_name)

    def plot(self, *parts: str) -> dict[str, "Figure"]:
        """The report's figures by their names, or some of them: "fields", "history", "maps", a table or a line."""
        from tacit_sim.figures import of_run  # matplotlib is slow to import

        return of_run(self, parts)

    def movie(
        self,
        output: PathLike | None = None,
        *,
        field: str | None = None,
        slice: str | None = None,
        plane: Mapping[str, float] | None = None,
        limits: Sequence[float] | None = None,
        fps: int | None = None,
    ) -> Path:
        """Films the snapshots or a slice, as `tacit movie` does, and returns the file. `plane` is like {"y": 0.5}."""
        from tacit_sim.movies import film

        return film(self, output, field, slice, plane, limits, fps)

    def __repr__(self) -> str:
        return overview.of_run(self).as_text()

    def _repr_html_(self) -> str:
        return overview.of_run(self).as_html()

    def _series_names(self) -> list[str]:
        return sorted(path.name.removesuffix(SERIES_ENDING) for path in self.folder.glob(f"fields/*{SERIES_ENDING}"))
