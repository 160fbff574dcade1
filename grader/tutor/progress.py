"""Where each student and each marker stands."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from statistics import fmean

from grader.gradebook.marks.model import StudentMark
from grader.gradebook.shares import Share

STAGES = {
    "done": "Marked",
    "to-mark": "To mark",
    "review": "Needs review",
    "grading": "Being graded",
    "missing": "Missing",
    "excused": "Excused",
}


def stage_of(mark: StudentMark, being_graded: Collection[str]) -> str:
    if mark.excused:
        return "excused"
    if mark.status == "missing":
        return "missing"
    if mark.status == "needs-review":
        return "grading" if mark.attempt and mark.attempt.student in being_graded else "review"
    return "to-mark" if mark.unmarked else "done"


@dataclass
class Tally:
    """A class, or one section of it."""

    stages: Counter[str] = field(default_factory=Counter)
    totals: list[float] = field(default_factory=list)
    autograded: list[float] = field(default_factory=list)

    @property
    def mean(self) -> float | None:
        """None while writing waits: the first to have a total are those who wrote nothing."""
        finished = self.totals and not self.stages["to-mark"]
        return round(fmean(self.totals), 1) if finished else None

    @property
    def auto_mean(self) -> float | None:
        return round(fmean(self.autograded), 1) if self.autograded else None


def tally(marks: Iterable[StudentMark], being_graded: Collection[str]) -> Tally:
    found = Tally()
    for mark in marks:
        stage = stage_of(mark, being_graded)
        found.stages[stage] += 1
        if mark.total is not None:
            found.totals.append(mark.total)
        if stage in ("done", "to-mark") and mark.auto is not None:
            found.autograded.append(mark.auto)
    return found


@dataclass
class Marking:
    """Some written answers: one marker's, or one part's."""

    marked: int = 0
    waiting: int = 0
    earned: float = 0.0
    possible: float = 0.0

    @property
    def share(self) -> int:
        return self.marked + self.waiting

    @property
    def percent(self) -> int | None:
        return round(100 * self.earned / self.possible) if self.possible else None


def marking_by(
    marks: Iterable[StudentMark], shares: Mapping[Share, str]
) -> dict[tuple[str, str], Marking]:
    """By marker and part. An answer counts for whoever marked it; until then, for whoever it was
    dealt to, or for the marker "". `marks` has one mark for each owner."""
    found: dict[tuple[str, str], Marking] = {}
    for mark in marks:
        for part in mark.parts.values():
            if part.status == "unmarked":
                marker = shares.get((mark.owner, part.name), "")
                found.setdefault((marker, part.name), Marking()).waiting += 1
            elif part.manual and part.marker and part.score is not None:
                row = found.setdefault((part.marker, part.name), Marking())
                row.marked += 1
                row.earned += part.score
                row.possible += part.possible
    return found


def summed(rows: Iterable[Marking]) -> Marking:
    total = Marking()
    for row in rows:
        total.marked, total.waiting = total.marked + row.marked, total.waiting + row.waiting
        total.earned, total.possible = total.earned + row.earned, total.possible + row.possible
    return total


def by_marker(rows: Mapping[tuple[str, str], Marking]) -> dict[str, Marking]:
    markers = sorted({marker for marker, _ in rows}, key=lambda name: (not name, name.casefold()))
    return {m: summed(row for key, row in rows.items() if key[0] == m) for m in markers}
