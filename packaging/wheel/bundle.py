"""Makes a wheel that was built with TACIT_BUNDLE=ON fit for other machines. auditwheel adds the libraries that its
files are linked with. This adds what auditwheel cannot see: Open MPI's launcher and plug-ins, and the licences."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from tests.gpu.check.bundle import OPEN_MPI_PLACES, OPEN_MPI_SETTINGS, libraries_of, open_mpi

HERE = Path(__file__).parent
LICENCES = tomllib.loads((HERE / "licences.toml").read_text())
# Whatever a cluster's modules have set, and also within a batch job, there is neither a network's plug-in nor a daemon.
ONE_MACHINE = OPEN_MPI_SETTINGS | {"OMPI_MCA_pml": "ob1", "OMPI_MCA_ess_singleton_isolated": "1"}
PREFACE = """\
Tacit's program comes with the libraries below, as Debian built them. Only their names and search paths are changed.
The folder of each package has its copyright notice, and common-licenses/ has the licences that those refer to.

Each shared library is a file of its own in tacit_sim/lib or tacit_sim.libs, which you may replace with another build.
`apt-get source SOURCE=VERSION` gives its source code, and Debian's snapshot archive keeps every version.

This software is based in part on the work of the Independent JPEG Group, and includes software developed by Computing
Services at Carnegie Mellon University. If `tacit info` lists GPU architectures, the program holds NVIDIA's CUDA
runtime, under the terms of the CUDA Toolkit's licence.

"""


def call(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)


def add_open_mpi(package: Path) -> list[Path]:
    """Returns the files that it took. tacit_sim/program.py reads the environment in which they work."""
    files = open_mpi()
    for name, original in files.items():
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(original, package / name)
    (package / "share/environment.json").write_text(json.dumps({"places": OPEN_MPI_PLACES, "settings": ONE_MACHINE}))
    return list(files.values())


def replace_jbig(tiff: Path) -> None:
    for soname in re.findall(r"^libjbig\S+", call("patchelf", "--print-needed", tiff), re.MULTILINE):
        stand_in = tiff.with_name("libno_jbig.so")
        call("cc", "-shared", "-fPIC", "-s", HERE / "no_jbig.c", "-o", stand_in)
        call("patchelf", "--replace-needed", soname, stand_in.name, tiff)
        call("patchelf", "--set-rpath", "$ORIGIN", tiff)


def debian_package_of(file: Path) -> str:
    """dpkg may know a file of /usr/lib as one of /lib."""
    names = [str(file.resolve()), str(file.resolve()).removeprefix("/usr")]
    owners = subprocess.run(["dpkg-query", "--search", *names], capture_output=True, text=True).stdout
    if not owners:
        sys.exit(f"{file} is not from a Debian package, so its licence is unknown. Build with Debian's libraries.")
    return owners.partition(": ")[0]


def originals_of(package: Path) -> list[Path]:
    """The system's libraries that the package holds or is linked with."""
    code = [path for path in [*package.glob("bin/*"), *package.glob("lib/**/*")] if path.is_file()]
    linked = [path for path in libraries_of(code).values() if not path.is_relative_to(package)]
    loaded_on_demand = [
        Path(call("cc", f"-print-file-name={path.name}").strip()) for path in package.glob("lib/*.so.*")
    ]
    return linked + loaded_on_demand


def add_notices(folder: Path, files: list[Path]) -> None:
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    rows = [("PACKAGE", "SOURCE=VERSION", "LICENCE")]
    for package in sorted({*map(debian_package_of, files), *LICENCES["headers"]}):
        name, source, version = call(
            "dpkg-query", "-Wf", "${Package} ${source:Package} ${source:Version}", package
        ).split()
        licence = LICENCES["headers"].get(name) or LICENCES["libraries"].get(source)
        if not licence:
            sys.exit(
                f"Read /usr/share/doc/{name}/copyright, and if a wheel may hold it, add {source} to licences.toml."
            )
        (folder / name).mkdir()
        shutil.copy(f"/usr/share/doc/{name}/copyright", folder / name)
        rows.append((name, f"{source}={version}", licence))
    (folder / "NOTICES.txt").write_text(PREFACE + "".join("{:<28}{:<52}{}\n".format(*row) for row in rows))


def bundle(wheel: Path, output: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        call("wheel", "unpack", wheel, "--dest", scratch)
        (tree,) = Path(scratch).iterdir()
        (metadata,) = tree.glob("*.dist-info")
        package = tree / "tacit_sim"
        taken = add_open_mpi(package)
        replace_jbig(next(package.glob("lib/libtiff.so*")))
        add_notices(metadata / "licenses", taken + originals_of(package))
        call("wheel", "pack", tree, "--dest-dir", scratch)
        call("auditwheel", "repair", Path(scratch, wheel.name), "--wheel-dir", output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("output", type=Path, help="the folder for the finished wheel")
    bundle(**vars(parser.parse_args()))
