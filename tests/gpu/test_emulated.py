"""What needs the emulator's controls, or a machine without a GPU."""

import json
import re
from pathlib import Path

import pytest

from validation.program import EXAMPLES, PROGRAM

EMULATED = PROGRAM.with_name("tacit_emulated")
AWKWARD = Path(__file__).parents[1] / "cases/awkward-3d.toml"


def test_without_a_gpu_auto_takes_the_cpu_and_gpu_is_refused(tacit, run, small_case):
    assert run(small_case).summary["performance"]["device"] == "cpu"
    for ranks in (1, 2):
        done = tacit("run", small_case, "--device", "gpu", status=2, ranks=ranks)
        assert done.stderr.count("no GPU was found") == 1


def test_auto_takes_a_gpu_and_info_lists_it(tacit, run, small_case):
    assert run(small_case, program=EMULATED).summary["performance"]["device"] == "gpu"
    assert tacit("info", program=EMULATED, env={"CUDA_EMULATOR_DEVICES": "2"}).stdout.count("gpu (") == 2


def test_any_legal_order_of_streams_and_graph_nodes_gives_the_same_bits(run):
    settings = {"domain.block_cells": 19, "output.history_every": 0}
    runs = [run(AWKWARD, settings, program=EMULATED, ranks=2, env={"CUDA_EMULATOR_SEED": str(n)}) for n in range(2, 7)]
    assert {result.summary["state_hash"] for result in runs} == {run(AWKWARD).summary["state_hash"]}


def test_with_messages_a_step_costs_two_launches(tacit):
    def launches(steps):
        settings = [f"time.steps={steps}", "output.history_every=0", "output.average_from=1e9"]
        arguments = ["run", AWKWARD, "--force", *(f"--set={setting}" for setting in settings)]
        done = tacit(*arguments, ranks=2, program=EMULATED, env={"CUDA_EMULATOR_REPORT": "1"})
        counters = [json.loads(line) for line in re.findall(r'\{"kernel_launches.*?\}', done.stderr)]
        assert len(counters) == 2
        return [sum(rank[name] for rank in counters) / 2 for name in ("graph_launches", "device_allocations")]

    # The first 8 steps are traced, kernel by kernel. A replay adds two launches, for its drive and first packing.
    # Replays take 8 to 32 steps, as the clock decides, so the short run has room for just one.
    (few, allocations), (many, more_allocations) = launches(16), launches(80)
    assert 2 * 64 < many - few <= 2 * 64 + 2 * 64 / 8
    assert more_allocations == allocations


@pytest.mark.parametrize("ranks", [1, 2])
def test_snapshots_that_travel_during_later_steps_hold_their_own_step(run, ranks):
    settings = {"output.fields_every": 7}
    gpu, cpu = run(AWKWARD, settings, program=EMULATED, ranks=ranks), run(AWKWARD, settings)
    assert len(gpu.snapshots) == 4
    for snapshot in range(4):
        assert (gpu.field("velocity", snapshot) == cpu.field("velocity", snapshot)).all()


def test_a_case_too_large_for_the_gpu_is_refused_with_the_figures(tacit):
    small = {"CUDA_EMULATOR_MEMORY": "900000000"}
    case = EXAMPLES / "speed-lbm.toml"
    done = tacit("run", case, program=EMULATED, env=small, status=2)
    assert re.search(r"cell_size = 1 needs 1\.\d+ GB .*\(\d{10} bytes\) on a GPU that has 900 MB free", done.stderr)
    tacit("check", case, program=EMULATED, env=small, ranks=2, status=2)
    tacit("check", case, program=EMULATED, env=small | {"CUDA_EMULATOR_DEVICES": "2"}, ranks=2)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_cuda_error_names_the_task_and_ends_all_ranks(tacit, ranks):
    arguments = [
        "run",
        AWKWARD,
        "--set=time.steps=100",
        "--set=output.history_every=0",
        "--set=output.average_from=1e9",
    ]
    done = tacit(*arguments, program=EMULATED, env={"CUDA_EMULATOR_FAULT_AT": "150"}, ranks=ranks, status=1)
    assert re.search(r'error.*in the task "[^"]*(stream and collide|halo|drive)[^"]*".*CUDA reports', done.stderr)


def test_divergence_is_found_at_the_same_step_and_place(tacit):
    settings = ["--set=domain.cell_size=1/32", "--set=fluid.viscosity=1e-6", "--set=lattice.collision=srt", "--force"]
    messages = [
        tacit("run", EXAMPLES / "cavity.toml", *settings, program=program, status=1).stderr.splitlines()[-1]
        for program in (PROGRAM, EMULATED)
    ]
    assert "diverged" in messages[0]
    assert messages[1] == messages[0]
