"""What a validation compares."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

CASES = Path(__file__).parent / "cases"
REFERENCE = Path(__file__).parent / "reference"


@dataclass(frozen=True)
class Comparison:
    quantity: str
    reference: float  # 0 if the result is an error norm; otherwise the bound is relative
    result: float
    bound: float

    @property
    def error(self) -> float:
        return abs(self.result / self.reference - 1) if self.reference else abs(self.result)

    @property
    def passes(self) -> bool:
        return self.error <= self.bound


Study = Callable[[Path], Iterator[Comparison]]
