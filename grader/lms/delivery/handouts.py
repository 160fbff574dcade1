"""The class's handouts, one at a time, for any way of delivering them."""

from collections.abc import Iterator, Mapping, Sequence

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.documents.handouts.build import handout_files, issue_to
from grader.errors import GraderError
from grader.formats.digests import digest
from grader.formats.progress import Progress, silent
from grader.gradebook.book import Gradebook
from grader.gradebook.students import list_students


def enrolled_ids(book: Gradebook) -> list[str]:
    if not (students := list_students(book)):
        raise GraderError("The class is empty. Import it first with `grader roster FILE`.")
    return [student.id for student in students]


def each_handout(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    students: Sequence[str],
    progress: Progress = silent,
) -> Iterator[tuple[str, dict[str, bytes]]]:
    """Each student with their files. Variants that are new are first drawn on every core."""
    # Drawing and writing each count for half of a student.
    issue_to(course, book, assignment, students, lambda done, _: progress(done // 2, len(students)))
    for done, student in enumerate(students, start=len(students) + 1):
        yield student, handout_files(course, book, assignment, student)
        progress(done // 2, len(students))


def files_digest(files: Mapping[str, bytes]) -> str:
    return digest(*(piece for name in sorted(files) for piece in (name, files[name])))
