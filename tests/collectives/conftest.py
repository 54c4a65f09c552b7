import functools
import subprocess

import pytest

from validation.collectives import variables, vcluster
from validation.program import PROGRAM, environment

# In pieces, MPICH 5's own allgatherv fails if the ranks' types differ in extent, and so could not judge ours.
WHOLE_BLOCKS = {"MPIR_CVAR_ALLGATHERV_PIPELINE_MSG_SIZE": "0"}


@pytest.fixture
def launch(tmp_path):
    """Runs a command with TACIT_COLL_ settings, the report among them, and checks that it succeeds."""

    def call(command, env=None, succeeds=True, **settings):
        env = environment() | WHOLE_BLOCKS | variables({"report": 1} | settings) | (env or {})
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=600)
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done

    return call


@pytest.fixture
def suite(launch, tmp_path):
    """Runs some of the C++ tests. Unless told otherwise, the library takes every call that it can."""
    nowhere = tmp_path / "nowhere.tuning"
    nowhere.write_text("tacit-tuning 1\n[within-node]\n[between-nodes]\n")

    def call(start, pattern, succeeds=True, **settings):
        command = [*start, PROGRAM.with_name("collective_tests"), f"--gtest_filter={pattern}", "--gtest_color=no"]
        done = launch(command, succeeds=succeeds, **{"warmup": 0, "tuning": nowhere} | settings)
        assert "[ RUN      ]" in done.stdout
        return done

    return call


@functools.cache
def why_no_cluster():
    done = subprocess.run([*vcluster(1, 1), "true"], env=environment(), capture_output=True, text=True)
    return done.stderr if done.returncode == 125 else ""


@pytest.fixture
def cluster():
    if why_no_cluster():
        pytest.skip(why_no_cluster())
    return vcluster
