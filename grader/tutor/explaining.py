"""The whole story of one student's mark, as an appeal needs it."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from grader.course.policy import Policy
from grader.gradebook.attempts import Attempt, attempts_of, list_files
from grader.gradebook.book import Gradebook
from grader.gradebook.groups import members
from grader.gradebook.hint_words import hint_text
from grader.gradebook.marks.deadlines import deadline_of
from grader.gradebook.marks.model import PartMark, StudentMark, points
from grader.gradebook.papers import drawn_paper
from grader.gradebook.result import PartResult
from grader.gradebook.results import latest_result, outline_of
from grader.gradebook.variants import revisions_of
from grader.tutor.facade import OpenAssignment

_LONGEST_VALUE = 200


def explain(self: OpenAssignment, student: str) -> list[str]:
    """Lines of plain text. They hold expected answers, so they are for staff."""
    with self.book.snapshot():
        mark = self.student_mark(student)
        sections = {
            "Mark": _summary(self, mark),
            "Variant": _variant(self, mark),
            "Attempts": _attempts(self, mark),
            "Results": _results(self.book, mark),
            "History": _history(self, student),
        }
        lines = [f"{self.name}: {student} {mark.name}".rstrip()]
        for title, section in sections.items():
            lines += ["", title, *(_indented(text) for text in list(section) or ["None."])]
    return lines


def _indented(text: str) -> str:
    """A student's own lines stay inset, where they cannot pass for ours."""
    return "  " + "\n          ".join(text.splitlines())


def _summary(self: OpenAssignment, mark: StudentMark) -> Iterator[str]:
    policy = self.policy
    yield (
        f"{mark.status}; autograded {points(mark.auto)} of {points(mark.auto_possible)}; "
        f"penalty {points(mark.penalty)}; total {points(mark.total)} of {points(mark.possible)}"
    )
    if mark.owner != mark.student:
        yield f"In {mark.owner}: {', '.join(members(self.book, self.name, mark.owner))}"
    deadline = deadline_of(self.book, self.spec, mark.student)
    if deadline.due:
        grace = f", with {policy.grace} of grace" if policy.grace else ""
        cutoff = f"; cut-off {policy.show(deadline.cutoff)}" if deadline.cutoff else ""
        yield f"Due {policy.show(deadline.due)}{grace}{cutoff}"
    yield from (f"Needs review: {cause}" for cause in mark.review)
    yield from (f"Flag: {flag}" for flag in mark.flags)


def _variant(self: OpenAssignment, mark: StudentMark) -> Iterator[str]:
    paper = drawn_paper(self.book, self.spec, mark.owner)
    if paper and paper.is_dealt:
        yield f"Questions: {', '.join(each.id for each in paper.assignment.questions)}"
    for name, drawn in paper.draws.items() if paper else ():
        if drawn.params:
            values = ", ".join(f"{key} = {_brief(value)}" for key, value in drawn.params.items())
            yield f"{name.partition(':')[2]}: {values}"
    for revision, at in revisions_of(self.book, self.name, mark.owner):
        age = "current" if revision == self.given_to(mark.owner).revision else "since changed"
        made = self.policy.show(datetime.fromisoformat(at))
        yield f"Handout of revision {revision} ({age}), made {made}"


def _brief(value: Any) -> str:
    if hasattr(value, "columns"):
        return f"a table of {value.shape[0]} rows and {value.shape[1]} columns"
    text = " ".join((repr(value) if isinstance(value, str) else str(value)).split())
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


def _attempts(self: OpenAssignment, mark: StudentMark) -> Iterator[str]:
    policy = self.policy
    for attempt in attempts_of(self.book, self.name, mark.owner, policy.zone):
        counts = " (counts)" if attempt == mark.attempt else ""
        yield f"Attempt {attempt.id}{counts}: {_origin(attempt, policy)}"
        for file in list_files(self.book, attempt):
            yield f"    {file.name}, {file.size:,} bytes, SHA-256 {file.digest[:16]}"
        if outline := outline_of(self.book, attempt):
            scores = [part.score for part in outline.parts.values() if part.score is not None]
            earned = points(sum(scores)) if scores else "no score"
            yield f"    Graded {policy.show(outline.graded_at)}: the tests gave {earned}"


def _origin(attempt: Attempt, policy: Policy) -> str:
    when = policy.show(attempt.submitted_at) if attempt.submitted_at else "at an unknown time"
    said = [f"handed in by {attempt.student} {when}"]
    if attempt.repairs:
        said = [f"a repaired copy of attempt {attempt.repairs}"]
    if attempt.late:
        said.append("marked late by the LMS")
    said.append(f"taken in {policy.show(attempt.received_at)}")
    return "; ".join(said) + (f" ({attempt.source})" if attempt.source else "")


def _results(book: Gradebook, mark: StudentMark) -> Iterator[str]:
    result = latest_result(book, mark.attempt) if mark.attempt else None
    found = {part.name: part for part in result.parts} if result else {}
    for part in mark.parts.values() if mark.status != "missing" else ():
        yield f"{part.name}: {points(part.score)} of {points(part.possible)}, {part.status}"
        for label, text in _evidence(part, found.get(part.name)).items():
            if text:
                yield f"    {label}: {text}"


def _evidence(part: PartMark, found: PartResult | None) -> dict[str, str]:
    evidence = {}
    if part.source != "tests":
        evidence[part.source.capitalize()] = ": ".join(filter(None, (part.marker, part.reason)))
    if found and found.score != part.score and not part.manual:
        evidence["The tests gave"] = f"{points(found.score)}, {found.status}"
    if found and (found.status != "correct" or found.detail.get("followed")):
        evidence["Answer"] = found.answer
        evidence["Expected"] = found.expected
        evidence["Mistake"] = found.mistake if found.mistake not in part.feedback else ""
        evidence["Raised"] = str(found.failure or "")
        evidence["Hint"] = hint_text(part.hint).removeprefix("Hint: ") if part.hint else ""
        evidence["Change"] = f"\n{found.hint.diff}" if found.hint and found.hint.diff else ""
        evidence["Fault"] = str(found.detail.get("fault", ""))
    if part.status != "correct" or part.source != "tests" or "Answer" in evidence:
        evidence["Feedback"] = part.feedback
    return evidence


def _history(self: OpenAssignment, student: str) -> Iterator[str]:
    for event in self.timeline(student):
        why = f" [{event.why}]" if event.why else ""
        yield f"{self.policy.show(event.at)}  {event.who}: {event.what}{why}"
