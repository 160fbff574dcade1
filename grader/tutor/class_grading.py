"""Taking in a download and grading it, and giving unmatched work to its student."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from pathlib import Path

from grader.course.sandboxed import get_ready
from grader.errors import GraderError
from grader.formats.progress import Progress, silent
from grader.formats.wording import count
from grader.gradebook.marks.derive import each_mark
from grader.gradebook.marks.model import StudentMark
from grader.gradebook.students import get_student
from grader.grading.batch import Batch
from grader.grading.differences import Comparison, compare
from grader.grading.judging import judge_reports
from grader.grading.runners import course_runner
from grader.lms.intake import held
from grader.lms.intake.take_in import unmatched_lines
from grader.sandbox.platforms import require_sandbox
from grader.tutor.facade import OpenAssignment


@dataclass(frozen=True)
class Graded:
    batch: Batch
    marks: list[StudentMark]
    unmatched: int
    """How many pieces of work still fit no student."""
    comparison: Comparison | None


def grade(
    self: OpenAssignment,
    path: str | Path | None = None,
    *,
    students: Sequence[str] = (),
    jobs: int | None = None,
    force: bool = False,
    unsafe: bool = False,
    ignore_stamps: bool = False,
    scheduler: str | None = None,
    stock_otter: bool = False,
    stage: Callable[[str], AbstractContextManager[Progress]] = lambda label: nullcontext(silent),
    tell: Callable[[str], None] = print,
    warn: Callable[[str], None] = print,
) -> Graded:
    """Take in the folder or zip at `path`, if any, and grade the work that has no result.
    `tell` is given the report on the intake, and `stock_otter` only checks the results."""
    if jobs is not None and jobs < 1:
        raise GraderError(f"jobs must be 1 or more, not {jobs}.")
    with ExitStack() as stack:
        engine = runner = None
        if stock_otter:
            require_sandbox()
            self.spec.refuse_if_otter_zip()
            from grader.grading.otter.engine import OtterEngine

            warn("Under stock otter a submission can read its tests, and could forge its results.")
            engine = OtterEngine(self.course, jobs, unsafe)
        elif path is not None and not scheduler and not self.spec.is_otter_zip:
            # Started now, so that they load their libraries while the work is taken in.
            libraries = self.spec.config.libraries
            runner = course_runner(self.course, libraries, jobs=jobs, unsafe=unsafe)
            stack.callback(runner.close)
            get_ready(self.spec, judge_reports)
        chosen = self.chosen_students(students)
        owners = sorted(set(map(self.checked_owner, chosen))) if students else None
        self.catch_up(owners)
        if path is None:
            lines = self.unmatched()
        else:
            with stage("Taking in") as progress:
                taken = self.take_in(Path(path), progress=progress, ignore_stamps=ignore_stamps)
            lines = taken.lines()
        for line in lines:
            tell(line)
        try:
            with stage("Grading") as progress:
                batch = self.grade_class(
                    owners=owners,
                    force=force,
                    jobs=jobs,
                    scheduler=scheduler,
                    unsafe=unsafe,
                    runner=runner,
                    engine=engine,
                    progress=progress,
                    who=self.who,
                )
        except KeyboardInterrupt:
            warn("\nStopped. Finished results are saved; the same command goes on from here.")
            raise
    marks = list(each_mark(self.book, self.spec, owners))
    comparison = compare(self.book, self.spec, batch.digests) if engine else None
    return Graded(batch, marks, len(held.waiting(self.book, self.name)), comparison)


def unmatched(self: OpenAssignment) -> list[str]:
    """Lines about the work that fits no student."""
    return unmatched_lines(self.name, held.waiting(self.book, self.name))


def assign(
    self: OpenAssignment, label: str, student: str, *, unsafe: bool, tell: Callable[[str], None]
) -> StudentMark:
    """Give unmatched work to a student, and grade it."""
    name, owners = get_student(self.book, student).name, [self.checked_owner(student)]
    self.catch_up(owners)
    attempts = held.assign(self.book, self.spec, label, student)
    tell(f"Gave {count(len(attempts), 'attempt')} to {student} {name}".rstrip() + ".")
    why = f"unmatched work ({label}) was assigned"
    self.grade_class(owners=owners, jobs=1, unsafe=unsafe, who=self.who, why=why)
    return self.student_mark(student)


def unassign(self: OpenAssignment, label: str) -> None:
    with self.changing(f"the assignment of unmatched work ({label}) was taken back"):
        held.undo(self.book, self.name, label)
