"""Flow rates, permeability, surfaces, slices and starts from another run."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter
from vtkmodules.vtkIOHDF import vtkHDFReader

from validation.engineering import force_on, read_surface
from validation.lbm import REFERENCE
from validation.program import EXAMPLES, PROGRAM, set_options
from validation.runner import Run, read_columns

AWKWARD = Path(__file__).parents[2] / "cases"
CHANNEL = """
solver = "lbm"
domain = {min = [0, 0], max = [3, 1], cell_size = 0.0625}
fluid = {viscosity = 0.1, density = 2}
reference = {velocity = 1, length = 1}
boundary.x_min = {type = "velocity", velocity = ["6*y*(1 - y)", 0]}
boundary.x_max = {type = "pressure", pressure = 5}
time = {end = 200, steady = 1e-5}
"""
POST = {"name": "post", "shape": "cylinder", "center": [1.2, 0.45], "radius": 0.25}
PIPE = """
solver = "lbm"
domain = {min = [0, 0, 0], max = [0.4, 1.2, 1.2], cell_size = 0.05}
fluid = {viscosity = 1, density = 2}
reference = {velocity = 1, length = 1}
boundary = {x_min = {type = "pressure", pressure = 25.6}, x_max = {type = "pressure"}}
body = [{name = "pipe", shape = "cylinder", axis = "x", center = [0, 0.61, 0.58], radius = 0.5, inside = true}]
time = {end = 2, steady = 1e-3}
"""


def read_with_vtk(path):
    reader = vtkHDFReader()
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutputDataObject(0)


def test_a_channel_has_poiseuilles_flow_rate_and_pressure_drop(run):
    result = run(CHANNEL)
    inlet, outlet = (result.results["faces"][name] for name in ("x_min", "x_max"))
    assert (inlet["flow_rate"], inlet["area"]) == pytest.approx((1, 1), rel=1e-3)
    assert -outlet["flow_rate"] == pytest.approx(inlet["flow_rate"], rel=1e-4)
    assert outlet["pressure"] == pytest.approx(5, abs=1e-3)
    assert inlet["pressure"] - 5 == pytest.approx(12 * 0.2 * 3, rel=0.01)
    assert result.history["faces.x_max.flow_rate"][-1] == outlet["flow_rate"]
    assert "permeability" not in result.results


def test_what_enters_leaves_through_a_branch_and_across_a_seam(run):
    refine = [{"level": 1, "min": [2.5, 0], "max": [3, 0.5]}, {"level": 1, "min": [0, 0], "max": [0.5, 0.5]}]
    faces = run(CHANNEL, {"boundary.y_max": {"type": "pressure", "pressure": 5}, "refine": refine}).results["faces"]
    assert sum(face["flow_rate"] for face in faces.values()) == pytest.approx(0, abs=1e-3)
    assert [face["area"] for face in faces.values()] == pytest.approx([1, 1, 3])


def test_the_means_of_a_pulse(run):
    settings = {"boundary.x_min.velocity": ["6*y*(1 - y)*(1 + 0.5*sin(pi*t/2))", 0], "time": {"end": 6}}
    line = {"name": "across", "from": [0, 0], "to": [0, 1], "points": 3}
    result = run(CHANNEL, settings | {"output": {"average_from": 2, "mean_fields": True}, "line": [line]})
    history = result.history
    assert history["faces.x_min.flow_rate"] == pytest.approx(1 + 0.5 * np.sin(np.pi * history["time"] / 2), abs=3e-3)
    assert result.results["faces"]["x_min"]["mean_flow_rate"] == pytest.approx(1, rel=2e-3)
    assert result.results["faces_window"] == pytest.approx({"from": 2, "to": 6}, abs=0.01)
    assert result.line("across")["mean_velocity_x"] == pytest.approx([0, 1.5, 0], rel=0.01)
    assert result.line("across")["mean_pressure"][1] == pytest.approx(5 + 7.2, rel=0.03)


def test_the_permeability_of_an_array_of_spheres(run):
    results = run(EXAMPLES / "sphere-array.toml", {"domain.cell_size": 1.6, "time.steady": 1e-3}).results
    table = read_columns(REFERENCE / "sphere_array_sc.csv")
    assert results["porosity"] == pytest.approx(1 - table["solid_fraction"][1], rel=0.01)
    exact = 32**2 / (6 * np.pi * table["radius_over_period"][1] * table["k_zick_homsy"][1])
    assert results["permeability"] == pytest.approx(exact, rel=0.02)


def test_the_surface_of_an_image_is_smoother_than_its_voxels(run, tmp_path):
    distances = np.linalg.norm(np.indices((20, 20, 20)) - 9.5, axis=0)
    np.save(tmp_path / "ball.npy", (distances < 6.2).astype(np.uint8))
    (tmp_path / "array.toml").write_text((EXAMPLES / "sphere-array.toml").read_text())
    body = {"name": "ball", "file": "ball.npy", "voxel_size": 1.6}
    result = run(tmp_path / "array.toml", {"domain.cell_size": 1.6, "body": [body], "time.steps": 500})
    ball = result.results["bodies"]["ball"]
    assert ball["area"] == pytest.approx(4 * np.pi * (1.6 * 6.2) ** 2, rel=0.1)  # its steps have half as much again
    assert force_on(read_surface(result, "ball"))[0] == pytest.approx(ball["force"][0], rel=0.02)


def test_a_pipe_between_two_pressures(run):
    """The mean velocity is 1, and the stress 8 μU/D."""
    result = run(PIPE)
    results, surface = result.results, read_surface(result, "pipe")
    inlet, pipe = results["faces"]["x_min"], results["bodies"]["pipe"]
    assert (inlet["area"], inlet["flow_rate"]) == pytest.approx([np.pi / 4] * 2, rel=0.02)
    assert -results["faces"]["x_max"]["flow_rate"] == pytest.approx(inlet["flow_rate"], rel=1e-3)
    assert results["permeability"] == pytest.approx(np.pi / 4 / 1.44 / 32, rel=0.02)
    assert pipe["area"] == pytest.approx(0.4 * np.pi, rel=0.01)
    assert pipe["wall_shear_stress"] == pytest.approx(16, rel=0.02)
    assert pipe["y_plus"] == pytest.approx(0.025 * np.sqrt(8), rel=0.02)
    assert surface["wall_shear_stress"][:, 0] == pytest.approx(16, rel=0.1)
    assert surface["pressure_coefficient"] == pytest.approx(surface["pressure"])

    sizes = vtkCellSizeFilter()
    sizes.SetInputData(read_with_vtk(result.folder / "surfaces/pipe.hdf"))
    sizes.Update()
    assert vtk_to_numpy(sizes.GetOutput().GetCellData().GetArray("Area")) == pytest.approx(surface["area"], rel=0.01)


@pytest.mark.parametrize(
    ("body", "area", "more"),
    [
        (POST | {"angular_velocity": 2}, np.pi / 2, {"fluid.acceleration": [0, -9]}),
        (POST, np.pi / 2, {"refine": [{"level": 1, "min": [0.5, 0], "max": [1.25, 1]}]}),
        ({"name": "post", "shape": "box", "min": [1.02, 0.3], "max": [1.52, 0.7]}, 1.8, {}),
        ({"name": "post", "shape": "box", "min": [1, 0.25], "max": [1.001, 0.75]}, 1, {}),
    ],
    ids=["spinning under gravity", "across a seam", "box", "sheet"],
)
def test_pressure_and_stress_add_up_to_the_force(run, body, area, more):
    result = run(CHANNEL, {"body": [body], "time": {"end": 5}, "output.mean_fields": True} | more)
    post, surface = result.results["bodies"]["post"], read_surface(result, "post")
    assert post["area"] == pytest.approx(area, rel=0.02)
    assert force_on(surface, level=5)[:2] == pytest.approx(post["force"], abs=0.02 * np.hypot(*post["force"]))
    assert force_on(surface, level=5, prefix="mean_")[0] == pytest.approx(post["mean_drag_coefficient"], rel=0.02)


def test_a_large_surface_is_left_out_unless_it_is_asked_for(run):
    plates = [{"name": f"p{n}", "shape": "box", "min": [-1, n + 0.3], "max": [4000, n + 0.7]} for n in range(16)]
    settings = {"domain": {"min": [0, 0], "max": [1600, 16], "cell_size": 0.25}, "body": plates, "time": {"steps": 0}}
    settings |= {"boundary": {}, "output.fields": ["density"], "checkpoint.at_end": False}
    default = run(CHANNEL, settings)
    assert default.results["bodies"]["p3"]["area"] is None
    assert not (default.folder / "surfaces").exists()
    assert run(CHANNEL, settings | {"output.surfaces": True}).results["bodies"]["p3"]["area"] == pytest.approx(3200)


def written(result):
    files = {}
    for path in [*result.folder.glob("surfaces/*.hdf"), *result.folder.glob("fields/slice*.hdf")]:
        with h5py.File(path) as file:
            names = []
            file.visit(names.append)
            files[path.name] = [file[name][...].tobytes() for name in names if isinstance(file[name], h5py.Dataset)]
    return result.results, (result.folder / "history.csv").read_text(), files


def test_the_same_bits_on_any_ranks_on_a_gpu_and_after_a_resume(run, tacit, tmp_path):
    case = AWKWARD / "awkward-refined.toml"
    settings = {"output.surfaces": True, "output.average_from": 0, "time.steps": 4, "output.history_every": 1}
    settings |= {"slice": [{"name": "cut", "normal": "y", "at": 5.1, "every": 2}]}
    settings |= {"refine": [{"level": 1, "body": "ball", "distance": 0.2}], "domain.max": [22, 17, 8]}
    expected = written(run(case, settings))
    assert len(expected[2]) == 3 + 3
    assert written(run(case, settings, ranks=2, program=PROGRAM.with_name("tacit_emulated"))) == expected
    for more in ({"time.steps": 2}, {}):
        tacit("run", case, "--output=out", "--resume", "--threads=1", *set_options(settings | more))
    assert written(Run(tmp_path / "out")) == expected


def test_a_slice_is_a_layer_of_the_fields_and_lies_where_it_was_cut(run):
    settings = {"slice": [{"name": "mid", "normal": "y", "at": 0.62, "every": 1e-9}], "time": {"steps": 3}}
    result = run(PIPE, settings | {"output.fields": ["velocity", "pressure"]})
    series = json.loads((result.folder / "fields/slice_mid.hdf.series").read_text())["files"]
    assert len(series) == 4
    last = result.folder / "fields" / series[-1]["name"]
    with h5py.File(last) as layer, h5py.File(result.folder / "fields/flow_000000003.hdf") as whole:
        assert "vorticity" not in whole
        for name in ("velocity", "pressure", "solid"):
            assert (layer[name][:] == whole[name][:, 12:13]).all()
        block = read_with_vtk(last).GetDataSetAsImageData(0, 0)
        assert block.GetBounds() == pytest.approx([0, 0.4, 0.6, 0.65, 0, 1.2])
        assert (vtk_to_numpy(block.GetCellData().GetArray("pressure")) == layer["pressure"][:].ravel()).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"slice": [{"name": "a", "normal": [1, 1, 0], "at": 0.1}]}, "is oblique"),
        ({"slice": [{"name": "a", "normal": "x", "at": 0.5}]}, "keep x between 0 and 0.4"),
        ({"output.fields": ["speed"]}, "velocity"),
        ({"output.fields": []}, "output.fields_every = 0"),
    ],
)
def test_bad_output_keys(tacit, tmp_path, settings, message):
    (tmp_path / "pipe.toml").write_text(PIPE)
    assert message in tacit("check", "pipe.toml", *set_options(settings), status=2).stderr


def test_a_run_starts_from_a_coarser_runs_field(run):
    refine = [{"level": 1, "min": [1, 0], "max": [2, 0.5]}]
    coarse = run(CHANNEL, {"domain.cell_size": 0.125, "refine": refine, "time.steady": 1e-3})
    start = {"time": {"steps": 0}, "refine": refine}, ["--start-from", coarse.folder]
    fine = run(CHANNEL, *start)
    assert fine.results["kinetic_energy"] == pytest.approx(0.6, rel=0.04)
    assert fine.results["faces"]["x_min"]["pressure"] == pytest.approx(5 + 7.2, rel=0.04)
    assert run(CHANNEL, *start, ranks=2).summary["state_hash"] == fine.summary["state_hash"]


def test_a_start_from_another_box_or_from_no_snapshot_is_refused(run, tacit, small_case):
    other = run(small_case).folder
    for start, message in (
        (other, "does not cover"),
        (other / "surfaces/post.hdf", "no snapshot"),
        (".", "no snapshot"),
    ):
        assert message in tacit("run", small_case, "--set=domain.max=[3,1]", "--start-from", start, status=2).stderr


def test_converge_starts_a_steady_flow_from_the_coarser_grid(tacit, tmp_path):
    (tmp_path / "channel.toml").write_text(CHANNEL)
    tacit("converge", "channel.toml", "--output=study", "--threads=1", "--set=time.steady=1e-3")
    first_energies = [Run(tmp_path / f"study/spacing={n}").history["kinetic_energy"][0] for n in (4, 2, 1)]
    assert first_energies == pytest.approx([0, 0.6, 0.6], abs=0.1)


def test_a_pipe_that_ends_on_faces_bears_the_pressure_drop_on_its_fluid_cells(run):
    result = run(PIPE)
    section = result.summary["performance"]["points"] / 8 * 0.05**2
    assert result.results["bodies"]["pipe"]["force"][0] == pytest.approx(25.6 * section, rel=0.01)


def test_a_post_on_the_floor_has_no_lip_for_the_pressure_to_lift(run):
    """What is left depends on where its walls cut the cells, and cancels between its opposite sides."""
    case = """
        solver = "lbm"
        domain = {min = [0, 0, 0], max = [2, 2, 1], cell_size = 0.1}
        fluid = {viscosity = 0.1, acceleration = [0, 0, -10]}
        reference = {velocity = 1, length = 1}
        boundary.z_max.type = "pressure"
        body = [{name = "post", shape = "box", min = [0.57, 0.63, -1], max = [1.37, 1.43, 2]}]
        time.steps = 2
    """
    lip = 10 * 3.2 * 0.1 / 6
    assert run(case).results["bodies"]["post"]["force"][2] == pytest.approx(0, abs=0.1 * lip)
