"""Simulated classes: real draws and the real judge, with no sandbox."""

import math
from random import Random

from grader.checks.judge.verdicts import judge_part
from grader.checks.probes.observation import Observation
from grader.checks.probes.values import encode
from grader.course.filters import py
from grader.course.folder import Course
from grader.course.variants.drawing import draw_paper, original_paper
from grader.documents.report.collect import Reader
from grader.documents.report.records import Cohort
from grader.gradebook.result import PartResult
from tests.authors import write_question

# Each question has exactly 200 variants: its parameter, the least value, and the answer.
FOUR = {
    "fare": ("km", 101, "3 * km + 7"),
    "disc": ("radius", 11, "3.14159 * radius**2"),
    "share": ("people", 20, "1000 / people"),
    "rest": ("spent", 301, "900 - spent"),
}


def four_questions(root):
    """A course whose assignment `rest` sets the four independent questions."""
    course = Course.create(root)
    for name, (parameter, low, rule) in FOUR.items():
        question = f"""
        from grader import Mistake, Question, number

        question = Question(
            draw=lambda rng: {{"{parameter}": int(rng.integers({low}, {low + 200}))}},
            original={{"{parameter}": {low + 50}}},
            parts=[number("{name}", figures=4, mistakes=[
                Mistake(lambda v: -v.{name}, name="wrong sign", feedback="Check the sign.")
            ])],
        )
        """
        solution = (
            f"# %%\n{parameter} = {{{{ {parameter} }}}}\n\n# %%\n{name} = {rule}  # SOLUTION\n"
        )
        write_question(course.root, name, solution, question, [f"t/{each}" for each in FOUR])
    return course


class School:
    """Parts that are values are answered and judged. Functions are left out."""

    def __init__(self, course, name, size, seed=0):
        self.course, self.assignment = course, course.assignment(name)
        self.reader, self.rng = Reader(course, self.assignment), Random(seed)
        self.secret = str(seed).encode()
        self.papers = [draw_paper(self.assignment, self.secret, f"s{n}") for n in range(size)]
        self.printed = self.right(original_paper(self.assignment))
        self.entries = {}

    def right(self, paper, questions=None):
        return {
            name: paper.key(question).expected(name).value
            for name in self.reader.values
            if (question := self.assignment.question_of(name)) in (questions or [question])
        }

    def givens(self, paper, questions=None):
        ids = questions or [question.id for question in self.assignment.questions]
        return "\n".join(c.solved for q in ids for c in paper.cells(q) if c.role == "given")

    def ordinary(self, paper):
        """Answers with ordinary mistakes. Weak students make them in every question at once."""
        rng, weakness = self.rng, self.rng.betavariate(0.8, 1.6)
        answers = self.right(paper)
        if rng.random() < 0.02:  # worked from the printed worksheet
            return dict(self.printed)
        if rng.random() < 0.02:  # worked from numbers that nobody in this class has
            return self.right(draw_paper(self.assignment, b"last year", str(rng.random())))
        for name, right in answers.items():
            if rng.random() < weakness:
                answers[name] = self._slip(paper, name, right)
        return answers

    def _slip(self, paper, name, right):
        rng, key = self.rng, paper.key(self.assignment.question_of(name))
        named = [m for m in key.parts[name].mistakes if not m.applies or m.applies(key.variant)]
        if named and rng.random() < (0.8 if isinstance(right, str) else 0.2):
            return rng.choice(named).answer(key.variant)
        if not isinstance(right, int | float):
            return self.printed[name]
        digits = str(abs(int(right)) % 10**9)
        return rng.choice(
            [
                *(right * 2, right / 2, right * 10, right + 1, right - 3, right + 30),
                *(float(f"{right:.2g}"), float(f"{right:.1g}"), math.floor(right) - 1),
                *(int(digits[::-1]), right * rng.uniform(0.5, 1.5), self.printed[name], 0, 100),
                round(right * rng.uniform(0.8, 1.2)),
            ]
        )

    def copied(self, source, questions=None):
        """A classmate's right answers, sometimes as the five figures that were read out."""
        rounded = self.rng.random() < 0.5
        return {
            name: float(f"{x:.5g}") if rounded and isinstance(x, float) else x
            for name, x in self.right(source, questions).items()
        }

    def hand_in(self, paper, answers, code=None, section=""):
        if code is None:
            typed = (f"{name} = {py(value)}" for name, value in answers.items())
            code = "\n".join([self.givens(paper), *typed])
        seen, results = {}, []
        for name, value in answers.items():
            question, part = self.assignment.question_of(name), self.assignment.parts[name]
            seen[name] = Observation("ok", value)
            v = judge_part(paper.key(question), part, seen[name], seen)
            results.append(
                PartResult(
                    *(name, question, v.status, v.credit * part.points, part.points, False),
                    *(v.feedback, v.answer, v.expected, v.mistake, encode(value), None, v.detail),
                )
            )
        scores = {result.name: result.score for result in results}
        self.entries[paper.owner] = self.reader.entry(paper, scores, results, code, section=section)

    def cohort(self):
        """Everyone who has not handed in yet does honest work."""
        for paper in self.papers:
            if paper.owner not in self.entries:
                self.hand_in(paper, self.ordinary(paper))
        return Cohort(self.reader.topics, self.reader.items, list(self.entries.values()))
