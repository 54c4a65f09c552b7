"""GX's input. It has GS2's keys, but its speeds are in √(T/m)."""

import math

from pyrokinetics.gk_code.gx import GKInputGX

from tacit_sim.pyro.imports import gs2_family as family
from tacit_sim.pyro.imports.source import Source
from tacit_sim.pyro.imports.tube import Surface, Tube, check_shape, check_torus
from tacit_sim.pyro.tables import Table, electrons_of

READER = GKInputGX
NUMERICAL_GROUPS = "Initialization Restart Dissipation Diagnostics ?spectra Phi2spectra Gamspectra Resize PZT"
NUMERICAL_KEYS = """debug repeat ntheta nhermite nlaguerre nonTwist zero_shat_threshold dt_m* fixed_dt nstep_restart
    scheme cfl stages t_add nwrite navg ExBshear_phase i_share dealias_kz use_NCCL use_fft_callbacks damp_ends_* init_*
    type geo_file geofile delrho"""
AT_ZERO = """long_wavelength_GK cetg vp ks krehm local_limit eqfix secondary phi_ext hegna forcing_init no_fields
    Use_reservoir slab const_curv zero_shat"""


def convert(source: Source) -> Table:
    source.ignore(NUMERICAL_KEYS)
    source.require(0, AT_ZERO)
    source.require(1, "fphi kxfac drhodpsi z0 Z_ion")
    tube = Tube(source, surface_of(source))
    columns = [column(source, name) for name in family.SPECIES_NAMES]
    for numbers in zip(*columns, strict=True):
        tube.add_numbers(family.SPECIES_NAMES, numbers)
    set_modes(tube)
    set_adiabatic(tube)
    has_apar, has_bpar = (source.choice(key, 1, 0) == 1 for key in ("fapar", "fbpar"))
    tube.set_fields(source.number("beta", 0), has_apar, has_bpar, "fbpar")
    set_collisions(tube)
    return tube.finish(min(source.positive("t_max", 1e20), source.positive("dt", 0.05) * source.positive("nstep", 2e9)))


def column(source: Source, name: str, default: float | None = None) -> list[float]:
    """GX reads as many of a list's values as it has species."""
    count = source.count("nspecies", 1)
    if len(values := source.numbers(name, None if default is None else [default] * count)) < count:
        source.refuse(name, f"is no list of {count} numbers; give one for each species")
    return values[:count]


def surface_of(source: Source) -> Surface:
    source.value("geo_option")  # GX's default is a file of coefficients
    if source.choice("geo_option", "miller", "s-alpha") == "s-alpha":
        if (alpha := source.number("shift", 0)) < 0:
            source.refuse("shift", "asks GX to work out alpha; give its value")
        q, shear, radius = source.number("qinp", 1.4), source.number("shat", 0.8), source.number("eps", 0.167)
        source.ignore("rhoc R_geo akappa akappri tri tripri betaprim")
        return Surface.s_alpha(source.positive("Rmaj", 1), q, shear, radius, alpha)
    source.ignore("eps")
    keys = ("rhoc", "Rmaj", "R_geo", "qinp", "shat", "shift", "akappa", "akappri", "tri", "tripri", "betaprim")
    given = source.complete("Geometry", **dict.fromkeys(keys))
    check_torus(source, "rhoc", given["rhoc"] / source.positive("Rmaj"), "qinp", given["qinp"])
    check_shape(source, "akappa", "tri")
    return Surface.of_pyrokinetics(source, source.reader.get_local_geometry_miller, source.positive("R_geo"))


def set_modes(tube: Tube) -> None:
    source, shear = tube.source, tube.surface.geometry["shear"]
    is_nonlinear = source.flag("nonlinear_mode", False)
    turns = source.count("zp", 2 * source.count("nperiod", 1) - 1)
    shearing = source.number("g_exb", 0)
    if not source.flag("ExBshear", True):
        shearing = 0
    multiple = source.number("jtwist", 0)
    if shear and (x0 := source.number("x0", -1)) > 0:
        multiple = max(1, round(2 * math.pi * abs(shear) * x0 / source.positive("y0")))
    kx_modes, _ = size = family.dealiased(source, "nkx", "nky")
    family.set_box(tube, size, multiple, is_nonlinear, bool(shearing), turns)
    family.require_boundary(tube, "boundary", "linked", is_nonlinear)
    family.set_flow_shear(tube, shearing, 0, kx_modes)
    if shearing:
        source.notes.append("The flow has no shear along the field, as in GX. rotation.parallel_shear adds it.")


def set_adiabatic(tube: Tube) -> None:
    source = tube.source
    kind = source.choice("Boltzmann_type", "electrons", "electron", "ions", "ion")
    older_kind = {-2: None, 1: "ions", 2: "electrons"}[source.choice("iphi00", -2, 1, 2)]
    response = max(source.number("tau_fac", -1), 0) or source.positive("TiTe", 1)
    source.ignore("TiTe")
    if source.flag("add_Boltzmann_species", False) or older_kind:
        tube.set_adiabatic(response, "Boltzmann_type", (older_kind or kind).startswith("ion"))


def set_collisions(tube: Tube) -> None:
    source = tube.source
    rates = column(source, "vnewk", 0)
    electrons = electrons_of(tube.species)
    if source.flag("ei_colls", True) and electrons and rates[tube.species.index(electrons)]:
        source.require(True, "coll_conservation")
        tube.set_collisions(
            rates, "sugama", "GX's Dougherty operator, since Tacit's does not scatter electrons on ions"
        )
    else:
        tube.set_collisions(rates, "dougherty" if source.flag("coll_conservation", True) else "lenard-bernstein")
