"""Draws with matplotlib what a run's plots.json or a scan's scan.json lists. docs/report.md describes both."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tacit_sim.errors import InputError, one_of
from tacit_sim.overview import with_unit
from tacit_sim.pictures import LITERAL_TEXT, Picture, caption, colour_limits, cut, draw, panel_size

if TYPE_CHECKING:
    from tacit_sim.runs import Run
    from tacit_sim.scans import Scan

Entry = dict[str, Any]
MOST_IN_LEGEND = 12
MOST_PANELS = 24


def panels(title: str, count: int, columns: int = 2, size: tuple[float, float] = (5, 3)) -> tuple[Figure, list[Axes]]:
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = plt.figure(figsize=(size[0] * columns, size[1] * rows + 0.3), layout="constrained")
    figure.suptitle(title)
    return figure, [figure.add_subplot(rows, columns, n + 1) for n in range(count)]


def draw_dots(axes: Axes, x: Any, y: Any, error: Any, is_hollow: Any, label: str) -> None:
    (line,) = axes.plot(x, y, "o-", label=label)
    if error is not None:
        axes.errorbar(x, y, error, fmt="none", color=line.get_color())
    axes.plot(x[is_hollow], y[is_hollow], "o", color=line.get_color(), markerfacecolor="white")


def add_legend(axes: Axes, curves: int) -> None:
    if 1 < curves <= MOST_IN_LEGEND:
        axes.legend(fontsize="small")


def draw_chart(axes: Axes, chart: Entry, table: xr.Dataset, x: Any) -> None:
    labels = dict(zip(chart["columns"], chart.get("labels") or chart["columns"], strict=True))
    columns = [column for column in labels if column in table]
    for column in columns:
        y = (table[chart["drop_from"]] - table[column] if "drop_from" in chart else table[column]).values
        if chart.get("dots"):
            is_hollow = table[chart["converged"]].values == 0 if chart.get("converged") in table else slice(0)
            draw_dots(axes, x, y, table.get(f"{column}_error"), is_hollow, labels[column])
        else:
            axes.plot(x, y, label=labels[column])
    if chart.get("log") and any((table[column] > 0).any() for column in columns):
        axes.set_yscale("log", nonpositive="mask")
    axes.set_title(with_unit(chart["title"], chart), fontsize="medium")
    add_legend(axes, len(columns))


def charts_figure(title: str, charts: list[Entry], table: xr.Dataset, x: xr.DataArray, unit: str | None) -> Figure:
    figure, all_axes = panels(title, min(len(charts), MOST_PANELS))
    for axes, chart in zip(all_axes, charts, strict=False):
        draw_chart(axes, chart, table, x.values)
        axes.set_xlabel(with_unit(str(x.name), {"unit": unit}))
    return figure


def history_figure(run: "Run", layout: Entry) -> Figure:
    history = run.history
    return charts_figure(layout["title"], layout["histories"], history, history["time"], layout.get("time_unit"))


def profile_figure(table: xr.Dataset, profile: Entry) -> Figure:
    """Against the one coordinate that changes, or else the distance along a slanted line."""
    changing = [name for name in profile["coordinates"] if np.ptp(table[name].values) > 0]
    x = table[changing[0] if len(changing) == 1 else next(iter(table.dims))]
    return charts_figure(profile["title"], profile["panels"], table, x, profile.get("unit"))


def pictures_figure(title: str, pictures: dict[str, xr.DataArray]) -> Figure:
    first = next(iter(pictures.values()))
    size = panel_size(first, 8)
    columns = 1 if size[0] > 1.5 * size[1] else 2
    figure, all_axes = panels(title, len(pictures), columns, size if columns == 1 else panel_size(first, 5.5))
    for axes, (label, values) in zip(all_axes, pictures.items(), strict=True):
        draw(axes, values, label, colour_limits([values.values]))
    return figure


def fields_figure(run: "Run", style: Entry) -> Figure:
    plane = cut(run.fields(), style)
    pictures = Picture.listed(style, plane) or [Picture.named(None, style, plane)]
    return pictures_figure(caption(plane), {picture.title: picture.values(plane) for picture in pictures})


def maps_figure(run: "Run", layout: Entry) -> Figure:
    history = run.radial_history
    maps = {with_unit(entry["title"], entry): history[entry["column"]].T for entry in layout["maps"]["pictures"]}
    return pictures_figure(layout["title"], maps)


def figures_of(run: "Run") -> dict[str, Callable[[], Figure]]:
    """Those for which the run has written something."""
    layout = run.layout
    figures: dict[str, Callable[[], Figure]] = {}
    if "fields" in layout and run.steps:
        figures["fields"] = partial(fields_figure, run, layout["fields"])
    if layout.get("histories") and run.history.sizes["time"] > 1:
        figures["history"] = partial(history_figure, run, layout)
        if "maps" in layout:
            figures["maps"] = partial(maps_figure, run, layout)
    for profile in layout.get("profiles", []):
        path = Path(profile["file"])
        tables = run.lines if path.parent.name == "lines" else run.tables
        if path.stem in tables and profile["panels"]:
            name = profile["title"] if path.stem in figures else path.stem
            figures[name] = partial(profile_figure, tables[path.stem], profile)
    return figures


def of_run(run: "Run", parts: Sequence[str]) -> dict[str, Figure]:
    figures = figures_of(run)
    if unknown := [part for part in parts if part not in figures]:
        raise InputError(f"{run.folder} has no figure called {unknown[0]}; use {one_of(figures) or 'a later state'}")
    with plt.rc_context(LITERAL_TEXT | {"figure.max_open_warning": 0}):
        return {name: figures[name]() for name in parts or figures}


def draw_result(axes: Axes, entry: Entry, rows: pd.DataFrame, keys: list[str]) -> None:
    """A curve for each combination of the later keys. A dot is hollow if it is doubtful or has not converged."""
    first, *others = keys
    rows = rows.assign(verdict=rows.get("verdict", ""))  # the release wrote none
    is_numeric = pd.api.types.is_numeric_dtype(rows[first])
    rows = rows.sort_values(first, kind="stable") if is_numeric else rows.astype({first: str})
    curves = list(rows.groupby(others, sort=False)) if others else [((), rows)]
    for values, curve in curves:
        label = ", ".join(f"{key} = {value}" for key, value in zip(others, values, strict=True))
        is_hollow = (
            curve[entry["converged"]] == 0 if entry.get("converged") in curve else curve["verdict"] == "doubtful"
        )
        draw_dots(axes, curve[first], curve[entry["column"]], curve.get(f"{entry['column']}_error"), is_hollow, label)
    if is_numeric and 0 < 30 * rows[first].min() <= rows[first].max():
        axes.set_xscale("log")
    axes.set_xlabel(first)
    axes.set_title(with_unit(entry["label"], entry), fontsize="medium")
    add_legend(axes, len(curves))


def of_scan(scan: "Scan") -> dict[str, Figure]:
    layout, rows = scan.layout, scan.rows
    rows = rows[rows["status"] == "finished"]
    headline = [entry for entry in layout["headline"] if entry["column"] in rows][:MOST_PANELS]
    if rows.empty or not headline:
        return {}
    with plt.rc_context(LITERAL_TEXT):
        figure, all_axes = panels(layout["title"], len(headline))
        for axes, entry in zip(all_axes, headline, strict=True):
            draw_result(axes, entry, rows, layout["keys"])
    return {"results": figure}
