"""The engine for an assignment that is an existing otter autograder.zip."""

from grader.checks.questions.model import Part
from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.errors import AuthorError
from grader.formats.parallel import available_cores
from grader.gradebook.findings import Finding
from grader.gradebook.result import PartResult, Result
from grader.grading.engine import Submission
from grader.grading.otter.existing_batch import Grade, grade_one
from grader.grading.otter.existing_zip import read_autograder
from grader.grading.outcomes import cause_of, fault_finding, fault_result
from grader.grading.runners import hidden_paths
from grader.sandbox.program import ProgramRunner

ZIP = "autograder.zip"
WHOLE = "*"
_NO_SCORE = "the zip has no such test, or its score is out of range"


class ZipEngine:
    name = "otter-zip"

    def __init__(
        self, course: Course, assignment: Assignment, jobs: int | None, unsafe: bool
    ) -> None:
        folder = assignment.questions[0].folder
        parts = assignment.parts.values()
        if len(assignment.questions) > 1 or not all(part.type.otter_name for part in parts):
            problem = "otter_test cannot share an assignment with other questions or types."
            raise AuthorError(problem, assignment.folder / "assignment.toml")
        self._assignment, self._jobs = assignment, jobs or available_cores()
        self._autograder = read_autograder(folder / ZIP)
        self._runner = ProgramRunner(hidden=hidden_paths(course), allow_open=unsafe)

    def start(self, count: int) -> int:
        self._runner.ready()
        return self._jobs

    def grade(self, submission: Submission) -> Result:
        assignment = self._assignment
        limits = assignment.config.limits
        try:
            grade = grade_one("", submission.files, self._autograder, self._runner, limits)
        except OSError as error:
            return fault_result(assignment, cause_of(error))
        parts = tuple(self._part(part, grade) for part in assignment.parts.values())
        if grade.may_be_ours:  # As a fault it is tried again at the next run.
            lost = fault_result(assignment, grade.problem)
            right = {part.name: part for part in parts if part.status == "correct"}
            causes = (
                fault_finding(grade.problem).having(part=n)
                for n in assignment.parts
                if n not in right
            )
            return Result(
                tuple(right.get(p.name, p) for p in lost.parts), lost.flags, tuple(causes)
            )
        review = (
            Finding("otter-problem", part=part.name, cause=grade.problem or _NO_SCORE)
            for part in parts
            if part.status == "needs-review"
        )
        return Result(parts, review=tuple(review))

    def close(self) -> None:
        self._runner.close()

    def _part(self, part: Part, grade: Grade) -> PartResult:
        name, test = part.name, part.type.otter_name
        question = self._assignment.question_of(name)
        score, possible = grade.tests.get(test, (None, None))
        if test == WHOLE:
            score, possible = grade.score, grade.possible
        if score is None or possible is None or not 0 <= score <= possible + 1e-6:
            feedback = "Otter gave no score for it. A tutor will look at it."
            return PartResult(name, question, "needs-review", None, part.points, feedback=feedback)
        share = min(score / possible, 1) if possible else 1
        points = round(share * part.points, 9)
        if share > 1 - 1e-9:
            return PartResult(name, question, "correct", points, part.points)
        feedback = grade.messages.get(test) or "It passes the public tests, but not a hidden one."
        return PartResult(
            name,
            question,
            "partial" if share else "wrong",
            points,
            part.points,
            feedback="Too few tests pass." if test == WHOLE else feedback,
        )
