"""Where the program is, and how it is started. This needs the standard library alone."""

import json
import os
import shlex
import signal
import sys
from pathlib import Path
from typing import NoReturn

from tacit_sim.errors import InputError

PACKAGE = Path(__file__).resolve().parent
OWN_PROGRAM = PACKAGE / "bin/tacit"
OWN_LAUNCHER = PACKAGE / "bin/mpiexec"
OWN_MPI = PACKAGE / "share/environment.json"
"""Only a wheel that brings its own Open MPI has it."""

# Open MPI would refuse root, as in a container, and more ranks than physical cores. It would also bind each rank to one
# core, whereas Tacit shares the cores out itself. Other MPIs ignore these.
LAUNCHER_DEFAULTS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
}


def path() -> Path:
    """The program that the variable TACIT names, or else the package's own."""
    program = Path(os.environ.get("TACIT") or OWN_PROGRAM).resolve()
    if not program.is_file():
        raise InputError(f"{program}: the program is not there; install the package with pip, or set TACIT to its path")
    return program


def launcher(program: Path, ranks: int) -> list[str]:
    if ranks == 1:
        return []
    own = [str(OWN_LAUNCHER) if program == OWN_PROGRAM else "mpiexec"]
    return [*(shlex.split(os.environ.get("MPIEXEC", "")) or own), "-n", str(ranks)]


def environment(program: Path) -> dict[str, str]:
    variables = (
        LAUNCHER_DEFAULTS | {"TACIT_PYTHON": sys.executable, "HOME": "/"} | dict(os.environ)
    )  # PMIx needs a home
    if program == OWN_PROGRAM and OWN_MPI.exists():
        own = json.loads(OWN_MPI.read_text())
        variables |= own["settings"] | {name: str(PACKAGE / place) for name, place in own["places"].items()}
    return variables


def become(program: Path) -> NoReturn:
    if not program.exists():
        sys.exit(f"error: {program} is missing, as the package was installed without it; use `pip install .`")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that
    os.execve(program, [str(program), *sys.argv[1:]], environment(OWN_PROGRAM))


def main() -> NoReturn:
    """The command `tacit`."""
    if OWN_MPI.exists() and int(os.environ.get("PMI_SIZE", 1)) > 1:  # each rank would take itself for the only one
        sys.exit("error: this wheel has an MPI of its own, which another's launcher cannot start; use tacit-mpirun")
    become(OWN_PROGRAM)


def mpirun() -> NoReturn:
    """The command `tacit-mpirun`: the launcher of the MPI that the program was built with."""
    become(OWN_LAUNCHER)
