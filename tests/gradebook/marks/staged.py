"""A class whose results are written straight into the gradebook, so that no code has to run."""

import itertools
from datetime import datetime

from grader.course.folder import Course
from grader.gradebook.attempts import add_attempt
from grader.gradebook.book import Gradebook
from grader.gradebook.marks.derive import student_mark
from grader.gradebook.marks.model import status_for
from grader.gradebook.result import PartResult, Result
from grader.gradebook.results import save_result
from grader.gradebook.students import Student, save_students
from grader.tutor.facade import OpenAssignment
from tests.conftest import make_course, run_cli

DUE = 'due = 2026-03-06T17:00:00\ntimezone = "Europe/London"\n'
_serial = itertools.count()


class Staged:
    """`tiny` is worth 10: area 2, perimeter 2, cost 1, why 2 (written), spread 2, total_size 1."""

    def __init__(self, folder, students=("ann", "bob", "cat")):
        self.course = Course.open(make_course(folder))
        self.root = self.course.root
        self.book = Gradebook.open(self.course.state)
        self.file = self.root / "assignments/tiny/assignment.toml"
        self._settings = self.file.read_text(encoding="utf-8")
        save_students(self.book, [Student(s, s.title(), f"{s}@example.edu") for s in students])

    @property
    def assignment(self):
        return self.course.assignment("tiny")

    @property
    def facts(self):
        return self.course, self.book, self.assignment

    def opened(self, who="tia"):
        return OpenAssignment(*self.facts, who)

    def set_policy(self, text):
        self.file.write_text(f"{self._settings}\n[policy]\n{text}\n", encoding="utf-8")

    def hand_in(self, student, at=None, late=False, graded=True, **scores):
        files = {"work.py": f"# {next(_serial)}".encode()}
        when = datetime.fromisoformat(at) if at else None
        attempt = add_attempt(self.book, "tiny", student, files, when, late)
        if graded:
            self.grade(attempt, **scores)
        return attempt

    def grade(self, attempt, review=(), flags=(), without=(), **scores):
        """Full marks and a blank `why`, but for `scores`: numbers, or (status, score)."""
        parts = []
        for name, part in self.assignment.parts.items():
            manual = part.type.marked_by_hand
            given = scores.get(name, ("blank", 0) if manual else part.points)
            if not isinstance(given, tuple):
                given = (status_for(given, part.points), given)
            question = self.assignment.question_of(name)
            if name not in without:
                parts.append(PartResult(name, question, *given, part.points, manual))
        result = Result(tuple(parts), tuple(flags), tuple(review))
        save_result(self.book, attempt, f"tests-{next(_serial)}", result)

    def mark(self, student):
        return student_mark(*self.facts, student)

    def run(self, *args, code=0, input=None):
        result = run_cli(*args, cwd=self.root, input=input)
        assert result.exit_code == code, result.output
        return result.output

    def sheet(self, text, name="sheet.csv"):
        (self.root / name).write_text(text, encoding="utf-8")
        return name


UNMARKED = ("unmarked", None)
