import tomllib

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
    assert case["fields"] == {"beta": 0.008, "debye_length_squared": 1e-4}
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
    assert (case["time"], case["dissipation"]) == ({"end": 50, "step": 1e-4}, {"parallel": 0.25})
    assert run(text, {"time.steps": 3}).summary["status"] == "finished"
    assert convert("\ufeff" + NAMELIST.upper().replace("\n", "\r\n")) == text


def test_a_linear_namelist_with_one_species_gets_an_adiabatic_partner(convert):
    one = "&physp R0_Ln=2 R0_Lt=7 nu=0 Anum=1 Znum=1 fcs=1 sgn=1 tau=1 tau_ad=0.5 beta=0.01 /\n&rotat"
    text = (NAMELIST[: NAMELIST.index("&physp")] + one + NAMELIST.split("&rotat")[1]).replace("nonlinear", "lin_freq")
    case = tomllib.loads(convert(text, ["--ky-modes=4"]))
    assert (case["adiabatic"], case["linear"]) == ({"species": "electrons", "temperature": 2}, {"ky": [0.1, 0.2, 0.3]})
    assert "fields" not in case


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("gamma_e = 0", "gamma_e = 0.1", "namelist:12: &rotat gamma_e = 0.1 asks for sheared"),
        ("s-alpha-shift", "vmec", 'equib_type = "vmec" is not supported'),
        ('"LB"', '"full"', "col_type"),
        ("iFLR = 1", "iFLR = 0", "iflr"),
        ("art_diff", "z_filt='on', art_diff", "z_filt"),
        ("m_j = 4", "m_j = -4", "m_j"),
        ("vmax", "omega_rot", "omega_rot = 5 is not known"),
        ("tau = 2, 1", "tau = 2", "tau = 2 has another length"),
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
