import json
import shutil
from pathlib import Path

import pytest

from tests.run.cases import contents
from validation.lbm import relative_norm
from validation.program import EXAMPLES, set_options
from validation.runner import Run

TESTS = Path(__file__).parents[1]
AWKWARD = TESTS / "cases/awkward-3d.toml"


@pytest.fixture
def resume(tacit, tmp_path):
    def call(case, settings=None, threads=1, **how):
        done = tacit(
            "run", case, "--resume", "--output=out", f"--threads={threads}", *set_options(settings or {}), **how
        )
        return Run(tmp_path / "out"), done

    return call


def outcome(result):
    return result.summary["state_hash"], result.results, (result.folder / "history.csv").read_text()


@pytest.mark.parametrize("precision", ["f64", "f32", "f16"])
def test_resuming_on_other_ranks_threads_and_blocks_equals_an_unbroken_run(run, resume, precision):
    settings = {
        "execution.precision": precision,
        "output.average_from": 3,
        "time.steady": 1e-9,
        "reference.length": 0.3,
    }
    for steps, ranks, threads, blocks in ((7, 1, 1, 100), (20, 3, 1, 11), (33, 2, 2, 20), (90, 1, 2, 100)):
        result, _ = resume(
            AWKWARD, settings | {"time.steps": steps, "domain.block_cells": blocks}, threads, ranks=ranks
        )
    assert outcome(result) == outcome(run(AWKWARD, settings | {"time.steps": 90}))
    assert [path.stem[-2:] for path in sorted((result.folder / "checkpoints").iterdir())] == ["33", "90"]


def test_a_job_that_hits_its_wall_limit_again_and_again_gets_there(run, resume):
    case = EXAMPLES / "channel.toml"
    settings = {"time.steady": 0.2, "output.fields_every": 0.5, "output.average_from": 0}
    unbroken = run(case, settings)
    for _ in range(4):
        result, done = resume(case, settings | {"time.wall_limit": 1e-6, "checkpoint.every_steps": 5}, status=3)
        assert (result.summary["status"], "--resume" in done.stdout) == ("stopped", True)
        assert (result.folder / "report.html").exists()
    resume(case, settings | {"time.steps": 700})
    result, _ = resume(case, settings)
    assert result.summary["converged"]
    assert (result.summary["state_hash"], result.results) == (unbroken.summary["state_hash"], unbroken.results)
    series = json.loads((result.folder / "fields/flow.hdf.series").read_text())["files"]
    assert [entry["name"] for entry in series] == [path.name for path in result.snapshots]


def test_a_finished_run_is_left_alone(resume, small_case):
    result, _ = resume(small_case, {"checkpoint.at_end": False})
    before = contents(result.folder)
    for settings in ({"checkpoint.at_end": False}, {"execution.overlap": False}):
        assert "finished already" in resume(small_case, settings, ranks=2)[1].stdout
    assert contents(result.folder) == before


def test_a_run_killed_after_its_last_checkpoint_gets_its_results(resume, small_case):
    result, _ = resume(small_case)
    expected = outcome(result)
    (result.folder / "summary.json").unlink()
    assert outcome(resume(small_case)[0]) == expected


def test_defaults_keep_the_values_of_the_first_start(run, resume, small_case):
    resume(small_case, {"time.steps": 2000})
    result, _ = resume(small_case, {"time.steps": 5000})
    step = result.summary["time"] / 5000
    as_at_first = {"time.steps": 5000, "output.history_every": 2 * step, "output.average_from": 1000 * step}
    assert outcome(result) == outcome(run(small_case, as_at_first))


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("domain.cell_size", 0.125),
        ("domain.max", [3, 1]),
        ("domain.periodic", ["x"]),
        ("lattice.velocity", 0.04),
        ("body.post.radius", 0.21),
        ("probe.wake.at", [1.6, 0.5]),
        ("output.average_from", 0.01),
    ],
)
def test_a_change_that_the_state_cannot_bear_is_refused_by_name(resume, small_case, key, value):
    result, _ = resume(small_case, {"time.steps": 20, "output.average_from": 0.02})
    before = contents(result.folder)
    _, done = resume(small_case, {key: value}, status=2, ranks=2)
    assert done.stderr.count(f"{key} = ") == 1
    assert contents(result.folder) == before


def test_a_steady_flow_whose_physics_changed_goes_on_once_its_end_is_raised(resume):
    case = EXAMPLES / "channel.toml"
    before = resume(case, {"time.steady": 1e-4})[0].results["mean_velocity"][0]
    changed = {"time.steady": 1e-4, "fluid.viscosity": 0.2}
    assert "fluid.viscosity = 0.1" in resume(case, changed, status=2)[1].stderr
    after = resume(case, changed | {"time.end": 1000})[0].results["mean_velocity"][0]
    assert after == pytest.approx(before / 2, rel=1e-3)


def test_viscosity_and_precision_may_change(resume, small_case):
    resume(small_case)
    result, done = resume(small_case, {"time.steps": 50, "fluid.viscosity": 0.04, "execution.precision": "f32"})
    assert "Resuming at step 40" in done.stderr
    assert result.summary["steps"] == 50


def test_a_pressure_face_may_become_an_outflow_and_trt_cumulant(resume, small_case):
    stream = {"boundary.x_min": {"type": "velocity", "velocity": [0.5, 0]}, "boundary.x_max.type": "pressure"}
    before = resume(small_case, stream)[0].results["mean_velocity"][0]
    changes = {"boundary.x_max.type": "outflow", "lattice.collision": "cumulant", "time.steps": 42}
    assert resume(small_case, stream | changes)[0].results["mean_velocity"][0] == pytest.approx(before, rel=0.1)


@pytest.mark.parametrize("stored", sorted((TESTS / "data").glob("lbm-*")), ids=lambda path: path.name)
def test_what_each_format_version_stored_still_opens(tacit, run, resume, tmp_path, stored):
    shutil.copytree(stored, tmp_path / "out")
    case = stored / "case.toml"
    velocity = "level1/velocity" if "refined" in stored.name else "velocity"
    tacit("report", "out")
    assert "data:image/png" in (tmp_path / "out/report.html").read_text()

    # The walls were of another kind then, so an unbroken run is only close.
    result, done = resume(case, {"time.steps": 30})
    unbroken = run(case, {"time.steps": 30, "lattice.velocity": 0.05, "lattice.collision": "trt"})
    assert "Resuming at step 11" in done.stderr
    former = {"lattice.velocity": "0.05", "lattice.collision": '"trt"', "lattice.wall_model": '"none"'}
    assert result.summary["choices"] == former
    assert result.summary["time"] == unbroken.summary["time"]
    assert relative_norm(result.field(velocity), unbroken.field(velocity)) < 0.05
    earlier = Run(stored).history["post.force_x"][:-1]
    assert (result.history["post.force_x"][: len(earlier)] == earlier).all()
    mean = unbroken.results["bodies"]["post"]["mean_drag_coefficient"]
    assert result.results["bodies"]["post"]["mean_drag_coefficient"] == pytest.approx(mean, rel=0.05)


def test_a_level_of_pressure_in_a_stored_state_is_not_counted_twice(run, resume, tmp_path):
    stored = TESTS / "data/lbm-outflow-1"
    shutil.copytree(stored, tmp_path / "out")
    case = stored / "case.toml"
    before = Run(stored).results["probes"]["wake"]["pressure"]
    assert resume(case, {"time.steps": 12})[0].results["probes"]["wake"]["pressure"] == pytest.approx(before, abs=0.01)
    settled = {"time.steps": 3000, "lattice.velocity": 0.05}
    assert resume(case, settled)[0].field("pressure") == pytest.approx(run(case, settled).field("pressure"), abs=1e-6)
