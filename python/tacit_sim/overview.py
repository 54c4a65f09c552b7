"""How a run or a scan shows itself, as text and in a notebook."""

from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from tacit_sim.cases import unstaged

if TYPE_CHECKING:
    from tacit_sim.runs import Run
    from tacit_sim.scans import Scan

MOST_ROWS = 40


@dataclass(frozen=True)
class Overview:
    title: str
    notes: list[str]
    table: pd.DataFrame

    def as_text(self) -> str:
        table = [] if self.table.empty else [self.table.to_string(index=False, max_rows=MOST_ROWS)]
        return "\n".join([self.title, *self.notes, *table])

    def as_html(self) -> str:
        notes = "".join(f"<br>{escape(note)}" for note in self.notes)
        table = "" if self.table.empty else self.table.to_html(index=False, border=0, max_rows=MOST_ROWS)
        return f"<p><b>{escape(self.title)}</b>{notes}</p>{table}"


def figure(value: Any, digits: int = 6) -> str:
    if isinstance(value, list):
        return f"({', '.join(figure(entry, digits) for entry in value)})"
    if pd.isna(value):
        return "-"
    return f"{value:.{digits}g}" if isinstance(value, float) else str(value)


def with_unit(label: str, entry: dict[str, Any]) -> str:
    return f"{label} [{entry['unit']}]" if entry.get("unit") else label


def describe_check(check: dict[str, Any]) -> str:
    value, limit = figure(check["value"], 3), figure(check["limit"], 3)
    return f"{check['name']}: {value}, against a limit of {limit}; {check['remedy']}"


def look_up(results: Any, path: list[str | int]) -> Any:
    for key in path:
        if isinstance(results, list):
            results = results[int(key)] if int(key) < len(results) else None
        else:
            results = (results or {}).get(key)
    return results


def headline_value(results: dict[str, Any], entry: dict[str, Any]) -> str:
    value = look_up(results, entry["result"])
    if "minus" in entry:
        subtracted = look_up(results, entry["minus"])
        return figure(None if value is None or subtracted is None else value - subtracted)
    *owner, name = entry["result"]
    text = figure(value)
    if isinstance(look_up(results, owner), dict) and (error := look_up(results, [*owner, f"{name}_error"])):
        text += f" ± {figure(error, 2)}"
    if "converged" in entry and look_up(results, [*owner, entry["converged"]]) is False:
        text += ", not converged"
    return text


def state_of(run: "Run", summary: dict[str, Any]) -> str:
    if "steps" in summary:
        state = f"{summary['status']} at step {summary['steps']}, t = {figure(summary['time'])}"
        return "; ".join(filter(None, [state, summary.get("error"), summary.get("verdict")]))
    history = run.history
    if not history.sizes["time"]:
        return "unfinished"
    return f"unfinished, so far at step {history.step.values[-1]}, t = {figure(history.time.values[-1])}"


def of_run(run: "Run") -> Overview:
    summary = run.summary
    notes = [f"{run.folder}: {summary['solver']}, {state_of(run, summary)}"]
    notes += [f"doubtful: {doubt}" for doubt in run.doubts]
    notes += [f"warning: {unstaged(warning)}" for warning in summary.get("warnings", [])]
    results = summary.get("results") or {}
    rows = [
        (with_unit(entry["label"], entry), headline_value(results, entry))
        for entry in run.layout.get("headline", [])
        if results and look_up(results, entry.get("needs", [])) is not None
    ]
    return Overview(summary.get("title") or run.folder.name, notes, pd.DataFrame(rows, columns=["result", "value"]))


def of_scan(scan: "Scan") -> Overview:
    layout, rows, error_bars = scan.layout, scan.rows, scan.results
    labels = {entry["column"]: with_unit(entry["label"], entry) for entry in layout["headline"]}
    counts = ", ".join(f"{count} {status}" for status, count in rows["status"].value_counts().items())
    if error_bars:
        table = pd.DataFrame({"result": label, **error_bars[column]} for column, label in labels.items())
    else:
        table = rows.filter([*layout["keys"], *labels, "status", "verdict"]).rename(columns=labels)
    return Overview(layout["title"] or scan.folder.name, [f"{scan.folder}: {counts}"], table.map(figure))
