"""Follow-through into scenarios, plots and programs, and by `follow_with`."""

import json

import pytest

from grader.checks.judge.verdicts import judge_part
from grader.course.folder import Course
from grader.course.variants.checks import all_faults
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.script import script_text
from grader.grading.runners import course_runner
from grader.grading.stages import grade_files
from tests.authors import answer, enrol, original_of, write_question
from tests.conftest import make_course, run_cli

TAX = "def tax(price):\n    return price * 0.37  # SOLUTION\n"
TAX_PART = "function('tax', calls=lambda v, rng: [call(80), call(3)])"
QUESTIONS = {
    "shop": (
        f"""# %%
from matplotlib.figure import Figure
# %%
{TAX}
class Till:
    def total(self, prices):
        return sum(price + tax(price) for price in prices)  # SOLUTION
# %%
chart = Figure().subplots()
# BEGIN SOLUTION
chart.plot([10, 20, 50], [tax(price) for price in (10, 20, 50)])
# END SOLUTION
# %%
on_a_hat = tax(173)
# %%
fee = 11 * 47  # SOLUTION
""",
        f"""{TAX_PART},
        scenario('sales', run=lambda work: work.Till().total([4, 90]), follows=['tax']),
        scenario('twice', run=lambda work: work.tax(work.tax(7)), follows=['tax']),
        plot('chart', follows=['tax']),
        number('on_a_hat', follows=['tax']),
        number('fee')""",
    ),
    "bill": (
        """# %%
def tip(price):
    return price * 0.13  # SOLUTION
# BEGIN SOLUTION
price = int(input())
print(price + tax(price) + tip(price) + fee)
# END SOLUTION
""",
        """function('tips', of='tip', calls=lambda v, rng: [call(80)]),
        function('big_tips', of='tip', calls=lambda v, rng: [call(9e6)], follows=['tips']),
        program('bill', stdin=lambda v, rng: ['40\\n', '7\\n'], follows=['tax', 'tips', 'fee'])""",
    ),
}
BLANK = {"return price * 0.37": "...", "return price * 0.13": "..."}
SLIPS = {"0.37": "0.3", "0.13": "0.2"}
HELPERS = {"tax", "tips", "big_tips"}
WORK = {
    "slips": (SLIPS, HELPERS),
    "and-a-value": (SLIPS | {"11 * 47": "11 + 47"}, {*HELPERS, "fee"}),
    # Neither of the last two has anything in it for a student to write.
    "blanks": (BLANK, {*HELPERS, "twice", "on_a_hat"}),
    "own-slips": (
        SLIPS
        | {"price + tax(price) for": "tax(price) for", "[10, 20,": "[9, 20,", "+ tip": "- tip"},
        {*HELPERS, "sales", "chart", "bill"},
    ),
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("kinds") / "course")
    for name, (solution, parts) in QUESTIONS.items():
        uses = ["shop"] if name == "bill" else []
        question = f"from grader import *\nquestion = Question(uses={uses}, parts=[{parts}])"
        write_question(root, name, solution, question, ["t/shop", "t/bill"])
    return root


def edited(text, edits):
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.fixture(scope="module")
def grade(root):
    course, paper = Course(root), original_of(root, "bill")
    sheet = make_worksheet(course, paper)
    with course_runner(course, ["matplotlib.figure"], jobs=1, unsafe=True) as runner:

        def grade(edits, solved=True):
            files = {"bill.py": edited(script_text(sheet, solved), edits).encode()}
            return grade_files(course, paper, files, runner).parts

        yield grade


@pytest.mark.parametrize("student", WORK)
def test_a_slip_in_a_helper_costs_no_part_of_another_kind(grade, student):
    edits, lost = WORK[student]
    assert {part.name for part in grade(edits) if not part.score} == lost


def test_blank_helpers_give_the_untouched_handout_nothing(grade):
    assert not any(part.score for part in grade({}, solved=False))


def test_stock_otter_gives_the_same_marks(root):
    enrol(root, "slips")
    assert run_cli("build", "bill", "--staff", cwd=root).exit_code == 0
    solved = (root / "build/bill/staff/slips/solution.ipynb").read_text(encoding="utf-8")
    (root / "work").mkdir()
    (root / "work/slips.ipynb").write_text(edited(solved, SLIPS), encoding="utf-8")
    run_cli("grade", "bill", "work", "--engine", "otter", "--jobs", 1, cwd=root)
    (mark,) = json.loads(run_cli("marks", "bill", "--json", cwd=root).stdout)
    assert {name for name, part in mark["parts"].items() if not part["score"]} == HELPERS


FORMULAS = """
from grader import *

question = Question(original={"h": 130}, parts=[
    formula("width", symbols=["h"]),
    formula("half", symbols=["h"], follows=["width"], follow_with=lambda v: f"({v.width}) / 2"),
    number("size", follows=["width", "half"], follow_with=lambda v: formula_value(v.half, h=v.h)),
    number("typo", follows=["size"], follow_with=lambda v: v.size + 1),
])
"""


@pytest.fixture(scope="module")
def formulas(root):
    solution = "# %%\nwidth, half, size, typo = 'h + 7', '(h + 7) / 2', 68.5, 137  # SOLUTION\n"
    write_question(root, "formulas", solution, FORMULAS)
    return original_of(root, "formulas")


@pytest.mark.parametrize(
    ("width", "size", "credit"),
    [("h - 4", 63, 1), ("h - 4", 64, 0), ("126", 63, 0), ("h / 0", 63, 0), ("9**9**9*h", 63, 0)],
)
def test_follow_with_works_from_the_students_own_formula(formulas, width, size, credit):
    key = formulas.key("formulas")
    verdict = judge_part(key, key.parts["size"], answer(size), {"width": answer(width)})
    assert (verdict.credit, verdict.status) == (credit, "correct" if credit else "wrong")


def test_verify_finds_a_follow_with_that_disagrees_with_the_solution(formulas):
    found = all_faults(formulas, "formulas", thorough=True)
    assert [(fault.kind, fault.part) for fault in found] == [("follow-with", "typo")]
