"""What the host does beside a GPU: counted on the emulator, and compared with the CPU."""

import json
import re
from pathlib import Path

import pytest

from validation.program import PROGRAM, set_options
from validation.runner import Run

EMULATED = PROGRAM.with_name("tacit_emulated")
CASES = Path(__file__).parents[1] / "cases"
# The small case is a closed box, whose samples need the sums too. Its lid now changes with time, so that the host
# computes for steps that the GPU has yet to take.
SAMPLED = {
    "boundary.y_max.velocity": ["1 + 0.5*sin(9*t)", 0],
    "output.average_from": 0,
    "output.mean_fields": True,
    "time.steady": 1e-9,
    "time.steps": 250,
}


@pytest.fixture
def cost_of_steps(tacit):
    """The counters of the steps between two counts, with what is measured in them."""

    def call(case, settings, fewer, more):
        def counters(steps):
            options = set_options(settings | {"time.steps": steps})
            done = tacit("run", case, "--force", "--output=out", *options, program=EMULATED, env=report)
            return json.loads(re.findall(r'\{"kernel_launches.*?\}', done.stderr)[0])

        report = {"CUDA_EMULATOR_REPORT": "1"}
        short, long = counters(fewer), counters(more)
        return {name: long[name] - short[name] for name in long}

    return call


def outcome(result):
    fields = [result.field(name).tobytes() for name in ("mean_velocity", "reynolds_stress_xy", "vorticity")]
    return result.summary["state_hash"], result.results, (result.folder / "history.csv").read_text(), fields


def test_a_flow_that_is_measured_at_every_step_does_not_drain_the_gpu(cost_of_steps, small_case):
    cost = cost_of_steps(small_case, SAMPLED | {"output.history_every": 1e-6}, 120, 360)
    assert cost["kernel_launches"] == 0
    assert cost["graph_launches"] <= 2 * 240 + 2 * 2  # the mean fields and the mean surface follow each check
    # The host stops for checks, and to look for signals: every 8 steps of either run at most, as the clock decides.
    assert cost["drains"] <= 3 + 360 / 8
    assert cost["bytes_to_host"] < 240 * 1000  # the sums, one load and the cells around one probe
    assert cost["device_allocations"] == cost["pinned_allocations"] == 0


@pytest.mark.parametrize(("ranks", "history_every", "probes"), [(1, 0, 1), (2, 0.02, 1), (1, 1e-6, 400)])
def test_samples_that_are_read_later_are_those_of_the_cpu(run, small_case, ranks, history_every, probes):
    many = [{"name": f"p{n}", "at": [0.1 + n / 250, 0.85]} for n in range(probes)]  # 400 leave room for 40 samples
    settings = SAMPLED | {"output.history_every": history_every, "probe": many}
    assert outcome(run(small_case, settings, program=EMULATED, ranks=ranks)) == outcome(run(small_case, settings))


def test_the_host_does_not_overwrite_the_drive_of_steps_that_are_queued(run, small_case):
    settings = SAMPLED | {"output.average_from": 1e9, "output.history_every": 0}
    hashes = {run(small_case, settings, program=program).summary["state_hash"] for program in (EMULATED, PROGRAM)}
    assert len(hashes) == 1


def test_a_stop_and_a_resume_lose_and_double_no_sample(tacit, run, small_case, tmp_path):
    settings = SAMPLED | {"output.history_every": 0.01, "checkpoint.every_steps": 77}
    for more, status in (({"time.wall_limit": 1e-9}, 3), ({"time.steps": 128}, 0), ({}, 0)):
        tacit("run", small_case, "--resume", *set_options(settings | more), program=EMULATED, status=status)
    assert outcome(Run(tmp_path / "small.out")) == outcome(run(small_case, settings))


def test_a_flow_that_diverges_among_queued_samples_is_reported_as_on_the_cpu(tacit, small_case, tmp_path):
    settings = SAMPLED | {"boundary.y_max.velocity": [1, 0], "fluid.viscosity": 1e-7, "lattice.collision": "srt"}
    settings |= {"lattice.velocity": 0.25, "time.steps": 2000, "output.history_every": 1e-6}

    def failure(program):
        done = tacit("run", small_case, "--force", *set_options(settings), program=program, status=1)
        return done.stderr.splitlines()[-1].split(": ")[:2], (tmp_path / "small.out/history.csv").read_text()

    assert failure(EMULATED) == failure(PROGRAM)


def test_the_global_solver_fetches_a_few_numbers_for_each_surface(cost_of_steps):
    settings = {"grid.mu_points": 3, "grid.vpar_points": 9, "collisions.nu_star": 0, "output.history_every": 32}
    cost = cost_of_steps(CASES / "awkward-torus.toml", settings, 8, 12)  # one more sample and row
    assert cost["kernel_launches"] == 0
    numbers = 1 + 2 * 3 + 3 + 4 * 9  # the strain, two modes, the potential, and the moments of g and of three terms
    assert cost["bytes_to_host"] == 8 * 11 * numbers


def test_the_flux_tube_fetches_spectra(cost_of_steps):
    settings = {"grid.mu_points": 5, "grid.z_points": 8, "output.history_every": 0, "checkpoint.at_end": False}
    cost = cost_of_steps(CASES / "awkward-flux-tube.toml", settings, 8, 9)  # the last row is now apart from the sample
    assert cost["kernel_launches"] == 0
    assert cost["drains"] == 4
    measures, fields, clock = 2 * 4 * 15, 4 * 5 * 6, 4
    assert cost["bytes_to_host"] == 8 * (measures + fields + clock)


@pytest.mark.parametrize(
    ("case", "field"), [("3d", "q_criterion"), ("refined", None), ("torus", "potential"), ("flux-tube", "potential")]
)
def test_the_threads_beside_a_gpu_change_no_bit(run, case, field):
    settings = {"time.steps": 1, "output.fields_every": 1e6 if field else 0}
    one, three = (run(CASES / f"awkward-{case}.toml", settings, threads=n, program=EMULATED) for n in (1, 3))
    assert three.summary["performance"]["threads"] == 3
    assert (three.summary["state_hash"], three.results) == (one.summary["state_hash"], one.results)
    assert not field or (three.field(field) == one.field(field)).all()


def test_the_host_takes_the_cores_that_it_would_without_a_gpu(tacit, small_case, tmp_path):
    def threads(program):
        tacit("run", small_case, "--force", program=program)
        return Run(tmp_path / "small.out").summary["performance"]["threads"]

    assert threads(EMULATED) == threads(PROGRAM)
