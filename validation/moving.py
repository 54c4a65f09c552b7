"""Bodies that turn or move."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from scipy.special import ive, kve

from validation.openings import harmonic
from validation.program import EXAMPLES
from validation.runner import run_case
from validation.study import CASES, Comparison, Study

TOWED, SHAKEN = CASES / "towed-cylinder.toml", CASES / "shaken-cylinder.toml"


def moving_frame(folder: Path, settings: Mapping[str, object] | None = None) -> Iterator[Comparison]:
    """The held cylinder has interpolated links, and the channel's walls move past it."""

    def drag(changes: Mapping[str, object]) -> tuple[float, float]:
        """Its mean, and the largest departure from that."""
        run = run_case(TOWED, folder, {**(settings or {}), **changes})
        force = run.history["cylinder.force_x"][run.history["time"] >= run.results["window"]["from"]]
        return float(force.mean()), float(abs(force - force.mean()).max())

    towed, noise = drag({})
    stream = {key: [1, 0] for key in ("initial.velocity", "boundary.y_min.velocity", "boundary.y_max.velocity")}
    held, _ = drag(stream | {"body.cylinder.displacement": [0, 0], "reference": {"velocity": 1, "length": 1}})
    yield Comparison("drag", held, towed, 0.015)
    yield Comparison("its noise", 0, noise / towed, 0.02)


def added_mass(inner: float, outer: float, viscosity: float, frequency: float) -> complex:
    """Stokes's, between concentric cylinders, over the mass that the inner one displaces. The stream function is
    (A/r + B r + C I₁(kr) + D K₁(kr)) sin θ, with k² = iω/ν."""
    k = np.sqrt(1j * frequency / viscosity)

    def terms(r: float) -> list[list[complex]]:
        grows, decays = np.exp(k.real * (r - outer)), np.exp(k * (inner - r))
        i1, k1 = grows * ive(1, k * r), decays * kve(1, k * r)
        slopes = [k * grows * ive(0, k * r) - i1 / r, -k * decays * kve(0, k * r) - k1 / r]
        return [[1 / r, r, i1, k1], [-1 / r**2, 1, *slopes]]

    dipole = np.linalg.solve(np.array(terms(inner) + terms(outer)), [inner, 1, 0, 0])[0]
    return complex(2 * dipole / inner**2 - 1)


def shaken_cylinder(folder: Path, settings: Mapping[str, object] | None = None) -> Iterator[Comparison]:
    run = run_case(SHAKEN, folder, settings)
    radius, frequency = 0.01, 2 * np.pi
    displaced_inertia = 900 * np.pi * radius**2 * frequency**2 * harmonic(run, "rod.displacement_x", frequency, 2)
    found = harmonic(run, "rod.force_x", frequency, 2) / displaced_inertia
    exact = added_mass(radius, 3 * radius, 1e-4, frequency)
    yield Comparison("added mass", exact.real, found.real, 0.02)
    yield Comparison("damping", exact.imag, found.imag, 0.03)


def rushton_turbine(folder: Path) -> Iterator[Comparison]:
    run = run_case(EXAMPLES / "stirred-tank.toml", folder)
    yield Comparison("power number", 5.0, run.results["bodies"]["turbine"]["power_number"], 0.15)


QUICK: dict[str, Study] = {"oscillating cylinder": shaken_cylinder}
LONG: dict[str, Study] = {"moving frame": moving_frame, "Rushton turbine": rushton_turbine}
