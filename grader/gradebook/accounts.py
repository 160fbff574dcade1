"""Who may sign in to the server: tutors, personal links and sessions. Tokens are kept hashed."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from grader.errors import GraderError
from grader.gradebook.book import Gradebook
from grader.gradebook.students import get_student
from grader.gradebook.times import now_text, to_text

Role = Literal["student", "tutor", "head"]

STUDENT_SESSION = timedelta(days=30)
TUTOR_SESSION = timedelta(days=7)
# Shorter, since signing in again is one click, and the LMS may have withdrawn their role.
LAUNCHED_STUDENT_SESSION = timedelta(days=7)
LAUNCHED_TUTOR_SESSION = timedelta(days=1)
SESSIONS_PER_LINK = 20
MAX_NAME = 60
MAX_CONTACT = 200

_PERSON = """
SELECT l.id AS link, coalesce(s.id, t.name) AS id, coalesce(nullif(s.name, ''), s.id, t.name)
       AS name, CASE WHEN t.head THEN 'head' WHEN s.id IS NULL THEN 'tutor' ELSE 'student' END
       AS role {extra}
FROM web_links l LEFT JOIN students s ON s.id = l.student LEFT JOIN web_tutors t ON t.name = l.tutor
{join} WHERE (s.active OR t.name IS NOT NULL) AND {where}
"""
_LAUNCHED = """
SELECT coalesce(s.id, t.name) AS id, coalesce(nullif(s.name, ''), s.id, t.name) AS name, CASE WHEN
       t.head THEN 'head' WHEN s.id IS NULL THEN 'tutor' ELSE 'student' END AS role, hide_names
FROM lti_sessions x LEFT JOIN students s ON s.id = x.student LEFT JOIN web_tutors t ON t.name =
x.tutor WHERE (s.active OR t.name IS NOT NULL) AND x.token_digest = ? AND x.ends_at > ?
"""
_SESSION_TABLES = ("web_sessions", "lti_sessions")


@dataclass(frozen=True)
class Tutor:
    name: str
    head: bool


@dataclass(frozen=True)
class Person:
    """Someone who is signed in. A tutor's id is their name."""

    id: str
    name: str
    role: Role
    hide_names: bool = False


def new_token() -> str:
    # Letters and digits only: mail programs drop a link's last character if it is punctuation.
    return secrets.token_hex(24)


def hashed(token: str) -> str:
    return hashlib.sha256(token.encode("utf-8", "replace")).hexdigest()


def list_tutors(book: Gradebook) -> list[Tutor]:
    rows = book.query("SELECT name, head FROM web_tutors ORDER BY head DESC, name")
    return [Tutor(name, bool(head)) for name, head in rows]


def get_tutor(book: Gradebook, name: str) -> Tutor:
    sql = "SELECT name, head FROM web_tutors WHERE name = ?"
    if not (name.isprintable() and (rows := book.query(sql, (" ".join(name.split()),)))):
        raise GraderError(f"No tutor is called {name!r}. `grader tutors list` shows them.")
    return Tutor(rows[0]["name"], bool(rows[0]["head"]))


def add_tutor(book: Gradebook, name: str, *, head: bool = False) -> Tutor:
    name = " ".join(name.split())
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise GraderError(f"A tutor's name has 1 to {MAX_NAME} printable characters.")
    with book.transaction():
        if not book.execute(
            "INSERT OR IGNORE INTO web_tutors VALUES (?, ?)", (name, head)
        ).rowcount:
            raise GraderError(f"{name} is already a tutor. Give them a new link instead.")
    return Tutor(name, head)


def remove_tutor(book: Gradebook, name: str) -> None:
    """End their link and sessions. Their marks and their name in the history stay."""
    with book.transaction():
        book.execute("DELETE FROM web_tutors WHERE name = ?", (get_tutor(book, name).name,))


def issue_student_link(book: Gradebook, student_id: str) -> str:
    """The token of a new link, which replaces any earlier one."""
    if not get_student(book, student_id).active:
        raise GraderError(f"{student_id} has left the class. Add them again with `grader roster`.")
    return _issue(book, "student", student_id)


def issue_tutor_link(book: Gradebook, name: str) -> str:
    return _issue(book, "tutor", get_tutor(book, name).name)


def _issue(book: Gradebook, column: Literal["student", "tutor"], whose: str) -> str:
    token = new_token()
    with book.transaction():
        book.execute(f"DELETE FROM web_links WHERE {column} = ?", (whose,))
        sql = f"INSERT INTO web_links ({column}, token_digest, made_at) VALUES (?, ?, ?)"
        book.execute(sql, (whose, hashed(token), now_text()))
    return token


def revoke_student_link(book: Gradebook, student_id: str) -> bool:
    """End a student's link and its sessions. False if they had none."""
    with book.transaction():
        book.execute("DELETE FROM lti_sessions WHERE student = ?", (student_id,))
        sql = "DELETE FROM web_links WHERE student = ?"
        return bool(book.execute(sql, (get_student(book, student_id).id,)).rowcount)


def student_links(book: Gradebook) -> dict[str, datetime | None]:
    """For each student who has a link, when it was last used."""
    rows = book.query("SELECT student, used_at FROM web_links WHERE student IS NOT NULL")
    return {student: datetime.fromisoformat(at) if at else None for student, at in rows}


def students_with_a_way_in(book: Gradebook) -> set[str]:
    """Those who have a personal link, or an account in a connected LMS."""
    sql = (
        "SELECT student FROM web_links UNION "
        "SELECT student FROM lti_learners JOIN lti_enrolments ON learner = id"
    )
    return {student for (student,) in book.query(sql) if student}


def start_session(book: Gradebook, link_token: str) -> tuple[str, timedelta] | None:
    """A new session's token and lifetime, or None if the link is not a live one."""
    sql = _PERSON.format(extra="", join="", where="l.token_digest = ?")
    if not book.query(sql, (hashed(link_token),)):  # A wrong guess takes no write lock.
        return None
    with book.transaction():
        if not (rows := book.query(sql, (hashed(link_token),))):
            return None
        link, token = rows[0]["link"], new_token()
        lifetime = STUDENT_SESSION if rows[0]["role"] == "student" else TUTOR_SESSION
        book.execute(
            "INSERT INTO web_sessions (token_digest, link, ends_at) VALUES (?, ?, ?)",
            (hashed(token), link, to_text(datetime.now(UTC) + lifetime)),
        )
        book.execute(
            "DELETE FROM web_sessions WHERE link = ?1 AND rowid NOT IN "
            "(SELECT rowid FROM web_sessions WHERE link = ?1 ORDER BY ends_at DESC LIMIT ?2)",
            (link, SESSIONS_PER_LINK),
        )
        book.execute("UPDATE web_links SET used_at = ? WHERE id = ?", (now_text(), link))
    return token, lifetime


def start_launched_session(book: Gradebook, person: Person, lms_course: int) -> str:
    """The token of a session for someone whom the LMS has vouched for. It ends with its course."""
    token, is_student = new_token(), person.role == "student"
    whose = (person.id, None) if is_student else (None, person.id)
    ends = datetime.now(UTC) + (LAUNCHED_STUDENT_SESSION if is_student else LAUNCHED_TUTOR_SESSION)
    with book.transaction():
        row = (hashed(token), lms_course, *whose, to_text(ends))
        book.execute("INSERT INTO lti_sessions VALUES (?, ?, ?, ?, ?, 0)", row)
        book.execute(
            "DELETE FROM lti_sessions WHERE rowid IN (SELECT rowid FROM lti_sessions "
            "WHERE student = ? OR tutor = ? ORDER BY ends_at DESC LIMIT -1 OFFSET ?)",
            (*whose, SESSIONS_PER_LINK),
        )
    return token


def person_in_session(book: Gradebook, token: str) -> Person | None:
    sql = _PERSON.format(
        extra=", hide_names",
        join="JOIN web_sessions x ON x.link = l.id",
        where="x.token_digest = ? AND x.ends_at > ?",
    )
    key = (hashed(token), now_text())
    for row in book.query(sql, key) or book.query(_LAUNCHED, key):
        return Person(row["id"], row["name"], row["role"], bool(row["hide_names"]))
    return None


def set_hide_names(book: Gradebook, token: str, hide: bool) -> None:
    with book.transaction():
        for table in _SESSION_TABLES:
            sql = f"UPDATE {table} SET hide_names = ? WHERE token_digest = ?"
            book.execute(sql, (hide, hashed(token)))


def end_session(book: Gradebook, token: str) -> None:
    with book.transaction():
        for table in _SESSION_TABLES:
            book.execute(f"DELETE FROM {table} WHERE token_digest = ?", (hashed(token),))


def served_url(book: Gradebook) -> str | None:
    """The address at which the course was last served."""
    rows = book.query("SELECT value FROM web_settings WHERE name = 'url'")
    return rows[0][0] if rows else None


def remember_url(book: Gradebook, url: str) -> None:
    with book.transaction():
        book.execute("INSERT OR REPLACE INTO web_settings VALUES ('url', ?)", (url,))


def contact(book: Gradebook) -> str:
    """Whom to ask for a new link, as the head tutor put it."""
    rows = book.query("SELECT value FROM web_settings WHERE name = 'contact'")
    return rows[0][0] if rows else ""


def set_contact(book: Gradebook, text: str) -> None:
    text = " ".join(text.split())
    if len(text) > MAX_CONTACT or not text.isprintable():
        raise GraderError(f"The contact may have {MAX_CONTACT} printable characters.")
    with book.transaction():
        book.execute("INSERT OR REPLACE INTO web_settings VALUES ('contact', ?)", (text,))
