"""libtacit_tridiagonal.so ships alone."""

import re
import subprocess

from validation.program import PROGRAM, ROOT

LIBRARY = PROGRAM.parents[1] / "lib/libtacit_tridiagonal.so"


def test_it_exports_the_c_interface_and_nothing_else():
    declared = set(re.findall(r"\b(tacit_\w+)\(", (ROOT / "include/tacit/tridiagonal.h").read_text()))
    exported = subprocess.check_output(["nm", "-D", "--defined-only", LIBRARY], text=True).split()[2::3]
    assert set(exported) == declared


def test_it_needs_only_the_runtimes_of_c_and_cpp():
    needed = re.findall(r"NEEDED.*\[(.*)\]", subprocess.check_output(["readelf", "-d", LIBRARY], text=True))
    assert needed
    assert [name for name in needed if not re.match(r"ld-|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so", name)] == []
