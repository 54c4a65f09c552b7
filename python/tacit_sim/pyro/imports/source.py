"""Another code's input file, which keeps track of the keys that have been accounted for."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NoReturn

from tacit_sim.errors import InputError, one_of

MOST_BYTES = 1 << 20
MOST_COUNTED = 1 << 14  # species or modes


def flattened(table: Mapping[str, Any], group: str = "") -> Iterator[tuple[str, Any]]:
    """GENE's groups of one name are numbered from 1, as GS2's are in the file."""
    count = 0
    for key, value in table.items():
        if not isinstance(value, Mapping):
            yield f"{group}.{key}", value
        else:
            count += key == "species"
            yield from flattened(value, f"species_{count}" if key == "species" else key)


def spelt(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else repr(value)


def matches(name: str, patterns: str) -> bool:
    return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns.split())


class Source:
    """A key is named as "group.key", or without its group to find it in any, since codes move keys between versions."""

    def __init__(self, reader: Any, file: str | Path, numerical_groups: str) -> None:
        self.reader, self.code = reader, reader.code_name.replace("STELLA", "stella")
        self.notes: list[str] = []
        self._name = repr(str(file))[1:-1]
        self.text = self._read(Path(file))
        if included := re.search(r"(?im)^[ \t]*!include[ \t]+\S+[ \t]*$", self.text):  # a comment to the parser
            self.fail(f"`{included[0].strip()}` is not followed; put that file's text in its place")
        try:
            # GENE's record of a run has lines that are no namelist.
            reader.read_str(re.sub(r"(?ims)^\s*&info\b.*?^\s*/", "", self.text), detect_norm=False)
        except Exception as error:  # f90nml raises several kinds, and asserts
            cause = str(error) or "its syntax is wrong"
            self.fail(f"it cannot be read as an input of {self.code} ({cause}); check the file and the code's name")
        self._values = dict(flattened(reader.data))
        if not self._values:
            self.fail(f"it holds no settings of {self.code}; check the file and the code's name")
        for group, count in Counter(group for group, _ in reader.data.items()).items():
            if count > 1 and group != "species" and not matches(group, numerical_groups):
                self.fail(f"&{group} is there {count} times; keep the one that counts")
        self._unread = set(self._values)
        self.drop_groups(numerical_groups)

    def drop_groups(self, patterns: str) -> None:
        """Those that have no say in the physics, or that the file's options leave unused."""
        self._values = {key: value for key, value in self._values.items() if not matches(key.split(".")[0], patterns)}

    def ignore(self, patterns: str) -> None:
        """Keys that have no say in the physics, in whichever group."""
        self._unread -= {key for key in self._values if matches(key.partition(".")[2], patterns)}

    def has(self, key: str) -> bool:
        return bool(self._places(key))

    def value(self, key: str, default: Any = None) -> Any:
        """A key without a default is required."""
        places = self._places(key)
        self._unread -= set(places)
        if not places and default is None:
            self.fail(f"{key} is missing; give it, or check that this is an input of {self.code}")
        for place in places[1:]:
            if self._values[place] != self._values[places[0]]:
                self.refuse(place, f"differs from {places[0]}; remove one of them")
        return self._values[places[0]] if places else default

    def number(self, key: str, default: float | None = None) -> float:
        return self._as_number(key, self.value(key, default))

    def numbers(self, key: str, default: list[float] | None = None) -> list[float]:
        given = self.value(key, default)
        return [self._as_number(key, value) for value in (given if isinstance(given, list) else [given])]

    def positive(self, key: str, default: float | None = None) -> float:
        if (value := self.number(key, default)) <= 0:
            self.refuse(key, "is not positive; give a number above 0")
        return value

    def count(self, key: str, default: int | None = None) -> int:
        if (value := self.positive(key, default)) % 1 or value > MOST_COUNTED:
            self.refuse(key, f"is out of range; give a whole number up to {MOST_COUNTED}")
        return int(value)

    def flag(self, key: str, default: bool) -> bool:
        if not isinstance(value := self.value(key, default), bool):
            self.refuse(key, "is neither true nor false; give one of them")
        return value

    def choice(self, key: str, *allowed: Any) -> Any:
        """The first is the code's default. Text comes in lower case."""
        value = self.value(key, allowed[0])
        value = value.strip().lower() if isinstance(value, str) else value
        if value not in allowed:
            self.refuse(key, f"has no counterpart in Tacit; use {one_of(map(spelt, allowed))}")
        return value

    def require(self, neutral: Any, patterns: str) -> None:
        """Switches of physics that Tacit does not have, or cannot leave out. They must be as if they were absent."""
        for place, value in self._values.items():
            if matches(place.partition(".")[2], patterns):
                self.choice(place, bool(neutral) if isinstance(value, bool) and neutral in (0, 1) else neutral)

    def complete(self, group: str, **defaults: float | None) -> dict[str, float]:
        """Numbers that pyrokinetics is to read. Its defaults are not always the code's, so it gets them all."""
        numbers = {key: self.number(f"{group}.{key}", default) for key, default in defaults.items()}
        self.reader.add_flags({group: numbers})
        return numbers

    def refuse(self, key: str, problem_and_remedy: str) -> NoReturn:
        given = [f"{place.lstrip('.')} = {spelt(self._values[place]):.80}" for place in self._places(key)]
        self.fail(f"{given[0] if given else key} {problem_and_remedy}")

    def fail(self, problem_and_remedy: str) -> NoReturn:
        raise InputError(f"{self._name}: {problem_and_remedy}")

    def refuse_the_rest(self) -> None:
        if rest := [key.lstrip(".") for key in self._values if key in self._unread]:
            self.fail(f"Tacit does not know {one_of(rest)}; remove from a copy of the file what changes no physics")

    def _as_number(self, key: str, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
            self.refuse(key, "is not a number; give one")
        return float(value)

    def _places(self, key: str) -> list[str]:
        return [place for place in self._values if key.lower() in (place.lower(), place.lower().partition(".")[2])]

    def _read(self, path: Path) -> str:
        try:
            with path.open("rb") as stream:
                contents = stream.read(MOST_BYTES + 1)
        except OSError as error:
            self.fail(f"cannot read the file ({error.strerror}); check the path")
        if len(contents) > MOST_BYTES:
            self.fail("the file is larger than 1 MiB, the limit for an input; check that it is the right file")
        encoding = "utf-16" if contents.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
        return re.sub(r"\r\n?", "\n", contents.decode(encoding, errors="replace")) + "\n"
