"""Which cores a run takes. How fast it is on them is for the benchmarks."""

import json
import os

import pytest


@pytest.mark.parametrize("variable", ["OMP_PLACES=cores", "OMP_PROC_BIND=true", "GOMP_CPU_AFFINITY=0"])
def test_the_settings_of_openmp_do_not_confine_a_run(tacit, small_case, tmp_path, variable):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two processors")

    def threads(env):
        tacit("run", small_case, "--force", env=env)
        return json.loads((tmp_path / "small.out/summary.json").read_text())["performance"]["threads"]

    assert threads(dict([variable.split("=")])) == threads({})
