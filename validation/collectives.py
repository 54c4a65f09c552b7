"""Other people's programs under the collective accelerator, and how any program is started under it."""

import re
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

from validation.program import PROGRAM, ROOT, environment, launcher
from validation.study import CASES, Comparison, Study

LIBRARY = PROGRAM.parents[1] / "lib/libtacit_collectives.so"
PRELOAD = ["env", f"LD_PRELOAD={LIBRARY}"]


def vcluster(nodes: int, ranks_per_node: int, rate: str = "none", mtu: int = 9000) -> list[str]:
    options = {"nodes": nodes, "ranks-per-node": ranks_per_node, "rate": rate, "mtu": mtu}
    words = [word for name, value in options.items() for word in (f"--{name}", str(value))]
    return [str(ROOT / "scripts/vcluster"), *words, "--"]


def variables(settings: Mapping[str, object]) -> dict[str, str]:
    return {f"TACIT_COLL_{name.upper()}": str(value) for name, value in settings.items()}


def read_report(text: str) -> dict[str, dict[str, int]]:
    """What TACIT_COLL_REPORT printed, by collective."""
    rows = re.findall(r"^  (\w+) +(\d+) +(\d+) +(\d+) +[\d.]+$", text, re.MULTILINE)
    return {name: dict(zip(("calls", "accelerated", "bytes"), map(int, row), strict=True)) for name, *row in rows}


def run_program(command: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    env = environment() | variables({"report": 1})
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=True)


def left_to_host(done: subprocess.CompletedProcess[str], bound: float) -> Comparison:
    rows = read_report(done.stderr).values()
    calls = sum(row["calls"] for row in rows)
    share = 1 - sum(row["accelerated"] for row in rows) / calls
    return Comparison(f"share of {calls} calls left to the host MPI", 0, share, bound)


def lammps(folder: Path) -> Iterator[Comparison]:
    program = ["lmp", "-in", str(CASES / "melt.lammps"), "-log", "none"]
    plain, accelerated = (run_program([*launcher(4), *prefix, *program], folder) for prefix in ([], PRELOAD))
    expected, got = (re.findall(r"^(?: +[-\d.e]+){6} *$", done.stdout, re.MULTILINE) for done in (plain, accelerated))
    yield Comparison("lines of thermodynamic output that are the same", 31, len(set(expected) & set(got)), 0)
    yield left_to_host(accelerated, 0.05)


def hpcc(folder: Path) -> Iterator[Comparison]:
    (folder / "hpccmemf.txt").write_text("Total=16\n")  # megabytes
    done = run_program([*launcher(2), *PRELOAD, "hpcc"], folder)
    yield Comparison("its own verdict", 1, (folder / "hpccoutf.txt").read_text().count("\nSuccess=1\n"), 0)
    yield left_to_host(done, 0.1)  # it has operations of its own


STUDIES: dict[str, Study] = {"LAMMPS, accelerated": lammps, "HPCC, accelerated": hpcc}
