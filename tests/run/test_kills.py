"""SIGKILL at random moments. `make test-faults` deals out 250 to each solver and to a scan."""

import os
import random
import time

import pytest

from tests.run.cases import write_cases
from tests.run.processes import outcome, running, saved_step, wait_until
from validation.program import EXAMPLES, ROOT, set_options
from validation.runner import Run

KILLS = int(os.environ.get("TACIT_KILLS", "4"))
ENDLESS = {"time.end": 1e5, "time.steps": 10**7}
# The case, its settings, and the numbers of ranks that give the same bits.
SOLVERS = {
    "flow": (
        EXAMPLES / "cylinder.toml",
        {"domain.cell_size": 0.01, "fluid.viscosity": 0.002, "checkpoint.every_steps": 37}
        | {"output.fields_every": 0.1, "output.average_from": 0.05, "output.history_every": 0.01},
        [1, 1, 2],
    ),
    "flux tube": (
        ROOT / "tests/cases/awkward-flux-tube.toml",
        {"checkpoint.every_steps": 3, "output.fields_every": 0.2, "output.history_every": 0.02},
        [1],
    ),
    "global": (
        "plasma.toml",
        {"time.step": 0.5, "checkpoint.every_steps": 7, "output.modes": [{"m": 1, "n": 1}]}
        | {"output.fields_every": 20, "output.average_from": 1, "output.history_every": 1},
        [1],
    ),
}


def kill_repeatedly(command, home, ranks, progress):
    """A quarter of the kills may come during the start, and half are aimed at the writing of a checkpoint."""
    chance, during_a_write = random.Random(1), 0

    def is_writing():
        return any(home.glob("out/checkpoints/*.tmp")) or any(home.glob("out/*/checkpoints/*.tmp"))

    for kill in range(KILLS):
        before = progress()
        with running(command(), home, chance.choice(ranks)) as process:
            if kill % 4 > 0:
                wait_until(lambda before=before: progress() > before or process.poll() == 0, process)
            if kill % 2 == 1:
                wait_until(lambda: is_writing() or process.poll() == 0, process)
            else:
                time.sleep(chance.uniform(0, 0.1 if kill % 4 > 0 else 0.5))
            assert process.poll() in (None, 0)
        during_a_write += is_writing()
        assert progress() >= before
    print(f"{KILLS} kills, {during_a_write} of which left a checkpoint half written")


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_run_loses_only_the_steps_since_its_last_checkpoint(tacit, run, tmp_path, solver):
    write_cases(tmp_path)
    case, settings, ranks = SOLVERS[solver]
    folder = tmp_path / "out"
    command = ["run", case, "--output=out", "--resume", "--device=cpu", "--threads=1"]
    kill_repeatedly(lambda: command + set_options(settings | ENDLESS), tmp_path, ranks, lambda: saved_step(folder))
    last = saved_step(folder)
    settings = settings | ENDLESS | {"time.steps": last + 20}
    assert f"Resuming at step {last}," in tacit(*command, *set_options(settings)).stderr
    assert outcome(Run(folder)) == outcome(run(tmp_path / case, settings))
    assert list(folder.rglob("*.tmp")) == []


def test_so_does_a_scan(tacit, tmp_path):
    write_cases(tmp_path)
    folders = [tmp_path / f"out/fluid.viscosity={value}" for value in (0.1, 0.2, 0.3)]
    settings = {"checkpoint.every_steps": 23, "output.average_from": 0, "output.history_every": 0.05}

    def scan(output="out"):
        """Its end stays ahead of it, so that the kills also meet runs that finish, and runs that are carried on."""
        end = min(map(saved_step, folders)) // 400 * 400 + 400
        options = set_options(settings | {"time.steps": end, "output.fields_every": 0})
        return [
            "scan",
            "flow.toml",
            f"--output={output}",
            "--vary=fluid.viscosity=0.1,0.2,0.3",
            "--threads=1",
            *options,
        ]

    kill_repeatedly(scan, tmp_path, [1], lambda: sum(map(saved_step, folders)))
    tacit(*scan("unbroken"))
    tacit(*scan())
    assert (tmp_path / "out/scan.csv").read_text() == (tmp_path / "unbroken/scan.csv").read_text()
    assert [outcome(Run(folder)) for folder in folders] == [
        outcome(Run(tmp_path / "unbroken" / folder.name)) for folder in folders
    ]
