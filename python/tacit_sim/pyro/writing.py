"""The geometry, the species and the numerics of pyrokinetics as a case."""

import copy
import math
import warnings
from typing import Any

import numpy as np
import pandas as pd
from pyrokinetics import Numerics
from pyrokinetics.local_geometry import LocalGeometry
from pyrokinetics.local_species import LocalSpecies

from tacit_sim.errors import InputError
from tacit_sim.pyro import shapes, tables
from tacit_sim.pyro.reading import SIGNS
from tacit_sim.pyro.shapes import magnitude
from tacit_sim.pyro.tables import SPECIES_KEYS, Table

DEUTERON_MASS = 3670.5  # in electrons
# Those of a template's keys that pyrokinetics knows. It leaves the others as they are.
OWN_KEYS = {
    "linear": ("ky", "kx"),
    "nonlinear": ("ky_min", "ky_modes", "kx_min", "kx_modes", "box_multiple", "twist_phase"),
}


class CaseWriter:
    def __init__(self, geometry: LocalGeometry, species: LocalSpecies, numerics: Numerics, norms: Any) -> None:
        self._species, self._numerics, self._norms = species, numerics, norms
        self._convention = norms.gene  # which has Tacit's units
        self._surface = copy.copy(geometry)
        self._surface.normalise(self._convention)
        self._ratio = shapes.twist_ratio(self._surface)
        self._miller = shapes.miller_table(self._surface)

    def coefficients(self) -> pd.DataFrame | None:
        """Of a surface that has more to it than Miller's shape."""
        return None if self._miller else shapes.coefficients(self._surface)

    def case(self, template: Table) -> Table:
        species = [self._one_species(name) for name in self._species.names]
        warn_of_heavy_ions(species)
        rates = [self._plain(self._species[name].nu) for name in self._species.names]
        model = template.get("collisions", {}).get("model", default_model(template))
        z_eff = magnitude(self._species.zeff) if "zeff" in self._species else None
        kind, modes = ("nonlinear", self._box()) if self._numerics.nonlinear else ("linear", self._modes())
        kept = {key: value for key, value in template.get(kind, {}).items() if key not in OWN_KEYS[kind]}
        case = template | {
            "constants": template.get("constants", {}) | self._constants(),
            "geometry": self._geometry(),
            **tables.with_collisions(species, rates, model, z_eff),
            "adiabatic": adiabatic_table(species),
            "fields": self._fields(),
            "rotation": self._rotation(),
            "linear": {},
            "nonlinear": {},
            "time": template.get("time", {}) | {"end": self._plain(self._numerics.max_time)},
        }
        return dict(tables.tidied(case | {kind: modes | kept}))

    def _plain(self, quantity: Any) -> Any:
        return magnitude(quantity.to(self._convention) if hasattr(quantity, "units") else quantity)

    def _one_species(self, name: str) -> Table:
        return {"name": name} | {key: self._plain(self._species[name][own]) for own, key in SPECIES_KEYS.items()}

    def _constants(self) -> Table:
        aspect_ratio = magnitude(self._surface.Rmaj.to(self._norms.pyrokinetics.lref, self._norms.context))
        signs = {name: int(magnitude(self._surface[name])) for name in SIGNS}
        return signs | ({"aspect_ratio": aspect_ratio} if np.isfinite(aspect_ratio) else {})

    def _geometry(self) -> Table:
        shape = self._miller or {"model": "table", "safety_factor": magnitude(self._surface.q)}
        return shape | {"pressure_gradient": magnitude(self._surface.beta_prime) / 2}

    def _fields(self) -> Table:
        numerics = self._numerics
        if not numerics.phi:
            raise InputError("numerics.phi is False, but Tacit always has the potential; set it to True")
        beta = self._plain(self._convention.beta if numerics.beta is None else numerics.beta)
        if numerics.bpar and not numerics.apar and beta:
            raise InputError("numerics.bpar is True without numerics.apar, which Tacit cannot run; set both or neither")
        return {"beta": beta, "compression": bool(numerics.bpar)} if numerics.apar and beta else {}

    def _rotation(self) -> Table:
        members = {name: self._species[name] for name in self._species.names}
        for name, one in members.items():
            if flow := self._plain(one.omega0):
                raise InputError(
                    f"local_species.{name}.omega0 is {flow:.3g} v_ref/R0, but Tacit has no Coriolis or centrifugal "
                    "force; set each species' omega0 to 0, which keeps the shear of the flow"
                )
        slopes = [self._plain(one.domega_drho) for one in members.values()]
        if not np.allclose(slopes, slopes[0], rtol=1e-6, atol=0):
            raise InputError(
                "the species differ in domega_drho, but in Tacit they rotate together; "
                "set local_species.domega_drho, which gives it to all"
            )
        shears = {
            "shear": self._ratio * self._plain(self._numerics.gamma_exb or 0),
            "parallel_shear": -np.sign(magnitude(self._surface.q)) * slopes[0],
        }
        return {key: value for key, value in shears.items() if value}

    def _twist(self) -> float:
        return self._ratio * float(magnitude(self._surface.shat))

    def _modes(self) -> Table:
        numerics = self._numerics
        ky, kx = np.atleast_1d(self._plain(numerics.ky)), np.atleast_1d(self._plain(numerics.kx))
        if ky.size == 1:
            ky = ky * np.arange(1, numerics.nky + 1)
        return tables.linear_table(ky, np.atleast_1d(magnitude(numerics.theta0)), self._twist(), -self._ratio * kx)

    def _box(self) -> Table:
        numerics = self._numerics
        kx_min = self._ratio * self._plain(numerics.kx)
        return tables.box_table(self._plain(numerics.ky), numerics.nky, kx_min, numerics.nkx, self._twist())


def warn_of_heavy_ions(species: list[Table]) -> None:
    masses = {one["name"]: one["mass"] for one in species}
    if math.isclose(masses.get("deuterium", 0), 2 * DEUTERON_MASS * masses.get("electron", math.nan), rel_tol=0.01):
        warnings.warn(
            "deuterium is twice as heavy as it should be beside the electrons; pyrokinetics takes the masses of an "
            "input.gacode to be in deuterons, so halve them in a copy of the file",
            stacklevel=2,
        )


def default_model(template: Table) -> str:
    """As the program chooses it: ions that give their own frequencies have Dougherty's operator."""
    colliding = [one for one in template.get("species", []) if one.get("collision_frequency")]
    return "dougherty" if colliding and all(one.get("charge", 1) > 0 for one in colliding) else "sugama"


def adiabatic_table(species: list[Table]) -> Table:
    """In pyrokinetics, a species that is missing has the reference temperature."""
    if all(one["charge"] > 0 for one in species):
        return {"species": "electrons"}
    return {"species": "ions"} if all(one["charge"] < 0 for one in species) else {}
