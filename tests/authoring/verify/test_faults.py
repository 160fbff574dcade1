"""One faulty question for each fault that `verify` claims to find, and sound ones like them."""

import textwrap

import pytest

from grader.authoring.verify.survey import survey_variants
from grader.authoring.verify.verification import Verification
from grader.course.folder import Course
from grader.course.variants.checks import all_faults
from grader.course.variants.drawing import sound_paper
from grader.errors import AuthorError
from tests.authors import write_question

QUESTION = """
import random
import numpy as np
import pandas as pd
from grader import *

def draw(rng):
    n = int(rng.integers({low}, {high}))
    return {params}

question = Question(draw=draw, original={original}, parts=[{parts}], {more})
"""
SOLUTION = """
# %% [markdown]
# {text}

# %%
import numpy as np
n = {{{{ n }}}}
{given}

# %%
{answer}
"""


def write(root, name="q", **changes):
    plain = {
        "low": 1001,
        "high": 9999,
        "params": "{'n': n}",
        "original": "{'n': 4321}",
        "parts": "number('triple')",
        "more": "",
        "text": "Find `triple`, three times {{ n }}.",
        "given": "",
        "answer": "triple = 3 * n  # SOLUTION",
    } | {key: textwrap.dedent(v) if isinstance(v, str) else v for key, v in changes.items()}
    return write_question(root, name, SOLUTION.format(**plain), QUESTION.format(**plain))


def surveyed(root, variants=8, name="q"):
    course = Course(root)
    assignment = course.assignment(name)
    return Verification(assignment, survey_variants(assignment, variants, jobs=1))


def mistakes(*listed, kind="number('triple', "):
    return f"{kind}mistakes=[{', '.join(listed)}])"


FUNCTION = """
def times(x):
    # BEGIN SOLUTION
    product = x * n
    return product + 0 * x
    # END SOLUTION
"""
TIMES = "function('times', calls=lambda v, rng: [call(1), call(2)], "
NOISE = "def noisy(rng):\n    return rng.normal(n, 2)  # SOLUTION"
NOISY = (
    "distribution('noisy', calls=lambda v, rng: [call(RNG)], draws=600, "
    "law=lambda c, v: ('normal', v.n, 2), "
)
LIST = {
    "parts": "collection('steps')",
    "answer": "steps = [n + 1, n + 2, n + 4, n + 8]  # SOLUTION",
}

FAULTY = {
    "solution raises now and then": ("error", "ZeroDivision", {
        "answer": "triple = 3 * n / (n % 2)  # SOLUTION"}),
    "draw raises": ("error", "The draw raised", {"params": "{'n': n / 0}"}),
    "solution fails its check": ("solution", "judged wrong", {
        "parts": "witness('triple', check=lambda x, v: x % 2 == 1)"}),
    "solution breaks the stated law": ("solution", "too wide", {
        "parts": NOISY.replace("v.n, 2", "v.n, 1") + ")", "answer": NOISE}),
    "marker forgotten": ("stub", "earns 100%", {"answer": "triple = 3 * n"}),
    "stub earns partial credit": ("stub", "earns 50%", {
        "parts": mistakes("Mistake(lambda v: 0, credit=0.5, feedback='Zero.')"),
        "answer": "triple = 0\n# BEGIN SOLUTION\ntriple += 3 * n\n# END SOLUTION"}),
    "mistake is right now and then": ("mistake-is-right", "earns full marks", {
        "parts": mistakes("Mistake(lambda v: 3 * v.n + 1 - v.n % 2, feedback='Odd.')")}),
    "no call shows the mistake": ("mistake-is-right", "earns full marks", {
        "parts": mistakes("Mistake(lambda v: lambda x: abs(x) * v.n, feedback='.')", kind=TIMES),
        "answer": FUNCTION}),
    "random mistake is too slight": ("mistake-is-right", "earns full marks", {
        "parts": mistakes("Mistake(lambda v: lambda r: r.normal(v.n, 2.01), feedback='.')",
                          kind=NOISY),
        "answer": NOISE}),
    "two mistakes coincide": ("mistake-credit", "earns 50%, not 25%", {
        "parts": mistakes(
            "Mistake(lambda v: 2 * v.n, credit=0.5, feedback='Twice.')",
            "Mistake(lambda v: v.n + v.n, credit=0.25, feedback='Added.')")}),
    "mistake can never match": ("mistake-unmatched", "not recognised", {
        "parts": mistakes("Mistake(lambda v: lambda: v.n, feedback='No x.')", kind=TIMES),
        "answer": FUNCTION}),
    "answer in the text": ("leak", "in the text", {"text": "You should get {{ 3 * n }}."}),
    "answer with commas": ("leak", "in the text", {"text": "Get {{ '{:,}'.format(3 * n) }}."}),
    "short answer in the text": ("leak", "in the text", {
        "low": 2, "high": 30, "text": "You should get {{ 3 * n }}."}),
    "rounded answer in LaTeX": ("leak", "in the text", {
        "parts": "number('triple', figures=3)",
        "text": "${{ '%.3f' % (3 * n / 1e4) }} \\times 10^{4}$"}),
    "answer as a parameter": ("leak", "in the text", {
        "params": "{'n': n, 'hint': 3 * n}", "original": "{'n': 5, 'hint': 15}",
        "text": "Hint: {{ hint }}."}),
    "answer in a comment": ("leak", "in the code", {"given": "# gives {{ 3 * n }}"}),
    "answer in an unused given": ("leak", "in the code", {"given": "target = {{ 3 * n }}"}),
    "answer printed": ("leak", "stub's output", {"given": "print('about', n + n + n)"}),
    "answer ends a cell": ("leak", "stub's output", {"given": "n + n + n"}),
    "answer in an attachment": ("leak", "the file notes.txt", {
        "more": "files=lambda v: {'notes.txt': f'It is {3 * v.n}.'}"}),
    "answer in the data": ("leak", "the file n.csv", {
        "more": "files=lambda v: {'n.csv': pd.DataFrame({'n': [v.n], 'triple': [3 * v.n]})}",
        "given": "data = open('n.csv').read()"}),
    "fixed answer in an example": ("leak", "example", {
        "parts": "number('triple', example='triple == 3')", "answer": "triple = 3  # SOLUTION"}),
    "choice in the text": ("leak", "in the text", {
        "parts": "choice('way', among=['up', 'down'])", "answer": "way = 'up'  # SOLUTION",
        "text": 'For example, `way = "Up"`.'}),
    "list in the text": ("leak", "in the text", {
        **LIST, "text": "Like {{ [n + 1, n + 2, n + 4, n + 8] }}."}),
    "formula in the text": ("leak", "in the text", {
        "parts": "formula('f', symbols=['a', 'b'])", "answer": "f = 'a * (b + 1)'  # SOLUTION",
        "text": "Write it like `a*(b+1)`."}),
    "solution's code in the text": ("leak", "solution's code", {
        "parts": TIMES + ")", "answer": FUNCTION,
        "text": "Try `product = x*n`, then `return product + 0*x`."}),
    "model answer in the text": ("leak", "model answer", {
        "parts": "number('triple'), written('why')",
        "text": "Since three lots of a number make its triple, explain.\n\n"
        '# %% [markdown] answer="why"\n# Three lots of a number make its *triple*.'}),
    "unseeded solution": ("unrepeatable", "Two runs", {
        "answer": "triple = np.random.default_rng().random()  # SOLUTION"}),
    "solution ignores rng": ("unrepeatable", "Two runs", {
        "parts": NOISY + ")", "answer": NOISE.replace("rng.n", "np.random.default_rng().n")}),
    "unseeded draw": ("unrepeatable", "Two draws", {"params": "{'n': n + random.random()}"}),
    "unseeded files": ("unrepeatable", "data files", {
        "more": "files=lambda v: {'a.txt': str(random.random())}"}),
    "unseeded inputs": ("unrepeatable", "test inputs", {
        "parts": "function('times', calls=lambda v, r: [call(np.random.default_rng().random())])",
        "answer": FUNCTION}),
}  # fmt: skip

SOUND = {
    "plain": {},
    "the answer is one of the givens": {"answer": "triple = max(n, 2)  # SOLUTION"},
    "the answer is in the data": {
        "more": "files=lambda v: {'n.txt': f'{v.n}.25 12'}",
        "answer": "triple = max(map(float, open('n.txt').read().split()))  # SOLUTION",
    },
    "a small answer is also in the text": {
        "answer": "triple = 3  # SOLUTION",
        "text": "Question 3 of 3: `triple` = 3 * k, for which k?",
    },
    "the options are listed": {
        "parts": "choice('way', among=['up', 'down'])",
        "answer": "way = 'up'  # SOLUTION",
        "text": 'Set `way = "up"` or `way = "down"`.',
    },
    "a mistake says where it applies": {
        "parts": mistakes(
            "Mistake(lambda v: 3 * v.n + v.n % 2, feedback='Odd.', applies=lambda v: v.n % 2)"
        )
    },
    "the stub has a loop with a gap": {
        "answer": "triple = None\nwhile triple is None:\n"
        "    # BEGIN SOLUTION\n    triple = 3 * n\n    # END SOLUTION"
    },
    "random mistakes": {
        "parts": mistakes(
            "Mistake(lambda v: lambda r: r.normal(v.n, 8), credit=0.5, feedback='Wide.')",
            "Mistake(lambda v: lambda r: v.n, feedback='None.')",
            kind=NOISY,
        ),
        "answer": NOISE,
    },
}


@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_question_is_found(course_dir, name):
    kind, says, changes = FAULTY[name]
    write(course_dir, **changes)
    found = [each.fault for each in surveyed(course_dir).faults]
    assert {fault.kind for fault in found} == {kind}
    assert any(says in fault.message for fault in found)


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_question_is_left_alone(course_dir, name):
    write(course_dir, **SOUND[name])
    assert not surveyed(course_dir).survey.findings


def test_a_later_question_may_not_print_an_earlier_answer(course_dir):
    write(course_dir)
    later = "from grader import *\nquestion = Question(uses=['q'], parts=[number('half')])"
    text = "# %% [markdown]\n# Halve {{ 3 * n }}.\n\n# %%\nhalf = triple / 2  # SOLUTION"
    write_question(course_dir, "later", text, later, listed=["t/q", "t/later"])
    (finding,) = surveyed(course_dir, name="later").faults
    assert (finding.fault.question, finding.fault.part) == ("later", "triple")


def test_an_answer_in_the_text_by_chance_is_drawn_again_and_is_no_fault(course_dir):
    write(course_dir, low=10, high=22, text="Take {{ n }}. Ignore {{ 3 * 12 }}.")
    result = surveyed(course_dir, 40)
    assert result.survey.findings
    assert result.passed
    assignment = result.assignment
    drawn = {sound_paper(assignment, b"s", str(owner)).params["q"]["n"] for owner in range(60)}
    assert drawn == set(range(10, 22)) - {12}


@pytest.mark.parametrize("name", ["mistake is right now and then", "solution fails its check"])
def test_build_draws_again_for_a_variant_that_fails(course_dir, name):
    write(course_dir, **FAULTY[name][2] | {"original": "{'n': 1}"})
    assignment = Course(course_dir).assignment("q")
    for owner in "abcdefgh":
        assert not list(all_faults(sound_paper(assignment, b"s", owner), "q", thorough=True))


@pytest.mark.parametrize(
    "name",
    [
        "marker forgotten",
        "answer in the text",
        "unseeded solution",
        "two mistakes coincide",
        "random mistake is too slight",
    ],
)
def test_build_stops_where_no_draw_can_pass(course_dir, name):
    _, says, changes = FAULTY[name]
    write(course_dir, **changes)
    with pytest.raises(AuthorError, match=says):
        sound_paper(Course(course_dir).assignment("q"), b"s", "a")


def test_a_neighbours_answer_passes_as_often_as_answers_repeat(course_dir):
    answer = "triple = 3 * n  # SOLUTION\nodd = n % 2  # SOLUTION\nsame = 1  # SOLUTION"
    write(course_dir, parts="number('triple'), number('odd'), number('same')", answer=answer)
    survey = surveyed(course_dir, 60).survey
    assert set(survey.neighbours.values()) == {60}
    assert (survey.neighbours_passing["triple"], survey.neighbours_passing["same"]) == (0, 60)
    assert 15 < survey.neighbours_passing["odd"] < 45
