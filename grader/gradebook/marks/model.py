"""A derived mark."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from grader.checks.mending.hint import Hint
from grader.checks.questions.answer_type import Status
from grader.gradebook.attempts import Attempt
from grader.gradebook.findings import Finding
from grader.gradebook.marks.deadlines import Lateness

Source = Literal["tests", "marker", "override", "kept", "credited", "dropped"]
MarkStatus = Literal["graded", "needs-review", "missing"]


@dataclass(frozen=True, slots=True)
class PartMark:
    name: str
    question: str
    score: float | None
    possible: float
    status: Status
    feedback: str = ""
    manual: bool = False
    mistake: str = ""
    source: Source = "tests"
    """Where the score comes from. `kept` is a score that a raise-only regrade did not lower."""
    comment: str = ""
    """The marker's words to the student, which `feedback` also holds."""
    items: tuple[str, ...] = ()
    """The keys of the rubric items ticked."""
    marker: str = ""
    """Who marked or overrode it."""
    reason: str = ""
    """Why it was overridden, dropped or credited. For staff only."""
    seen: int = 0
    """Pass this back to `mark_written`, or for an autograded part to `override`."""
    bonus: bool = False
    hint: Hint | None = None
    """A proven one, without the change itself."""

    @property
    def out_of(self) -> float:
        """What it adds to the points possible."""
        return 0.0 if self.bonus else self.possible


@dataclass(frozen=True, slots=True)
class Cause:
    """Why a tutor must look, and what it takes to settle that."""

    finding: Finding
    clearable: bool = False
    """Whether a tutor's word is enough, with no new score or time."""
    ours: bool = False
    """Whether grading failed or has yet to run, which must never become a student's zero."""
    holds_for_rivals: bool = True
    """Whether it leaves the attempt's own score in doubt, even while another one counts."""

    @property
    def text(self) -> str:
        return self.finding.text


@dataclass(frozen=True, slots=True)
class StudentMark:
    student: str
    name: str
    section: str
    owner: str
    status: MarkStatus
    notices: tuple[Finding, ...]
    """What is flagged."""
    causes: tuple[Cause, ...]
    parts: Mapping[str, PartMark]
    auto: float | None
    """Autograded parts with their overrides, before any penalty."""
    auto_possible: float
    auto_total: float | None
    """`auto` less the penalty that it would bear alone."""
    total: float | None
    """After the penalty. None until everything is marked and reviewed, and when excused."""
    possible: float
    penalty: float
    """The points lost to lateness."""
    lateness: Lateness
    due: datetime | None
    excused: bool
    attempt: Attempt | None
    """The one that counts."""

    @property
    def flags(self) -> tuple[str, ...]:
        """The notices in words, for showing only."""
        return tuple(notice.text for notice in self.notices)

    def flagged(self, kind: str) -> list[Finding]:
        return [notice for notice in self.notices if notice.kind == kind]

    @property
    def review(self) -> tuple[str, ...]:
        """The causes in words, for showing only."""
        return tuple(cause.text for cause in self.causes)

    @property
    def unmarked(self) -> list[str]:
        """The written parts that the total waits for. One that is worth 0 holds nothing up."""
        return [p.name for p in self.parts.values() if p.status == "unmarked" and p.possible]

    @property
    def so_far(self) -> tuple[float, float]:
        """What the parts with a score earn, less the penalty, and what they are out of."""
        scored = [part for part in self.parts.values() if part.score is not None]
        earned = sum(part.score or 0.0 for part in scored) - self.penalty
        return round(earned, 6) + 0.0, round(sum(part.out_of for part in scored), 6)

    def unfinished(self, auto_only: bool = False) -> list[str]:
        """Why this mark may not go to the LMS yet. Missing and excused work holds nothing up."""
        if self.excused:
            return []
        reasons = list(self.review)
        if self.unmarked and not auto_only:
            reasons.append(f"unmarked: {', '.join(self.unmarked)}")
        return reasons

    def as_json(self) -> dict[str, Any]:
        """One object of `grader marks --json`. Scripts rely on it, so keys are only ever added."""
        return {
            "student": self.student,
            "name": self.name,
            "section": self.section,
            "status": self.status,
            "flags": [*self.flags, *(f"review: {cause}" for cause in self.review)],
            "auto": self.auto,
            "auto_possible": self.auto_possible,
            "penalty": self.penalty,
            "total": self.total,
            "possible": self.possible,
            "excused": self.excused,
            "attempt": self.attempt.id if self.attempt else None,
            "review": list(self.review),
            "parts": {
                name: {
                    "score": part.score,
                    "possible": part.possible,
                    "status": part.status,
                    "feedback": part.feedback,
                    "source": part.source,
                    **({"bonus": True} if part.bonus else {}),
                    **({"hint_lines": part.hint.lines} if part.hint else {}),
                }
                for name, part in self.parts.items()
            },
        }


def status_for(score: float, possible: float) -> Status:
    return "correct" if score >= possible else "partial" if score > 0 else "wrong"


def points(score: float | None) -> str:
    """A score as people write it."""
    return "-" if score is None else f"{score:.4f}".rstrip("0").rstrip(".")
