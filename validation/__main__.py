"""Prints reference, result and error for each published case, as a Markdown table."""

import sys
import tempfile
from pathlib import Path

from validation import collectives, lbm


def main() -> int:
    print("| case | quantity | reference | result | error | bound |\n|---|---|---|---|---|---|")
    failures = 0
    for name, study in (lbm.QUICK | lbm.LONG | collectives.STUDIES).items():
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
