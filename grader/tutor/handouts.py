"""Handouts with the printed numbers, and worksheets on paper."""

from collections.abc import Sequence

from grader.course.variants.drawing import ORIGINAL, original_paper
from grader.documents.handouts import build
from grader.formats.files import write_atomically
from grader.formats.progress import Progress, silent
from grader.tutor.facade import OpenAssignment


def build_original(self: OpenAssignment, staff: bool, keep: bool) -> None:
    """`keep` also copies the stub into the assignment's own folder."""
    build.build_original(self.course, self.spec, staff)
    for file, content in build.original_stub(self.course, self.spec).items() if keep else ():
        write_atomically(self.spec.folder / "original" / file, content)


def print_worksheets(
    self: OpenAssignment,
    students: Sequence[str] | None,
    formats: list[str],
    staff: bool,
    progress: Progress = silent,
) -> None:
    """None prints the original."""
    from grader.documents.pages.printing import print_paper, print_students

    if students is None:
        print_paper(self.course, original_paper(self.spec), ORIGINAL, formats, staff)
    else:
        print_students(self.course, self.book, self.spec, students, formats, staff, progress)
