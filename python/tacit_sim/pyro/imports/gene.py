"""GENE's parameters. Its units are Tacit's, except that the length is a choice."""

import math
import re

from pyrokinetics.gk_code.gene import GKInputGENE

from tacit_sim.pyro.imports.source import Source
from tacit_sim.pyro.imports.tube import TABLE_REMEDY, Surface, Tube, check_shape, check_torus
from tacit_sim.pyro.tables import Table, coulomb_scaling, electrons_of, pressure_slope

READER = GKInputGENE
# With the groups that only a refused option would switch on.
NUMERICAL_GROUPS = "parallelization in_out units extended_diags bsgrid adaptivity nonlocal_x"
NUMERICAL_KEYS = """nz0 nv0 nw0 lv lw mu_grid_type x0 adapt_ly n0_global perf_* nblocks *scheme turbdeal calc_dt dt_*
    ev_* which_ev pc_* sub_pc_type vec_out_limit courant coll_split ntimesteps timelim *flow_limit omega_prec init_*
    hyp_* hypz_* arakawa_* fourier2d yx_order diag_* avg* gav_stime gyroles fracx fracy coll_f_fm_on coll_on_h
    coll_order minor_r major_z rhostar edge_opt norm_flux_projection geomdir geomfile prof_type kxind_* phase_*_ext
    with_coriolis with_centrifugal with_comoving_other with_bxphi0 r0_tor dr0_tor_dx"""
AT_ZERO = """passive parallel_nl lilo include_f0_contr delzonal* add_zonal_phi del_phi del_fields only_er trap_pass
    no_electron_response antenna_type *0_ext erad* omega0_tor exb_stime mag_prof bpar_off spacediff_off pressure_off"""
SPECIES_NAMES = ("charge", "mass", "dens", "temp", "omn", "omt")
FOLLOWS_EXB = -1111  # as pfsrate


def convert(source: Source) -> Table:
    if scan := re.search(r"(?im)^\s*(\w+)\s*=[^!\n]*!\s*scan|^\s*&scan", source.text):
        source.refuse(scan[1] or "&scan", "is scanned; remove the scan, and run the case with `tacit scan`")
    source.ignore(NUMERICAL_KEYS)
    source.require(0, AT_ZERO)
    source.require(1, "x_local y_local n_pol parscale q_scalefac")
    count = source.count("n_spec")
    source.drop_groups(" ".join(f"species_{n}" for n in range(count + 1, 100)))
    tube = Tube(source, surface_of(source))
    for group in (f"species_{n + 1}" for n in range(count)):
        name = str(source.value(f"{group}.name", "")).strip()
        tube.add_species([f"{group}.{key}" for key in SPECIES_NAMES], (None, None, 1, 1, 0, 0), name)
    set_modes(tube)
    set_adiabatic(tube)
    beta, debye_length = (given_outright(source, key) for key in ("beta", "debye2"))
    has_bpar = source.flag("bpar", False)
    set_pressure_gradient(tube, beta, has_bpar)
    tube.set_fields(beta, True, has_bpar, "bpar")
    tube.set_debye_length(debye_length)
    set_collisions(tube)
    set_rotation(tube)
    return tube.finish(source.positive("simtimelim", 10000))


def given_outright(source: Source, key: str) -> float:
    if (value := source.number(key, 0)) < 0:
        source.refuse(key, "asks GENE to work it out; import the parameters that a run wrote, which have its value")
    return value


def surface_of(source: Source) -> Surface:
    model = source.choice("magn_geometry", "s_alpha", "circular", "miller", "miller_mxh")
    major_radius, q, shear = source.positive("major_r", 1), source.number("q0"), source.number("shat")
    radius = source.number("trpeps", 0)
    if source.number("rho", -1) > 0:
        radius = source.number("rho") * source.positive("minor_r", 1) / major_radius
    if not model.startswith("miller"):
        source.ignore("kappa s_kappa delta s_delta zeta s_zeta drr drz ?n_m ?ndr_m")
    if model != "s_alpha" or not q:
        check_torus(source, "trpeps", radius, "q0", q)
    if model == "s_alpha":
        return Surface.s_alpha(major_radius, q, shear, radius, 0)
    if model == "circular":
        geometry = {"model": model, "safety_factor": q, "shear": shear, "inverse_aspect_ratio": radius}
        return Surface(geometry, major_radius, twist_ratio=1 / math.sqrt(1 - radius**2))
    return miller_surface(source, model, {"major_r": major_radius, "trpeps": radius})


def miller_surface(source: Source, model: str, size: Table) -> Surface:
    source.complete("geometry", kappa=1, s_kappa=0, drr=0, drz=0)
    check_shape(source, "kappa", "delta")
    source.number("s_delta", 0)
    for key in ("zeta", "s_zeta"):
        if source.number(key, 0) and model == "miller":
            source.refuse(key, f"is a term of the height, which Miller's shape lacks; {TABLE_REMEDY}")
    source.ignore("?n_m ?ndr_m")
    # pyrokinetics also works out the pressure gradient, for which it needs a species. `convert` replaces it.
    electrons = dict(zip(SPECIES_NAMES, (-1, 1, 1, 1, 0, 0), strict=True))
    geometry = source.reader.data["geometry"]
    geometry.update(size, magn_geometry=model, amhd=0, dpdx_pm=0, minor_r=0, major_z=0, sign_ip_cw=1, sign_bt_cw=1)
    source.reader.read_dict({"geometry": geometry, "box": {"n_spec": 1}, "general": {}, "species": [electrons]}, False)
    return Surface.of_pyrokinetics(source, source.reader.get_local_geometry)


def set_pressure_gradient(tube: Tube, beta: float, has_bpar: bool) -> None:
    """GENE has one gradient for the equilibrium, amhd, and another for the drift, dpdx_pm. Tacit has one for both."""
    source, geometry = tube.source, tube.surface.geometry
    consistent, q_squared = beta * pressure_slope(tube.species), geometry["safety_factor"] ** 2
    alpha = q_squared * consistent if source.number("amhd", 0) == -1 else source.number("amhd", 0)
    given = source.number("dpdx_pm", -2)
    drift = consistent if given == -1 else alpha / q_squared if given == -2 else given * tube.surface.major_radius
    term = source.choice("dpdx_term", "", "full_drift", "gradb_eq_curv", "curv_eq_gradb")
    term = term or ("full_drift" if has_bpar else "gradb_eq_curv")
    if geometry["model"] != "miller":
        if drift and term != "curv_eq_gradb":
            source.refuse(
                "dpdx_pm", "adds to the drift as Tacit does only in Miller's geometry; use that, or set it to 0"
            )
        geometry |= {"pressure_gradient": 0.0} | ({"alpha": alpha} if "alpha" in geometry else {})
        if alpha and "alpha" not in geometry:
            source.refuse("amhd", "has no counterpart in concentric circles; use Miller's geometry, or set it to 0")
        return
    if not math.isclose(drift * q_squared, alpha, rel_tol=1e-3):
        source.refuse("dpdx_pm", "is not the pressure gradient of amhd, but Tacit has only one; set it to -2")
    if drift and term != "full_drift":
        source.refuse("dpdx_term", "gives curvature and ∇B one drift, as GENE does without bpar; use 'full_drift'")
    tube.surface.set_beta_slope(-alpha / q_squared)


def set_modes(tube: Tube) -> None:
    """GENE's kx is Tacit's, and so is its ky, except in concentric circles, where it is n q/r."""
    source, surface = tube.source, tube.surface
    ky = source.positive("kymin") / (surface.twist_ratio if surface.geometry["model"] == "circular" else 1)
    sense = math.prod(source.choice(key, 1, -1) for key in ("sign_ip_cw", "sign_bt_cw"))
    ky_modes, kx_modes, width = source.count("nky0", 1), source.count("nx0", 1), source.number("lx", 0)
    multiple = abs(source.number("nexc", 0))
    is_adapted = source.flag("adapt_lx", True)
    if source.flag("nonlinear", False):
        source.require(0, "kx_center ky0_ind")
        source.ignore("comp_type n_ev")
        if not (surface.twist and multiple) and width <= 0:
            source.refuse("lx", "leaves the box no width; give it, or nexc")
        multiple = multiple or max(1, round(abs(surface.twist) * ky * width))
        tube.set_box(ky, ky_modes, kx_modes, multiple, width and 2 * math.pi / (width * surface.twist_ratio))
        return
    if ky_modes > 1:
        source.refuse("nky0", "gives a linear run several modes; set it to 1, and list linear.ky in the case")
    if kx_modes > 1 and not is_adapted and not source.number("exbrate", 0):
        source.refuse("adapt_lx", "gives a linear run several modes; remove it, and list linear.kx in the case")
    tube.set_modes([ky * source.number("ky0_ind", 1)])
    if kx := source.number("kx_center", 0):
        tube.case["linear"]["kx"] = sense * kx
    eigenvalues = int(source.number("n_ev", 1))
    if source.choice("comp_type", "iv", "ev") == "ev" and eigenvalues > 1:
        tube.case["linear"]["eigenvalues"] = eigenvalues


def set_adiabatic(tube: Tube) -> None:
    """Adiabatic electrons have the reference density and temperature."""
    charges = {one["charge"] > 0 for one in tube.species}
    if charges == {False}:
        tube.set_adiabatic(tube.source.positive("tau", 1), "n_spec", is_zonal_flow_shielded=True)
    elif charges == {True}:
        tube.source.require(1, "tau")
        tube.set_adiabatic(1, "n_spec", is_zonal_flow_shielded=False)
    tube.source.ignore("tau")


def set_collisions(tube: Tube) -> None:
    """coll is π lnΛ e⁴ n L/(2^1.5 T²) of the references, which is a quarter of Tacit's frequency."""
    source = tube.source
    operator = source.choice("collision_op", "none", "pitch-angle", "landau", "sugama", "exact")
    source.ignore("coll_cons_model spacediff coll_flr")
    if operator == "none":
        source.ignore("coll zeff")
        return
    rates = [4 * given_outright(source, "coll") * coulomb_scaling(one) for one in tube.species]
    z_eff = given_outright(source, "zeff")
    model = "lorentz" if operator == "pitch-angle" else "sugama"
    stands_for = f"GENE's '{operator}' with its conserving and gyroradius terms"
    tube.set_collisions(rates, model, stands_for, z_eff if z_eff not in (0, 1) and electrons_of(tube.species) else None)


def set_rotation(tube: Tube) -> None:
    source = tube.source
    perpendicular, parallel = source.number("exbrate", 0), source.number("pfsrate", 0)
    if perpendicular == FOLLOWS_EXB:
        source.refuse("exbrate", "asks GENE to work it out; give its value")
    tube.set_rotation(perpendicular, perpendicular if parallel == FOLLOWS_EXB else parallel)
