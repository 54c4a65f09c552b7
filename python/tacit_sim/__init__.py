"""Runs Tacit's cases, and reads their results as xarray datasets. docs/python.md is the manual."""

from importlib import import_module
from typing import TYPE_CHECKING

from tacit_sim.errors import InputError, RunError

if TYPE_CHECKING:
    from tacit_sim import tridiagonal
    from tacit_sim.commands import Check, check, converge, example, run, scan
    from tacit_sim.runs import Run
    from tacit_sim.scans import Scan, open
else:
    # The `tacit` command starts in this package too, and must not wait for xarray.
    _HOMES = {"Run": "runs", "Scan": "scans", "open": "scans"}

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name == "tridiagonal":
            return import_module("tacit_sim.tridiagonal")
        return getattr(import_module(f"tacit_sim.{_HOMES.get(name, 'commands')}"), name)

    def __dir__():
        return __all__


__all__ = [
    "Check",
    "InputError",
    "Run",
    "RunError",
    "Scan",
    "check",
    "converge",
    "example",
    "open",
    "run",
    "scan",
    "tridiagonal",
]
