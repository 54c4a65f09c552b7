"""The program's commands as functions."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypedDict, Unpack

from tacit_sim.cases import Case, PathLike, Settings, Variations, staged
from tacit_sim.errors import one_of
from tacit_sim.process import call
from tacit_sim.runs import Run
from tacit_sim.scans import Scan

Device = Literal["auto", "cpu", "gpu"]


class Options(TypedDict, total=False):
    """Those of `tacit run`. `quiet` hides the progress bar."""

    threads: int | None
    device: Device
    resume: bool
    force: bool
    start_from: PathLike | Run | None
    trace: bool
    quiet: bool


def command_line(options: Mapping[str, object]) -> list[str]:
    given = {name.replace("_", "-"): value for name, value in options.items() if value is not None}
    flags = [f"--{name}" for name, value in given.items() if value is True]
    return flags + [f"--{name}={value}" for name, value in given.items() if not isinstance(value, bool)]


def compute(
    command: str,
    case: Case,
    output: PathLike | None,
    settings: Settings | None,
    ranks: int,
    options: Options,
    variations: Variations | None = None,
) -> Path:
    """Returns the folder of the results."""
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"{command}() has no option {min(unknown)}; use {one_of(Options.__annotations__)}")
    start = options.get("start_from")
    with staged(case, variations) as files:
        folder = Path(f"{files.source.stem}.out" if output is None else output).expanduser()
        words = command_line({**options, "output": folder, "start_from": getattr(start, "folder", start)})
        words += files.set_options(settings) + files.vary_options()
        call([command, *words, "--", str(files.path)], ranks, options.get("quiet", False))
    return folder


def tell_doubts(runs: Iterable[Run]) -> None:
    for run in runs:
        for doubt in run.doubts:
            print(f"warning: {run.folder.name} is doubtful: {doubt}", file=sys.stderr)


def run(
    case: Case, output: PathLike | None = None, set: Settings | None = None, ranks: int = 1, **options: Unpack[Options]
) -> Run:
    """Runs a case, given as a path or as nested dicts, on `ranks` MPI ranks. `set` changes keys, as --set does.

    A `file` key may hold an array as an image, or named columns as a table. A refused case raises an InputError, and a
    failed run a RunError. On Ctrl-C, the run writes a checkpoint before the KeyboardInterrupt is passed on.
    """
    result = Run(compute("run", case, output, set, ranks, options))
    tell_doubts([result])
    return result


def scan(
    case: Case,
    vary: Variations,
    output: PathLike | None = None,
    set: Settings | None = None,
    ranks: int = 1,
    **options: Unpack[Options],
) -> Scan:
    """Runs a case for each combination of the values in `vary`. The other arguments are those of `run`."""
    result = Scan(compute("scan", case, output, set, ranks, options, vary))
    tell_doubts(result)
    return result


def converge(
    case: Case, output: PathLike | None = None, set: Settings | None = None, ranks: int = 1, **options: Unpack[Options]
) -> Scan:
    """Runs a case on three grids. The scan's `results` have the error bars. The arguments are those of `run`."""
    result = Scan(compute("converge", case, output, set, ranks, options))
    tell_doubts(result.runs[-1:])
    return result


@dataclass(frozen=True, repr=False)
class Check:
    """What `tacit check` says of a case that is ready to run."""

    text: str
    warnings: list[str]

    def __repr__(self) -> str:
        return self.text


def check(
    case: Case, set: Settings | None = None, ranks: int = 1, *, device: Device = "auto", voxels: PathLike | None = None
) -> Check:
    """Checks a case and plans it for `ranks`, without starting them. `voxels` names an .hdf file for its bodies."""
    with staged(case) as files:
        words = command_line({"ranks": ranks, "device": device, "voxels": voxels}) + files.set_options(set)
        said = call(["check", *words, "--", str(files.path)])
    warnings = [line.removeprefix("warning: ") for line in said.remarks if line.startswith("warning: ")]
    return Check(said.output.rstrip(), warnings)


def example(name: str, folder: PathLike = ".") -> Path:
    """Copies one of the program's examples out with its meshes, as `tacit init` does, and returns the case file."""
    said = call(["init", "--", name, str(folder)])
    return Path(said.output.rpartition(": tacit run ")[2].removesuffix("\n"))
