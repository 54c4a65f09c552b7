"""Round-off looks flat, and small values that are real do not."""

import h5py
import numpy as np
import pytest

from tests.report.folders import edit_json, make_scan, write_csv, write_history, write_snapshots

SHAPE = (20, 40)
NOISE = np.random.default_rng(1).uniform(-1, 1, SHAPE)


def contrast(picture):
    """The largest difference in a colour's level, away from the body."""
    return np.ptp(picture[4:], axis=(0, 1)).max()


def height(page):
    """The share of its chart's height that the first curve covers."""
    return page.browser.execute_script("return arguments[0].getBBox().height", page.all(".curve")[0]) / 4000


def show(report, folder, name, values, derive="none", **entry):
    write_snapshots(folder, count=1)
    with h5py.File(folder / "fields/flow_0.hdf", "r+") as file:
        file[name][...] = values
    pictures = [{"title": name, "array": name, "derive": derive, "signed": True} | entry]
    edit_json(folder / "plots.json", fields={"series": "fields/flow.hdf.series", "mask": "solid", "pictures": pictures})
    return report(folder)


@pytest.mark.parametrize(
    ("values", "entry", "flat"),
    [
        (1 + 2**-24 + 2e-16 * NOISE, {}, True),  # halfway between two floats
        (1 + 1e-7 * NOISE, {}, True),
        (1 + 1e-4 * NOISE, {}, False),
        (1e-16 * NOISE, {"round_off": 1e-14}, True),
        (1e-13 * NOISE, {"round_off": 1e-14}, False),
        (1e-16 * NOISE, {}, False),
    ],
)
def test_scalar_field(report, folder, values, entry, flat):
    page = show(report, folder, "pressure", values, **entry)
    assert (contrast(page.pictures()[0]) <= 3) == flat
    assert ("uniform but for round-off" in page.texts(".key span")) == flat


@pytest.mark.parametrize(("other", "flat"), [(1, True), (1e-15, False)])
def test_component_beside_a_larger_one(report, folder, other, flat):
    values = np.stack([other + 0 * NOISE, 0 * NOISE, 1e-16 * NOISE], axis=-1)
    assert (contrast(show(report, folder, "vorticity", values, "normal").pictures()[0]) <= 3) == flat


def test_round_off_around_a_small_spot_does_not_set_the_colours(report, folder):
    values = 1e-16 * NOISE
    values[0, -1] = 1
    picture = show(report, folder, "pressure", values).pictures()[0]
    assert contrast(picture) <= 3
    assert picture[0, -1, 0] > picture[0, -1, 2] + 100


def test_map(report, folder):
    rows = [(t, r, 1 + 1e-7 * noise, 1e-16 * noise, 1e-16 * noise) for (t, r), noise in np.ndenumerate(NOISE)]
    write_csv(folder / "map.csv", ["time", "r", "a", "b", "c"], rows)
    pictures = [{"column": "a"}, {"column": "b", "round_off": 1e-14, "signed": True}, {"column": "c"}]
    edit_json(folder / "plots.json", fields={}, maps={"file": "map.csv", "coordinate": "r", "pictures": pictures})
    assert [contrast(picture) <= 3 for picture in report(folder).pictures()] == [True, True, False]


@pytest.mark.parametrize(
    ("values", "entry", "flat"),
    [
        (1 + 1e-15 * NOISE[0], {}, True),
        (1e-16 * NOISE[0], {"round_off": 1e-14}, True),
        (1e-16 * NOISE[0], {}, False),
    ],
)
def test_history(report, folder, values, entry, flat):
    write_history(folder, values)
    edit_json(folder / "plots.json", histories=[{"columns": ["post.drag"]} | entry])
    assert (height(report(folder)) < 0.01) == flat


def test_history_that_dies_away_keeps_its_start_on_the_scale(report, folder):
    write_history(folder, [1, *1e-16 * NOISE[0]])
    assert 0.5 < height(report(folder)) < 1


def test_scan_of_a_component_beside_a_larger_one(report, tmp_path):
    folder = make_scan(tmp_path / "scan.out", [1])
    rows = [(n, f"run{n}", "finished", 1, 1e-16 * noise) for n, noise in enumerate(NOISE[0])]
    write_csv(folder / "scan.csv", ["n", "folder", "status", "force_x", "force_y"], rows)
    edit_json(folder / "scan.json", keys=["n"], headline=[{"label": "Lift", "column": "force_y"}])
    assert height(report(folder)) < 0.01
