"""What `tacit check` says that ranks send, beside what Open MPI counts."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from validation.program import EXAMPLES, ROOT, set_options

CASES = ROOT / "tests/cases"
UNITS = {"B": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9}
BARE = {
    "output.history_every": 0,
    "output.fields_every": 0,
    "checkpoint.at_end": False,
    "execution.pipeline_depth": 3,
}


def planned_bytes(description: str) -> list[float]:
    """The mean and the most."""
    line = description.partition("messages ")[2].partition("\n")[0]
    return [float(number) * UNITS[unit] for number, unit in re.findall(r"([\d.]+) (\w?B)", line)]


@pytest.mark.parametrize(
    ("case", "split"),
    [
        (CASES / "awkward-flux-tube.toml", {"ky": 2, "z": 2}),
        (CASES / "awkward-flux-tube.toml", {"vpar": 3, "mu": 2}),
        (CASES / "awkward-torus.toml", {"r": 3, "mu": 2}),
    ],
)
def test_the_bytes_sent_in_a_step(
    run: Callable[..., Any], tacit: Callable[..., Any], tmp_path: Path, case: Path, split: dict[str, int]
) -> None:
    if "Open MPI" not in tacit("info").stdout:
        pytest.skip("only Open MPI counts its messages")
    ranks = math.prod(split.values())
    settings = BARE | {f"execution.split.{axis}": count for axis, count in split.items()}

    def counted_bytes(steps: int) -> list[int]:
        monitoring = {"": "ob1,monitoring", "_monitoring_enable": "1", "_monitoring_enable_output": "3"}
        monitoring["_monitoring_filename"] = str(tmp_path / "sent")
        env = {f"OMPI_MCA_pml{name}": value for name, value in monitoring.items()}
        run(case, settings | {"time.steps": steps}, ranks=ranks, env=env)
        tables = [(tmp_path / f"sent.{rank}.prof").read_text() for rank in range(ranks)]
        return [sum(map(int, re.findall(r"^E\t\d+\t\d+\t(\d+) bytes", table, re.MULTILINE))) for table in tables]

    # Between these two steps, no solver measures, and both runs send the same timeline.
    sent = [after - before for before, after in zip(counted_bytes(9), counted_bytes(10), strict=True)]
    planned = planned_bytes(tacit("check", case, "--ranks", ranks, *set_options(settings)).stdout)
    assert planned == pytest.approx([sum(sent) / ranks, max(sent)], rel=0.02)


def test_the_balance_of_65536_ranks(tacit: Callable[..., Any]) -> None:
    sizes = {"r": 1025, "theta": 64, "phi": 64, "vpar": 32, "mu": 128}
    settings = {f"grid.{axis}_points": points for axis, points in sizes.items()}
    text = tacit("check", EXAMPLES / "global-cyclone.toml", "--ranks", 65536, *set_options(settings)).stdout
    assert "512 over r, 128 over mu" in text
    assert f"1.50 times its share, {3 * 64 * 64 * 32} updates" in text


def test_a_periodic_flow_sends_five_populations_through_each_cut_face(tacit: Callable[..., Any]) -> None:
    settings = {"domain.max": [40, 30, 36], "domain.periodic": ["x", "y", "z"], "boundary": {}, "body": []}
    text = tacit("check", EXAMPLES / "speed-lbm.toml", "--ranks", 2, *set_options(settings)).stdout
    assert planned_bytes(text) == pytest.approx([2 * 5 * 40 * 30 * 8] * 2)
