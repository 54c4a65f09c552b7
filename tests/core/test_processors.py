"""Code that depends on the processor, built for others than this one and run under QEMU."""

import platform
import re
import subprocess
from pathlib import Path

import pytest

from validation.program import ROOT

CHECK = ROOT / "src/core/processor_check.cpp"
pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the compilers named here are those of x86-64")


def build(folder, compiler, *options):
    flags = ["-std=c++20", "-O1", "-ffp-contract=off", f"-I{ROOT / 'src'}"]
    subprocess.run([compiler, *flags, *options, "-o", folder / "program"], check=True)
    return folder / "program"


@pytest.mark.parametrize(
    ("compiler", "options", "emulator"),
    [
        ("aarch64-linux-gnu-g++", ["-static", "-idirafter/usr/include"], ["qemu-aarch64"]),
        ("g++", ["-march=x86-64-v3"], ["qemu-x86_64", "-cpu", "max"]),
    ],
    ids=["aarch64", "x86-64-v3"],
)
def test_a_lane_and_a_lone_cell_round_alike(tmp_path, compiler, options, emulator):
    program = build(tmp_path, compiler, *options, ROOT / "tests/core/rounding.cpp")
    assert subprocess.run([*emulator, program]).returncode == 0


def missing_extensions(folder, options, emulator=()):
    (folder / "main.cpp").write_text("int main() {}")
    program = build(folder, "g++", *options, CHECK, folder / "main.cpp")
    done = subprocess.run([*emulator, program], capture_output=True, text=True)
    assert done.returncode == 1
    return set(re.search("needs a processor with (.*), which", done.stderr)[1].split(", "))


def test_a_build_for_ice_lake_names_all_that_haswell_lacks(tmp_path):
    parts = ["F", "CD", "DQ", "BW", "VL", "-IFMA", "-VBMI", "-VBMI2", "-VNNI", "-BITALG", "-VPOPCNTDQ"]
    missing = missing_extensions(tmp_path, ["-march=icelake-server"], ["qemu-x86_64", "-cpu", "Haswell"])
    assert missing == {f"AVX512{part}" for part in parts} | {"GFNI", "VPCLMULQDQ"}


def test_the_check_and_the_kernel_agree_on_this_processor(tmp_path):
    macros = dict(re.findall(r'\{"(.+)", TACIT_USES\((\w+)\)', CHECK.read_text()))
    flags = set(re.search("^flags.*", Path("/proc/cpuinfo").read_text(), re.MULTILINE)[0].replace("_", "").split())
    spelt = {name: re.sub("[-.]", "", name.lower()) for name in macros} | {"SSE3": "pni", "LZCNT": "abm"}
    unlisted = {"AVX-IFMA", "AVX-VNNI-INT8", "AVX-VNNI-INT16", "AVX-NE-CONVERT", "CMPCCXADD", "AVX10.2", "APX"}
    missing = missing_extensions(tmp_path, [f"-D{macro}=1" for macro in macros.values()])
    assert missing - unlisted == {name for name in macros if spelt[name] not in flags} - unlisted
