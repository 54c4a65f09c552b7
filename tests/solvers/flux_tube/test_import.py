import tomllib
from math import log

import pytest

NAMELIST = """\
A header that Fortran skips.
&CALCT calc_type = 'nonlinear', z_bound="zerofixed", art_diff = 2.5D-1 /  ! a comment
&equib equib_type = "s-alpha-shift" &END
&run_n inum=%%%, &end
&files f_log="%%DIR%%/log/a!b.", &end
&times tend = 50, dtout_eng = .5 /
&deltt dt_max = 1d-4, adapt_dt = .F. /
&physp R0_Ln = 2*2.d0
       R0_Lt = 3, +7.
       nu = 0, 1, Anum = 5d-4, 1, Znum = 2*1, fcs = 1 1, sgn = -1, 1, tau = 2, 1
       dns1 = 2*1d-3, lambda_i = 1d-4, beta = 0.004, vmax = 5 /
&rotat gamma_e = 0 /
&nperi n_tht = 1, kymin = 0.1, m_j = 4, del_c = 0 /
&confp eps_r = 0.18, q_0 = 2, s_hat = 0.8 /
&nu_ref Nref = 4.5d19, Lref = 1.7d0, Tref = 2.d0, col_type = "LB", iFLR = 1 /
"""
SIZES = ["--kx-modes=9", "--ky-modes=3", "--z-points=8", "--vpar-points=16", "--mu-points=8"]


def with_plasma(keys):
    return f"{NAMELIST[: NAMELIST.index('&physp')]}&physp {keys} /\n{NAMELIST[NAMELIST.index('&rotat') :]}"


ONE_SPECIES = with_plasma("R0_Ln=2 R0_Lt=7 nu=0 Anum=1 Znum=1 fcs=1 sgn=1 tau=1 tau_ad=0.5 beta=0.01 lambda_i=0.5")


@pytest.fixture
def convert(tacit, tmp_path):
    def call(text, sizes=SIZES, status=0):
        (tmp_path / "namelist").write_bytes(text.encode())
        done = tacit("import", "gkv", "namelist", *sizes, status=status)
        return done.stderr if status else done.stdout

    return call


def test_a_namelist_becomes_a_case_in_our_conventions_that_runs(convert, run):
    text = convert(NAMELIST)
    case = tomllib.loads(text)
    electron, ion = case["species"]
    assert (electron["name"], electron["charge"], electron["temperature"], ion["temperature_gradient"]) == (
        "electron",
        -1,
        2,
        7,
    )
    assert (electron["collision_frequency"], ion["collision_frequency"]) == (0, pytest.approx(3.23e-3, rel=2e-3))
    assert case["fields"] == {"beta": 0.008, "compression": False, "debye_length_squared": 1e-4}
    assert case["geometry"]["pressure_gradient"] == 0
    assert case["geometry"]["alpha"] == pytest.approx(2 * 2**2 * 0.004 * (2 * 5 + 9))
    assert case["grid"] == {
        "turns": 1,
        "z_points": 8,
        "vpar_points": 16,
        "mu_points": 8,
        "v_max": 5,
        "chain_ends": "zero",
    }
    assert case["nonlinear"] == {"ky_min": 0.1, "ky_modes": 3, "kx_modes": 9, "box_multiple": 4}
    assert (case["time"], case["dissipation"]) == ({"end": 50, "step": 1e-4}, {"upwind": False, "parallel": 0.25})
    assert run(text, {"time.steps": 3}).summary["status"] == "finished"
    assert convert("\ufeff" + NAMELIST.upper().replace("\n", "\r\n")) == text


@pytest.fixture
def case_of(convert):
    """The case of a namelist with these pieces of text replaced, and its comments under "notes"."""

    def call(text, changes=None, sizes=SIZES):
        for old, new in (changes or {}).items():
            assert old in text
            text = text.replace(old, new)
        case = convert(text, sizes)
        return tomllib.loads(case) | {"notes": case[: case.index("solver =")]}

    return call


def test_a_linear_namelist_with_one_species_gets_an_adiabatic_partner(case_of):
    case = case_of(ONE_SPECIES, {"nonlinear": "lin_freq"}, ["--ky-modes=4"])
    assert (case["adiabatic"], case["linear"]) == ({"species": "electrons", "temperature": 2}, {"ky": [0.1, 0.2, 0.3]})


def test_a_single_ion_has_no_beta_no_alpha_and_no_debye_length(case_of):
    case = case_of(ONE_SPECIES)
    assert "fields" not in case
    assert "alpha" not in case["geometry"]
    assert all(words in case["notes"] for words in ["beta = 0.01", "lambda_i = 0.5", "alpha = 0"])


def test_single_electrons_keep_beta_and_alpha_but_have_no_debye_length(case_of):
    case = case_of(ONE_SPECIES, {"sgn=1": "sgn=-1"})
    assert case["adiabatic"] == {"species": "ions", "temperature": 2}
    assert case["fields"] == {"beta": 0.02, "compression": False, "debye_length_squared": 0}
    assert case["geometry"]["alpha"] == pytest.approx(2 * 2**2 * 0.01 * 9)
    assert "lambda_i = 0.5" in case["notes"]


@pytest.mark.parametrize("key", ["tau", "Znum", "fcs"])
def test_a_single_species_is_refused_where_gkv_solves_the_equation_of_no_plasma(convert, key):
    assert f"{key.lower()} = 2 makes Znum x fcs / tau" in convert(ONE_SPECIES.replace(f"{key}=1", f"{key}=2"), status=2)


def test_a_single_species_that_fits_gkvs_equation_gets_its_adiabatic_response(case_of):
    case = case_of(ONE_SPECIES, {"Znum=1": "Znum=2", "tau=1": "tau=2"})
    (ion,) = case["species"]
    assert ion["charge"] * ion["density"] / case["adiabatic"]["temperature"] == 2 * 0.5  # tau x tau_ad


@pytest.mark.parametrize("fraction", ["0", "1d-40"])
def test_a_tracer_gets_a_trace_density_in_a_neutral_plasma(convert, run, fraction):
    text = convert(
        with_plasma(f"R0_Ln=0 0 3 R0_Lt=3*7 nu=0 1 1 Anum=0.01 1 12 Znum=1 1 6 fcs=1 1 {fraction} sgn=-1 1 1 tau=3*1")
    )
    species = tomllib.loads(text)["species"]
    assert 0 < species[2]["density"] < 1e-8
    assert species[2]["collision_frequency"] == 0 < species[1]["collision_frequency"]
    assert abs(sum(one["charge"] * one["density"] for one in species)) < 1e-14
    assert abs(sum(one["charge"] * one["density"] * one["density_gradient"] for one in species)) < 1e-14
    assert "ion_2 is a tracer" in text
    assert run(text, {"time.steps": 3}).summary["status"] == "finished"


def test_what_the_namelist_leaves_out_has_gkvs_default(case_of):
    plasma = with_plasma("Anum=0.01 1 Znum=1 1 fcs=1 1 sgn=-1 1 tau=2")
    case = case_of(plasma, {"n_tht = 1,": "", "tend = 50,": "", ", adapt_dt = .F.": ""})
    ion = case["species"][1]
    assert (ion["temperature"], ion["density_gradient"], ion["temperature_gradient"]) == (1, 2.5, 7.5)
    assert ion["collision_frequency"] == pytest.approx(0.002 * 3.23e-3, rel=2e-3)
    assert (case["grid"]["turns"], case["time"]) == (1, {"end": 10, "step": 1e-4})
    assert "tau has no value from species 2 on" in case["notes"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("gamma_e = 0", "mach = 0.3", "mach = 0.3"),
        ("gamma_e = 0", "uprime = 2", "uprime = 2"),
        ("vmax", "ibprime = 1, vmax", "ibprime = 1"),
        ("vmax", "tau_ad = 3, vmax", "tau_ad = 3"),
        ("eps_r =", "eps_hor = 1, eps_r =", "eps_hor = 1"),
        ("%%%", "3", "starts at t = 0"),
    ],
)
def test_a_value_without_effect_changes_only_the_comments(case_of, old, new, words):
    case, plain = case_of(NAMELIST, {old: new}), case_of(NAMELIST)
    assert words in case.pop("notes")
    assert words not in plain.pop("notes")
    assert case == plain


def test_upwinding_turns_the_artificial_diffusion_off(case_of):
    case = case_of(NAMELIST, {"art_diff": "z_calc='up5', art_diff"})
    assert case["dissipation"] == {"upwind": True, "parallel": 0}
    assert "art_diff = 0.25" in case["notes"]


def test_a_vanishing_shear_makes_the_box_periodic(case_of):
    case = case_of(NAMELIST, {"s_hat = 0.8": "s_hat = -1d-12"})
    assert case["geometry"]["shear"] == 0
    assert "box_multiple" not in case["nonlinear"]


def test_a_negative_safety_factor_is_kept(case_of):
    assert case_of(NAMELIST, {"q_0 = 2": "q_0 = -2"})["geometry"] == case_of(NAMELIST)["geometry"] | {
        "safety_factor": -2
    }


def test_a_size_that_is_left_out_is_left_to_the_run_and_the_step_with_it(case_of):
    case = case_of(NAMELIST, sizes=["--kx-modes=9", "--mu-points=8"])
    assert case["grid"] == {"turns": 1, "mu_points": 8, "v_max": 5, "chain_ends": "zero"}
    assert case["time"] == {"end": 50}
    assert "fixed step of 0.0001" in case["notes"]


def test_the_box_of_an_old_version_is_converted(case_of):
    old = {"kymin = 0.1, m_j = 4, del_c = 0": "n_alp = 10", "q_0 = 2": "q_0 = 1.425, r_minor = 285, q_d = 0.2"}
    box = case_of(NAMELIST, old | {"iFLR": "ic2zero = 0, iFLR"})["nonlinear"]
    assert (box["ky_min"], box["box_multiple"], box["twist_phase"]) == pytest.approx((0.05, 4, 0.25))


def test_only_lorentz_and_lenard_bernstein_collisions_vanish_with_nu(case_of, convert):
    idle = NAMELIST.replace("nu = 0, 1", "nu = 0, 0")
    assert "Lorentz operator vanishes" in case_of(idle, {'"LB"': '"lorentz"'})["notes"]
    assert "Sugama" in convert(idle.replace('"LB"', '"full"'), status=2)
    assert 'col_type = "bgk" is not supported' in convert(idle.replace('"LB"', '"BGK"'), status=2)


def test_flow_shear_keeps_its_sign_and_needs_magnetic_shear(case_of, convert):
    assert case_of(NAMELIST, {"gamma_e = 0": "gamma_e = -0.2"})["rotation"] == {"shear": -0.2}
    unsheared = NAMELIST.replace("gamma_e = 0", "gamma_e = 0.2").replace("s_hat = 0.8", "s_hat = 0")
    assert "gamma_e = 0.2 is divided by s_hat" in convert(unsheared, status=2)


IMPURE = with_plasma("R0_Ln=3*2 R0_Lt=3*7 nu=3*1 Anum=0.01 1 12 Znum=1 1 6 fcs=1 0.8 0.2 sgn=-1 1 1 tau=2 1 1")


@pytest.mark.parametrize(("theirs", "ours", "nu"), [("full", "sugama", 1), ("lorentz", "lorentz", 3)])
def test_collisions_between_species_get_gkvs_rates(case_of, convert, tacit, tmp_path, theirs, ours, nu):
    changes = {'"LB"': f'"{theirs}"', "nu=3*1": f"nu=3*{nu}"}
    case, like_particles = case_of(IMPURE, changes), case_of(IMPURE, {"nu=3*1": f"nu=3*{nu}"})
    assert (case["collisions"]["model"], like_particles["collisions"]) == (ours, {"model": "lenard-bernstein"})
    assert case["species"] == like_particles["species"]
    # Z_eff is 2. The electrons have 4 keV and 4.5e13 per cm³.
    on_ions, on_electrons = 24 - log(4.5e13**0.5 / 4e3), 23.5 - log(4.5e13**0.5 / 4e3**1.25) - (log(4e3) - 2) / 4
    assert case["collisions"]["z_eff"] == pytest.approx(2 * on_ions / on_electrons, rel=1e-6)
    assert ("gyroradius term" in case["notes"]) == (ours == "lorentz")
    (tmp_path / "case.toml").write_text(convert(IMPURE.replace('"LB"', f'"{theirs}"')))
    assert f"{ours.title()} collisions" in tacit("check", "case.toml").stdout


def test_electrons_do_not_scatter_on_adiabatic_ions(case_of):
    case = case_of(ONE_SPECIES, {"sgn=1": "sgn=-1", "nu=0": "nu=1", '"LB"': '"full"'})
    assert case["collisions"] == {"model": "sugama", "z_eff": 0}


def test_a_light_tracer_scatters_on_the_main_ions_as_they_do_on_themselves(case_of):
    plasma = with_plasma("R0_Ln=3*0 R0_Lt=3*7 nu=3*1 Anum=0.01 1 2 Znum=3*1 fcs=1 0 1 sgn=-1 1 1 tau=3*1")
    _, tracer, ion = case_of(plasma, {'"LB"': '"full"'})["species"]
    on_ions = tracer["collision_frequency"] * ion["density"] / tracer["density"]
    assert on_ions == pytest.approx(2**0.5 * ion["collision_frequency"], rel=0.03)  # the logarithms differ by 2 %


def test_ions_with_different_factors_are_refused_where_they_collide_with_each_other(convert):
    assert "differs among the ions" in convert(
        IMPURE.replace("nu=3*1", "nu=1 1 2").replace('"LB"', '"lorentz"'), status=2
    )


def test_triads_may_repeat_and_a_title_may_hold_an_ampersand(convert):
    assert convert("R&D, run 3\n" + 2 * "&triad mxt = 0, myt = 1/\n" + NAMELIST) == convert(NAMELIST)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("0 /\n&nperi", "x /\n&nperi", "namelist:12: &rotat gamma_e = x is not a number"),
        ("s-alpha-shift", "vmec", 'equib_type = "vmec" is not supported'),
        ('"LB"', '"full"', "nu = 0, 1 scales only a part of Sugama's"),
        ("iFLR = 1", "iFLR = 0", "iflr"),
        ("art_diff", "z_filt='on', art_diff", "z_filt"),
        ("m_j = 4", "m_j = -4", "m_j"),
        ("vmax", "omega_rot", "omega_rot = 5 is not known"),
        ("Znum = 2*1", "Znum = 1", "znum = 1 is shorter"),
        ("tau = 2, 1", "tau(1) = 2", "not by index"),
        ("nu = 0, 1", "nu = , 1", "namelist:10: 1 follows an empty value"),
        ("beta = 0.004", "beta = 1/250", "beta = 1/250 is not a number"),
        ("beta = 0.004", "beta = 1 / 250", "beta = 1 / 250 is not a number"),
        ("sgn = -1", "sgn = \u22121", "not ASCII"),
        ("A header", "A\0 \0h\0", "UTF-16"),
        ("beta = 0.004", "nx0 = 3, beta 0.004", "has several values"),
        ("sgn = -1, 1", "sgn = -1, 2", "is no sign"),
        ("nu = 0, 1", "nu = 0, -1", "nu = 0, -1 is out of range"),
        ('col_type = "LB",', "", "col_type is missing"),
        (", iFLR = 1", "", "iflr is missing"),
        ("iFLR = 1", "iFLR = 1, icheck = 1", "icheck = 1 asks for a test"),
        ("&nu_ref", "&nuref", "a group that GKV does not have"),
        ("s_hat = 0.8", "s_hat = 0.8, iFLR = 0", "move it to &nu_ref"),
        ("&rotat", "&times /\n&rotat", "namelist:12: &times is given twice, here and on line 6"),
        ("vmax", "NU = 0, 0, vmax", "namelist:11: &physp nu is given twice, here and on line 10"),
        ("2*2.d0", "2, 3", "sgn x fcs x R0_Ln"),
        ("fcs = 1 1", "fcs = 0 0", "only tracers"),
        ("q_0 = 2", "q_0 = 0", "no safety factor"),
        ("n_tht = 1", "n_tht = 1.5", "whole number"),
        ("m_j = 4", "m_j = 0", "periodic"),
        ("m_j = 4", "m_j = 4, n_alp = 10", "beside the older n_alp"),
        ("q_0 = 2", "q_0 = two", "q_0 = two is not a number"),
        ("q_0 = 2,", "", "q_0 is missing"),
        ("fcs = 1 1", "fcs = 1 0.5", "quasi-neutral"),
        ("vmax = 5 /", "vmax = 5", "namelist:8: &physp is never closed"),
        (NAMELIST, "", "no group"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_converted_is_refused_by_name(convert, old, new, words):
    assert words in convert(NAMELIST.replace(old, new), status=2)


def test_a_nonlinear_namelist_needs_its_size(convert):
    assert "--kx-modes" in convert(NAMELIST, [], status=2)


@pytest.mark.parametrize(("size", "words"), [("--kx-modes=8", "8 is even"), ("--vpar-points=15", "15 is odd")])
def test_a_size_that_gkv_cannot_have_is_refused(convert, size, words):
    assert words in convert(NAMELIST, [size], status=2)


@pytest.mark.parametrize(("shear", "given", "taken"), [(0.2, 32, 33), (0.2, 36, 36), (0, 32, 32), (0, 8, 12)])
def test_the_points_along_z_are_raised_to_what_the_turns_need(convert, tacit, tmp_path, shear, given, taken):
    namelist = NAMELIST.replace("nonlinear", "lin_freq").replace("n_tht = 1", "n_tht = 3")
    text = convert(namelist.replace("gamma_e = 0", f"gamma_e = {shear}"), ["--ky-modes=2", f"--z-points={given}"])
    assert tomllib.loads(text)["grid"]["z_points"] == taken
    assert (f"raised from {given} to {taken}" in text) == (given != taken)
    (tmp_path / "case.toml").write_text(text)
    tacit("check", "case.toml")


@pytest.mark.parametrize(
    ("right", "wrong", "words", "status"),
    [
        ("Nref = 4.5d19", "Nref = 4.5d39", "nref = 4.5d39 makes the coulomb logarithm negative", 2),
        ("Tref = 2.d0", "Tref = 3d-16", "tref = 3d-16 makes the coulomb logarithm negative", 2),
        ("Nref = 4.5d19", "Nref = 4.5d13", "nref = 4.5e+13 is in m^-3", 0),
        ("Tref = 2.d0", "Tref = 2000", "tref = 2000 is in kev", 0),
    ],
)
def test_a_reference_in_the_wrong_unit_is_named(convert, right, wrong, words, status):
    assert words in convert(NAMELIST.replace(right, wrong), status=status).lower()
