"""A proven hint, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

Kind = Literal[
    "arguments",
    "brackets",
    "call",
    "case",
    "comparison",
    "condition",
    "expression",
    "extra",
    "in-place",
    "indent",
    "index",
    "items",
    "keyword",
    "logic",
    "missing",
    "move",
    "name",
    "no-return",
    "off-by-one",
    "operator",
    "order",
    "range",
    "remove",
    "return",
    "statement",
    "swap",
    "term",
    "type",
    "unused",
    "value",
]
"""Stored, so a kind is never renamed."""

MAY_BE_MENDED = ("wrong", "partial", "error", "unreadable", "timeout", "out-of-memory")
"""The statuses of work that is searched."""


@dataclass(frozen=True)
class Change:
    kind: Kind
    cell: str
    """A cell's number, or a script's name."""
    line: int
    """From 1, as the student's editor counts."""
    code: str
    """That line, as the student wrote it."""
    gist: str = ""
    """What changes, without the student's own names. It may quote the solution."""


@dataclass(frozen=True)
class Hint:
    """With no `changes`, the search found nothing."""

    changes: tuple[Change, ...] = ()
    after: tuple[str, ...] = ()
    """The student's other functions that were put right first."""
    is_inherited: bool = False
    """Whether `changes` are just those that mend `after`."""
    diff: str = ""
    """The lines before and after. It may quote the solution."""

    @property
    def lines(self) -> list[int]:
        return sorted({change.line for change in self.changes})

    def before_release(self) -> "Hint":
        """Without anything that tells what the code should be."""
        changes = tuple(replace(change, gist="") for change in self.changes)
        return replace(self, changes=changes, diff="")

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        changes = tuple(Change(**each) for each in data["changes"])
        return cls(changes, tuple(data["after"]), data["is_inherited"], data["diff"])
