"""Random sequences of what people do in a folder that also holds their own files."""

import os
import random
import shutil
import subprocess
import tomllib

import pytest

from tests.run.cases import FLOW, STOP, contents, octahedron, write
from validation.program import PROGRAM, environment
from validation.runner import Run, read_columns

SEEDS = int(os.environ.get("TACIT_SEQUENCES", "3"))
OWN_NAMES = ["notes.txt", "lines/across.csv", "lines/lab.csv", "fields/flow_best.hdf", "inputs/part.stl", "part.stl"]
OWN_NAMES += ["checkpoints/step_40.hdf", "checkpoints/step_0000000000040_kept.hdf", "tables/lab.csv"]


class User:
    def __init__(self, home, seed):
        self.home, self.chance = home, random.Random(seed)
        self.case = {"steps": 40, "viscosity": 0.1, "radius": 0.27}
        self.own = {}
        self.out = home / "out0"
        self.references = {}
        self.went_on_with_other_physics = False  # as a resume may, so that no unbroken run equals it
        self.save_case()

    def save(self, path, text):
        self.own[write(path, text)] = text

    def save_case(self):
        text = FLOW.replace("= 40", f"= {self.case['steps']}").replace("= 0.1\n", f"= {self.case['viscosity']}\n")
        self.save(self.home / "flow.toml", text)
        self.save(self.home / "part.stl", octahedron(self.case["radius"]))

    def edit(self):
        key = self.chance.choice(list(self.case))
        self.case[key] = self.chance.choice(
            {"steps": [30, 40, 70, 100], "viscosity": [0.1, 0.12], "radius": [0.27, 0.4]}[key]
        )
        self.save_case()

    def add_own_file(self):
        self.save(self.out / self.chance.choice(OWN_NAMES), f"mine {self.chance.random()}")

    def copy(self):
        if not self.out.exists():
            return
        original, self.out = self.out, self.home / f"out{int(self.out.name[3:]) + 1}"
        shutil.copytree(original, self.out, ignore=shutil.ignore_patterns(self.chance.choice([".*", "none"])))
        for path, text in list(self.own.items()):
            if original in path.parents:
                self.own[self.out / path.relative_to(original)] = text

    def start(self, command=None, options=None):
        command = command or self.chance.choice([["run"], ["run"], ["scan", "--vary=initial.pressure=0,1"]])
        options = options or self.chance.choice(
            [[], ["--resume"], ["--resume"], ["--resume", STOP], ["--force"], ["--force", STOP]]
        )
        before = contents(self.out)
        stored = self.stored_case(self.out) if (self.out / "case.toml").exists() else None
        done = self.tacit(*command, "flow.toml", f"--output={self.out}", *options)
        assert done.returncode in (0, 2, 3), done.stderr
        if done.returncode == 2:
            assert contents(self.out) == before
            self.heed(done.stderr)
            return
        if "--force" in options:
            self.went_on_with_other_physics = False
        elif stored and stored["viscosity"] != self.case["viscosity"]:
            self.went_on_with_other_physics = True
        if done.returncode == 0:
            folders = self.out.glob("initial.pressure=*") if "scan" in command else [self.out]
            assert all(self.stored_case(folder) == self.case for folder in folders)

    def heed(self, error):
        in_the_way = self.out / "lines/across.csv"
        assert ("did not write" in error) <= (in_the_way in self.own), error
        if "did not write" in error:
            self.save(self.out / "lines/lab.csv", self.own.pop(in_the_way))
            in_the_way.unlink()

    def tacit(self, *arguments):
        command = [PROGRAM, *map(str, arguments), "--threads=1", "--device=cpu", "--quiet"]
        return subprocess.run(command, cwd=self.home, env=environment(), capture_output=True, text=True, timeout=60)

    @staticmethod
    def stored_case(folder):
        case = tomllib.loads((folder / "case.toml").read_text())
        radius = float((folder / case["body"][0]["file"]).read_text().split()[9])
        return {"steps": case["time"]["steps"], "viscosity": case["fluid"]["viscosity"], "radius": radius}

    def unbroken(self, folder):
        key = (folder / "case.toml").read_text()
        if key not in self.references:
            self.references[key] = Run(self.home / f"reference{len(self.references)}")
            assert self.tacit("run", folder / "case.toml", "--output", self.references[key].folder).returncode == 0
        return self.references[key]

    def check(self):
        assert {path: path.read_text() for path in self.own} == self.own
        for result in (Run(path.parent) for path in self.out.rglob("summary.json")):
            if result.summary["status"] != "finished":
                continue
            assert result.summary["steps"] == self.stored_case(result.folder)["steps"]
            assert list(read_columns(result.folder / "history.csv")["step"]) == list(range(result.summary["steps"] + 1))
            if result.folder != self.out or not self.went_on_with_other_physics:
                assert result.summary["state_hash"] == self.unbroken(result.folder).summary["state_hash"]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_own_files_stay_whole_and_every_result_belongs_to_the_case_beside_it(tmp_path, seed):
    user = User(tmp_path, seed)
    for _ in range(30):
        (action,) = user.chance.choices([user.start, user.edit, user.add_own_file, user.copy], [5, 2, 2, 1])
        action()
        user.check()
    for _ in range(2):  # the first may meet a file in its way
        user.start(["run"], ["--force"])
    user.check()
    assert user.references
