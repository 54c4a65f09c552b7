"""Runs the program to its end, and turns that end into a result or an exception."""

import contextlib
import ctypes
import re
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import BinaryIO

from tacit_sim import program
from tacit_sim.cases import unstaged
from tacit_sim.errors import InputError, RunError
from tacit_sim.progress import Progress

FINISHED, BAD_INPUT, STOPPED = 0, 2, 3
PR_SET_PDEATHSIG = 1
PRCTL = ctypes.CDLL(None).prctl
KEYWORDS = {"--force": "force=True", "--resume": "resume=True", "--output": "output=", "--start-from": "start_from="}


@dataclass(frozen=True)
class Transcript:
    output: str
    remarks: list[str]
    """The lines of standard error."""


class Process:
    """The program writes to files and not to pipes, so that it can still save a checkpoint if Python is killed."""

    def __init__(self, command: Sequence[str], environment: dict[str, str], log: Path, progress: Progress) -> None:
        self._progress = progress
        self._unfinished_line = b""
        self.remarks: list[str] = []
        # A session of its own keeps the terminal's Ctrl-C from mpirun, which would kill the ranks.
        with (log / "output").open("wb") as output, (log / "remarks").open("wb") as remarks:
            self._child = subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=remarks,
                start_new_session=True,
                preexec_fn=lambda: PRCTL(PR_SET_PDEATHSIG, int(signal.SIGUSR1)),
            )

    def wait(self, remarks: BinaryIO, stop_signal: signal.Signals) -> int:
        try:
            return self._follow(remarks)
        except KeyboardInterrupt as interruption:
            self._child.send_signal(stop_signal)
            self._progress.say("Stopping with a checkpoint. Interrupt again to go without.")
            if self._follow(remarks) == STOPPED:
                interruption.add_note("The run has stopped with a checkpoint. To go on, call again with resume=True.")
            raise
        finally:
            self._end()

    def _follow(self, remarks: BinaryIO) -> int:
        while True:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._child.wait(0.1)
            *lines, self._unfinished_line = (self._unfinished_line + remarks.read()).split(b"\n")
            for line in lines:
                self.remarks.append(unstaged(line.decode(errors="replace")))
                self._progress.hear(self.remarks[-1])
            if self._child.returncode is not None:
                return self._child.returncode

    def _end(self) -> None:
        """mpirun ends its ranks on SIGTERM, and a lone program only takes it as another request to stop."""
        self._child.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(2)
        self._child.kill()
        self._child.wait()


def failure(status: int, remarks: list[str]) -> InputError | RunError:
    errors = [line.removeprefix("error: ") for line in remarks if re.match(r"error( on rank \d+)?: ", line)]
    if errors:
        message = re.sub(rf"(?<= )({'|'.join(KEYWORDS)})\b", lambda option: KEYWORDS[option[0]], errors[0])
        return InputError(message) if status == BAD_INPUT else RunError(message)
    end = f"was ended by a signal ({signal.strsignal(-status)})" if status < 0 else f"ended with status {status}"
    return RunError("\n".join([f"the program {end}", *remarks[-20:]]))


def call(arguments: Sequence[str], ranks: int = 1, quiet: bool = True) -> Transcript:
    if not isinstance(ranks, Integral) or ranks < 1:
        raise InputError(f"ranks = {ranks!r} is not a count; use a whole number from 1 up")
    tacit = program.path()
    command = [*program.launcher(tacit, ranks), str(tacit), *arguments]
    environment = program.environment(tacit) | {"TACIT_PROGRESS": "lines"}
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Progress(quiet)) as progress:
        log = Path(folder)
        try:
            process = Process(command, environment, log, progress)
        except OSError as error:
            raise InputError(f"cannot start {command[0]} ({error.strerror}); check TACIT and MPIEXEC") from None
        with (log / "remarks").open("rb") as remarks:
            status = process.wait(remarks, signal.SIGINT if ranks == 1 else signal.SIGUSR1)  # which mpirun passes on
        if status not in (FINISHED, STOPPED):
            raise failure(status, process.remarks)
        return Transcript((log / "output").read_text(errors="replace"), process.remarks)
