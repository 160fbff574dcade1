"""The reference engine: stock otter with a real kernel. The submission can read its tests."""

import json
from collections.abc import Mapping
from typing import Any, get_args

from grader.checks.judge.in_kernel import VERDICTS
from grader.checks.questions.answer_type import Status
from grader.checks.questions.model import Part
from grader.course.folder import Course
from grader.formats.archives import unpack
from grader.formats.parallel import available_cores
from grader.gradebook.result import PartResult, Result
from grader.grading.engine import Submission
from grader.grading.otter.autograder_zip import SUPPORT, autograder_files
from grader.grading.otter.sandboxed import OtterRun, run_otter
from grader.grading.our_trouble import our_trouble_under_otter
from grader.grading.outcomes import assembled, cause_of, fault_result, faulty_part, unusable_result
from grader.grading.runners import hidden_paths
from grader.grading.stages import read
from grader.grading.submissions.work import Work
from grader.sandbox.program import ProgramRunner

_LOG = f"{SUPPORT}/{VERDICTS}"


class OtterEngine:
    name = "otter"

    def __init__(self, course: Course, jobs: int | None = None, unsafe: bool = False) -> None:
        self._course, self._jobs = course, jobs or available_cores()
        self._runner = ProgramRunner(hidden=hidden_paths(course), allow_open=unsafe)

    def start(self, count: int) -> int:
        self._runner.ready()
        return self._jobs

    def grade(self, submission: Submission) -> Result:
        paper, assignment = submission.paper, submission.paper.assignment
        try:
            work = read(self._course, submission)
            if work.reading is None:
                return unusable_result(assignment, work)
            tests = autograder_files(self._course, paper, submission.accepted)
            files = _for_otter(submission, work)
        except Exception as error:
            return fault_result(assignment, cause_of(error))
        limits = assignment.config.limits
        helpers = [name for name in list(files)[:-1] if name.endswith((".ipynb", ".py"))]
        ran = run_otter(
            self._runner, tests, files, limits, kernel=True, collect=[_LOG], helpers=helpers
        )
        verdicts = _verdicts(ran.files.get(_LOG, b""))
        marks = {
            name: _part_result(submission, work, part, ran, verdicts.get(name, {}))
            for name, part in assignment.parts.items()
            if not part.type.marked_by_hand
        }
        return assembled(assignment, work, marks, ran.seconds)

    def close(self) -> None:
        self._runner.close()


def _for_otter(submission: Submission, work: Work) -> dict[str, bytes]:
    """The file that counts, byte for byte, under the assignment's name and after the others."""
    content = unpack(submission.files)[0][work.file]
    suffix = ".ipynb" if content.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{") else ".py"
    own = f"{submission.paper.assignment.name}{suffix}"
    return {**{name: data for name, data in work.support.items() if name != own}, own: content}


def _verdicts(log: bytes) -> dict[str, Mapping[str, Any]]:
    try:
        return {entry["name"]: entry for entry in map(json.loads, log.splitlines())}
    except (ValueError, LookupError, TypeError, RecursionError):
        return {}


def _part_result(
    submission: Submission, work: Work, part: Part, ran: OtterRun, verdict: Mapping[str, Any]
) -> PartResult:
    assignment, status = submission.paper.assignment, verdict.get("status", "")
    if cause := our_trouble_under_otter(part.name, verdict, ran.noted, work):
        return faulty_part(assignment, part, cause)
    score = ran.tests.get(part.name, (-1, 0))[0]
    if (
        status not in get_args(Status)
        or status == "grader-fault"
        or not 0 <= score <= part.points + 1e-6
    ):
        cause = ran.problem or f"its test did not finish ({verdict.get('detail') or 'no verdict'})"
        return faulty_part(assignment, part, f"under stock otter {cause}. Try the fast engine")
    texts = {
        key: str(verdict.get(key, "")) for key in ("feedback", "answer", "expected", "mistake")
    }
    return PartResult(
        name=part.name,
        question=assignment.question_of(part.name),
        status=status,
        score=round(score, 9),
        possible=part.points,
        feedback=texts["feedback"],
        answer=texts["answer"],
        expected=texts["expected"],
        mistake=texts["mistake"],
        value=verdict.get("value"),
    )
