"""One process judges many students, and no student's verdict depends on who came before."""

import os

import pytest

from grader.course.folder import Course
from grader.course.variants.drawing import sound_paper
from grader.grading.stages import grade_files
from tests.authors import write_question

PRELUDE = "from decimal import Decimal, getcontext\n"
THIRDS = f"""{PRELUDE}
count = 10  # SOLUTION
third = float(Decimal(count) / 3)  # SOLUTION
"""
# Its verdict names the process that gave it.
WHERE = """
import os
from grader import *
class Where(AnswerType):
    def verdict(self, seen, case):
        is_right = seen.value == case.expected.value
        return Verdict("correct" if is_right else "wrong", is_right, str(os.getpid()))
"""


def paper_of(course_dir, *questions):
    listed = [f"t/q{number}" for number in range(len(questions))]
    for number, (solution, parts) in enumerate(questions):
        spec = f"{WHERE}\nquestion = Question(parts=[{parts}])"
        write_question(course_dir, f"q{number}", solution, spec, listed=listed)
    course = Course(course_dir)
    return course, sound_paper(course.assignment(f"q{number}"), b"s", "ann", one_of_many=True)


def results(course, paper, runner, work):
    found = grade_files(course, paper, {"work.py": work.encode()}, runner)
    return {part.name: part for part in found.parts}


FOLLOWED = THIRDS, 'number("count"), number("third", follows=["count"])'
PLACE = "place = 4321  # SOLUTION", 'Part("place", Where())'
SLIP = "count = 20\nthird = 20 / 3\nplace = 1\n"


def test_a_follow_through_on_numbers_keeps_the_process(course_dir, runner):
    course, paper = paper_of(course_dir, FOLLOWED, PLACE)
    first, second = (results(course, paper, runner, SLIP) for _ in range(2))
    assert first["third"].status == second["third"].status == "correct"
    assert first["place"].feedback == second["place"].feedback != str(os.getpid())


@pytest.mark.parametrize(
    ("solution", "part", "work"),
    [
        ("digits = 28  # SOLUTION\ngetcontext().prec = int(digits)", "number", "digits = 1"),
        (
            "digits = 28  # SOLUTION\nimport sys\nsys.left = 1 / (digits - 5)",
            "number",
            "digits = 5",
        ),
        ("digits = ['a', 'b']  # SOLUTION", "collection", "digits = ['a', 'c']"),
    ],
    ids=["a setting", "a failure", "text"],
)
def test_any_other_follow_through_ends_it(course_dir, runner, solution, part, work):
    parts = f'{part}("digits"), number("last", follows=["digits"])'
    spoiling = f"{PRELUDE}{solution}\nlast = 777  # SOLUTION", parts
    course, paper = paper_of(course_dir, FOLLOWED, spoiling, PLACE)
    assert paper.leaves_nothing
    first = results(course, paper, runner, f"{SLIP}{work}\nlast = 2")
    second = results(course, paper, runner, SLIP)
    assert second["third"].status == "correct"
    assert first["place"].feedback != second["place"].feedback


def test_a_setting_that_a_later_question_puts_back_is_still_seen(course_dir):
    def setting(name, digits):
        code = f"{PRELUDE}getcontext().prec = {digits}\n{name} = 777  # SOLUTION"
        return code, f'number("{name}")'

    _, paper = paper_of(course_dir, FOLLOWED, setting("rough", 1), setting("fine", 28))
    assert not paper.leaves_nothing
