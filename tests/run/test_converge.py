"""Error bars from three grids, and how doubtful results are shown."""

import csv
import json

import pytest

from validation.lbm import CASES
from validation.program import EXAMPLES, set_options

DUCT = CASES / "duct.toml"
EXACT_MEAN_VELOCITY = 0.351442  # from the series for a square duct


@pytest.fixture
def converge(tacit, tmp_path):
    def call(case, settings, **how):
        done = tacit("converge", case, "--output=study", "--threads=1", *set_options(settings), **how)
        return json.loads((tmp_path / "study/converge.json").read_text()), done

    return call


@pytest.mark.parametrize(
    ("cells", "depth", "spacings"), [(16, 0.25, [4, 2, 1]), (20, 0.5, [10 / 3, 2, 1]), (9, 1 / 9, [1, 1 / 2, 1 / 3])]
)
def test_the_error_bar_holds_the_exact_value(converge, tmp_path, cells, depth, spacings):
    study, done = converge(DUCT, {"constants.N": cells, "domain.max": [depth, 1, 1]})
    assert [run["spacing"] for run in study["runs"]] == pytest.approx(spacings)
    assert ("finer ones are taken" in done.stderr) == (spacings[-1] < 1)
    bar = study["results"]["mean_velocity_x"]
    assert abs(bar["extrapolated"] - EXACT_MEAN_VELOCITY) < abs(bar["value"] - EXACT_MEAN_VELOCITY) < bar["error"]
    assert bar["error"] < 0.01 * bar["value"]
    assert bar["order"] == pytest.approx(2, abs=0.4)
    speeds = [float(run["settings"][1].removeprefix("lattice.velocity=")) for run in study["runs"]]
    assert speeds == pytest.approx([speeds[0] * spacing / spacings[0] for spacing in spacings])
    assert "Error bars" in (tmp_path / "study/report.html").read_text()


def test_a_case_that_counts_steps_ends_at_the_same_time_on_each_grid(converge, tmp_path):
    converge(DUCT, {"time.steps": 64}, ranks=2)
    with (tmp_path / "study/scan.csv").open() as file:
        assert [float(row["time"]) for row in csv.DictReader(file)] == pytest.approx([0.25] * 3)


@pytest.mark.parametrize(
    ("example", "settings"), [("zonal-flow", {"time.end": 0.2, "time.step": 0.05}), ("screw-pinch", {"time.steps": 2})]
)
def test_plasmas_are_run_on_three_grids_too(converge, example, settings):
    study, _ = converge(EXAMPLES / f"{example}.toml", settings)
    assert [run["status"] for run in study["runs"]] == ["finished"] * 3
    assert any(bar["error"] for bar in study["results"].values())


def test_a_doubtful_result_is_shown_with_its_remedy(tacit, tmp_path):
    done = tacit("scan", DUCT, "--output=scan", "--vary=constants.N=4,16")
    with (tmp_path / "scan/scan.csv").open() as file:
        assert [row["verdict"] for row in csv.DictReader(file)] == ["doubtful", "sound"]
    checks = json.loads((tmp_path / "scan/constants.N=4/summary.json").read_text())["checks"]
    remedy = next(check["remedy"] for check in checks if not check["passed"])
    pages = [(tmp_path / "scan" / folder / "report.html").read_text() for folder in (".", "constants.N=4")]
    assert all(remedy[:30] in text for text in (done.stdout, *pages))
    assert "class='doubt' style" in pages[0]
    assert "data-status='finished'>" not in pages[1]
    assert "is doubtful" not in (tmp_path / "scan/constants.N=16/report.html").read_text()
