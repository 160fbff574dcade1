"""A course with a class, for tests that grade it."""

from grader.course.folder import Course
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.build import hand_out
from grader.gradebook.attempts import add_attempt
from grader.gradebook.book import Gradebook
from grader.gradebook.marks.derive import class_marks
from grader.gradebook.students import Student, save_students
from tests.conftest import make_course
from tests.grading.submissions.drafts import Draft


class Class:
    def __init__(self, folder, settings=""):
        self.course = Course.open(make_course(folder))
        self.book = Gradebook.open(self.course.state)
        self.add_settings(settings)

    @property
    def assignment(self):
        return self.course.assignment("tiny")

    def add_settings(self, text):
        file = self.course.root / "assignments/tiny/assignment.toml"
        file.write_text(f"{file.read_text(encoding='utf-8')}\n{text}\n", encoding="utf-8")

    def enrol(self, student):
        save_students(self.book, [Student(student, f"Student {student}", "", "", True)])

    def draft(self, student, solved=True):
        self.enrol(student)
        paper = hand_out(self.course, self.book, self.assignment, student)
        return Draft(make_worksheet(self.course, paper), solved)

    def hand_in(self, student, files):
        return add_attempt(self.book, "tiny", student, files)

    def marks(self):
        return {m.student: m for m in class_marks(self.course, self.book, self.assignment)}
