"""Packs the programs of the check, with their libraries and Open MPI, for a machine that has none of them."""

import argparse
import re
import subprocess
import sys
import tarfile
from collections.abc import Iterable
from pathlib import Path

from validation.program import ROOT

ARCHIVE = "programs.tar.gz"
MOST_BYTES = 48 << 20  # with the checkout, less than 64 MiB
STAND_INS = {
    "tacit": "tacit_emulated",
    "tridiagonal_gpu_tests": "tridiagonal_tests",
    "tridiagonal_gpu_bench": "tridiagonal_emulated_bench",
}
# The C and C++ libraries must match the other machine's loader, and NVIDIA's are too large.
NOT_PACKED = re.compile(r"lib(c|m|mvec|dl|rt|pthread|resolv|util|stdc\+\+|gcc_s|cuda|cufft|cusparse|nvJitLink)\.so")
# Ranks on one machine need no plug-in for a network adapter, a batch system or OpenSHMEM.
NEEDLESS_PLUGIN = re.compile(r"_(mtl|spml|scoll|sshmem|memheap|atomic)_|_(ucx|uct|ofi|openib|slurm|flux|netlink)\.so")
# The variables by which the packed Open MPI finds its files, and keeps to one machine. The Python wheel has them too.
OPEN_MPI_PLACES = {
    "OPAL_PREFIX": "",
    "OPAL_SYSCONFDIR": "etc",
    "OPAL_PKGLIBDIR": "lib/openmpi",
    "OPAL_PKGDATADIR": "share/openmpi",
    "PMIX_MCA_mca_base_component_path": "lib/pmix",
    "PMIX_PKGDATADIR": "share/pmix",
    "HWLOC_PLUGINS_PATH": "lib/hwloc",
}
OPEN_MPI_SETTINGS = {
    "OMPI_MCA_plm": "isolated",  # there may be no ssh
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",  # containers forbid it
}


def libraries_of(files: Iterable[Path]) -> dict[str, Path]:
    listing = subprocess.check_output(["ldd", *files], text=True)
    found = {name: path for name, path in re.findall(r"^\t(\S+) => (\S+)", listing, re.M) if not NOT_PACKED.match(name)}
    if missing := [name for name, path in found.items() if path == "not"]:
        sys.exit(f"The loader does not find {', '.join(missing)}.")
    return {name: Path(path) for name, path in found.items()}


def open_mpi() -> dict[str, Path]:
    """Its launcher, plug-ins and messages, by their places in the bundle."""
    listing = subprocess.check_output(["ompi_info", "--path", "all", "--parsable"], text=True)
    folders = {name: Path(path) for name, path in re.findall(r"^path:(\w+):(.*)", listing, re.M)}
    plugins = [path for path in folders["pkglibdir"].glob("mca_*.so") if not NEEDLESS_PLUGIN.search(path.name)]
    files = {"bin/mpiexec": folders["bindir"] / "orterun"}
    if not files["bin/mpiexec"].exists():
        sys.exit(f"A bundle needs Open MPI 4, and {folders['bindir']} has no orterun.")
    files |= {f"lib/openmpi/{path.name}": path for path in plugins}
    files |= {f"share/openmpi/{path.name}": path for path in folders["pkgdatadir"].glob("help-*.txt")}
    for name, library in libraries_of(path for path in plugins if "_pmix_" in path.name).items():
        if name.startswith("libpmix."):
            beside = library.resolve().parent
            files |= {f"lib/pmix/{path.name}": path for path in beside.glob("pmix/*.so")}
            files |= {f"share/pmix/{path.name}": path for path in beside.parent.glob("share/pmix/help-*.txt")}
    return files


def pack(programs: Path, bundle: Path, emulated: bool) -> None:
    files = {f"bin/{name}": programs / (stand_in if emulated else name) for name, stand_in in STAND_INS.items()}
    if missing := [str(path) for path in files.values() if not path.exists()]:
        sys.exit(f"Build these first: {', '.join(missing)}")
    files |= open_mpi()
    code = [path for name, path in files.items() if not name.startswith("share/")]
    files |= {f"lib/{name}": path for name, path in libraries_of(code).items()}

    # As one archive, the files keep their modes however they travel.
    bundle.mkdir(parents=True, exist_ok=True)
    with tarfile.open(bundle / ARCHIVE, "w:gz", compresslevel=1, dereference=True) as archive:
        for name, path in sorted(files.items()):
            archive.add(path, name)
    size = (bundle / ARCHIVE).stat().st_size
    print(f"{bundle / ARCHIVE} has {len(files)} files in {size / 2**20:.1f} MiB.")
    if size > MOST_BYTES:
        sys.exit(f"That is more than the {MOST_BYTES >> 20} MiB that a bundle may take.")


def unpack(bundle: Path, folder: Path) -> dict[str, str]:
    """Returns the environment in which the programs use what came with them, and nothing of another MPI."""
    with tarfile.open(bundle / ARCHIVE) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # type: ignore[attr-defined, unused-ignore]
        archive.extractall(folder)
    # PMIx crashes without a home.
    places = {"MPIEXEC": "bin/mpiexec", "HOME": "", "LD_LIBRARY_PATH": "lib"} | OPEN_MPI_PLACES
    return {name: str(folder / place) for name, place in places.items()} | OPEN_MPI_SETTINGS


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="scripts/gpu-bundle", description=__doc__)
    parser.add_argument("programs", type=Path, help="the bin folder of a build")
    parser.add_argument("bundle", type=Path, nargs="?", default=ROOT / "build/gpu-bundle", help="the folder to write")
    parser.add_argument("--emulated", action="store_true", help="pack the emulator's programs, for a rehearsal")
    pack(**vars(parser.parse_args()))
