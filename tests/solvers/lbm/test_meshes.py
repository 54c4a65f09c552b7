"""Bodies from STL files, and the checks of the geometry, through the program."""

import gzip
import re

import h5py
import numpy as np
import pytest

from examples.meshes.generate import binary_stl, icosphere, loft
from validation.program import EXAMPLES, set_options
from validation.runner import Run

CASE = """\
solver = "lbm"
domain = {min = [-1.2, -1.2, -1.2], max = [1.2, 1.2, 1.2], cell_size = 0.1}
fluid.viscosity = 0.1
reference = {velocity = 1, length = 1}
time.steps = 30

[[body]]
name = "part"
shape = "stl"
file = "part.stl"
"""
STREAM = {
    "boundary.x_min": {"type": "velocity", "velocity": [1, 0, 0]},
    "boundary.x_max": {"type": "pressure"},
}
DRIVEN = {"domain.periodic": ["x", "y"], "fluid.acceleration": [1, 0, 0]}
BALL = 0.6 * icosphere(2)


def cuboid(low, high):
    (x0, y0, z0), (x1, y1, z1) = low, high
    return loft(np.array([[[x, y0, z0], [x, y1, z0], [x, y1, z1], [x, y0, z1]] for x in (x0, x1)], float))


def text_stl(mesh):
    corners = ("".join(f"  VERTEX {x:.6e} {y:.6e} {z:.6e}\r\n" for x, y, z in triangle) for triangle in mesh)
    facets = "".join(f"FACET NORMAL 0 0 0\r\n OUTER LOOP\r\n{lines} ENDLOOP\r\nENDFACET\r\n" for lines in corners)
    return f"\ufeff SOLID\tmy part\r\n{facets}END SOLID\r\n".encode()


PLATE = cuboid([0.06, -2, -2], [0.09, 2, 2])  # 0.3 cells thick, between two layers of centres


@pytest.fixture
def case(tmp_path):
    def write(mesh):
        (tmp_path / "part.stl").write_bytes(mesh if isinstance(mesh, bytes) else binary_stl(mesh, b"solid part"))
        (tmp_path / "part.toml").write_text(CASE)
        return tmp_path / "part.toml"

    return write


@pytest.fixture
def check(tacit, case):
    def call(mesh, settings=None, *options, **how):
        return tacit("check", case(mesh).name, *set_options(settings or {}), *options, **how)

    return call


def volumes(done):
    return [float(number) for number in re.search(r"volume (\S+); voxel volume (\S+),", done.stdout).groups()]


@pytest.mark.parametrize("shift", [0, 0.05], ids=["between centres", "on centres"])
def test_a_cube_keeps_its_volume_as_it_turns(check, shift):
    cube = cuboid([-7.3] * 3, [7.3] * 3)
    for angles, tolerance in (([0, 0, 0], 1e-9), ([90, 0, 90], 1e-9), ([0, 0, 30], 0.02)):
        placement = {"scale": "0.7/7.3", "rotate": angles, "translate": [shift] * 3}
        mesh, voxels = volumes(check(cube, {f"body.part.{key}": value for key, value in placement.items()}))
        assert mesh == pytest.approx(1.4**3, rel=1e-6)
        assert voxels == pytest.approx(1.4**3, rel=tolerance)


def test_a_mesh_is_scaled_then_turned_about_x_y_and_z_then_moved(check):
    placement = {"scale": [0.1, 0.2, -0.3], "rotate": [90, 90, 180], "translate": [0.1, 0, -0.5]}
    text = check(cuboid([0, 0, 0], [1, 2, 3]), {f"body.part.{key}": value for key, value in placement.items()}).stdout
    assert "part: 12 triangles, 0 open edges" in text
    assert "size 0.4 x 0.9 x 0.1, from (-0.3, -0.9, -0.6) to (0.1, 0, -0.5)" in text


def test_a_sphere_with_a_hole_leaves_no_solid_cell_outside_it(check, tmp_path):
    mesh = icosphere(2)
    mesh = mesh[mesh.mean(axis=1) @ [-0.8, 0.6, 0] < 0.85]
    mesh[::3] = mesh[::3, ::-1]
    done = check(text_stl(mesh), {}, "--voxels", "cells.hdf", ranks=2)
    assert re.search(r" [1-9]\d* open edges", done.stdout)
    with h5py.File(tmp_path / "cells.hdf") as file:
        radius = np.linalg.norm(np.meshgrid(file["z"], file["y"], file["x"], indexing="ij"), axis=0)
        solid = file["solid"][:] == 1
    assert radius[solid].max() < 1
    assert solid[radius < 0.7].all()
    assert volumes(done)[1] == pytest.approx(solid.sum() * 0.1**3)


def test_a_plate_thinner_than_a_cell_lets_nothing_through(run, case):
    settings = {"domain.periodic": ["y", "z"], "time.steps": 60, "initial.pressure": "5*(x < -1.2)"}
    settings |= {"boundary.x_min": {"type": "pressure", "pressure": 5}, "boundary.x_max": {"type": "pressure"}}
    slanted = settings | {"domain.periodic": [], "body.part.rotate": [0, 10, 15]}
    for result in (run(case(PLATE), settings), run(case(PLATE), slanted)):
        speed = np.linalg.norm(result.field("velocity"), axis=-1)
        assert speed[:, :, :6].max() > 0.01
        assert speed[:, :, 19:].max() == 0


def test_a_fine_mesh_of_a_sphere_has_the_drag_of_the_sphere(run, case):
    centre = [1.1, 0.03, 0.2]  # across a periodic face
    mesh = run(case(0.6 * icosphere(4)), DRIVEN | {"body.part.translate": centre})
    exact = run(CASE.replace('"stl"\nfile = "part.stl"', f'"sphere"\ncenter = {centre}\nradius = 0.6'), DRIVEN)
    assert mesh.results["bodies"]["part"]["force"][0] == pytest.approx(
        exact.results["bodies"]["part"]["force"][0], 3e-3
    )


def test_ranks_and_blocks_change_no_bit(run, case):
    path = case(np.concatenate([BALL[20:] + [1, 1, 0], cuboid([-0.55, -0.45, -2], [-0.52, 0.35, 0.25])]))
    alone, shared = run(path, DRIVEN), run(path, DRIVEN | {"domain.block_cells": [8, 6, 12]}, ranks=3)
    assert alone.summary["state_hash"] == shared.summary["state_hash"]


def test_a_resume_is_refused_once_the_mesh_has_changed(tacit, case, tmp_path):
    resume = ["run", "part.toml", "--resume", "--threads=1", "--set", "time.steps=40"]
    tacit("run", case(BALL), "--threads=1")
    case(1.01 * BALL)
    assert "part.stl: the file has changed since" in tacit(*resume, status=2).stderr
    case(BALL)
    assert "body.part.scale = 1.01 differs" in tacit(*resume, "--set", "body.part.scale=1.01", status=2).stderr
    tacit(*resume)
    assert Run(tmp_path / "part.out").summary["steps"] == 40


def terrain(height, reach):
    """Faces up."""
    x, y = np.meshgrid(*2 * [np.linspace(-reach, reach, 25)], indexing="ij")
    grid = np.stack([x, y, height(x, y)], axis=-1)
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.concatenate([np.stack(corners, axis=2).reshape(-1, 3, 3) for corners in ((a, b, c), (a, c, d))])


def inverted(mesh):
    return mesh[:, ::-1]


def two_sided(mesh):
    return np.concatenate([mesh, inverted(mesh)])


def with_count(stl, count):
    return stl[:80] + count.to_bytes(4, "little") + stl[84:]


HALF = cuboid([0, 0, 0], [0.5, 1, 1])
CUBE = binary_stl(cuboid([0, 0, 0], [1, 1, 1]))
FIN = np.array([[[0, 0, 0], [0, 1, 0], [-0.5, 0.5, 0]]])
QUARTERS = [HALF * [x, y / 2, 1] for x in (1, -1) for y in (1, -1)]
UNIT_VOLUMES = {
    "mirrored half": np.concatenate([HALF, HALF * [-1, 1, 1]]),
    "mirrored quarters": np.concatenate(QUARTERS),
    "shuffled quarters": np.random.default_rng(3).permutation(np.concatenate(QUARTERS)),
    "touching": np.concatenate([HALF, HALF - [0.5, 0, 0]]),
    "touching, one inside out": np.concatenate([HALF, inverted(HALF - [0.5, 0, 0])]),
    "two-sided": two_sided(HALF * [2, 1, 1]),
    "two-sided and shuffled": np.random.default_rng(4).permutation(two_sided(HALF * [2, 1, 1])),
    "partly two-sided": np.concatenate([HALF, inverted(HALF[:5])]) * [2, 1, 1],
    "two-sided with a fin": two_sided(np.concatenate([HALF * [2, 1, 1], FIN])),
    "two-sided halves": two_sided(np.concatenate([HALF, HALF * [-1, 1, 1]])),
    "gzip": gzip.compress(CUBE),
    "count of zero": with_count(CUBE, 0),
    "count too low": with_count(CUBE, 5),
    "count of corners": with_count(CUBE, 3 * (len(CUBE) - 84) // 50),
    "padded": CUBE.ljust(4096, b"\0"),
    "padded, count of zero": with_count(CUBE, 0).ljust(4096, b"\x1a"),
    "trailer of text": CUBE + b"endsolid part, exported by a program with a long name\r\n" * 9,
    "trailer of noise": CUBE + np.random.default_rng(5).bytes(3000),
    "no last attribute": CUBE[:-2],
}


@pytest.mark.parametrize("mesh", UNIT_VOLUMES.values(), ids=UNIT_VOLUMES)
def test_files_as_programs_save_them_hold_the_clean_solid(check, mesh):
    assert volumes(check(mesh)) == pytest.approx([1, 1])


GROUNDS = {
    "valley": lambda x, y: 0.4 * np.abs(x) - 0.24,
    "ridge": lambda x, y: 0.24 - 0.4 * np.abs(y),
    "waves": lambda x, y: 0.3 * np.sin(np.pi * x / 1.2),
    "saddle": lambda x, y: 0.3 * x * y,
}


@pytest.mark.parametrize("height", GROUNDS.values(), ids=GROUNDS)
@pytest.mark.parametrize(
    ("reach", "settings"),
    [(1.2, {}), (1.2, {"domain.periodic": ["y"]}), (2.4, {}), (2.4, {"body.part.rotate": [-90, 0, 0]})],
)
def test_the_solid_is_behind_a_ground(check, height, reach, settings):
    """Each ground has a mean height of -0.4 over the box."""
    ground = terrain(height, reach) - [0, 0, 0.4]
    assert volumes(check(ground, settings))[1] == pytest.approx(2.4**2 * 0.8, rel=0.02)


def test_an_inlet_that_touches_no_fluid_is_refused(check):
    done = check(cuboid([-2, -2, -2], [-0.9, 2, 2]), STREAM, status=2)
    assert re.search("boundary.x_min .*no fluid", done.stderr)


GOOD = binary_stl(BALL)
NAN = np.float32("nan").tobytes()
SPIN = "body.part.angular_velocity"
BAD = {
    "missing": (GOOD, {"body.part.file": "other.stl"}, r"other.stl.* cannot be read"),
    "empty": (b"", {}, "part.stl: the file is empty"),
    "cut short": (GOOD[:1000], {}, "says 320 triangles, but .* hold 18, so it is cut short"),
    "false count": (GOOD[:80] + b"\xff" * 4 + GOOD[84:-50], {}, "says 4294967295 triangles"),
    "cut between facets": (GOOD[:-500], {}, "says 320 triangles, but .* hold 310"),
    "gzip cut short": (gzip.compress(GOOD)[:900], {}, "gzip file that is cut short"),
    "noise": (bytes(84) + np.random.default_rng(1).bytes(5000), {}, "damaged or no STL file"),
    "nan": (GOOD[:150] + NAN + GOOD[154:], {}, "triangle 2, at byte 134, .* NaN"),
    "nan in text": (text_stl(BALL[:1] * [1, np.nan, 1]), {}, r'part.stl:4: "nan" stands where a finite coordinate'),
    "text cut short": (text_stl(BALL)[:500], {}, r"part.stl:\d+: the file is cut short"),
    "another format": (b"# Blender\nv 0 0 0\n", {}, "no STL file"),
    "swallows": (1000 * BALL, {}, r"leaves no fluid; the mesh measures 1200 x .*scale = 0.001"),
    "misses": (1000 * (BALL + 1), {}, r"would not notice it; .*scale = 0.001"),
    "wraps": (1000 * BALL, DRIVEN, r"periodic box too many times; .*scale = 0.001"),
    "flat": (GOOD, {"domain.min": [-1, -1], "domain.max": [1, 1]}, "needs a box of three dimensions"),
    "blocked": (PLATE, STREAM, "boundary.x_min is an inlet with no path to an outlet"),
    "too fast": (GOOD, {SPIN: [0, 20, 0], "lattice.velocity": 0.05}, r"angular_velocity .* reaches 12,"),
}


@pytest.mark.parametrize(("mesh", "settings", "words"), BAD.values(), ids=BAD)
def test_bad_input_names_its_cause(check, mesh, settings, words):
    assert re.fullmatch(rf"error: .*{words}.*\n", check(mesh, settings, status=2).stderr)


def test_a_blocked_case_still_shows_its_voxels_and_complains_once(check, tmp_path):
    done = check(PLATE, STREAM, "--voxels", "cells.hdf", ranks=2, status=2)
    assert done.stderr.count("no path to an outlet") == 1
    with h5py.File(tmp_path / "cells.hdf") as file:
        assert np.flatnonzero(file["beside_wall"][5, 5]).tolist() == [12, 13]


def test_a_gap_of_one_cell_is_a_path_and_a_round_mesh_may_spin(check):
    assert check(cuboid([0.06, -1.1, -2], [0.09, 2, 2]), STREAM).stderr == ""
    assert check(BALL + 0.2, {SPIN: [1, 1, 0]}).stderr == ""


def test_a_cavity_is_a_sealed_pocket(check):
    done = check(np.concatenate([BALL, cuboid([-0.1] * 3, [0.1, 0.1, 0.2])]), STREAM)
    assert "seals off 1 pocket of fluid with 12 cells at (-0.05, -0.05, -0.05)" in done.stderr


def test_examples_bring_their_meshes_and_replace_none(tacit, tmp_path):
    tacit("init", "packed-bed")
    assert [path.name for path in (tmp_path / "meshes").iterdir()] == ["bed.stl"]
    assert (tmp_path / "meshes/bed.stl").read_bytes() == (EXAMPLES / "meshes/bed.stl").read_bytes()
    (tmp_path / "meshes/branch.stl").write_text("mine")
    tacit("init", "branching-pipe", status=2)
    assert not (tmp_path / "branching-pipe.toml").exists()
