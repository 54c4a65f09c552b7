"""The tables of `tacit bench` are whole, and their figures follow from each other. No speed is asked for."""

import re
from collections.abc import Callable
from typing import Any

import pytest

BRIEF = ["bench", "--threads=1", "--megabytes=1", "--seconds=0"]
SOLVERS = ["lbm", "flux-tube", "global"]


def table(text: str, heading: str) -> dict[str, list[float]]:
    rows = text.partition(f"\n{heading}")[2].partition("\n\n")[0].splitlines()[1:]
    return {row[:20].strip(): [float(number) for number in re.findall(r"-?\d[\d.]*", row[20:])] for row in rows}


def test_alone_it_measures_the_memory_and_each_solver(tacit: Callable[..., Any]) -> None:
    text = tacit(*BRIEF).stdout
    ((number, unit),) = re.findall(r"Memory: ([\d.]+) ([MGT])B/s", text)
    megabytes_per_second = float(number) * 1000 ** "MGT".index(unit)
    rows = table(text, "Solvers")
    assert list(rows) == SOLVERS
    for _points, updates, bytes_per_update, limit, share in rows.values():
        assert limit == pytest.approx(megabytes_per_second / bytes_per_update, rel=0.01, abs=0.1)
        assert share == pytest.approx(100 * updates / limit, rel=0.05, abs=1)
    assert "Network" not in text


def test_on_several_ranks_it_adds_the_overlap_and_the_network(tacit: Callable[..., Any]) -> None:
    text = tacit(*BRIEF, ranks=3).stdout
    assert list(table(text, "Network")) == ["within a node", "all ranks at once"]
    rows = table(text, "Overlap")
    assert list(rows) == SOLVERS
    assert all(waiting <= blocking for blocking, waiting, *_ in rows.values())


def test_it_refuses_more_data_than_fits(tacit: Callable[..., Any]) -> None:
    assert "use --megabytes" in tacit("bench", "--megabytes=1000000", "--threads=16", status=2).stderr
