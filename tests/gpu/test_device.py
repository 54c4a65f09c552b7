"""The GPU against the CPU: on a real one if there is one, and otherwise on the emulator.

Uses the standard library alone, so that scripts/gpu-check can run it on any machine.
"""

import csv
import itertools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from validation.program import PROGRAM, ROOT, environment, launcher, set_options, summary_of_run

HAS_GPU = "gpu (" in subprocess.check_output([PROGRAM, "info"], text=True)
# The check of a GPU must not pass on the emulator where the GPU is not found.
GPU_PROGRAM = PROGRAM if HAS_GPU or "TACIT_NEEDS_GPU" in os.environ else PROGRAM.with_name("tacit_emulated")
SOLID, FLAT = ROOT / "tests/cases/awkward-3d.toml", ROOT / "tests/cases/awkward-2d.toml"
REFINED, CAVITY = ROOT / "tests/cases/awkward-refined.toml", ROOT / "examples/speed-lbm.toml"
HEATED = ROOT / "tests/cases/awkward-heat.toml"
ROUND_OFF = {"f64": 1e-12, "f32": 1e-5, "f16": 1e-3}


class DeviceTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def outcome(self, case, settings, device="gpu", ranks=1, options=()):
        options = [f"--device={device}", *options]
        summary = summary_of_run(case, self.folder, settings, options, launcher(ranks), GPU_PROGRAM)
        assert summary["performance"]["device"] == device
        with (self.folder / "history.csv").open() as file:
            history = [float(cell) for row in list(csv.reader(file))[1:] for cell in row]
        return summary["state_hash"], summary["results"], history

    def assert_near(self, found, expected, tolerance):
        assert len(found) == len(expected) > 0
        assert all(abs(a - expected[n]) <= tolerance * (abs(expected[n]) + 1e-3) for n, a in enumerate(found))

    def test_every_stencil_collision_and_precision_agrees_with_the_cpu(self):
        stencils = [(FLAT, "D2Q9"), (SOLID, "D3Q19"), (SOLID, "D3Q27")]
        for (case, stencil), collision, precision in itertools.product(stencils, ("trt", "srt"), ROUND_OFF):
            settings = {"lattice.stencil": stencil, "lattice.collision": collision, "execution.precision": precision}
            if collision == "srt":  # also without a force, on several blocks, and for an even count of steps
                settings |= {"fluid.acceleration": [0] * int(stencil[1]), "domain.block_cells": 19, "time.steps": 12}
            with self.subTest(**settings):
                gpu, cpu = self.outcome(case, settings), self.outcome(case, settings, "cpu")
                self.assert_near(gpu[2], cpu[2], ROUND_OFF[precision])
                if precision == "f64":  # the same operations in the same order; only denormals could differ
                    assert gpu[0] == cpu[0]

    def test_rows_of_any_length_between_any_faces_agree_with_the_cpu(self):
        """A warp takes part of a long row or several short ones, with their links, and in f16 twice as many cells."""
        lid, inlet = {"type": "wall", "velocity": [0.05, 0, 0.02]}, {"type": "velocity", "velocity": ["y/200", 0, 0]}
        ball = {"name": "ball", "shape": "sphere", "center": [92, 3, 2], "radius": 1.7}
        tunnel = {"x_min": inlet, "x_max": {"type": "outflow", "sponge": 12}, "y_max": {"type": "slip"}}
        boxes = (
            {"domain.max": [167, 5, 4], "boundary": {"y_max": lid}},
            {"domain.max": [64, 4, 5], "boundary": {"y_max": lid}, "domain.periodic": ["x", "z"]},
            {"domain.max": [3, 9, 7], "boundary": {"y_max": lid}, "domain.periodic": ["x"]},
            {"domain.max": [97, 7, 5], "boundary": tunnel, "body": [ball]},
        )
        swirl = {"initial.velocity": ["0.02*sin(y + z)", "0.02*cos(x/3)", "0.01*sin(x + y)"], "time.steps": 7}
        for box, precision in itertools.product(boxes, ("f64", "f16")):
            settings = box | swirl | {"execution.precision": precision}
            with self.subTest(**settings):
                gpu, cpu = self.outcome(CAVITY, settings), self.outcome(CAVITY, settings, "cpu")
                self.assert_near(gpu[2], cpu[2], ROUND_OFF[precision])
                assert gpu[0] == cpu[0] or (HAS_GPU and precision != "f64")
                if box is boxes[0]:
                    assert self.outcome(CAVITY, settings, ranks=2) == gpu

    def test_graphs_ranks_and_overlap_change_no_bit(self):
        for case, blocks in ((SOLID, 16), (FLAT, 50)):
            base = {"time.steps": 75, "output.history_every": 70, "output.average_from": 73}
            expected = self.outcome(case, base)
            for ranks, graphs, overlap in itertools.product((1, 2, 3), (True, False), (True, False)):
                settings = base | {"execution.graphs": graphs, "execution.overlap": overlap}
                if ranks == 3 or not overlap:
                    settings["domain.block_cells"] = blocks if graphs or ranks < 3 else 1000
                with self.subTest(ranks=ranks, **settings):
                    assert self.outcome(case, settings, ranks=ranks) == expected

    def test_refined_grids_and_the_models_of_turbulence_agree_with_the_cpu(self):
        flat = {
            "refine": [{"level": 2, "body": "disc", "distance": 2}],
            "time.steps": 5,
            "lattice.collision": "cumulant",
        }
        trt = {"lattice.collision": "trt", "lattice.stencil": "D3Q19", "time.steps": 2}
        short = {"time.steps": 2, "output.average_from": 0}
        for case, settings, precision in ((REFINED, short, "f64"), (REFINED, trt, "f32"), (FLAT, flat, "f16")):
            chosen = settings | {"execution.precision": precision, "checkpoint.at_end": False}
            with self.subTest(**chosen):
                gpu, cpu = self.outcome(case, chosen), self.outcome(case, chosen, "cpu")
                self.assert_near(gpu[2], cpu[2], ROUND_OFF[precision])
                assert precision != "f64" or gpu[0] == cpu[0]
                shared = {"domain.block_cells": 9} if case == FLAT else {"execution.graphs": precision == "f64"}
                assert self.outcome(case, chosen | shared, ranks=3) == gpu

    def assert_flows_agree_with_the_cpu(self, cases):
        for case, settings, precision in cases:
            chosen = settings | {"execution.precision": precision, "checkpoint.at_end": False}
            with self.subTest(**chosen):
                gpu, cpu = self.outcome(case, chosen), self.outcome(case, chosen, "cpu")
                self.assert_near(gpu[2], cpu[2], ROUND_OFF[precision])
                assert precision != "f64" or gpu[0] == cpu[0]
                assert precision == "f64" or self.outcome(case, chosen, ranks=2) == gpu

    def test_a_shear_thinning_fluid_agrees_with_the_cpu(self):
        law = {"fluid.shear_thinning": {"time_constant": 1e4, "power_index": 0.5}, "time.steps": 3}
        pipe = ROOT / "validation/cases/polymer-pipe.toml"
        cases = (
            (SOLID, law | {"lattice.collision": "cumulant", "lattice.stencil": "D3Q27"}, "f64"),
            (FLAT, law | {"refine": [{"level": 1, "body": "disc", "distance": 2}]}, "f32"),
            (pipe, {"domain.cell_size": 1e-3, "time": {"steps": 20}}, "f64"),
        )
        self.assert_flows_agree_with_the_cpu(cases)

    def test_moving_bodies_agree_with_the_cpu(self):
        """In water the plates have a wall law, whose logarithm a real GPU may round otherwise."""
        moving, towed = ROOT / "tests/cases/awkward-moving.toml", ROOT / "validation/cases/towed-cylinder.toml"
        cases = (
            (moving, {"time.steps": 3, "output.history_every": 1}, "f64"),
            (moving, {"time.steps": 2, "fluid.viscosity": 1e-5, "refine": []}, "f32"),
            (towed, {"domain.cell_size": 0.125, "time.steps": 40, "output.average_from": 0}, "f16"),
        )
        self.assert_flows_agree_with_the_cpu(cases)

    def test_the_wall_model_and_turbulent_inlets_agree_with_the_cpu(self):
        turbulent = ROOT / "tests/cases/awkward-turbulent.toml"
        cases = ((turbulent, {"time.steps": 4}, "f64"), (turbulent, {"time.steps": 3, "refine": []}, "f32"))
        self.assert_flows_agree_with_the_cpu(cases)

    def test_a_force_that_varies_agrees_with_the_cpu(self):
        force = ["1e-5*sin(y)", "1e-5*sin(x - t)", "1e-6*x*cos(t)"]
        flat = {"fluid.acceleration": force[:2], "refine": [{"level": 1, "body": "disc", "distance": 2}]}
        cases = (
            (SOLID, {"fluid.acceleration": force, "time.steps": 3}, "f64"),
            (FLAT, {"fluid.acceleration": force[:2], "time.steps": 70}, "f64"),
            (FLAT, flat | {"time.steps": 3}, "f16"),
        )
        self.assert_flows_agree_with_the_cpu(cases)

    def test_a_steady_state_is_found_at_the_same_step(self):
        case, settings = ROOT / "examples/channel.toml", {"time.steady": 1e-2, "output.history_every": 1}
        self.assert_near(self.outcome(case, settings)[2], self.outcome(case, settings, "cpu")[2], 1e-12)
        assert json.loads((self.folder / "summary.json").read_text())["converged"]

    def test_a_checkpoint_moves_between_gpu_and_cpu(self):
        expected = self.outcome(SOLID, {"time.steady": 1e-9}, "cpu")
        for steps, device, mode in ((5, "gpu", "--force"), (12, "cpu", "--resume"), (21, "gpu", "--resume")):
            command = [GPU_PROGRAM, "run", SOLID, mode, f"--device={device}", f"--output={self.folder}"]
            command += set_options({"time.steps": steps, "time.steady": 1e-9})
            subprocess.run(command, check=True, capture_output=True, env=environment())
        assert json.loads((self.folder / "summary.json").read_text())["state_hash"] == expected[0]

    def test_a_refined_checkpoint_moves_from_the_cpu_to_the_gpu(self):
        expected = self.outcome(REFINED, {"time.steps": 5}, "cpu")
        self.outcome(REFINED, {"time.steps": 4}, "cpu")
        command = [GPU_PROGRAM, "run", REFINED, "--resume", "--device=gpu", f"--output={self.folder}"]
        subprocess.run([*command, "--set=time.steps=5"], check=True, capture_output=True, env=environment())
        assert json.loads((self.folder / "summary.json").read_text())["state_hash"] == expected[0]

    def test_the_trace_has_the_tasks_of_the_device(self):
        self.outcome(SOLID, {}, ranks=2, options=["--trace"])
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        sweeps = [event for event in events if event["name"] == "stream and collide"]
        assert sum(event["args"]["cells"] for event in sweeps) == 21 * 37 * 35 * 38
        streams = {event["tid"] for event in events if event["ph"] == "M" and "GPU" in event["args"]["name"]}
        assert {event["tid"] for event in sweeps} <= streams

    def test_heat_and_scalars_agree_with_the_cpu(self):
        for precision, ranks in (("f64", 2), ("f16", 1)):
            settings = {"execution.precision": precision, "time.steps": 7, "time.steady": 1e-3}
            with self.subTest(precision=precision):
                gpu, cpu = self.outcome(HEATED, settings, ranks=ranks), self.outcome(HEATED, settings, "cpu")
                self.assert_near(gpu[2], cpu[2], ROUND_OFF[precision])
