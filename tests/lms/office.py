"""A tutor at work in a course folder, on the assignment `tiny`."""

import json
from contextlib import contextmanager

from grader.course.folder import Course
from grader.documents.handouts.build import handout_files
from grader.gradebook.attempts import attempt_files, attempts_by_owner
from grader.gradebook.book import Gradebook
from grader.lms.intake.take_in import take_in
from tests.conftest import make_course, run_cli
from tests.lms import school

POLICY = '\n[policy]\ndue = 2027-02-05T17:00:00\ntimezone = "Europe/Paris"\npenalty = 10\n'
# With the written part left blank, all of these are worth 8 of the 10 points.
ANSWERS = {
    "area": ("area = ...", "area = width * height"),
    "perimeter": ("perimeter = ...", "perimeter = 2 * (width + height)"),
    "cost": ("cost = ...", "cost = perimeter * price"),
    "spread": ("(values):\n    ...", "(values):\n    return max(values) - min(values)"),
    "total_size": ("return ...", "return sum(map(abs, values))"),
    "why": ("*Write your answer here, in place of this sentence.*", "A square is cheapest."),
}


class Office:
    def __init__(self, folder, roster=None):
        self.root = folder if (folder / "assignments").exists() else make_course(folder)
        if roster:
            self.roster(roster)

    def run(self, *args, status=0):
        result = run_cli(*args, cwd=self.root)
        assert result.exit_code == status, result.output
        return result.output

    def file(self, name, content):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(content)
        return name

    def roster(self, content, *options, status=0):
        return self.run("roster", self.file("class.csv", content), *options, status=status)

    def set_policy(self, text=POLICY):
        file = self.root / "assignments/tiny/assignment.toml"
        file.write_text(file.read_text("utf-8").split("\n[policy]")[0] + text, "utf-8")

    @contextmanager
    def opened(self):
        course = Course.open(self.root)
        with Gradebook.open(course.state) as book:
            yield course, book, course.assignment("tiny")

    def handout(self, student):
        with self.opened() as opened:
            return handout_files(*opened, student)

    def answer(self, pupil, *skipped, written=False):
        text = self.handout(pupil.id)["tiny.py"].decode()
        for part, (stub, answer) in ANSWERS.items():
            assert stub in text
            if part not in skipped and (written or part != "why"):
                text = text.replace(stub, answer)
        return text.encode()

    def works(self):
        """Worth 8, 8 (but late), 6 (after a first try worth 3) and 7."""
        skipped = {school.RESUBMITTER: ["area"], school.NAMESAKE: ["total_size"]}
        works = [
            school.Work(pupil, at, self.answer(pupil, *skipped.get(pupil, ())))
            for pupil, at in school.TIMES.items()
        ]
        first = self.answer(school.RESUBMITTER, "area", "spread", "total_size")
        return [*works, school.Work(school.RESUBMITTER, school.FIRST_TRY, first)]

    def grade(self, files):
        return self.run("grade", "tiny", school.write_zip(self.root / "download.zip", files))

    def take_in(self, files, name="download.zip"):
        with self.opened() as opened:
            return take_in(*opened, school.write_zip(self.root / name, files))

    def attempts(self):
        """By owner, oldest first: (files, time, late)."""
        with self.opened() as (_, book, _):
            return {
                owner: [(attempt_files(book, a), a.submitted_at, a.late) for a in attempts]
                for owner, attempts in attempts_by_owner(book, "tiny").items()
            }

    def marks(self):
        result = run_cli("marks", "tiny", "--json", cwd=self.root)
        return {mark["student"]: mark for mark in json.loads(result.stdout)}

    def export(self, lms, *options):
        self.said = self.run("export", "tiny", "--lms", lms, "-o", "out.csv", *options)
        return school.rows_of((self.root / "out.csv").read_bytes())

    def refused_export(self, lms, *options):
        said = self.run("export", "tiny", "--lms", lms, "-o", "refused.csv", *options, status=1)
        assert not (self.root / "refused.csv").exists()
        return said
