"""Cases through pyrokinetics, and their results back into it."""

import copy
import math
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pyrokinetics import Pyro, PyroScan
from pyrokinetics.databases.imas import ids_to_pyro, pyro_to_ids

import tacit_sim
from tacit_sim.pyro import shapes
from tests.python.pyro.plasmas import SHAPED, changed, loaded, physics, same_physics, written
from validation.program import EXAMPLES

ASYMMETRY = {"squareness": 0.04, "squareness_shear": 0.07, "tilt": 0.1, "tilt_shear": -0.05, "vertical_shift": 0.03}
ASYMMETRY |= {"ovality": -0.06, "ovality_shear": 0.08, "safety_factor": -1.8}
AWKWARD = changed(
    SHAPED,
    geometry=ASYMMETRY,
    rotation={"shear": 0.11, "parallel_shear": -0.6},
    collisions={"model": "lorentz", "z_eff": 2.9},
    fields={"compression": False},
    linear={"ky": [0.2, 0.2, 0.4, 0.4], "kx": [0.05, -0.1, 0.1, -0.2], "accuracy": 0.05},
)
BOX = {"ky_min": 0.06, "ky_modes": 8, "kx_modes": 21, "box_multiple": 3}
ION = {"name": "ion", "charge": 1, "mass": 1, "density": 1, "temperature": 1}
ION |= {"density_gradient": 3, "temperature_gradient": 9}
ADIABATIC = changed(SHAPED, species=[ION], adiabatic={"species": "electrons"}, fields=None, collisions=None)
FIXED_GRID = {"grid": {"turns": 3, "z_points": 48, "vpar_points": 16, "mu_points": 8}}


def run(path, **tables):
    settings = {f"{name}.{key}": value for name, keys in tables.items() for key, value in keys.items()}
    return tacit_sim.run(path, Path(path).with_suffix(".out"), settings, threads=1, quiet=True)


def mode_of(path):
    (mode,) = run(path, **FIXED_GRID, linear={"method": "eigenvalue"}).results["modes"]
    return complex(mode["growth_rate"], mode["frequency"])


@pytest.mark.parametrize("case", [AWKWARD, changed(ADIABATIC, linear=None, nonlinear=BOX)], ids=["linear", "turbulent"])
def test_a_round_trip_changes_no_parameter(case):
    assert physics(written(loaded(case))) == same_physics(case)
    tacit_sim.check("written.toml")


def test_a_round_trip_through_another_code_changes_no_parameter():
    case = changed(AWKWARD, linear={"ky": [0.2], "kx": [0.05]}, collisions={"model": "sugama"})
    case["geometry"]["safety_factor"], _ = 1.8, case["linear"].pop("accuracy")
    loaded(case).write_gk_file("input.cgyro", gk_code="CGYRO")
    assert physics(written(Pyro(gk_file="input.cgyro"))) == same_physics(case)


def test_the_metric_of_pyrokinetics_is_that_of_the_case():
    """Which tests the meaning of each key of the shape, and also the table that any other shape gets."""
    case = changed(ADIABATIC, geometry=ASYMMETRY, grid={"turns": 1, "z_points": 32}, time={"steps": 1})
    pyro = loaded(case)
    own = run("case.toml", grid={"vpar_points": 6, "mu_points": 4}).tables["geometry"]
    theirs = shapes.coefficients(pyro.local_geometry)
    for name in theirs:
        assert np.interp(own["z"], theirs["z"], theirs[name]) == pytest.approx(own[name].values, rel=1e-3, abs=3e-4)


def test_a_shape_with_more_harmonics_runs_as_a_table():
    pyro = loaded(changed(ADIABATIC, geometry=ASYMMETRY, linear={"kx": 0.1}))
    pyro.local_geometry.cn[3] = 1e-9
    assert written(pyro)["geometry"]["model"] == "table"
    assert len(pd.read_csv("written.geometry.csv")) > 100
    assert mode_of("written.toml") == pytest.approx(mode_of("case.toml"), rel=1e-3)


def test_a_case_with_other_references_has_the_same_mode_in_pyrokinetics():
    """pyrokinetics refers all to the electrons, so the case that it writes has other numbers."""
    ion = ION | {"density": 0.5, "temperature": 3, "collision_frequency": 0.1}
    first = loaded(changed(ADIABATIC, species=[ion], adiabatic={"temperature": 2}, linear={"ky": [0.2]}))
    assert written(first)["linear"]["ky"] == pytest.approx([0.2 * math.sqrt(2)])
    assert mode_of("case.toml") == pytest.approx(math.sqrt(2) * mode_of("written.toml"), rel=1e-3)
    first.load_gk_output("case.out")
    second = Pyro(gk_file="written.toml")
    second.load_gk_output()
    for name in ("growth_rate", "mode_frequency", "heat", "eigenfunctions"):
        one, other = (pyro.gk_output.data[name].pint.dequantify().values for pyro in (first, second))
        assert one == pytest.approx(other, rel=3e-3, abs=1e-4)


@pytest.fixture(scope="module")
def template():
    return Pyro(gk_code="Tacit")


def test_the_ga_case_of_cgyro_has_its_growth_rate_in_a_scan_and_in_imas():
    """CGYRO finds 0.5169 and 0.6739 v_ref/R0 at ky = 0.3, with adiabatic electrons."""
    pyro = Pyro(gk_code="Tacit")
    pyro.local_species.remove_species("electron")
    pyro.numerics.apar = pyro.numerics.bpar = False
    pyro.local_geometry.beta_prime *= 0
    scan = PyroScan(pyro, {"ky": np.array([0.15, 0.3]) / pyro.norms.pyrokinetics.rhoref}, base_directory="scan")
    scan.write()
    for one in scan.pyro_dict.values():
        run(one.gk_file)
    scan.load_gk_output()
    results = scan.gk_output.data.isel(mode=0)
    assert results["growth_rate"].data.m[1] == pytest.approx(0.5169 / 3, rel=0.02)
    assert results["mode_frequency"].data.m[1] == pytest.approx(0.6739 / 3, rel=0.02)
    assert results["growth_rate"].data.m[0] < results["growth_rate"].data.m[1]

    one.load_gk_output()
    ids = pyro_to_ids(one, comment="GA", file_name="ga.hdf5")
    (mode,) = ids.linear.wavevector[0].eigenmode
    assert mode.growth_rate_norm == pytest.approx(0.5169 / math.sqrt(2), rel=0.02)
    assert mode.linear_weights.energy_phi_potential[0] > 0
    again = ids_to_pyro("ga.hdf5")
    assert again.gk_code == "Tacit"
    assert again.gk_output["growth_rate"].data.m.item() == pytest.approx(0.5169, rel=0.02)


def test_the_fluxes_of_turbulence_are_the_means_of_the_run():
    grid = {"z_points": 8, "vpar_points": 8, "mu_points": 4}
    box = BOX | {"ky_modes": 3, "kx_modes": 5}
    pyro = loaded(changed(SHAPED, linear=None, nonlinear=box, grid=grid, time={"steps": 32}))
    means = run("case.toml").results["species"]
    pyro.load_gk_output(output_convention="gene")
    heat = pyro.gk_output["heat"].sum("ky")
    assert heat.sel(species="carbon").sum().data.m == pytest.approx(means["carbon"]["heat_flux"])
    assert heat.sel(species="electron", field="apar").data.m == pytest.approx(means["electron"]["magnetic_heat_flux"])
    assert pyro_to_ids(pyro, comment="a box", time_interval=[0.5, 1]).non_linear.fluxes_1d.energy_phi_potential.any()


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda pyro: setattr(pyro.local_species.electron, "omega0", 0.1), "electron.omega0"),
        (lambda pyro: setattr(pyro.local_species.electron, "domega_drho", 0.1), "domega_drho"),
        (lambda pyro: setattr(pyro.numerics, "apar", False), "numerics.bpar"),
        (lambda pyro: setattr(pyro.numerics, "phi", False), "numerics.phi"),
    ],
)
def test_what_tacit_lacks_is_refused_by_name(template, change, named):
    pyro = copy.deepcopy(template)
    change(pyro)
    with pytest.raises(tacit_sim.InputError, match=named):
        written(pyro)
    assert not Path("written.toml").exists()


@pytest.mark.parametrize(
    ("tables", "named"),
    [
        ({"geometry": {"model": "s-alpha"}}, "geometry.model"),
        ({"geometry": {"shear": "1/2"}}, "geometry.shear"),
        ({"geometry": {"elongaton": 2}}, "geometry.elongaton"),
        ({"rotation": {"sheer": 0.1}}, "rotation.sheer"),
        ({"species": [ION | {"temprature": 2}]}, "species.ion.temprature"),
        ({"species": [ION | {"temperature": 0}]}, "species.ion.temperature"),
        ({"species": [ION, ION | {"charge": -1}], "adiabatic": {"species": "electrons"}}, "adiabatic.species"),
        ({"linear": {"ky": [0.1, 0.2], "kx": [0, 0, 0]}}, "linear.kx"),
        ({"fields": {"debye_length_squared": 0.1}}, "fields.debye_length_squared"),
        ({"linear": {"ky": [0.1, 0.2], "kx": 0.1}}, "linear.kx"),
    ],
)
def test_what_pyrokinetics_lacks_is_refused_by_name(tables, named):
    with pytest.raises(tacit_sim.InputError, match=f"case.toml: {named}"):
        loaded(changed(SHAPED, **tables))


def test_ions_whose_mass_pyrokinetics_has_doubled_bring_a_warning(template):
    pyro = copy.deepcopy(template)
    pyro.local_species.electron.mass = pyro.local_species.electron.mass / 2
    with pytest.warns(UserWarning, match="twice as heavy"):
        written(pyro)


def test_the_notebook_goes_from_an_equilibrium_to_a_spectrum(execute_notebook):
    notebook = execute_notebook(EXAMPLES / "notebooks/spectrum.ipynb")
    assert any("image/png" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", []))
    results = tacit_sim.open("spectrum.out")
    assert results.summary["verdict"] == "sound"
    assert any(mode["stable"] is False for mode in results.results["modes"])
    assert tomllib.loads(Path("spectrum.toml").read_text())["geometry"]["elongation"] > 1
