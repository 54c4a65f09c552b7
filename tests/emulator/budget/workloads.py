"""The cases that are metered, and how each figure of limits.toml is taken from them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from tests.emulator.budget.machine_code import Code
from tests.emulator.budget.metering import Case, Kernel, Step
from validation.program import EXAMPLES, ROOT

SAMPLE = 150_000
HEAVY = 0.02  # of a step's bytes through L2


def cavity(precision: str, **more: object) -> Case:
    """The benchmark's rows, but fewer of them. L2 is made smaller too, so that it holds as little of the lattice."""
    settings = {"domain.max": [192, 48, 32], "execution.precision": precision}
    return Case(EXAMPLES / "speed-lbm.toml", settings | more, l2_bytes=1 << 20)


def heated_cavity(more: Mapping[str, object]) -> Case:
    """Its temperature takes two steps after every eight of the flow."""
    settings = {"domain.max": [192, 24, 24], "execution.precision": "f32", "fluid.conductivity": 0.01}
    return Case(
        EXAMPLES / "speed-lbm.toml", {**settings, "boundary.x_min.temperature": 1, **more}, l2_bytes=1 << 18, period=8
    )


# It sweeps a tenth of the cavity.
ROTOR = {
    "name": "rotor",
    "shape": "box",
    "min": [66, 15.2, 7.2],
    "max": [126, 32.8, 24.8],
    "angular_velocity": [4e-3, 0, 0],
}
COLLIDING_IONS = [{"name": "ion", "density_gradient": 2.2, "temperature_gradient": 6.9, "collision_frequency": 0.01}]
ROTATION = {"rotation.shear": 0.1, "rotation.parallel_shear": 0.8}
LINEAR_GRID = {"grid.turns": 3, "grid.z_points": 96, "grid.vpar_points": 64, "grid.mu_points": 16}

CASES = {
    "flow f32": cavity("f32"),
    "flow f16": cavity("f16"),
    "flow with a rotor": cavity("f32", body=[ROTOR]),
    "turbulent channel": Case(
        ROOT / "validation/cases/turbulent-channel.toml", {"output.mean_fields": False}, l2_bytes=1 << 20
    ),
    "heat": heated_cavity({}),
    "buoyancy": heated_cavity({"fluid.expansion": 1e-3, "fluid.acceleration": [0, -1e-3, 0]}),
    "porous flow": Case(EXAMPLES / "packed-bed.toml", {"execution.precision": "f32"}, SAMPLE),
    "refined flow": Case(ROOT / "tests/cases/refined-ball.toml", {"execution.precision": "f32"}, SAMPLE),
    "collisions": Case(EXAMPLES / "cyclone-linear.toml", {"species": COLLIDING_IONS, **LINEAR_GRID}, SAMPLE),
    "collisions between species": Case(
        EXAMPLES / "ballooning.toml", {"collisions.frequency": 3, "linear.ky": [0.1, 0.2, 0.3], **LINEAR_GRID}, SAMPLE
    ),
    "turbulence": Case(EXAMPLES / "cyclone-turbulence.toml", {"execution.precision": "f64"}, SAMPLE),
    "sheared turbulence": Case(
        EXAMPLES / "cyclone-turbulence.toml", {"execution.precision": "f64", **ROTATION}, SAMPLE
    ),
    # A sample traces only some characteristics, and with the example's step they would seem to cross the others.
    "global": Case(EXAMPLES / "global-cyclone.toml", {"time.step": "0.02*R0"}, SAMPLE),
}

SEARCHED_CASES = [Case(path) for path in sorted(ROOT.glob("tests/cases/awkward-*.toml"))]
SEARCHED_CASES += [Case(ROOT / "tests/cases/awkward-flux-tube.toml", {"rotation.shear": 30})]  # every step remaps
SEARCHED_STEPS = 2  # the flow solver's odd and even steps differ


@dataclass(frozen=True)
class Row:
    """A line of limits.toml."""

    work: str
    figure: str
    limit: float
    goal: float
    kernel: str = ""  # a regular expression for the start of the names; the worst of these kernels counts
    per: int = 1  # cells or rows of a thread

    def allows(self, value: float, bound: float) -> bool:
        return value >= bound if self.figure == "heavy_threads" else value <= bound

    def matches(self, names: list[str]) -> list[str]:
        found = [name for name in names if re.match(self.kernel, name)]
        if not found:
            raise SystemExit(f"limits.toml: no kernel of {self.work} matches '{self.kernel}'; give its present name")
        return found


FIGURES = {
    "launches": "launches a step",
    "l2_bytes": "B through L2, a point and step",
    "dram_bytes": "B through DRAM, a point and step",
    "chain": "longest chain in global memory",
    "heavy_threads": "fewest threads of a heavy kernel",
    "heavy_sectors": "most sectors of one, over the ideal",
    "registers": "registers",
    "instructions": "instructions, a cell or row",
}


def heavy_kernels(step: Step) -> list[Kernel]:
    """Without cuFFT, whose threads and requests are not known."""
    traffic = sum(kernel.l2_bytes for kernel in step.kernels)
    return [kernel for kernel in step.kernels if kernel.requests > 0 and kernel.l2_bytes > HEAVY * traffic]


def counted(row: Row, steps: Mapping[str, Step], codes: Mapping[str, Code]) -> tuple[float, str] | None:
    """The figure and the kernel that sets it, if one does. None stands for machine code that is not there."""
    if row.figure in ("registers", "instructions"):
        if not codes:
            return None
        return max((getattr(codes[name], row.figure) / row.per, name) for name in row.matches(list(codes)))
    step = steps[row.work]
    if row.figure == "heavy_threads":
        return min((kernel.working_threads / kernel.launches, kernel.name) for kernel in heavy_kernels(step))
    if row.figure == "heavy_sectors":
        return max((kernel.sectors / kernel.ideal_sectors, kernel.name) for kernel in heavy_kernels(step))
    if row.figure == "chain":
        chains = {kernel.name: kernel.global_chain for kernel in step.kernels}
        return max((chains[name], name) for name in row.matches(list(chains)))
    total = sum(getattr(kernel, row.figure) for kernel in step.kernels)
    return total / (1 if row.figure == "launches" else step.points), ""
