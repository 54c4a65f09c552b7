"""CGYRO's input.cgyro. Its unit of field is B_unit, which is S/s times Tacit's."""

import math

from pyrokinetics.gk_code.cgyro import GKInputCGYRO

from tacit_sim.pyro.imports.source import Source
from tacit_sim.pyro.imports.tube import TABLE_REMEDY, Surface, Tube, check_shape, check_torus
from tacit_sim.pyro.tables import Table, coulomb_scaling, electrons_of, pressure_slope

READER = GKInputCGYRO
NUMERICAL_GROUPS = ""
# With the keys that only a refused option would switch on.
NUMERICAL_KEYS = """N_ENERGY N_XI N_THETA E_MAX E_METHOD ALPHA_POLY E_FIX DELTA_T* ERROR_TOL *_STEP RESTART_* MPIIO_*
    FREQ_TOL UP_* NUP_* N_WAVE CONSTANT_STREAM_FLAG EXPLICIT_TRAP_FLAG SILENT_FLAG *_PRINT_FLAG AMP AMP0 ROTATION_MODEL
    TOROIDALS_PER_PROC MPI_RANK_ORDER VELOCITY_ORDER HIPREC_FLAG SHEAR_METHOD N_GLOBAL NU_GLOBAL THETA_PLOT EXCH_FLAG
    GPU_BIGMEM_FLAG *_SINGLE_FLAG RES_WEIGHT_POWER COLLISION_PRECISION_MODE COLLISION_*_MAX_L SDLN?DR_* SBETA* ZMAG
    QUASINEUTRAL_FLAG LAMBDA_STAR_SCALE GAMMA_?_SCALE MACH_SCALE BETAE_UNIT_SCALE NU_EE_SCALE DLN?DR_SCALE_*"""
AT_ZERO = "MACH GLOBAL_FLAG ZF_TEST_MODE COLLISION_TEST_MODE COLLISION_ION_MODEL STREAM_TERM"
AT_ONE = "PROFILE_MODEL ZF_SCALE STREAM_FACTOR"
SPECIES_NAMES = ("Z", "MASS", "DENS", "TEMP", "DLNNDR", "DLNTDR")
SPECIES_DEFAULTS = (1, 1, None, 1, 1, 1)
MOST_SPECIES = 11
SHAPE_DEFAULTS = {"RMIN": 0.5, "RMAJ": 3, "Q": 2, "S": 1, "KAPPA": 1}
SHAPE_DEFAULTS |= dict.fromkeys(("S_KAPPA", "DELTA", "S_DELTA", "ZETA", "S_ZETA", "SHIFT"), 0)
ASYMMETRY = ("DZMAG", "SHAPE_COS0", "SHAPE_S_COS0", "SHAPE_COS1", "SHAPE_S_COS1")


def convert(source: Source) -> Table:
    source.ignore(NUMERICAL_KEYS)
    source.require(0, AT_ZERO)
    source.require(1, AT_ONE)
    count = source.count("N_SPECIES", 1)
    tube = Tube(source, surface_of(source))
    for n in range(1, count + 1):
        tube.add_species([f"{name}_{n}" for name in SPECIES_NAMES], SPECIES_DEFAULTS)
    source.ignore(" ".join(f"{name}_{n}" for name in SPECIES_NAMES for n in range(count + 1, MOST_SPECIES + 1)))
    set_modes(tube)
    electrons = electrons_in(tube)
    beta = source.number("BETAE_UNIT", 0) / (electrons["density"] * electrons["temperature"])
    everything = tube.species if electrons in tube.species else [*tube.species, electrons]
    tube.surface.set_beta_slope(-source.number("BETA_STAR_SCALE", 1) * beta * pressure_slope(everything))
    fields = source.choice("N_FIELD", 1, 2, 3)
    tube.set_fields(beta, fields > 1, fields > 2, "N_FIELD")
    tube.set_debye_length(source.number("LAMBDA_STAR", 0) ** 2 * electrons["density"] / electrons["temperature"])
    set_collisions(tube, electrons)
    return tube.finish(source.positive("MAX_TIME", 100))


def surface_of(source: Source) -> Surface:
    source.choice("EQUILIBRIUM_MODEL", 2)
    for key in (f"SHAPE_{s}{kind}{n}" for s in ("", "S_") for kind in ("COS", "SIN") for n in range(2, 7)):
        if source.number(key, 0):
            source.refuse(key, f"is one of the terms that Miller's shape lacks; {TABLE_REMEDY}")
    given = {key: source.number(key, default) for key, default in SHAPE_DEFAULTS.items()}
    check_torus(source, "RMIN", given["RMIN"] / source.positive("RMAJ", 3), "Q", given["Q"])
    check_shape(source, "KAPPA", "DELTA")
    asymmetry = {key: source.number(key, 0) for key in ASYMMETRY}
    # pyrokinetics also works out the pressure gradient, for which it needs a species. `convert` replaces it.
    electrons = {f"{name}_1": value for name, value in zip(SPECIES_NAMES, (-1, 1, 1, 1, 0, 0), strict=True)}
    given |= {"N_SPECIES": 1} | electrons | ({} if source.choice("UDSYMMETRY_FLAG", 0, 1) else asymmetry)
    source.reader.read_dict(given, detect_norm=False)
    surface = Surface.of_pyrokinetics(source, source.reader.get_local_geometry_mxh)
    surface.field = 1 / surface.twist_ratio
    surface.geometry["safety_factor"] = abs(given["Q"]) * source.choice("IPCCW", -1, 1) * source.choice("BTCCW", -1, 1)
    return surface


def set_modes(tube: Tube) -> None:
    """CGYRO's toroidal angle is clockwise, and so is along the field if q is positive."""
    source, geometry = tube.source, tube.surface.geometry
    q, shear = geometry["safety_factor"], geometry["shear"]
    if not shear:
        source.refuse("S", "leaves CGYRO's box no width; give the magnetic shear")
    ky, kx_modes, ky_modes = source.positive("KY", 0.3), source.count("N_RADIAL", 4), source.count("N_TOROIDAL", 1)
    perpendicular = source.number("GAMMA_E", 0)
    if source.choice("NONLINEAR_FLAG", 0, 1):
        source.require(0, "PX0")
        tube.set_box(ky, ky_modes, kx_modes, source.count("BOX_SIZE", 1), 0)
    else:
        for key in ("N_TOROIDAL", "BOX_SIZE"):
            if source.count(key, 1) > 1:
                source.refuse(
                    key, "gives a linear run several modes; set it to 1, and list linear.ky and kx in the case"
                )
        tube.set_modes([ky], [-math.copysign(2 * math.pi, q * shear) * source.number("PX0", 0)])
        if perpendicular:
            source.notes.append("A linear run of CGYRO has no E×B shear, and so the case has none.")
            perpendicular = 0
    tube.set_rotation(perpendicular, source.number("GAMMA_P", 0) * geometry["inverse_aspect_ratio"] / q)


def electrons_in(tube: Tube) -> Table:
    """Adiabatic ones too have a say in beta, its gradient and the collision frequencies."""
    source = tube.source
    electrons = electrons_of(tube.species)
    if source.choice("AE_FLAG", 0, 1) == bool(electrons):
        source.refuse("AE_FLAG", "leaves the plasma without exactly one kind of electrons; change it, or a Z_")
    if electrons:
        source.ignore("*_AE")
        return electrons
    density, temperature = source.positive("DENS_AE", 1), source.positive("TEMP_AE", 1)
    tube.set_adiabatic(density / temperature, "AE_FLAG", is_zonal_flow_shielded=False)
    return {
        "charge": -1,
        "mass": source.positive("MASS_AE", 2.724486e-4),
        "density": density,
        "temperature": temperature,
        "density_gradient": source.number("DLNNDR_AE", 1) * tube.surface.major_radius,
        "temperature_gradient": source.number("DLNTDR_AE", 1) * tube.surface.major_radius,
    }


def set_collisions(tube: Tube, electrons: Table) -> None:
    source = tube.source
    frequency = source.number("NU_EE", 0.1)
    z_eff = source.positive("Z_EFF", 1)
    is_z_eff_given = source.choice("Z_EFF_METHOD", 2, 1) == 1
    switches = "COLLISION_*_RESTORE COLLISION_ENE_DIFFUSION COLLISION_KPERP COLLISION_FIELD_MODEL"
    if not frequency:
        source.ignore(f"COLLISION_MODEL {switches}")
    elif source.choice("COLLISION_MODEL", 4, 1, 5) == 4:
        source.require(1, switches)
        tube.set_collisions(
            [frequency * coulomb_scaling(one) / coulomb_scaling(electrons) for one in tube.species], "sugama"
        )
    else:  # of the electrons alone
        source.ignore(switches)
        rates = [frequency * (one is electrons) for one in tube.species]
        tube.set_collisions(rates, "lorentz", z_eff=z_eff if is_z_eff_given else None)
