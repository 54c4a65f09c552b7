"""What pip installs, used outside the checkout. `make test-wheel` tries the wheel in a Debian 12 that has only Python,
and `make test-pip` builds from a folder and from a git URL."""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.conftest import SMALL_CASE
from tests.solvers.flux_tube.test_equilibria import NO_SURFACE
from tests.solvers.flux_tube.wout import RotatingEllipse, contents_of, variables_of
from validation.flux_tube import grid
from validation.program import ROOT, set_options

ENTER = """ip link set lo up && for folder in dev proc sys; do mount --rbind /$folder "$0/$folder"; done &&
exec chroot "$0" env --chdir=/work "$@" """
TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n"
SCRIPT = """
import importlib.resources, numpy, tacit_sim
run = tacit_sim.run("small.toml", "script.out", {"output.fields_every": 0.05, "lattice.velocity": 0.05}, ranks=2)
assert run.summary["performance"]["ranks"] == 2 and run.fields().pressure.shape == (16, 32)
run.plot()["fields"].savefig("fields.png")
assert numpy.allclose(tacit_sim.tridiagonal.solve(1, 4, 1, [6, 12, 14]), [1, 2, 3])
assert importlib.resources.files("tacit_sim").joinpath("py.typed").is_file()
"""


def only_for(way):
    return pytest.mark.skipif(way not in os.environ.get("TACIT_INSTALLS", ""), reason="see this file's first lines")


@dataclass
class Installation:
    """`work` is the working directory. Its environment, which has nothing but a PATH, is not activated."""

    work: Path
    enter: list

    def __call__(self, program, *arguments, status=0, variables=()):
        command = [*self.enter, "env", "-i", "PATH=/usr/bin:/bin", *variables, f"venv/bin/{program}", *arguments]
        done = subprocess.run(command, cwd=self.work, capture_output=True, text=True, timeout=900)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def summary(self, folder):
        return json.loads((self.work / folder / "summary.json").read_text())


def wheel():
    return next((ROOT / "build/dist").glob("*.whl"))


def in_bare_root(root):
    subprocess.run(["mmdebstrap", "--variant=apt", "--include=python3-venv", "bookworm", root], check=True)
    subprocess.run([sys.executable, "-m", "pip", "download", "-q", "--dest", root / "work/wheels", wheel()], check=True)
    installation = Installation(root / "work", ["unshare", "--mount", "--net", "sh", "-c", ENTER, root])
    subprocess.run([*installation.enter, "python3", "-m", "venv", "venv"], check=True)
    installation("pip", "install", "--no-compile", "--no-index", "--find-links=wheels", "tacit-sim")
    return installation


def from_source(work, source):
    subprocess.run([sys.executable, "-m", "venv", work / "venv"], check=True)
    subprocess.run([work / "venv/bin/pip", "install", "-q", "--no-compile", source], check=True)
    return Installation(work, [])


@pytest.fixture(scope="module", params=[pytest.param(way, marks=only_for(way)) for way in ("wheel", "folder", "git")])
def installed(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    sources = {"folder": ROOT, "git": f"git+{ROOT.as_uri()}"}
    installation = from_source(folder, sources[request.param]) if request.param in sources else in_bare_root(folder)
    (installation.work / "small.toml").write_text(SMALL_CASE)
    yield installation
    shutil.rmtree(folder)


@pytest.mark.parametrize(
    ("example", "settings"),
    [("cylinder", {"time.end": 0.5}), ("cyclone-linear", {"linear.ky": [0.3]}), ("global-gam", {"time.steps": 20})],
)
def test_an_example_of_each_solver_runs(installed, example, settings):
    installed("tacit", "init", example)
    installed("tacit", "run", f"{example}.toml", "--threads=1", *set_options(settings))
    assert installed.summary(f"{example}.out")["status"] == "finished"
    assert (installed.work / f"{example}.out/report.html").exists()


def test_two_ranks_give_the_bits_of_one(installed):
    alone = installed("tacit", "run", "small.toml", "--output=one", "--quiet")
    together = installed("tacit-mpirun", "-n", "2", "venv/bin/tacit", "run", "small.toml", "--output=two", "--quiet")
    assert alone.stderr == together.stderr == ""
    assert installed.summary("two")["performance"]["ranks"] == 2
    assert installed.summary("two")["state_hash"] == installed.summary("one")["state_hash"]


def test_the_package_runs_draws_solves_and_films(installed):
    installed("python", "-c", SCRIPT)
    installed("tacit", "movie", "script.out")
    assert (installed.work / "script.out/velocity.mp4").stat().st_size > 1000


def test_assimp_is_loaded(installed):
    (installed.work / "corner.obj.gz").write_bytes(gzip.compress(TETRAHEDRON.encode()))
    installed("tacit", "init", "stl-sphere")
    body = [{"name": "sphere", "file": "corner.obj.gz"}]
    assert "4 triangles" in installed("tacit", "check", "stl-sphere.toml", *set_options({"body": body})).stdout


@pytest.mark.parametrize("compression", ["tiff_lzw", "tiff_adobe_deflate"])
def test_libtiff_is_loaded(installed, compression):
    Image.fromarray(np.pad(np.ones((3, 5), np.uint8), 4)).save(installed.work / "dot.tif", compression=compression)
    body = [{"name": "dot", "file": "dot.tif", "voxel_size": 0.0625}]
    installed("tacit", "run", "small.toml", "--output", compression, *set_options({"body": body}))
    assert installed.summary(compression)["performance"]["points"] == 32 * 16 - 15


@pytest.mark.parametrize("kind", ["NETCDF3_64BIT_OFFSET", "NETCDF4"])
def test_netcdf_is_loaded(installed, tmp_path, kind):
    (installed.work / "wout.nc").write_bytes(contents_of(variables_of(RotatingEllipse()), tmp_path, kind))
    (installed.work / "vmec.toml").write_text(NO_SURFACE)
    settings = {"geometry.model": "vmec", "geometry.file": "wout.nc", "geometry.surface": 0.5, "linear.ky": [0.3]}
    installed(
        "tacit", "run", "vmec.toml", "--output", kind, *set_options(settings | grid(1, 32, 8, 6)), "--set=time.steps=2"
    )
    assert installed.summary(kind)["steps"] == 2


@pytest.mark.parametrize("installed", [pytest.param("wheel", marks=only_for("wheel"))], indirect=True)
def test_the_wheel_is_not_misled_by_a_cluster(installed):
    job = ["SLURM_PROCID=0", "SLURM_JOBID=1", "OMPI_MCA_pml=ucx", "OPAL_PREFIX=/opt/mpi"]
    installed("tacit", "run", "small.toml", "--output=job", variables=job)
    assert "use tacit-mpirun" in installed("tacit", "info", variables=["PMI_SIZE=2"], status=1).stderr


@only_for("wheel")
def test_the_wheel_has_notices_and_nothing_under_the_gpl():
    with zipfile.ZipFile(wheel()) as archive:
        names = archive.namelist()
        notices = archive.read(next(name for name in names if name.endswith("/NOTICES.txt"))).decode()
    packages = re.findall(r"^(\S+) +\S+=\S+ +(.*)", notices.partition("LICENCE\n")[2], re.MULTILINE)
    assert all(any(name.endswith(f"/{package}/copyright") for name in names) for package, _ in packages)
    assert [package for package, licence in packages if re.search(r"\bGPL(?!.*exception)", licence)] == []
    covered = subprocess.check_output(["dpkg-query", "--listfiles", *(package for package, _ in packages)], text=True)
    added = [re.sub(r"-[0-9a-f]{8}(?=\.)", "", Path(name).name) for name in names if ".libs/lib" in name]
    assert len(added) > 20
    assert [library for library in added if f"/{library}\n" not in covered] == []


def test_a_source_build_names_all_that_it_lacks(tmp_path):
    options = ["-DTACIT_CUDA=OFF", *(f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("MPI", "HDF5", "fmt"))]
    environment = os.environ | {"PKG_CONFIG_LIBDIR": str(tmp_path), "PKG_CONFIG_PATH": ""}
    done = subprocess.run(
        ["cmake", "-S", ROOT, "-B", tmp_path, *options], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 1
    lacking = done.stderr.partition("Tacit cannot be built without:")[2]
    assert all(word in lacking for word in ("MPI 3.1", "libhdf5-openmpi-dev", "libfmt-dev", "muparser", "netCDF"))
    assert "Eigen" not in lacking
