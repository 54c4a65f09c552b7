"""Small cases that name an input file, and ways to look at a folder."""

import itertools

FLOW = """\
solver = "lbm"
domain = {min = [0, 0, 0], max = [2, 1, 1], cell_size = 0.125}
fluid.viscosity = 0.1
reference = {velocity = 1, length = 0.5}
time.steps = 40
boundary.x_min = {type = "velocity", velocity = [0.5, 0, 0]}
boundary.x_max.type = "pressure"
body = [{name = "part", shape = "stl", file = "part.stl", translate = [0.8, 0.5, 0.5]}]
line = [{name = "across", from = [1.5, 0, 0.5], to = [1.5, 1, 0.5]}]
"""
PLASMA = """\
solver = "global"
geometry = {model = "cylinder", major_radius = 100, r_min = 10, r_max = 30}
model.gyroaverage = "none"
grid = {r_points = 10, theta_points = 8, phi_points = 4, vpar_points = 16, v_max = 6}
initial.amplitude = 0.01
profiles.file = "profiles.csv"
time = {step = 5, steps = 12}
"""
PROFILES = """\
r,density,ion_temperature,electron_temperature,safety_factor
10,1.1,1.2,1,1.3
17,1.03,1.1,1,1.4
23,0.97,0.9,1,1.6
30,0.9,0.8,1,1.7
"""
STOP = "--set=time.wall_limit=1e-6"


def octahedron(radius):
    facets = (
        f"facet normal 0 0 0\nouter loop\nvertex {x} 0 0\nvertex 0 {y} 0\nvertex 0 0 {z}\nendloop\nendfacet\n"
        for x, y, z in itertools.product([radius, -radius], repeat=3)
    )
    return f"solid\n{''.join(facets)}endsolid\n"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def write_cases(folder):
    files = {"flow.toml": FLOW, "part.stl": octahedron(0.27), "plasma.toml": PLASMA, "profiles.csv": PROFILES}
    for name, text in files.items():
        write(folder / name, text)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
