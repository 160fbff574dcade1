"""When two numbers count as the same."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.checks.answers.compare.reading import as_float
from grader.errors import AuthorError

DEFAULT = 1e-6
RESIDUE = 1e-12
"""What floating-point arithmetic may leave where the exact result is zero."""

_SLACK = 1 + 1e-9  # An answer exactly on the limit passes, however the subtraction rounds.


@dataclass(frozen=True)
class Tolerance:
    relative: float = DEFAULT
    absolute: float = 0.0

    def __post_init__(self) -> None:
        if not (0 <= self.relative < 1 and 0 <= self.absolute < math.inf):
            raise AuthorError(
                "tolerance is a share of the right answer, from 0 up to 1, and absolute is 0 or "
                f"more; they are {self.relative!r} and {self.absolute!r}."
            )

    @property
    def exact_for_integers(self) -> bool:
        """The default allows for rounding error, which a count does not have."""
        return self.relative <= DEFAULT and self.absolute < 1

    def close(self, got: float, want: float) -> bool:
        if got == want:
            return True
        if isinstance(got, int) and isinstance(want, int) and self.exact_for_integers:
            return False
        got, want = as_float(got), as_float(want)
        if not (math.isfinite(got) and math.isfinite(want)):
            return math.isnan(got) and math.isnan(want)
        room = max(self.relative * abs(want), self.absolute, 0 if want else RESIDUE)
        return abs(got - want) <= room * _SLACK

    def each_close(self, got: Any, want: Any) -> Any:
        """`close` for arrays of floats, item by item."""
        with np.errstate(all="ignore"):
            size = np.where(np.isfinite(want), np.abs(want), 0.0)
            floor = max(self.absolute, RESIDUE * min(1.0, size.max(initial=0.0) or 1.0))
            near = np.abs(got - want) <= np.maximum(self.relative * size, floor) * _SLACK
            return near | (got == want) | (np.isnan(got) & np.isnan(want))
