"""report.html, made from synthetic folders and opened in a headless browser."""

import base64
import csv
import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import url2pathname

import h5py
import numpy as np
import pytest
from selenium import webdriver
from selenium.webdriver import Keys

from validation.program import EXAMPLES

HOSTILE = """</title></pre><script>throw 1</script><img src=x> &amp; "a", 'b' {} Schäfer 渦"""
BODY_ON_DIVERGING_MAP = [45, 49, 56]
NOT_FINITE = [255, 0, 255]
HISTORY_TICKS = ".charts:has(+ h2 + .charts) .y-ticks"  # the profiles follow


@pytest.fixture(scope="module")
def browser():
    # Given no driver, Selenium would try to download one.
    driver = shutil.which("chromedriver")
    assert driver, "these tests need Chromium and its driver (Debian: chromium, chromium-driver)"
    options = webdriver.ChromeOptions()
    for argument in ["--headless", "--no-sandbox", "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND"]:
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


class Page:
    """Opening one checks what must hold for every page."""

    def __init__(self, browser, path):
        self.browser = browser
        path.read_text(encoding="utf-8")  # strictly
        browser.get_log("performance")
        browser.get(path.as_uri())
        events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
        urls = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
        assert {url for url in urls if not url.startswith(("data:", "chrome"))} == {path.as_uri()}
        assert browser.get_log("browser") == []
        assert len(self.all("script")) == 1
        assert browser.execute_script("return [...document.images].every(image => image.naturalWidth > 0)")
        for width in [400, 1200]:
            metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
            browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
            assert browser.execute_script(
                """document.querySelectorAll("details").forEach(details => details.open = true);
                return document.documentElement.scrollWidth <= document.documentElement.clientWidth"""
            )

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(element => element.textContent)"
        return self.browser.execute_script(script, selector)

    def facts(self, selector):
        return dict(zip(self.texts(f"{selector} dt"), self.texts(f"{selector} dd"), strict=True))

    def ticks(self, selector):
        return [float(text.replace("−", "-")) for text in self.texts(f"{selector} text")]

    def pictures(self):
        """The visible ones, as arrays of (row from the bottom, column, colour)."""
        script = """return [...document.images].filter(image => image.offsetWidth > 0).map(image => {
            const [width, height] = [image.naturalWidth, image.naturalHeight];
            const context = new OffscreenCanvas(width, height).getContext("2d");
            context.drawImage(image, 0, 0);
            const bytes = context.getImageData(0, 0, width, height).data;
            return [width, btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join(""))];
        })"""
        return [
            np.frombuffer(base64.b64decode(data), np.uint8).reshape(-1, width, 4)[::-1, :, :3].astype(int)
            for width, data in self.browser.execute_script(script)
        ]


@pytest.fixture
def report(tacit, browser):
    def call(folder):
        tacit("report", folder)
        assert list(folder.glob("*.tmp")) == []
        return Page(browser, folder / "report.html")

    return call


def write_json(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False), encoding="utf-8")


def edit_json(path, **changes):
    write_json(path, json.loads(path.read_text(encoding="utf-8")) | changes)


def write_csv(path, names, rows):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([names, *rows])


def write_history(folder, values, name="post.drag"):
    write_csv(folder / "history.csv", ["step", "time", name], [(n, n / 100, value) for n, value in enumerate(values)])


def write_snapshots(folder, cells=(40, 20), count=3, dtype="f8"):
    """Rigid rotation about z, with a vorticity of 0, 2, 4 and so on; a body fills the lowest corner."""
    (folder / "fields").mkdir(exist_ok=True)
    scales = [(np.arange(size) + 0.5) / 20 for size in cells]
    x, y = np.meshgrid(*scales[::-1], indexing="ij")[::-1][:2]
    solid = (x < 0.2) & (y < 0.2)
    files = [{"name": f"flow_{n}.hdf", "time": n / 2} for n in range(count)]
    for n, entry in enumerate(files):
        with h5py.File(folder / "fields" / entry["name"], "w") as file:
            file.update(zip("xyz", scales, strict=False))
            file["velocity"] = (n * np.stack([-y, x, 0 * x], axis=-1) * ~solid[..., None]).astype(dtype)
            file["vorticity"] = (np.ones_like(x)[..., None] * [0, 0, 2 * n]).astype(dtype)
            file["pressure"] = (n * (x - x.mean())).astype(dtype)
            file["solid"] = solid.astype("u1")
    write_json(folder / "fields/flow.hdf.series", {"file-series-version": "1.0", "files": files})


def write_timeline(folder, name="sweep", tasks=3):
    """In each of two steps, a message is in flight during the first half of the work."""
    events = []
    for rank, step in np.ndindex(2, 2):
        task = {"name": name, "pid": rank, "tid": 0, "args": {"step": step}}
        events += [task | {"ph": "X", "ts": 100 * (step + n / tasks), "dur": 99 / tasks} for n in range(tasks)]
        message = task | {"name": "halo", "id": f"{rank}.{step}"}
        events += [message | {"ph": "b", "ts": 100 * step}, message | {"ph": "e", "ts": 100 * step + 50}]
    write_json(folder / "timeline.json", {"tacit_format": "trace", "format_version": [1, 0], "traceEvents": events})


def make_run(folder, title="A whirl", name="post"):
    folder.mkdir()
    (folder / "case.toml").write_text(f"title = '''{title}'''\n", encoding="utf-8")
    write_history(folder, np.sin(np.arange(101) / 5), f"{name}.drag")
    write_snapshots(folder)
    write_timeline(folder, name)
    write_csv(folder / "lines/cut.csv", ["x", "y", "pressure"], [(0.5, n / 10, n * n) for n in range(11)])
    pictures = [
        {"title": "Speed", "array": "velocity", "derive": "magnitude", "signed": False},
        {"title": "Vorticity", "array": "vorticity", "derive": "normal", "signed": True},
        {"title": name, "array": "pressure", "derive": "none", "signed": True},
    ]
    panels = [{"title": "Pressure", "columns": ["pressure"]}]
    plots = {
        "tacit_format": "plots",
        "format_version": [1, 0],
        "solver": "lbm",
        "title": title,
        "last_step": 200,
        "end_time": 2.0,
        "average_from": 0.5,
        "facts": [[name, title]],
        "headline": [{"label": f"{name}: {key}", "result": ["bodies", name, key]} for key in ["drag", "force", "St"]],
        "histories": [{"title": name, "columns": [f"{name}.drag"]}],
        "fields": {"series": "fields/flow.hdf.series", "mask": "solid", "pictures": pictures},
        "profiles": [{"title": name, "file": "lines/cut.csv", "coordinates": ["x", "y"], "panels": panels}],
    }
    write_json(folder / "plots.json", plots)
    performance = {"loop_seconds": 4.0, "communication_seconds": 2.0, "exposed_communication_seconds": 1.0}
    results = {"bodies": {name: {"drag": 3.25, "force": [1, -2e-7], "St": None}}, "modes": [{"converged": True}]}
    summary = {"format": 1, "status": "finished", "steps": 100, "time": 1.0}
    write_json(folder / "summary.json", summary | {"performance": performance, "results": results})
    return folder


@pytest.fixture
def folder(tmp_path):
    return make_run(tmp_path / "whirl.out")


def test_finished_run(report, folder):
    page = report(folder)
    assert page.texts("header p") == ["finished t = 1, step 100"]
    assert page.texts(".warning") == []
    assert page.facts("h2 + .cards") == {"post: drag": "3.25", "post: force": "(1, −2e−7)", "post: St": "–"}
    assert page.facts("#results")["modes.0.converged"] == "yes"
    assert page.texts(".chart .x-title") == ["time", "y"]
    assert "waiting for messages 1 s (25.0 %)" in page.texts(".legend span")


def test_slider_changes_the_pictures(report, folder):
    page = report(folder)
    last = page.pictures()
    page.all("#fields input")[0].send_keys(Keys.LEFT)
    assert page.texts("output") == ["t = 0.5"]
    assert len(last) == 3
    assert all((before != after).any() for before, after in zip(last, page.pictures(), strict=True))
    assert page.browser.get_log("browser") == []


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_pictures_show_the_values_the_right_way_up(report, folder, dtype):
    write_snapshots(folder, dtype=dtype)
    page = report(folder)
    speed, vorticity, pressure = page.pictures()
    body = (vorticity == BODY_ON_DIVERGING_MAP).all(axis=-1)
    assert np.argwhere(body).tolist() == [list(cell) for cell in np.ndindex(4, 4)]
    assert len(np.unique(vorticity[~body], axis=0)) == 1
    assert vorticity[-1, -1, 0] > vorticity[-1, -1, 2]  # red is positive
    assert page.ticks(".picture:nth-child(2) .colour-bar") == [-4, -2, 0, 2, 4]
    assert pressure[-1, 0, 2] > pressure[-1, -1, 2]
    assert speed[-1, -1].sum() > speed[-1, 0].sum()


def write_as_levels(path, dimensions):
    """Stores a snapshot anew: its fine cells in two boxes of level 2, and each fourth one elsewhere, on level 0."""
    with h5py.File(path) as file:
        arrays = {
            name: np.array(file[name], ndmin=3 + (name == "velocity")) for name in ("velocity", "pressure", "solid")
        }
    arrays["vorticity"] = arrays["pressure"][..., None] * [0, 1, -1]
    depth = len(arrays["solid"])
    coarse_top = (depth - 1) // 4
    boxes = {
        0: [[4, 9, 0, 4, 0, coarse_top], [0, 3, 3, 4, 0, coarse_top]],
        1: [],
        2: [[8, 15, 0, 11, 0, depth - 1], [0, 7, 0, 11, 0, depth - 1]],
        3: [],
    }
    with h5py.File(path, "w") as file:
        cells = [10, 5, depth // 4][:dimensions]
        file.attrs.update(levels=4, domain_min=[0.0] * dimensions, domain_cells=cells, cell_size=0.2)
        for level, listed in boxes.items():
            file[f"level{level}/boxes"] = np.array(listed, "i4").reshape(-1, 6)
            for name, fine in arrays.items():
                values = fine[::4, ::4, ::4] if level == 0 else fine
                parts = [values[z : top + 1, y : back + 1, x : end + 1] for x, end, y, back, z, top in listed]
                flat = [part.reshape(-1, *fine.shape[3:]) for part in parts or [values[:0]]]
                file[f"level{level}/{name}"] = np.concatenate(flat)


@pytest.mark.parametrize("cells", [(40, 20), (40, 20, 8)])
def test_refined_snapshots_are_composed_from_their_levels(report, folder, cells):
    write_snapshots(folder, cells)
    for path in (folder / "fields").glob("*.hdf"):
        write_as_levels(path, len(cells))
    page = report(folder)
    assert page.texts(".warning") == []
    planes = 1 if len(cells) == 2 else 3
    pictures = page.pictures()
    speed, vorticity, pressure = pictures[::planes]
    body = (pressure == BODY_ON_DIVERGING_MAP).all(axis=-1)
    assert np.argwhere(body).tolist() == [list(cell) for cell in np.ndindex(4, 4)]
    changes = [np.flatnonzero(np.diff(pressure[row], axis=0).any(axis=1)) + 1 for row in (11, 12)]
    assert changes[0].tolist() == [*range(1, 16), *range(16, 40, 4)]
    assert changes[1].tolist() == list(range(4, 40, 4))
    assert speed[-1, -1].sum() > speed[0, -1].sum()
    assert vorticity[-1, 0, 0] > vorticity[-1, 0, 2]
    assert vorticity[-1, -1, 0] < vorticity[-1, -1, 2]
    if planes == 3:
        assert (pictures[7] == pressure[10]).all()
        assert (pictures[8] == pressure[0, 20]).all()
        assert pictures[4][0, 0, 0] < pictures[4][0, 0, 2]


def test_a_global_run_shows_its_cross_section_and_its_maps(report, run):
    wave = "1e-6*sin(pi*(r - 0.1)/14.4)*(sin(theta) + 0.01)"
    settings = {"initial.perturbation": wave, "grid.r_points": 16, "grid.phi_points": 4, "time.steps": 5}
    page = report(run(EXAMPLES / "screw-pinch.toml", settings).folder)
    assert page.texts(".warning") == []
    ring, flow, flux = page.pictures()
    assert ring[225, 150, 0] > ring[225, 150, 2]  # red above the axis
    assert ring[75, 150, 0] < ring[75, 150, 2]
    assert (ring[0, 0] == BODY_ON_DIVERGING_MAP).all()
    assert flow.shape == flux.shape == (16, 6, 3)
    assert flow[3, 0, 0] > flow[3, 0, 2]  # the zonal potential rises inside, and falls outside
    assert flow[-3, 0, 0] < flow[-3, 0, 2]
    assert page.texts("#maps figcaption") == ["Zonal flow", "Heat flux"]


def test_three_mid_planes(report, folder):
    write_snapshots(folder, cells=(40, 20, 10))
    page = report(folder)
    assert [picture.shape[:2] for picture in page.pictures()] == [(20, 40), (10, 40), (10, 20)] * 3
    assert page.texts(".slice p")[:3] == ["z = 0.275", "y = 0.525", "x = 1.025"]


@pytest.mark.parametrize("cells", [(1, 1), (5000, 3), (3, 5000), (8, 8, 1)])
def test_odd_grids(report, folder, cells):
    write_snapshots(folder, cells)
    page = report(folder)
    assert page.texts(".warning") == []
    assert all(max(picture.shape) <= 2048 for picture in page.pictures())


def test_large_noisy_run_gives_a_small_page(tacit, folder):
    write_snapshots(folder, cells=(1030, 1000), count=1, dtype="f4")
    with h5py.File(folder / "fields/flow_0.hdf", "r+") as file:
        for name in ["velocity", "pressure"]:
            file[name][...] = np.random.default_rng(1).uniform(-1, 1, file[name].shape)
    edit_json(folder / "fields/flow.hdf.series", files=[{"name": "flow_0.hdf", "time": n} for n in range(1000)])
    write_timeline(folder, tasks=5000)
    tacit("report", folder)
    html = (folder / "report.html").read_text(encoding="utf-8")
    assert len(html) < 7e6
    assert re.search(r"data-times='0 [\d ]+ 999'", html)
    assert "sampled every 2 cells" in html


def test_timeline_shows_the_overlap(report, folder):
    page = report(folder)
    assert page.texts("#timeline .y-ticks text") == ["rank 0, thread 0", "messages", "rank 1, thread 0", "messages"]
    work, later_work, message = page.all("#timeline path")[:3]
    assert work.get_attribute("fill") != later_work.get_attribute("fill")
    assert message.rect["x"] == pytest.approx(work.rect["x"], abs=1)
    assert message.rect["width"] == pytest.approx(work.rect["width"] / 2, rel=0.02)


def test_hostile_text_stays_text(report, tmp_path):
    folder = make_run(tmp_path / "hostile.out", title=HOSTILE + "w" * 200, name=HOSTILE)
    edit_json(folder / "summary.json", error=HOSTILE)
    page = report(folder)
    assert page.browser.title == HOSTILE + "w" * 200
    assert page.texts(".warning") == [HOSTILE]
    for selector in ["h1", ".cards", "#results", ".picture", ".chart figcaption", ".lines", "#timeline", "#case"]:
        assert HOSTILE in "".join(page.texts(selector)), selector
    assert len(page.all("img")) == 9


def test_invalid_utf8_is_replaced(report, folder):
    for name in ["case.toml", "plots.json", "history.csv"]:
        data = (folder / name).read_bytes()
        (folder / name).write_bytes(data.replace(b"whirl", b"\xff\xed\xa0\x80\xc3").replace(b"post", b"p\xf6st"))
    page = report(folder)
    assert page.texts("h1") == ["A " + "\ufffd" * 5]
    assert page.texts(".warning") == []


def test_run_that_goes_on(report, folder):
    for name in ["summary.json", "timeline.json", "lines/cut.csv", "fields/flow.hdf.series"]:
        (folder / name).unlink()
    with (folder / "history.csv").open("a") as history:
        history.write("101,1.01,12345")
    page = report(folder)
    assert page.texts("header p") == ["unfinished t = 1 of 2, step 100 of 200"]
    assert page.texts("h2") == ["Time histories", "The case"]
    assert page.texts(".warning") == []


def test_failed_run(report, folder):
    edit_json(folder / "summary.json", status="failed", error="the flow diverged", results={})
    write_history(folder, [1, 2, 1e308, -1e308, np.inf, np.nan])
    with h5py.File(folder / "fields/flow_2.hdf", "r+") as file:
        file["pressure"][...] = file["pressure"][...] * 1e30
        file["pressure"][10, 10:12] = [np.nan, 1e300]
    page = report(folder)
    assert page.texts(".status, .warning") == ["failed", "the flow diverged"]
    assert (page.pictures()[2][10, 10:12] == NOT_FINITE).all()
    assert max(page.ticks(".picture:nth-child(3) .colour-bar")) <= 1  # the blow-up does not set the colours


def test_round_off_at_the_start_does_not_set_the_colours(report, folder):
    write_snapshots(folder, count=2)
    with h5py.File(folder / "fields/flow_0.hdf", "r+") as file:
        file["pressure"][:10] = 1e-17
    assert max(report(folder).ticks(".picture:nth-child(3) .colour-bar")) >= 0.5


def test_damaged_snapshots_are_named(report, folder):
    write_snapshots(folder, count=5)
    (folder / "fields/flow_0.hdf").unlink()
    (folder / "fields/flow_4.hdf").write_bytes((folder / "fields/flow_4.hdf").read_bytes()[:5000])
    with h5py.File(folder / "fields/flow_1.hdf", "r+") as file:
        del file["pressure"]
        file["pressure"] = np.zeros(3)
    page = report(folder)
    assert [re.search(r"flow_(\d)", text)[1] for text in page.texts(".warning")] == ["4", "1", "0"]
    assert page.texts("output") == ["t = 1.5"]


@pytest.mark.parametrize(
    "name", ["summary.json", "plots.json", "timeline.json", "history.csv", "lines/cut.csv", "fields/flow.hdf.series"]
)
def test_damaged_file_is_named(report, folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:5])
    assert [name in text for text in report(folder).texts(".warning")] == [True]


@pytest.mark.parametrize("values", [[7], [0] * 9, [7] * 9, [1, 1 + 1e-11], [1e-320, 0], [np.nan, 7, np.nan], []])
def test_degenerate_histories_have_axes(report, folder, values):
    write_history(folder, values)
    page = report(folder)
    ticks = page.ticks(HISTORY_TICKS)
    assert len(ticks) >= 2
    assert ticks == sorted(set(ticks))


def test_long_history_keeps_its_peak_but_not_its_start_up_spike(report, folder):
    values = 3 + 0.1 * np.sin(np.arange(100_000) / 500)
    values[[3, 77_777]] = [1000, 5]
    write_history(folder, values)
    page = report(folder)
    assert 5 <= max(page.ticks(HISTORY_TICKS)) < 6
    assert "off the scale" in page.texts(".chart .remark")[0]
    assert len(page.all(".curve")[0].get_attribute("d")) < 25_000


def make_scan(folder, first_values, title="A scan"):
    """Two curves. The second run has failed, and the last is yet to come."""
    folder.mkdir()
    rows = []
    for n, (first, second) in enumerate((first, second) for first in first_values for second in ["'-x", HOSTILE]):
        status = {1: "failed", 2 * len(first_values) - 1: "pending"}.get(n, "finished")
        rows.append([first, second, f"run #{n}?", status, *([n / 10, 1] if status == "finished" else ["", ""])])
        if status != "pending":
            (folder / rows[-1][2]).mkdir()
            (folder / rows[-1][2] / "report.html").touch()
    keys = ["fluid.viscosity", "title"]
    write_csv(folder / "scan.csv", [*keys, "folder", "status", "bodies.a,b.drag", "mass_drift"], rows)
    scan = {"tacit_format": "scan", "format_version": [1, 0], "title": title, "keys": keys}
    write_json(folder / "scan.json", scan | {"headline": [{"label": "Drag", "column": "bodies.a,b.drag"}]})
    return folder


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([3, 1, 2], ["1.0", "1.5", "2.0", "2.5", "3.0"]),
        ([0.001, 0.01, 1], ["0.001", "0.01", "0.1", "1"]),
        (["trt", "<b>", 2], ["trt", "<b>", "2"]),
    ],
)
def test_scan(report, tmp_path, values, labels):
    page = report(make_scan(tmp_path / "scan.out", values, HOSTILE))
    assert page.texts("h1") == [HOSTILE]
    assert page.texts(".x-ticks text") == labels
    assert page.texts(".legend span") == ["title = -x", f"title = {HOSTILE}", "× failed"]
    assert [dots.get_attribute("d").count("M") for dots in page.all(".dots")] == [3, 1]
    assert len(page.all(".area .cross")) == 1
    links = [Path(url2pathname(link.get_property("pathname"))) for link in page.all("h2 + .scrolls a")]
    assert links == sorted(tmp_path.glob("scan.out/*/report.html"))


def test_other_folders_are_refused(tacit, tmp_path):
    (tmp_path / "cases").mkdir()
    (tmp_path / "cases/case.toml").touch()
    assert "cases: the folder holds no results" in tacit("report", "cases", status=2).stderr
    assert "absent: there is no such folder" in tacit("report", "absent", status=2).stderr


@pytest.mark.parametrize(
    ("name", "version"), [("plots.json", {"format_version": [2, 0]}), ("summary.json", {"format": 2})]
)
def test_newer_format_is_refused_and_the_old_page_kept(tacit, folder, name, version):
    (folder / "report.html").write_text("old")
    edit_json(folder / name, **version)
    assert re.search(f"{name}: .* use a newer Tacit", tacit("report", folder, status=2).stderr)
    assert [path.read_text() for path in folder.glob("report*")] == ["old"]


def test_several_writers_at_once(tacit, folder):
    tacit("report", folder)
    alone = (folder / "report.html").read_bytes()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: tacit("report", folder), range(4)))
    assert [path.read_bytes() for path in folder.glob("report*")] == [alone]
