"""GS2's namelists. Its speeds are in √(2T/m)."""

import math

from pyrokinetics.gk_code.gs2 import GKInputGS2

from tacit_sim.pyro.imports import gs2_family as family
from tacit_sim.pyro.imports.source import Source
from tacit_sim.pyro.imports.tube import Surface, Tube, check_torus
from tacit_sim.pyro.tables import Table

READER = GKInputGS2
NUMERICAL_GROUPS = """*diagnostic* init_g_knobs layouts_knobs dist_fn_species_knobs_* theta_grid_gridgen_knobs
    theta_grid_file_knobs reinit_knobs normalisations_knobs optimisation_config eigval_knobs ballstab_knobs init_knobs
    ingen_knobs hyper_knobs split_nonlinear_terms_knobs"""
NUMERICAL_KEYS = """ntheta ntheta_geometry equal_arc delrho writelots ngauss npassing negrid nesub nesuper vcut nterp
    nmax bouncefuzz new_trap_int* wgt_fac genquad radau_gauss_grid split_passing_region wfb* gridfac nonad_zero esv
    opt_* zero_forbid mult_imp field_option field_subgath field_local_* force_maxwell_reinit *_response response_*
    minnrow do_smart_update delt_option margin margin_cpu_time avail_cpu_time max_sim_time do_eigsolve immediate_reset
    use_old_diagnostics user_comments rhostar k0 ncheck_stop progress_frequency seed cfl error_target split_nonlinear
    heating adjust lorentz_scheme ediff_scheme conservative use_le_layout special_wfb_lorentz resistivity etol* ewindow*
    ncheck vnfac vnslow timesteps_between_collisions force_collisions split_collisions nustar dens0 u0 tperp0 tpar0 even
    g_exb_error_limit rhostar_* eqfile btor_slab"""
AT_ZERO = """mach uprim uprim2 nu_h hypermult asym asympri alpmhdfac kfilter afilter phi_ext source0 nk_stir iflux isym
    def_parity const_v ei_coll_only vary_vnew test gb_to_cv remove_zonal_flows_switch eqzip zip
    harris cllc lf_decompose neo_test ppl_eq gen_eq efit_eq dfit_eq idfit_eq gs2d_eq transp_eq chs_eq"""
AT_ONE = """fphi apfac driftknob tpdriftknob cvdriftknob gbdriftknob vparknob cfac *fac_lin itor local_eq
    trapped_particles conserve_moments"""
SERIES = ("c_mxh", "s_mxh", "dc_mxh_dr", "ds_mxh_dr")


def convert(source: Source) -> Table:
    source.ignore(NUMERICAL_KEYS)
    source.require(0, AT_ZERO)
    source.require(1, AT_ONE)
    source.require(-1, "g_exb_start_time g_exb_start_timestep")
    source.require("off", "flow_mode")
    source.choice("source_option", "default", "full")
    tube = Tube(source, surface_of(source), math.sqrt(2))
    types = family.add_species(tube)
    set_modes(tube)
    option = source.choice("adiabatic_option", *family.SHIELDING_OPTIONS, *family.AVERAGING_OPTIONS)
    response = source.positive("tite", 1)
    if len({kind.startswith("e") for kind in types}) == 1:
        tube.set_adiabatic(response, "adiabatic_option", option in family.SHIELDING_OPTIONS)
    has_bpar = {-1: source.choice("faperp", 0, 1), 0: 0, 1: 1}[source.choice("fbpar", -1, 0, 1)] == 1
    tube.set_fields(source.number("beta", 0), source.choice("fapar", 0, 1) == 1, has_bpar, "fbpar")
    tube.set_debye_length(source.number("poisfac", 0))
    set_collisions(tube)
    source.ignore("wstar_units")
    return tube.finish(source.positive("delt", 0.1) * source.positive("nstep", 100))


def surface_of(source: Source) -> Surface:
    if source.choice("equilibrium_option", "default", "eik", "s-alpha") == "s-alpha":
        return s_alpha_surface(source)
    source.drop_groups("theta_grid_salpha_knobs")
    source.ignore("eps epsl pk kp alpmhd alpha_input invlp_input dp_mult rmin rmax")
    source.reader.add_flags({"theta_grid_eik_knobs": {"irho": source.choice("irho", 2), "bishop": 4}})
    if source.number("bishop") != 4:
        source.refuse(
            "bishop", "does not give the shear and beta' outright; use 4, with s_hat_input and beta_prime_input"
        )
    source.complete("theta_grid_eik_knobs", s_hat_input=source.number("shat", 0.75), beta_prime_input=0)
    given = source.complete("theta_grid_parameters", rhoc=0.5, rmaj=3, r_geo=3, qinp=1.5, akappa=1, akappri=0)
    source.complete("theta_grid_parameters", tri=0, tripri=0, shift=0, shiftvert=0)
    check_torus(source, "rhoc", given["rhoc"] / source.positive("rmaj", 3), "qinp", given["qinp"])
    source.positive("akappa", 1)
    if source.choice("geotype", 0, 4) == 4:
        complete_harmonics(source)
        return Surface.of_pyrokinetics(source, source.reader.get_local_geometry_mxh, source.positive("r_geo", 3))
    source.ignore(" ".join(("n_mxh", *SERIES)))
    return Surface.of_pyrokinetics(source, source.reader.get_local_geometry_miller, source.positive("r_geo", 3))


def complete_harmonics(source: Source) -> None:
    """pyrokinetics needs series of one length, and puts tri and tripri in the place of their terms in sin θ."""
    count = source.count("n_mxh")
    series = {key: source.numbers(key, [0])[:count] for key in SERIES}
    series = {key: terms + [0.0] * (max(count, 3) - len(terms)) for key, terms in series.items()}
    angle, slope = series["s_mxh"][1], series["ds_mxh_dr"][1]
    if source.number("tri", 0) and not math.isclose(source.number("tri"), angle, rel_tol=1e-4):
        source.refuse("tri", "differs from the term of s_mxh in sin θ; remove it")
    others = {"n_mxh": max(count, 3), "tri": angle, "tripri": slope * math.cos(angle)}
    source.reader.add_flags({"theta_grid_parameters": series | others})


def s_alpha_surface(source: Source) -> Surface:
    source.drop_groups("theta_grid_eik_knobs")
    source.choice("model_option", "default", "s-alpha")
    source.ignore("rhoc rmaj r_geo qinp akappa akappri tri tripri alpmhd alpha1 geotype")
    drift, parallel = source.positive("epsl", 0.3), source.positive("pk", 0.3)
    if source.number("kp", -1) > 0:
        parallel = 2 * source.number("kp")
    shape = (source.number(key, default) for key, default in {"shat": 0.75, "eps": 0.3, "shift": 0}.items())
    return Surface.s_alpha(2 / drift, drift / parallel, *shape)


def set_modes(tube: Tube) -> None:
    source = tube.source
    grid = source.choice("grid_option", "default", "single", "range", "box", "nonlinear")
    grid = {"default": "single", "nonlinear": "box"}.get(grid, grid)
    source.drop_groups(" ".join(f"kt_grids_{one}_*" for one in ("single", "range", "box", "specified") if one != grid))
    for key in ("n0", "nn0", "n0_min", "n0_max", "ly", "rtwist"):
        if source.number(key, 0) > 0:
            source.refuse(key, "is not converted; give the wavenumbers by aky, aky_min and aky_max, or y0 and jtwist")
    is_nonlinear = source.choice("nonlinear_mode", "default", "none", "off", "on") == "on" and grid == "box"
    turns = 2 * source.count("nperiod", 2) - 1
    shearing = source.number("g_exb", 0)
    perpendicular = shearing * source.number("g_exbfac", 1)
    if grid == "single":
        kx_modes = 1
        tube.set_modes([source.number("aky", 0.4)], [source.number("theta0", 0)], [source.number("akx", 0)], turns)
    elif grid == "range":
        kx_modes = family.set_range(tube, "ntheta0", turns)
    else:
        kx_modes, _ = size = family.dealiased(source, "ntheta0", "naky")
        if is_nonlinear and not tube.surface.twist and source.has("x0"):
            source.refuse("x0", "is not converted; remove it, and give nonlinear.kx_min in the case")
        family.set_box(tube, size, source.number("jtwist", 0), is_nonlinear, bool(perpendicular), turns)
    family.require_boundary(tube, "boundary_option", "linked" if grid == "box" else "default", is_nonlinear)
    family.set_flow_shear(tube, perpendicular, shearing * source.number("omprimfac", 1), kx_modes)


def set_collisions(tube: Tube) -> None:
    source = tube.source
    model = source.choice("collision_model", "default", "lorentz", "none", "collisionless")
    rates = [source.number(f"species_parameters_{n + 1}.vnewk", 0) for n in range(len(tube.species))]
    z_eff = source.positive("zeff", 1)
    if model == "default":
        tube.set_collisions(rates, "sugama", "GS2's, in which ions collide only within their species", z_eff)
    if model == "lorentz":
        tube.set_collisions(rates, "lorentz", "GS2's, which also has gyroradius terms and restores the momentum", z_eff)
