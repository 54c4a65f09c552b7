import io
import json
import os
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tomli_w
import xarray as xr

import tacit_sim
from tacit_sim import InputError, RunError
from tests.python.cases import CAVITY
from validation.program import ROOT

DATA = ROOT / "tests/data"
ENDLESS = {"time.steps": 10**9, "output.history_every": 1}


def run(case, output="out", **arguments):
    return tacit_sim.run(case, output, threads=1, **arguments)


def test_a_file_a_dict_and_two_ranks_give_the_programs_own_bits(small_case, tacit):
    tacit("run", small_case, "--output", "own", "--set", "fluid.viscosity=0.04")
    own = json.loads(Path("own/summary.json").read_text())
    viscosity = {"fluid.viscosity": np.float64(0.04)}
    from_file = tacit_sim.run(small_case, set=viscosity)
    on_ranks = run(CAVITY, set=viscosity, ranks=2)
    assert from_file.folder == Path("small.out").absolute()
    assert from_file.results == on_ranks.results == own["results"]
    assert on_ranks.summary["performance"]["ranks"] == 2


@pytest.mark.parametrize("title", ['a "b", c\\d\n$(x) \U0001f30a', "true", "12", "--force", "word"])
def test_text_stays_text(title):
    assert run(CAVITY, "-odd folder", set={"title": title}).summary["title"] == title


def test_numpys_values_and_whole_tables_can_be_set():
    probes = [{"name": "a.b", "at": np.array([0.25, 0.5], np.float32)}]
    done = run(
        CAVITY | {"title": None}, set={"probe": probes, "time.steps": np.int32(3), "checkpoint.at_end": np.False_}
    )
    assert done.case["probe"] == [{"name": "a.b", "at": [0.25, 0.5]}]
    assert done.summary["steps"] == 3
    assert not list(done.folder.glob("checkpoints/*"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"case": CAVITY | {"fluid": {"viscosty": 1}}}, r"^fluid.viscosty = 1 is not a known key; did you mean"),
        ({"case": CAVITY, "set": {"fluid.viscosity": -1}, "ranks": 2}, "^fluid.viscosity = -1"),
        ({"case": CAVITY, "set": ["fluid.viscosity=1"]}, "set is not a dict"),
        ({"case": CAVITY, "set": {"fluid.viscosity": 1j}}, "fluid.viscosity has the type complex; give a number"),
        ({"case": CAVITY, "set": {"body.post.file": [[1, 2], [3]]}}, "body.post.file is not an image"),
        ({"case": CAVITY, "set": {"profiles.file": np.ones((4, 2))}}, "profiles.file has no names for its columns"),
        ({"case": CAVITY, "set": {"profiles.file": {"r": [1, 2], "q": [1]}}}, "profiles.file is not a table"),
        ({"case": CAVITY | {"fluid.viscosity": 1}}, "fluid.viscosity has a dot"),
        ({"case": CAVITY, "ranks": 2.0}, "ranks = 2.0"),
        ({"case": CAVITY, "ranks": 0}, "ranks = 0"),
        ({"case": "absent.toml"}, "absent.toml: cannot read the case"),
        ({"case": [CAVITY]}, "the case has the type list"),
    ],
)
def test_bad_input_is_refused_by_name(arguments, message):
    with pytest.raises(InputError, match=message):
        run(**arguments)
    assert not Path("out").exists()


def test_a_nested_setting_leaves_the_other_keys_of_its_table():
    assert run(CAVITY, set={"fluid": {"density": 2}}).case["fluid"] == {"density": 2, "viscosity": 0.05}


def test_a_tilde_is_the_home_folder(small_case, monkeypatch):
    monkeypatch.setenv("HOME", str(small_case.parent))
    assert run("~/small.toml", "~/out").folder == tacit_sim.open("~/out").folder == small_case.parent / "out"


def test_an_unknown_option_is_a_type_error():
    with pytest.raises(TypeError, match="run.. has no option thread; use threads"):
        run(CAVITY, thread=2)


def test_a_missing_launcher_is_named(monkeypatch):
    monkeypatch.setenv("MPIEXEC", "no-such-launcher --flag")
    with pytest.raises(InputError, match="cannot start no-such-launcher "):
        run(CAVITY, ranks=2)


def test_results_are_replaced_or_resumed_only_when_asked():
    run(CAVITY)
    with pytest.raises(InputError, match="force=True"):
        run(CAVITY)
    assert run(CAVITY, set={"time.steps": 50}, resume=True).summary["steps"] == 50
    assert run(CAVITY, set={"time.steps": 5}, force=True).summary["steps"] == 5


def test_a_run_that_diverges_raises_and_can_be_opened():
    wild = {"fluid.viscosity": 1e-7, "lattice.collision": "srt", "lattice.velocity": 0.3, "time.steps": 5000}
    with pytest.raises(RunError, match="diverged"):
        run(CAVITY, set=wild)
    assert tacit_sim.open("out").status == "failed"
    assert "diverged" in repr(tacit_sim.open("out"))


def test_warnings_and_doubts_are_told(capsys):
    done = run(CAVITY, set={"output.average_from": 100, "time.steady": 1e-9}, quiet=True)
    told = capsys.readouterr().err
    assert done.doubts
    for text in told, repr(done):
        assert "warning: output.average_from = 100 " in text
        assert all(doubt in text for doubt in done.doubts)


def test_an_array_is_an_image_with_x_fastest():
    image = np.zeros((16, 32), bool)
    image[3:6, 20:27] = True
    case = CAVITY | {"body": [{"name": "block", "file": image, "voxel_size": 0.0625}]}
    done = run(case)
    np.testing.assert_array_equal(done.fields().solid, image)
    assert run(case, set={"time.steps": 41}, resume=True).summary["steps"] == 41
    with pytest.raises(InputError, match="body.block.file"):
        run(case, set={"body.block.file": np.asfortranarray(image[::-1])}, resume=True)
    assert run(done.case, "again").summary["state_hash"] == done.summary["state_hash"]


def test_an_image_with_named_axes_is_laid_out_by_them():
    image = xr.DataArray(np.zeros((16, 16), bool), {"x": np.arange(16), "y": np.arange(16)[::-1]})
    image.loc[{"x": 11, "y": 3}] = True
    done = run(CAVITY | {"body": [{"name": "dot", "file": image, "voxel_size": 0.0625}]})
    assert np.argwhere(done.fields().solid.values).tolist() == [[3, 11]]


def test_a_scan_of_a_case_file_over_arrays_can_be_taken_further():
    Path("cases").mkdir()
    np.save("cases/dot.npy", np.pad([[1]], 4))
    bodies = [{"name": name, "file": "dot.npy", "voxel_size": 0.0625} for name in ("dot", "block")]
    Path("cases/two.toml").write_text(tomli_w.dumps(CAVITY | {"body": bodies}))
    blocks = [np.pad(np.ones((size, size)), (8, 1)) for size in (2, 3)]
    first = tacit_sim.scan("cases/two.toml", {"body.block.file": blocks[:1]}, threads=1)[0]
    performance = first.summary["performance"]
    scan = tacit_sim.scan("cases/two.toml", {"body.block.file": iter(blocks)}, threads=1)
    assert (scan.folder.name, scan[0].folder, scan[0].summary["performance"]) == ("two.out", first.folder, performance)
    assert [each.fields().solid.sum() for each in scan] == [1 + 4, 1 + 9]


def test_columns_are_an_outline():
    diamond = {"x": [0.7, 1, 1.3, 1], "y": [0.5, 0.2, 0.5, 0.8]}
    done = run(CAVITY | {"body": [{"name": "diamond", "file": diamond}]})
    assert done.results["bodies"]["diamond"]["volume"] == pytest.approx(0.18, rel=0.15)


def test_a_dicts_files_are_found_from_the_working_directory():
    np.save("dot.npy", np.pad([[1]], 4))
    done = run(CAVITY | {"body": [{"name": "dot", "file": "dot.npy", "voxel_size": 0.0625}]})
    assert done.fields().solid.sum() == 1


@pytest.mark.parametrize("form", [dict, pd.DataFrame, lambda columns: pd.DataFrame(columns).to_records(index=False)])
def test_columns_are_profiles(form):
    case = tomllib.loads((DATA / "global-1/case.toml").read_text())
    r = np.linspace(case["geometry"]["r_min"], case["geometry"]["r_max"], 20)
    case["profiles"] = {"file": form({"r": r, "density": 2 - r / 50}), "ion_temperature": 1, "electron_temperature": 1}
    start = run(case, set={"time.steps": 1}).radial_history.isel(time=0)
    np.testing.assert_allclose(start.density, 2 - start.r / 50, rtol=1e-3)


def test_a_runs_own_geometry_serves_as_a_table():
    stored = tacit_sim.open(DATA / "flux-tube-linear-1")
    table = stored.tables["geometry"]
    done = run(stored.case | {"geometry": {"model": "table", "file": table}}, set={"grid.turns": 1})
    np.testing.assert_allclose(done.tables["geometry"].B, table.B, rtol=1e-9)


def test_a_scan_has_an_axis_for_each_key():
    vary = {"fluid.viscosity": np.array([0.05, 0.02]), "title": ["z", 'a,"b'], "probe.wake.at": [[1.5, 0.5]]}
    scan = tacit_sim.scan(CAVITY, vary, "out", threads=1)
    energy = tacit_sim.open("out").table["kinetic_energy"]
    assert energy.dims == tuple(vary)
    assert energy["fluid.viscosity"].values.tolist() == [0.05, 0.02]
    assert [each.summary["title"] for each in scan] == 2 * vary["title"] == 2 * energy.title.values.tolist()
    assert energy.values.ravel().tolist() == [each.results["kinetic_energy"] for each in scan]
    assert "4 finished" in repr(scan)
    assert len(scan.plot()["results"].axes[0].get_legend().texts) == 2


def test_flags_and_formulas_are_labels_of_a_scan():
    vary = {"checkpoint.at_end": [True, False], "time.steps": [3, "-(-4)"]}
    steps = tacit_sim.scan(CAVITY, vary, threads=1).table.steps
    assert {key: steps[key].values.tolist() for key in steps.dims} == vary
    assert steps.values.tolist() == [[3, 4], [3, 4]]


@pytest.mark.parametrize("vary", [{}, {"fluid.viscosity": 0.1}, {"title": "ab"}, {"fluid.viscosity": []}])
def test_a_scan_needs_lists_of_values(vary):
    with pytest.raises(InputError, match="vary"):
        tacit_sim.scan(CAVITY, vary)


def test_converge_gives_error_bars():
    case = CAVITY | {"body": [], "time": {"end": 0.2}, "domain": CAVITY["domain"] | {"cell_size": 1 / 32}}
    study = tacit_sim.converge(case, threads=1)
    assert study.results == json.loads(Path("case.out/converge.json").read_text())["results"]
    assert study.results["kinetic_energy"]["value"] == study[-1].results["kinetic_energy"]
    assert "extrapolated" in study._repr_html_()


def test_check_plans_an_example_without_running_it():
    case = tacit_sim.example("Cylinder", "my cases")
    assert case == Path("my cases/cylinder.toml")
    check = tacit_sim.check(case, set={"output.average_from": 1e6}, ranks=8)
    assert "8 ranks" in repr(check)
    assert any("output.average_from" in warning for warning in check.warnings)
    assert [path.name for path in Path().iterdir()] == ["my cases"]


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("quiet", [False, True])
def test_a_terminal_gets_a_bar(monkeypatch, quiet):
    monkeypatch.setattr(sys, "stderr", Terminal())
    tacit_sim.scan(CAVITY, {"fluid.viscosity": [0.05, 0.04]}, threads=1, quiet=quiet)
    shown = sys.stderr.getvalue()
    assert [text in shown for text in ("run 1 of 2  50 %", "run 2 of 2 100 %", "step 40 of 40")] == [not quiet] * 3


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it did not happen within a minute")


@pytest.mark.parametrize(("ranks", "sent"), [(1, signal.SIGINT), (2, signal.SIGINT), (1, signal.SIGKILL)])
def test_an_interrupted_or_killed_python_leaves_a_checkpoint(small_case, ranks, sent):
    script = (
        "import signal, tacit_sim; signal.signal(signal.SIGINT, signal.default_int_handler); "
        f"tacit_sim.run('small.toml', set={ENDLESS | {'time.wall_limit': 100}}, ranks={ranks}, threads=1)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True, process_group=0) as python:
        try:
            wait_until(lambda: Path("small.out/history.csv").exists() and tacit_sim.open("small.out").history.time.size)
            going_on = tacit_sim.open("small.out")
            assert (going_on.status, going_on.results) == ("unfinished", {})
            assert "so far at step" in repr(going_on)
        finally:
            os.killpg(python.pid, sent)  # as a terminal does
        told = python.communicate()[1]
    assert ("resume=True" in told) == (sent == signal.SIGINT)
    wait_until(lambda: going_on.status == "stopped")
    assert going_on.summary["stopped_by"].startswith("SIG")
    assert list(going_on.folder.glob("checkpoints/*.hdf"))
