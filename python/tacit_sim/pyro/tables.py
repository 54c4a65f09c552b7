"""The tables of a flux tube's case, from plain numbers in Tacit's units."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import tomli_w

Table = dict[str, Any]

SPECIES_KEYS = {  # by pyrokinetics' names
    "z": "charge",
    "mass": "mass",
    "dens": "density",
    "temp": "temperature",
    "inverse_ln": "density_gradient",
    "inverse_lt": "temperature_gradient",
}


def net_charge(species: Sequence[Table]) -> float:
    return float(sum(one["charge"] * one["density"] for one in species))


def electrons_of(species: Sequence[Table]) -> Table | None:
    return min((one for one in species if one["charge"] < 0), key=lambda one: one["mass"], default=None)


def effective_charge(species: Sequence[Table]) -> float:
    """Adiabatic ions have the charge 1."""
    ions = [one for one in species if one["charge"] > 0]
    return float(sum(one["charge"] ** 2 * one["density"] for one in ions) / net_charge(ions)) if ions else 1.0


def pressure_slope(species: Sequence[Table]) -> float:
    """-dp/dr, in n_ref T_ref/R0."""
    return float(
        sum(s["density"] * s["temperature"] * (s["density_gradient"] + s["temperature_gradient"]) for s in species)
    )


def coulomb_scaling(one: Table) -> float:
    """A species' rate of collisions on itself, over the Coulomb logarithm and the constants."""
    return float(one["charge"] ** 4 * one["density"] / math.sqrt(one["mass"] * one["temperature"] ** 3))


def with_collisions(species: Sequence[Table], rates: Sequence[float], model: str, z_eff: float | None = None) -> Table:
    """The tables `species` and `collisions`, where each species collides with itself at its rate."""
    if not any(rates):
        return {"species": list(species), "collisions": {}}
    collisions: Table = {"model": model}
    electrons = electrons_of(species)
    logarithms = [rate / coulomb_scaling(one) for one, rate in zip(species, rates, strict=True)]
    if math.isclose(min(logarithms), max(logarithms), rel_tol=1e-9):
        collisions["frequency"] = logarithms[0] * coulomb_scaling(electrons or species[0])
    else:
        species = [one | {"collision_frequency": rate} for one, rate in zip(species, rates, strict=True)]
    scatters_on_ions = electrons and model in ("sugama", "lorentz")
    if scatters_on_ions and z_eff is not None and not math.isclose(z_eff, effective_charge(species)):
        collisions["z_eff"] = z_eff
    return {"species": list(species), "collisions": collisions}


def linear_table(ky: Iterable[float], theta0: Iterable[float], twist: float, kx: Iterable[float] = (0,)) -> Table:
    """Each ky at each ballooning angle. A mode that has no such angle, for lack of ky or of shear, takes each kx."""
    angles, radial = list(theta0), list(kx)
    modes = [(y, x) for y in ky for x in ([-twist * angle * y for angle in angles] if twist * y else radial)]
    all_ky, all_kx = map(list, zip(*modes, strict=True))
    return {"ky": all_ky, "kx": all_kx} if any(all_kx) else {"ky": all_ky}


def box_table(ky_min: float, ky_modes: int, kx_min: float, kx_modes: int, twist: float) -> Table:
    """Of an even number of kx, the codes keep the largest at zero. A `kx_min` of 0 leaves the width to Tacit."""
    box = {"ky_min": ky_min, "ky_modes": ky_modes, "kx_modes": kx_modes - 1 + kx_modes % 2}
    if not kx_min:
        return box
    if not twist:
        return box | {"kx_min": abs(kx_min)}
    return box | {"box_multiple": max(1, round(2 * math.pi * abs(twist * ky_min / kx_min)))}


def tidied(value: Any) -> Any:
    """Without empty tables, and without the round-off of the conversions."""
    if isinstance(value, dict):
        return {key: tidy for key, entry in value.items() if (tidy := tidied(entry)) != {}}
    if isinstance(value, list | tuple):
        return [tidied(entry) for entry in value]
    if isinstance(value, np.ndarray | np.generic):
        return tidied(value.tolist())
    return float(f"{value:.13g}") + 0.0 if isinstance(value, float) else value


def case_text(case: Table) -> str:
    """A list of numbers goes on one line."""
    text = tomli_w.dumps(tidied(case))
    return re.sub(r"= \[\n((?: +[-+.\de]+,\n)+)\]", lambda found: f"= [{' '.join(found[1].split())[:-1]}]", text)
