"""Adding the smallest failing inputs to feedback, which goes out without them if it must."""

from collections.abc import Sequence

from grader.errors import GraderError
from grader.formats.progress import Progress, silent
from grader.formats.wording import some
from grader.gradebook import jobs as queue
from grader.grading.inputs import smallest
from grader.sandbox.job import Runner
from grader.tutor.facade import OpenAssignment


def shrink_failures(
    self: OpenAssignment,
    students: Sequence[str] = (),
    *,
    jobs: int | None = None,
    unsafe: bool = False,
    runner: Runner | None = None,
    progress: Progress = silent,
) -> list[str]:
    """For these students, or for all. Returns notes on whatever could not be done."""
    owners = [self.student_mark(each).owner for each in students] or None
    facts = self.course, self.book, self.spec, owners
    try:
        failed = smallest.shrink_failures(
            *facts, jobs=jobs, unsafe=unsafe, runner=runner, progress=progress
        )
    except GraderError as error:
        return [f"The feedback has no smaller failing inputs, as no work could be run. {error}"]
    causes = [f"{owner} ({cause})" for owner, cause in failed.items()]
    return [f"No smaller failing input could be sought for {some(causes, 5)}."] if causes else []


def queue_shrinking(self: OpenAssignment) -> None:
    """For students who read their feedback on the server, where nobody runs a command first."""
    for graded, _ in smallest.unshrunk(self.book, self.spec, None):
        queue.enqueue(self.book, "shrink", self.name, graded.students[0])
