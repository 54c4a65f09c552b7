"""Each folder of src/ includes only what its CMakeLists.txt says that it uses."""

import re

import pytest

from validation.program import ROOT

SOURCE = ROOT / "src"
LAYERS = sorted(path.name for path in SOURCE.iterdir())


def reachable(layer):
    uses = re.search(r"USES ([a-z_ ]+)", (SOURCE / layer / "CMakeLists.txt").read_text())
    return {layer}.union(*map(reachable, uses[1].split() if uses else []))


def included(layer, pattern):
    return {name for path in (SOURCE / layer).rglob("*.*") for name in re.findall(pattern, path.read_text())}


@pytest.mark.parametrize("layer", LAYERS)
def test_includes_follow_the_layers(layer):
    assert included(layer, r'#include "(\w+)/') <= reachable(layer)


def test_few_layers_speak_mpi():
    speakers = [layer for layer in LAYERS if included(layer, r"\bP?MPI_[A-Z][a-z_]+\(")]
    assert speakers == ["bench", "collectives", "comm", "io", "preload"]
