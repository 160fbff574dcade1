"""The class's handouts, one at a time, for any way of delivering them."""

from collections.abc import Iterator, Mapping, Sequence

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.digests import digest
from grader.errors import GraderError
from grader.gradebook.book import Gradebook
from grader.gradebook.groups import owner_of
from grader.gradebook.students import list_students
from grader.handouts.build import handout_files
from grader.progress import Progress, silent
from grader.variants.issue import issue_papers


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
    owners = list(dict.fromkeys(owner_of(book, assignment.name, one) for one in students))
    total = len(owners) + len(students)
    issue_papers(course, book, assignment, owners, lambda done, _: progress(done, total))
    for done, student in enumerate(students, start=len(owners) + 1):
        yield student, handout_files(course, book, assignment, student)
        progress(done, total)


def files_digest(files: Mapping[str, bytes]) -> str:
    return digest(*(piece for name in sorted(files) for piece in (name, files[name])))
