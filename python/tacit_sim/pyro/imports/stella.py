"""stella's namelists, in any of their three layouts. Its speeds are in √(2T/m)."""

import math

from pyrokinetics.gk_code.stella import GKInputSTELLA, StellaFormatVersion

from tacit_sim.pyro.imports import gs2_family as family
from tacit_sim.pyro.imports.source import Source
from tacit_sim.pyro.imports.tube import Surface, Tube, check_torus
from tacit_sim.pyro.tables import Table, coulomb_scaling

READER = GKInputSTELLA
# With the groups that only a refused option would switch on.
NUMERICAL_GROUPS = """*diagnostics* init_g_knobs initiali?e_distribution* restart_options layouts_knobs parallelisation
    debug_flags vpamu_grids_parameters velocity_grids numerical_* hyper hyper_dissipation normalisations_knobs
    sfincs_input euterpe_parameters multibox_parameters flux_annulus vmec_parameters geometry_vmec geometry_zpinch"""
NUMERICAL_KEYS = """nzed nzed_local ntubes zed_equal_arc shat_zero grad_x_grad_y_zero dkx_over_dky *_implicit *_upwind
    explicit_option flip_flop fully_explicit stream_matrix_inversion mirror_semi_lagrange mirror_linear_interp
    maxwellian_* use_deltaphi_for_response_matrix delt_* cfl_cushion* lu_option avail_cpu_time autostop mat_gen mat_read
    fields_kxkyz rng_seed ky_solve_* print_extra_info_to_terminal hyper_dissipation hammett_flow_shear prp_shear_enabled
    include_flow_shear rhostar irhostar d2qdr2 d2psidr2 betadbprim d2ndr2 d2tdr2 write_profile_variation geo_file
    geometry_file centered_in_rho periodic_variation randomize_phase_shift include_*_variation neo_option nradii drho
    zeff lmax jmax nvel_local *_conservation_* exact_conservation density_conservation nu_krook tcorr_source*
    ikxmax_source krook_odd exclude_boundary_regions* from_zero conserve_momentum conserve_density"""
AT_ZERO = """full_flux_surface include_full_flux_annulus radial_variation include_radial_variation q_as_x overwrite_*
    include_parallel_nonlinearity include_neoclassical_terms suppress_zonal_interaction const_alpha_geo
    read_profile_variation phase_shift_angle include_krook_operator remove_zero_projection"""
AT_ONE = """fphi include_parallel_streaming include_mirror include_xdrift include_ydrift include_drive xdriftknob
    ydriftknob wstarknob streamknob mirrorknob jtwistfac"""


def convert(source: Source) -> Table:
    source.ignore(NUMERICAL_KEYS)
    source.require(0, AT_ZERO)
    source.require(1, AT_ONE)
    source.choice("simulation_domain", "default", "fluxtube", "flux_tube", "ft")
    source.choice("species_option", "stella", "default")
    source.choice("source_option", "none", "default")
    is_v1 = source.reader._format_version == StellaFormatVersion.V1
    tube = Tube(source, surface_of(source, is_v1), math.sqrt(2))
    types = family.add_species(tube)
    set_modes(tube, is_v1)
    option = source.choice("adiabatic_option", *family.AVERAGING_OPTIONS, *family.SHIELDING_OPTIONS)
    first = tube.species[0]
    response = source.positive("tite", 1) / source.positive("nine", 1) * first["density"] / first["temperature"]
    if not any(kind.startswith("e") for kind in types):
        tube.set_adiabatic(response, "adiabatic_option", option in family.SHIELDING_OPTIONS)
    set_fields(tube, is_v1)
    set_collisions(tube)
    step, steps, end = source.positive("delt", 0.03), source.number("nstep", -1), source.number("tend", -1)
    if end <= 0 and steps <= 0:
        source.refuse("tend", "is missing; give it, or nstep")
    return tube.finish(end if end > 0 else step * steps)


def surface_of(source: Source, is_v1: bool) -> Surface:
    source.choice("geometry_option" if is_v1 else "geo_option", "local", "miller", "default")
    group = "geometry_miller" if is_v1 else "millergeo_parameters"
    given = source.complete(group, rhoc=0.5, rmaj=2.77778, rgeo=2.77778, qinp=1.4, shat=0.796, kappa=1, kapprim=0)
    source.complete(group, tri=0, triprim=0, shift=0, betaprim=0)
    check_torus(source, "rhoc", given["rhoc"] / source.positive("rmaj", given["rmaj"]), "qinp", given["qinp"])
    source.positive("kappa", 1)
    return Surface.of_pyrokinetics(
        source, source.reader.get_local_geometry_miller, source.positive("rgeo", given["rgeo"])
    )


def set_modes(tube: Tube, is_v1: bool) -> None:
    source = tube.source
    is_box = source.choice("grid_option", "default", "range", "box") == "box"
    source.drop_groups("*_range_parameters *_grid_range" if is_box else "*_box_parameters *_grid_box")
    is_nonlinear = source.flag("include_nonlinear" if is_v1 else "nonlinear", is_v1) and is_box
    turns = 2 * source.count("nperiod", 1) - 1
    shearing = source.number("g_exb", 0)
    perpendicular = shearing * source.number("g_exbfac", 1)
    if is_box:
        kx_modes, _ = size = family.dealiased(source, "nakx", "naky")
        family.set_box(tube, size, source.number("jtwist", 0), is_nonlinear, bool(perpendicular), turns)
    else:
        kx_modes = family.set_range(tube, "nakx", turns)
    family.require_boundary(tube, "boundary_option", "linked" if is_box else "default", is_nonlinear)
    family.set_flow_shear(tube, perpendicular, shearing * source.number("omprimfac", 1), kx_modes)


def set_fields(tube: Tube, is_v1: bool) -> None:
    """Since version 1, both fields also need include_electromagnetic, and are then on by default."""
    source = tube.source
    is_allowed = source.flag("include_electromagnetic", not is_v1)
    has_apar, has_bpar = (source.flag(key, is_v1) and is_allowed for key in ("include_apar", "include_bpar"))
    if beta := source.number("beta", 0):
        source.require(0, "fapar fbpar")  # of versions that had no such fields
    source.ignore("fapar fbpar")
    tube.set_fields(beta, has_apar, has_bpar, "include_bpar")


def set_collisions(tube: Tube) -> None:
    source = tube.source
    if not source.flag("include_collisions", False):
        source.drop_groups("collisions_*")
        source.ignore("collision_model vnew_ref ecoll_zeff *_conservation *_operator")
        return
    is_dougherty = source.choice("collision_model", "dougherty", "fokker-planck") == "dougherty"
    source.drop_groups("collisions_f*" if is_dougherty else "collisions_dougherty")
    source.require(0, "ecoll_zeff eimassr_approx spitzer_problem no_j*")
    source.require(
        1,
        """momentum_conservation energy_conservation vpa_operator mu_operator testpart fieldpart interspec
        intraspec advfield_coll ??knob *deflknob eiediffknob cfac cfac2 nuxfac i1fac i2fac""",
    )
    if (frequency := source.number("vnew_ref")) < 0:
        source.refuse("vnew_ref", "is negative; give the reference collision frequency")
    rates = [frequency * coulomb_scaling(one) for one in tube.species]
    if is_dougherty:
        tube.set_collisions(rates, "dougherty")
    else:
        tube.set_collisions(rates, "sugama", "stella's Fokker-Planck operator")
