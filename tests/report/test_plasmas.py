"""The pages of the plasma solvers: their numbers, units, legends and error bars, and what has not converged."""

import csv
import re
import shutil

import numpy as np
import pytest

from tests.report.folders import HOSTILE, edit_json, write_csv
from validation.program import EXAMPLES, ROOT, set_options

CYCLONE = EXAMPLES / "cyclone-linear.toml"
COARSE_TUBE = {"grid.turns": 1, "grid.z_points": 12, "grid.vpar_points": 12, "grid.mu_points": 4, "time.end": 4}
COARSE_PINCH = {"grid.r_points": 16, "grid.phi_points": 4, "grid.vpar_points": 16, "time.end": 400}
RUNS = {
    "linear": (CYCLONE, COARSE_TUBE | {"linear.ky": [0.2, 0.3]}),
    "turbulence": (ROOT / "tests/data/flux-tube-1/case.toml", {}),
    "rotation": (ROOT / "tests/data/flux-tube-1/case.toml", {"rotation.shear": 1, "rotation.parallel_shear": 2}),
    "global": (EXAMPLES / "screw-pinch.toml", COARSE_PINCH | {"output.average_from": 0}),
}


def leading_number(text):
    return float(text.split()[0].replace("−", "-"))


def marks(page, kind):
    """How many of them each chart has."""
    paths = [chart.find_elements("css selector", kind) for chart in page.all(".chart")]
    return [sum(path.get_attribute("d").count("M") for path in chart) for chart in paths]


@pytest.mark.parametrize(
    ("name", "label"),
    [("linear", "ky = 0.3: {} [vref/R0]"), ("global", "m = 5, n = 1: {} [Ω]")],
    ids=["flux-tube", "global"],
)
def test_cards_show_growth_rates_and_frequencies(report, run, name, label):
    done = run(*RUNS[name])
    cards = report(done.folder).facts("h2 + .cards")
    for key in ["growth_rate", "frequency"]:
        mode = done.results["modes"][-1]
        shown = leading_number(cards[label.format(key.replace("_", " "))])
        assert shown == pytest.approx(mode[key], rel=1e-4, abs=mode.get(f"{key}_error") or 0)


def test_cards_of_a_stored_run_show_their_numbers(report, tmp_path):
    folder = shutil.copytree(ROOT / "tests/data/global-1", tmp_path / "stored")
    edit_json(folder / "summary.json", results={"modes": [{"growth_rate": 0.5}, {"growth_rate": 2, "frequency": 3}]})
    assert report(folder).texts("h2 + .cards dd")[:4] == ["0.5", "–", "2", "3"]


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        (["list", 1], "7"),
        (["list", "1"], "7"),
        (["list", 2], "–"),
        (["list", "x"], "–"),
        (["names", "0"], "9"),
        ([], "–"),
    ],
)
def test_a_position_leads_into_lists_only(report, folder, path, shown):
    edit_json(folder / "summary.json", results={"list": [6, 7], "names": {"1": 8, "0": 9}})
    edit_json(folder / "plots.json", headline=[{"label": "a", "result": path}])
    assert report(folder).facts("h2 + .cards")["a"] == shown


@pytest.mark.parametrize("name", RUNS)
def test_plots_have_units_and_no_column_names(report, run, name):
    page = report(run(*RUNS[name]).folder)
    assert not any("no column" in text for text in page.texts(".warning"))
    assert all(text.endswith("]") for text in page.texts(".chart .x-title, .picture figcaption"))
    unitless = [text for text in page.texts(".chart figcaption") if not text.endswith("]")]
    assert all(text.startswith(("Relative", "Strain")) for text in unitless)
    assert [text for text in page.texts(".chart .legend span") if re.search(r"_|\.[a-z]", text)] == []


def test_cards_show_errors_and_what_has_not_converged(report, folder):
    modes = [
        {"rate": -0.249388, "rate_error": 0.00312, "converged": True},
        {"rate": 0.249388, "rate_error": None, "converged": False},
        {"rate": 1.23456e-9, "rate_error": 2.1e-11},
        {"rate": None, "rate_error": 0.1, "converged": False},
    ]
    headline = [
        {"label": str(n), "result": ["modes", n, "rate"], "converged": "converged", "unit": HOSTILE} for n in range(4)
    ]
    edit_json(folder / "summary.json", results={"modes": modes})
    edit_json(folder / "plots.json", headline=headline)
    page = report(folder)
    shown = ["−0.2494 ± 0.0031", "0.24939 not converged", "1.235e−9 ± 2.1e−11", "–"]
    assert page.texts("h2 + .cards dd")[:4] == shown
    assert page.texts(".cards .unit")[0] == f"[{HOSTILE}]"


def test_spectrum_shows_errors_and_what_has_not_converged(report, run):
    folder = run(*RUNS["linear"]).folder
    rows = [(0.1, 1, 1, 1, np.nan), (0.2, 2, 2, 1, 3), (0.3, 3, 3, 0, 100)]
    write_csv(folder / "tables/growth.csv", ["ky", "growth_rate", "frequency", "converged", "growth_rate_error"], rows)
    edit_json(folder / "plots.json", histories=[])
    page = report(folder)
    assert [marks(page, kind)[:2] for kind in (".dots", ".hollow", ".bars")] == [[2, 2], [1, 1], [2, 0]]
    assert 4 <= max(page.ticks(".chart:first-child .y-ticks")) <= 5
    assert page.texts(".chart .legend")[0] == " not converged"


def test_a_run_in_which_nothing_grows_shows_its_bound_and_no_empty_plot(report, run):
    done = run(CYCLONE, {"linear.ky": [0.3], "linear.accuracy": 0.1, "species.ion.temperature_gradient": 0})
    page = report(done.folder)
    assert page.texts(".chart figcaption") == ["Spectrum: growth rate [vref/R0]"]
    assert marks(page, ".bars") == [1]


def test_modes_that_follow_one_another_each_lose_their_own_start(report, folder):
    rows = [
        (n, n, *np.where(np.arange(2) == n // 100, 500 if n % 100 == 1 else 1 + n / 200, np.nan)) for n in range(200)
    ]
    write_csv(folder / "history.csv", ["step", "time", "a", "b"], rows)
    edit_json(folder / "plots.json", histories=[{"title": "Rates", "columns": ["a", "b"]}], profiles=[])
    page = report(folder)
    assert marks(page, ".curve") == [2]
    assert 2 <= max(page.ticks(".chart .y-ticks")) < 3


@pytest.fixture
def scan(tacit, tmp_path):
    def call(*variations):
        settings = set_options(COARSE_TUBE | {"linear.ky": [0.16]})
        tacit("scan", CYCLONE, "--output=scan", "--threads=1", *settings, *(f"--vary={one}" for one in variations))
        return tmp_path / "scan"

    return call


@pytest.mark.parametrize(
    ("variation", "modes"),
    [
        ("geometry.shear=0.6,0.8", ["ky = 0.16: "]),
        ("linear.ky=0.16,0.3", [""]),
        ("linear.ky=[0.16, 0.2],[0.16, 0.3, 0.4]", ["ky = 0.16: ", "mode 1: ", "ky = 0.4: "]),
    ],
)
def test_titles_of_a_scan_name_no_varied_value(report, scan, variation, modes):
    titles = [f"{mode}{part} [vref/R0]" for mode in modes for part in ("growth rate", "frequency")]
    assert report(scan(variation)).texts("figcaption") == titles


def test_a_varied_title_does_not_head_the_scan(report, scan):
    assert report(scan("title=one,two")).texts("h1") == ["Scan"]


def test_scan_marks_each_mode_that_has_not_converged(report, scan):
    folder = scan("linear.ky=[0.2, 0.3],[0.2, 0.4],[0.2, 0.5]")
    page = report(folder)
    assert marks(page, ".hollow") == [3] * 4
    assert page.texts("#doubts summary") == ["Why 3 runs are doubtful"]

    with (folder / "scan.csv").open() as file:
        rows = [row | {"modes.0.converged": 1, "modes.0.growth_rate_error": 0.01} for row in csv.DictReader(file)]
    rows[0]["modes.1.converged"] = 1  # this run is then doubtful for another reason
    names = [name for name in rows[0] if name != "verdict"] + ["verdict"]
    write_csv(folder / "scan.csv", names, [[row[name] for name in names] for row in rows])
    page = report(folder)
    assert marks(page, ".hollow") == [0, 0, 2, 2]
    assert marks(page, ".bars")[0] == 3
    assert len(page.all(".area .doubt")) == 4
    assert len(page.all("h2 + .scrolls .unconverged")) == 4
    assert page.texts("h2 + .scrolls td.number")[0].endswith("± 0.010")
