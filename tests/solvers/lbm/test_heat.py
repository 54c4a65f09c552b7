"""Temperature and passive scalars. The published cases are in validation/heat.py."""

import json
from pathlib import Path

import netCDF4
import numpy as np
import pytest

from validation import heat
from validation.program import set_options

AWKWARD = Path(__file__).parents[2] / "cases/awkward-heat.toml"
REFINED = {"refine": [{"level": 1, "min": [0.3, 0.3], "max": [0.7, 0.7]}]}
STIRRED = """
solver = "lbm"
domain = {min = [0, 0], max = [1, 1], cell_size = 0.03125}
fluid = {viscosity = 0.004, conductivity = 1e-6}
reference = {velocity = 1, length = 1}
initial = {temperature = "x < 0.4 ? 301 : 300", scalars = {dye = "y > 0.5", even = 7}}
scalar = [{name = "dye", diffusivity = 0}, {name = "even", diffusivity = 1e-3}]
boundary.y_max.velocity = [1, 0]
body = [{name = "post", shape = "cylinder", center = [0.3, 0.6], radius = 0.13}]
time.steps = 1503
"""
STILL = """
solver = "lbm"
domain = {min = [0, 0], max = [1, 1], cell_size = 0.03125}
fluid = {viscosity = 1, conductivity = 3, density = 2, specific_heat = 5}
time.end = 0.0513
"""
PAST_A_POST = """
solver = "lbm"
domain = {min = [0, 0], max = [3, 1], cell_size = 0.0625}
fluid = {viscosity = 0.05, conductivity = 0.02}
reference = {velocity = 1, length = 1}
constants.cold = 0
boundary = {x_min = {type = "velocity", velocity = [1, 0], temperature = "cold"}, x_max.type = "pressure"}
body = [{name = "post", shape = "cylinder", center = [1, 0.47], radius = 0.25, temperature = "cold + 1"}]
time = {end = 200, steady = 1e-3}
"""
COPPER_POST = {
    "body": [
        {"name": "post", "shape": "cylinder", "center": [1, 0.47], "radius": 0.25}
        | {"conductivity": 200, "density": 3000, "heat_source": 4}
    ]
}


def failed_checks(result):
    return {check["name"] for check in result.summary["checks"] if not check["passed"]}


def heat_flows(result):
    return {
        name: of["heat_flow"] for group in ("faces", "openings", "bodies") for name, of in result.results[group].items()
    }


@pytest.mark.parametrize("name", heat.QUICK)
def test_reference_case(name, tmp_path):
    assert [row for row in heat.QUICK[name](tmp_path) if not row.passes] == []


@pytest.mark.parametrize("settings", [{}, REFINED | {"execution.precision": "f32"}])
def test_stirring_keeps_bounds_totals_and_an_even_scalar(run, settings):
    history = run(STIRRED, settings | {"output.history_every": 0.1}).history
    for name, low, high in (("temperature", 300, 301), ("dye", 0, 1), ("even", 7, 7)):
        assert (
            low - 1e-12 <= history[f"scalars.{name}.min"].min() <= history[f"scalars.{name}.max"].max() <= high + 1e-12
        )
        assert np.ptp(history[f"scalars.{name}.average"]) < 1e-11


def test_the_field_files_hold_the_total(run):
    result = run(STIRRED, {"output.fields_every": 10})
    fluid = result.field("solid") == 0
    before, after = (result.field("dye", snapshot)[fluid] for snapshot in (0, -1))
    assert np.mean(np.abs(after - before)) > 0.05
    assert after.sum() == pytest.approx(before.sum(), rel=1e-11)


def test_a_wave_is_carried_slantwise_without_smearing(run):
    wave = "sin(2*pi*(x - y)) + sin(2*pi*(x + y))"
    settings = {"domain.periodic": ["x", "y"], "initial.velocity": [1, 1], "initial.temperature": wave}
    result = run(
        STILL, settings | {"reference.velocity": 1, "fluid.viscosity": 0.01, "fluid.conductivity": 1e-6, "time.end": 1}
    )
    x, y = np.meshgrid(result.field("x") - result.summary["time"], result.field("y") - result.summary["time"])
    assert np.std(result.field("temperature") - np.sin(2 * np.pi * (x - y)) - np.sin(2 * np.pi * (x + y))) < 0.06


def test_a_flux_on_a_cylinder_acts_on_its_true_area(run):
    rod = {"name": "rod", "shape": "cylinder", "center": [0.51, 0.47], "radius": 0.3, "heat_flux": "20*t"}
    result = run(STILL, {"body": [rod]})
    time, around = result.summary["time"], 2 * np.pi * 0.3
    assert heat_flows(result)["rod"] == pytest.approx(20 * time * around, rel=0.01)
    assert result.results["scalars"]["temperature"]["total"] == pytest.approx(
        heat_flows(result)["rod"] * time / 2, rel=1e-9
    )
    with netCDF4.Dataset(result.folder / "surfaces/rod.hdf") as file:
        assert np.array(file["VTKHDF/CellData/heat_flux"][:]) == pytest.approx(20 * time, rel=1e-6)


def test_a_heated_metal_and_its_fluid_store_all_the_heat(run):
    rod = {"name": "rod", "shape": "cylinder", "center": [0.51, 0.47], "radius": 0.3}
    result = run(STILL, {"body": [rod | {"conductivity": 3000, "density": 7, "heat_source": 100}]})
    released = 100 * np.pi * 0.3**2 * result.summary["time"]
    assert result.results["scalars"]["temperature"]["total"] == pytest.approx(released, rel=0.01)
    assert np.ptp(result.history["scalars.temperature.total"][1:] / result.history["time"][1:]) < 1e-9
    assert "heat_balance" in failed_checks(result)


def test_a_thin_fin_conducts_by_its_true_thickness(run):
    fin = {"name": "fin", "shape": "box", "min": [-1, 0.5], "max": [2, 0.5 + 2.4 / 32], "conductivity": 3e4}
    ends = {"boundary.x_min.temperature": 1, "boundary.x_max.temperature": 0}
    result = run(STILL, ends | {"body": [fin], "time.end": 100, "time.steady": 1e-3})
    assert heat_flows(result)["x_min"] == pytest.approx(3e4 * 2.4 / 32, rel=0.01)


def test_a_seam_passes_a_linear_field(run):
    ends = {"boundary.x_min.temperature": 1, "boundary.x_max.temperature": 0, "initial.temperature": "1 - x"}
    result = run(STILL, ends | REFINED | {"line": [{"name": "l", "from": [0, 0.26], "to": [1, 0.29]}]})
    assert result.line("l")["temperature"] == pytest.approx(1 - result.line("l")["x"], abs=1e-9)


def test_heat_flows_balance_whatever_the_zero_of_the_scale(run):
    celsius, kelvin = (heat_flows(run(PAST_A_POST, {"constants.cold": cold})) for cold in (0, 300))
    assert kelvin["post"] == pytest.approx(celsius["post"], rel=1e-6)
    assert abs(sum(kelvin.values())) < 1e-3 * kelvin["post"]
    assert kelvin["x_min"] == pytest.approx(300, rel=0.01)


def test_a_metal_settles_at_once_only_if_asked(run):
    steady = run(PAST_A_POST, COPPER_POST)
    assert steady.summary["converged"]
    assert heat_flows(steady)["post"] == pytest.approx(4 * np.pi * 0.25**2, rel=0.02)
    warming = run(PAST_A_POST, COPPER_POST | {"time": {"end": 10}})
    assert "heat_balance" in failed_checks(warming) - failed_checks(steady)


def test_openings_carry_heat(run):
    pipe = {"name": "pipe", "shape": "box", "min": [-1, 0.1], "max": [4, 0.9], "inside": True, "heat_flux": 0.5}
    disc = {"normal": [1, 0], "radius": 0.5}
    openings = [
        disc | {"name": "in", "center": [0.25, 0.5], "type": "flow", "flow_rate": 0.8, "temperature": 20},
        disc | {"name": "out", "center": [2.75, 0.5], "normal": [-1, 0], "type": "pressure"},
    ]
    result = run(PAST_A_POST, {"boundary": {}, "body": [pipe], "opening": openings})
    assert heat_flows(result)["pipe"] == pytest.approx(0.5 * 2 * 2.5)
    assert heat_flows(result)["out"] == pytest.approx(
        -0.8 * result.results["openings"]["out"]["temperature"], rel=0.005
    )
    assert abs(sum(heat_flows(result).values())) < 1e-3 * 2.5


def test_a_layered_fluid_stays_at_rest_across_a_seam(run):
    air = {"viscosity": 1e-3, "conductivity": 1e-3, "expansion": 0.01, "acceleration": [0, -10]}
    walls = {"y_min": {"temperature": 20}, "y_max": {"temperature": 30}}
    probes = [{"name": name, "at": [0.1, y]} for name, y in (("low", 0.1), ("high", 0.5))]
    settings = {"fluid": air | {"reference_temperature": 20}, "boundary": walls, "probe": probes, "time.end": 2}
    results = run(STILL, settings | REFINED | {"initial.temperature": "20 + 10*y"}).results
    assert results["kinetic_energy"] < 1e-20
    weight = 10 * (0.4 - 0.01 * 10 * (0.5**2 - 0.1**2) / 2)
    assert results["probes"]["low"]["pressure"] - results["probes"]["high"]["pressure"] == pytest.approx(
        weight, rel=1e-4
    )


@pytest.mark.parametrize(("precision", "bound"), [("f64", 0.005), ("f16", 0.02)])
def test_buoyancy_in_an_endless_slot_gives_the_cubic_profile(run, precision, bound):
    air = {"viscosity": 0.02, "conductivity": 0.02, "expansion": 0.1, "acceleration": [0, -10]}
    walls = {"x_min": {"temperature": 300.5}, "x_max": {"temperature": 299.5}}
    box = {"domain.max": [1, 0.125], "domain.periodic": ["y"], "execution.precision": precision}
    result = run(STILL, box | {"fluid": air, "boundary": walls, "initial.temperature": 300, "time.end": 30})
    x = result.field("x")
    exact = x * (1 - x) * (1 - 2 * x) / (12 * 0.02)
    assert result.field("velocity")[0, :, 1] == pytest.approx(exact, abs=bound * exact.max())


def test_the_same_bits_on_any_ranks_and_after_a_resume(run, tacit):
    whole = run(AWKWARD, {"output.average_from": 0})
    spread = run(
        AWKWARD, {"domain.block_cells": 7, "output.average_from": 0, "output.history_every": 0}, ranks=3, threads=2
    )
    halted = run(AWKWARD, {"time.steps": 121, "output.average_from": 0})
    tacit("run", AWKWARD, "--resume", "--output", halted.folder, "--set", "output.average_from=0", ranks=2)
    for other in (spread, halted):
        assert other.summary["state_hash"] == whole.summary["state_hash"]
        assert json.dumps(other.results) == json.dumps(whole.results)


def test_a_run_starts_from_the_temperature_of_another(run):
    coarse = run(PAST_A_POST, COPPER_POST)
    fine = run(PAST_A_POST, COPPER_POST | {"domain.cell_size": 0.05, "time.steps": 0}, ["--start-from", coarse.folder])
    for group, name, key in (("bodies", "post", "temperature"), ("scalars", "temperature", "average")):
        assert fine.results[group][name][key] == pytest.approx(coarse.results[group][name][key], rel=0.02)


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"fluid": {"viscosity": 1}}, "set fluid.conductivity"),
        ({"body.post.heat_flux": 1}, "keep one of the two"),
        ({"body.post.conductivity": 1}, "heat it by body.heat_source"),
        ({"body.post.heat_source": 1}, "set body.conductivity"),
        ({"initial.scalars": {"ink": 1}}, "add a [[scalar]]"),
        ({"scalar": [{"name": "pressure", "diffusivity": 1}]}, "a name of its own"),
        ({"reference": {"length": 1}}, "give a typical speed"),
        ({"fluid.expansion": 1, "fluid.acceleration": [0, "x"]}, "make that constant"),
    ],
)
def test_bad_input_names_its_remedy(tacit, tmp_path, settings, remedy):
    (tmp_path / "case.toml").write_text(PAST_A_POST)
    assert remedy in tacit("check", "case.toml", *set_options(settings), status=2).stderr


def test_a_modelled_wall_passes_heat_by_the_wall_law_and_its_layer_carries_it_on(run):
    """At y⁺ = 31 Kader's law has T⁺ near 11, where conduction alone would give 22."""
    box = {"domain.max": [0.5, 1, 0.5], "time": {"steps": 48}, "output.average_from": 0, "output.mean_fields": False}
    heated = {"fluid.conductivity": 5e-5 / 0.71, "boundary.y_min.temperature": 1, "initial.turbulence_intensity": 0}
    result = run(heat.CASES / "turbulent-channel.toml", box | heated)
    assert result.history["faces.y_min.heat_flow"][0] / 0.25 == pytest.approx(0.05 / 11, rel=0.15)
    first, second = result.field("temperature").mean(axis=(0, 2))[:2]
    assert second / first > 5 * result.summary["time"] * heated["fluid.conductivity"] / 0.0625**2


def test_a_foil_between_the_cells_is_doubted_and_a_conductor_that_spins_is_refused(run, tacit, tmp_path):
    def passes(thickness):
        foil = {"name": "foil", "shape": "box", "min": [0.49, -1], "max": [0.49 + thickness, 2], "conductivity": 200}
        checks = run(STILL, {"body": [foil], "boundary.x_min.temperature": 1}).summary["checks"]
        return next(check["passed"] for check in checks if check["name"] == "cells_across_conductor")

    assert passes(0.04)
    assert not passes(0.02)
    (tmp_path / "roller.toml").write_text(PAST_A_POST)
    spinning = set_options(COPPER_POST | {"body.post.angular_velocity": 1})
    assert "do not carry heat round" in tacit("check", "roller.toml", *spinning, status=2).stderr


def test_natural_convection_has_no_wall_model_and_must_resolve_its_layers(run):
    room = {"fluid": {"viscosity": 1.5e-5, "conductivity": 2e-5, "expansion": 0.0034, "acceleration": [0, -9.81]}}
    result = run(
        STILL, room | {"boundary": {"x_min": {"temperature": 10}, "x_max": {"temperature": -10}}, "time.end": 5}
    )
    failed = {check["name"] for check in result.summary["checks"] if not check["passed"]}
    assert "cells_across_temperature_layer" in failed
