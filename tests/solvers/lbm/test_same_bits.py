"""Ranks, threads, blocks, overlap and the order of tasks must not change a bit of the state or of the results."""

from pathlib import Path

import pytest

from tests.solvers.lbm.bits import outcome

CASES = Path(__file__).parents[2] / "cases"
SERIAL = {"execution.order": "serial"}
SHUFFLED = {"execution.order": "shuffled"}
SCHEDULES = [  # ranks, threads, settings
    (1, 2, {}),
    (1, 1, SHUFFLED | {"execution.cache_bytes": 4e5}),
    (1, 2, {"domain.block_cells": 16}),
    (1, 1, SHUFFLED | {"domain.block_cells": 5}),
    (2, 1, {}),
    (2, 2, {"execution.overlap": False}),
    (2, 1, SHUFFLED | {"execution.seed": 2}),
    (3, 2, {"domain.block_cells": 18}),
    (3, 1, SHUFFLED | {"domain.block_cells": 16, "execution.seed": 3}),
    (4, 1, {}),
    (4, 1, {"domain.block_cells": 7, "execution.overlap": False}),
    (4, 1, {"domain.block_cells": 1000}),
]


@pytest.mark.parametrize(
    ("case", "settings"),
    [
        ("awkward-3d", {}),
        ("awkward-3d", {"time.steps": 22, "lattice.stencil": "D3Q27", "execution.precision": "f32"}),
        ("awkward-refined", {}),
        ("awkward-2d", {"refine": [{"level": 3, "body": "disc", "distance": 2}], "time.steps": 7}),
        ("awkward-2d", {"time.steps": 51, "lattice.collision": "srt", "execution.precision": "f32"}),
    ],
)
def test_schedules_agree(run, case, settings):
    path = CASES / f"{case}.toml"
    expected = outcome(run(path, settings | SERIAL))
    for ranks, threads, schedule in SCHEDULES:
        assert outcome(run(path, settings | schedule, ranks=ranks, threads=threads)) == expected, (ranks, schedule)


@pytest.mark.parametrize("kind", ["slip", "pressure"])
def test_edges_between_open_faces_agree_with_blocks_of_one_cell(run, kind):
    case = """
        solver = "lbm"
        domain = {min = [0, 0, 0], max = [5, 4, 3], cell_size = 1}
        fluid.viscosity = 0.1
        reference = {velocity = 0.05, length = 1}
        initial.velocity = ["0.01*sin(x + y)", "0.01*cos(z)", "0.001*x"]
        time.steps = 9
    """
    faces = {f"boundary.{face}.type": kind for face in ("x_min", "y_min", "y_max", "z_min")}
    faces |= {"boundary.x_max.type": "pressure", "boundary.z_max.type": "slip", "lattice.stencil": "D3Q27"}
    assert outcome(run(case, faces | SHUFFLED | {"domain.block_cells": 1}, ranks=5)) == outcome(run(case, faces))


def test_more_ranks_than_cells(run):
    case = """
        solver = "lbm"
        domain = {min = [0, 0], max = [2, 2], cell_size = 1, periodic = ["x"]}
        fluid = {viscosity = 0.1, acceleration = [1e-4, 0]}
        reference = {velocity = 0.05, length = 1}
        time.steps = 7
    """
    one, many = run(case), run(case, ranks=6)
    assert outcome(many) == outcome(one)
    assert (many.field("velocity") == one.field("velocity")).all()


def test_the_hash_tells_states_apart(run, small_case):
    variants = [{}, {"time.steps": 41}, {"fluid.viscosity": 0.05 + 1e-13}]
    assert len({run(small_case, settings).summary["state_hash"] for settings in variants}) == 3
