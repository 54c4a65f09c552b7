import copy
import tomllib
from pathlib import Path

import pytest
import tomli_w
from pyrokinetics import Pyro

# No two numbers are alike, and the surface is symmetric, as it must be for stella and GX.
SHAPED = tomllib.loads("""
solver = "flux-tube"
constants = {aspect_ratio = 2.5}
fields = {beta = 0.004, compression = true}
linear = {ky = [0.35]}
collisions = {model = "sugama", frequency = 0.2}

[geometry]
model = "miller"
safety_factor = 1.8
shear = 0.9
inverse_aspect_ratio = 0.22
elongation = 1.5
elongation_shear = 0.15
triangularity = 0.3
triangularity_shear = 0.25
shift = -0.12
pressure_gradient = -0.03

[[species]]
name = "ion"
charge = 1
mass = 1
density = 0.76
temperature = 1.3
density_gradient = 2.5
temperature_gradient = 7

[[species]]
name = "carbon"
charge = 6
mass = 6
density = 0.04
temperature = 1.2
density_gradient = 1.25
temperature_gradient = 6

[[species]]
name = "electron"
charge = -1
mass = 2.7244e-4
density = 1
temperature = 1
density_gradient = 2.2
temperature_gradient = 5
""")


def changed(case, **tables):
    """A table of None is removed."""
    case = copy.deepcopy(case)
    for name, keys in tables.items():
        case[name] = case.get(name, {}) | keys if isinstance(keys, dict) else keys
    return {name: table for name, table in case.items() if table is not None}


def loaded(case, name="case.toml"):
    Path(name).write_text(tomli_w.dumps(case))
    return Pyro(gk_file=name)


def written(pyro, name="written.toml"):
    pyro.write_gk_file(name, gk_code="Tacit")
    return tomllib.loads(Path(name).read_text())


def physics(case):
    """The case's keys by their dotted paths, without names and what only says how to run it."""
    tables = {name: keys for name, keys in case.items() if name not in ("solver", "constants", "time", "species")}
    tables |= {f"species.{one['mass']:.6g}": one for one in case["species"]}
    return {f"{name}.{key}": value for name, keys in tables.items() for key, value in keys.items() if key != "name"}


def same_physics(case, rel=1e-9):
    items = physics(case).items()
    return {key: value if isinstance(value, str | bool) else pytest.approx(value, rel=rel) for key, value in items}
