"""Checking a question on what the questions that it uses have left changes no result."""

import pytest

from grader.course.folder import Course
from grader.course.variants import drawing
from grader.course.variants.drawing import sound_paper
from grader.errors import AuthorError
from tests.authors import write_question

FIRST = """
rows, step = [3, 4], 1
def shifted(x):
    return x + step
total = sum(rows)  # SOLUTION
"""


def question(part, more=""):
    return f"from grader import *\nquestion = Question({more} parts=[{part}])"


def checked(course_dir, first, *later):
    """`later` questions use the first. Each is its solution and its question.py's other fields."""
    write_question(course_dir, "q0", first, question('number("total")'))
    listed = [f"t/q{number}" for number in range(len(later) + 1)]
    for number, (solution, more) in enumerate(later, 1):
        spec = question(f'number("x{number}")', f'uses=["q0"], {more}')
        write_question(course_dir, f"q{number}", solution, spec, listed=listed)
    return sound_paper(Course(course_dir).assignment(f"q{len(later)}"), b"s", "ann")


def test_a_used_question_does_not_run_again_for_those_that_use_it(course_dir):
    counted = f"{FIRST}import sys\nsys.runs = getattr(sys, 'runs', 0) + 1\n"
    count = ("x2 = {{ runs }} + 0.123  # SOLUTION", "draw=lambda rng, v: {'runs': v.sys.runs},")
    paper = checked(course_dir, counted, ("x1 = total * 123  # SOLUTION", ""), count)
    # Its own two runs and its stub's, and one for the draw to read.
    assert paper.key("q2").params["runs"] == 4


@pytest.mark.parametrize(
    ("solution", "expected"),
    [
        ("rows.append(100)\nx1 = sum(rows)  # SOLUTION", 107),
        ("step = 500\nx1 = shifted(total)  # SOLUTION", 507),
        ("x1 = int(open('note.txt').read()) + 1  # SOLUTION", 912),
    ],
)
def test_code_that_changes_or_needs_more_than_names_is_checked_afresh(
    course_dir, solution, expected
):
    first = f"{FIRST}with open('note.txt', 'w') as file:\n    file.write('911')\n"
    assert checked(course_dir, first, (solution, "")).key("q1").answers == {"x1": expected}


def test_what_one_question_changes_reaches_no_other(course_dir):
    changing = ("rows.sort(reverse=True)\nx1 = rows[0] * 111  # SOLUTION", "")
    reading = ("x2 = rows[0] * {{ n }}  # SOLUTION", "draw=lambda rng, v: {'n': v.rows[0] + 70},")
    assert checked(course_dir, FIRST, changing, reading).key("q2").answers == {"x2": 3 * 73}


@pytest.mark.parametrize(
    ("kept", "change", "read", "expected"),
    [
        ("class Box:\n    size = 5", "Box.size = 6", "Box.size", 5),
        (
            "def bump():\n    global step\n    step += 1\ndef now():\n    return step",
            "bump()",
            "now()",
            1,
        ),
        ("def log(seen=[]):\n    seen.append(1)\n    return len(seen)", "log()", "log()", 1),
        ("import random\nrng = random.Random(1)", "rng.random()", "rng.randrange(100)", 17),
        ("items = iter([8, 9])", "next(items)", "next(items)", 8),
        ("import numpy as np\ngrid = np.full(3, 7)", "grid[1:][0] = 0", "int(grid[1])", 7),
        ("", "step = 2", "shifted(1)", 2),
    ],
)
def test_state_of_any_kind_reaches_no_other_question(course_dir, kept, change, read, expected):
    changing = (f"x1 = 4321  # SOLUTION\n# %%\n{change}  # SOLUTION", "")
    reading = (f"x2 = {read} + 9000  # SOLUTION", "")
    paper = checked(course_dir, f"{FIRST}{kept}\n", changing, reading)
    assert paper.key("q2").answers == {"x2": expected + 9000}


def test_the_stub_and_the_second_run_share_their_opening_cells(course_dir):
    opening = "import sys\nsys.runs = getattr(sys, 'runs', 0) + 1\ndef twice():\n    return 2 * x1"
    solution = f"{opening}\n# %%\nx1 = total * 123  # SOLUTION\nassert twice() == 1722  # SOLUTION"
    count = ("x2 = {{ runs }} + 0.123  # SOLUTION", "draw=lambda rng, v: {'runs': v.sys.runs},")
    paper = checked(course_dir, f"{FIRST}import sys\n", (solution, ""), count)
    assert paper.key("q2").params["runs"] == 2


def test_chance_in_an_opening_cell_is_still_found(course_dir):
    solution = "import random\nluck = random.random()\n# %%\nx1 = luck + total  # SOLUTION"
    with pytest.raises(AuthorError, match="x1: Two runs of the solution disagree"):
        checked(course_dir, FIRST, (solution, ""))


def test_an_opening_cell_that_prints_the_answer_is_still_found(course_dir):
    solution = "total * 1234.5\n# %%\nx1 = total * 1234.5  # SOLUTION"
    with pytest.raises(AuthorError, match="gives it away"):
        checked(course_dir, FIRST, (solution, ""))


def test_chance_in_a_used_question_is_still_found(course_dir):
    first = f"{FIRST}import random\nluck = random.random()\n"
    with pytest.raises(AuthorError, match="x1: Two runs of the solution disagree"):
        checked(course_dir, first, ("x1 = luck + 1  # SOLUTION", ""))


def test_a_stub_that_prints_the_answer_from_used_data_is_still_found(course_dir):
    solution = "print(total * 1234.5)\nx1 = total * 1234.5  # SOLUTION"
    with pytest.raises(AuthorError, match="gives it away"):
        checked(course_dir, FIRST, (solution, ""))


def test_a_leak_that_rests_on_an_earlier_draw_has_that_one_drawn_again(course_dir, monkeypatch):
    monkeypatch.setattr("grader.course.sandboxed.has_sandbox", lambda: False)
    tried, real = [], drawing.chance_leaks
    monkeypatch.setattr(drawing, "chance_leaks", lambda *args: tried.append(1) or real(*args))
    draw = "draw=lambda rng, shares=[0.375, 0.625]: {'share': shares.pop()},"
    first = question('number("total")', draw)
    write_question(course_dir, "q0", "share = {{ share }}\ntotal = 777  # SOLUTION", first)
    spec = question('number("x1")', "uses=['q0'], draw=lambda rng: {'n': rng.random()},")
    solution = "x1 = 1 - share  # SOLUTION\n# %% [markdown]\n# Such as 0.375."
    write_question(course_dir, "q1", solution, spec, listed=["t/q0", "t/q1"])
    paper = sound_paper(Course(course_dir).assignment("q1"), b"s", "ann")
    assert paper.key("q1").answers == {"x1": 0.625}
    assert len(tried) == 2
