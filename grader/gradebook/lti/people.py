"""The LMS's accounts, and which student or tutor each one is."""

import sqlite3
from dataclasses import astuple, dataclass
from datetime import datetime

from grader.gradebook.book import Gradebook
from grader.gradebook.times import now_text, to_text


@dataclass(frozen=True)
class Account:
    """What the LMS says of a person. It may withhold all but `subject`."""

    subject: str
    institution_id: str = ""
    name: str = ""
    email: str = ""
    username: str = ""

    @property
    def label(self) -> str:
        return self.name or self.email or self.username or f"LMS user {self.subject}"


@dataclass(frozen=True)
class Learner:
    id: int
    platform: int
    account: Account
    student: str | None
    """None while they wait for the head tutor."""
    aside: bool = False
    """The head tutor has said that this is no student."""


@dataclass(frozen=True)
class Teacher:
    id: int
    platform: int
    subject: str
    name: str
    tutor: str | None
    """None once that tutor was removed."""


def _learner(row: sqlite3.Row) -> Learner:
    return Learner(row["id"], row["platform"], Account(*row[2:7]), row["student"], row["aside"])


def list_learners(book: Gradebook) -> list[Learner]:
    return [_learner(row) for row in book.query("SELECT * FROM lti_learners ORDER BY id")]


def enrol(book: Gradebook, platform: int, course: int, account: Account) -> Learner:
    """Note that the LMS has this learner in the course now."""
    values = (platform, *astuple(account))
    # Not an upsert, which would use up one of the numbers that tutors type at every reading.
    if not book.execute(
        "UPDATE lti_learners SET institution_id = coalesce(nullif(?3, ''), institution_id), "
        "name = coalesce(nullif(?4, ''), name), email = coalesce(nullif(?5, ''), email), "
        "username = coalesce(nullif(?6, ''), username) WHERE platform = ?1 AND subject = ?2",
        values,
    ).rowcount:
        book.execute("INSERT INTO lti_learners VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL, 0)", values)
    sql = "SELECT * FROM lti_learners WHERE platform = ? AND subject = ?"
    learner = _learner(book.query(sql, (platform, account.subject))[0])
    row = (learner.id, course, now_text())
    book.execute("INSERT OR REPLACE INTO lti_enrolments VALUES (?, ?, ?)", row)
    return learner


def drop_unseen(book: Gradebook, course: int, since: datetime) -> set[str]:
    """End the enrolments not seen `since`. Returns the students who are then in no course."""
    before = {student for _, _, student in enrolments(book)}
    sql = "DELETE FROM lti_enrolments WHERE course = ? AND seen_at < ?"
    book.execute(sql, (course, to_text(since)))
    forget_strangers(book)
    return before - {student for _, _, student in enrolments(book)}


def forget_strangers(book: Gradebook) -> None:
    """Keep nothing on someone who is neither a student here nor enrolled there."""
    book.execute(
        "DELETE FROM lti_learners WHERE student IS NULL "
        "AND id NOT IN (SELECT learner FROM lti_enrolments)"
    )


def enrolments(book: Gradebook) -> list[tuple[int, int, str]]:
    """Course, learner and student, for every learner who is joined to one."""
    sql = (
        "SELECT course, learner, student FROM lti_enrolments JOIN lti_learners ON id = learner "
        "WHERE student IS NOT NULL ORDER BY course, learner"
    )
    return [tuple(row) for row in book.query(sql)]


def count_unjoined(book: Gradebook) -> int:
    return len(book.query("SELECT 1 FROM lti_learners WHERE student IS NULL AND NOT aside"))


def set_aside(book: Gradebook, learner: Learner) -> None:
    book.execute("UPDATE lti_learners SET aside = 1 WHERE id = ?", (learner.id,))


def join_learner(book: Gradebook, learner: Learner, student: str) -> None:
    book.execute("DELETE FROM lti_sessions WHERE student = ?", (learner.student,))
    sql = "UPDATE lti_learners SET student = ?, aside = 0 WHERE id = ?"
    book.execute(sql, (student, learner.id))


def note_teaching(book: Gradebook, course: int, subject: str, teaches: bool) -> bool:
    """Returns whether that is news."""
    sql = "DELETE FROM lti_teaching WHERE course = ? AND subject = ?"
    if teaches:
        sql = "INSERT OR IGNORE INTO lti_teaching VALUES (?, ?)"
    return bool(book.execute(sql, (course, subject)).rowcount)


def teaching(book: Gradebook, course: int) -> set[str]:
    sql = "SELECT subject FROM lti_teaching WHERE course = ?"
    return {subject for (subject,) in book.query(sql, (course,))}


def list_teachers(book: Gradebook) -> list[Teacher]:
    return [Teacher(**row) for row in book.query("SELECT * FROM lti_teachers ORDER BY id")]


def tutors_by_account(book: Gradebook) -> dict[tuple[int, str], str | None]:
    return {(each.platform, each.subject): each.tutor for each in list_teachers(book)}


def join_teacher(book: Gradebook, platform: int, subject: str, name: str, tutor: str) -> None:
    book.execute(
        "DELETE FROM lti_sessions WHERE tutor IN "
        "(SELECT tutor FROM lti_teachers WHERE platform = ? AND subject = ? AND tutor != ?)",
        (platform, subject, tutor),
    )
    values = (platform, subject, name, tutor)
    sql = "UPDATE lti_teachers SET name = ?3, tutor = ?4 WHERE platform = ?1 AND subject = ?2"
    if not book.execute(sql, values).rowcount:
        book.execute("INSERT INTO lti_teachers VALUES (NULL, ?, ?, ?, ?)", values)
