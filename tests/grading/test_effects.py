"""Questions whose answers are effects, through the commands and under both engines."""

import json
import re

import pytest

from tests.authors import enrol, write_question
from tests.conftest import make_course, run_cli

QUESTION = """
from grader import *

question = Question(parts=[
    function("stairs", calls=lambda v, rng: [call(1), call(3)],
             example="output_of(stairs, 2) == ['*', '**']"),
    function("scale", calls=lambda v, rng: [call([5, -1])],
             example="after_call(scale, [1]) == [3]"),
    function("save", calls=lambda v, rng: [call("a"), call("b")]),
    function("chart", calls=lambda v, rng: [call([4, 2]), call([1, 7, 3])]),
    function("middle", calls=lambda v, rng: [call([3, 1, 2])], arguments="unchanged"),
    number("first"),
])
"""
SOLUTION = """
# %%
import matplotlib.pyplot as plt
ages = [60 + 11, 30, 50]

# %%
def stairs(n):
    # BEGIN SOLUTION
    for i in range(n):
        print("*" * (i + 1))
    # END SOLUTION

def scale(xs):
    xs[:] = [3 * x for x in xs]  # SOLUTION

def save(word):
    # BEGIN SOLUTION
    with open("words.txt", "a") as file:
        file.write(word)
    # END SOLUTION

def chart(xs):
    # BEGIN SOLUTION
    plt.plot(xs)
    # END SOLUTION

def middle(xs):
    # BEGIN SOLUTION
    print("sorting")
    return sorted(xs)[1]
    # END SOLUTION

# %%
first = ages[0] - middle(ages)  # SOLUTION
"""
GIVEN = "import matplotlib.pyplot as plt\nages = [60 + 11, 30, 50]\n"
WORK = {
    "right": """
%matplotlib inline
import sys
from sys import stdout
def stairs(n):
    print("starting", file=sys.stderr)
    stdout.write("".join("*" * i + "\\n" for i in range(1, n + 1)))
def scale(xs):
    print(xs)
    for i, x in enumerate(xs):
        xs[i] = 3 * x
def save(word):
    with open("words.txt", "a") as file:
        print(word, end="", file=file)
save("my own trial")
plt.plot([9, 9, 9])
def chart(xs):
    plt.plot(range(len(xs)), xs, "r--")
    axes = plt.gca()
    plt.show()
    return axes
def middle(xs):
    for _ in range(300):
        print("x" * 100_000)
    return sorted(xs)[1]
first = ages[0] - middle(ages)
""",
    "wrong": """
def stairs(n):
    print("no idea")
def scale(xs):
    xs = [3 * x for x in xs]
def save(word):
    with open("words.txt", "w") as file:
        file.write(word)
def chart(xs):
    plt.plot(sorted(xs))
def middle(xs):
    xs.sort()
    return xs[1]
first = -middle(ages) + ages[0]
""",
}


@pytest.fixture
def root(tmp_path):
    make_course(tmp_path / "course")
    write_question(tmp_path / "course", "q", SOLUTION, QUESTION)
    with (tmp_path / "course/assignments/q/assignment.toml").open("a") as file:
        file.write('libraries = ["matplotlib"]\n')
    return tmp_path / "course"


@pytest.mark.parametrize("engine", ["fast", "otter"])
def test_effects_are_marked(root, engine):
    enrol(root, *WORK)
    (root / "work").mkdir()
    for student, code in WORK.items():
        (root / "work" / f"{student}.py").write_text(GIVEN + code)
    assert run_cli("build", "q", cwd=root).exit_code == 0
    run_cli("grade", "q", "work", "--engine", engine, "--jobs", 1, cwd=root)
    marks = json.loads(run_cli("marks", "q", "--json", cwd=root).stdout)
    right, wrong = (each["parts"] for each in marks)
    assert [p["status"] for p in right.values()] == ["correct"] * 6, right
    assert [p["status"] for p in wrong.values()] == ["wrong"] * 6, wrong
    if engine == "fast":  # otter tests a bare script's parts in alphabetical order
        assert "Your middle changes what it is given" in wrong["first"]["feedback"]


def test_verify_runs_the_examples_and_edits_only_the_prints_that_count(root):
    result = run_cli("verify", "q", "--variants", 1, "--mutate", "--jobs", 1, cwd=root)
    assert result.exit_code == 0, result.stdout
    assert re.search(r"Mutants: 14 of 14 caught", result.stdout), result.stdout
