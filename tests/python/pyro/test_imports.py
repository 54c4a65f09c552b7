"""`tacit import`. pyrokinetics writes the other codes' files, so its conversions check ours."""

import functools
import math
import re
import sys
import tomllib
from pathlib import Path

import f90nml
import pytest
import tomli_w
from pyrokinetics.gk_code import GKInputCGYRO

import tacit_sim
from tacit_sim.pyro.imports import import_case
from tests.python.pyro.plasmas import SHAPED, changed, loaded, physics, same_physics

CODES = ["gs2", "stella", "gene", "cgyro", "gx"]
# Where the templates of pyrokinetics leave out physics that it means them to have.
SWITCHES = {
    "stella": {
        "gyrokinetic_terms": {"include_electromagnetic": True},
        "dissipation_and_collisions_options": {"include_collisions": True, "collision_model": "fokker-planck"},
    },
    "gene": {"general": {"collision_op": "sugama"}, "geometry": {"dpdx_term": "full_drift"}},
    "cgyro": {"COLLISION_MODEL": 4},
}
SPEED = {"gs2": math.sqrt(2), "stella": math.sqrt(2)}
ASPECT, RADIUS, Q, SHEAR = 2.5, 0.22, 1.8, 0.9


@functools.cache
def shaped_files():
    pyro, files = loaded(SHAPED), {}
    for code in CODES:
        pyro.write_gk_file(code, gk_code=code.upper())
        files[code] = Path(code).read_text()
    return files


@functools.cache
def twist_ratio():
    """S/s, from the program."""
    twist = re.search(r"S = ([\d.]+)", str(tacit_sim.check(SHAPED)))
    return float(twist[1]) / SHEAR


def merged(data, changes):
    for key, value in changes.items():
        if isinstance(value, dict):
            data[key] = merged(data.get(key, {}), value)
        elif value is None:
            data.pop(key, None)
        else:
            data[key] = value
    return data


def text_of(code, *changes):
    text, changes = shaped_files()[code], (SWITCHES.get(code, {}), *changes)
    if code == "gx":
        return tomli_w.dumps(functools.reduce(merged, changes, tomllib.loads(text)))
    if code == "cgyro":
        data = functools.reduce(merged, changes, GKInputCGYRO.parse_cgyro(text.splitlines()))
        return "".join(f"{key} = {value}\n" for key, value in data.items())
    return f"{functools.reduce(merged, changes, f90nml.reads(text))}\n"


def from_text(code, text):
    Path("input").write_text(text)
    return tomllib.loads(import_case(code, "input"))


def imported(code, *changes):
    return from_text(code, text_of(code, *changes))


@pytest.mark.parametrize("code", CODES)
def test_a_shaped_plasma_with_an_impurity_comes_back_from_each_code(code):
    assert physics(imported(code)) == same_physics(SHAPED, rel=1e-4)


@pytest.mark.parametrize(
    ("code", "changes", "angle"),
    [
        ("gs2", {"kt_grids_single_parameters": {"theta0": 0.4}}, 0.4),
        ("stella", {"kxky_grid_range": {"theta0_min": 0.4, "theta0_max": 0.4}}, 0.4),
        ("cgyro", {"PX0": 0.1}, -0.2 * math.pi),
        ("cgyro", {"PX0": 0.1, "IPCCW": 1}, 0.2 * math.pi),
    ],
)
def test_the_ballooning_angle(code, changes, angle):
    assert imported(code, changes)["linear"]["kx"] == pytest.approx([-twist_ratio() * SHEAR * angle * 0.35], rel=1e-3)


GS2_BOX = {"nx": 32, "ny": 22, "y0": 10.0, "jtwist": 3}
BOXES = {
    "gs2": {
        "kt_grids_knobs": {"grid_option": "box"},
        "kt_grids_box_parameters": GS2_BOX,
        "nonlinear_terms_knobs": {"nonlinear_mode": "on"},
        "theta_grid_parameters": {"nperiod": 1},
        "knobs": {"wstar_units": False},
        "dist_fn_knobs": {"g_exb": -0.1, "omprimfac": 1, "boundary_option": "linked"},
    },
    "stella": {
        "kxky_grid_option": {"grid_option": "box"},
        "kxky_grid_box": GS2_BOX,
        "gyrokinetic_terms": {"include_nonlinear": True},
        "z_grid": {"nperiod": 1},
        "z_boundary_condition": {"boundary_option": "linked"},
        "flow_shear": {"g_exb": -0.1},
    },
    "gx": {
        "Dimensions": {"nx": 32, "ny": 22, "nkx": None, "nky": None, "nperiod": 1},
        "Domain": {"y0": 10.0, "jtwist": 3},
        "Physics": {"nonlinear_mode": True, "g_exb": -0.1},
    },
    "cgyro": {"NONLINEAR_FLAG": 1, "N_RADIAL": 22, "N_TOROIDAL": 8, "KY": 0.1, "BOX_SIZE": 3, "GAMMA_E": 0.1}
    | {"GAMMA_P": 0.1 * Q / RADIUS},
    "gene": {
        "general": {"nonlinear": True},
        "box": {"nx0": 22, "nky0": 8, "kymin": 0.1, "nexc": 3},
        "external_contr": {"exbrate": 0.1, "pfsrate": -1111},
    },
}


@pytest.mark.parametrize("code", CODES)
def test_turbulence_in_toroidal_rotation(code):
    case, speed = imported(code, BOXES[code]), SPEED.get(code, 1)
    box = {"ky_min": 0.1 / speed, "ky_modes": 8, "kx_modes": 21, "box_multiple": 3}
    assert case["nonlinear"] == pytest.approx(box)
    rate = 0.1 * ASPECT * speed
    shears = {"shear": twist_ratio() * rate} | ({} if code == "gx" else {"parallel_shear": Q / RADIUS * rate})
    assert case["rotation"] == pytest.approx(shears, rel=1e-3)
    tacit_sim.check(case)


def test_the_squareness_and_the_tilt_come_back_from_the_codes_that_have_them():
    terms = {"squareness": 0.04, "squareness_shear": 0.07, "tilt": 0.1, "tilt_shear": -0.05, "ovality": -0.06}
    case = changed(SHAPED, geometry=terms | {"ovality_shear": 0.08, "vertical_shift": 0.03})
    pyro = loaded(case)
    for code in ("gs2", "gene", "cgyro"):
        pyro.write_gk_file(code, gk_code=code.upper())
        text = Path(code).read_text().replace("gradB_eq_curv", "full_drift")
        text = re.sub(r"\n +tri(pri)? = .*", "", text)  # GS2 has them in its series too
        assert from_text(code, text)["geometry"] == pytest.approx(case["geometry"])


def test_a_reference_field_at_another_radius_changes_beta_but_not_ky():
    """GS2's ky is n ρ B/ψ′, in which the reference field cancels."""
    case = imported("gs2", {"theta_grid_parameters": {"r_geo": 2 * ASPECT}})
    expected = changed(SHAPED, fields={"beta": 0.001}, geometry={"pressure_gradient": -0.0075})
    assert physics(case) == same_physics(expected)


def test_switches_that_pyrokinetics_passes_over_are_followed():
    assert "collisions" not in imported("gs2", {"collisions_knobs": {"collision_model": "none"}})
    assert "collisions" not in imported("gene", {"general": {"collision_op": "none"}})
    assert "fields" not in imported("stella", {"gyrokinetic_terms": {"include_electromagnetic": False}})
    assert "rotation" not in imported("cgyro", {"GAMMA_E": 0.1})
    assert "tilt" not in imported("cgyro", {"SHAPE_COS0": 0.1, "UDSYMMETRY_FLAG": 1})["geometry"]
    lorentz = imported("cgyro", {"COLLISION_MODEL": 1, "Z_EFF": 3.0, "LAMBDA_STAR": 0.1})
    assert [one["collision_frequency"] for one in lorentz["species"]] == pytest.approx([0, 0, 0.2])
    assert lorentz["collisions"] == {"model": "lorentz", "z_eff": 3}
    assert lorentz["fields"]["debye_length_squared"] == pytest.approx((0.1 / twist_ratio()) ** 2, rel=1e-3)
    spacing = {"naky": 3, "aky_min": 0.1, "aky_max": 10.0, "kyspacing_option": "exponential"}
    ky = imported("stella", {"kxky_grid_range": spacing})["linear"]["ky"]
    assert [value * math.sqrt(2) for value in ky] == pytest.approx([0.1, 1, 10])


# Cyclone in s-alpha with adiabatic electrons, as users write it: with few keys, and each code's defaults.
CYCLONES = {
    "gs2": """&theta_grid_knobs equilibrium_option='s-alpha' /
        &theta_grid_parameters eps=0.18, epsl=1.0, pk=0.7142857142857, shat=0.8 /
        &parameters tite=0.5 / &knobs fphi=1 / &dist_fn_knobs adiabatic_option='iphi00=2' /
        &kt_grids_single_parameters aky=0.42426406871 / &species_knobs nspec=1 /
        &species_parameters_1 tprim=3.45, fprim=1.1, type='ion' /""",
    "gx": """Dimensions = {nky = 2, nkx = 1}
        Domain = {y0 = 3.3333333333333}
        Geometry = {geo_option = "s-alpha", eps = 0.18, Rmaj = 2.0}
        species = {z = [1, -1], mass = [1, 1], dens = [1, 1], temp = [1, 1], tprim = [3.45, 0.0], fprim = [1.1, 0.0]}
        Boltzmann = {add_Boltzmann_species = true, tau_fac = 0.5}""",
    "gene": """&box n_spec=1, kymin=0.42426406871 / &general /
        &geometry magn_geometry='s_alpha', q0=1.4, shat=0.8, trpeps=0.18 /
        &species name='ions', omn=2.2, omt=6.9, mass=1, charge=1, temp=0.5 /""",
}


def test_cyclone_has_one_mode_whatever_the_code_and_its_references():
    rates = []
    for code, text in CYCLONES.items():
        results = tacit_sim.run(from_text(code, text), code, threads=1, quiet=True).results
        rates.append(results["modes"][0]["growth_rate"] * (math.sqrt(2) if code == "gene" else 1))
    assert rates[0] > 0.3
    assert rates == pytest.approx([rates[0]] * 3, rel=1e-3)


@pytest.mark.parametrize(
    ("code", "changes", "named"),
    [
        ("gs2", {"dist_fn_knobs": {"mach": 0.1}}, "dist_fn_knobs.mach = 0.1"),
        ("gs2", {"dist_fn_knobs": {"driftknob": 0.0}}, "driftknob"),
        ("gs2", {"dist_fn_knobs": {"boundary_option": "periodic"}}, "boundary_option"),
        ("gs2", {"species_parameters_1": {"uprim": 1.0}}, "species_parameters_1.uprim"),
        ("gs2", {"le_grids_knobs": {"trapped_particles": False}}, "trapped_particles"),
        ("gs2", {"theta_grid_eik_knobs": {"bishop": 1}}, "bishop"),
        ("gs2", {"knobs": {"fapar": 0.0}}, "fbpar"),
        ("gs2", {"knobs": {"beta": "high"}}, "knobs.beta = 'high' is not a number"),
        ("gs2", {"knobs": {"of_the_future": 1}}, "does not know knobs.of_the_future"),
        ("gs2", {"species_knobs": {"nspec": 4}}, "species_parameters_4.fprim is missing"),
        ("stella", {"gyrokinetic_terms": {"include_mirror": False}}, "include_mirror"),
        ("stella", {"neoclassical_input": {"include_neoclassical_terms": True}}, "include_neoclassical_terms"),
        ("stella", {"geometry_options": {"geometry_option": "vmec"}}, "geometry_option"),
        ("stella", {"geometry_miller": {"rhoc": 0.0}}, "rhoc"),
        ("gene", {"general": {"x_local": False}}, "x_local = false .* use true"),
        ("gene", {"general": {"coll": -1}}, "general.coll"),
        ("gene", {"geometry": {"dpdx_term": "gradB_eq_curv"}}, "dpdx_term"),
        ("gene", {"geometry": {"dpdx_pm": 0.5}}, "dpdx_pm"),
        ("gene", {"geometry": {"s_zeta": 0.1}}, "s_zeta"),
        ("gene", {"external_contr": {"omega0_tor": 0.1}}, "omega0_tor"),
        ("cgyro", {"Z_1": 0}, "Z_1"),
        ("cgyro", {"NU_EE": "often"}, "NU_EE"),
        ("cgyro", {"MACH": 0.1}, "MACH"),
        ("cgyro", {"PROFILE_MODEL": 2}, "PROFILE_MODEL"),
        ("cgyro", {"SHAPE_SIN4": 0.01}, "SHAPE_SIN4"),
        ("cgyro", {"COLLISION_KPERP": 0}, "COLLISION_KPERP"),
        ("cgyro", {"N_TOROIDAL": 4}, "N_TOROIDAL"),
        ("gx", {"Domain": {"long_wavelength_GK": True}}, "long_wavelength_GK"),
        ("gx", {"Dimensions": {"nkx": 5}}, "5 kx"),
        ("gx", {"Forcing": {"forcing_init": True}}, "forcing_init"),
    ],
)
def test_what_cannot_be_carried_over_is_refused_by_name(code, changes, named):
    with pytest.raises(tacit_sim.InputError, match=f"^input: .*{named}"):
        imported(code, changes)


@pytest.mark.parametrize("code", ["gs2", "stella"])
def test_an_included_file_is_not_taken_for_a_comment(code):
    from_text(code, f"! include the flow later\n{text_of(code)}")
    with pytest.raises(tacit_sim.InputError, match="!include flow.in"):
        from_text(code, f"{text_of(code)}!include flow.in")


def test_a_scan_in_the_comments_of_gene_is_refused():
    with pytest.raises(tacit_sim.InputError, match="kymin = .* is scanned"):
        from_text("gene", re.sub(r"(kymin.*)", r"\1 !scanlist: 0.1, 0.2", text_of("gene")))


@pytest.mark.parametrize("code", CODES)
def test_the_input_of_another_code_is_refused(code):
    for text in ("", "&knobs beta = 1", *(shaped_files()[other] for other in CODES if other != code)):
        with pytest.raises(tacit_sim.InputError):
            from_text(code, text)


def test_the_command_prints_the_case_also_of_a_file_from_windows(tacit):
    Path("a file").write_bytes(text_of("cgyro").replace("\n", "\r\n").encode("utf-8-sig"))
    text = tacit("import", "cgyro", "a file", env={"TACIT_PYTHON": sys.executable}).stdout
    assert text.startswith("# Imported from CGYRO. A rate here is 2.5 times the file's.")
    assert physics(tomllib.loads(text)) == same_physics(SHAPED)


def test_without_pyrokinetics_the_command_says_how_to_install_it(tacit, tmp_path):
    Path("sitecustomize.py").write_text("import sys\nsys.modules['pyrokinetics'] = None\n")
    hidden = {"TACIT_PYTHON": sys.executable, "PYTHONPATH": str(tmp_path)}
    assert "pip install 'pyrokinetics" in tacit("import", "gs2", "input", status=2, env=hidden).stderr
