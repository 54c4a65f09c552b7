"""Turns what the program says while it runs into a progress bar."""

import re
import sys
import warnings
from collections.abc import Iterable

with warnings.catch_warnings(action="ignore"):  # without ipywidgets, a notebook gets a bar of text
    from tqdm.auto import tqdm

PROGRESS = re.compile(r" *(\d+) %(?:  (.*?updates/s).*)?")
NEXT_RUN = re.compile(r"Run (\d+) of (\d+): (.*)")


def is_watched() -> bool:
    """Bars are drawn in a notebook or a terminal, and not into a log."""
    return "ipykernel" in sys.modules or sys.stderr.isatty()


def counted(items: Iterable[int], unit: str) -> "tqdm[int]":
    return tqdm(items, unit=unit, disable=not is_watched(), leave=False)


class Progress:
    """Draws the bar, and passes warnings on."""

    def __init__(self, quiet: bool) -> None:
        layout = "{desc}{percentage:3.0f} % |{bar}| {elapsed}<{remaining}{postfix}"
        self._bar = tqdm(total=100, bar_format=layout, disable=quiet or not is_watched(), leave=False)
        self._runs_done, self._runs = 0, 1

    def hear(self, line: str) -> None:
        if line.startswith("warning: "):
            self.say(line)
        elif run := NEXT_RUN.fullmatch(line):
            self._runs_done, self._runs = int(run[1]) - 1, int(run[2])
            self._bar.set_description_str(f"run {run[1]} of {run[2]} ", refresh=False)
            self._show(0, "")
        elif progress := PROGRESS.fullmatch(line):
            self._show(int(progress[1]), progress[2] or "")

    def say(self, text: str) -> None:
        self._bar.write(text, file=sys.stderr)

    def close(self) -> None:
        self._bar.close()

    def _show(self, percent: int, details: str) -> None:
        self._bar.update((100 * self._runs_done + percent) / self._runs - self._bar.n)
        self._bar.set_postfix_str(details)
