import json
import re
import shutil
from pathlib import Path

import h5py
import matplotlib.pyplot as plt
import numpy as np
import pytest
import xarray as xr

import tacit_sim
from tacit_sim import InputError
from tests.python.cases import BALL, CAVITY, REFINED_BALL
from validation.program import ROOT

DATA = ROOT / "tests/data"
STORED = sorted(path.name for path in DATA.iterdir())


@pytest.fixture(scope="module")
def uniform(tmp_path_factory):
    return tacit_sim.run(BALL, tmp_path_factory.mktemp("uniform"), threads=1)


@pytest.fixture(scope="module")
def refined(tmp_path_factory):
    return tacit_sim.run(REFINED_BALL, tmp_path_factory.mktemp("refined"), threads=1)


@pytest.fixture(params=["uniform", "refined"])
def ball(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def copied():
    return tacit_sim.open(shutil.copytree(DATA / "global-1", "copy [1]"))


@pytest.mark.parametrize("name", STORED)
def test_what_the_release_stored_opens(name):
    run = tacit_sim.open(DATA / name)
    rows = np.loadtxt(run.folder / "history.csv", delimiter=",", skiprows=1)
    np.testing.assert_array_equal(run.history.to_dataarray().T, rows[:, 2:])
    np.testing.assert_array_equal(run.history.time, rows[:, 1])
    assert run.results == json.loads((run.folder / "summary.json").read_text())["results"]
    assert run.fields().load().step == run.summary["steps"] == run.steps[-1]
    assert all(table.sizes for table in run.tables.values())
    assert f"at step {run.steps[-1]}" in repr(run)
    assert run.layout["headline"][0]["label"] in run._repr_html_()


@pytest.mark.parametrize("name", [name for name in STORED if "refined" not in name])
def test_a_uniform_snapshot_is_what_netcdf_reads(name):
    ours = tacit_sim.open(DATA / name).fields()
    with xr.open_dataset(next((DATA / name).glob("fields/*.hdf"))) as theirs:
        assert set(ours) == set(theirs)
        for array in ours:
            xr.testing.assert_identical(ours[array].variable, theirs[array].variable)
        for axis in set(ours.dims) - {"component"}:
            np.testing.assert_array_equal(ours[axis], theirs[axis])


def test_the_initial_field_lies_at_its_coordinates(ball):
    """The mean of a linear field is its value at the centre, so every level's coarser view shows it exactly."""
    start = ball.fields(0, level=0)
    velocity = start.velocity.where(start.solid == 0)
    assert velocity.dims == ("z", "y", "x", "component")
    for axis, slope in ("x", 0.1), ("y", 0.2), ("z", -0.3):
        assert abs(velocity.sel(component=axis) - slope * start[axis]).max() < 1e-12


def test_the_finest_view_repeats_each_stored_cell(refined):
    fields = refined.fields()
    expected, levels = np.full(fields.pressure.shape, np.nan), np.zeros(fields.level.shape)
    with h5py.File(refined.folder / "fields/flow_000000004.hdf") as file:
        for level in range(3):
            values, ratio = file[f"level{level}/pressure"][()], 2 ** (2 - level)
            for box in file[f"level{level}/boxes"][()].reshape(-1, 3, 2)[:, ::-1]:
                shape = box[:, 1] - box[:, 0] + 1
                cells, values = np.split(values, [shape.prod()])
                place = tuple(slice(first * ratio, (last + 1) * ratio) for first, last in box)
                expected[place] = np.kron(cells.reshape(shape), np.ones([ratio] * 3))
                levels[place] = level
    np.testing.assert_array_equal(fields.pressure, expected)
    np.testing.assert_array_equal(fields.level, levels)
    assert set(np.unique(levels)) == {0, 1, 2}


@pytest.mark.parametrize("level", [0, 1])
def test_a_coarser_view_has_the_velocity_of_whole_cells_and_the_pressure_of_their_fluid(refined, level):
    fine, coarse = refined.fields(), refined.fields(level=level)
    assert ((coarse.solid > 0) & (coarse.solid < 1)).any()
    for name, values in ("velocity", fine.velocity), ("pressure", fine.pressure.where(fine.solid == 0)):
        means = values.coarsen(dict.fromkeys("xyz", 2 ** (2 - level))).mean().fillna(0)
        xr.testing.assert_allclose(coarse[name], means, rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize(
    "index",
    [np.s_[5], np.s_[-1, 2, 3, 1], np.s_[1::3, ::-5, 9:20, :2], np.s_[:, [11, 2], 7], np.s_[3:3], np.s_[..., 2]],
)
def test_indexing_lazily_gives_what_the_whole_holds(ball, index):
    for level in range(2 if "level" in ball.fields() else 1):
        whole = ball.fields(level=level).velocity.values
        np.testing.assert_array_equal(ball.fields(level=level).velocity[index], whole[index])


def test_only_what_is_indexed_is_read(ball, monkeypatch):
    fields = ball.fields("all")
    counts = []
    read = h5py.Dataset.__getitem__
    monkeypatch.setattr(h5py.Dataset, "__getitem__", lambda *key: counts.append((part := read(*key)).size) or part)
    repr(fields)
    assert not counts
    fields.pressure[-1, 0].load()
    assert 32 * 24 <= sum(counts) < 2 * 32 * 24


def test_steps_are_numbers_or_count_from_the_end(uniform):
    assert uniform.steps == [0, 2, 4]
    assert [uniform.fields(step).step for step in (2, -1, -3, np.int64(4))] == [2, 4, 0, 4]
    xr.testing.assert_identical(uniform.fields("all").isel(time=1), uniform.fields(2))
    with pytest.raises(InputError, match="no snapshot at step 1; use 0, 2 or 4"):
        uniform.fields(1)
    with pytest.raises(InputError, match="no level 1"):
        uniform.fields(level=1)


def test_a_dataset_can_be_changed_and_its_file_stays(ball):
    fields = ball.fields()
    fields.pressure[0, 0, 0] = 7
    assert fields.pressure[0, 0, 0] == 7 != ball.fields().pressure[0, 0, 0]


def test_means_are_missing_from_the_snapshots_before_they_begin():
    output = {"mean_fields": True, "average_from": 0.4, "fields_every": 0.25}
    run = tacit_sim.run(CAVITY, set={"output": output, "lattice.velocity": 0.05, "time.steps": 240}, threads=1)
    means = run.fields("all").mean_pressure[:, 3, 3]
    assert means.isnull().values.tolist() == [True, True, False, False]
    assert means[-1] == run.fields().mean_pressure[3, 3]


def test_a_slice_is_its_plane_of_the_volume(ball):
    assert ball.slices == ["through", "through_1"]
    assert ball.slice("through", "all").sizes["time"] > 2
    volume = ball.fields()
    for name, axis, place in ("through", "y", 0.77), ("through_1", "x", -0.95):
        plane = ball.slice(name)
        assert abs(plane[axis] - place) <= 0.0625 / 2
        expected = volume.velocity.sel({axis: place}, method="nearest")
        xr.testing.assert_equal(plane.velocity.drop_vars(axis), expected.drop_vars(axis))
    with pytest.raises(InputError, match="no slice called top; use through or through_1"):
        ball.slice("top")


def test_a_surface_and_a_line_have_their_places(refined):
    surface = refined.surfaces["ball"]
    assert surface.area.sum() == pytest.approx(4 * np.pi * 0.1**2, rel=0.05)
    np.testing.assert_allclose(np.sqrt(surface.x**2 + (surface.y - 0.75) ** 2 + (surface.z - 1) ** 2), 0.1, rtol=0.05)
    assert (surface.normal.sel(component="x") * surface.x).min() > -1e-3
    line = refined.lines["slant"]
    np.testing.assert_allclose(line.distance, np.linspace(0, 1.3, 14), atol=1e-12)
    assert line.pressure.z[-1] == pytest.approx(1.1)
    with pytest.raises(KeyError, match="has no wing; use ball"):
        refined.surfaces["wing"]


def test_rows_that_are_being_written_are_left_out(copied):
    history, radial = copied.history, copied.radial_history
    assert radial.density.dims == ("time", "r")
    np.testing.assert_array_equal(radial.zonal_flow[-1], copied.tables["profiles"].zonal_flow)
    for name in "history.csv", "radial_history.csv":
        (copied.folder / name).write_bytes((copied.folder / name).read_bytes()[:-3])
    (copied.folder / "summary.json").unlink()
    (copied.folder / "fields/potential_000000005.hdf.tmp").touch()
    xr.testing.assert_identical(copied.history, history.isel(time=slice(-1)))
    xr.testing.assert_identical(copied.radial_history, radial.isel(time=slice(-1)))
    assert copied.steps == [4]


def test_a_run_that_has_only_begun_shows_itself(copied):
    for name in "summary.json", "history.csv", "fields/potential_000000004.hdf", "tables/profiles.csv":
        (copied.folder / name).unlink()
    assert repr(copied).endswith("global, unfinished")
    assert copied.plot() == {}
    with pytest.raises(InputError, match="has no snapshot"):
        copied.fields()


@pytest.mark.parametrize(
    ("name", "text", "read", "message"),
    [
        ("summary.json", "{", lambda run: run.results, "summary.json: cannot read it"),
        ("summary.json", '{"format": 2}', lambda run: run.results, "newer Tacit"),
        ("history.csv", "step;time\n0;0,5\n", lambda run: run.history, "history.csv: cannot read it"),
        ("history.csv", "step,time\n#REF!,1\n", lambda run: run.history, "history.csv: cannot read it"),
        ("tables/profiles.csv", "", lambda run: run.tables["profiles"], "profiles.csv: cannot read it"),
        ("fields/potential_000000004.hdf", "junk", lambda run: run.fields(), "4.hdf: cannot read it"),
    ],
)
def test_a_damaged_file_is_named(copied, name, text, read, message):
    (copied.folder / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read(copied)


def test_a_folder_without_a_run_is_refused():
    with pytest.raises(InputError, match="absent: there is no run here"):
        tacit_sim.open("absent")


def test_a_dataset_does_not_mix_two_runs():
    fields = tacit_sim.run(CAVITY, "out", threads=1).fields()
    tacit_sim.run(CAVITY, "out", {"fluid.viscosity": 0.1}, threads=1, force=True)
    with pytest.raises(InputError, match="a later run has replaced it"):
        fields.load()


def test_names_stay_text_in_pages_and_figures():
    name = r"$\nonsense$ <script>"
    run = tacit_sim.run(CAVITY | {"title": name, "probe": [{"name": "$^$ &", "at": [1.5, 0.5]}]}, threads=1)
    assert "&lt;script&gt;" in run._repr_html_()
    assert "$^$ &amp;" in run._repr_html_()
    run.plot("history")["history"].savefig("history.png", dpi=20)
    assert Path("history.png").stat().st_size


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("lbm-refined-1", ["fields", "history"]),
        ("flux-tube-1", ["fields", "history", "ky_spectrum", "kx_spectrum"]),
        ("flux-tube-linear-1", ["history", "growth", "mode_0", "mode_1"]),
        ("global-1", ["fields", "history", "maps", "profiles"]),
    ],
)
def test_plot_draws_what_the_solver_lists(name, figures):
    run = tacit_sim.open(DATA / name)
    drawn = run.plot()
    assert list(drawn) == figures
    column = run.layout["histories"][0]["columns"][0]
    np.testing.assert_array_equal(drawn["history"].axes[0].lines[0].get_ydata(), run.history[column])


def test_the_labels_of_a_ring_lie_within_its_figure():
    figure = tacit_sim.open(DATA / "global-1").plot("fields")["fields"]
    figure.draw_without_rendering()
    assert all(figure.bbox_inches.contains(*corner) for corner in figure.get_tightbbox().corners())


def test_a_pressure_drop_is_a_difference():
    ends = {"x_min": {"type": "pressure", "pressure": 5}, "x_max": {"type": "pressure", "pressure": 4.75}}
    run = tacit_sim.run(CAVITY | {"body": [], "boundary": ends}, threads=1)
    assert float(re.search(r"pressure drop +(\S+)", repr(run))[1]) == pytest.approx(0.25, rel=0.2)
    (chart,) = (axes for axes in run.plot("history")["history"].axes if axes.get_title() == "Pressure drop")
    assert chart.lines[0].get_ydata()[-1] == pytest.approx(0.25, rel=0.2)


def test_a_flow_is_drawn_through_its_bodies_and_without_them():
    run = tacit_sim.run(BALL, set={"body.ball.center": [0, 0.75, 0.72]}, threads=1)
    plane = run.fields().isel(z=3)
    assert plane.solid.any()
    drawn = run.plot("fields", "slant")
    speed = drawn["fields"].axes[0].images[0].get_array()
    np.testing.assert_array_equal(speed.mask, plane.solid)
    np.testing.assert_allclose(speed.filled(0), np.linalg.norm(plane.velocity, axis=-1) * (plane.solid == 0).values)
    assert drawn["slant"].axes[0].get_xlabel() == "distance"
    with pytest.raises(InputError, match="no figure called maps; use fields, history or slant"):
        run.plot("maps")
