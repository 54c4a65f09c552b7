"""Prints reference, result and error for each published case, as a Markdown table.

Arguments pick the cases whose names hold one of them.
"""

import sys
import tempfile
from pathlib import Path

from validation import (
    collectives,
    collisions,
    discharges,
    engineering,
    flux_tube,
    forces,
    global_gk,
    heat,
    images,
    lbm,
    moving,
    openings,
    rotation,
    scale,
    thinning,
    wall_model,
)


def main() -> int:
    print("| case | quantity | reference | result | error | bound |\n|---|---|---|---|---|---|")
    failures = 0
    studies = lbm.QUICK | lbm.LONG | flux_tube.QUICK | flux_tube.LONG | global_gk.QUICK | global_gk.LONG
    studies |= discharges.STUDIES | collisions.STUDIES | rotation.STUDIES | engineering.STUDIES | images.STUDIES
    studies |= openings.QUICK | openings.LONG | thinning.QUICK | thinning.LONG | forces.QUICK
    studies |= moving.QUICK | moving.LONG | wall_model.LONG
    studies |= heat.QUICK | heat.LONG
    for name, study in (studies | collectives.STUDIES | scale.STUDIES).items():
        if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
            continue
        with tempfile.TemporaryDirectory() as folder:
            for row in study(Path(folder)):
                if row.reference:
                    figures = (
                        f"{row.reference:.5g} | {row.result:.5g} | {100 * row.error:.2g} % | {100 * row.bound:g} %"
                    )
                else:
                    figures = f" | | {row.error:.2g} | {row.bound:g}"
                print(f"| {name} | {row.quantity} | {figures}{'' if row.passes else ' FAILED'} |", flush=True)
                failures += not row.passes
    return 1 if failures else 0


sys.exit(main())
