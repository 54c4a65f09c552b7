"""Runs cases on the metered program, and reads its report."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tests.emulator.budget.names import short_name
from validation.program import PROGRAM, environment, set_options

METERED = PROGRAM.with_name("tacit_metered")
NO_FILES = {"output.fields_every": 0, "checkpoint.at_end": False}
NO_MEASUREMENTS = {"output.history_every": 0, "output.average_from": 1e9}  # between the first step and the last
SAMPLE_ADVICE = (
    "A sample leaves most values uncomputed, so the case itself may be sound. "
    "Try another size of sample, a much shorter time.step, or a smaller grid without a sample."
)


@dataclass(frozen=True)
class Case:
    path: Path
    settings: Mapping[str, object] = field(default_factory=dict)
    sample: int = 0  # accesses of each launch; 0 for all
    l2_bytes: int = 32 << 20
    period: int = 1  # the steps after which the work repeats, which are then counted together


@dataclass(frozen=True)
class Kernel:
    """A kernel's part in one step. include/meter.hpp has the same counts."""

    name: str
    launches: int
    working_threads: int
    requests: int
    sectors: int
    ideal_sectors: int
    l2_bytes: int
    dram_bytes: int
    global_chain: int
    shared_chain: int


@dataclass(frozen=True)
class Step:
    points: int
    kernels: list[Kernel]


def run(case: Case, steps: int, finds_faults: bool) -> tuple[Any, Any]:
    """Returns the run's summary, unless there are findings, and the meter's report."""
    with tempfile.TemporaryDirectory() as scratch:
        report, output = Path(scratch, "meter.json"), Path(scratch, "run")
        variables = {"REPORT": report, "FAULTS": int(finds_faults), "SAMPLE": case.sample, "L2": case.l2_bytes}
        command = [str(METERED), "run", str(case.path), "--device=gpu", "--quiet", f"--output={output}"]
        done = subprocess.run(
            command + set_options({**NO_FILES, **case.settings, "time.steps": steps}),
            env=environment() | {f"CUDA_METER_{name}": str(value) for name, value in variables.items()},
            capture_output=True,
            text=True,
        )
        metered = json.loads(report.read_text()) if report.exists() else {}
        if metered.get("findings"):
            return None, metered  # also if the run has failed, since they may be why
        if done.returncode != 0:
            advice = SAMPLE_ADVICE if case.sample and done.returncode == 1 else ""
            raise SystemExit(
                f"{os.path.relpath(case.path)} ended with status {done.returncode}:\n{done.stderr}{advice}"
            )
        return json.loads((output / "summary.json").read_text()), metered


def count_step(case: Case) -> Step:
    """A step is what a run of two steps has more than a run of one. That leaves out set-up and results."""
    case = replace(case, settings={**NO_MEASUREMENTS, **case.settings})
    (_, shorter), (summary, longer) = (run(case, steps, finds_faults=False) for steps in (case.period, 2 * case.period))
    before = {counts["name"]: counts for counts in shorter["kernels"]}
    kernels = []
    for counts in longer["kernels"]:
        name = counts.pop("name")
        for key in counts:
            if name in before and not key.endswith("_chain"):
                counts[key] -= before[name][key]
        if counts["launches"] > 0:
            kernels.append(Kernel(short_name(name), **counts))
    return Step(case.period * summary["performance"]["points"], sorted(kernels, key=lambda kernel: -kernel.l2_bytes))


def find_faults(case: Case, steps: int) -> list[str]:
    """Describes each, with its lines of source from the innermost function outwards."""
    descriptions = []
    for found in run(case, steps, finds_faults=True)[1]["findings"]:
        command = ["addr2line", "--inlines", "--exe", str(METERED), hex(found["instruction"])]
        lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
        heading = f"{found['fault']} in {short_name(found['kernel'])}, {found['times']} times"
        descriptions.append("\n    ".join([f"{case.path.name}: {heading}; first, {found['first_place']}", *lines]))
    return descriptions
