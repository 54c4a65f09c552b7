import csv

import pytest

from validation.program import EXAMPLES


def table(folder):
    with (folder / "scan.csv").open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("ranks", [1, 2])
def test_each_combination_equals_its_own_run(tacit, run, small_case, tmp_path, ranks):
    tacit(
        "scan",
        small_case,
        "--vary",
        "fluid.viscosity=0.05,1/10",
        "--vary",
        "body.post.center=[1, 0.5],[0.8,0.4]",
        ranks=ranks,
    )
    rows = table(tmp_path / "small.out")
    assert [(row["fluid.viscosity"], row["body.post.center"]) for row in rows] == [
        (viscosity, center) for viscosity in ("0.05", "1/10") for center in ("[1, 0.5]", "[0.8,0.4]")
    ]
    alone = run(small_case, {"fluid.viscosity": 0.1, "body.post.center": [0.8, 0.4]}).results["bodies"]["post"]
    assert float(rows[3]["bodies.post.drag_coefficient"]) == alone["drag_coefficient"]
    assert float(rows[3]["bodies.post.force_y"]) == alone["force"][1]
    page = (tmp_path / "small.out/report.html").read_text()
    assert "post: mean drag coefficient" in page
    assert all((tmp_path / "small.out" / row["folder"] / "report.html").exists() for row in rows)


def test_every_case_is_checked_before_the_first_runs(tacit, small_case, tmp_path):
    assert "fluid.viscosity = -1" in tacit("scan", small_case, "--vary=fluid.viscosity=0.05,-1", status=2).stderr
    for variation in ("fluid.viscosity", "fluid.viscosity=1,,2", "fluid.viscosity=1,1"):
        assert "KEY=V1,V2" in tacit("scan", small_case, "--vary", variation, status=2).stderr
    assert not (tmp_path / "small.out").exists()


def test_a_run_that_diverges_is_marked_and_the_scan_goes_on(tacit, tmp_path):
    settings = ["--set=domain.cell_size=1/32", "--set=lattice.collision=srt", "--set=time.end=20"]
    tacit("scan", EXAMPLES / "cavity.toml", *settings, "--vary=fluid.viscosity=1e-6,0.01")
    assert [(row["status"], bool(row["kinetic_energy"])) for row in table(tmp_path / "cavity.out")] == [
        ("failed", False),
        ("finished", True),
    ]


def test_a_scan_resumes_where_it_stopped(tacit, small_case, tmp_path):
    folder = tmp_path / "small.out"
    tacit("scan", small_case, "--vary=fluid.viscosity=0.05", "--set=time.wall_limit=1e-6", status=3)
    assert [row["status"] for row in table(folder)] == ["stopped"]
    changed = ["--vary=fluid.viscosity=0.05", "--set=body.post.radius=0.3", "--resume"]
    assert "different case" in tacit("scan", small_case, *changed, status=2).stderr
    assert "holds a scan" in tacit("run", small_case, "--resume", status=2).stderr
    assert "Resuming" in tacit("scan", small_case, "--vary=fluid.viscosity=0.05").stderr
    done = tacit("scan", small_case, "--vary=fluid.viscosity=0.05,0.06")
    assert ("Run 1 of 2" in done.stderr, "Run 2 of 2" in done.stderr) == (False, True)
    assert [row["status"] for row in table(folder)] == ["finished", "finished"]
    tacit("scan", small_case, "--vary=fluid.viscosity=0.05,0.06", "--set=time.wall_limit=1e-6", "--force", status=3)
    assert not (folder / "fluid.viscosity=0.06/summary.json").exists()


def test_text_stays_text(tacit, small_case, tmp_path):
    tacit("scan", small_case, "--vary=title==1+1,../<script>alert(1)</script>")
    rows = table(tmp_path / "small.out")
    assert [row["title"] for row in rows] == ["'=1+1", "../<script>alert(1)</script>"]
    assert all("/" not in row["folder"] for row in rows)
    assert "<script>alert" not in (tmp_path / "small.out/report.html").read_text()
