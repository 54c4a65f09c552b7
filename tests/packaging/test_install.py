"""What `cmake --install` leaves, used from outside the checkout."""

import json
import os
import platform
import subprocess
from pathlib import Path

import pytest

from validation.collectives import read_report, variables
from validation.program import PROGRAM, ROOT, environment, launcher

OUTSIDE = Path(__file__).parent / "outside"
LIBRARIES = ["tridiagonal", "collectives"]


def call(*command: object, status: int = 0, **env: str) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(list(map(str, command)), env=environment() | env, capture_output=True, text=True, timeout=600)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Moved after the installation, as a tarball would be."""
    folder = tmp_path_factory.mktemp("install")
    call("cmake", "--install", PROGRAM.parents[1], "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def configure_outside(prefix: Path, build: Path, libraries: str, status: int = 0) -> str:
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DLIBRARIES={libraries}"]
    return call("cmake", "-GNinja", "-S", OUTSIDE, "-B", build, *options, status=status).stderr


def try_out(library: str, program: Path) -> None:
    if library == "tridiagonal":
        assert call(program).stdout == "1 2 3\n"
    else:
        done = call(*launcher(2), program, **variables({"report": 1, "warmup": 0}))
        assert done.stdout == "3\n"
        assert read_report(done.stderr)["allreduce"]["accelerated"] == 2


def test_the_schema_of_cases_is_installed(prefix: Path) -> None:
    assert (prefix / "share/tacit/case.schema.json").read_text() == call(prefix / "bin/tacit", "schema").stdout


@pytest.mark.parametrize("example", ["cylinder", "cyclone-linear", "global-gam"])
def test_the_program_runs_an_example_of_each_solver(prefix: Path, tmp_path: Path, example: str) -> None:
    call(prefix / "bin/tacit", "init", example, tmp_path)
    call(prefix / "bin/tacit", "run", tmp_path / f"{example}.toml", "--set=time.steps=2", "--output", tmp_path / "out")
    assert json.loads((tmp_path / "out/summary.json").read_text())["steps"] == 2
    assert (tmp_path / "out/report.html").exists()


def test_cmake_finds_the_libraries(prefix: Path, tmp_path: Path) -> None:
    configure_outside(prefix, tmp_path, ";".join(LIBRARIES))
    call("cmake", "--build", tmp_path)
    for library in LIBRARIES:
        try_out(library, tmp_path / library)


@pytest.mark.parametrize(("library", "compiler"), list(zip(LIBRARIES, ["cc", "mpicc"], strict=True)))
def test_pkg_config_finds_the_libraries(prefix: Path, tmp_path: Path, library: str, compiler: str) -> None:
    folder = next(prefix.rglob("pkgconfig"))
    flags = call("pkg-config", "--cflags", "--libs", f"tacit-{library}", PKG_CONFIG_PATH=str(folder)).stdout.split()
    call(compiler, OUTSIDE / f"{library}.c", *flags, f"-Wl,-rpath,{folder.parent}", "-o", tmp_path / library)
    try_out(library, tmp_path / library)


def configure_alone(library: str, build: Path) -> None:
    absent = ["HDF5", "fmt", "PkgConfig", *(["MPI"] if library == "tridiagonal" else [])]
    options = [f"-DTACIT_ONLY={library}", "-DTACIT_CUDA=OFF", "-DCMAKE_BUILD_TYPE=None"]
    options += [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in absent]
    call("cmake", "-GNinja", "-S", ROOT, "-B", build, *options)


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_library_needs_none_of_the_programs_dependencies(tmp_path: Path, library: str) -> None:
    configure_alone(library, tmp_path)
    assert f"libtacit_{library}.so" in call("ninja", "-C", tmp_path, "-n").stdout


@pytest.mark.skipif("TACIT_BUILD_ALONE" not in os.environ, reason="slow: `make test-install` runs it")
@pytest.mark.parametrize(("library", "other"), [LIBRARIES, LIBRARIES[::-1]])
def test_a_library_is_built_and_installed_alone(tmp_path: Path, library: str, other: str) -> None:
    configure_alone(library, tmp_path / "build")
    call("cmake", "--build", tmp_path / "build")
    call("cmake", "--install", tmp_path / "build", "--prefix", tmp_path / "prefix")

    assert f"no library called {other}" in configure_outside(tmp_path / "prefix", tmp_path / "outside", other, status=1)
    configure_outside(tmp_path / "prefix", tmp_path / "outside", library)
    call("cmake", "--build", tmp_path / "outside")
    try_out(library, tmp_path / "outside" / library)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the check is for x86-64")
def test_an_older_processor_gets_a_message(prefix: Path) -> None:
    if "avx" not in call(PROGRAM, "info").stdout.lower():
        pytest.skip("this build is for older processors")
    errors = call("qemu-x86_64", "-cpu", "Nehalem", prefix / "bin/tacit", "info", status=1).stderr
    assert "needs a processor with AVX," in errors
