"""`tacit import`: the case that matches another code's input.

pyrokinetics parses the file and converts its flux surface. It passes over many of a code's switches, so each code has a
module that accounts for every key: it is converted, is known to be numerical, or is refused.
"""

import textwrap
import warnings
from pathlib import Path

from tacit_sim.errors import InputError, one_of
from tacit_sim.pyro.imports import cgyro, gene, gs2, gx, stella
from tacit_sim.pyro.imports.source import Source
from tacit_sim.pyro.tables import case_text

CODES = {"gs2": gs2, "stella": stella, "gene": gene, "cgyro": cgyro, "gx": gx}


def import_case(code: str, file: str | Path) -> str:
    """The text of the case. Comments at its head give the units, and say where its model differs from the code's."""
    if (module := CODES.get(code.lower())) is None:
        raise InputError(f"{code} is not a code that can be imported; use {one_of(CODES)}")
    with warnings.catch_warnings(action="ignore"):  # pyrokinetics remarks on what it leaves out
        source = Source(module.READER(), file, module.NUMERICAL_GROUPS)
        case = module.convert(source)
    source.refuse_the_rest()
    lines = (line for note in source.notes for line in textwrap.wrap(note, 118))
    return "".join(f"# {line}\n" for line in lines) + case_text(case)


def command(code: str, file: str) -> None:
    print(import_case(code, file), end="")
