"""Openings: where they may be, what they take, and what is refused."""

import re
from pathlib import Path

import numpy as np
import pytest

from examples.meshes.generate import binary_stl, loft
from tests.solvers.lbm.bits import outcome
from validation.openings import harmonic
from validation.program import EXAMPLES, PROGRAM, set_options

AWKWARD = Path(__file__).parents[2] / "cases/awkward-openings.toml"
DUCT = """
solver = "lbm"
domain.cell_size = "1/12"
fluid = {viscosity = 0.2, density = 3}
reference = {velocity = 1, length = 1}
body = [{name = "duct", file = "duct.stl", inside = true, rotate = [0, 0, 90]}]
time = {end = 50, steady = 1e-3}
"""
CHANNEL = """
solver = "lbm"
domain = {min = [0, 0], max = [4, 1], cell_size = 0.0625}
fluid.viscosity = 0.1
reference = {velocity = 1, length = 1}
time = {end = 100, steady = 1e-4}
"""
FLOW = {"name": "in", "type": "flow", "flow_rate": 1}
PRESSURE = {"name": "out", "type": "pressure"}
WINDKESSEL = {"name": "out", "type": "windkessel", "resistance": 3, "capacitance": 0.1, "distal_resistance": 20}


def across(x, side=1):
    return {"center": [x, 0.5], "normal": [side, 0], "radius": 0.5}


def write_duct(folder, ends):
    """A square one of 1 by 1 along x, which is 2 long."""
    mesh = loft(np.array([[[x, 0, 0], [x, 1, 0], [x, 1, 1], [x, 0, 1]] for x in (0.0, 2.0)]))
    if ends != "named":
        (folder / "duct.stl").write_bytes(binary_stl(mesh[:8] if ends == "open" else mesh))
        return
    text = ""
    for name, part in {"wall": mesh[:8], "Inlet": mesh[8:10], "outlet": mesh[10:]}.items():
        corners = ["".join(f"vertex {x} {y} {z}\n" for x, y, z in facet) for facet in part]
        facets = "".join(f"facet normal 0 0 0\nouter loop\n{facet}endloop\nendfacet\n" for facet in corners)
        text += f"solid {name}\n{facets}endsolid {name}\n"
    (folder / "duct.stl").write_text(text)


def drop(result):
    return result.results["openings"]["in"]["pressure"] - result.results["openings"]["out"]["pressure"]


NEAR = [{"near": [-0.4, -0.1, 0.5]}, {"near": [-0.5, 2, 0.6]}]


@pytest.mark.parametrize(
    ("ends", "places", "settings"),
    [
        ("open", NEAR, {}),
        ("closed", NEAR, {}),
        ("named", [{"patch": "inlet"}, {"patch": "outlet"}], {}),
        ("closed", [{"center": [-0.5, y, 0.5], "normal": "y", "radius": 0.8} for y in (-0.03, 2)], {}),
        ("open", NEAR, {"domain": {"min": [-1, 0, 0], "max": [0.25, 2, 1], "cell_size": 1 / 12}}),
    ],
)
def test_a_square_duct_has_its_developed_flow_from_end_to_end(run, tmp_path, ends, places, settings):
    write_duct(tmp_path, ends)
    probe = {"name": "entry", "at": [-0.5, 0, 0.5]}
    result = run(DUCT, settings | {"opening": [FLOW | places[0], PRESSURE | places[1]], "probe": [probe]})
    inlet, outlet = result.results["openings"].values()
    assert (inlet["flow_rate"], -outlet["flow_rate"]) == pytest.approx((1, 1), rel=1e-3)
    assert (inlet["area"], outlet["area"]) == pytest.approx((1, 1), rel=0.01)
    assert drop(result) == pytest.approx(28.454 * 0.6 * 2, rel=0.025)
    assert result.results["probes"]["entry"]["velocity"][1] == pytest.approx(2.096, rel=0.03)
    assert result.summary["warnings"] == []


@pytest.mark.parametrize("sides", [(1, 1), (1, -1), (-1, 1)])
def test_discs_face_the_fluid_between_them_and_the_rest_is_filled(run, sides):
    result = run(CHANNEL, {"opening": [FLOW | across(0.77, sides[0]), PRESSURE | across(3.27, sides[1])]})
    assert drop(result) == pytest.approx(1.2 * 2.5, rel=0.01)
    assert result.summary["performance"]["points"] == 40 * 16
    assert result.summary["warnings"] == []


def test_a_plane_of_symmetry_is_no_wall_to_the_profile(run):
    settings = {"boundary.y_max.type": "slip", "opening": [FLOW | across(0), PRESSURE | across(4)]}
    assert drop(run(CHANNEL, settings)) == pytest.approx(0.3 * 4, rel=0.01)


def test_a_plug_is_flat_and_costs_pressure(run):
    line = {"name": "entry", "from": [0.04, 0.25], "to": [0.04, 0.75], "points": 5}
    result = run(CHANNEL, {"opening": [FLOW | across(0) | {"profile": "plug"}, PRESSURE | across(4)], "line": [line]})
    assert result.line("entry")["velocity_x"] == pytest.approx(1, abs=0.05)
    assert drop(result) > 1.05 * 4.8


@pytest.mark.parametrize("level", [0, 101325])
def test_two_pressures_drive_poiseuilles_flow(run, level):
    ends = [PRESSURE | across(0) | {"name": "in", "pressure": level + 4.8}, PRESSURE | across(4) | {"pressure": level}]
    result = run(CHANNEL, {"opening": ends})
    assert result.results["openings"]["in"]["flow_rate"] == pytest.approx(1, rel=0.01)
    assert result.results["openings"]["out"]["pressure"] == pytest.approx(level, abs=1e-3)


@pytest.mark.parametrize("reynolds", [50, 90, 600])
def test_fluid_enters_at_a_pressure_without_running_away(run, reynolds):
    ends = [PRESSURE | across(0) | {"name": "in", "pressure": 48 / reynolds}, PRESSURE | across(4)]
    result = run(CHANNEL, {"opening": ends, "fluid.viscosity": 1 / reynolds, "time": {"end": reynolds, "steady": 1e-3}})
    assert result.results["openings"]["in"]["flow_rate"] == pytest.approx(1, rel=0.025)


def test_a_column_between_its_hydrostatic_pressures_stays_at_rest(run):
    ends = [PRESSURE | across(0) | {"name": "in"}, PRESSURE | across(4) | {"pressure": 4e4}]
    result = run(CHANNEL, {"opening": ends, "fluid.acceleration": [1e4, 0], "time": {"end": 3}})
    assert result.results["openings"]["in"]["flow_rate"] == pytest.approx(0, abs=1e-8)


def test_gravity_favours_the_lower_windkessel(run):
    outlets = [{"name": f"at{x}", "type": "windkessel", "resistance": 1e5} | across(x) for x in (0, 4)]
    inlet = FLOW | {"center": [2, 0], "normal": "y", "radius": 0.5}
    result = run(CHANNEL, {"opening": [inlet, *outlets], "fluid.acceleration": [1e4, 0]})
    assert result.results["openings"]["at4"]["flow_rate"] == pytest.approx(-0.7, rel=1e-3)
    assert float(result.summary["choices"]["lattice.velocity"]) > 0.02


def test_a_pulsing_face_drives_a_resistance(run):
    face = {"boundary.x_min": {"type": "pressure", "pressure": "1e4*(1 + 0.5*sin(2*t))"}, "time": {"end": 8}}
    result = run(CHANNEL, face | {"opening": [{"name": "out", "type": "windkessel", "resistance": 1e4} | across(4)]})
    assert harmonic(result, "faces.x_min.flow_rate", 2, 4) == pytest.approx(0.5, rel=0.03)


def test_flow_follows_a_duct_that_is_cut_at_a_slant(run, tmp_path):
    (tmp_path / "slant.dat").write_text("0 0\n4 0\n4 1\n1 1\n")
    settings = {
        "domain": {"cell_size": 0.0625},
        "fluid.viscosity": 0.01,
        "body": [{"name": "duct", "file": "slant.dat", "inside": True}],
        "opening": [FLOW | {"near": [0.5, 0.5]}, PRESSURE | {"near": [4, 0.5]}],
    }
    result = run(CHANNEL.replace("min = [0, 0], max = [4, 1], ", ""), settings)
    assert drop(result) == pytest.approx(0.12 * 3.5, rel=0.03)
    assert result.results["openings"]["in"]["area"] == pytest.approx(np.sqrt(2), rel=1e-3)


def tube(radius, length=2.0):
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    return loft(np.array([[[x, radius * np.cos(a), radius * np.sin(a)] for a in angles] for x in (0, length)]))


@pytest.mark.parametrize(
    ("mesh", "area"),
    [(tube(0.5), np.pi / 4), (np.concatenate([tube(0.5)[:96], tube(0.2)[:96, ::-1]]), np.pi * 0.21)],
    ids=["a cap and not the nearer wall", "a ring"],
)
def test_a_point_picks_the_end_that_is_meant(tacit, tmp_path, mesh, area):
    (tmp_path / "duct.stl").write_bytes(binary_stl(mesh))
    (tmp_path / "case.toml").write_text(DUCT)
    openings = [FLOW | {"near": [0.2, 0.5, 0]}, PRESSURE | {"near": [0, 2, 0]}]
    lines = tacit("check", "case.toml", *set_options({"opening": openings})).stdout
    assert list(map(float, re.findall(r"opening .* area (.*)", lines))) == pytest.approx([area] * 2, rel=0.01)


def test_an_oscillating_pressure_drives_womersleys_flow(run):
    ends = [PRESSURE | across(0) | {"name": "in", "pressure": "4*sin(2*t)"}, PRESSURE | across(4)]
    result = run(CHANNEL, {"opening": ends, "time": {"end": 12}})
    half_width = np.sqrt(2j / 0.1) / 2
    exact = (1 - np.tanh(half_width) / half_width) / 2j
    assert harmonic(result, "openings.in.flow_rate", 2, 8) == pytest.approx(exact, rel=0.025)


def test_openings_work_with_faces(run):
    inlet = {"boundary.x_min": {"type": "velocity", "velocity": ["6*y*(1 - y)", 0]}}
    results = run(CHANNEL, inlet | {"opening": [WINDKESSEL | across(4)]}).results
    assert results["openings"]["out"]["pressure"] == pytest.approx(23, rel=0.005)
    assert results["faces"]["x_min"]["pressure"] == pytest.approx(23 + 4.8, rel=0.005)
    outlet = {"boundary.x_max": {"type": "pressure", "pressure": 7}}
    results = run(CHANNEL, outlet | {"opening": [FLOW | across(0)]}).results
    assert results["openings"]["in"]["pressure"] == pytest.approx(7 + 4.8, rel=0.005)
    assert results["faces"]["x_max"]["flow_rate"] == pytest.approx(-1, rel=1e-3)


@pytest.mark.parametrize("resistance", [1, 1e3, 1e7])
def test_resistances_share_a_flow_however_high_they_are(run, resistance):
    inlet = FLOW | {"center": [2, 0], "normal": "y", "radius": 0.5}
    outlets = [
        {"name": name, "type": "windkessel", "resistance": share * resistance} | across(x)
        for name, share, x in (("left", 1, 0), ("right", 3, 4))
    ]
    openings = run(CHANNEL, {"opening": [inlet, *outlets]}).results["openings"]
    left, right = openings["left"], openings["right"]
    assert left["pressure"] == pytest.approx(-resistance * left["flow_rate"], rel=1e-3)
    assert right["pressure"] == pytest.approx(-3 * resistance * right["flow_rate"], rel=1e-3)
    assert -left["flow_rate"] - right["flow_rate"] == pytest.approx(1, rel=1e-3)
    assert 0.55 < -left["flow_rate"] < 0.7501


def test_a_windkessel_starts_full_or_from_the_initial_pressure(run):
    settings = {"opening": [FLOW | across(0), WINDKESSEL | across(4) | {"distal_pressure": 5}], "time": {"end": 4}}
    assert run(CHANNEL, settings).history["openings.out.pressure"] == pytest.approx(28, rel=0.005)
    history = run(CHANNEL, settings | {"initial.pressure": 5}).history
    assert history["openings.out.pressure"] == pytest.approx(28 - 20 * np.exp(-history["time"] / 2), rel=0.02)


def test_a_run_is_not_steady_while_a_windkessel_fills(run):
    outlet = WINDKESSEL | across(4) | {"capacitance": 1}
    result = run(CHANNEL, {"opening": [FLOW | across(0), outlet], "initial.pressure": 0, "time.end": 300})
    assert result.summary["converged"]
    assert result.results["openings"]["out"]["pressure"] == pytest.approx(23, rel=2e-4)


def test_a_flow_far_beyond_the_reference_is_doubtful(run):
    settings = {"opening": [FLOW | across(0) | {"flow_rate": 1000}, PRESSURE | across(4)], "time": {"end": 0.01}}
    checks = run(CHANNEL, settings).summary["checks"]
    assert not next(check["passed"] for check in checks if check["name"] == "cells_across_boundary_layer")


def test_a_vessel_is_coarsened_freely(tacit, tmp_path):
    write_duct(tmp_path, "open")
    (tmp_path / "case.toml").write_text(DUCT)
    settings = {"opening": [FLOW | NEAR[0], PRESSURE | NEAR[1]], "domain.cell_size": 0.077}
    tacit("converge", "case.toml", "--output", "study", "--threads", 1, *set_options(settings))
    assert sorted(path.name for path in (tmp_path / "study").glob("spacing=*"))[::2] == ["spacing=1", "spacing=2"]


def test_a_forgotten_inside_and_half_a_mesh_are_refused(tacit, tmp_path):
    ends = {"opening": [FLOW | NEAR[0], PRESSURE | NEAR[1]]}
    write_duct(tmp_path, "open")
    (tmp_path / "case.toml").write_text(DUCT.replace("inside = true, ", ""))
    box = {"domain.min": [-2, -1, -1], "domain.max": [1, 3, 2]}
    assert "inside = true" in tacit("check", "case.toml", *set_options(ends), status=2).stderr
    assert "body.duct.inside is missing" in tacit("check", "case.toml", *set_options(ends | box), status=2).stderr
    walls = tube(0.5)[:96]
    (tmp_path / "duct.stl").write_bytes(binary_stl(walls[walls[..., 2].mean(axis=1) > 0]))
    (tmp_path / "case.toml").write_text(DUCT)
    assert "far from flat" in tacit("check", "case.toml", *set_options(ends), status=2).stderr


def test_flow_rates_that_balance_need_no_pressure(run):
    result = run(CHANNEL, {"opening": [FLOW | across(0), FLOW | across(4) | {"name": "out", "flow_rate": -1}]})
    assert drop(result) == pytest.approx(4.8, rel=0.01)


@pytest.mark.parametrize("refine", [[], [{"level": 1, "min": [3.3, 0], "max": [4, 0.3]}]])
def test_what_curved_walls_and_seams_lose_is_given_back(run, refine):
    post = {"name": "post", "shape": "cylinder", "center": [1.2, 0.45], "radius": 0.25}
    settings = {"opening": [FLOW | across(0), PRESSURE | across(3.9)], "body": [post], "refine": refine}
    assert run(CHANNEL, settings).results["openings"]["out"]["flow_rate"] == pytest.approx(-1, rel=1e-4)


@pytest.mark.parametrize("turn", [0, 25])
def test_eddies_and_backflow_pass_at_a_reynolds_number_of_5000(run, turn):
    """The jet past a step leaves at one side of the outlet while fluid enters at the other, and then all turns back."""
    settings = {
        "constants.turn": turn,
        "fluid.viscosity": 2e-4,
        "opening.inlet.flow_rate": "0.3 + 0.7*sin(t/4)",
        "reference.velocity": 2,
        "time": {"end": 50},
        "domain.cell_size": 0.05,
    }
    history = run(Path(__file__).parents[3] / "validation/cases/tee.toml", settings).history
    assert history["openings.branch.flow_rate"].max() > 0.1
    assert history["kinetic_energy"].max() < 1.5
    assert np.abs(history["openings.main.pressure"]).mean() < 0.01


def test_the_time_step_allows_for_the_jet_through_a_stenosis(run):
    sides = [(-1, 0.42), (0.58, 2)]
    plates = [
        {"name": f"p{n}", "shape": "box", "min": [1, low], "max": [1.3, high]} for n, (low, high) in enumerate(sides)
    ]
    settings = {"domain.cell_size": 0.02, "fluid.viscosity": 0.02, "time": {"end": 3}, "body": plates}
    checks = run(CHANNEL, settings | {"opening": [FLOW | across(0), PRESSURE | across(4)]}).summary["checks"]
    assert 0.1 < next(check["value"] for check in checks if check["name"] == "mach_number") < 0.2


@pytest.mark.parametrize("settings", [{}, {"refine": [{"level": 1, "min": [11, 9, 0], "max": [13, 13, 4]}]}])
def test_ranks_threads_and_a_resume_change_no_bit(run, tacit, settings):
    whole = run(AWKWARD, settings | {"output.history_every": 0.1, "output.average_from": 1})
    settings = settings | {"output.history_every": 0.1, "output.average_from": 1}
    shuffled = {"execution.order": "shuffled", "domain.block_cells": 9}
    assert outcome(run(AWKWARD, settings | shuffled, ranks=3, threads=2)) == outcome(whole)
    for steps in (64, 125):
        part = run(AWKWARD, settings | {"time.steps": steps})
        tacit("run", AWKWARD, "--output", part.folder, "--resume", "--threads", 1, *set_options(settings), ranks=2)
        assert outcome(part)[:2] == outcome(whole)[:2]


def test_the_gpu_path_agrees(run):
    emulated = PROGRAM.with_name("tacit_emulated")
    cpu, gpu = run(AWKWARD), run(AWKWARD, program=emulated, ranks=2)
    assert gpu.summary["performance"]["device"] == "gpu"
    assert gpu.summary["state_hash"] == cpu.summary["state_hash"]
    assert gpu.results["openings"] == cpu.results["openings"]


def test_check_lists_the_holes_and_says_which_are_walls(tacit):
    inlet = FLOW | {"near": [-0.016, 0, 0], "flow_rate": 1e-6}
    settings = {"opening": [inlet, PRESSURE | {"near": [0.018, 0.009, 0.002]}]}
    done = tacit("check", EXAMPLES / "artery.toml", *set_options(settings))
    holes = [re.findall(r"-?\d[\d.e-]*", line) for line in done.stdout.splitlines() if line.startswith("  hole")]
    assert len(holes) == 3
    *place, area = map(float, holes[0])
    assert place == pytest.approx([-0.016, 0, 0, -1, 0, 0], abs=2e-5)
    assert area == pytest.approx(np.pi * 0.0032**2, rel=0.02)
    assert re.search(r"1 hole that no opening names, and it is a wall: centre \(0\.01\d*, -0\.00", done.stderr)


@pytest.mark.parametrize(
    ("openings", "message"),
    [
        ([FLOW | across(7), PRESSURE | across(4)], "touches no fluid at (7, 0.5)"),
        ([FLOW | across(0), FLOW | across(4) | {"name": "out", "flow_rate": -0.9}], "net inflow of 0.1 at t = 0"),
        ([FLOW | across(0), PRESSURE | across(0)], 'lies on the opening "in"'),
        ([FLOW, PRESSURE | across(4)], "names no place"),
        ([FLOW | {"near": [0, 0]}], "names a part of a mesh, but the case has none"),
        ([FLOW | across(0) | {"flow_rate": "sqrt(1 - t)"}, PRESSURE | across(4)], "has no value at t = 1.0"),
        ([FLOW | across(0), WINDKESSEL | across(4) | {"resistance": -1}], "opening.out.resistance = -1"),
        ([FLOW | across(0), PRESSURE | across(4) | {"flow_rate": 1}], "flow_rate = 1"),
        ([FLOW | across(0) | {"radius": 0.001}, PRESSURE | across(4)], "is less than half a cell"),
    ],
)
def test_bad_openings_are_refused(tacit, tmp_path, openings, message):
    (tmp_path / "case.toml").write_text(CHANNEL)
    assert message in tacit("run", "case.toml", *set_options({"opening": openings}), status=2).stderr


def test_a_blocked_way_and_a_wrong_patch_are_refused_on_all_ranks(tacit, tmp_path):
    (tmp_path / "case.toml").write_text(DUCT)
    write_duct(tmp_path, "named")
    openings = {"opening": [FLOW | {"patch": "inlet"}, PRESSURE | {"patch": "outlte"}]}
    assert "outlet" in tacit("run", "case.toml", *set_options(openings), status=2, ranks=2).stderr
    (tmp_path / "case.toml").write_text(CHANNEL)
    dam = {"name": "dam", "shape": "box", "min": [2, -1], "max": [2.2, 2]}
    blocked = {"opening": [FLOW | across(0), PRESSURE | across(4)], "body": [dam]}
    assert (
        "has no path to another opening" in tacit("run", "case.toml", *set_options(blocked), status=2, ranks=2).stderr
    )
