"""The results of a flux tube, as pyrokinetics loads them."""

import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyrokinetics.file_utils import FileReader
from pyrokinetics.gk_code.gk_output import Coords, Eigenfunctions, Eigenvalues, Fields, Fluxes, GKOutput
from pyrokinetics.normalisation import SimulationNormalisation

from tacit_sim.errors import InputError
from tacit_sim.pyro.reading import CaseReader
from tacit_sim.pyro.tables import Table
from tacit_sim.runs import Run

# By pyrokinetics' names: a field's columns in a mode's table, and the start of the names of the fluxes that it carries.
FIELDS = {
    "phi": ("potential", "electrostatic_"),
    "apar": ("vector_potential", "magnetic_"),
    "bpar": ("compression", "compressional_"),
}
FLUXES = ("particle", "heat", "momentum")


class GKOutputReaderTacit(FileReader, file_type="Tacit", reads=GKOutput):
    def read_from_file(
        self,
        filename: str | Path,
        norm: SimulationNormalisation,
        output_convention: str = "pyrokinetics",
        load_fields: bool = True,
        load_fluxes: bool = True,
        load_moments: bool = False,
        turns: int = 9,
        points: int = 32,
    ) -> GKOutput:
        """Each mode has a grid of its own, so all are put on `turns` poloidal turns with so many `points` in each."""
        if load_moments:
            raise InputError("load_moments is True, but Tacit does not write the moments; leave it out")
        norm.default_convention = output_convention.lower()
        results = Results(Run(filename), norm)
        if "modes" in results.run.results:
            parts = results.of_modes(np.linspace(-np.pi * turns, np.pi * turns, turns * points + 1))
        else:
            parts = results.of_turbulence()
        wanted = {"eigenfunctions": load_fields, "fluxes": load_fluxes}
        return GKOutput(
            **{name: part for name, part in parts.items() if wanted.get(name, True)},
            norm=norm,
            output_convention=output_convention,
            gk_code="Tacit",
            input_file=(results.run.folder / "case.toml").read_text(encoding="utf-8-sig"),
        )

    def verify_file_type(self, filename: str | Path) -> None:
        if Run(filename).summary["solver"] != "flux-tube":
            raise InputError(f"{filename} is no run of the flux tube")

    @staticmethod
    def infer_path_from_input_file(filename: str | Path) -> Path:
        """Beside the case, or else where a run that is given no folder puts it."""
        beside = Path(filename).with_suffix(".out")
        here = Path(beside.name)
        path = here if not beside.exists() and (here / "case.toml").exists() and same_case(filename, here) else beside
        if not path.exists():
            raise FileNotFoundError(f"{beside}: there is no run here; run the case with this folder as its output")
        return path


def same_case(case: str | Path, folder: Path) -> bool:
    return Path(case).read_bytes() == (folder / "case.toml").read_bytes()


class Results:
    def __init__(self, run: Run, norms: SimulationNormalisation) -> None:
        if not run.results:
            raise InputError(f"{run.folder}: the run is {run.status}, and has no results; resume it")
        self.run, self._norms = run, norms
        self._case = CaseReader(run.case, str(run.folder / "case.toml"))
        self._units = self._case.units(norms.gene)
        count = 3 if self._case.has_compression() else 2
        self._fields = list(FIELDS)[: count if self._case.number("fields.beta", 0) else 1]

    def of_turbulence(self) -> Table:
        """The fluxes are the run's means over time."""
        by_ky = self.run.tables["ky_spectrum"]
        species = [
            {name.removeprefix(f"{one['name']}."): by_ky[name] for name in map(str, by_ky)}
            for one in self._case.species
        ]
        fluxes = dict(zip(FLUXES, self._fluxes(species), strict=True))
        kx, theta = self.run.tables["kx_spectrum"]["kx"], self.run.tables["geometry"]["z"]
        return {
            "coords": self._coords(kx=kx.values, ky=by_ky["ky"].values, theta=theta.values),
            "fluxes": Fluxes(**fluxes, dims=("field", "species", "ky")).with_units(self._units),
            "linear": False,
        }

    def of_modes(self, theta: NDArray[Any]) -> Table:
        """pyrokinetics counts kx along the ballooning angle, and Tacit against it."""
        modes = self.run.results["modes"]
        kx, ky = sorted({0.0 - mode["kx"] for mode in modes}), sorted({mode["ky"] for mode in modes})
        size = (len(kx), len(ky), int(self._case.number("linear.eigenvalues", 1)))
        rates = np.full((2, *size), np.nan)
        shapes = np.full((len(self._fields), len(theta), *size), np.nan, complex)
        weights = np.full((len(FLUXES), len(self._fields), len(self._case.species), *size), np.nan)
        for j, fastest in enumerate(modes):
            for n, mode in enumerate([fastest, *fastest.get("subdominant", [])]):
                place = (..., kx.index(-fastest["kx"]), ky.index(fastest["ky"]), n)
                rates[place] = mode["growth_rate"], mode["frequency"]
                if "weights" in mode:
                    z, fields = self._structure(f"mode_{j}_subdominant_{n - 1}" if n else f"mode_{j}")
                    shapes[place] = self._on_grid(theta, z, fields, fastest["ky"])
                    species = [mode["weights"][one["name"]] for one in self._case.species]
                    weights[place] = self._fluxes(species) * self._weight_scale(z, fields)
        dims = ("kx", "ky", "mode")
        fluxes = Fluxes(**dict(zip(FLUXES, weights, strict=True)), dims=("field", "species", *dims))
        return {
            "coords": self._coords(kx=np.array(kx), ky=np.array(ky), theta=theta, mode=np.arange(size[-1])),
            "eigenvalues": Eigenvalues(*rates, dims=dims).with_units(self._units),
            "eigenfunctions": Eigenfunctions(shapes, dims=("field", "theta", *dims)).with_units(self._units),
            "fluxes": fluxes.with_units(self._units),
        }

    def _coords(self, **axes: Any) -> Coords:
        time = np.array([float(self.run.summary["time"])])
        return Coords(**axes, time=time, species=self._case.names(), field=self._fields).with_units(self._units)

    def _fluxes(self, species: list[Table]) -> NDArray[Any]:
        """By their kind, the field and the species."""
        starts = [FIELDS[field][1] for field in self._fields] if len(self._fields) > 1 else [""]
        fluxes = np.array(
            [[[one[f"{start}{kind}_flux"] for one in species] for start in starts] for kind in FLUXES], float
        )
        fluxes[FLUXES.index("momentum")] *= self._case.rotation_sign()
        return fluxes

    def _structure(self, name: str) -> tuple[NDArray[Any], Fields]:
        """The conjugate, since in pyrokinetics a mode of positive frequency goes as exp(-iωt)."""
        table = self.run.tables[name]
        columns = {field: FIELDS[field][0] for field in self._fields}
        fields = {field: (table[f"{c}_real"] - 1j * table[f"{c}_imaginary"]).values for field, c in columns.items()}
        return table["z"].values, Fields(**fields, dims=("theta",))

    def _on_grid(self, theta: NDArray[Any], z: NDArray[Any], fields: Fields, ky: float) -> list[NDArray[Any]]:
        power = np.abs(fields.phi) ** 2
        if power[np.abs(z) > theta[-1]].sum() > 0.01 * power.sum():
            turns = math.ceil(np.abs(z).max() / np.pi)
            warnings.warn(f"the mode at ky = {ky:g} reaches beyond theta; load it with turns={turns}", stacklevel=2)
        converted = fields.with_units(self._units).with_units(self._norms.gene)
        return [np.interp(theta, z, field.magnitude, left=0, right=0) for field in converted.values()]

    def _weight_scale(self, z: NDArray[Any], fields: Fields) -> float:
        """Tacit's weights are over ⟨|φ|²⟩. Those of pyrokinetics are the flux through one turn of the surface, over
        π^(3/2) times ∫ dθ/2π of all fields' squares."""
        line = self.run.tables["geometry"]
        volume = np.interp(z, line["z"], 1 / (line["G"] * line["B"]))
        potential = np.sum(np.abs(fields.phi) ** 2 * volume) / volume.mean()
        converted = fields.with_units(self._units).with_units(self._norms.default_convention)
        return float(potential / sum(np.sum(np.abs(field.magnitude) ** 2) for field in converted.values()) / np.pi**1.5)
