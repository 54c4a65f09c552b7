"""Tacit's case files, as pyrokinetics reads and writes them."""

import tomllib
from pathlib import Path
from typing import Any

import pandas as pd
from pyrokinetics import Numerics
from pyrokinetics.file_utils import FileReader
from pyrokinetics.gk_code.gk_input import GKInput
from pyrokinetics.local_geometry import LocalGeometry
from pyrokinetics.local_species import LocalSpecies
from pyrokinetics.normalisation import NORMALISATION_CONVENTIONS, SimulationNormalisation
from pyrokinetics.templates import gk_templates

from tacit_sim.errors import InputError
from tacit_sim.pyro.reading import CaseReader
from tacit_sim.pyro.tables import Table, case_text
from tacit_sim.pyro.writing import CaseWriter

# No entry point fills these, and pyrokinetics looks in both under the code's name.
gk_templates["Tacit"] = Path(__file__).with_name("template.toml")
NORMALISATION_CONVENTIONS["tacit"] = NORMALISATION_CONVENTIONS["gene"]


class GKInputTacit(GKInput, FileReader, file_type="Tacit", reads=GKInput):
    code_name = "Tacit"
    default_file_name = "case.toml"
    norm_convention = "gene"

    data: Table
    _name = "the case"
    _coefficients: pd.DataFrame | None = None

    def read_from_file(self, filename: str | Path, detect_norm: bool = True) -> Table:
        self._name = str(filename)
        return self.read_str(Path(filename).read_text(encoding="utf-8-sig"))

    def read_str(self, input_string: str, detect_norm: bool = True) -> Table:
        try:
            return self.read_dict(tomllib.loads(input_string))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{self._name}: {error}; correct the TOML") from None

    def read_dict(self, gk_dict: Table, detect_norm: bool = True) -> Table:
        if str(gk_dict.get("solver")).lower() != "flux-tube":
            raise InputError(f'{self._name}: solver is not "flux-tube", the only one that pyrokinetics can describe')
        self.data = gk_dict
        if isinstance(gk_dict.get("species"), dict):  # the XML of IMAS has no lists of one
            self.data = gk_dict | {"species": [gk_dict["species"]]}
        return self.data

    def verify_file_type(self, filename: str | Path) -> None:
        type(self)().read_from_file(filename)

    def is_nonlinear(self) -> bool:
        return "nonlinear" in self.data

    def add_flags(self, flags: Table) -> None:
        """Takes keys of the case by their tables, as in {"linear": {"accuracy": 0.01}}."""
        super().add_flags(flags)

    def get_local_geometry(self) -> LocalGeometry:
        return CaseReader(self.data, self._name).local_geometry(self._convention())

    def get_local_species(self) -> LocalSpecies:
        return CaseReader(self.data, self._name).local_species(self._convention())

    def get_numerics(self) -> Numerics:
        return CaseReader(self.data, self._name).numerics(self._convention())

    def get_reference_values(self, local_norm: SimulationNormalisation) -> Table:
        return {}

    def set(
        self,
        local_geometry: LocalGeometry,
        local_species: LocalSpecies,
        numerics: Numerics,
        local_norm: SimulationNormalisation | None = None,
        template_file: str | Path | None = None,
        code_normalisation: str | None = None,
    ) -> None:
        if code_normalisation not in (None, self.norm_convention):
            raise InputError(f"code_normalisation is {code_normalisation!r}, but a case has one set of units; omit it")
        if self.data is None:
            self.read_from_file(template_file or gk_templates["Tacit"])
        if local_norm is None:
            local_norm = SimulationNormalisation("tacit")
            local_norm.set_ref_ratios(local_geometry)
        writer = CaseWriter(local_geometry, local_species, numerics, local_norm)
        self.data, self._coefficients = writer.case(self.data), writer.coefficients()

    def write(self, filename: str | Path, float_format: str = "", *_: Any, **__: Any) -> None:
        """The units have been converted by `set`. A table of the geometry goes beside the case."""
        path = Path(filename)
        path.parent.mkdir(parents=True, exist_ok=True)
        if self._coefficients is not None:
            table = path.with_suffix(".geometry.csv")
            self._coefficients.to_csv(table, index=False)
            self.data["geometry"]["file"] = table.name
        path.write_text(case_text(self.data), encoding="utf-8")

    def _convention(self) -> Any:
        return self.convention if hasattr(self, "convention") else SimulationNormalisation("tacit").gene
