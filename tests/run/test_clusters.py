"""What a cluster's file system and launcher see of a run. strace shows the calls, and makes some of them fail."""

import re
import shutil
import subprocess
from collections import Counter

import h5py
import pytest

from tests.run.cases import contents
from validation.collectives import vcluster
from validation.program import PROGRAM, ROOT, environment, launcher, set_options
from validation.runner import Run

CASES = ROOT / "tests/cases"
READS = "read,pread64,readv,preadv"
WRITES = "write,pwrite64,writev,pwritev"


def resuming(case, settings):
    return [PROGRAM, "run", case, "--output=out", "--resume", "--threads=1", *set_options(settings)]


@pytest.fixture
def file_calls(tacit, tmp_path):
    """Runs on some ranks, and gives each rank's calls to the system."""

    def call(case, settings, ranks):
        shutil.rmtree(tmp_path / "calls", ignore_errors=True)
        (tmp_path / "calls").mkdir()
        options = ["-ff", "--seccomp-bpf", "-y", "-s0", "-ocalls/of", f"-etrace={READS},{WRITES},fsync,statfs"]
        tacit(*options, *resuming(case, settings), program="strace", ranks=ranks)
        return [path.read_text() for path in (tmp_path / "calls").iterdir()]

    return call


def sizes(calls, kinds, name):
    """The bytes of each call of these kinds on a file. MPI's own files have longer names."""
    pattern = rf"^(?:{kinds.replace(',', '|')})\(\d+<.*{name}>.* = (\d+)$"
    return [int(size) for text in calls for size in re.findall(pattern, text, re.MULTILINE)]


@pytest.mark.parametrize(
    ("case", "settings", "ranks"),
    [
        (CASES / "awkward-flux-tube.toml", {"execution.split.vpar": 2}, 2),
        (CASES / "awkward-torus.toml", {"execution.split.r": 3}, 3),
        (CASES / "awkward-refined.toml", {}, 2),
    ],
    ids=["vpar", "r", "refined"],
)
def test_small_arrays_are_written_and_read_whole_and_once(file_calls, tmp_path, case, settings, ranks):
    file_calls(case, settings | {"time.steps": 1}, ranks)
    calls = file_calls(case, settings | {"time.steps": 2}, ranks)
    old, new = sorted((tmp_path / "out/checkpoints").iterdir())
    for path, kinds, name in (
        (new, WRITES, f"{new.name}.tmp"),
        (new, READS, f"{new.name}.tmp"),
        (old, READS, old.name),
    ):
        with h5py.File(path) as file:
            arrays = Counter(data.nbytes for data in file.values() if data.nbytes > 4096 and data.name != "/notes")
        assert arrays
        assert {size: sizes(calls, kinds, name).count(size) for size in arrays} == arrays
    assert len(sizes(calls, "fsync", f"{new.name}.tmp")) == 1
    asked_for_space = sorted(text.count('statfs("out/checkpoints"') for text in calls)
    assert asked_for_space[-1] > asked_for_space[-2]  # the rest is MPI's own look at the kind of file system


def test_the_ranks_share_the_writing_of_the_torus_mesh(file_calls, tmp_path):
    calls = file_calls(CASES / "awkward-torus.toml", {"time.steps": 1, "output.fields_every": 1000}, 2)
    snapshot = Run(tmp_path / "out").snapshots[-1]
    with h5py.File(snapshot) as file:
        mesh = sum(file[f"VTKHDF/{name}"].nbytes for name in ("Points", "Connectivity", "Offsets", "Types"))
    written = sorted(sum(sizes([text], WRITES, f"{snapshot.name}.tmp")) for text in calls)
    assert written[-2] > 0.45 * mesh


def test_a_checkpoint_that_cannot_be_read_is_not_taken_for_damaged(tacit, small_case, tmp_path):
    tacit(*resuming(small_case, {"checkpoint.every_steps": 20})[1:])
    newest = max((tmp_path / "out/checkpoints").iterdir())
    before = contents(tmp_path / "out")
    resume = resuming(small_case, {"time.steps": 50})

    def fail(calls, error, *more_ranks):
        strace = ["strace", "-o/dev/null", f"-P{newest}", f"-Pout/checkpoints/{newest.name}", f"-einject={calls}"]
        command = [*more_ranks, *strace, *resume]
        said = tacit(*command[1:], program=command[0], status=2).stderr
        assert len(re.findall(rf"{newest.name}: cannot read the checkpoint on \S+ \({error}\); resume when", said)) == 1
        assert contents(tmp_path / "out") == before

    fail("openat:error=EACCES", "Permission denied")
    fail("%fstat:error=ESTALE:when=2+", "Stale file handle")
    for once_at in (1, 2, 4, 30):
        fail(f"pread64:error=ESTALE:when={once_at}", "Stale file handle")
    # The last rank alone fails, while the state is being read.
    fail("pread64:error=EIO:when=40", "Input/output error", launcher(2)[0], "-n", 1, *resume, ":", "-n", 1)
    assert "Resuming at step 40," in tacit(*resume[1:]).stderr


@pytest.mark.parametrize(
    ("name", "calls"), [("checkpoints", "openat"), (".tacit-files", "read"), ("history.csv", "read,%%stat")]
)
def test_nor_is_another_file_that_cannot_be_read_taken_for_absent(tacit, run, small_case, tmp_path, name, calls):
    tacit(*resuming(small_case, {"output.average_from": 0})[1:])
    longer = {"time.steps": 50, "output.average_from": 0}
    strace = ["-o/dev/null", f"-P{tmp_path}/out/{name}", f"-Pout/{name}"]
    for call in calls.split(","):
        done = tacit(*strace, f"-einject={call}:error=EIO", *resuming(small_case, longer), program="strace", status=1)
        assert f"{name}: cannot read (Input/output error)" in done.stderr
    assert "Resuming at step 40," in tacit(*resuming(small_case, longer)[1:]).stderr
    assert (tmp_path / "out/history.csv").read_text() == (run(small_case, longer).folder / "history.csv").read_text()


@pytest.mark.usefixtures("open_mpi")
def test_two_nodes_whose_launcher_keeps_its_data_in_a_hash(run, tacit, small_case, tmp_path):
    cluster = vcluster(2, 2)
    probe = subprocess.run([*vcluster(1, 1), "true"], env=environment(), capture_output=True, text=True)
    if probe.returncode == 125:
        pytest.skip(probe.stderr)
    tacit(*cluster[1:], *resuming(small_case, {}), program=cluster[0], env={"PMIX_MCA_gds": "hash"})
    assert Run(tmp_path / "out").summary["state_hash"] == run(small_case).summary["state_hash"]
