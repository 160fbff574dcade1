"""Proven hints and credit for one edit, through the real commands."""

import html
import io
import json
import re
import shutil
import zipfile

import pytest

from grader import call, function
from grader.errors import AuthorError
from grader.tutor.facade import open_course
from tests.authors import enrol, read, replace_in, write_question
from tests.conftest import make_course, run_cli

QUESTION = """
from grader import *

def lists(v, rng):
    found = [3], [2, 7], [4, 4, 9], [5, -1, 5, 5], [-2, 8, 3, -2, -5, 0], [0, 1, 0, 6, 6, 2, -4]
    return list(map(call, found))

def limits(v, rng):
    return [call(*each.args, limit) for each in lists(v, rng) for limit in (2, each.args[0][0])]

question = Question(parts=[
    function("count_over", calls=limits, one_edit=0.5, forbid=["filter"]),
    function("fee", calls=lambda v, rng: [call(3), call(11), call(40)], one_edit=0.5),
    function("rises", calls=lists, follows=["count_over"], one_edit=0.5),
    function("bill", calls=lists),
    distribution("noisy", calls=lambda v, rng: [call(50, RNG)], draws=200),
    stateful("Tally", scripts=lambda v, rng: [
        [call(), method("add", 3), method("add", 5), method("read")],
        [call(), method("add", -7), method("read")],
    ]),
])
"""
SOLUTION = """
# %%
def count_over(values, limit):
    return len([value for value in values if value > limit])  # SOLUTION

def fee(days):
    return days * 7919 + 104729  # SOLUTION

def rises(values):
    return count_over(values, values[0]) * 2  # SOLUTION

def bill(values):
    return sum(fee(value) for value in values)  # SOLUTION

def noisy(centre, rng):
    return rng.normal(centre, 1)  # SOLUTION

class Tally:
    # BEGIN SOLUTION
    seen = 0
    def add(self, amount):
        self.seen += amount
    def read(self):
        return self.seen
    # END SOLUTION
"""
RIGHT = """\
def count_over(xs, top):
    found = 0
    for x in xs:
        if x > top:  # strictly
            found += 1
    return found

def fee(n):
    base = 104729
    return n * 7919 + base

def rises(xs):
    return 2 * count_over(xs, xs[0])

def bill(xs):
    total = 0
    for x in xs:
        total += fee(x)
    return total

def noisy(middle, rng):
    return middle + rng.normal()

class Tally:
    def __init__(self):
        self.sum = 0
    def add(self, n):
        self.sum = self.sum + n
    def read(self):
        return self.sum
"""
SLIP = RIGHT.replace("x > top", "x >= top")
THREE = SLIP.replace("found = 0", "found = 1").replace("    return found", "        return found")
ENDLESS = RIGHT.replace(
    "for x in xs:\n        total += fee(x)", "while xs:\n        total += fee(xs[0])"
)
OTHER_KINDS = RIGHT.replace("middle + rng", "middle * rng").replace("self.sum = self", "sum = self")
WORK = {
    "slip": (SLIP, {"count_over": (0.5, [4])}),
    "three": (THREE, {"count_over": (0, [2, 4, 6])}),
    "borrows": (RIGHT.replace("104729", "100"), {"fee": (0, [9]), "bill": (0, [9])}),
    "both": (
        SLIP.replace("xs", "items").replace("2 * count", "2 + count"),
        {"count_over": (0.5, [4]), "rises": (0.5, [13])},
    ),
    "lambda": (
        RIGHT.replace("def rises(xs):\n    return 2 * c", "rises = lambda xs: 3 * c"),
        {"rises": (0.5, [12])},
    ),
    "endless": (ENDLESS, {"bill": (0, [18])}),
    "guess": (RIGHT.replace("2 * count_over(xs, xs[0])", "0"), {"rises": (0, None)}),
    "kinds": (OTHER_KINDS, {"noisy": (0, [22]), "Tally": (0, [28])}),
    "unfinished": (
        RIGHT.replace("n * 7919 + base", "...")
        .replace("    base = 104729\n", "\n")
        .replace("total = 0", "total = 1"),
        {"fee": (0, None), "bill": (0, [16])},
    ),
}
"""By student: the code, and for each part that loses marks its score and its hint's lines."""
SECRETS = ("104729", "128486", "191838", "421489")
"""The solution's constant, and what its `fee` gives."""


def marks_of(root):
    marks = json.loads(run_cli("marks", "q", "--json", cwd=root).stdout)
    return {mark["student"]: mark["parts"] for mark in marks}


def scores_of(root):
    """Those that are not full."""
    return {
        who: {name: part["score"] for name, part in parts.items() if part["score"] != 1}
        for who, parts in marks_of(root).items()
    }


def page_of(root, student):
    return html.unescape(read(root / f"build/q/feedback/{student}.html"))


@pytest.fixture(scope="module")
def hinted(tmp_path_factory):
    """The course, the scores before the search, and what the search printed."""
    root = make_course(tmp_path_factory.mktemp("hints") / "course")
    write_question(root, "q", SOLUTION, QUESTION)
    with (root / "assignments/q/assignment.toml").open("a") as settings:
        settings.write("[limits]\npart_seconds = 1\n")
    enrol(root, *WORK)
    (root / "work").mkdir()
    for student, (code, _) in WORK.items():
        (root / "work" / f"{student}.py").write_text(code)
    assert run_cli("build", "q", cwd=root).exit_code == 0
    assert run_cli("grade", "q", "work", "--jobs", 1, cwd=root).exit_code == 0
    before = scores_of(root)
    ran = run_cli("feedback", "q", "--hints", "--jobs", 1, cwd=root)
    assert ran.exit_code == 0, ran.output
    return root, before, ran.output


@pytest.fixture
def copy(hinted, tmp_path):
    return shutil.copytree(hinted[0], tmp_path / "course")


def test_each_hint_names_the_lines_of_the_slips(hinted):
    found = {
        who: {name: part["hint_lines"] for name, part in parts.items() if "hint_lines" in part}
        for who, parts in marks_of(hinted[0]).items()
    }
    assert found == {
        who: {name: lines for name, (_, lines) in lost.items() if lines}
        for who, (_, lost) in WORK.items()
    }
    assert "Proven hints: 11 of 12 wrong functions." in hinted[2]


def test_one_edit_earns_its_credit_at_grading_and_hints_move_no_mark(hinted):
    root, before, _ = hinted
    assert (
        before
        == scores_of(root)
        == {
            who: {name: score for name, (score, _) in lost.items()}
            for who, (_, lost) in WORK.items()
        }
    )
    assert "so it earns 50%" in marks_of(root)["slip"]["count_over"]["feedback"]
    assert "it earns 50% of its points" in read(next(root.glob("build/q/students/slip/*.py")))


def test_the_page_gives_the_line_and_the_kind_of_change(hinted):
    page = page_of(hinted[0], "both")
    assert "both.py, line 4: check the comparison." in page
    assert "if x >= top:  # strictly" in page
    assert "Once your count_over is right, one change makes this pass every test." in page
    assert "Mending your fee makes this pass every test too." in page_of(hinted[0], "borrows")


def test_the_change_shows_only_once_solutions_are_released(copy):
    def seen_by(student):
        with open_course(copy, "tutor") as course:
            sheet = course.assignment("q")
            archive = zipfile.ZipFile(io.BytesIO(course.export_student(student)))
            exported = [archive.read(n).decode() for n in archive.namelist() if ".json" in n]
            pages = sheet.feedback_html(student), str(sheet.feedback_body(student))
            texts = (html.unescape(re.sub("<[^>]*>", "", page)) for page in pages)
            return [*texts, "".join(exported)]

    assert run_cli("release", "q", "marks", "--force", cwd=copy).exit_code == 0
    export = "export", "q", "--lms", "csv", "--comments", "-o", "m.csv"
    assert run_cli(*export, cwd=copy).exit_code == 0
    comments = read(copy / "m.csv")
    assert "borrows.py, line 9: " in comments
    for student, told in {"borrows": SECRETS, "slip": ["x > top", "value > limit"]}.items():
        public = [*seen_by(student), comments, json.dumps(marks_of(copy))]
        assert [each for each in told for text in public if each in text] == []
    assert run_cli("release", "q", "solutions", "--force", cwd=copy).exit_code == 0
    assert all("+    base = 104729" in text for text in seen_by("borrows"))


def test_a_tutor_sees_the_change_before_release(hinted):
    assert "+    base = 104729" in run_cli("explain", "q", "borrows", cwd=hinted[0]).stdout


def test_the_report_groups_the_class_by_fix(copy):
    with open_course(copy, "tutor") as course:
        report = html.unescape(course.assignment("q").report_html())
    assert "11 of 12 wrong functions" in report
    assert report.count("<code>>= → ></code>") == 1 and "both, slip, three" in report


def test_nothing_is_searched_twice_or_on_other_tests(copy, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("grader.grading.hints.batch.class_run", None)
        assert "11 of 12" in run_cli("feedback", "q", "--hints", cwd=copy).output
    (copy / "work" / "slip.py").write_text(f"\n{SLIP}")
    run_cli("grade", "q", "work", "--jobs", 1, cwd=copy)
    assert "hint_lines" not in marks_of(copy)["slip"]["count_over"]
    replace_in(copy / "solutions/t/q/question.py", "call(40)", "call(41)")
    ran = run_cli("feedback", "q", "--hints", "--student", "slip", "--jobs", 1, cwd=copy)
    assert "No hints for slip: the tests changed" in ran.output


def test_full_marks_from_a_tutor_withdraw_the_hint(copy):
    run_cli("override", "q", "slip", "count_over", 1, "--reason", "as taught", cwd=copy)
    assert "hint_lines" not in marks_of(copy)["slip"]["count_over"]


def test_stock_otter_gives_the_same_credit(tmp_path):
    root = make_course(tmp_path / "course")
    write_question(root, "q", SOLUTION, QUESTION)
    enrol(root, "both")
    (root / "work").mkdir()
    (root / "work/both.py").write_text(WORK["both"][0].replace("104729", "100"))
    assert run_cli("build", "q", cwd=root).exit_code == 0
    run_cli("grade", "q", "work", "--engine", "otter", "--jobs", 1, cwd=root)
    assert scores_of(root) == {"both": {"count_over": 0.5, "fee": 0, "rises": 0.5, "bill": 0}}


@pytest.mark.parametrize("share", [1, -0.1, 50, "half", True])
def test_the_credit_is_a_share(share):
    with pytest.raises(AuthorError, match=r"one_edit=0\.5"):
        function("f", calls=lambda v, rng: [call(1)], one_edit=share)
