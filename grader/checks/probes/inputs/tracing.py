"""Following which lines of the work's own code a call passes through, and stopping a long one."""

import sys
from collections import Counter
from collections.abc import Callable
from types import FrameType
from typing import Any

from grader.checks.probes.code_use import OwnLines


class Unfinished(Exception):
    """Stands for the result of a call that was stopped."""


class _Stop(BaseException):
    """`except Exception` in the work does not catch it."""


class Tracer:
    """A step is a line. Steps are counted, so that a busy machine finds what an idle one does."""

    def __init__(self, function: Callable[..., Any], limit: int) -> None:
        self.limit, self.steps, self._function = limit, 0, function
        self._hook = OwnLines(self._line)
        self._jumps: Counter[tuple[int, int]] = Counter()
        self._last = 0

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        self.steps = self._last = 0
        self._jumps.clear()
        before = sys.gettrace()
        sys.settrace(self._hook)
        try:
            result = self._function(*args, **kwargs)
            return self._followed(result) if hasattr(result, "__next__") else result
        except _Stop:
            raise Unfinished from None
        finally:
            sys.settrace(before)

    def coverage(self) -> set[tuple[int, int, int]]:
        """Each jump from line to line in the last call, with roughly how often it was made."""
        return {(*jump, min(times, 2 + times.bit_length())) for jump, times in self._jumps.items()}

    def constants(self) -> list[object]:
        """Those of all the code that has run."""
        found = [each for code, own in self._hook.met.items() if own for each in code.co_consts]
        return found + [each for group in found if type(group) is tuple for each in group]

    def _followed(self, iterator: Any) -> Any:
        """A generator runs only as it is read. It must stay of its own type."""
        if type(iterator).__name__ != "generator":
            return iterator
        items = list(iterator)
        return (each for each in items)

    def _line(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            line = frame.f_lineno
            self._jumps[self._last, line] += 1
            self._last = line
            self.steps += 1
            if self.steps > self.limit:
                raise _Stop
        return self._line
