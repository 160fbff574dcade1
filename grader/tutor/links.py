"""Personal sign-in links, and the sheet that a mail merge sends them from."""

from collections.abc import Sequence

from grader.errors import GraderError
from grader.gradebook import accounts
from grader.gradebook.book import Gradebook
from grader.gradebook.students import get_student, list_students
from grader.tutor.server_address import DEFAULT_URL, checked_url

HEADER = ("id", "name", "email", "section", "link")


def link_for(url: str, token: str) -> str:
    """Browsers never send what follows `#`, so the token cannot reach any access log."""
    return f"{url}/sign-in#{token}"


def course_url(book: Gradebook, given: str | None) -> str:
    return checked_url(given) if given else accounts.served_url(book) or DEFAULT_URL


def issue_links(
    book: Gradebook, url: str, student_ids: Sequence[str] = (), *, renew: bool = False
) -> list[tuple[str, ...]]:
    """Rows under `HEADER` for those who have no link; with `renew`, for the others too."""
    with book.transaction():
        students = [get_student(book, each) for each in dict.fromkeys(student_ids)]
        if not (students := students or list_students(book)):
            raise GraderError("The class is empty. Import it with `grader roster FILE`.")
        linked = {} if renew else accounts.student_links(book)
        if not (students := [student for student in students if student.id not in linked]):
            raise GraderError(
                "They all have a link already, and a link cannot be shown twice. Renew them "
                "(--renew) to make new ones and end the old."
            )
        tokens = [accounts.issue_student_link(book, student.id) for student in students]
    return [
        (student.id, student.name, student.email, student.section, link_for(url, token))
        for student, token in zip(students, tokens, strict=True)
    ]
