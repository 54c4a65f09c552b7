"""`tacit movie`: a video of a plane of the snapshots, or of a slice."""

import contextlib
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import imageio_ffmpeg
import matplotlib
import numpy as np
import xarray as xr
from matplotlib.animation import FFMpegWriter
from matplotlib.figure import Figure

from tacit_sim.cases import PathLike
from tacit_sim.errors import InputError, RunError, one_of
from tacit_sim.pictures import LITERAL_TEXT, Picture, caption, colour_limits, cut, draw, panel_size
from tacit_sim.progress import counted
from tacit_sim.runs import Run

CODECS = {".mp4": "h264", ".webm": "libvpx-vp9", ".gif": "gif"}
INCHES, DOTS_PER_INCH = 8, 160
FRAMES_FOR_LIMITS = 50
MOST_FPS = 240


def frames_of(run: Run, slice_name: str | None) -> tuple[list[int], Callable[[int], xr.Dataset]]:
    series = run.series(slice_name)
    if len(series.steps) < 2:
        key = f"slice.{slice_name}.every" if slice_name else "output.fields_every"
        other = f", or film the slice {one_of(run.slices)}" if run.slices and not slice_name else ""
        raise InputError(f"{run.folder} has fewer than two snapshots; run it with {key}{other}")
    return series.steps, series.read


def writer_of(ending: str, fps: int) -> FFMpegWriter:
    """Matplotlib chooses colours that every player takes for the other two kinds, but not for WebM."""
    return FFMpegWriter(fps, CODECS[ending], extra_args=["-pix_fmt", "yuv420p"] if ending == ".webm" else None)


def record(
    frames: Sequence[int],
    plane_at: Callable[[int], xr.Dataset],
    picture: Picture,
    limits: tuple[float, float],
    writer: FFMpegWriter,
    path: Path,
) -> None:
    last = picture.values(plane_at(frames[-1]))
    figure = Figure(figsize=panel_size(last, INCHES), layout="constrained")
    axes = figure.add_subplot()
    image = draw(axes, last, picture.title, limits)
    with writer.saving(figure, path, DOTS_PER_INCH), contextlib.closing(counted(frames, "frame")) as steps:
        for step in steps:
            plane = plane_at(step)
            image.set_array(picture.values(plane).values)
            axes.set_title(caption(plane))
            writer.grab_frame()
            figure.set_layout_engine("none")  # or the picture would twitch with its title


def film(
    run: Run,
    output: PathLike | None,
    field: str | None,
    slice_name: str | None,
    plane: Mapping[str, float] | None,
    limits: Sequence[float] | None,
    fps: int | None,
) -> Path:
    steps, read = frames_of(run, slice_name)
    style = run.layout.get("fields", {})
    picture = Picture.named(field, style, read(-1))
    default_name = "_".join(filter(None, [slice_name, field or picture.array])) + ".mp4"
    path = run.folder / default_name if output is None else Path(output).expanduser()
    if (ending := path.suffix.lower()) not in CODECS:
        raise InputError(f"{path}: the ending says which kind of video it is; use {one_of(CODECS)}")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no such folder; make it, or name another")
    if limits is not None and not (len(limits) == 2 and -np.inf < limits[0] < limits[1] < np.inf):
        raise InputError(f"the range {', '.join(map(str, limits))} is no colour scale; give its least and its most")
    if fps is not None and not 1 <= fps <= MOST_FPS:
        raise InputError(f"fps = {fps} is out of range; use 1 to {MOST_FPS}")

    def plane_at(step: int) -> xr.Dataset:
        return cut(read(step), style, plane)

    steps = [step for step in steps if picture.array in read(step)]  # the means begin later
    sample = steps[:: -max(1, len(steps) // FRAMES_FOR_LIMITS)]
    low, high = colour_limits(picture.values(plane_at(step)).values for step in sample) if limits is None else limits
    settings = LITERAL_TEXT | {"animation.ffmpeg_path": imageio_ffmpeg.get_ffmpeg_exe()}
    with matplotlib.rc_context(settings), tempfile.TemporaryDirectory(dir=path.parent) as folder:
        writer = writer_of(ending, fps or min(24, max(2, len(steps) // 4)))
        unfinished = Path(folder, f"film{ending}").absolute()
        try:
            record(steps, plane_at, picture, (low, high), writer, unfinished)
        except subprocess.CalledProcessError as error:
            raise RunError(f"{path}: FFmpeg could not write it; check the free space") from error
        unfinished.replace(path)
    return path


def numbers(option: str, text: str, example: str) -> list[float]:
    try:
        return [float(word) for word in text.split(",")]
    except ValueError:
        raise InputError(f"{option}: cannot read a number in {text!r}; write it as {example}") from None


def command(
    folder: str,
    output: str | None = None,
    field: str | None = None,
    slice: str | None = None,
    plane: str | None = None,
    limits: str | None = None,
    fps: str | None = None,
) -> None:
    """Takes the options as the program hands them over."""
    axis, _, place = (plane or "").partition("=")
    path = Run(folder).movie(
        output,
        field=field,
        slice=slice,
        plane={axis.strip().lower(): numbers("--plane", place, "y=0.5")[0]} if plane else None,
        limits=numbers("--range", limits, "-1,1") if limits else None,
        fps=int(fps) if fps else None,
    )
    print(f"Wrote {path}")
