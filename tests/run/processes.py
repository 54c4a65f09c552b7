"""Runs that go on in the background while a test watches them."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

from validation.program import PROGRAM, environment, launcher


@contextlib.contextmanager
def running(arguments, folder, ranks=1):
    """Kills what is left of it at the end."""
    command = [*launcher(ranks), PROGRAM, *map(str, arguments)]
    with subprocess.Popen(
        command, cwd=folder, env=environment(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            yield process
        finally:
            while process.poll() is None:
                with contextlib.suppress(ProcessLookupError, FileNotFoundError, subprocess.TimeoutExpired):
                    for rank in ranks_of(process):
                        os.kill(rank, signal.SIGKILL)
                    process.wait(5)


def ranks_of(process):
    """The leaves of its tree of processes: MPICH puts a proxy between the launcher and the ranks."""

    def leaves(pid):
        children = "".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
        return [leaf for child in children.split() for leaf in leaves(int(child))] or [pid]

    return leaves(process.pid) if process.poll() is None else []


def wait_until(condition, process):
    deadline = time.monotonic() + 60
    while not condition():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.0005)


def saved_step(folder):
    return max((int(path.stem[5:]) for path in folder.glob("checkpoints/*.hdf")), default=0)


def outcome(result):
    snapshots = [path.name for path in result.snapshots]
    return result.summary["state_hash"], result.results, (result.folder / "history.csv").read_text(), snapshots
