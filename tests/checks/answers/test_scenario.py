"""Hidden code, functions as arguments, returned objects, and the options of `function`."""

import functools
import json
import operator
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from math import sqrt

import numpy as np
import pandas as pd
import pytest

from grader import AuthorError, call, collection, function, method, number, scenario, stateful
from grader.checks.judge.verdicts import judge_part
from grader.checks.probes.kinds import probe_from_json
from grader.checks.probes.observe import observe
from grader.checks.probes.packing import ship
from grader.checks.probes.shipped import Shipped
from grader.checks.probes.spec import probe_to_json
from grader.checks.questions.answer_type import Case
from grader.checks.questions.variant import Variant
from grader.course.variants.checks import all_faults
from tests.authors import original_of, write_question
from tests.checks.answers.judging import EqualsEverything, judge, status
from tests.checks.answers.test_student_tests import run

SECRET, STEP = 987654, 3


def sent(value):
    return Shipped(json.loads(json.dumps(ship(value).entries)), "").build()


def is_even(n):
    return n == 0 or is_odd(n - 1)


def is_odd(n):
    return n != 0 and is_even(n - 1)


@contextmanager
def doubled(x: "Unknown" = STEP):  # noqa: F821
    yield 2 * x


@dataclass
class Point:
    x: float
    y: float = STEP


def with_helpers(n):
    with doubled() as d:
        return is_even(n), d, sqrt(n), np.arange(n).sum(), Point(n).y


def counter(n):
    def step(by):
        nonlocal n
        n += by
        return n

    return step


def test_each_kind_of_function_arrives_working():
    pair = [lambda x: x + 1, lambda x: x * STEP, lambda x: 7, lambda x: 8, (lambda: lambda x: -x)()]
    loop = [lambda x, k=k: x + k for k in (10, 20)]
    tally = Counter("aab")
    others = [with_helpers, abs, np.sqrt, functools.partial(pow, 2), lambda x: tally["a"] + x]
    for each in (*pair, *loop, *others):
        assert sent(each)(4) == each(4)
    assert sent(operator.itemgetter(1))("ab") == "b"
    assert list(map(sent(counter(5)), (1, 1))) == [6, 7]
    assert [ship(each).text for each in (pair[1], loop[0])] == [
        "lambda x: x * 3",
        "lambda x: x + 10",
    ]


def test_only_what_the_code_names_is_sent():
    def use(work, v):
        return work.total(v.size, v["rate"], STEP)

    variant = Variant({"size": 4711, "rate": 0.815, "total": 555333, "other": 777111})
    text = json.dumps(probe_to_json(probe_of(scenario("total", run=use), variant)))
    assert "4711" in text and "0.815" in text
    assert not [x for x in ("555333", "777111", str(SECRET), "is_even") if x in text]


def probe_of(part, variant):
    probe = part.type.probe(part.name, variant, np.random.default_rng(0))
    return probe_from_json(json.loads(json.dumps(probe_to_json(probe))))


def verdict_on(part, answer, solution):
    variant = Variant({}, run(solution).__getitem__)
    probe = probe_of(part, variant)
    seen, expected = (observe(probe, run(source)) for source in (answer, solution))
    return part.type.verdict(seen, Case(probe, expected, variant))


def test_the_solution_and_expected_values_cannot_be_sent():
    def asserting(work):
        assert work.f() == SECRET

    with pytest.raises(AuthorError, match="assert would carry"):
        probe_of(scenario("f", run=asserting), Variant({}))
    with pytest.raises(AuthorError, match="solution's f"):
        ship(run("def f(): return 1")["f"])
    with pytest.raises(AuthorError, match="right is not sent"):
        verdict_on(scenario("f", run=lambda work, v: work.f == v.right), "f = 1", "f = right = 1")


NODES = "class Node:\n    def __init__(s, x, left=None): s.x, s.left, s.up = x, left, None\n"
CHAIN = "def chain():\n    a = Node(1, Node(2))\n    a.left.up = a\n    return a"


def test_linked_structures_are_compared_with_their_cycles():
    part = scenario("chain", run=lambda work: work.chain())
    assert verdict_on(part, NODES + CHAIN, NODES + CHAIN).status == "correct"
    for slip in (("up = a", "up = a.left"), ("up = a", "up = None"), ("(2)", "(3)")):
        assert verdict_on(part, NODES + CHAIN.replace(*slip), NODES + CHAIN).credit == 0


def test_a_context_manager_and_its_exception():
    def use(work):
        log = []
        try:
            with work.Guard(log):
                raise KeyError
        except KeyError:
            log.append("passed on")
        return {"the log, after an error": log}

    source = (
        "class Guard:\n    def __init__(s, log): s.log = log\n    def __enter__(s): return s\n"
        "    def __exit__(s, *error):\n        s.log.append('closed')\n"
    )
    part = scenario("Guard", run=use)
    swallows = verdict_on(part, source + "        return True", source)
    assert "gave ['closed'] for 'the log, after an error'" in swallows.feedback
    assert "passed on" not in swallows.feedback
    broken = verdict_on(part, source.replace("s.log.app", "s.lg.app"), source)
    assert (broken.status, broken.failure.line) == ("error", 5)


def test_mistakes_gaps_and_several_parts_on_one_function(course_dir):
    question = """
from grader import *
slip = Mistake(lambda v: {"half": lambda x: x // 2}, feedback="Keep the half.", credit=0.5)
question = Question(parts=[
    scenario("both", run=lambda work: work.half(work.triple(7)), mistakes=[slip]),
    function("half_of_odd", of="half", calls=lambda v, rng: [call(9)], mistakes=[
        Mistake(lambda v: lambda x: x // 2, feedback="Keep it.", credit=0.25)]),
])"""
    triple = "def triple(x): return 3 * x\n"
    solution = f"# %%\n{triple}def half(x):\n    return x / 2  # SOLUTION\n"
    write_question(course_dir, "q", solution, question)
    paper = original_of(course_dir, "q")
    assert not list(all_faults(paper, "q", thorough=True))
    key = paper.key("q")

    def told(answer):
        names = run(triple + answer)
        each = (judge_part(key, p, observe(key.probe(n), names), {}) for n, p in key.parts.items())
        return [(verdict.credit, verdict.feedback) for verdict in each]

    assert told("half = lambda x: x >> 1") == [(0.5, "Keep the half."), (0.25, "Keep it.")]
    assert told("def half(x): ...") == [(0, "No answer was given.")] * 2
    assert told("") == [(0, "Nothing is named half. Check its spelling.")] * 2


def once(**options):
    return function("f", calls=lambda v, rng: [call()], **options)


def test_objects_are_compared_by_their_fields():
    @dataclass
    class Other(EqualsEverything):
        x: float
        y: float

    def of(answer, right=None):
        return status(once(), lambda: answer, lambda: right or Point(1, 2))

    assert [of(Other(1.0, 2)), of(Other(2, 1))] == ["correct", "wrong"]
    assert [of(EqualsEverything()), of((1, 2))] == ["unreadable"] * 2
    # Where the solution has two classes with the same fields, only the class tells them apart.
    assert of([Point(1), Point(1)], [Point(1), Other(1, 3)]) == "wrong"


def test_a_method_may_still_return_an_object_that_is_too_large_to_read():
    source = "class C:\n    def __init__(s): s.it, s.big = iter('ab'), {}\n    def go(s): {}\n"
    source += "    def next(s): return next(s.it)"
    part = stateful("C", scripts=lambda v, rng: [[call(), method("go"), method("next")]])
    for big in ("0", "[0] * 3_000_000"):
        answer = source.format(big, "return s")
        assert verdict_on(part, answer, source.format(0, "s.big = 1")).status == "correct"


@pytest.mark.parametrize(
    ("answer", "right"),
    [([1, 2], (1, 2)), (37.0, 37), ([[1]], [(1,)]), ({1.0: 2}, {1: 2}), ([1], {1})],
)
def test_strict_types(answer, right):
    assert status(once(), lambda: answer, lambda: right) == "correct"
    assert status(once(strict=True), lambda: answer, lambda: right) == "wrong"
    assert status(once(strict=True), lambda: right, lambda: right) == "correct"


def test_strict_values():
    assert [status(number("x", strict=s), "37", 37) for s in (False, True)] == ["correct", "wrong"]
    assert [status(collection("x", strict=True), x, (1,)) for x in ((1,), [1])] == [
        "correct",
        "wrong",
    ]


@pytest.mark.parametrize("kind", [pd.DataFrame, pd.Series])
def test_a_returned_index_counts_on_request(kind):
    kept, reset = (lambda: kind([5, 6], index=[3, 8])), (lambda: kind([5, 6]))
    assert status(once(), kept, reset) == "correct"
    assert status(once(index=True), kept, reset) == "wrong"
    assert status(once(index=True), kept, kept) == "correct"


def test_credit_for_each_call():
    part = function("f", calls=lambda v, rng: [call(n) for n in (-1, 0, 1, 2)], shares=4)
    verdict = judge(part, lambda x: x, abs)
    assert (verdict.status, verdict.credit) == ("partial", 0.75)
    assert verdict.feedback.startswith("Right on 3 of 4 test calls. f(-1) returned -1.")
    with pytest.raises(AuthorError, match="3 shares, and its calls give 1"):
        judge(once(shares=3), int, int)
