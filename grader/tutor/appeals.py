"""Regrade requests and their replies. Both are decisions, so both are in the history."""

from dataclasses import dataclass

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import Conflict, Decision, decide, decision_log
from grader.tutor.corrections import override
from grader.tutor.refusals import checked_part

MAX_PER_PART = 2
MAX_LENGTH = 3000


@dataclass(frozen=True)
class Appeal:
    request: Decision
    reply: Decision | None

    @property
    def student(self) -> str:
        return self.request.owner

    @property
    def part(self) -> str:
        return self.request.subject


def appeals_in(book: Gradebook, assignment: str, student: str | None = None) -> list[Appeal]:
    """Oldest first."""
    log = decision_log(book, assignment, None if student is None else [student])
    replies = {each.value["to"]: each for each in log if each.kind == "reply"}
    return [Appeal(each, replies.get(each.id)) for each in log if each.kind == "request"]


def ask(book: Gradebook, assignment: Assignment, student: str, part: str, text: str) -> None:
    checked_part(assignment, part)
    with book.transaction():
        earlier = [each for each in appeals_in(book, assignment.name, student) if each.part == part]
        if any(each.reply is None for each in earlier):
            raise GraderError(f"You have already asked about {part}. Wait for the reply.")
        if len(earlier) >= MAX_PER_PART:
            raise GraderError(
                f"A part can be asked about {MAX_PER_PART} times. Speak to your tutor instead."
            )
        words = _checked(text, "Say what you think was missed.")
        decide(book, assignment.name, "request", words, owner=student, subject=part, who=student)


def reply(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    appeal: Appeal,
    text: str,
    score: float | None,
    *,
    who: str,
) -> None:
    """Answer a request, and with a `score` override the part in the same step."""
    student, part = appeal.student, appeal.part
    with book.transaction():
        for each in appeals_in(book, assignment.name, student):
            if each.request.id == appeal.request.id and each.reply:
                raise Conflict(each.reply)
        value = {"to": appeal.request.id, "text": _checked(text, "Write a reply to the student.")}
        if score is not None:
            reason = f"regrade request: {value['text']}"
            override(course, book, assignment, student, part, score, reason=reason, who=who)
        decide(book, assignment.name, "reply", value, owner=student, subject=part, who=who)


def _checked(text: str, if_empty: str) -> str:
    if not (text := text.strip()):
        raise GraderError(if_empty)
    if len(text) > MAX_LENGTH:
        raise GraderError(f"The limit is {MAX_LENGTH:,} characters, and this has {len(text):,}.")
    return text
