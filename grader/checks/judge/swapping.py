"""Where in a student's code the solution's helpers are put."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from grader.checks.judge.dependencies import steps_of
from grader.checks.probes.runs import TAG


class Swaps:
    """Is asked about each statement in order. `code` has what sets each helper.

    A helper is replaced as soon as it is set, since the same cell may go on to use it. One that
    the work never sets is supplied before its first use.
    """

    def __init__(self, code: Mapping[str, str], bound: Iterable[str]) -> None:
        self.code, self._missing = code, code.keys() - set(bound)

    def before(self, reads: Collection[str]) -> list[str]:
        needed = sorted(self._missing.intersection(reads))
        self._missing.difference_update(needed)
        return [self.code[helper] for helper in needed]

    def after(self, binds: Collection[str]) -> list[str]:
        return [code for helper, code in self.code.items() if helper in binds]


def is_program(value: Any) -> bool:
    return isinstance(value, tuple) and value[:1] == (TAG,)


def swapped_program(program: Any, code: Mapping[str, str]) -> tuple[str, list[tuple[str, str]]]:
    """A program defines its own functions afresh on every run, so the swap goes into its text."""
    return TAG, [(label, "\n".join(_swapped(source, code))) for label, source in program[1]]


def _swapped(source: str, code: Mapping[str, str]) -> Iterator[str]:
    if not (steps := steps_of(source)):  # It may not compile, and must then fail as before.
        yield source
    for step in steps:
        yield step.text
        yield from (code[helper] for helper in code if helper in step.binds)
