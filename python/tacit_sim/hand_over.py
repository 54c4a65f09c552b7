"""The end of src/cli/hand_over.cpp, by which the program has this package carry out a command."""

import pkgutil
import sys
from typing import NoReturn

from tacit_sim.errors import InputError, RunError


def main(function: str, *arguments: str) -> NoReturn:
    """Calls a function such as "movies:command" with KEYWORD=TEXT arguments, and ends as the program would."""
    try:
        pkgutil.resolve_name(f"tacit_sim.{function}")(**dict(argument.split("=", 1) for argument in arguments))
    except (InputError, RunError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except KeyboardInterrupt:
        sys.exit(1)
    sys.exit(0)
