"""Cases that take a few hundredths of a second."""

import tomllib

from tests.conftest import SMALL_CASE

CAVITY = tomllib.loads(SMALL_CASE)

BALL = {
    "solver": "lbm",
    "domain": {"min": [-1, 0, 0.5], "max": [1, 1.5, 1.5], "cell_size": 0.0625},
    "fluid": {"viscosity": 0.05},
    "reference": {"velocity": 1, "length": 1},
    "boundary": {"y_max": {"velocity": [1, 0, 0.5]}},
    "initial": {"velocity": ["0.1 * x", "0.2 * y", "-0.3 * z"]},
    "body": [{"name": "ball", "shape": "sphere", "center": [0, 0.75, 1], "radius": 0.1}],
    "slice": [
        {"name": "through", "normal": "y", "at": 0.77, "every": 0.005},
        {"name": "through_1", "normal": "X", "at": -0.95},
    ],
    "line": [{"name": "slant", "from": [-0.9, 0.1, 0.6], "to": [0.3, 0.1, 1.1], "points": 14}],
    "lattice": {"velocity": 0.05},
    "time": {"steps": 4},
    "output": {"fields_every": 0.00625},
    "checkpoint": {"at_end": False},
}

REFINED_BALL = BALL | {"refine": [{"level": 2, "body": "ball", "distance": 0.03}]}
