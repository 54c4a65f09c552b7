"""What counts as a change of a case, and what a run and a scan make of one."""

import csv
import json
import re
import subprocess

import h5py
import numpy as np
import pytest

from tests.run.cases import PROFILES, STOP, contents, octahedron, write
from validation.program import PROGRAM, ROOT
from validation.runner import Run


@pytest.fixture
def go(tacit, out):
    def call(case, *settings, command="run", **how):
        options = [setting if setting.startswith("-") else f"--set={setting}" for setting in settings]
        return tacit(command, case, "--output=out", "--threads=1", "--resume", *options, **how)

    return call


@pytest.mark.parametrize(("command", "options"), [("run", []), ("scan", ["--vary=initial.pressure=0"])])
def test_a_finished_case_that_has_changed_is_refused_by_name(go, out, tmp_path, command, options):
    options = [*options, "checkpoint.at_end=false"]
    go("flow.toml", *options, command=command)
    before = contents(out)
    for setting in ("fluid.viscosity=0.3", "execution.precision=f32", "output.average_from=0", "time.steps=30"):
        assert setting.split("=")[0] in go("flow.toml", *options, setting, command=command, status=2).stderr
    write(tmp_path / "part.stl", octahedron(0.4))
    assert "part.stl" in go("flow.toml", *options, command=command, status=2).stderr
    assert contents(out) == before

    write(tmp_path / "renamed.stl", octahedron(0.27))
    harmless = [
        "body.part.file=renamed.stl",
        "execution.precision=F64",
        "boundary.x_max.type=Pressure",
        "execution.overlap=false",
        STOP,
    ]
    assert "finished" in go("flow.toml", *options, *harmless, command=command).stdout
    assert all(path.read_bytes() == text for path, text in before.items() if path.name != ".tacit-files")


def test_a_table_is_part_of_the_case(go, tmp_path):
    go("plasma.toml")
    write(tmp_path / "hotter.csv", PROFILES.replace(",1,", ",2,"))
    assert 'profiles.file = "profiles.csv"' in go("plasma.toml", "profiles.file=hotter.csv", status=2).stderr
    (tmp_path / "profiles.csv").unlink()
    assert "Resuming" in go("plasma.toml", "profiles.file=hotter.csv", "time.steps=14").stderr


def test_a_finished_run_without_a_checkpoint_starts_again_only_as_the_same_run(go, out):
    go("flow.toml", "checkpoint.at_end=false")
    assert "no checkpoint" in go("flow.toml", "time.steps=50", "fluid.viscosity=0.2", status=2).stderr
    go("flow.toml", "time.steps=50")
    assert Run(out).summary["steps"] == 50


def test_a_constant_counts_through_the_keys_that_use_it(go, out):
    case = ["flow.toml", "time.steps=N", "fluid.viscosity=nu", "constants.nu=1/Re"]
    go(*case, "constants.N=40", "constants.Re=10")
    assert "finished already" in go(*case, "constants.N=40", "constants.Re=10", "constants.unused=1").stdout
    assert "constants.Re = 10" in go(*case, "constants.N=40", "constants.Re=20", status=2).stderr
    assert "afresh" not in go(*case, "constants.N=50", "constants.Re=10").stderr
    assert Run(out).summary["steps"] == 50


def test_a_shortened_run_has_the_means_of_its_own_second_half(go, run, out, tmp_path):
    go("flow.toml", "time.steps=4000", "output.history_every=0.05", STOP, status=3)
    assert "past time.steps already" in go("flow.toml", "time.steps=1", status=2).stderr
    go("flow.toml", "time.steps=200", "output.history_every=0.05")
    assert Run(out).results == run(tmp_path / "flow.toml", {"time.steps": 200, "output.history_every": 0.05}).results


def test_columns_keep_their_places_when_terms_come_and_go(go, out):
    go("plasma.toml")
    before = Run(out).history
    go("plasma.toml", "time.steps=16", "source.relaxation=0.01")
    go("plasma.toml", "time.steps=20", "buffer.damping=0.1")
    after = Run(out).history
    assert list(after) == [*before, "relaxation_power", "buffer_power"]
    assert list(after["strain"][:12]) == list(before["strain"][:12])
    assert after["strain"] == pytest.approx(before["strain"][-1], rel=0.5)
    assert list(after["step"][np.isfinite(after["relaxation_power"])]) == [12, 13, 14, 15]
    assert list(after["step"][np.isfinite(after["buffer_power"])]) == [16, 17, 18, 19, 20]


def mark_as_failed(folder):
    write(folder / "summary.json", json.dumps(Run(folder).summary | {"status": "failed"}))


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_flow_goes_on_with_another_step(go, run, out, tmp_path, ranks):
    settings = [
        "time.steps=100000",
        "boundary.x_min.velocity=['0.5 + 0.2*sin(3*t)', 0, 0]",
        "output.history_every=0.25",
    ]
    settings += ["boundary.x_max.type=outflow", "fluid.acceleration=[0, 0.3, 0]", "fluid.viscosity=0.05"]
    go("flow.toml", *settings, "lattice.velocity=0.01", "time.end=3")
    assert "lattice.velocity" in go("flow.toml", *settings, "lattice.velocity=0.005", "time.end=4", status=2).stderr
    before = Run(out).history
    mark_as_failed(out)
    go("flow.toml", *settings, "lattice.velocity=0.005", "time.end=5", ranks=ranks)
    options = [f"--set={setting}" for setting in (*settings, "lattice.velocity=0.005", "time.end=5")]
    after, unbroken = Run(out).history, run(tmp_path / "flow.toml", {}, options).history
    assert after["time"] == pytest.approx(unbroken["time"])
    assert after["kinetic_energy"][12] == pytest.approx(before["kinetic_energy"][12], rel=1e-9)
    for name in ("kinetic_energy", "part.force_x"):
        assert after[name][13:] == pytest.approx(unbroken[name][13:], rel=0.01)


def test_the_global_solver_goes_on_with_another_step(go, run, out, tmp_path):
    wave = ["initial.perturbation=0.01*sin(pi*(r - 10)/20)*cos(theta + phi)", "output.modes=[{m = 1, n = 1}]"]
    case = write(tmp_path / "wave.toml", (tmp_path / "plasma.toml").read_text().replace("initial.amplitude = 0.01", ""))
    longer = [*wave, "time.steps=1000", "time.end=200", "output.fields_every=50", "output.history_every=10"]
    go(case, *longer, "time.step=2.5", "time.end=50")
    mark_as_failed(out)
    go(case, *longer, "time.step=2", "time.end=120", "output.average_from=100")
    go(case, *longer, "time.step=2", "output.average_from=100")
    unbroken = run(case, {}, [f"--set={setting}" for setting in (*longer, "time.step=2", "output.average_from=100")])
    assert (Run(out).summary["steps"], Run(out).summary["time"]) == (95, 200)
    assert list(Run(out).history["time"]) == list(range(0, 201, 10))
    series = json.loads((out / "fields/potential.hdf.series").read_text())["files"]
    assert [entry["time"] for entry in series] == [0, 50, 100, 120, 150, 200]
    assert Run(out).history["potential"] == pytest.approx(unbroken.history["potential"], rel=0.01)
    assert Run(out).results["modes"][0]["frequency"] == pytest.approx(unbroken.results["modes"][0]["frequency"], 0.1)


def test_the_step_that_an_error_advises_is_accepted(go, out):
    case = ["plasma.toml", "time.steps=300", "checkpoint.every_steps=4"]
    (step,) = re.findall(r"time.step = (\S+) would do", go(*case, "time.step=300", status=1).stderr)
    assert "Resuming" in go(*case, f"time.step={step}", STOP, status=3).stderr
    assert set(np.diff(Run(out).history["time"]).round(6)) == {300, float(step)}


def test_a_new_step_does_not_start_from_the_time_of_a_damaged_checkpoint(go, out):
    go("plasma.toml", "checkpoint.every_steps=8")
    mark_as_failed(out)
    newest = max((out / "checkpoints").iterdir())
    with h5py.File(newest, "r+") as file:
        file["perturbation"][0, 0, 0, 0] += 1
    assert "move that away" in go("plasma.toml", "time.step=1", status=2).stderr
    newest.unlink()
    go("plasma.toml", "time.step=1")
    assert Run(out).summary["time"] == 8 * 5 + 4


def test_turbulence_goes_on_with_steps_that_adapt_and_with_fixed_ones(go, run, out):
    case = [ROOT / "tests/cases/awkward-flux-tube.toml", "time.steps=100000"]
    go(*case, "time.end=0.1", "time.step=0.01")
    for changes in (["time.end=0.2", "time.step=0.005"], ["time.end=0.4"], ["time.end=0.6", "time.step=0.01"]):
        mark_as_failed(out)
        go(*case, *changes)
    ours, unbroken = Run(out).history, run(case[0], {"time.steps": 1000, "time.end": 0.6, "time.step": 0.005}).history
    assert (np.diff(ours["time"]) > 0).all()
    assert ours["time"][-1] == pytest.approx(0.605, abs=0.0051)
    expected = np.interp(ours["time"][:-1], unbroken["time"], unbroken["free_energy"])
    assert ours["free_energy"][:-1] == pytest.approx(expected, rel=1e-3)


def test_a_scan_stops_on_a_full_disk_and_goes_on_later(tacit, out):
    private = ["--map-root-user", "--mount"]
    if subprocess.run(["unshare", *private, "true"]).returncode != 0:
        pytest.skip("needs the right to make a mount namespace")
    out.mkdir()
    script = """
        mount -t tmpfs -o size=500k tmpfs out
        "$@" >&2; [ $? = 1 ] || exit 9
        mount -o remount,size=9m out
        "$@" >&2 && cat out/scan.csv
    """
    scan = [PROGRAM, "scan", "flow.toml", "--output=out", "--threads=1", "--vary=fluid.viscosity=0.1,0.2,0.3"]
    done = tacit(*private, "sh", "-c", script, "sh", *scan, program="unshare")
    assert "cannot write" in done.stderr
    assert [row["status"] for row in csv.DictReader(done.stdout.splitlines())] == 3 * ["finished"]
