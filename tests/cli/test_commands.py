import os
import pty
import re
import socket
import subprocess
import tomllib

import pytest

from validation.program import EXAMPLES, PROGRAM
from validation.runner import Run


def test_help_names_the_commands_and_options(tacit):
    assert all(command in tacit("--help").stdout for command in ("run", "check", "scan", "report", "init", "info"))
    assert all(option in tacit("run", "--help").stdout for option in ("--set", "--output", "--trace"))


def test_info(tacit):
    text = tacit("info").stdout
    assert text.startswith(tacit("--version").stdout)
    assert all(heading in text for heading in ("instruction set", "MPI", "devices"))


def test_a_lone_process_needs_no_folder_that_others_share_and_leaves_none(tacit, tmp_path):
    shared = tmp_path / f"ompi.{socket.gethostname().partition('.')[0]}.{os.geteuid()}"
    shared.touch()  # as unusable as when a neighbour has just removed it
    tacit("info", env={"TMPDIR": str(tmp_path)})
    assert list(tmp_path.iterdir()) == [shared]


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_each_example_is_listed_copied_and_sound(tacit, tmp_path, example):
    assert example.stem in tacit("init").stdout
    tacit("init", example.stem, "new/folder")
    assert (tmp_path / "new/folder" / example.name).read_text() == example.read_text()
    assert tacit("check", f"new/folder/{example.name}").stderr == ""


def test_init_replaces_nothing(tacit, tmp_path):
    (tmp_path / "cavity.toml").write_text("mine")
    tacit("init", "cavity", status=2)
    assert (tmp_path / "cavity.toml").read_text() == "mine"


def test_check_plans_for_ranks_that_are_not_there(tacit, tmp_path):
    text = tacit("check", EXAMPLES / "speed-lbm.toml", "--ranks", 4096).stdout
    assert all(words in text for words in ("4096 ranks", "tau 0.56", "Mach 0.0866", "on a rank"))
    assert list(tmp_path.iterdir()) == []


def test_the_case_as_run_gives_the_same_run(tacit, small_case, tmp_path):
    tacit(
        "run", "--set", "body.post.radius=1/4", "--set", 'title=a "b" <c>', "--set", "fluid.viscosity=0.1", small_case
    )
    first = Run(tmp_path / "small.out")
    assert tomllib.loads((first.folder / "case.toml").read_text())["body"][0]["radius"] == "1/4"
    assert first.summary["title"] == 'a "b" <c>'
    tacit("run", first.folder / "case.toml", "--device", "auto")
    assert Run(tmp_path / "case.out").summary["state_hash"] == first.summary["state_hash"]


def test_force_removes_only_what_tacit_wrote(tacit, small_case, tmp_path):
    tacit("run", small_case, "--trace", "--set", "output.fields_every=0.05")
    result = Run(tmp_path / "small.out")
    mine = [result.folder / "notes.txt", result.folder / "fields/flow_mine.hdf"]
    for path in mine:
        path.write_text("mine")
    assert "--force" in tacit("run", small_case, status=2).stderr
    tacit("run", small_case, "--force", "--set", "time.steps=3")
    assert [path.name for path in result.snapshots] == ["flow_000000003.hdf", "flow_mine.hdf"]
    assert not (result.folder / "trace.json").exists()
    assert all(path.read_text() == "mine" for path in mine)


def test_a_case_in_the_output_folder_is_not_replaced(tacit, small_case, tmp_path):
    small_case.rename(tmp_path / "case.toml")
    assert "did not write" in tacit("run", "case.toml", "--output", ".", "--force", status=2).stderr


def test_progress_is_plain_in_a_log_and_absent_when_quiet(tacit, small_case):
    done = tacit("run", small_case)
    assert re.search(r"^100 % +step 40 of 40 .* updates/s .* left$", done.stderr, re.MULTILINE)
    assert "\x1b" not in done.stderr
    assert "drag_coefficient" in done.stdout
    assert tacit("run", small_case, "--quiet", "--force").stderr == ""


def test_progress_is_redrawn_on_a_terminal(small_case, tmp_path):
    screen, terminal = pty.openpty()
    subprocess.run([PROGRAM, "run", small_case], cwd=tmp_path, stderr=terminal, stdout=subprocess.DEVNULL, check=True)
    assert b"\r\x1b[K100 %" in os.read(screen, 10_000)
    os.close(screen)
    os.close(terminal)
