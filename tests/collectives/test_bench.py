import json

import pytest

from validation.collectives import PRELOAD, read_report
from validation.program import PROGRAM, launcher

SIZES = [8, 2048, 32768]
BENCH = ["bench", "collectives"]


def test_table_json_plots_and_tuning(launch, suite, tmp_path):
    options = ["--sizes=32768,8,2048", "--rounds=2", "--save-tuning=tuning"]
    done = launch([*launcher(3), *PRELOAD, PROGRAM, *BENCH, *options])
    folder = tmp_path / "bench-collectives.out"
    results = json.loads((folder / "collectives.json").read_text())
    assert (results["format_version"], results["ranks"], results["nodes"]) == ([1, 0], 3, 1)
    rows = results["measurements"]
    names = ["broadcast", "reduce", "allreduce", "allgather", "allgatherv"]
    expected = [("barrier", 0)] + [(name, size) for name in names for size in SIZES]
    assert [(row["collective"], row["bytes"]) for row in rows] == expected
    assert [line.split()[0] for line in done.stdout.splitlines()[2:-2]] == [name for name, _ in expected]
    assert (folder / "report.html").read_text().count("<figure") == 2 * len(names)
    assert all(row["accelerated"] > 0 for row in read_report(done.stderr).values())

    ranges = [line.split() for line in (tmp_path / "tuning").read_text().splitlines()[3:]]
    for row in rows:
        for contender in ("host", "tacit", "tacit_without_shared_memory", "preload"):
            seconds = row[contender]["seconds"]
            assert 0 < seconds["least"] <= seconds["median"] <= seconds["most"]
        steps_aside = any(
            name == row["collective"] and int(least) <= row["bytes"] <= float(most.replace("max", "inf"))
            for name, least, most in ranges
        )
        assert steps_aside == (row["tacit"]["speed_up"]["median"] < 1)
    assert "warning" not in suite(launcher(2), "Smoke.*", tuning="tuning").stderr


@pytest.mark.parametrize(
    ("arguments", "ranks", "env", "message"),
    [
        (BENCH, 1, {}, "mpirun -n 2"),
        (["bench", "disks"], 1, {}, "disks"),
        (["bench", "--threads=2", "collectives"], 1, {}, "--threads"),
        ([*BENCH, "--only=scatter"], 1, {}, "scatter"),
        ([*BENCH, "--sizes=12"], 2, {}, "--sizes: 12 bytes"),
        ([*BENCH, "--save-tuning=absent/tuning"], 2, {}, "there is no folder absent"),
        (BENCH, 2, {"TACIT_COLL_SHM": "2"}, "TACIT_COLL_SHM=2"),
    ],
)
def test_bad_input(tacit, arguments, ranks, env, message):
    errors = tacit(*arguments, ranks=ranks, env=env, status=2).stderr
    assert errors.count("error: ") == 1
    assert message in errors


def test_the_report_of_a_run_is_left_alone(tacit, run, small_case):
    folder = run(small_case).folder
    assert "holds a run" in tacit(*BENCH, "--output", folder, ranks=2, status=2).stderr
