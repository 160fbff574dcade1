"""The LMS's courses, and when each is next read or sent to."""

from dataclasses import dataclass
from datetime import datetime

from grader.gradebook.accounts import served_url
from grader.gradebook.book import Gradebook
from grader.gradebook.times import to_text

MAX_ASKING = 20


@dataclass(frozen=True)
class LmsCourse:
    id: int
    platform: int
    deployment: str
    context: str
    """The LMS's own id for it."""
    title: str
    asker_subject: str
    asker_name: str
    """The teacher who first came from it."""
    allowed: bool
    members_url: str
    columns_url: str
    scopes: str
    """What the LMS lets us do in its gradebook, between spaces."""
    our_url: str | None
    elsewhere: bool
    """The server now runs at another address than `our_url`, so this may be a copy to play with."""
    read_at: str | None
    read_after: str
    read_problem: str
    send_after: str
    send_problem: str
    failures: int

    @property
    def last_read(self) -> datetime | None:
        return datetime.fromisoformat(self.read_at) if self.read_at else None

    @property
    def problems(self) -> list[str]:
        found = [self.read_problem, self.send_problem]
        if self.allowed and self.elsewhere:
            found.append(
                f"Nothing is read or sent, since the LMS knows this server as {self.our_url}. If "
                "it has moved, change its addresses in the LMS and open a link there."
            )
        if self.allowed and not self.members_url:
            found.append(
                "The LMS has not offered its class list. Moodle does once a link has been opened; "
                "until then, students join as they come."
            )
        if self.allowed and not self.scopes:
            found.append("The LMS has not opened its gradebook to this tool.")
        return [each for each in dict.fromkeys(found) if each]


def list_courses(book: Gradebook) -> list[LmsCourse]:
    sql = "SELECT *, our_url IS NOT ? AS elsewhere FROM lti_courses ORDER BY id"
    return [LmsCourse(**row) for row in book.query(sql, (served_url(book),))]


def is_connected(book: Gradebook) -> bool:
    return bool(book.query("SELECT 1 FROM lti_courses WHERE allowed"))


def add_asking(
    book: Gradebook, platform: int, deployment: str, context: str, title: str, *asker: str
) -> None:
    """Only the newest are kept, since any teacher on the platform can ask."""
    book.execute(
        "INSERT OR IGNORE INTO lti_courses (platform, deployment, context, title, asker_subject, "
        "asker_name) VALUES (?, ?, ?, ?, ?, ?)",
        (platform, deployment, context, title, *asker),
    )
    book.execute(
        "DELETE FROM lti_courses WHERE id IN "
        "(SELECT id FROM lti_courses WHERE NOT allowed ORDER BY id DESC LIMIT -1 OFFSET ?)",
        (MAX_ASKING,),
    )


def set_services(
    book: Gradebook, course: LmsCourse, members_url: str, columns_url: str, scopes: str
) -> None:
    """A launch that leaves a service out says nothing about it."""
    known = (course.members_url, course.columns_url, course.scopes)
    given = (members_url or known[0], columns_url or known[1], scopes or known[2])
    if given != known or course.elsewhere:
        book.execute(
            "UPDATE lti_courses SET members_url = ?, columns_url = ?, scopes = ?, our_url = ?, "
            "read_after = '' WHERE id = ?",
            (*given, served_url(book), course.id),
        )


def allow_course(book: Gradebook, number: int) -> None:
    book.execute("UPDATE lti_courses SET allowed = 1 WHERE id = ?", (number,))


def delete_course(book: Gradebook, number: int) -> None:
    book.execute("DELETE FROM lti_courses WHERE id = ?", (number,))


def note_reading(book: Gradebook, number: int, at: datetime, again: datetime, problem: str) -> None:
    with book.transaction():
        book.execute(
            "UPDATE lti_courses SET read_at = CASE WHEN ?3 = '' THEN ?1 ELSE read_at END, "
            "read_after = ?2, read_problem = ?3 WHERE id = ?4",
            (to_text(at), to_text(again), problem, number),
        )


def pause_sending(book: Gradebook, number: int, until: datetime, problem: str) -> None:
    with book.transaction():
        book.execute(
            "UPDATE lti_courses SET send_after = ?, send_problem = ?, failures = failures + 1 "
            "WHERE id = ?",
            (to_text(until), problem, number),
        )


def note_success(book: Gradebook, number: int) -> None:
    book.execute("UPDATE lti_courses SET send_problem = '', failures = 0 WHERE id = ?", (number,))


def read_soon(book: Gradebook, *, and_send: bool = False) -> None:
    with book.transaction():
        book.execute("UPDATE lti_courses SET read_after = ''")
        if and_send:
            book.execute("UPDATE lti_courses SET send_after = ''")
