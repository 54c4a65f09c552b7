from collections.abc import Iterable


class InputError(ValueError):
    """A case, an argument or a folder was refused, and nothing was changed."""


class RunError(RuntimeError):
    """A run failed: it diverged, a file could not be written, or the program was killed."""


def one_of(choices: Iterable[object], most: int = 12) -> str:
    """The choices for a message, with the middle of a long list left out."""
    words = [str(choice) for choice in choices]
    if len(words) > most:
        words[most // 2 : -most // 2] = ["..."]
    return " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
