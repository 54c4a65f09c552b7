"""The flow solver against exact solutions and published benchmarks. docs/validation.md names the sources."""

import csv
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from validation.program import EXAMPLES
from validation.runner import Array, Run, read_columns, run_case
from validation.study import CASES, REFERENCE, Comparison, Study


def relative_norm(computed: Array, exact: Array) -> float:
    return float(np.linalg.norm(computed - exact) / np.linalg.norm(exact))


def channel(folder: Path) -> Iterator[Comparison]:
    run = run_case(CASES / "channel.toml", folder)
    y = run.field("y")
    yield Comparison("velocity, L2", 0, relative_norm(run.field("velocity")[:, 0, 0], 4 * y * (1 - y)), 1e-10)


def couette(folder: Path) -> Iterator[Comparison]:
    settings = {"fluid.acceleration": [0, 0], "boundary.y_max.velocity": [1, 0]}
    run = run_case(CASES / "channel.toml", folder, settings)
    speed, y = run.field("velocity")[:, 0, 0], run.field("y")
    yield Comparison("first fluid cell", y[0], speed[0], 1e-10)
    yield Comparison("velocity, L2", 0, relative_norm(speed, y), 1e-10)


def two_pressures(folder: Path) -> Iterator[Comparison]:
    run = run_case(EXAMPLES / "channel.toml", folder)
    x, y = np.meshgrid(run.field("x"), run.field("y"))
    yield Comparison("velocity, L2", 0, relative_norm(run.field("velocity")[..., 0], 4 * y * (1 - y)), 1e-6)
    yield Comparison("pressure, L2", 0, relative_norm(run.field("pressure"), 0.8 * (4 - x)), 1e-6)


def duct_error(folder: Path, cells: int) -> float:
    run = run_case(CASES / "duct.toml", folder, {"constants.N": cells})
    y, z = np.meshgrid(run.field("y"), run.field("z") - 0.5)
    n = np.arange(1, 200, 2)[:, None, None]
    series = np.sum(np.sin(n * np.pi * y) * np.cosh(n * np.pi * z) / (n**3 * np.cosh(n * np.pi / 2)), axis=0)
    return relative_norm(run.field("velocity")[:, :, 0, 0], 10 * (y * (1 - y) / 2 - 4 / np.pi**3 * series))


def duct(folder: Path) -> Iterator[Comparison]:
    coarse, fine = duct_error(folder, 16), duct_error(folder, 32)
    yield Comparison("velocity at 16², L2", 0, coarse, 1.2e-3)
    yield Comparison("velocity at 32², L2", 0, fine, 3e-4)
    yield Comparison("order", 2, float(np.log2(coarse / fine)), 0.1)


def centre_line_error(run: Run, source: str) -> float:
    errors = []
    for name, axis, letter, component in (("vertical", "y", "u", "x"), ("horizontal", "x", "v", "y")):
        table, line = read_columns(REFERENCE / f"cavity2d_{letter}.csv"), run.line(name)
        computed = np.interp(table[axis], line[axis], line[f"velocity_{component}"])
        errors.append(np.max(np.abs(computed - table[f"{letter}_{source}"])[1:-1]))
    return float(max(errors))


def cavity_100(folder: Path) -> Iterator[Comparison]:
    settings = {"fluid.viscosity": 0.01, "domain.cell_size": "1/64", "time.end": 40}
    run = run_case(EXAMPLES / "cavity.toml", folder, settings)
    yield Comparison("centre lines, Ghia", 0, centre_line_error(run, "re100_ghia"), 0.012)


def cavity_1000(folder: Path) -> Iterator[Comparison]:
    run = run_case(EXAMPLES / "cavity.toml", folder)
    yield Comparison("centre lines, Botella", 0, centre_line_error(run, "re1000_botella"), 0.010)
    yield Comparison("centre lines, Ghia", 0, centre_line_error(run, "re1000_ghia"), 0.020)


def schaefer_turek(case: str, results: list[float], bounds: list[float]) -> Iterator[Comparison]:
    with (REFERENCE / "schaefer_turek.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["case"] == case]
    for row, result, bound in zip(rows, results, bounds, strict=True):
        yield Comparison(row["quantity"], float(row["value"]), result, bound)


def steady_cylinder(run: Run, since: float) -> list[float]:
    history = run.history
    lift = history["cylinder.lift_coefficient"][history["time"] >= since]
    probes = run.results["probes"]
    difference = probes["front"]["mean_pressure"] - probes["back"]["mean_pressure"]
    return [run.results["bodies"]["cylinder"]["mean_drag_coefficient"], float(np.mean(lift)), difference]


def cylinder_2d_1(folder: Path) -> Iterator[Comparison]:
    settings = {
        "constants.U": 0.2,
        "lattice.velocity": 0.04,
        "boundary.x_min.velocity": ["6*U*y*(H-y)/H^2 * sin(pi/2*min(t/4, 1))^2", 0],
        "time.end": 30,
        "output.history_every": 0.02,
        "output.average_from": 28,
        "output.fields_every": 0,
    }
    run = run_case(EXAMPLES / "cylinder.toml", folder, settings)
    yield from schaefer_turek("2D-1", steady_cylinder(run, 28), [0.006, 0.06, 0.02])


def cylinder_3d_1z(folder: Path) -> Iterator[Comparison]:
    run = run_case(CASES / "cylinder-3d.toml", folder)
    yield from schaefer_turek("3D-1Z", steady_cylinder(run, 14 - 3.46), [0.02, 0.25, 0.04])


def cylinder_2d_2(cells: int, end: float, bounds: list[float], folder: Path) -> Iterator[Comparison]:
    since = end - 4 if cells == 20 else end - 2
    settings = {"domain.cell_size": f"D/{cells}", "time.end": end, "output.average_from": since}
    run = run_case(EXAMPLES / "cylinder.toml", folder, settings | {"output.fields_every": 0})
    body, history = run.results["bodies"]["cylinder"], run.history
    peak = np.argmax(np.where(history["time"] >= since, history["cylinder.lift_coefficient"], 0))
    difference = history["front.pressure"][peak] - history["back.pressure"][peak]
    results = [body["max_drag_coefficient"], body["max_lift_coefficient"], body["strouhal"], difference]
    yield from schaefer_turek("2D-2", results, bounds)


def sphere_arrays(folder: Path) -> Iterator[Comparison]:
    table = read_columns(REFERENCE / "sphere_array_sc.csv")
    for fraction, published in zip(table["solid_fraction"], table["k_zick_homsy"], strict=True):
        radius = 32 * (3 * fraction / (4 * np.pi)) ** (1 / 3)
        settings = {"body.sphere.radius": radius, "time.steps": 40000, "time.steady": 1e-4, "output.history_every": 0}
        run = run_case(EXAMPLES / "sphere-array.toml", folder, settings)
        drag = 1e-7 * 32**3 / (np.pi * radius * run.results["mean_velocity"][0])
        yield Comparison(f"K at solid fraction {fraction}", published, drag, 0.02)


def taylor_green(cells: int, end: float, bounds: list[float], folder: Path) -> Iterator[Comparison]:
    settings = {"domain.cell_size": f"2*pi/{cells}", "time.end": end, "output.history_every": 0.05}
    history = run_case(EXAMPLES / "taylor-green.toml", folder, settings | {"output.fields_every": 0}).history
    table = read_columns(REFERENCE / "taylor_green_re1600.csv")
    times = table["t"][table["t"] <= end]

    def energy(at: Array) -> Array:
        return np.asarray(np.interp(at, history["time"], history["kinetic_energy"]))

    yield Comparison("energy", 0, float(np.abs(energy(times) - table["kinetic_energy"][: len(times)]).max()), bounds[0])
    # From the energy, since a coarse grid's enstrophy misses what the scheme dissipates.
    middles = np.arange(0.25, end - 0.25, 0.05)
    dissipation = (energy(middles - 0.25) - energy(middles + 0.25)) / 0.5
    yield Comparison("peak dissipation", 0.012858, float(dissipation.max()), bounds[1])
    yield Comparison("its time", 8.97, float(middles[dissipation.argmax()]), bounds[2] / 8.97)


def stl_sphere(folder: Path) -> Iterator[Comparison]:
    """The walls of the box and the coarse grid both add drag, so the band is from −2 % to +8 %."""
    table = read_columns(REFERENCE / "sphere_drag.csv")
    published = table["cd_clift_correlation"][table["re"] == 100][0]
    drag = run_case(EXAMPLES / "stl-sphere.toml", folder).results["bodies"]["sphere"]["mean_drag_coefficient"]
    yield Comparison("drag, off 1.03 × published", 0, drag / published - 1.03, 0.05)


def turbulent_sphere(folder: Path) -> Iterator[Comparison]:
    """Stable, and with a drag near the 0.42 of Clift et al.; the boundary layer is thinner than a cell."""
    run = run_case(EXAMPLES / "stl-sphere.toml", folder, {"fluid.viscosity": 1e-4, "time.end": 60})
    yield Comparison("drag", 0.42, run.results["bodies"]["sphere"]["mean_drag_coefficient"], 0.5)


def refined_cylinder(folder: Path) -> Iterator[Comparison]:
    """Three levels against the uniform grid of the finest."""
    case = CASES / "cylinder-refined.toml"
    refined = run_case(case, folder).results["bodies"]["cylinder"]
    uniform = run_case(case, folder, {"refine": [], "domain.cell_size": "D/40"}).results["bodies"]["cylinder"]
    for quantity in ("mean_drag_coefficient", "max_drag_coefficient", "strouhal"):
        yield Comparison(quantity, uniform[quantity], refined[quantity], 0.01)


def precisions(folder: Path) -> Iterator[Comparison]:
    """What the shorter formats lose, against the same run in f64."""

    def results(precision: str) -> list[float]:
        settings = {"execution.precision": precision}
        body = run_case(EXAMPLES / "cylinder.toml", folder, settings).results["bodies"]["cylinder"]
        energy = run_case(EXAMPLES / "cavity.toml", folder, settings).results["kinetic_energy"]
        speed = run_case(CASES / "channel.toml", folder, settings).results["mean_velocity"][0]
        return [body["max_drag_coefficient"], body["max_lift_coefficient"], body["strouhal"], energy, speed]

    quantities = ["cylinder cd_max", "cylinder cl_max", "cylinder strouhal", "cavity energy", "channel mean velocity"]
    exact = results("f64")
    for precision, bound in (("f32", 1e-3), ("f16", 0.1)):
        for quantity, reference, result in zip(quantities, exact, results(precision), strict=True):
            yield Comparison(f"{precision}: {quantity}", reference, result, bound)


# These take seconds each, and are part of `make test`.
QUICK: dict[str, Study] = {
    "channel, body force": channel,
    "Couette flow": couette,
    "channel, two pressures": two_pressures,
    "square duct": duct,
    "cavity, Re 100": cavity_100,
    "cavity, Re 1000": cavity_1000,
    "cylinder 2D-1, 20 cells": cylinder_2d_1,
    "cylinder 2D-2, 20 cells": partial(cylinder_2d_2, 20, 16, [0.05, 0.04, 0.02, 0.02]),
    "sphere arrays": sphere_arrays,
    "Taylor-Green, 64³": partial(taylor_green, 64, 20, [0.009, 0.1, 1]),
    "STL sphere, Re 100": stl_sphere,
}
LONG: dict[str, Study] = {
    "cylinder 2D-2, 40 cells": partial(cylinder_2d_2, 40, 11, [0.015, 0.03, 0.01, 0.015]),
    "cylinder 3D-1Z, 10 cells": cylinder_3d_1z,
    "cylinder 2D-2 on three levels": refined_cylinder,
    "Taylor-Green, 128³": partial(taylor_green, 128, 10.7, [0.0015, 0.08, 0.5]),
    "STL sphere, Re 10⁴": turbulent_sphere,
    "precision": precisions,
}
