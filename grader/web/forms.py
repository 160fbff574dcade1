"""Reading a form's fields."""

import re
from collections.abc import Callable

from flask import request

from grader.errors import GraderError
from grader.formats.tables import parse_number
from grader.gradebook.decisions import Conflict, Decision, decision_log
from grader.gradebook.marks.model import StudentMark
from grader.web.site import site


def text(name: str) -> str:
    return next(iter(texts(name)), "")


def texts(name: str) -> list[str]:
    sent = request.form.getlist(name)
    return [each.replace("\r\n", "\n").replace("\0", "").strip() for each in sent]


def ticked(name: str) -> bool:
    return bool(request.form.get(name))


def number(name: str) -> float | None:
    return read_number(text(name))


def read_number(value: str) -> float | None:
    """None if it was left empty. A decimal comma is read as a point."""
    if not value:
        return None
    try:
        return parse_number(value)
    except ValueError as error:
        raise GraderError(f"You entered {value[:40]!r}, {error}") from None


def serial(name: str) -> int:
    """An id that our own page put in the form."""
    if not re.fullmatch(r"[0-9]{1,18}", value := text(name)):
        raise GraderError("That form is incomplete, so nothing was saved. Try again.")
    return int(value)


def last_seen(assignment: str, mark: StudentMark) -> int:
    """For the `seen` field of a form about one student."""
    return max((decision.id for decision in _log(assignment, mark)), default=0)


def check_unchanged(assignment: str, mark: StudentMark, bears: Callable[[Decision], bool]) -> None:
    """Refuse a form whose author had not seen the newest attempt, or a decision that `bears` on
    it. Call inside the transaction that acts on the form."""
    seen = serial("seen")
    for decision in reversed(_log(assignment, mark)):
        if decision.id > seen and bears(decision):
            raise Conflict(decision)
    if serial("counted") != (mark.attempt.id if mark.attempt else 0):
        raise GraderError(
            "Another attempt has come to count since you opened this. Nothing was saved: look at "
            "it, then decide again."
        )


def _log(assignment: str, mark: StudentMark) -> list[Decision]:
    return decision_log(site().book, assignment, [mark.student, mark.owner])
