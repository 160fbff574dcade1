"""Pools and sections, from `build` to the LMS file."""

import json
import shutil
from collections import Counter

import pytest

from grader.course.folder import Course
from grader.errors import GraderError
from grader.tutor.facade import OpenCourse
from tests.authors import read, replace_in, write_question
from tests.conftest import make_course, run_cli

QUESTION = """
from grader import Question, number, written

question = Question(draw=lambda rng: {{"n": int(rng.integers(100, 10**6))}}, parts=[{parts}])
"""
SOLUTION = """
# %% [markdown]
# Multiply {{{{ n }}}} by {factor}.

# %%
{name} = {{{{ n }}}} * {factor}  # SOLUTION
"""
WRITTEN = '\n# %% [markdown] answer="why"\n# It grows.\n'
POOL = (
    'questions = ["t/all"]\n[pools.drill]\ndraw = 3\nquestions = ["a", "b", "c", "d", "e", "f"]\n'
)
STUDENTS = ["ann", "bob", "cat", "dan", "eve", "fay"]


def run(root, *args, code=0):
    result = run_cli(*args, cwd=root)
    assert result.exit_code == code, result.output
    return result.output


def settings(root):
    return root / "assignments/quiz/assignment.toml"


def enrol(root, **sections):
    rows = "".join(f"{each},Simulated {each},{section}\n" for each, section in sections.items())
    (root / "roster.csv").write_text(f"id,name,section\n{rows}", encoding="utf-8")
    run(root, "roster", "roster.csv")


def make(root, toml):
    make_course(root)
    for factor, name in enumerate(["all", *"abcdefg", "big"], 2):
        parts = f'number("x_{name}", points={5 if name == "big" else 2})'
        solution = SOLUTION.format(name=f"x_{name}", factor=factor)
        if name == "f":
            parts, solution = 'number("x_f"), written("why")', solution + WRITTEN
        write_question(root, name, solution, QUESTION.format(parts=parts))
        shutil.rmtree(root / "assignments" / name)
    settings(root).parent.mkdir()
    settings(root).write_text(toml, encoding="utf-8")
    return root


def marks(root):
    return {each["student"]: each for each in json.loads(run(root, "marks", "quiz", "--json"))}


def hands(root):
    return {s: [p[2:] for p in m["parts"] if p != "why"] for s, m in marks(root).items()}


def hand_in_solutions(root, students):
    (root / "in").mkdir(exist_ok=True)
    for each in students:
        shutil.copy(root / f"build/quiz/staff/{each}/solution.ipynb", root / f"in/{each}.ipynb")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = make(tmp_path_factory.mktemp("pools") / "course", POOL)
    enrol(root, **dict.fromkeys(STUDENTS, "Mon"))
    run(root, "build", "quiz", "--staff")
    hand_in_solutions(root, STUDENTS)
    run(root, "grade", "quiz", "in")
    return root


@pytest.fixture
def root(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "course")


def test_a_pool_is_dealt_evenly_and_each_is_marked_on_their_own_questions(graded):
    dealt = hands(graded)
    assert Counter(q for hand in dealt.values() for q in hand) == {"all": 6} | dict.fromkeys(
        "abcdef", 3
    )
    for student, mark in marks(graded).items():
        handout = read(graded / f"build/quiz/students/{student}/quiz.py")
        assert [q for q in ["all", *"abcdef"] if f"x_{q} =" in handout] == dealt[student]
        assert "8 points" in handout
        assert (mark["status"], mark["possible"], mark["flags"]) == ("graded", 8, [])
        assert mark["total"] == (None if "f" in dealt[student] else 8)


def test_questions_survive_a_larger_pool_a_late_joiner_a_regrade_and_a_backup(root, tmp_path):
    before, handout = marks(root), read(root / "build/quiz/students/ann/quiz.ipynb")
    replace_in(settings(root), '"f"]', '"f", "g"]')
    enrol(root, **dict.fromkeys([*STUDENTS, "gus"], "Mon"))
    run(root, "build", "quiz")
    assert len(hands(root)["gus"]) == 4 and "g" in hands(root)["gus"]
    assert read(root / "build/quiz/students/ann/quiz.ipynb") == handout
    assert "Out of date: 0" in run(root, "reissue", "quiz", "--list")
    run(root, "regrade", "quiz")
    run(root, "backup", tmp_path / "term.zip")
    run(tmp_path, "restore", "term.zip", "again")
    assert marks(tmp_path / "again") == marks(root) == before | {"gus": marks(root)["gus"]}


def test_no_question_is_added_after_work_is_in_and_a_removed_one_leaves_the_total(root):
    before = hands(root)
    replace_in(settings(root), "draw = 3", "draw = 4")
    replace_in(settings(root), ', "f"]', "]")
    assert "They keep them" in run(root, "build", "quiz")
    run(root, "regrade", "quiz")
    assert hands(root) == {s: [q for q in hand if q != "f"] for s, hand in before.items()}
    run(root, "export", "quiz", "--lms", "csv", "--out-of", "100", "-o", "out.csv")
    assert read(root / "out.csv").count(",100,100,") == 6


@pytest.mark.parametrize("change", ["larger draw", "no pool"])
def test_work_on_a_handout_with_other_questions_is_held_for_review(root, change):
    enrol(root, **dict.fromkeys([*STUDENTS, "gus"], "Mon"))
    run(root, "build", "quiz", "--student", "gus", "--staff")
    shutil.rmtree(root / "in")
    hand_in_solutions(root, ["gus"])
    if change == "no pool":
        settings(root).write_text(f"questions = {['all', *'abcdef']}", encoding="utf-8")
    else:
        replace_in(settings(root), "draw = 3", "draw = 4")
    run(root, "build", "quiz", "--student", "gus")
    run_cli("grade", "quiz", "in", cwd=root)
    mark = marks(root)["gus"]
    assert mark["total"] is None and "a handout with other questions" in mark["review"][0]


def test_marking_feedback_and_the_report_follow(root):
    dealt = hands(root)
    without = next(each for each in STUDENTS if "f" not in dealt[each])
    assert "none of the questions" in run(
        root, "override", "quiz", without, "x_f", "1", "--reason", "r", code=1
    )
    with OpenCourse.of(Course(root)) as course:
        quiz = course.assignment("quiz")
        assert set(quiz.share_out({"tia": []})) == {(s, "why") for s in dealt if "f" in dealt[s]}
        for student in (each for each in STUDENTS if "f" in dealt[each]):
            quiz.mark_written(student, "why", score=1)
    run(root, "feedback", "quiz")
    page = read(root / f"build/quiz/feedback/{without}.html")
    assert [q for q in ["all", *"abcdef"] if f"<code>x_{q}<" in page] == dealt[without]
    run(root, "report", "quiz")
    report = read(root / "build/quiz/report.html")
    assert "Out of 8 points" in report and report.count("given to 3 of 6") == 6
    assert "<dt>Mean</dt><dd>100%" in report


SECTIONS = """
questions = ["all"]
[policy]
due = 2026-03-02T17:00:00Z
penalty = 50
[sections.Mon]
questions = ["a"]
[sections."Wed lab"]
due = 2026-03-04T17:00:00Z
questions = ["b", "big"]
"""


def test_sections_have_their_own_questions_and_due_times(tmp_path):
    root = make(tmp_path / "course", SECTIONS)
    enrol(root, ann="Mon", bob="wed  LAB", cat="Lecture and Wed lab", dan="Mon", eve="Fri")
    assert "eve is in the section 'Fri'" in run(root, "build", "quiz", code=1)
    enrol(root, ann="Mon", bob="wed  LAB", cat="Lecture and Wed lab", dan="Mon", eve="Wed lab")
    with OpenCourse.of(Course(root)) as course:
        course.assignment("quiz").form_groups({"dan": "1", "eve": "1"})
    run(root, "build", "quiz")
    enrol(root, ann="Mon", bob="Mon", cat="Wed lab", dan="Mon", eve="Wed lab")
    assert "The questions of bob are" in run(root, "build", "quiz")
    monday, wednesday = ["all", "a"], ["all", "b", "big"]
    assert list(hands(root).values()) == [monday, wednesday, wednesday, monday, monday]
    with OpenCourse.of(Course(root)) as course:
        found = course.assignment("quiz").class_marks()
    assert [mark.due.day for mark in found] == [2, 4, 4, 4, 4]
    assert [(mark.possible, mark.flags) for mark in found[:2]] == [(4, ()), (9, ())]
    run(root, "build", "quiz", "--student", "bob", "--redraw")
    assert hands(root)["bob"] == monday


def test_a_misspelt_section_stops_the_export(root):
    due = "due = 2026-03-02T17:00:00Z\n"
    settings(root).write_text(f"{POOL}[policy]\n{due}[sections.Monday]\n{due}", encoding="utf-8")
    assert "Monday, where nobody is" in run(
        root, "export", "quiz", "--lms", "csv", "-o", "out.csv", code=1
    )


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('[pools.p]\ndraw = 1\nquestions = ["a", "big"]', "unequal points: a 2, big 5"),
        ('[pools.p]\ndraw = 3\nquestions = ["a", "b"]', "pools.p: it draws 3 of 2"),
        ('[pools.p]\ndraw = 1\nquestions = ["a", "t/a"]', "a question twice"),
        ('[pools.p]\npick = 1\nquestions = ["a"]', "no setting pools.p.pick; use draw,"),
        ('[pools]\ndraw = 1\nquestions = ["a"]', r"headed \[pools.NAME\]"),
        ('[pools.p]\ndraw = 1\nquestions = ["a"]\nsections = ["X"]', r'add \[sections."X"\]'),
        ('[pools.p]\ndraw = 1\nquestions = ["a"]\n[sections.X]\nquestions = ["a"]', "in both"),
        ('questions = ["a"]\n[sections.X]\ndue = 2026-03-02T17:00:00Z', "also set due"),
        ('questions = ["a"]\n[sections.X]\n[sections.x]', "are one"),
        (
            '[sections.X]\nquestions = ["rectangle"]\n[sections.Y]\nquestions = ["fence"]',
            "would not",
        ),
        ("[sections.X]", "List at least one question"),
    ],
)
def test_settings_that_cannot_be_dealt_fairly_are_refused(root, toml, message):
    settings(root).write_text(toml, encoding="utf-8")
    with pytest.raises(GraderError, match=message):
        Course(root).assignment("quiz")


def test_next_term_moves_the_sections_due_times(tmp_path):
    root = make(tmp_path / "course", SECTIONS)
    with OpenCourse.of(Course(root)) as course:
        _, text = course.plan_rollover("autumn", 7).files["quiz"]
    assert "2026-03-09T17" in text and "2026-03-11T17" in text
