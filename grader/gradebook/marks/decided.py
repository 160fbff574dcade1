"""The decisions that bear on a mark, arranged for look-up."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from grader.gradebook.book import Gradebook
from grader.gradebook.dealing import sections_of
from grader.gradebook.decisions import Decision, Kind, decision_log


class Decided:
    """The last word on each matter. The owner "" is everyone."""

    def __init__(
        self, log: Iterable[Decision], sections: Callable[[str], list[str]] = lambda student: []
    ) -> None:
        self.sections = sections
        """The sections whose due times a student may use."""
        self._last: dict[tuple[str, Kind, str], dict[int | None, Decision]] = {}
        for each in log:
            self._last.setdefault((each.owner, each.kind, each.subject), {})[each.attempt] = each

    @classmethod
    def load(
        cls, book: Gradebook, assignment: str, owners: Iterable[str] | None = None
    ) -> "Decided":
        log = decision_log(book, assignment, None if owners is None else ["", *owners])
        return cls(log, partial(sections_of, book, assignment))

    def last(
        self, owner: str, kind: Kind, subject: str = "", attempt: int | None = None
    ) -> Decision | None:
        """It may be a withdrawal."""
        return self._last.get((owner, kind, subject), {}).get(attempt)

    def value(self, owner: str, kind: Kind, subject: str = "", attempt: int | None = None) -> Any:
        decision = self.last(owner, kind, subject, attempt)
        return decision.value if decision else None

    def on_any_attempt(self, owner: str, kind: Kind, subject: str) -> Iterator[Decision]:
        """Those that stand."""
        for decision in self._last.get((owner, kind, subject), {}).values():
            if decision.value is not None:
                yield decision
