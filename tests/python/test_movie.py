"""`tacit movie`, and with it the way in which the program hands a command over to Python."""

import sys
import venv
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence

import tacit_sim
from tacit_sim import InputError, movies
from tests.python.cases import BALL, CAVITY, REFINED_BALL
from validation.program import ROOT


@pytest.fixture(scope="module")
def ball(tmp_path_factory):
    return tacit_sim.run(BALL, tmp_path_factory.mktemp("ball"), threads=1)


def test_the_program_films_a_slice(tacit):
    tacit_sim.run(REFINED_BALL, "a b.out", threads=1)
    Path("numpy.py").write_text("raise SystemExit('a file of the working directory was imported')")
    done = tacit("movie", "a b.out", "--slice", "through", "--field", "velocity_x", "--range=-1,1", "--fps", 5, ranks=2)
    film = Path("a b.out/through_velocity_x.mp4").absolute()
    assert done.stdout == f"Wrote {film}\n"
    frames = imageio_ffmpeg.count_frames_and_secs(film)[0]
    assert frames == tacit_sim.open("a b.out").slice("through", "all").sizes["time"]


def test_a_film_shows_each_snapshot_on_one_scale():
    growing = {"lattice.velocity": 0.05, "boundary.y_max.velocity": ["8 * t", 0], "output.fields_every": 0.05}
    run = tacit_sim.run(CAVITY, set=growing, threads=1)
    with Image.open(run.movie("lid.gif")) as film:
        frames = [np.asarray(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(film)]
    assert len(frames) == len(run.steps) > 2
    at_rest = [np.sum(abs(frame - [68, 1, 84]).sum(axis=-1) < 30) for frame in frames]  # the lowest colour
    assert at_rest == sorted(set(at_rest), reverse=True)


def test_a_volume_is_filmed_in_a_plane(ball):
    film = ball.movie("side.WEBM", field="pressure", plane={"x": 0.05})
    assert imageio_ffmpeg.count_frames_and_secs(film)[0] == len(ball.steps)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"field": "speed"}, "no field called speed; use velocity, "),
        ({"plane": "w=1"}, "use x, y or z"),
        ({"plane": "y"}, "--plane: cannot read a number"),
        ({"plane": "Y = 7"}, "y = 7 misses the box"),
        ({"limits": "1,0"}, "is no colour scale"),
        ({"fps": "-1"}, "fps = -1 is out of range"),
        ({"output": "case.toml"}, "use .mp4, .webm or .gif"),
        ({"output": "absent/a.mp4"}, "no such folder"),
        ({"slice": "through_1"}, "fewer than two snapshots; run it with slice.through_1.every"),
    ],
)
def test_bad_options_are_refused(ball, options, message):
    with pytest.raises(InputError, match=message):
        movies.command(ball.folder, **options)


def test_a_refusal_has_the_programs_status(tacit):
    assert "output.fields_every" in tacit("movie", ROOT / "tests/data/lbm-1", status=2).stderr


def test_a_python_without_the_package_is_told_how_to_get_it(tacit):
    venv.create("bare", symlinks=True)
    for python in "bare/bin/python", f"{sys.executable}-absent":
        told = tacit("movie", "out", status=2, env={"TACIT_PYTHON": python, "PYTHONPATH": ""}).stderr
        assert f"needs the Python package tacit-sim, and `{python}` does not have it" in told
