"""Putting a result together, and what needs no run: written parts, unusable files, our faults."""

import re
import traceback
from collections.abc import Iterable, Mapping

from grader.checks.judge.verdicts import FAULT_FEEDBACK
from grader.checks.questions.model import Part
from grader.course.assignment import Assignment
from grader.errors import GraderError
from grader.gradebook.findings import Finding
from grader.gradebook.result import PartResult, Result
from grader.grading.submissions.work import Work

FAULT = Finding("grader-fault")
NOTHING_WRITTEN = "(Nothing under the label."
MAX_WRITTEN_CHARACTERS = 50_000
_INLINE_IMAGE = re.compile(r"data:image/[\w+.-]+;base64,[\w+/=]{200,}")


def cause_of(error: Exception) -> str:
    if isinstance(error, GraderError):
        return str(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{frame.filename.rpartition('/')[2]}, line {frame.lineno}"
    return f"{type(error).__name__}: {error} ({place}). Please report it"


def is_fault(result: Result) -> bool:
    """Whether something of ours went wrong, so that the next run must try again."""
    return FAULT in result.flags


def any_lost(parts: Iterable[PartResult]) -> bool:
    return any(not part.manual and part.status != "correct" for part in parts)


def assembled(
    assignment: Assignment,
    work: Work,
    marks: Mapping[str, PartResult],
    seconds: float,
    *,
    flags: Iterable[Finding] = (),
    review: Iterable[Finding] = (),
    fault: str | None = None,
    has_own_code: bool = False,
) -> Result:
    """Either engine's result, from its `marks` for the coded parts and any `fault` of its run."""
    parts = tuple(
        _written_result(assignment, part, work) if part.type.marked_by_hand else marks[name]
        for name, part in assignment.parts.items()
    )
    faults = _fault_causes(parts)
    if fault and any_lost(parts) and not faults:  # the end may not have been reached
        faults.append(fault_finding(fault))
    flags = [*work.flags, *flags, *([FAULT] if faults else [])]
    if not has_own_code and all(part.status == "blank" for part in parts):
        flags.append(Finding("untouched"))
    doubts = work.project.doubts if any_lost(parts) else ()
    return Result(parts, tuple(flags), (*work.problems, *doubts, *review, *faults), seconds)


def _written_result(assignment: Assignment, part: Part, work: Work) -> PartResult:
    name, question = part.name, assignment.question_of(part.name)
    writing = work.written[name]
    if not writing and not work.documents:
        return PartResult(name, question, "blank", 0, part.points, True, "No answer was given.")
    text = _INLINE_IMAGE.sub("pasted-image", writing.text)[:MAX_WRITTEN_CHARACTERS]
    if not text:
        beside = ", ".join(work.documents[:5])
        text = "(A picture.)" if writing else f"{NOTHING_WRITTEN} Also handed in: {beside})"
    detail = {"images": len(writing.images)} if writing.images else {}
    return PartResult(name, question, "unmarked", None, part.points, True, "", text, detail=detail)


def unusable_result(assignment: Assignment, work: Work) -> Result:
    feedback = f"{work.problems[0].statement}. A tutor will look at it."
    parts = (
        PartResult(name, assignment.question_of(name), "needs-review", None, part.points,
                   part.type.marked_by_hand, feedback)
        for name, part in assignment.parts.items()
    )  # fmt: skip
    flags = [Finding("unusable-file", problem=problem) for problem in work.problems]
    return Result(tuple(parts), tuple(flags), work.problems)


def faulty_part(assignment: Assignment, part: Part, cause: str) -> PartResult:
    question, manual = assignment.question_of(part.name), part.type.marked_by_hand
    detail = {"fault": cause}
    return PartResult(
        part.name,
        question,
        "grader-fault",
        None,
        part.points,
        manual,
        FAULT_FEEDBACK,
        detail=detail,
    )


def fault_result(assignment: Assignment, cause: str) -> Result:
    parts = tuple(faulty_part(assignment, part, cause) for part in assignment.parts.values())
    return Result(parts, (FAULT,), tuple(_fault_causes(parts)))


def _fault_causes(parts: Iterable[PartResult]) -> list[Finding]:
    """One cause for each part that a fault cost, so that an override of that part clears it."""
    return [
        fault_finding(str(part.detail.get("fault", "unknown"))).having(part=part.name)
        for part in parts
        if part.status == "grader-fault"
    ]


def fault_finding(cause: str) -> Finding:
    return Finding("fault", cause=cause.rstrip("."))
