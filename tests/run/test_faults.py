"""Signals, damaged files and full disks."""

import contextlib
import os
import signal
import subprocess

import h5py
import pytest

from tests.run.processes import outcome, ranks_of, running, saved_step, wait_until
from validation.program import EXAMPLES, PROGRAM, set_options
from validation.runner import Run

CASE = EXAMPLES / "cylinder.toml"
SETTINGS = {"domain.cell_size": 0.01, "fluid.viscosity": 0.002, "output.fields_every": 0.1, "output.average_from": 0.05}


def arguments(settings):
    return [
        "run",
        str(CASE),
        "--output=out",
        "--resume",
        "--device=cpu",
        "--threads=1",
        *set_options(SETTINGS | settings),
    ]


@pytest.fixture
def start(tmp_path):
    """Starts a run that would take hours, and sees that it ends with the test."""
    with contextlib.ExitStack() as started:
        yield lambda settings, ranks=1: started.enter_context(
            running(arguments({"time.end": 1e5} | settings), tmp_path, ranks)
        )


def assert_ends_as_if_unbroken(tacit, run, folder, steps):
    done = tacit(*arguments({"time.steps": steps}))
    assert outcome(Run(folder)) == outcome(run(CASE, SETTINGS | {"time.steps": steps}))
    return done


@pytest.mark.parametrize(
    ("number", "ranks"),
    [(signal.SIGTERM, 1), (signal.SIGINT, 1), (signal.SIGUSR1, 2), (signal.SIGUSR2, 1), (signal.SIGXCPU, 1)],
)
def test_a_signal_to_one_rank_stops_the_run_with_a_checkpoint(start, tacit, run, tmp_path, number, ranks):
    folder = tmp_path / "out"
    process = start({}, ranks)
    wait_until((folder / "history.csv").exists, process)
    os.kill(ranks_of(process)[-1], number)
    assert process.wait(60) == 3
    summary = Run(folder).summary
    assert (summary["status"], summary["stopped_by"], summary["steps"]) == ("stopped", number.name, saved_step(folder))
    assert_ends_as_if_unbroken(tacit, run, folder, summary["steps"] + 50)


def flip_a_bit(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 4
    path.write_bytes(data)


def offset_within(path, dataset):
    with h5py.File(path) as file:
        return file[dataset].id.get_offset() + file[dataset].id.get_storage_size() // 2


DAMAGE = {
    "truncated": lambda path: os.truncate(path, path.stat().st_size // 2),
    "empty": lambda path: os.truncate(path, 0),
    "state": lambda path: flip_a_bit(path, offset_within(path, "population_05")),
    "notes": lambda path: flip_a_bit(path, offset_within(path, "notes")),
    "header": lambda path: flip_a_bit(path, 100),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_checkpoint_is_named_and_the_one_before_is_used(tacit, run, tmp_path, damage):
    tacit(*arguments({"time.steps": 200, "checkpoint.every_steps": 50}))
    newest = max((tmp_path / "out/checkpoints").iterdir())
    DAMAGE[damage](newest)
    done = tacit(*arguments({"time.steps": 400}), ranks=3)
    assert done.stderr.count(f"{newest.name}: the checkpoint is damaged") == 1
    assert "Resuming at step 150," in done.stderr
    assert_ends_as_if_unbroken(tacit, run, tmp_path / "out", 400)


def test_with_no_sound_checkpoint_nothing_is_overwritten(tacit, tmp_path):
    tacit(*arguments({"time.steps": 20}))
    DAMAGE["state"](max((tmp_path / "out/checkpoints").iterdir()))
    assert "--force" in tacit(*arguments({"time.steps": 40}), status=2).stderr
    assert Run(tmp_path / "out").summary["steps"] == 20


def test_a_later_format_is_refused(tacit, tmp_path):
    tacit(*arguments({"time.steps": 20}))
    with h5py.File(max((tmp_path / "out/checkpoints").iterdir()), "r+") as file:
        file.attrs["format_version"] = [2, 0]
    assert "upgrade Tacit" in tacit(*arguments({"time.steps": 40}), status=2).stderr


@pytest.mark.usefixtures("open_mpi")  # MPICH's own files of shared memory exceed the limit
@pytest.mark.parametrize("ranks", [1, 2])
def test_a_write_that_fails_half_way_leaves_the_last_checkpoint_whole(tacit, run, tmp_path, ranks):
    tacit(*arguments({"time.steps": 200}))
    limited = ["--fsize=500000", PROGRAM, *arguments({"time.steps": 230, "output.fields_every": 0})]
    done = tacit(
        *limited,
        program="prlimit",
        ranks=ranks,
        status=1,
        env={"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"} if ranks > 1 else {},
    )
    assert "230.hdf: cannot write" in done.stderr
    assert "Resuming at step 200," in assert_ends_as_if_unbroken(tacit, run, tmp_path / "out", 400).stderr


def test_a_full_disk_is_told_and_leaves_the_last_checkpoint_whole(tacit, tmp_path):
    private = ["--map-root-user", "--mount"]
    if subprocess.run(["unshare", *private, "true"]).returncode != 0:
        pytest.skip("needs the right to make a mount namespace")
    (tmp_path / "out").mkdir()
    script = """
        mount -t tmpfs -o size=1200k tmpfs out
        "$@" --set time.steps=10 || exit 9
        "$@" --set time.steps=20; [ $? = 1 ] || exit 9
        mount -o remount,size=9m out
        "$@" --set time.steps=20
    """
    done = tacit(*private, "sh", "-c", script, "sh", PROGRAM, *arguments({"output.fields_every": 0}), program="unshare")
    assert "the disk is full" in done.stderr
    assert done.stderr.count("Resuming at step 10,") == 2


def test_a_second_run_on_the_same_folder_is_refused(start, tacit, tmp_path):
    process = start({})
    wait_until((tmp_path / "out/history.csv").exists, process)
    for mode in ("--resume", "--force"):
        assert "in use by another run" in tacit("run", CASE, "--output=out", mode, status=2).stderr
    tacit("report", "out")
    assert process.poll() is None
