"""One slip is charged once: follow-through from functions, under both engines."""

import json

import pytest

from grader.checks.judge.dependencies import Dependencies
from grader.checks.judge.right_helpers import swap_source
from grader.course.folder import Course
from grader.grading.runners import course_runner
from grader.grading.stages import grade_files
from tests.authors import enrol, original_of, write_question
from tests.conftest import make_course, run_cli

QUESTION = """
from grader import *

def lists(v, rng):
    return [call([3, 9, 30]), call([-4, 2, 8, 50])]

question = Question(parts=[
    function("mean", calls=lists),
    function("variance", calls=lists, follows=["mean"], mistakes=[
        Mistake(lambda v: lambda xs: v.variance(xs) * len(xs), name="no division", credit=0.5,
                feedback="Divide by the count."),
    ]),
    number("spread", follows=["variance"]),
    number("twice", follows=["spread"], mistakes=[
        Mistake(lambda v: 3 * v.spread, name="thrice", credit=0.5, feedback="Twice, not thrice."),
    ]),
])
"""
GIVEN = "ages = [71, 30, 52, 18]\n"
SOLUTION = f"""
# %%
{GIVEN}
# %%
# BEGIN SOLUTION NO PROMPT
import math
def total(xs):
    return math.fsum(xs)
# END SOLUTION
def mean(xs):
    return total(xs) / len(xs)  # SOLUTION

def variance(xs):
    return sum((x - mean(xs)) ** 2 for x in xs) / len(xs)  # SOLUTION

spread = variance(ages) ** 0.5  # SOLUTION
twice = 2 * spread  # SOLUTION
"""
RIGHT = """
total = "a name of the student's own"
def mean(xs):
    return sum(xs) / len(xs)
def variance(xs):
    return sum((x - mean(xs)) ** 2 for x in xs) / len(xs)
spread = variance(ages) ** 0.5
twice = 2 * spread
"""
SLIP = RIGHT.replace("sum(xs) / len(xs)", "sum(xs) / (len(xs) - 1)")
TYPED = "variance(ages) ** 0.5", "12.5"
WORK = {
    "slip": (SLIP, [0, 1, 1, 1]),
    "raises": (RIGHT.replace("sum(xs) /", "summ(xs) /"), [0, 1, 1, 1]),
    "no-return": (RIGHT.replace("return sum((x", "sum((x"), [1, 0, 1, 1]),
    "two-slips": (SLIP.replace("in xs) / len(xs)", "in xs)"), [0, 0.5, 1, 1]),
    "own-slip": (SLIP.replace("** 0.5", "** 0.4").replace("2 * sp", "3 * sp"), [0, 1, 0, 0.5]),
    "copied-out": (SLIP.replace(*TYPED), [0, 1, 0, 1]),
    "invented": (RIGHT.replace(*TYPED), [1, 1, 0, 0]),
    "blank": (RIGHT.replace("sum(xs) / len(xs)", "..."), [0, 1, 1, 1]),
    "deleted": (RIGHT.replace("def mean(xs):", "def other(xs):"), [0, 1, 1, 1]),
    "placeholder": (RIGHT.replace("sum(xs) / len(xs)", "0"), [0, 1, 1, 1]),
    "constants": (
        "def mean(xs): return 3\ndef variance(xs): return 4\n"
        "spread = variance(ages) ** 0.5\ntwice = 2 * spread\n",
        [0, 0, 0, 0],
    ),
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("follow") / "course")
    write_question(root, "q", SOLUTION, QUESTION)
    return root


class Recording:
    def __init__(self, runner):
        self.runner, self.jobs = runner, []

    def run(self, job):
        self.jobs.append(job)
        return self.runner.run(job)


@pytest.fixture(scope="module")
def grade(root):
    course, paper = Course(root), original_of(root, "q")
    with course_runner(course, jobs=1, unsafe=True) as runner:

        def grade(code, is_remote=False):
            recording = Recording(runner)
            recording.is_remote, recording.allow_open = is_remote, True
            result = grade_files(course, paper, {"q.py": (GIVEN + code).encode()}, recording)
            return result, recording.jobs

        yield grade


@pytest.mark.parametrize("student", WORK)
def test_a_slip_costs_its_own_part(grade, student):
    code, scores = WORK[student]
    assert [part.score for part in grade(code)[0].parts] == scores


def test_feedback_names_the_cause_and_the_later_mistake(grade):
    assert all("your mean," in part.feedback for part in grade(SLIP)[0].parts[1:3])
    variance = grade(WORK["two-slips"][0])[0].parts[1]
    assert variance.mistake == "no division"
    assert "a right mean" in variance.feedback and "Divide by the count." in variance.feedback


def test_extra_runs_are_made_only_when_needed(grade):
    unused = SLIP.replace("x - mean(xs)", "x - 1").replace(*TYPED)
    assert [len(grade(code)[1]) for code in (RIGHT, unused, SLIP)] == [1, 1, 2]


def test_a_cluster_is_sent_no_solution_code(grade):
    result, jobs = grade(SLIP, is_remote=True)
    assert [part.score for part in result.parts] == [0, 1, 1, 1]
    assert "fsum" not in repr(jobs)


def test_only_the_helper_is_swapped_in(root):
    source = swap_source(original_of(root, "q").key("q"), "mean")
    assert "variance" not in source and "spread" not in source
    exec(source, names := {})
    assert names.keys() == {"__builtins__", "mean"} and names["mean"]([1, 5]) == 3


@pytest.mark.parametrize("then", ["raise ValueError(mean([0, 97531]))", "return mean([0, 97531])"])
def test_nothing_but_a_verdict_leaves_an_extra_run(grade, then):
    result, jobs = grade(SLIP.replace("def variance(xs):", f"def variance(xs):\n    {then}"))
    assert len(jobs) > 1 and "48765" not in repr(result)


def test_stock_otter_gives_the_same_marks(root):
    chosen = ["two-slips", "invented", "deleted"]
    enrol(root, *chosen)
    (root / "work").mkdir()
    for student in chosen:
        (root / "work" / f"{student}.py").write_text(GIVEN + WORK[student][0])
    assert run_cli("build", "q", cwd=root).exit_code == 0
    run_cli("grade", "q", "work", "--engine", "otter", "--jobs", 1, cwd=root)
    marks = json.loads(run_cli("marks", "q", "--json", cwd=root).stdout)
    scores = {each["student"]: [p["score"] for p in each["parts"].values()] for each in marks}
    assert scores == {student: WORK[student][1] for student in chosen}


def test_verify_reports_an_edit_that_is_charged_twice(root):
    first = "# %%\ndef half(x):\n    return x / 2  # SOLUTION\nsmall = half(85.4)  # SOLUTION\n"
    parts = "function('half', calls=lambda v, rng: [call(3)]), number('small', follows=['half'])"
    write_question(root, "a", first, f"from grader import *\nquestion = Question(parts=[{parts}])")
    question = "from grader import *\nquestion = Question(uses=['a'], parts=[number('large')])"
    write_question(root, "b", "# %%\nlarge = half(997)  # SOLUTION\n", question, ["t/a", "t/b"])
    result = run_cli("verify", "b", "--variants", 1, "--mutate", "--jobs", 1, cwd=root)
    assert result.exit_code == 0, result.stdout
    assert "one edit costs marks in 2 parts: half, large." in result.stdout
    assert result.stdout.count("one edit costs") == 1


@pytest.mark.parametrize(
    "code",
    [
        "x = []\nfor n in ns:\n    x.append(f(n))",
        "x = {}\nx['a'] = f(1)",
        "g = lambda n: f(n)\nx = [g(n) for n in ns]",
        "%time x = f(1)",
        "def fill(d): d[1] = f(1)\nx = {}\nfill(x)",
    ],
)
def test_a_helper_is_found_however_it_is_used(code):
    assert "f" in Dependencies([code]).under("x")
