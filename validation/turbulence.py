"""Turbulent fluxes of the flux tube, with its default dissipation. reference/README.md names the sources."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from validation.runner import run_case
from validation.study import CASES, Comparison

CYCLONE = CASES / "cyclone-flux.toml"
WIDER = {"nonlinear.ky_min": 0.05, "nonlinear.ky_modes": 16, "nonlinear.kx_modes": 63, "time.end": 360}


def results_of(folder: Path, settings: Mapping[str, object], case: Path = CYCLONE) -> Any:
    return run_case(case, folder, {**settings, "checkpoint.at_end": False}).results


def flux_and_balance(label: str, results: Any, flux: float = 34, spread: float = 5) -> Iterator[Comparison]:
    yield Comparison(f"{label}: heat flux", flux, results["species"]["ion"]["heat_flux"], spread / flux)
    yield Comparison(f"{label}: remainder of the free energy", 0, results["free_energy_error"], 1e-3)


def cyclone(folder: Path) -> Iterator[Comparison]:
    ions = []
    for seed, end in ((1, 1000), (2, 460)):
        results = results_of(folder, {"initial.seed": seed, "time.end": end})
        ions.append(results["species"]["ion"])
        yield from flux_and_balance(f"seed {seed}", results)
    error = math.hypot(*(ion["heat_flux_error"] for ion in ions))
    yield Comparison(
        "between the seeds, in standard errors", 0, (ions[0]["heat_flux"] - ions[1]["heat_flux"]) / error, 2
    )


def wider_box(folder: Path) -> Iterator[Comparison]:
    return flux_and_balance("seed 2", results_of(folder, {**WIDER, "initial.seed": 2}))


def dimits_shift(folder: Path) -> Iterator[Comparison]:
    """With fewer points in mu, this plasma would hardly be unstable."""
    settings = {"species.ion.temperature_gradient": 4.5, "grid.mu_points": 14}
    results = results_of(folder, {**settings, "time.end": 500, "output.average_from": 200})
    yield Comparison("heat flux at R/LT 4.5", 0, results["species"]["ion"]["heat_flux"], 2)


def miller(folder: Path) -> Iterator[Comparison]:
    return flux_and_balance("circle", results_of(folder, {}, CASES / "miller-flux.toml"), 55, 12)


def kinetic_electrons(folder: Path) -> Iterator[Comparison]:
    results = results_of(folder, {}, CASES / "kinetic-flux.toml")
    ion, electron = results["species"].values()
    yield Comparison(
        "particle flux of electrons, against the ions'", ion["particle_flux"], electron["particle_flux"], 1e-3
    )
    yield Comparison("remainder of the free energy", 0, results["free_energy_error"], 1e-3)
    change, drive = (results["free_energy_balance"][term] for term in ("change", "drive"))
    yield Comparison("growth of the free energy, over its drive", 0, change / drive, 0.05)
