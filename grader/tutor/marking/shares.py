"""Sharing out the written answers among markers."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from grader.course.assignment import Assignment
from grader.errors import GraderError
from grader.formats.wording import some
from grader.gradebook.book import Gradebook
from grader.gradebook.marks.derive import each_mark
from grader.gradebook.marks.model import StudentMark
from grader.gradebook.shares import Share, save_shares, shares
from grader.tutor.facade import OpenAssignment

By = Literal["evenly", "section", "question"]


def owners_marks(book: Gradebook, assignment: Assignment) -> dict[str, StudentMark]:
    with book.snapshot():
        return by_owner(each_mark(book, assignment))


def by_owner(marks: Iterable[StudentMark]) -> dict[str, StudentMark]:
    """For each owner with work to mark, the mark of the member who has most left unmarked."""
    found: dict[str, StudentMark] = {}
    for mark in marks:
        known = found.get(mark.owner)
        wanted = mark.attempt and not mark.excused
        if wanted and (known is None or len(mark.unmarked) > len(known.unmarked)):
            found[mark.owner] = mark
    return found


def share_out(
    self: OpenAssignment,
    markers: Mapping[str, Sequence[str]],
    by: By = "evenly",
    *,
    afresh: bool = False,
) -> dict[Share, str]:
    """Share out the unmarked answers, and return their markers. `markers` gives each the
    sections or questions that must be theirs, if any. What one of them already holds stays
    theirs, so that a late submission reshuffles nothing, unless `afresh`."""
    _check_names(markers)
    with self.book.transaction():
        lots: dict[str, list[Share]] = {}
        marks = owners_marks(self.book, self.spec)
        for owner, mark in marks.items():
            for part in self.parts.values():
                if part.type.marked_by_hand and part.name in mark.parts:
                    question = self.spec.question_of(part.name)
                    lot = {"evenly": owner, "section": mark.section, "question": question}[by]
                    lots.setdefault(lot, []).append((owner, part.name))
        wished = _wishes(markers, by, lots)
        held = {} if afresh else shares(self.book, self.name)
        held = {share: marker for share, marker in held.items() if marker in markers}
        waiting = {(owner, part) for owner, mark in marks.items() for part in mark.unmarked}
        load = Counter(dict.fromkeys(markers, 0) | Counter(held.values()))
        allotted: dict[Share, str] = {}

        def turn(lot: str) -> tuple[bool, int, str]:
            return lot not in wished, -len(waiting.intersection(lots[lot])), lot

        for lot in sorted(lots, key=turn):
            holders = Counter(held[share] for share in lots[lot] if share in held)
            usual = max(holders, key=holders.__getitem__) if holders else None
            marker = wished.get(lot) or usual or min(markers, key=load.__getitem__)
            for share in waiting.intersection(lots[lot]):
                allotted[share] = marker if lot in wished else held.get(share, marker)
                load[allotted[share]] += share not in held
        save_shares(self.book, self.name, allotted)
    return dict(sorted(allotted.items()))


def _check_names(markers: Mapping[str, Sequence[str]]) -> None:
    if not markers:
        raise GraderError("Name at least one marker.")
    for marker in markers:
        if not (marker.strip() and marker.isprintable() and len(marker) <= 80):
            raise GraderError(f"A marker's name has 1 to 80 characters, unlike {marker[:90]!r}.")


def _wishes(
    markers: Mapping[str, Sequence[str]], by: By, lots: Mapping[str, list[Share]]
) -> dict[str, str]:
    wished: dict[str, str] = {}
    for marker, names in markers.items():
        for name in names:
            if by == "evenly":
                raise GraderError(f"To give {marker} {name!r}, deal by section or by question.")
            if name not in lots:
                raise GraderError(
                    f"No {by} {name!r} has written answers. These do: {some(sorted(lots), 30)}."
                )
            if wished.setdefault(name, marker) != marker:
                raise GraderError(f"The {by} {name!r} is given to {wished[name]} and {marker}.")
    return wished
