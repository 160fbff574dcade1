"""The time to grade a credit-audit submission, against its floor.

    python -m benchmarks.credit_floor [--students 8]

The floor is the same code and the same probes, run directly in this warm process. Grading is
everything else too: loading the stored variant, reading the notebook, the sandbox, the verdicts
and otter's scoring. The two take turns, and the medians are compared. Exits 1 on a missed goal.
"""

import argparse
import contextlib
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

# The runner gives a submission one thread, so the floor gets one too.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[variable] = "1"

from benchmarks.harness import floor_seconds  # noqa: E402
from grader.course.folder import Course  # noqa: E402
from grader.course.worksheet import make_worksheet  # noqa: E402
from grader.documents.handouts.notebook import notebook_text  # noqa: E402
from grader.gradebook.book import Gradebook  # noqa: E402
from grader.gradebook.papers import issue_paper, stored_paper  # noqa: E402
from grader.grading.runners import course_runner  # noqa: E402
from grader.grading.stages import grade_files  # noqa: E402

MOST_TIMES_FLOOR = 2


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=8)
    students = parser.parse_args().students
    builds, floors, gradings = [], [], []
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        course = Course.create(Path(folder, "course"))
        assignment = course.assignment("credit-audit")
        book = stack.enter_context(Gradebook.open(course.state))
        runner = stack.enter_context(course_runner(course, assignment.config.libraries, jobs=1))
        for number in range(students + 1):
            owner, started = f"student-{number}", time.perf_counter()
            paper = issue_paper(course, book, assignment, owner)
            builds.append(time.perf_counter() - started)
            worksheet = make_worksheet(course, paper)
            files = {"credit-audit.ipynb": notebook_text(worksheet, solved=True).encode()}
            floors.append(floor_seconds(paper, worksheet, whole=True))

            started = time.perf_counter()
            result = grade_files(course, stored_paper(book, assignment, owner), files, runner)
            gradings.append(time.perf_counter() - started)
            if lost := [p.name for p in result.parts if not p.manual and p.status != "correct"]:
                sys.exit(f"The solution lost marks on {', '.join(lost)}.")

    # The first student warms both sides up.
    build, floor, grading = (statistics.median(each[1:]) for each in (builds, floors, gradings))
    print(f"Drawing and checking a variant: {build:.2f} s")
    print(f"Floor: {floor:.2f} s. Grading: {grading:.2f} s.")
    print(f"Grading takes {grading / floor:.2f} times its floor (goal {MOST_TIMES_FLOOR})")
    return int(grading > MOST_TIMES_FLOOR * floor)


if __name__ == "__main__":
    sys.exit(main())
