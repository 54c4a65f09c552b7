"""A flux surface of pyrokinetics as a geometry of Tacit, and back. docs/equilibria.md defines the coefficients."""

from typing import Any

import numpy as np
import pandas as pd
from pyrokinetics import local_geometry as pyro

from tacit_sim.pyro.tables import Table

MILLER_KEYS = {  # by pyrokinetics' names
    "kappa": "elongation",
    "s_kappa": "elongation_shear",
    "shift": "shift",
    "dZ0dr": "vertical_shift",
}
# The terms of Miller's angle, as MXH has them: the series, the place in it, and the sign.
HARMONICS = {"triangularity": ("s", 1, 1), "squareness": ("s", 2, -1), "tilt": ("c", 0, 1), "ovality": ("c", 1, 1)}
TABLE_POINTS = 513


def magnitude(value: Any) -> Any:
    return np.asarray(getattr(value, "magnitude", value), dtype=float).tolist()


def twist_ratio(surface: pyro.LocalGeometry) -> float:
    """S/s, which is also B_unit/B0. The surface's own value is stale once a scan has changed its shape."""
    theta = np.linspace(0, 2 * np.pi, TABLE_POINTS - 1, endpoint=False)
    r_by_angle, r_by_radius, z_by_angle, z_by_radius = surface.get_RZ_derivatives(theta)
    area = (r_by_radius * z_by_angle - r_by_angle * z_by_radius) / surface.get_flux_surface(theta)[0]
    return float(magnitude(area.mean() * surface.Rmaj / surface.rho))


def harmonics_of(surface: pyro.LocalGeometryMXH) -> Table | None:
    """None if it has more of them than Miller's shape."""
    radius = magnitude(surface.rho)
    left = {(s, n): (value, radius * slope) for s in "cs" for n, (value, slope) in enumerate(series_of(surface, s))}
    left.pop(("s", 0))
    terms = {}
    for name, (series, n, sign) in HARMONICS.items():
        terms[name], terms[f"{name}_shear"] = (sign * part for part in left.pop((series, n), (0, 0)))
    return None if np.any(list(left.values())) else terms | {"triangularity": np.sin(terms["triangularity"])}


def series_of(surface: pyro.LocalGeometryMXH, series: str) -> list[tuple[float, float]]:
    return list(zip(magnitude(surface[f"{series}n"]), magnitude(surface[f"d{series}ndr"]), strict=True))


def angle_terms(surface: pyro.LocalGeometry) -> Table | None:
    if surface.local_geometry == "MXH":
        return harmonics_of(surface)
    # Turnbull's squareness is a term of the height.
    is_square = any(magnitude(getattr(surface, name, 0)) for name in ("zeta", "s_zeta"))
    if not surface.local_geometry.startswith("Miller") or is_square:
        return None
    return {"triangularity": magnitude(surface.delta), "triangularity_shear": magnitude(surface.s_delta)}


def miller_table(surface: pyro.LocalGeometry) -> Table | None:
    """Without the pressure gradient; None if Miller's keys cannot describe it. Its lengths must be in one unit."""
    if (terms := angle_terms(surface)) is None:
        return None
    shaping = {key: magnitude(surface[name]) for name, key in MILLER_KEYS.items()} | terms
    return {
        "model": "miller",
        "safety_factor": magnitude(surface.q),
        "shear": magnitude(surface.shat),
        "inverse_aspect_ratio": magnitude(surface.rho) / magnitude(surface.Rmaj),
    } | {key: value for key, value in shaping.items() if value != (key == "elongation")}


def coefficients(surface: pyro.LocalGeometry) -> pd.DataFrame:
    """One turn of the field line, for any shape. The surface must be in units of R0 and B0."""
    terms = pyro.MetricTerms(surface, ntheta=TABLE_POINTS)

    def metric(first: str, second: str) -> Any:
        return terms.field_aligned_contravariant_metric(first, second).magnitude

    signed_field = terms.B_magnitude.magnitude  # with the sign of q
    log_by_radius = terms.dB_magnitude_dr.magnitude / signed_field
    log_by_angle = terms.dB_magnitude_dtheta.magnitude / signed_field
    flux_slope, field, jacobian = terms.dpsidr.magnitude, np.abs(signed_field), terms.Jacobian.magnitude
    gxx = metric("r", "r")
    shear = flux_slope * metric("r", "alpha") / gxx
    shear -= shear[TABLE_POINTS // 2]  # Tacit counts it from z = 0, also where the surface is not symmetric
    kx = -log_by_angle / (jacobian * field**2)
    return pd.DataFrame(
        {
            "z": terms.regulartheta,
            "B": field,
            "G": abs(flux_slope) / (jacobian * field),
            "gxx": gxx,
            "gxy": gxx * shear,
            "gyy": field**2 / gxx + gxx * shear**2,
            "Kx": kx,
            "Ky": log_by_radius + log_by_angle * metric("r", "theta") / gxx + kx * shear,
        }
    )


def surface_of(geometry: Table, others: Table) -> pyro.LocalGeometry:
    """Of a case's Miller geometry, in units of R0. `others` are attributes of pyrokinetics that it lacks."""
    radius = geometry["inverse_aspect_ratio"]
    common = {name: geometry.get(key, float(key == "elongation")) for name, key in MILLER_KEYS.items()}
    common |= {"rho": radius, "Rmaj": 1.0, "q": geometry["safety_factor"], "shat": geometry["shear"]} | others
    terms = {name: (geometry.get(name, 0.0), geometry.get(f"{name}_shear", 0.0)) for name in HARMONICS}
    delta, s_delta = terms.pop("triangularity")
    if not np.any(list(terms.values())):
        inputs = pyro.default_miller_inputs() | common | {"delta": delta, "s_delta": s_delta}
        return pyro.LocalGeometryMiller.from_gk_data(inputs)
    inputs = pyro.default_mxh_inputs() | common
    for name, (value, shear) in (terms | {"triangularity": (np.arcsin(delta), s_delta)}).items():
        series, n, sign = HARMONICS[name]
        inputs[f"{series}n"][n], inputs[f"d{series}ndr"][n] = sign * value, sign * shear / radius
    return pyro.LocalGeometryMXH.from_gk_data(inputs)
