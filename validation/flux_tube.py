"""The flux-tube solver against other codes. reference/README.md names the sources."""

import csv
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from validation.program import EXAMPLES, PROGRAM, set_options
from validation.runner import Run, read_columns, run_case
from validation.study import REFERENCE, Comparison, Study

TABLES = REFERENCE / "flux-tube"
CYCLONE, KINETIC = EXAMPLES / "cyclone-linear.toml", EXAMPLES / "ballooning.toml"
RATES = {"gamma": "growth_rate", "omega": "frequency"}
Settings = Mapping[str, object]


def gradients(*species: str) -> Settings:
    """Those of the runs with GS2, stella and GX."""
    values = {"density_gradient": 2.2222, "temperature_gradient": 6.9167}
    return {f"species.{name}.{key}": value for name in species for key, value in values.items()}


def grid(turns: int, z: int, vpar: int, mu: int) -> Settings:
    return {"grid.turns": turns, "grid.z_points": z, "grid.vpar_points": vpar, "grid.mu_points": mu}


MILLER_KINETIC = {
    **gradients("ion", "electron"),
    "geometry.model": "miller",
    "species.electron.mass": 2.7e-4,
    "execution.precision": "f32",
    "linear.tolerance": 3e-3,
}
# Trapped electrons need more velocities than ballooning.toml has, and ballooning modes at high ky more turns.
FINER = {**grid(3, 96, 48, 16), "linear.tolerance": 1e-2}
LONGER = {**grid(5, 120, 32, 12), "linear.tolerance": 1e-2}


def rows_of(table: str, **wanted: float | str) -> list[dict[str, str]]:
    def matches(cell: str, value: float | str) -> bool:
        return cell == value if isinstance(value, str) else float(cell) == value

    with (TABLES / f"{table}.csv").open() as file:
        return [row for row in csv.DictReader(file) if all(matches(row[key], value) for key, value in wanted.items())]


def modes_of(case: Path, folder: Path, ky: Sequence[float], settings: Settings) -> Any:
    return run_case(case, folder, {**settings, "linear.ky": list(ky), "checkpoint.at_end": False}).results["modes"]


def compare(label: str, mode: Any, rows: list[dict[str, str]], bound: float) -> Iterator[Comparison]:
    """Where codes differ, with the nearest value within their range."""
    for column, key in RATES.items():
        values = [float(row[column]) for row in rows]
        yield Comparison(f"{label}: {column}", min(max(mode[key], min(values)), max(values)), mode[key], bound)


def cyclone(ky: Sequence[float], folder: Path) -> Iterator[Comparison]:
    for mode in modes_of(CYCLONE, folder, ky, {}):
        yield from compare(f"ky {mode['ky']}", mode, rows_of("cyclone_salpha_adiabatic_gkv", ky=mode["ky"]), 0.003)


def cyclone_as_gx(folder: Path) -> Iterator[Comparison]:
    for mode in modes_of(CYCLONE, folder, [0.2, 0.3], {**gradients("ion"), "geometry.inverse_field": True}):
        yield from compare(f"ky {mode['ky']}", mode, rows_of("cyclone_salpha_adiabatic_gx", ky=mode["ky"]), 0.03)


def miller(ky: Sequence[float], folder: Path) -> Iterator[Comparison]:
    for mode in modes_of(CYCLONE, folder, ky, {**gradients("ion"), "geometry.model": "miller"}):
        bound = 0.015 if 0.2 <= mode["ky"] <= 0.5 else 0.04
        yield from compare(f"ky {mode['ky']}", mode, rows_of("miller_adiabatic", ky=mode["ky"], code="GS2"), bound)


def kinetic_electrons(ky: float, folder: Path) -> Iterator[Comparison]:
    (row,) = rows_of("salpha_kinetic_gkv", ky=ky)
    (mode,) = modes_of(KINETIC, folder, [ky], {"fields.beta": 2 * float(row["beta"])})
    yield from compare(f"ky {ky}, beta {2 * float(row['beta'])}", mode, [row], 0.005)


def miller_mode(folder: Path, ky: float, beta: float, settings: Settings) -> Any:
    return modes_of(KINETIC, folder, [ky], {**MILLER_KINETIC, **settings, "fields.beta": max(beta, 1e-5)})[0]


def miller_kinetic(folder: Path) -> Iterator[Comparison]:
    for ky in (0.2, 0.4, 0.6):
        mode = miller_mode(folder, ky, 0, FINER if ky < 0.4 else {})
        yield from compare(f"ky {ky}", mode, rows_of("miller_kinetic", ky=ky), 0.04)


def beta_scan(folder: Path) -> Iterator[Comparison]:
    for beta in (0, 0.005, 0.01, 0.015, 0.02):
        mode = miller_mode(folder, 0.3, beta, FINER if beta <= 0.01 else {})
        yield from compare(f"beta {beta}", mode, rows_of("miller_beta_scan", beta=beta / 2), 0.04)


def ballooning_spectrum(folder: Path) -> Iterator[Comparison]:
    for ky in (0.2, 0.3, 0.4):
        mode = miller_mode(folder, ky, 0.015, LONGER if ky > 0.3 else {})
        yield from compare(f"ky {ky}", mode, rows_of("miller_kbm_ky_gx", ky=ky), 0.1)


def zonal_flow(folder: Path) -> Iterator[Comparison]:
    run = run_case(EXAMPLES / "zonal-flow.toml", folder)
    time, potential = run.history["time"], run.history["zonal_potential"]
    trace = read_columns(TABLES / "zonal_trace_gkv.csv")
    yield Comparison(
        "trace, largest difference",
        0,
        np.abs(np.interp(trace["t"], time, potential) - trace["phi_over_phi0"]).max(),
        0.01,
    )

    window = (time > 2) & (time < 20)

    def misfit(rate: complex) -> float:
        wave = np.exp(rate * time[window])
        basis = np.column_stack([np.ones(len(wave)), wave.real, wave.imag])
        return float(np.linalg.lstsq(basis, potential[window])[1][0])

    gam = 2j
    for width in (1.5, 0.15, 0.015, 0.0015):
        steps = np.linspace(-width, width, 31)
        gam = min((gam + a / 5 + 1j * b for a in steps for b in steps), key=misfit)
    measured = {
        "residual_mean_t30_60": run.results["modes"][0]["residual"],
        "gam_omega": gam.imag,
        "gam_damping": -gam.real,
    }
    for name, value in measured.items():
        (row,) = rows_of("zonal_summary", quantity=name)
        yield Comparison(
            name.replace("_", " "), float(row["value"]), value, float(row["tolerance"]) / float(row["value"])
        )


SHAPED = {
    "geometry.model": "miller",
    "geometry.safety_factor": 5.0848,
    "geometry.shear": 3.3594,
    "geometry.inverse_aspect_ratio": 0.310871,
    "geometry.elongation": 1.5504,
    "geometry.elongation_shear": 0.596747,
    "geometry.triangularity": 0.259525,
    "geometry.triangularity_shear": 0.717842,
    "geometry.shift": -0.34508,
    "geometry.pressure_gradient": -0.183513,
}


def shaped_surface(folder: Path) -> Iterator[Comparison]:
    run_case(CYCLONE, folder, {**SHAPED, **grid(1, 24, 16, 8), "time.steps": 0})
    own = read_columns(folder / "tables/geometry.csv")
    theirs = read_columns(TABLES / "miller_shaped_geometry_stella.csv")
    worst = max(np.abs(own[name][:-1] - column).max() / np.abs(column).max() for name, column in theirs.items())
    yield Comparison("largest difference, over its column's maximum", 0, worst, 0.005)


def turbulence(folder: Path) -> Iterator[Comparison]:
    case = EXAMPLES / "cyclone-turbulence-small.toml"
    results = run_case(case, folder).results
    yield Comparison("heat flux at R/LT 6.9", 37, results["species"]["ion"]["heat_flux"], 10 / 37)
    lowered = {"species.ion.temperature_gradient": 4.5, "time.end": 300, "output.average_from": 250}
    subprocess.run(
        [PROGRAM, "run", case, "--resume", "--quiet", "--output", folder, *set_options(lowered)],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    yield Comparison("heat flux once R/LT is lowered to 4.5", 0, Run(folder).results["species"]["ion"]["heat_flux"], 2)


QUICK: dict[str, Study] = {
    "Cyclone, s-alpha, GKV": partial(cyclone, [0.3]),
    "Cyclone, Miller, GS2": partial(miller, [0.4]),
    "zonal flow, GKV": zonal_flow,
    "shaped surface, stella": shaped_surface,
}
LONG: dict[str, Study] = {
    "Cyclone spectrum, s-alpha, GKV": partial(cyclone, [0.1, 0.2, 0.4, 0.5]),
    "Cyclone spectrum, s-alpha, GX": cyclone_as_gx,
    "Cyclone spectrum, Miller, GS2": partial(miller, [0.1, 0.2, 0.3, 0.5, 0.6]),
    "kinetic electrons, ITG, GKV": partial(kinetic_electrons, 0.3),
    "kinetic electrons, KBM, GKV": partial(kinetic_electrons, 0.2),
    "kinetic electrons, Miller, three codes": miller_kinetic,
    "beta scan, GS2 and GX": beta_scan,
    "ballooning spectrum, GX": ballooning_spectrum,
    "turbulence": turbulence,
}
