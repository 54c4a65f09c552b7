"""A case as the geometry, the species and the numerics of pyrokinetics."""

import math
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NoReturn

import numpy as np
from pyrokinetics import Numerics
from pyrokinetics.local_geometry import LocalGeometry
from pyrokinetics.local_species import LocalSpecies

from tacit_sim.errors import InputError, one_of
from tacit_sim.pyro import shapes, tables
from tacit_sim.pyro.tables import SPECIES_KEYS, Table

# A case has no minor radius, and no sense of the current or the field. These constants keep them for pyrokinetics.
SIGNS = ("ip_ccw", "bt_ccw")
USUAL_SURFACE = 0.5  # r/a, where the constant aspect_ratio is not given
USUAL_TIME = 500.0

SPECIES_DEFAULTS = {"charge": 1, "mass": 1, "density": 1, "temperature": 1}
SPECIES_DEFAULTS |= {"density_gradient": 0, "temperature_gradient": 0, "collision_frequency": 0}
SURFACE_KEYS = {"safety_factor", "shear", "inverse_aspect_ratio"}
SHAPE_KEYS = {*shapes.MILLER_KEYS.values(), *shapes.HARMONICS, *(f"{name}_shear" for name in shapes.HARMONICS)}
# These tables are written anew from what was read, so any other key in them would be lost.
CONVERTED_KEYS = {
    "adiabatic": {"species", "temperature"},
    "fields": {"beta", "compression", "debye_length_squared"},
    "collisions": {"frequency", "model", "z_eff"},
    "rotation": {"shear", "parallel_shear"},
}


class CaseReader:
    """The references of pyrokinetics are the electrons' density and temperature, while a case may have any."""

    def __init__(self, case: Table, name: str) -> None:
        self._case, self._name = case, name
        if not case.get("species"):
            self._refuse("species", "is missing; add a [[species]] table")
        self.species = [self._one_species(entry) for entry in case["species"]]
        for table, known in CONVERTED_KEYS.items():
            self._require_known(table, case.get(table, {}), known)
        adiabatic = str(case.get("adiabatic", {}).get("species")).lower()
        if adiabatic == "electrons" and tables.net_charge(self.species) <= 0:
            self._refuse("adiabatic.species", "has no charge to balance; remove [adiabatic], or the kinetic electrons")
        self._electrons = None if adiabatic == "electrons" else tables.electrons_of(self.species)
        self._reference = self._electrons or {
            "density": tables.net_charge(self.species),
            "temperature": self.number("adiabatic.temperature", 1),
        }

    def names(self) -> list[str]:
        """pyrokinetics knows the electrons by their name."""
        return ["electron" if one is self._electrons else one["name"] for one in self.species]

    def units(self, convention: Any) -> SimpleNamespace:
        """The case's references as quantities, under the names that a convention of pyrokinetics has for them."""
        density, temperature = self._reference["density"], self._reference["temperature"]
        scaled = {
            "nref": convention.nref / density,
            "tref": convention.tref / temperature,
            "vref": convention.vref / math.sqrt(temperature),
            "rhoref": convention.rhoref / math.sqrt(temperature),
            "beta_ref": convention.beta_ref * (density * temperature),
        }
        return SimpleNamespace(**(convention.references | scaled))

    def number(self, key: str, default: float | None = None) -> float:
        table, _, name = key.partition(".")
        return self._as_number(key, self._case.get(table, {}).get(name, default))

    def has_compression(self) -> bool:
        """The flag is text where the case comes from IMAS."""
        return str(self._case.get("fields", {}).get("compression")).lower() != "false"

    def rotation_sign(self) -> float:
        """pyrokinetics' toroidal angle goes with the sign of q, and Tacit's with the field."""
        return math.copysign(1, self.number("geometry.safety_factor", 1))

    def local_geometry(self, convention: Any) -> LocalGeometry:
        aspect_ratio = USUAL_SURFACE / self.number("geometry.inverse_aspect_ratio", 1)
        aspect_ratio = self.number("constants.aspect_ratio", aspect_ratio)
        signs = {name: int(self.number(f"constants.{name}", -1)) for name in SIGNS}
        sizes = {"aspect_ratio": aspect_ratio, "a_minor": 1 / aspect_ratio, "B0": 1.0}
        surface = shapes.surface_of(self._miller(), signs | sizes | {"beta_prime": 2 * self._pressure_gradient()})
        surface.normalise(convention)
        surface.Fpsi = surface.B0 * surface.Rmaj
        surface.FF_prime = surface.get_f_prime() * surface.Fpsi
        return surface

    def local_species(self, convention: Any) -> LocalSpecies:
        if self._electrons and "adiabatic" in self._case:
            self._require_equal("adiabatic.temperature", 1, self._electrons["temperature"])
        u = self.units(convention)
        units = {"z": u.qref, "mass": u.mref, "dens": u.nref, "temp": u.tref}
        shear = -self.rotation_sign() * self.number("rotation.parallel_shear", 0)
        result = LocalSpecies()
        for name, one, rate in zip(self.names(), self.species, self._collision_rates(), strict=True):
            values = {own: one[key] * units.get(own, u.lref**-1) for own, key in SPECIES_KEYS.items()}
            rates = {"nu": rate * u.vref / u.lref, "omega0": 0.0 * u.vref / u.lref}
            result.add_species(name, {"name": name, **values, **rates, "domega_drho": shear * u.vref / u.lref**2})
        result.zeff = self.number("collisions.z_eff", tables.effective_charge(self.species)) * u.qref
        return result

    def numerics(self, convention: Any) -> Numerics:
        self._require_equal("fields.debye_length_squared", 0, 0)
        ratio = shapes.twist_ratio(shapes.surface_of(self._miller(), {}))
        beta = self.number("fields.beta", 0)
        return Numerics(
            **(self._box(ratio) if "nonlinear" in self._case else self._modes(ratio)),
            beta=beta,
            apar=beta > 0,
            bpar=beta > 0 and self.has_compression(),
            gamma_exb=self.number("rotation.shear", 0) / ratio,
            max_time=self.number("time.end", USUAL_TIME),
        ).with_units(self.units(convention))

    def _refuse(self, key: str, problem_and_remedy: str) -> NoReturn:
        raise InputError(f"{self._name}: {key} {problem_and_remedy}")

    def _as_number(self, key: str, value: Any) -> float:
        if value is None:
            self._refuse(key, "is missing, and pyrokinetics needs it; give it")
        try:
            return float(value)
        except (TypeError, ValueError):
            self._refuse(key, f"= {value!r} is not a plain number, and only Tacit works out formulas; give its value")

    def _require_equal(self, key: str, default: float, wanted: float) -> None:
        if (value := self.number(key, default)) != wanted:
            self._refuse(key, f"= {value} has no counterpart in pyrokinetics; set it to {wanted}")

    def _require_known(self, table: str, given: Table, known: set[str]) -> None:
        if unknown := given.keys() - known:
            self._refuse(f"{table}.{min(unknown)}", f"is not a known key; use {one_of(sorted(known), 20)}")

    def _one_species(self, entry: Table) -> Table:
        if "name" not in entry:
            self._refuse("species.name", "is missing; give each species one")
        table = f"species.{entry['name']}"
        self._require_known(table, entry, {"name", *SPECIES_DEFAULTS})
        one = {key: self._as_number(f"{table}.{key}", entry.get(key, usual)) for key, usual in SPECIES_DEFAULTS.items()}
        for key in ("mass", "density", "temperature"):
            if not one[key] > 0:
                self._refuse(f"{table}.{key}", f"= {one[key]} is not positive; give a number above 0")
        return {"name": entry["name"]} | one

    def _miller(self) -> Table:
        given = self._case.get("geometry", {})
        if str(given.get("model")).lower() != "miller":
            self._refuse("geometry.model", f'= "{given.get("model")}" has no counterpart in pyrokinetics; use "miller"')
        self._require_known("geometry", given, {"model", "pressure_gradient", *SURFACE_KEYS, *SHAPE_KEYS})
        return {key: self.number(f"geometry.{key}") for key in SURFACE_KEYS | (SHAPE_KEYS & given.keys())}

    def _pressure_gradient(self) -> float:
        if str(self._case["geometry"].get("pressure_gradient", "consistent")).lower() != "consistent":
            return self.number("geometry.pressure_gradient")
        return -self.number("fields.beta", 0) / 2 * tables.pressure_slope(self.species)

    def _collision_rates(self) -> list[float]:
        if "frequency" not in self._case.get("collisions", {}):
            return [one["collision_frequency"] for one in self.species]
        logarithm = self.number("collisions.frequency") / tables.coulomb_scaling(self._electrons or self.species[0])
        return [logarithm * tables.coulomb_scaling(one) for one in self.species]

    def _numbers(self, key: str, default: float | None = None) -> Sequence[float]:
        given = self._case.get("linear", {}).get(key, default)
        return [self._as_number(f"linear.{key}", value) for value in (given if isinstance(given, list) else [given])]

    def _modes(self, ratio: float) -> Table:
        """pyrokinetics has each ky at each ballooning angle."""
        given = self._numbers("ky"), self._numbers("kx", 0)
        if len(given[1]) not in (1, len(given[0])):
            self._refuse("linear.kx", f"has {len(given[1])} entries; give one for all, or one for each ky")
        ky, kx = np.broadcast_arrays(*given)
        twist = ratio * self.number("geometry.shear")
        angled = twist * ky != 0
        all_ky, flat_kx = distinct(ky), distinct(-kx[~angled] / ratio)
        angles = distinct(-kx[angled] / (twist * ky[angled]))
        if len(ky) != sum(len(angles if twist * one else flat_kx) for one in all_ky):
            self._refuse("linear.kx", "gives the ky different ballooning angles; give each ky the same ones")
        all_kx = flat_kx or [twist / ratio * angle * all_ky[0] for angle in angles]
        grid = {"ky": all_ky, "kx": all_kx, "theta0": angles or [0.0]}
        return {name: np.squeeze(values) for name, values in grid.items()} | {"nky": len(all_ky), "nkx": len(all_kx)}

    def _box(self, ratio: float) -> Table:
        self._require_equal("nonlinear.twist_phase", 0, 0)
        ky, shear = self.number("nonlinear.ky_min"), abs(self.number("geometry.shear"))
        if shear:
            kx = 2 * math.pi * shear * ky / self.number("nonlinear.box_multiple")
        else:
            kx = self.number("nonlinear.kx_min", ky) / ratio
        counts = {"nky": self.number("nonlinear.ky_modes", 16), "nkx": self.number("nonlinear.kx_modes", 63)}
        return {"nonlinear": True, "ky": ky, "kx": kx} | {name: int(count) for name, count in counts.items()}


def distinct(values: Any) -> list[float]:
    """In their order, and without those that differ by round-off."""
    return list({f"{value + 0.0:.9g}": float(value) for value in values}.values())
