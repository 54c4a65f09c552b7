"""A flow's page shows what the flow is about: cuts and colours, shaded surfaces, and headlines."""

import csv
import json
import shutil

import h5py
import numpy as np
import pytest

from tests.report.folders import HOSTILE, edit_json, write_json
from validation.program import EXAMPLES, ROOT, set_options

BODY_ON_VIRIDIS = [200, 203, 208]
TOP_OF_VIRIDIS = [253, 231, 37]
SPEED = {"title": "Speed", "array": "velocity", "derive": "magnitude"}
PRESSURE = {"title": "pressure", "array": "pressure", "mean_array": "mean_pressure", "signed": True}
ROCK = """
solver = "lbm"
domain.periodic = ["x"]
fluid = {viscosity = 1, acceleration = [0.001, 0, 0]}
reference = {velocity = 1, length = 4}
body = [{name = "rock", file = "rock.npy", voxel_size = 1}]
time.steps = 20
"""


def centres(cells):
    """x, y and z of cells of size 1."""
    return np.indices(cells[::-1])[::-1] + 0.5


def show(folder, solid, speed, subject, **more):
    """One snapshot of a flow along x, or against it."""
    with h5py.File(folder / "fields/flow_0.hdf", "w") as file:
        file.update({axis: np.arange(size) + 0.5 for axis, size in zip("zyx", solid.shape, strict=True)})
        file.update(solid=solid.astype("u1"), velocity=(speed * ~solid)[..., None] * [1, 0, 0], **more)
    write_json(folder / "fields/flow.hdf.series", {"files": [{"name": "flow_0.hdf", "time": 1}]})
    whole = {"min": [0, 0, 0], "max": solid.shape[::-1], "stream": "velocity"}
    fields = {"series": "fields/flow.hdf.series", "mask": "solid", "pictures": [SPEED], "subject": whole | subject}
    edit_json(folder / "plots.json", fields=fields)


def has(picture, colour):
    return (picture == colour).all(axis=-1)


def redness(picture):
    return picture[..., 0] - picture[..., 2]


def write_ball(path, centre=(0, 0, 0), rings=12, **arrays):
    """A unit sphere. Each array is a function of the facets' centres, relative to its own."""
    theta, phi = np.meshgrid(np.linspace(0, np.pi, rings + 1), np.linspace(0, 2 * np.pi, 2 * rings + 1))
    points = np.stack([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)], -1).reshape(-1, 3)
    first = np.arange(len(points)).reshape(theta.shape)[:-1, :-1].reshape(-1, 1)
    corners = first + np.array([0, 1, rings + 2, rings + 1])
    path.parent.mkdir(exist_ok=True)
    with h5py.File(path, "w") as file:
        file.attrs["time"] = 2.5
        mesh = file.create_group("VTKHDF")
        mesh.update(Points=points + centre, Connectivity=corners.ravel(), Types=np.full(len(corners), 9, "u1"))
        mesh.update({f"CellData/{name}": value(*points[corners].mean(axis=1).T) for name, value in arrays.items()})


def list_scene(folder, files, **entry):
    scene = {"title": "ball", "files": files, "pictures": [PRESSURE], "views": [{"from": [0, 0, 1], "up": [0, 1, 0]}]}
    edit_json(folder / "plots.json", surfaces=[scene | entry])


@pytest.mark.parametrize("stream", [1, -1])
def test_cuts_go_through_a_small_body_and_keep_its_wake(report, folder, stream):
    x, y, z = centres((120, 40, 40))
    in_line = (abs(y - 9) < 2) & (abs(z - 30) < 2)
    behind = stream * (x - 60)
    speed = stream * np.where(in_line & (behind > 0) & (behind < 6), behind / 6, 1 + y / 1000)
    show(folder, in_line & (abs(x - 60) < 2), speed, {"is": "solid", "min": [58, 7, 28], "max": [62, 11, 32]})
    page = report(folder)
    pictures = page.pictures()
    assert [has(picture, BODY_ON_VIRIDIS).sum() for picture in pictures] == [16] * 3
    assert [picture.shape[:2] for picture in pictures] == [(12, 28), (12, 28), (12, 12)]
    along = pictures[0][6, ::stream]
    assert np.flatnonzero(has(along, BODY_ON_VIRIDIS)).tolist() == [4, 5, 6, 7]
    assert (np.diff(along[8:13, 1]) > 10).all()  # each cell of the wake has its own colour


def test_cuts_miss_the_gap_between_two_bodies(report, folder):
    x, y, z = centres((30, 30, 12))
    solid = (abs(x - 10) < 2) & (abs(abs(y - 15) - 8) < 2) & (abs(z - 6) < 2)
    show(folder, solid, 1, {"is": "solid", "min": [8, 5, 4], "max": [12, 25, 8]})
    assert [has(picture, BODY_ON_VIRIDIS).sum() for picture in report(folder).pictures()] == [32, 16, 32]


def test_cuts_follow_a_bent_vessel(report, folder):
    x, y, z = centres((60, 50, 40))
    radius = np.hypot(y - 12.5 - np.round(6 * np.sin(x / 10)), z - 8.5 - x // 4)
    show(folder, radius > 4.5, 25 - radius**2, {"is": "fluid"})
    page = report(folder)
    assert page.texts(".slice p") == ["following the lumen", "following the lumen", "x = 30.5"]
    from_above, from_the_side, across = page.pictures()
    assert from_above.shape[:2] == (25, 60)
    for picture in (from_above, from_the_side):
        assert (has(picture, TOP_OF_VIRIDIS).sum(axis=0) == 1).all()  # the axis, all the way
    assert has(across, TOP_OF_VIRIDIS).sum() == 1
    assert (across[0, 0] == 255).all()


def test_pores_get_planes_and_a_surface_from_their_cells(report, folder):
    x, y, z = centres((24, 24, 24))
    show(folder, np.sin(x) + np.sin(y) + np.sin(z) > -0.5, 1, {"is": "fluid"}, pressure=x - 12)
    list_scene(folder, ["surfaces/rock.hdf"], cell_pictures=[PRESSURE])
    page = report(folder)
    assert page.texts(".warning") == []
    assert page.texts(".slice p") == ["z = 12.5", "y = 12.5", "x = 12.5"]
    left, right = np.array_split(redness(page.pictures()[0]), 2, axis=1)
    assert left.mean() < -10 < 10 < right.mean()


def test_a_surface_is_shaded_and_hides_what_lies_behind(report, folder):
    write_ball(folder / "surfaces/near.hdf", pressure=lambda x, y, z: np.where(z > 0, x + y, -x - y))
    write_ball(folder / "surfaces/far.hdf", (0, 0, -3), pressure=lambda x, y, z: -x - y)
    list_scene(folder, ["surfaces/near.hdf", "surfaces/far.hdf"], title=HOSTILE)
    page = report(folder)
    assert page.texts("#surfaces figcaption") == [f"{HOSTILE}: pressure at t = 2.5"]
    ball = page.pictures()[0]
    quarter = len(ball) // 4
    assert (ball < 255).any(axis=-1).mean() == pytest.approx(np.pi / 4, abs=0.05)
    assert redness(ball)[quarter, quarter] < -50 < 50 < redness(ball)[-quarter, -quarter]
    assert ball[-quarter, quarter].sum() > ball[quarter, -quarter].sum() + 60  # the same value, but towards the lamp


def test_a_fine_surface_gives_a_small_page_and_shows_its_means(tacit, folder):
    def noise(x, y, z):
        return np.random.default_rng(1).uniform(-1, 1, x.shape)

    write_ball(folder / "surfaces/ball.hdf", rings=300, pressure=noise, mean_pressure=noise)
    list_scene(folder, ["surfaces/ball.hdf"])
    tacit("report", folder)
    html = (folder / "report.html").read_text(encoding="utf-8")
    assert "ball: pressure, averaged over time" in html
    assert len(html) < 1e6


def test_damaged_surfaces_are_named(report, folder):
    damage = {"Connectivity": np.full(1152, 10**6), "Points": np.full((325, 3), np.nan), "CellData/pressure": [1.0]}
    files = [f"surfaces/{n}.hdf" for n in range(5)]
    for name in files:
        write_ball(folder / name, pressure=lambda x, y, z: x)
    for name, (array, values) in zip(files, damage.items(), strict=False):
        with h5py.File(folder / name, "r+") as file:
            del file["VTKHDF"][array]
            file["VTKHDF"][array] = values
    (folder / files[3]).write_text("no HDF5")
    list_scene(folder, files, views=[])
    page = report(folder)
    assert page.texts(".warning") == [f"{name} is damaged, and is left out." for name in files[:4]]
    assert len(page.all("#surfaces img")) == 2


def test_no_number_breaks_across_lines(report, folder):
    numbers = [-1.2345e-100, 123456789, 0.00012345]
    text = " ".join(f"{'w' * n}=-1.25e-05,2.5e-06" for n in range(20))
    edit_json(folder / "summary.json", error=text, results={"a": numbers[0], "b": numbers})
    edit_json(folder / "plots.json", title=text, headline=[{"label": text, "result": [key]} for key in "aaaaaab"])
    (folder / "case.toml").write_text(text)
    page = report(folder)
    script = r"""
        const main = document.querySelector("main"), broken = new Set(), numbers = [];
        for (const walk = document.createTreeWalker(main, NodeFilter.SHOW_TEXT); walk.nextNode(); ) {
            for (const found of walk.currentNode.data.matchAll(/[-−]?\d[\d.]*(e[-−]?\d+)?/g)) {
                const range = new Range();
                range.setStart(walk.currentNode, found.index);
                range.setEnd(walk.currentNode, found.index + found[0].length);
                numbers.push(range);
            }
        }
        for (let width = 200; width < 1100; width += 23) {
            main.style.width = `${width}px`;
            for (const range of numbers) {
                if (new Set([...range.getClientRects()].map(box => box.top)).size > 1) broken.add(`${range}`);
            }
        }
        return [numbers.length, [...broken]];"""
    count, broken = page.browser.execute_script(script)
    assert count > 400
    assert broken == []


def test_a_car_has_drag_and_lift(report, run):
    settings = {"domain.cell_size": 0.16, "time.end": 0.05}
    page = report(run(EXAMPLES / "wind-tunnel.toml", settings).folder)
    assert page.texts("h2 + .cards dt")[:2] == ["car: mean drag coefficient", "car: mean lift coefficient"]
    assert page.texts(".chart figcaption") == ["Drag coefficient", "Lift coefficient"]
    assert "Fields averaged over time" in page.texts("h2")
    pictures = page.pictures()
    nose, tail = (redness(picture) > 60 for picture in pictures[:2])
    assert nose.sum() > 10 * tail.sum()
    assert all(has(picture, BODY_ON_VIRIDIS).any() for picture in pictures[6:9])


def test_a_pipe_has_flow_rates_and_a_pressure_drop_also_in_a_scan(report, tacit, tmp_path):
    settings = set_options({"domain.cell_size": 0.15, "time.end": 1, "output.average_from": 0.5})
    tacit("scan", EXAMPLES / "branching-pipe.toml", "--vary", "fluid.viscosity=0.1", "--output", "scan", *settings)
    with (tmp_path / "scan/scan.csv").open() as file:
        (row,) = csv.DictReader(file)
    folder = tmp_path / "scan" / row["folder"]
    faces = json.loads((folder / "summary.json").read_text())["results"]["faces"]
    drop = faces["x_min"]["mean_pressure"] - faces["x_max"]["mean_pressure"]
    assert float(row["faces.x_min.mean_pressure - faces.x_max.mean_pressure"]) == drop
    assert "x_min to x_max: mean pressure drop" in (tmp_path / "scan/report.html").read_text()
    page = report(folder)
    assert list(page.facts("h2 + .cards").items())[:3] == [
        ("x_min: mean flow rate inward", f"{faces['x_min']['mean_flow_rate']:.5g}"),
        ("x_max: mean flow rate inward", f"{faces['x_max']['mean_flow_rate']:.5g}".replace("-", "−")),
        ("x_min to x_max: mean pressure drop", f"{drop:.5g}"),
    ]
    assert page.texts(".chart figcaption")[:2] == ["Flow rate inward", "Pressure drop"]
    assert max(page.ticks(".chart:nth-child(2) .y-ticks")) > drop / 2
    assert len(page.all("#surfaces img")) == 4


def test_a_rock_has_porosity_and_permeability(report, run, tmp_path):
    np.save(tmp_path / "rock.npy", np.random.default_rng(1).random((12, 12, 12)) < 0.3)
    page = report(run(ROCK, {"output.surfaces": False}).folder)
    assert page.texts("h2 + .cards dt")[:2] == ["Porosity", "Permeability [length²]"]
    assert page.texts(".chart figcaption") == ["Superficial velocity"]
    assert len(page.all("#surfaces img")) == 2


def test_a_body_in_two_dimensions_has_a_curve_for_each_side(report, run, small_case):
    folder = run(small_case, {"time.steps": 200}).folder
    page = report(folder)
    assert "post: Strouhal number" not in page.texts(".cards dt")  # as it sheds nothing
    assert page.texts("#surfaces .legend span") == ["facing +y", "facing −y"] * 2
    upper, lower = page.all("#surfaces .chart:last-child .curve")
    with h5py.File(folder / "surfaces/post.hdf") as file:
        facets = file["VTKHDF/CellData"]
        assert facets["normal"][np.linalg.norm(facets["wall_shear_stress"], axis=1).argmax(), 1] < 0
    assert lower.rect["y"] < upper.rect["y"] - 20


@pytest.mark.parametrize("name", ["lbm-1", "lbm-refined-1"])
def test_stored_flows_keep_their_page(report, tmp_path, name):
    page = report(shutil.copytree(ROOT / "tests/data" / name, tmp_path / name))
    assert page.texts(".warning") == []
    assert len(page.pictures()) >= 3
