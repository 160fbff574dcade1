"""Checking what a course has stored: its gradebook, its secret and students' files."""

from dataclasses import dataclass

from grader.course.folder import STATE, Course
from grader.errors import GraderError
from grader.gradebook import blobs, integrity
from grader.gradebook.book import Gradebook
from grader.gradebook.personal import blobs_in_use
from grader.gradebook.presence import LostGradebook
from grader.tutor.safekeeping.rollover import JOURNAL


@dataclass(frozen=True)
class Check:
    subject: str
    problems: tuple[str, ...] = ()


def check_data(course: Course) -> list[Check]:
    """Reads everything. A course that has stored nothing yet has nothing to check."""
    if not (course.root / STATE).is_dir():
        return []
    try:
        course.secret  # noqa: B018
        checks = [Check("secret")]
    except GraderError as error:
        checks = [Check("secret", (str(error),))]
    if (course.state / JOURNAL).exists():
        checks.append(
            Check("rollover", ("A rollover was cut short. Run `grader rollover` to finish it.",))
        )
    try:
        with sound_gradebook(course) as book:
            lost = blobs.losses(book.connection, lost_digests(book))
    except GraderError as error:
        return [*checks, Check("gradebook", (str(error),))]
    return [*checks, Check("gradebook"), Check("stored files", (*lost, blobs.MEND) if lost else ())]


def sound_gradebook(course: Course) -> Gradebook:
    """The open gradebook, once every page of it has been checked."""
    book = Gradebook.open(course.state)
    if found := integrity.damage(book.connection, book.path):
        book.close()
        raise LostGradebook(book.path, f"is damaged ({found})")
    return book


def lost_digests(book: Gradebook) -> list[str]:
    digests = sorted(blobs_in_use(book.connection))
    return [digest for digest in digests if blobs.intact_blob(book.state, digest) is None]
