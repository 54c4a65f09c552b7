"""What stella and GX have inherited from GS2."""

import math

import numpy as np

from tacit_sim.pyro.imports.source import Source
from tacit_sim.pyro.imports.tube import Tube

SPECIES_NAMES = ("z", "mass", "dens", "temp", "fprim", "tprim")
AVERAGING_OPTIONS = ("field-line-average-term", "iphi00=2")
SHIELDING_OPTIONS = ("default", "no-field-line-average-term", "iphi00=0", "iphi00=1")


def add_species(tube: Tube) -> list[str]:
    """Returns their types."""
    source = tube.source
    groups = [f"species_parameters_{n + 1}" for n in range(source.count("nspec", 2))]
    source.drop_groups(" ".join(f"species_parameters_{n}" for n in range(len(groups) + 1, 100)))
    for group in groups:
        tube.add_species([f"{group}.{name}" for name in SPECIES_NAMES], (1, 1, 1, 1, None, None))
    source.require(1, "bess_fac")
    return [source.choice(f"{group}.type", "default", "ion", "electron", "e") for group in groups]


def set_range(tube: Tube, angles_key: str, turns: int) -> int:
    """Returns the number of kx. Their range is that of theta0, or else that of akx at the first ky."""
    source, shear = tube.source, tube.surface.geometry["shear"]
    is_even = source.choice("kyspacing_option", "default", "linear", "exponential") != "exponential"
    least, most = (source.number(key, 0) if is_even else source.positive(key) for key in ("aky_min", "aky_max"))
    ky = (np.linspace if is_even else np.geomspace)(least, most, source.count("naky", 1)).tolist()
    count = source.count(angles_key, 1)
    theta0, kx = (
        np.linspace(source.number(f"{n}_min", 0), source.number(f"{n}_max", 0), count) for n in ("theta0", "akx")
    )
    if shear and ky[0] and kx.any():
        source.refuse(
            "akx_min", "gives the ky different ballooning angles; give theta0_min and theta0_max in its place"
        )
    tube.set_modes(ky, theta0.tolist(), kx.tolist(), turns)
    return count


def set_box(
    tube: Tube, size: tuple[int, int], multiple: float, is_nonlinear: bool, is_sheared: bool, turns: int
) -> None:
    """`size` counts the kx and the ky, and a `multiple` of 0 or less is the codes' default."""
    source, (kx_modes, ky_modes) = tube.source, size
    y0 = source.number("y0")
    if not y0:
        source.refuse("y0", "leaves the box no length; give 1/ky_min")
    ky_min = -y0 if y0 < 0 else 1 / y0
    x0 = source.number("x0", 0)
    if is_nonlinear:
        if turns != 1:
            source.refuse("nperiod", "makes the tube longer than a turn; set it to 1, and grid.turns in the case")
        if multiple <= 0:
            multiple = max(1, round(2 * math.pi * abs(tube.surface.geometry["shear"])))
        tube.set_box(ky_min, ky_modes, kx_modes, multiple, 1 / x0 if x0 > 0 else ky_min)
        return
    if kx_modes > 1 and not is_sheared:
        source.fail(
            f"the linear box has {kx_modes} kx, and so several modes for each ky; "
            "give one kx, and list the ballooning angles by linear.kx in the case"
        )
    if ky_modes < 2:
        source.fail("the linear box has no ky above 0; give it more")
    tube.set_modes([ky_min * n for n in range(1, ky_modes)], turns=turns)


def dealiased(source: Source, kx_key: str, ky_key: str) -> tuple[int, int]:
    """The numbers of kx and ky, from their own keys or from the points in real space."""
    kx_modes, ky_modes = int(source.number(kx_key, 0)), int(source.number(ky_key, 0))
    source.ignore("nx ny")
    return kx_modes or 2 * ((source.count("nx") - 1) // 3) + 1, ky_modes or (source.count("ny") - 1) // 3 + 1


def set_flow_shear(tube: Tube, perpendicular: float, parallel: float, kx_modes: int) -> None:
    """These codes' g_exb is +(r/q) dΩ/dr, and moves a mode from one kx of the grid to the next."""
    if perpendicular and kx_modes == 1:
        tube.source.notes.append(f"With one kx, {tube.source.code} has no E×B shear, and so the case has none.")
    tube.set_rotation(-perpendicular if kx_modes > 1 else 0, -parallel)


def require_boundary(tube: Tube, key: str, default: str, is_nonlinear: bool) -> None:
    """In Tacit, a tube with shear is linked by twist and shift, and one without is periodic."""
    periodic = ("periodic", "self-periodic", "kperiod=1", "forced periodic")
    open_ends = () if is_nonlinear else ("default", "zero", "unconnected")
    allowed = ("linked", *open_ends) if tube.surface.twist else ("linked", *periodic)
    if str(tube.source.value(key, default)).lower() not in allowed:
        tube.source.refuse(key, "is not how Tacit joins the ends of this tube; use 'linked'")
