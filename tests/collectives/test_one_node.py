import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from validation.collectives import LIBRARY, PRELOAD, read_report
from validation.program import PROGRAM, launcher

FORTRAN = os.environ.get("MPIFC", "mpif90")


def warnings_of(done):
    return re.findall(r"tacit collectives: warning: (.*)", done.stderr)


def accelerated(done):
    return {name: row["accelerated"] for name, row in read_report(done.stderr).items() if row["accelerated"]}


@pytest.mark.parametrize("ranks", [1, 2, 3, 4, 5, 6])
def test_random_calls_give_the_hosts_results(suite, ranks):
    suite(launcher(ranks), "Property.*:Team.*", env={"SEED": str(ranks)})


def test_without_shared_memory(suite):
    suite(launcher(5), "Property.*:Rule.SumsOnANode*:Rule.NobodyLeaves*", shm=0)


def test_more_ranks_than_can_all_read_each_other(suite):
    suite(launcher(10), "Property.World:Team.Sums*")


@pytest.mark.parametrize("ranks", [2, 5])
def test_rules(suite, ranks):
    suite(launcher(ranks), "Rule.*:Bindings.*:Thousands.*")


@pytest.mark.parametrize("warmup", [0, ""])
def test_callbacks_and_pending_duplicates(suite, warmup):
    suite(launcher(3), "Lifetime.*:Finalize.*", warmup=warmup)


@pytest.mark.parametrize(("ranks", "without"), [(2, 0), (3, 2)])
def test_a_job_in_which_one_rank_lacks_the_library(launch, ranks, without):
    rank = "${OMPI_COMM_WORLD_RANK-$PMI_RANK}"
    on_the_others = ["sh", "-c", f'[ {rank} = {without} ] || export LD_PRELOAD="{LIBRARY}"; exec "$0"']
    (warning,) = warnings_of(launch([*launcher(ranks), *on_the_others, PROGRAM.with_name("plain_program")]))
    assert "not all ranks have loaded this library" in warning


def test_without_a_name_service_the_user_must_vouch_for_all_ranks(suite):
    no_service = {"NO_NAME_SERVICE": "1"}
    (warning,) = warnings_of(suite(launcher(2), "Smoke.*", env=no_service))
    assert "TACIT_COLL_EVERYWHERE=1" in warning
    assert accelerated(suite(launcher(2), "Smoke.*", env=no_service, everywhere=1)) == {"allreduce": 2, "broadcast": 2}


@pytest.mark.parametrize(("ranks", "calls"), [(2, 1_000_000), (4, 100_000)])
def test_many_mixed_calls(suite, ranks, calls):
    done = suite(launcher(ranks), "Endurance.*", env={"CALLS": str(calls)})
    assert sum(accelerated(done).values()) == ranks * calls


def test_set_up_waits_until_a_communicator_is_busy(suite):
    suite(launcher(2), "Defaults.*", warmup="")


def test_ranks_on_one_core_yield_though_the_host_does_not(suite):
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    suite([*launcher(4), *one_core], "Crowded.*", env={"OMPI_MCA_mpi_yield_when_idle": "0"})


@pytest.mark.parametrize("binding", ["MPIF", "MPI", "MPI_F08"])
def test_fortran(launch, binding):
    if not shutil.which(FORTRAN):
        pytest.skip(f"there is no {FORTRAN}")
    launch([FORTRAN, f"-D{binding}", "-w", Path(__file__).with_name("program.F90"), "-o", "program"])
    done = launch([*launcher(3), *PRELOAD, "./program"])
    assert list(accelerated(done).values()) == [3] * 6


def test_the_report_counts_calls_and_bytes_and_comes_only_on_request(suite):
    report = read_report(suite(launcher(2), "Smoke.*").stderr)
    assert report["allreduce"] == report["broadcast"] == {"calls": 2, "accelerated": 2, "bytes": 80_000}
    assert report["reduce"]["calls"] == 0
    assert suite(launcher(2), "Smoke.*", report=0).stderr == ""


def test_a_tuning_file_says_where_to_step_aside(suite, tmp_path):
    ranges = "[within-node]\nbroadcast 40000 max # here\nallreduce 0 39999\n[between-nodes]\nallreduce 0 max\n"
    (tmp_path / "tuning").write_text(f"tacit-tuning 1\n{ranges}")
    assert accelerated(suite(launcher(2), "Smoke.*", tuning="tuning")) == {"allreduce": 2}


@pytest.mark.parametrize(
    ("setting", "value", "file", "message"),
    [
        ("shm", "yes", "", "TACIT_COLL_SHM=yes is neither on nor off; set it to 1 or 0"),
        ("warmup", "-1", "", "TACIT_COLL_WARMUP=-1 is no number of calls"),
        ("smh", "0", "", "TACIT_COLL_SMH=0 is no setting; use TACIT_COLL_SHM,"),
        ("multicast", "absent0", "", "TACIT_COLL_MULTICAST=absent0 is no network interface of"),
        ("tuning", "absent", "", "cannot read absent on"),
        ("tuning", "file", "allreduce 0 8", "file: this is no tacit-tuning file"),
        ("tuning", "file", "tacit-tuning 2", "file:1: only version 1"),
        ("tuning", "file", "tacit-tuning 1\nallreduce 0 8", "file:2: this is in no section"),
        ("tuning", "file", "tacit-tuning 1\n[within-node]\n\nreduce 9 8", "file:4: this is no range of sizes"),
        ("switches", "file", "tacit-switches 1\nelsewhere rack", "is not listed; add a line"),
    ],
)
def test_a_bad_setting_gives_one_warning_and_the_hosts_result(suite, tmp_path, setting, value, file, message):
    (tmp_path / "file").write_text(file)
    done = suite(launcher(2), "Smoke.*", **{setting: value})
    (warning,) = warnings_of(done)
    assert message in warning
    assert accelerated(done) == {}


def test_settings_that_differ_between_ranks(suite):
    on_one_rank = ["sh", "-c", 'TACIT_COLL_SHM=$((${OMPI_COMM_WORLD_RANK-$PMI_RANK} != 2)) exec "$0" "$@"']
    done = suite([*launcher(3), *on_one_rank], "Smoke.*")
    (warning,) = warnings_of(done)
    assert "TACIT_COLL_SHM differs between ranks 0 and 2" in warning
    assert accelerated(done) == {}


@pytest.fixture
def own_shm(tmp_path):
    """The start of a command that has a /dev/shm of its own, and lists it at the end. The host MPI keeps out of it."""

    def start(size):
        script = f'mount -t tmpfs -o size={size} tmpfs /dev/shm || exit 125; "$@"; status=$?; '
        # The launcher may return while the ranks that it has killed still hold their memory.
        script += "for _ in $(seq 50); do [ $(df --output=used /dev/shm | tail -n 1) = 0 ] && break; sleep 0.1; done; "
        script += "df --output=used /dev/shm >used; ls -A /dev/shm >names; exit $status"
        elsewhere = [f"OMPI_MCA_btl_vader_backing_directory={tmp_path}", "UCX_TLS=self,sysv"]
        return ["unshare", "--mount", "--map-root-user", "sh", "-c", script, "sh", "env", *elsewhere]

    if subprocess.run([*start("1m"), "true"], cwd=tmp_path, capture_output=True).returncode != 0:
        pytest.skip("mount namespaces cannot be made here")
    return start


def test_a_full_dev_shm_falls_back(suite, own_shm):
    done = suite([*own_shm("1m"), *launcher(3)], "Smoke.*")  # enough for one rank's share
    (warning,) = warnings_of(done)
    assert "in /dev/shm" in warning
    assert "No space left on device" in warning
    assert accelerated(done) == {}


def test_segments_vanish_when_a_rank_is_killed(suite, own_shm, tmp_path):
    done = suite([*own_shm("64m"), *launcher(2)], "Killed.*", succeeds=False)
    assert "mapped 1" in done.stdout
    assert (tmp_path / "names").read_text() == ""
    assert (tmp_path / "used").read_text().split() == ["Used", "0"]


def test_the_library_needs_only_mpi_and_exports_only_its_names():
    needed = re.findall(r"NEEDED +lib([a-z_+]+)", subprocess.check_output(["objdump", "-p", LIBRARY], text=True))
    assert {name for name in needed if not name.startswith("mpi")} <= {"stdc++", "gcc_s", "m", "c", "dl"}
    exported = subprocess.check_output(["nm", "-D", "--defined-only", "-j", LIBRARY], text=True).split()
    assert {name[:4].lower() for name in exported} == {"mpi_"}


def test_the_program_does_not_define_the_mpi_names():
    assert " T MPI_" not in subprocess.check_output(["nm", PROGRAM], text=True)
