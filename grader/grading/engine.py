"""What a batch asks of an engine: from one attempt's files and a paper to a result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from grader.course.variants.paper import Paper
from grader.gradebook.result import Result


@dataclass(frozen=True)
class Submission:
    paper: Paper
    files: Mapping[str, bytes]
    partners: Sequence[str] = ()
    """The members of the owner's group, any of whom the stamp may name."""
    accepted: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By part, the expressions that also earn full marks."""


class Engine(Protocol):
    """A `GraderError` from `start` or `grade` stops the batch."""

    @property
    def name(self) -> str:
        """Part of the cache key, and stored with each result."""

    def start(self, count: int) -> int:
        """Get ready for `count` submissions, and say how many threads may call `grade`."""

    def grade(self, submission: Submission) -> Result: ...

    def close(self) -> None:
        """End every process, so that a waiting `grade` returns."""
