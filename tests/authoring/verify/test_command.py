"""`grader verify`, with the checks that need the sandbox."""

import re

from grader.authoring.verify.mutants import mutants_of
from grader.checks.judge.solution import Code
from tests.authoring.verify.test_faults import write
from tests.authors import write_question


def test_a_sound_assignment_is_clean(cli, course_dir):
    result = cli("verify", "tiny", "--variants", 4, "--mutate", "--jobs", 1, cwd=course_dir)
    assert result.exit_code == 0, result.stdout
    assert re.search(r"perimeter +number +1 +0\.0% of 4", result.stdout)
    assert re.search(r"Mutants: (\d+) of \1 caught", result.stdout)
    assert "tiny is clean on the original and 4 variants" in result.stdout


def test_a_fault_is_reported_with_its_variant_and_numbers(cli, course_dir):
    write(course_dir, answer="triple = 3 * n")
    result = cli("verify", "q", "--variants", 2, "--mutate", "--jobs", 1, cwd=course_dir)
    assert result.exit_code == 1
    assert "FAULT [stub] q/triple: The untouched stub earns 100%" in result.stdout
    assert "On the original and 2 of 2 variants; first on original with n=4321" in result.stdout
    assert "No mutants were tried" in result.stdout


FIRST = """
# %%
n = {{ n }}
rate = 2

# %%
double = rate * n  # SOLUTION
"""
CLASH = """
# %%
def scaled(x):
    return x * rate  # SOLUTION

# %% tags=["lab"]
def plot_nothing():
    raise KeyError("no such column")

show_lab(plot_nothing, needs=["scaled"])

# %% tags=["lab"]
print(n + n)
"""


def test_whole_handouts_show_what_single_questions_cannot(cli, course_dir):
    write_question(course_dir, "first", FIRST)
    between = "from grader import *\nquestion = Question(parts=[number('one', example='one == 2')])"
    write_question(course_dir, "between", "# %%\nrate = 9\none = 1  # SOLUTION", between)
    last = (
        "from grader import *\nquestion = Question(uses=['first'], "
        "parts=[function('scaled', calls=lambda v, rng: [call(5)])])"
    )
    write_question(course_dir, "last", CLASH, last, listed=["t/first", "t/between", "t/last"])
    result = cli("verify", "last", "--variants", 1, "--jobs", 1, cwd=course_dir)
    assert result.exit_code == 1
    assert re.findall(r"FAULT (.*?):", result.stdout) == [
        "[engine] last/scaled",
        "[self-check] between/one",
        "[lab] last",
        "[leak] first/double",
    ]


COUNT = """
# %%
def count_up(limit):
    # BEGIN SOLUTION
    total = 0
    while total < limit:
        total += 1
    return max(total, 0)
    # END SOLUTION


def sign(x):
    return x > 0  # SOLUTION
"""
COUNT_QUESTION = """
from grader import *

question = Question(
    parts=[
        function("count_up", calls=lambda v, rng: [call(3), call(0)]),
        function("sign", calls=lambda v, rng: [call(3), call(-3)]),
    ],
    equivalent={
        "sign: `x > 0` -> `x > 1`": "No input lies between.",
        "count_up: `max(total, 0)` -> `max(total, 1)`": "Not true.",
        "count_up: `a` -> `b`": "Long gone.",
    },
)
"""


def test_survivors_are_listed_and_loops_that_never_end_are_caught(cli, course_dir, monkeypatch):
    monkeypatch.setattr("grader.authoring.verify.mutation._LEAST_SECONDS", 1.0)
    write_question(course_dir, "count", COUNT, COUNT_QUESTION)
    result = cli("verify", "count", "--variants", 1, "--mutate", "--jobs", 2, cwd=course_dir)
    assert result.exit_code == 1
    assert (
        "SURVIVED: solutions/t/count/solution.py.j2, line 12\n"
        "     def sign(x):\n"
        "    -    return x > 0\n"
        "    +    return x >= 0\n"
        '    Key: "sign: `x > 0` -> `x >= 0`"\n'
    ) in result.stdout
    assert "Reason: No input lies between." in result.stdout
    assert "`max(total, 1)`' is marked equivalent, but the tests catch it" in result.stdout
    assert "`b`' is marked equivalent, but the solution has no such mutant" in result.stdout
    assert "12 of 14 caught (85.7%), 1 marked equivalent, 1 unexplained" in result.stdout


def keys_of(source, hidden):
    lines = tuple(range(1, source.count("\n") + 2))
    return [each.key for each in mutants_of([Code("f", source, lines, hidden)])]


def test_only_the_lines_that_students_write_are_edited():
    source = "given = 1 + 2\nx = -given * 0.5\nprint(x + 1)\nif not x:\n    raise ValueError(x + 1)"
    assert keys_of(source, (2, 3, 4, 5)) == [
        "x: drop `x = -given * 0.5`",
        "x: `-given * 0.5` -> `-given / 0.5`",
        "x: `-given` -> `given`",
        "x: `-given * 0.5` -> `-given * 1.0`",
        "top level: `not x` -> `x`",
        "top level: drop `raise ValueError(x + 1)`",
    ]


def test_keys_are_unique_and_outlive_edits_elsewhere():
    body = "class A:\n    def f(self, a):\n        return (a + a, a + a)"
    keys = keys_of(body, (3,))
    assert keys[1:] == ["A.f: `a + a` -> `a - a`", "A.f: `a + a` -> `a - a` #2"]
    assert keys_of(f"import math\n\n{body}", (5,)) == keys
