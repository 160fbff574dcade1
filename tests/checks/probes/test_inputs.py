"""Inputs made from an author's keep what the author's have in common."""

import re
from datetime import date
from random import Random

import numpy as np
import pandas as pd
import pytest

from grader import RNG, call
from grader.checks.probes.inputs.domain import Domain
from grader.checks.probes.inputs.nearby import Nearby
from grader.checks.probes.inputs.smaller import smaller
from grader.checks.probes.inputs.trees import size
from grader.checks.probes.inputs.trials import Search, Trials, is_unfinished
from grader.checks.probes.observe import observe
from grader.checks.probes.spec import calls_to_json
from grader.grading.inputs.writing import call_source

PEOPLE = pd.DataFrame(
    {
        "id": [4, 2, 7, 1, 9, 3],
        "town": pd.Categorical(["Ayr", "Ely", "Ayr", "Rye", "Ely", "Ayr"]),
        "born": [1950, 1962, 1971, 1971, 1980, 1999],
        "left": [1990, 1970, 2001, 1975, 2020, 2004],
    }
)
X = np.array([[0.5, 1.5, 2.0, 1, 7], [3.0, 0.25, 1.0, 2, 2], [2, 2, 8, 1, 0], [1, 4, 6, 3, 3]])


def in_order(tree):
    return [] if tree is None else [*in_order(tree[1]), tree[0], *in_order(tree[2])]


def leaf(value):
    return value, None, None


# The author's calls, and the task's own rule, which nothing is told.
TASKS = {
    "sorted": (
        [call(4, [1, 3, 8, 20, 31]), call(-2, (0, 5)), call(40, [])],
        lambda x, xs: list(xs) == sorted(set(xs)) and type(x) is int,
    ),
    "count": (
        [call([5, 3, 5, 9, 1, 7], 6), call([2, 8, 4, 4, 6], 1)],
        lambda xs, k: 1 <= k <= len(xs) and all(1 <= x <= 9 for x in xs),
    ),
    "position": (
        [call(list("stream"), 5), call(list("map"), 0)],
        lambda xs, at: 0 <= at < len(xs),
    ),
    "in step": (
        [call([1.5, 2.25, 9.0, 4.0, 3.5], [2, 1, 1, 6, 3]), call([0.5, 7.0], [4, 1])],
        lambda xs, ws: len(xs) == len(ws) > 0 and min(ws) > 0 and {*map(type, xs)} == {float},
    ),
    "bounds": ([call(3, 17), call(-40, 2), call(8, 9)], lambda low, high: low < high),
    "intervals": (
        [call([(1, 4), (2, 9), (6, 7), (10, 15)]), call([(0, 3)])],
        lambda spans: all(a < b for a, b in spans) and spans == sorted(spans),
    ),
    "member": (
        [call(7, [3, 7, 1, 9, 4]), call(2, [2, 8])],
        lambda x, xs: x in xs and len(set(xs)) == len(xs),
    ),
    "square": (
        [call([[1, 2, 3], [4, 5, 6], [7, 8, 0]]), call([[4]]), call([[2, 1], [0, 3]])],
        lambda rows: rows and all(len(row) == len(rows) for row in rows),
    ),
    "permutation": (
        [call([2, 0, 3, 1, 4]), call([1, 0])],
        lambda xs: sorted(xs) == list(range(len(xs))),
    ),
    "chances": (
        [call([0.5, 0.25, 0.25]), call([0.1, 0.2, 0.3, 0.4]), call([1.0])],
        lambda ps: abs(sum(ps) - 1) < 1e-6 and min(ps) > 0,
    ),
    "graph": (
        [call({0: [1, 2], 1: [3], 2: [3], 3: []}, 0), call({0: [1], 1: [0]}, 1)],
        lambda graph, start: {start, *sum(graph.values(), [])} <= graph.keys(),
    ),
    "search tree": (
        [call((8, (3, leaf(1), leaf(6)), (10, None, leaf(14)))), call(leaf(2)), call(None)],
        lambda tree: in_order(tree) == sorted(set(in_order(tree))),
    ),
    "records": (
        [
            call([{"name": "Ada", "mark": 71}, {"name": "Bo", "mark": 40}], mode="mean"),
            call([{"name": "Cy", "mark": 55}], mode="median"),
        ],
        lambda rows, mode: (
            mode in ("mean", "median")
            and all(list(row) == ["name", "mark"] and 40 <= row["mark"] <= 71 for row in rows)
        ),
    ),
    "tokens": (
        [call([10, "-", 5, "*", 2]), call([3, "+", 4, "+", 1, "-", 8]), call([7])],
        lambda tokens: [type(each) for each in tokens] == [int, str] * (len(tokens) // 2) + [int],
    ),
    "dates": (
        [call("2024-02-29"), call("1999-12-31"), call("2031-07-04")],
        date.fromisoformat,
    ),
    "sentences": (
        [call("The cat sat down."), call("Rain fell."), call("No one came to it.")],
        lambda text: re.fullmatch(r"[A-Z][a-z]*( [a-z]+)*\.", text),
    ),
    "table": (
        [call(PEOPLE, ["town"]), call(PEOPLE.head(4), ["town", "born"])],
        lambda table, by: (
            table.dtypes.equals(PEOPLE.dtypes)
            and table["id"].is_unique
            and table["born"].is_monotonic_increasing
            and (table["born"] < table["left"]).all()
            and set(by) <= {"town", "born"}
        ),
    ),
    "samples": (
        [call(X, np.array([0, 1, 1, 0]), RNG), call(X[:2], np.array([1, 0]), RNG)],
        lambda x, y, rng: x.shape == (len(y), 5) and set(y) == {0, 1} and rng is RNG,
    ),
}


def descend(domain, tree, fails=lambda *args, **kwargs: True):
    """The smallest failing tree, and all that were offered on the way."""
    tried, offered = {tree}, []
    while options := smaller(domain, tree, tried):
        offered += options
        tried.update(options)
        made = ((each, domain.call(each)) for each in options)
        tree = next((each for each, c in made if fails(*c.args, **c.kwargs)), tree)
    return tree, offered


@pytest.mark.parametrize("task", TASKS)
def test_smaller_and_nearby_inputs_keep_the_rule_of_the_task(task):
    calls, rule = TASKS[task]
    domain, random = Domain(calls, words=("mean",)), Random(1)
    start = max(domain.trees, key=size)
    smallest, offered = descend(domain, start)
    assert size(smallest) < size(start) or task == "dates"
    near, nearby = list(domain.trees), Nearby(domain, random, [])
    for _ in range(300):
        if domain.edges(tree := nearby.change(random.choice(near))) == frozenset():
            near.append(tree)
    assert len(set(near)) > len(calls)
    for each in map(domain.call, {*offered, *near}):
        assert rule(*each.args, **each.kwargs), call_source(each)


@pytest.mark.parametrize("task", TASKS)
def test_a_call_comes_back_whole_from_its_tree_and_from_its_source(task):
    calls = tuple(TASKS[task][0])
    domain = Domain(calls)
    assert calls_to_json(tuple(map(domain.call, domain.trees))) == calls_to_json(calls)
    names = {"call": call, "np": np, "pd": pd, "RNG": RNG}
    assert calls_to_json([eval(call_source(each), names) for each in calls]) == calls_to_json(calls)


LONG = Random(2).choices(range(-500, 500), k=1000)


@pytest.mark.parametrize(
    ("calls", "fails", "smallest"),
    [
        ([call(LONG)], lambda xs: len(set(xs)) < len(xs), "call([0, 0])"),
        ([call(LONG[:40])], lambda xs: max(xs) - min(xs) > 0 > xs[0], "call([-1, 0])"),
        ([call(98_765), call(0)], lambda n: n >= 1234, "call(1234)"),
        ([call(0.8731), call(0.05)], lambda p: p > 0.5, "call(0.6)"),
        (TASKS["count"][0], lambda xs, k: k == len(xs) > 1, "call([1, 1], 2)"),
        (TASKS["in step"][0], lambda xs, ws: max(ws) > 5, "call([1.0], [6])"),
        (TASKS["square"][0], lambda rows: len(rows) > 1, "call([[0, 1], [1, 0]])"),
        ([call("a man a plan"), call("noon")], lambda text: " " in text, "call('a a')"),
    ],
)
def test_the_smallest_is_reached(calls, fails, smallest):
    domain = Domain(calls)
    assert call_source(domain.call(descend(domain, domain.trees[0], fails)[0])) == smallest


@pytest.mark.parametrize(
    ("task", "other", "edges"),
    [
        ("sorted", call(1, [3, 3]), {"repeat"}),
        ("sorted", call(1, [4, 3]), None),
        ("sorted", call(1.0, [3]), None),
        ("count", call([-3, 0], 1), {"negative", "zero"}),
        ("count", call([3], -1), None),
        ("count", call([3], 2), None),
        ("member", call(3, [7]), {"absent"}),
        ("bounds", call(3, 3), {"equal"}),
    ],
)
def test_an_edge_may_be_crossed_and_a_rule_may_not(task, other, edges):
    domain = Domain(TASKS[task][0])
    assert domain.edges(domain.moulds.tree(other)) == edges


@pytest.mark.parametrize("forged", [(), (99,), ("x",), [1], {}, (0,), (0, (1, [2]), 1), 1e999])
def test_a_forged_tree_is_no_input(forged):
    assert Domain(TASKS["count"][0]).edges(forged) is None


def work(source):
    exec(source, namespace := {"__name__": "__main__"})
    return namespace


def test_a_call_that_never_ends_is_stopped_and_the_next_is_made(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = work("def f(n):\n    while n:\n        n -= 2\n        yield n")
    seen = observe(Trials("f", (call(3), call(4)), 0, False, steps=100), code)
    assert is_unfinished(seen.outcomes[0]) and seen.outcomes[1].value == [2, 0]


def test_the_search_follows_coverage_into_nested_branches(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = work(
        "def f(a, b, c):\n  if a == 731:\n    if b == 412:\n      if c == 958:\n        return 1"
    )
    calls = call(1, 999, 5), call(999, 1, 999)
    seen = observe(Search("f", calls, 0, False, tries=1500, seconds=60), code)
    assert any(each.value for each in seen.outcomes)
