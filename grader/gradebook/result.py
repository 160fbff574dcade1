"""The outcome of grading, as the gradebook stores it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from grader.checks.mending.hint import Hint
from grader.checks.probes.observation import Failure
from grader.checks.questions.answer_type import Status
from grader.gradebook.findings import Finding

SMALLEST = "smallest"
"""In a part's `detail`: what it did on the smallest failing input. Empty if none is smaller."""


@dataclass(frozen=True)
class PartResult:
    name: str
    question: str
    status: Status
    score: float | None
    """None for `unmarked` and `grader-fault`, and for `needs-review` with nothing to go on."""
    possible: float
    manual: bool = False
    feedback: str = ""
    answer: str = ""
    """Short text; for a written part, the student's Markdown."""
    expected: str = ""
    """Shown to the student only after release."""
    mistake: str = ""
    value: Any = None
    """A small answer that was read as a value, in the form of `probes.values.encode`."""
    failure: Failure | None = None
    detail: Mapping[str, Any] = field(default_factory=dict)
    hint: Hint | None = None
    """Added later, by `feedback --hints`."""

    @property
    def smallest(self) -> "PartResult | None":
        """The same part, as it did on the smallest input on which it fails."""
        found = self.detail.get(SMALLEST)
        return replace(self, **found) if found and isinstance(found, Mapping) else None

    @property
    def smallest_sentence(self) -> str:
        """The end of its mark's feedback, for readers that have only text."""
        return f" The smallest failing input found: {self.smallest.answer}" if self.smallest else ""

    @property
    def figure(self) -> str:
        """The student's figure as the address of an image, if the part has one."""
        data = self.detail.get("figure")
        return f"data:image/png;base64,{data}" if data and isinstance(data, str) else ""


@dataclass(frozen=True)
class Result:
    """One attempt under one version of the tests. It has every part of the assignment."""

    parts: tuple[PartResult, ...]
    flags: tuple[Finding, ...] = ()
    """For a tutor's notice. They do not hold a mark back."""
    review: tuple[Finding, ...] = ()
    """Causes for which a tutor must look before the mark counts."""
    seconds: float = 0.0
