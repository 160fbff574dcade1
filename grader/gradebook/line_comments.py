"""Markers' comments on single lines of a student's code. They are decisions that move no mark."""

from collections.abc import Iterable
from dataclasses import dataclass

from grader.gradebook.attempts import Attempt, attempts_of
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import Decision, decision_log


@dataclass(frozen=True)
class LineComment:
    key: str
    """Names the line by its question and its text, so that it holds on a repaired copy."""
    question: str
    line: int
    """From 1, in the code under the question."""
    code: str
    before: str
    """The lines just above, by which the student can tell it from one with the same text."""
    text: str
    who: str


def line_comments(book: Gradebook, attempt: Attempt | None) -> list[LineComment]:
    return comments_in(line_log(book, attempt)) if attempt else []


def line_log(book: Gradebook, attempt: Attempt) -> list[Decision]:
    """Oldest first: those made on this attempt, on the same files, or on a repaired copy."""
    log = [d for d in decision_log(book, attempt.assignment, [attempt.owner]) if d.kind == "line"]
    same = {
        other.id
        for other in (attempts_of(book, attempt.assignment, attempt.owner) if log else ())
        if other.digest == attempt.digest
        or (other.repairs or other.id) == (attempt.repairs or attempt.id)
    }
    return [decision for decision in log if decision.attempt in {attempt.id, *same}]


def comments_in(log: Iterable[Decision]) -> list[LineComment]:
    """The last word on each line, in the order of the lines."""
    last = {decision.subject: decision for decision in log}
    found = (LineComment(key, who=d.who, **d.value) for key, d in last.items() if d.value)
    return sorted(found, key=lambda comment: (comment.question, comment.line))


def usual_comments(book: Gradebook, assignment: str) -> list[str]:
    """The texts that stand on most lines, for a marker to use again."""
    sql = (
        "SELECT json_extract(value, '$.text') AS text FROM decisions WHERE value IS NOT NULL AND "
        "id IN (SELECT max(id) FROM decisions WHERE assignment = ? AND kind = 'line' "
        "GROUP BY owner, subject) GROUP BY text ORDER BY count(*) DESC, max(id) DESC LIMIT 50"
    )
    return [row[0] for row in book.query(sql, (assignment,))]
