"""What the codes' conversions share."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tacit_sim.pyro import shapes, tables
from tacit_sim.pyro.imports.source import Source
from tacit_sim.pyro.tables import SPECIES_KEYS, Table


@dataclass
class Surface:
    geometry: Table
    major_radius: float
    """R0, in the code's unit of length."""
    field: float = 1
    """The toroidal field at R0, in the code's unit."""
    twist_ratio: float = 1
    """S/s"""

    @classmethod
    def of_pyrokinetics(
        cls, source: Source, read: Callable[[], Any], reference_radius: float | None = None
    ) -> "Surface":
        """`reference_radius` is where the toroidal field is the code's unit; by default R0."""
        local = read()
        if (geometry := shapes.miller_table(local)) is None:
            source.fail(f"the {local.local_geometry} surface has terms that Miller's shape lacks; {TABLE_REMEDY}")
        radius = shapes.magnitude(local.Rmaj)
        surface = cls(geometry, radius, (reference_radius or radius) / radius, shapes.magnitude(local.bunit_over_b0))
        surface.set_beta_slope(radius * shapes.magnitude(local.beta_prime))
        return surface

    @classmethod
    def s_alpha(cls, major_radius: float, q: float, shear: float, radius: float, alpha: float) -> "Surface":
        """With B = 1/(1 + ε cos θ), and one drift for the curvature and ∇B."""
        surface = {"safety_factor": q, "shear": shear, "inverse_aspect_ratio": radius, "alpha": alpha}
        return cls({"model": "s-alpha", **surface, "inverse_field": True, "pressure_gradient": 0.0}, major_radius)

    def set_beta_slope(self, slope: float) -> None:
        """R0 dβ/dr, with the code's unit of field."""
        self.geometry["pressure_gradient"] = slope / (2 * self.field**2)

    @property
    def twist(self) -> float:
        return self.twist_ratio * float(self.geometry["shear"])


TABLE_REMEDY = "set them to 0, or write the case from Python, which makes a table of any shape"


def check_torus(source: Source, radius_key: str, inverse_aspect_ratio: float, q_key: str, q: float) -> None:
    """pyrokinetics would divide by zero."""
    if not 0 < inverse_aspect_ratio < 1:
        source.refuse(radius_key, "is no surface of a torus; give a radius above 0 and below the major one")
    if q == 0:
        source.refuse(q_key, "leaves the field line no length; give the safety factor")


def check_shape(source: Source, elongation_key: str, triangularity_key: str) -> None:
    source.positive(elongation_key, 1)
    if abs(source.number(triangularity_key, 0)) >= 1:
        source.refuse(triangularity_key, "is no shape; give a value between -1 and 1")


@dataclass
class Tube:
    """A case that is being filled in. It keeps the file's reference mass, density and temperature.

    Arguments are in the code's units. Its thermal speed is `speed` times √(T/m).
    """

    source: Source
    surface: Surface
    speed: float = 1
    species: list[Table] = field(default_factory=list)
    case: Table = field(default_factory=dict)

    def rate(self, value: float) -> float:
        return value * self.speed * self.surface.major_radius

    def add_species(self, keys: Sequence[str], defaults: Sequence[float | None], name: str = "") -> None:
        """The keys are in the order of SPECIES_KEYS."""
        numbers = [self.source.number(key, default) for key, default in zip(keys, defaults, strict=True)]
        self.add_numbers(keys, numbers, name)

    def add_numbers(self, keys: Sequence[str], numbers: Sequence[float], name: str = "") -> None:
        if not numbers[0]:
            self.source.refuse(keys[0], "is that of a neutral, which has no gyrokinetics; give a charge")
        for key, number in zip(keys[1:4], numbers[1:4], strict=True):
            if number <= 0:
                self.source.refuse(key, "is not positive, as Tacit's species are; remove the species, or correct it")
        one: Table = dict(zip(SPECIES_KEYS.values(), numbers, strict=True))
        for key in ("density_gradient", "temperature_gradient"):
            one[key] *= self.surface.major_radius
        name = name if name.replace("_", "").isalnum() else "electron" if one["charge"] < 0 else "ion"
        if any(other["name"] == name for other in self.species):
            name += str(len(self.species) + 1)
        self.species.append({"name": name} | one)

    def set_adiabatic(self, response: float, key: str, is_zonal_flow_shielded: bool) -> None:
        """`response` is Z² n/T. In Tacit, ions shield a zonal flow and electrons do not. Set the modes first."""
        charge = tables.net_charge(self.species)
        if math.isclose(charge, 0, abs_tol=1e-4):
            self.source.refuse(key, "adds an adiabatic species to a neutral plasma; remove it, or a kinetic one")
        has_zonal_flows = "nonlinear" in self.case or 0 in self.case["linear"]["ky"]
        if has_zonal_flows and is_zonal_flow_shielded != (charge < 0):
            self.source.refuse(key, "does not fit the kinetic species' charge in Tacit; change one of them")
        self.case["adiabatic"] = {
            "species": "ions" if charge < 0 else "electrons",
            "temperature": abs(charge) / response,
        }

    def set_fields(self, beta: float, has_apar: bool, has_bpar: bool, key: str) -> None:
        if beta and has_bpar and not has_apar:
            self.source.refuse(key, "asks for B∥ without A∥, which Tacit cannot run; switch both on or off")
        if beta and has_apar:
            self.case.setdefault("fields", {}).update(beta=beta / self.surface.field**2, compression=has_bpar)
        elif beta:
            self.source.notes.append("The file has a beta but no A∥, so the case is electrostatic.")

    def set_debye_length(self, squared: float) -> None:
        """In the code's gyroradius."""
        if squared:
            self.case.setdefault("fields", {})["debye_length_squared"] = (
                squared * (self.speed * self.surface.field) ** 2
            )

    def set_collisions(
        self, rates: Sequence[float], model: str, stands_for: str = "", z_eff: float | None = None
    ) -> None:
        self.case |= tables.with_collisions(self.species, [self.rate(rate) for rate in rates], model, z_eff)
        if stands_for and any(rates):
            self.source.notes.append(
                f"{model.title()}'s collision operator, at the same frequencies, stands for {stands_for}."
            )

    def set_rotation(self, perpendicular: float, parallel: float) -> None:
        """Each is -(r/q) dΩ/dr, of the flow across the field and of that along it."""
        q, radius = (self.surface.geometry[key] for key in ("safety_factor", "inverse_aspect_ratio"))
        if parallel and not radius:
            self.source.fail("the flow's shear along the field is infinite at a radius of 0; give the surface a radius")
        shears = {
            "shear": self.surface.twist_ratio * perpendicular,
            "parallel_shear": parallel and abs(q) / radius * parallel,
        }
        self.case["rotation"] = {key: self.rate(value) for key, value in shears.items() if value}

    def set_modes(
        self, ky: Sequence[float], theta0: Sequence[float] = (0,), kx: Sequence[float] = (0,), turns: int = 1
    ) -> None:
        """kx is as in GS2, where it is the shear times theta0 times ky. Without shear the tube is periodic."""
        radial = [-self.surface.twist_ratio * value / self.speed for value in kx]
        self.case["linear"] = tables.linear_table(
            [value / self.speed for value in ky], theta0, self.surface.twist, radial
        )
        if not self.surface.twist:
            self.case["grid"] = {"turns": turns}

    def set_box(self, ky_min: float, ky_modes: int, kx_modes: int, multiple: float, kx_min: float) -> None:
        """With shear, the least kx is 2π s ky_min over `multiple`."""
        if shear := self.surface.geometry["shear"]:
            kx_min = 2 * math.pi * shear * ky_min / multiple
        kx_min *= self.surface.twist_ratio / self.speed
        self.case["nonlinear"] = tables.box_table(ky_min / self.speed, ky_modes, kx_min, kx_modes, self.surface.twist)

    def finish(self, duration: float) -> Table:
        modes = self.case.get("linear")
        takes_steps = (
            not modes or 0 in modes["ky"] or not self.surface.twist or "shear" in self.case.get("rotation", {})
        )
        self.source.notes[:0] = [
            f"Imported from {self.source.code}. A rate here is {self.rate(1):.7g} times the file's.",
            "The grid, the step, the start and the numerical dissipation are Tacit's own.",
        ]
        radius = self.surface.major_radius  # with it, pyrokinetics gives results in the file's unit of length
        case = {
            "solver": "flux-tube",
            "constants": {"aspect_ratio": radius} if radius > 1 else {},
            "geometry": self.surface.geometry,
            "species": self.species,
        }
        case |= self.case
        return case | ({"time": {"end": duration / self.rate(1)}} if takes_steps else {})
