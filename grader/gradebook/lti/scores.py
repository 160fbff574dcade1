"""The LMS's gradebook columns, and the queue of what their cells should hold."""

from collections.abc import Collection, Mapping
from dataclasses import astuple, dataclass
from datetime import datetime
from typing import Literal

from grader.gradebook.book import Gradebook
from grader.gradebook.times import to_text

State = Literal["waiting", "held", "sent", "confirmed", "differs"]

_SCORES = (
    "SELECT s.*, l.subject, c.url FROM lti_scores s JOIN lti_learners l ON l.id = s.learner "
    "JOIN lti_columns c ON c.id = s.lms_column"
)


@dataclass(frozen=True)
class Column:
    id: int
    course: int
    url: str
    assignment: str
    listed_as: str | None
    maximum: float | None


@dataclass(frozen=True)
class Listed:
    """A column, as the LMS lists it."""

    assignment: str
    """Empty if it names none. It is then of use only if its link was launched."""
    maximum: float | None


@dataclass(frozen=True)
class Score:
    id: int
    lms_column: int
    learner: int
    student: str
    earned: float | None
    """None empties the cell."""
    possible: float
    state: State
    tries: int
    send_after: str
    problem: str
    tried_at: str | None
    shown: float | None
    subject: str
    url: str


def list_columns(book: Gradebook) -> list[Column]:
    return [Column(**row) for row in book.query("SELECT * FROM lti_columns ORDER BY id")]


def columns_of(book: Gradebook, assignment: str) -> list[Column]:
    return [each for each in list_columns(book) if each.assignment == assignment]


def note_launched_column(book: Gradebook, course: int, url: str, assignment: str) -> None:
    book.execute(
        "INSERT INTO lti_columns VALUES (NULL, ?1, ?2, ?3, NULL, NULL) "
        "ON CONFLICT (course, url) DO UPDATE SET assignment = ?3",
        (course, url, assignment),
    )


def note_listed_columns(book: Gradebook, course: int, listed: Mapping[str, Listed]) -> None:
    """`listed` is by address. What a link was seen to open outranks the name that its column is
    listed under, until that name changes."""
    with book.transaction():
        known = {each.url: each for each in list_columns(book) if each.course == course}
        for url, now in listed.items():
            if not (before := known.pop(url, None)):
                if now.assignment:
                    row = (course, url, now.assignment, now.maximum)
                    book.execute("INSERT INTO lti_columns VALUES (NULL, ?1, ?2, ?3, ?3, ?4)", row)
                continue
            renamed = now.assignment and before.listed_as not in (None, now.assignment)
            book.execute(
                "UPDATE lti_columns SET assignment = ?, listed_as = ?, maximum = ? WHERE id = ?",
                (now.assignment if renamed else before.assignment, *astuple(now), before.id),
            )
            if before.maximum not in (None, now.maximum):
                # Moodle keeps 13 of 13 as 13 of 100, and still reports it as 13 of 13.
                book.execute(
                    "UPDATE lti_scores SET state = 'waiting' WHERE lms_column = ? "
                    "AND state IN ('sent', 'confirmed', 'differs')",
                    (before.id,),
                )
        for gone in known.values():
            if gone.listed_as is not None:
                book.execute("DELETE FROM lti_columns WHERE id = ?", (gone.id,))


def scores_in(book: Gradebook, column: int) -> list[Score]:
    return [Score(**row) for row in book.query(f"{_SCORES} WHERE lms_column = ?", (column,))]


def want(
    book: Gradebook, column: int, learner: int, student: str, earned: float | None, possible: float
) -> None:
    book.execute(
        "INSERT INTO lti_scores (lms_column, learner, student, earned, possible) "
        "VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (lms_column, learner) DO UPDATE SET student = ?3, "
        "earned = ?4, possible = ?5, state = 'waiting', tries = 0, send_after = '', problem = ''",
        (column, learner, student, earned, possible),
    )


def delete_score(book: Gradebook, score: Score) -> None:
    book.execute("DELETE FROM lti_scores WHERE id = ?", (score.id,))


def due_scores(book: Gradebook, course: int, now: datetime, limit: int) -> list[Score]:
    """Those that have failed least go first, so that one bad cell holds up no other."""
    sql = (
        f"{_SCORES} WHERE course = ? AND state = 'waiting' AND send_after <= ? "
        "ORDER BY tries, s.id LIMIT ?"
    )
    return [Score(**row) for row in book.query(sql, (course, to_text(now), limit))]


def note_try(book: Gradebook, score: Score, at: datetime) -> None:
    """Before sending: a request whose answer is lost may still have changed the cell."""
    with book.transaction():
        sql = "UPDATE lti_scores SET tried_at = ?, tries = tries + 1 WHERE id = ?"
        book.execute(sql, (to_text(at), score.id))


def note_failure(book: Gradebook, score: Score, problem: str, again: datetime) -> None:
    with book.transaction():
        sql = "UPDATE lti_scores SET problem = ?, send_after = ? WHERE id = ?"
        book.execute(sql, (problem, to_text(again), score.id))


def set_state(book: Gradebook, score: Score, state: State, shown: float | None = None) -> None:
    """Unless the row has moved on since it was read."""
    book.execute(
        "UPDATE lti_scores SET state = ?, shown = ?, problem = '' WHERE id = ? AND state = ?",
        (state, shown, score.id, score.state),
    )


def send_again(book: Gradebook, states: Collection[State]) -> None:
    with book.transaction():
        for state in states:
            sql = "UPDATE lti_scores SET state = 'waiting', send_after = '' WHERE state = ?"
            book.execute(sql, (state,))


def hold_assignment(book: Gradebook, assignment: str) -> None:
    with book.transaction():
        book.execute(
            "UPDATE lti_scores SET state = 'held' WHERE state = 'waiting' "
            "AND lms_column IN (SELECT id FROM lti_columns WHERE assignment = ?)",
            (assignment,),
        )
