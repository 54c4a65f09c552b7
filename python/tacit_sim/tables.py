"""A run's CSV files as datasets."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from tacit_sim.files import reading


def parse(text: bytes) -> pd.DataFrame:
    """NumPy reads the numbers back to the bit, which not every version of pandas does."""
    header, *rows = text.splitlines()
    values = np.loadtxt(rows, delimiter=",", comments=None, quotechar='"', ndmin=2) if any(rows) else None
    table = pd.DataFrame(values, columns=next(csv.reader([header.decode("utf-8-sig")])), dtype=float)
    return table.astype({"step": int}) if "step" in table else table


def written_rows(path: Path) -> pd.DataFrame:
    """Of a history. Until there is a summary, the run may be writing its last row, or have been killed at that."""
    if path.with_name("summary.json").exists():
        return parse(path.read_bytes())
    text = path.read_bytes() if path.exists() else b""
    return parse(text[: text.rfind(b"\n") + 1] or b"step,time\n")


def over(table: pd.DataFrame, dimension: str, *coordinates: str) -> xr.Dataset:
    columns = xr.Dataset({name: (dimension, table[name].to_numpy(copy=True)) for name in table})
    return columns.set_coords([dimension, *coordinates])


def read_history(path: Path) -> xr.Dataset:
    with reading(path):
        return over(written_rows(path), "time", "step")


def read_radial_history(path: Path) -> xr.Dataset:
    """Its rows run through the radii at each time."""
    with reading(path):
        rows = written_rows(path)
        radii = rows["r"].unique()
        rows = rows[: len(rows) - len(rows) % max(len(radii), 1)]
        times = rows[:: max(len(radii), 1)]
        columns = {name: rows[name].to_numpy(copy=True) for name in rows.columns.drop(["step", "time", "r"])}
        return xr.Dataset(
            {name: (("time", "r"), values.reshape(len(times), len(radii))) for name, values in columns.items()},
            {"time": times["time"].to_numpy(), "step": ("time", times["step"].to_numpy()), "r": radii},
        )


def read_table(path: Path) -> xr.Dataset:
    """Over its first column."""
    with reading(path):
        table = parse(path.read_bytes())
        return over(table, table.columns[0])


def read_line(path: Path) -> xr.Dataset:
    """Over the distance from its first point."""
    with reading(path):
        table = parse(path.read_bytes())
        axes = ["x", "y", "z"] if "z" in table else ["x", "y"]
        points = table[axes].to_numpy()
        return over(table.assign(distance=np.linalg.norm(points - points[:1], axis=1)), "distance", *axes)
