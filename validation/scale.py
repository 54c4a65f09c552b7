"""Each solver on 16 ranks over 4 pretend nodes, beside the same case on one rank."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import numpy as np

from validation.collectives import vcluster
from validation.program import ROOT, launcher, summary_of_run
from validation.runner import Run
from validation.study import Comparison, Study

CASES = ROOT / "tests/cases"


def on_four_nodes(
    case: Path, settings: Mapping[str, object], splits: list[dict[str, int]], field: str, folder: Path
) -> Iterator[Comparison]:
    def run(name: str, launch: list[str], more: Mapping[str, object]) -> Run:
        summary_of_run(case, folder / name, {**settings, **more}, ["--threads=1", "--device=cpu"], launch)
        return Run(folder / name)

    def same_hash(a: Run, b: Run) -> bool:
        return bool(a.summary["state_hash"] == b.summary["state_hash"])

    alone = run("alone", [], {})
    for split in splits:
        dealt = {f"execution.split.{axis}": count for axis, count in split.items()}
        label = "".join(f"{count} over {axis}, " for axis, count in split.items())
        spread = run("spread", vcluster(4, 4), dealt)
        if len(split) <= 1:
            yield Comparison(f"{label}state hash equals one rank's", 1, same_hash(spread, alone), 0)
            continue
        # Sums over these ranks round differently from one rank's, though alike wherever the ranks are.
        together = run("together", launcher(16), dealt | {"execution.overlap": False})
        yield Comparison(f"{label}state hash equals one node's, blocking", 1, same_hash(spread, together), 0)
        difference = np.abs(spread.field(field) - alone.field(field)).max() / np.abs(alone.field(field)).max()
        yield Comparison(f"{label}{field} beside one rank's", 0, float(difference), 1e-11)


STUDIES: dict[str, Study] = {
    "16 ranks, lbm": partial(on_four_nodes, CASES / "awkward-3d.toml", {}, [{}], "velocity"),
    "16 ranks, flux tube": partial(
        on_four_nodes,
        CASES / "awkward-flux-tube.toml",
        {"nonlinear.ky_modes": 17, "time.steps": 4},
        [{"ky": 16}, {"ky": 2, "z": 2, "vpar": 2, "mu": 2}],
        "potential",
    ),
    "16 ranks, global": partial(
        on_four_nodes,
        CASES / "awkward-torus.toml",
        {"grid.r_points": 35, "time.steps": 4},
        [{"r": 16}, {"r": 4, "mu": 4}],
        "potential",
    ),
}
