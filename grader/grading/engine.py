"""What a batch asks of an engine: from one attempt's files and a paper to a result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from grader.questions.results import Result
from grader.variants.paper import Paper


@dataclass(frozen=True)
class Submission:
    paper: Paper
    files: Mapping[str, bytes]
    partners: Sequence[str] = ()
    """The members of the owner's group, any of whom the stamp may name."""
    accepted: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By part, the expressions that also earn full marks."""


Finish = Callable[[], Result]
Run = Callable[[], Finish]


class Engine(Protocol):
    """Grades in three steps, `begin(submission)()()`, so that many can be under way at once.

    Authors' code is not thread-safe, so `begin` and the `Finish` are called on one thread. Only
    the `Run` between them, which waits for the student's code, is called from others. A
    `GraderError` from `start` or from a `Run` stops the batch.
    """

    @property
    def name(self) -> str:
        """Part of the cache key, and stored with each result."""

    def start(self) -> int:
        """Get ready, and say how many runs may overlap. Called only if there is work."""

    def begin(self, submission: Submission) -> Run: ...

    def close(self) -> None:
        """End every process, so that a waiting `Run` returns."""
