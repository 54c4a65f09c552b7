"""A plane of a field in colours, for figures and for films."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from numpy.typing import NDArray

from tacit_sim.errors import InputError, one_of
from tacit_sim.lazy import COMPONENTS
from tacit_sim.overview import with_unit

MOST_PIXELS = 2048
"""Along an axis. A finer grid is sampled."""

SIDE_INCHES = 2.5
"""Beside a panel. With too few, matplotlib's layout cuts the labels off a plane that is drawn to scale."""

SOLID_COLOUR = "0.55"
LITERAL_TEXT: Any = {"text.parse_math": False, "text.usetex": False}
"""Settings under which a dollar sign in a name is not TeX."""


def axes_of(snapshot: xr.Dataset) -> list[str]:
    """Slowest first."""
    return [str(axis) for axis in next(iter(snapshot.values())).dims if axis != "component"]


def usual_plane(snapshot: xr.Dataset, style: Mapping[str, Any]) -> dict[str, float]:
    """Across the slowest axis: through a flow's bodies, at the first angle of a torus, or else halfway."""
    axis = axes_of(snapshot)[0]
    if subject := style.get("subject"):
        return {axis: (subject["min"][2] + subject["max"][2]) / 2}
    return {axis: snapshot[axis].values[0 if style.get("view") == "cross-section" else snapshot.sizes[axis] // 2]}


def require_plane_within(snapshot: xr.Dataset, plane: Mapping[str, float]) -> None:
    axes = axes_of(snapshot)
    if len(axes) < 3:
        raise InputError("the fields have only two dimensions; leave the plane out")
    axis, place = next(iter(plane.items()))
    if len(plane) > 1 or axis not in axes:
        raise InputError(f"the plane must lie across one axis; use {one_of(axes[::-1])}")
    along = snapshot[axis].values
    spacing = np.ptp(along) / (len(along) - 1) if len(along) > 1 else np.inf
    if not along[0] - spacing <= place <= along[-1] + spacing:
        raise InputError(f"the plane {axis} = {place:g} misses the box; use {along[0]:g} to {along[-1]:g}")


def cut(snapshot: xr.Dataset, style: Mapping[str, Any], plane: Mapping[str, float] | None = None) -> xr.Dataset:
    """`style` is the entry `fields` of plots.json."""
    if plane:
        require_plane_within(snapshot, plane)
    if len(axes_of(snapshot)) == 3:
        snapshot = snapshot.sel(plane or usual_plane(snapshot, style), method="nearest")
    return snapshot.isel({axis: slice(0, None, -(-snapshot.sizes[axis] // MOST_PIXELS)) for axis in axes_of(snapshot)})


@dataclass(frozen=True)
class Picture:
    """`derive` is "none", "magnitude", "normal" for the component across the plane, or the name of a component."""

    title: str
    array: str
    derive: str
    mask: str | None

    @classmethod
    def listed(cls, style: Mapping[str, Any], snapshot: xr.Dataset) -> list["Picture"]:
        entries = [entry for entry in style.get("pictures", []) + style.get("means", []) if entry["array"] in snapshot]
        return [
            cls(with_unit(each["title"], each), each["array"], each["derive"], style.get("mask")) for each in entries
        ]

    @classmethod
    def named(cls, name: str | None, style: Mapping[str, Any], snapshot: xr.Dataset) -> "Picture":
        """An array as the report shows it, or else as it is, or one of its components."""
        choices = {picture.array: picture for picture in cls.listed(style, snapshot)}
        for array in map(str, snapshot):
            is_vector = "component" in snapshot[array].dims
            choices.setdefault(array, cls(array, array, "magnitude" if is_vector else "none", style.get("mask")))
            for axis in COMPONENTS if is_vector else []:
                choices[f"{array}_{axis}"] = cls(f"{array}_{axis}", array, axis, style.get("mask"))
        if name and name not in choices:
            raise InputError(f"the snapshots have no field called {name}; use {one_of(choices, 40)}")
        return choices[name or next(iter(choices))]

    def values(self, plane: xr.Dataset) -> xr.DataArray:
        """NaN within bodies."""
        values = plane[self.array]
        if self.derive == "magnitude":
            values = (values**2).sum("component", skipna=False) ** 0.5
        elif self.derive == "normal":
            values = values.sel(component=next(axis for axis in COMPONENTS if axis not in values.dims))
        elif self.derive != "none":
            values = values.sel(component=self.derive)
        return values.where(plane[self.mask] == 0) if self.mask in plane and self.mask != self.array else values


def colour_limits(frames: Iterable[NDArray[Any]]) -> tuple[float, float]:
    """One scale for all frames. It stops short of a few cells far beyond the rest, and is even if both signs count."""
    finite = (frame[np.isfinite(frame)].astype(float) for frame in frames)
    ends = np.array([np.percentile(values, [0, 2, 98, 100]) for values in finite if values.size] or [np.zeros(4)])
    (least, low), (high, most) = ends[:, :2].min(axis=0), ends[:, 2:].max(axis=0)
    spread = high - low or most - least
    least, most = max(least, low - spread / 2), min(most, high + spread / 2)
    size = max(-least, most)
    if min(-least, most) > 0.1 * size:
        return -size, size
    return (least, most) if most > least else (least - (size or 1) / 2, most + (size or 1) / 2)


def edges(centres: NDArray[Any]) -> NDArray[Any]:
    """Of the cells around them, which need not be evenly spaced."""
    padded = np.pad(centres, 1, "reflect", reflect_type="odd") if len(centres) > 1 else centres + np.arange(-1, 2)
    return np.asarray((padded[1:] + padded[:-1]) / 2)


def shape_of(values: xr.DataArray) -> float | None:
    """A plane's width over its height, if both are lengths that are drawn to scale."""
    if values.dims == ("theta", "r"):
        return 1
    if not set(values.dims) <= set(COMPONENTS):
        return None
    height, width = (np.ptp(edges(values[axis].values)) for axis in values.dims)
    return float(width / height) if 0.1 <= width / height <= 30 else None


def draw(axes: Axes, values: xr.DataArray, title: str, limits: tuple[float, float]) -> ScalarMappable:
    """A plane over r and theta is a ring. The colour bar ends in an arrow where values lie beyond it."""
    up, across = map(str, values.dims)
    x, y, cells = edges(values[across].values), edges(values[up].values), values.values
    if values.dims == ("theta", "r"):
        x, y, across, up = np.outer(np.cos(y), x), np.outer(np.sin(y), x), "r cos θ", "r sin θ"
    else:
        axes.set_facecolor(SOLID_COLOUR)
    colours = "coolwarm" if limits[0] == -limits[1] else "viridis"
    image = axes.pcolorfast(x, y, np.ma.masked_invalid(cells), cmap=colours, vmin=limits[0], vmax=limits[1])
    shape = shape_of(values)
    axes.set(xlabel=across, ylabel=up, aspect="equal" if shape else "auto")
    width = 0.025 * max(1, 1.5 / (shape or 1.5))
    arrows = ("neither", "min", "max", "both")[np.any(cells < limits[0]) + 2 * np.any(cells > limits[1])]
    axes.figure.colorbar(image, cax=axes.inset_axes((1 + width, 0, width, 1)), label=title, extend=arrows)
    return image


def panel_size(values: xr.DataArray, width: float) -> tuple[float, float]:
    """In inches, with room for the labels and the colour bar."""
    shape = shape_of(values) or 1.6
    height = min((width - SIDE_INCHES) / shape, 0.6 * width)
    return max(height * shape, 2) + SIDE_INCHES, max(height, 1) + 0.8


def caption(plane: xr.Dataset) -> str:
    """The time, and where the plane lies."""
    fixed = {str(name): value.item() for name, value in plane.coords.items() if value.ndim == 0 and name != "step"}
    return ", ".join(f"{'t' if name == 'time' else name} = {value:.4g}" for name, value in fixed.items())
