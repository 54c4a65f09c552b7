import itertools
import subprocess

import pytest

from validation.program import PROGRAM, environment, launcher, set_options
from validation.runner import Run

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}  # tests/gpu has the tests for it
SMALL_CASE = """\
solver = "lbm"

[domain]
min = [0, 0]
max = [2, 1]
cell_size = 0.0625

[fluid]
viscosity = 0.05

[reference]
velocity = 1
length = 1

[boundary.y_max]
velocity = [1, 0]

[[body]]
name = "post"
shape = "cylinder"
center = [1, 0.5]
radius = 0.2

[[probe]]
name = "wake"
at = [1.5, 0.5]

[time]
steps = 40
"""


@pytest.fixture
def small_case(tmp_path):
    path = tmp_path / "small.toml"
    path.write_text(SMALL_CASE)
    return path


@pytest.fixture
def tacit(tmp_path):
    """Runs the program in the test's folder, and checks its exit status."""

    def call(*args, ranks=1, status=0, program=PROGRAM, env=None):
        command = [*launcher(ranks), program, *map(str, args)]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment() | NO_GPU | (env or {}), capture_output=True, text=True, timeout=300
        )
        assert done.returncode == status, done.stderr
        return done

    return call


@pytest.fixture(scope="session")
def open_mpi():
    if "Open MPI" not in subprocess.check_output([PROGRAM, "info"], env=environment() | NO_GPU, text=True):
        pytest.skip("needs Open MPI")


@pytest.fixture
def run(tacit, tmp_path):
    """Runs a case, given as a path or as text, in a new folder."""
    numbers = itertools.count()

    def call(case, settings=None, options=(), threads=1, **how):
        name = f"run{next(numbers)}"
        if isinstance(case, str):
            (tmp_path / f"{name}.toml").write_text(case)
            case = f"{name}.toml"
        tacit("run", case, "--output", name, "--threads", threads, *options, *set_options(settings or {}), **how)
        return Run(tmp_path / name)

    return call
