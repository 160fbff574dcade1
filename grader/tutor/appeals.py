"""Regrade requests and their replies. Both are decisions, so both are in the history."""

from dataclasses import dataclass

from grader.errors import GraderError
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import Conflict, Decision, decision_log
from grader.gradebook.history import history_of
from grader.tutor.facade import OpenAssignment
from grader.tutor.refusals import checked_part

MAX_PER_PART = 2
MAX_LENGTH = 3000


@dataclass(frozen=True)
class Appeal:
    request: Decision
    reply: Decision | None
    scores: tuple[float | None, float | None] = (None, None)
    """The part's score at the request, and at the reply."""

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
    return [_appeal(book, each, replies.get(each.id)) for each in log if each.kind == "request"]


def _appeal(book: Gradebook, request: Decision, reply: Decision | None) -> Appeal:
    if reply is None:
        return Appeal(request, None)
    history = history_of(book, request.assignment, request.owner)

    def score_at(decision: Decision) -> float | None:
        earlier = [change.after for change in history if change.at <= decision.at]
        return earlier[-1].parts.get(request.subject) if earlier else None

    return Appeal(request, reply, (score_at(request), score_at(reply)))


def request_regrade(self: OpenAssignment, part: str, text: str) -> None:
    """For the student who has the assignment open."""
    student = self.who
    checked_part(self.given_to(student), part)
    with self.book.transaction():
        earlier = [each for each in appeals_in(self.book, self.name, student) if each.part == part]
        if any(each.reply is None for each in earlier):
            raise GraderError(f"You have already asked about {part}. Wait for the reply.")
        if len(earlier) >= MAX_PER_PART:
            raise GraderError(
                f"A part can be asked about {MAX_PER_PART} times. Speak to your tutor instead."
            )
        words = _checked(text, "Say what you think was missed.")
        self.catch_up([self.checked_owner(student)])  # So the history has the score in question.
        self.decide("request", words, owner=student, subject=part)


def reply(self: OpenAssignment, appeal: Appeal, text: str, score: float | None) -> None:
    """Answer a request, and with a `score` override the part in the same step."""
    student, part = appeal.student, appeal.part
    with self.book.transaction():
        for each in appeals_in(self.book, self.name, student):
            if each.request.id == appeal.request.id and each.reply:
                raise Conflict(each.reply)
        value = {"to": appeal.request.id, "text": _checked(text, "Write a reply to the student.")}
        if score is not None:
            reason = f"regrade request: {value['text']}"
            self.override(student, part, score, reason=reason)
        self.catch_up([self.checked_owner(student)])
        self.decide("reply", value, owner=student, subject=part)


def _checked(text: str, if_empty: str) -> str:
    if not (text := text.strip()):
        raise GraderError(if_empty)
    if len(text) > MAX_LENGTH:
        raise GraderError(f"The limit is {MAX_LENGTH:,} characters, and this has {len(text):,}.")
    return text
