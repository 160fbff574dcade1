"""What a call prints, changes and writes, and when that counts."""

import json
import os
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from grader import array, call, collection, function, method, stateful
from grader.checks.probes.observation import observation_from_json, observation_to_json
from grader.checks.probes.observe import observe
from grader.checks.probes.spec import Calls
from grader.errors import AuthorError
from tests.checks.answers.judging import case_for, judge, status


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def over(*calls, **options):
    return function("f", calls=lambda v, rng: list(calls), **options)


def stairs(n):
    for i in range(1, n + 1):
        print("*" * i)


def scale(xs):
    xs[:] = [3 * x for x in xs]


def nothing(*args, **kwargs):
    return None if args or kwargs else None


STAIRS = over(call(0), call(1), call(3))


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        (lambda n: print("\n".join("*" * i + " " for i in range(1, n + 1))), ""),
        (lambda n: [sys.stdout.write("*" * i + "\n") for i in range(1, n + 1)], ""),
        (lambda n: [sys.stdout.buffer.write(b"*" * i + b"\r\n") for i in range(1, n + 1)], ""),
        (lambda n: (stairs(n), print("debug", file=sys.stderr), sys.stdout.close()), ""),
        (nothing, "f(1) printed nothing. It should print its answer."),
        (lambda n: "*" * n, "Returning a value does not do that"),
        (lambda n: stairs(n or 1), "f(0) printed '*\\n'. It prints text that should be empty"),
        (lambda n: stairs(min(n, 2)), "stops too soon"),
        (lambda n: [print("*") for _ in range(n)], "not right at line 2"),
        (lambda n: [print(*"*" * i) for i in range(1, n + 1)], "spacing"),
        (lambda n: (stairs(n), print(" " * 10**6, "x")), "far too much"),
    ],
)
def test_a_function_that_only_prints(answer, told):
    verdict = judge(STAIRS, answer, stairs)
    assert verdict.status == ("wrong" if told else "correct")
    assert told in verdict.feedback and "***" not in verdict.feedback


def test_the_expected_output_is_kept_for_release():
    assert judge(over(call(2)), nothing, stairs).expected == "f(2) printed '*\\n**\\n'"


def test_a_stream_taken_earlier_is_heard_and_given_back(capsys):
    stream = sys.stdout
    assert status(over(call(1)), lambda n: print("*", file=stream), stairs) == "correct"
    print("after")
    assert sys.stdout is stream and capsys.readouterr().out == "after\n"


def test_rounding_error_is_free_and_a_format_is_not():
    assert status(over(call()), lambda: print(0.1 + 0.2), lambda: print(0.3)) == "correct"
    assert status(over(call()), lambda: print(2.5), lambda: print("2.50")) == "wrong"


def test_prints_overrules_the_solution():
    def loud(n):
        print("working on", n)
        return n

    assert status(over(call(1)), lambda n: n, loud) == "correct"
    assert status(over(call(1), prints=True), lambda n: n, loud) == "wrong"
    assert status(over(call(1), prints=True), lambda n: print("working on", n), loud) != "correct"
    assert status(over(call([1]), prints=False), scale, lambda x: print(scale(x))) == "correct"


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        (lambda xs: (print("debug", xs), scale(xs), xs)[-1], ""),
        (lambda xs: xs.clear(), "does not leave its first argument as asked"),
        (lambda xs: [3 * x for x in xs], "should change its first argument in place"),
        (lambda xs: xs.append(xs), "far too much"),
    ],
)
def test_a_function_that_changes_its_argument(answer, told):
    verdict = judge(over(call([1, 7]), call([])), answer, scale)
    assert verdict.status == ("wrong" if told else "correct")
    assert told in verdict.feedback and "21" not in verdict.feedback


TABLE = pd.DataFrame({"a": [2, 1], "b": [0.5, np.nan]}, index=[5, 6])
CHANGES = [
    ([3, 1], list.sort),
    ([[1], [float("nan")]], lambda rows: rows[0].append(2)),
    ({"a": {1}}, lambda d: d["a"].add(2)),
    (({"a": 1},), lambda pair: pair[0].clear()),
    (np.array([1.0, np.nan]), lambda a: a.fill(0)),
    (TABLE, lambda t: t.insert(0, "c", 1)),
    (TABLE, lambda t: t.sort_values("a", inplace=True)),
    (TABLE, lambda t: t.reset_index(drop=True, inplace=True)),
    (TABLE, lambda t: t.set_index("a", inplace=True)),
    (pd.Series({"x": 2, "y": 1}), lambda s: s.sort_values(inplace=True)),
]


@pytest.mark.filterwarnings("ignore:The inplace keyword")
@pytest.mark.parametrize(("argument", "change"), CHANGES)
def test_any_change_to_an_argument_shows(argument, change):
    assert status(over(call(argument)), change, change) == "correct"
    assert status(over(call(argument)), nothing, change) == "wrong"
    kept = over(call(xs=argument), arguments="unchanged")
    assert status(kept, lambda xs: 1, lambda xs: 1) == "correct"
    verdict = judge(kept, lambda xs: change(xs) or 1, lambda xs: 1)
    assert verdict.status == "wrong" and "changes its argument xs" in verdict.feedback


def test_arguments_overrules_the_solution():
    for option, expected in ((None, "correct"), ("compared", "wrong")):
        assert status(over(call([1, 2]), arguments=option), max, list.pop) == expected
    part = over(call([2, 1]), arguments="ignored")
    assert status(part, lambda x: print(min(x)), lambda x: x.sort() or print(x[0])) == "correct"
    with pytest.raises(AuthorError, match='"unchanged", "compared" or "ignored"'):
        over(call(), arguments="same")


def test_none_among_other_results_is_an_answer():
    def find(xs):
        while xs:
            if xs.pop() == 2:
                return True
        return print("absent")

    part = over(call([1, 2]), call([1]))
    assert status(part, lambda xs: 2 in xs or print("absent"), find) == "correct"
    assert status(part, lambda xs: 2 in xs or None, find) == "wrong"
    assert status(part, lambda xs: 2 in xs or print("absent") or False, find) == "wrong"


def test_returns_none():
    assert status(over(call([1]), returns_none=True), lambda x: scale(x) or x, scale) == "wrong"


def test_huge_effects_cost_nothing_where_they_do_not_count():
    def wasteful(xs):
        print("x" * 10**7)
        xs.extend(range(10**6))
        with open("dump.bin", "wb") as file:
            file.write(bytes(10**7))
        return 1

    case = case_for(over(call([]), call([])), lambda xs: 1)
    sent = json.dumps(observation_to_json(observe(case.probe, {"f": wasteful})))
    seen = observation_from_json(json.loads(sent))
    assert len(sent) < 10**6 and seen.outcomes[0].effects.cut == ("printed", "arguments", "files")
    assert over(call()).type.verdict(seen, case).status == "correct"


def test_a_solution_with_huge_effects_is_the_authors_fault():
    with pytest.raises(AuthorError, match="prints is too large to compare"):
        status(over(call(1000)), stairs, stairs)


def writer(text, mode="w", name="out.txt"):
    def write(*args):
        os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
        with open(name, mode) as file:
            file.write(text)

    return write


@pytest.mark.parametrize(
    ("answer", "solution", "expected"),
    [
        (writer("a\r\nb"), writer("a\nb\n"), "correct"),
        (writer("a\nc\n"), writer("a\nb\n"), "wrong"),
        (nothing, writer("a"), "wrong"),
        (writer("a", name="other.txt"), writer("a"), "wrong"),
        (writer("a", name="in/x.txt"), writer("b", name="in/x.txt"), "wrong"),
        (writer("a\n", "a"), writer("a\n"), "wrong"),
        (writer("a\n"), writer("a\n", "a"), "wrong"),
        (writer("a\n", "a"), writer("a\n", "a"), "correct"),
        (writer('{ "a":1.0}', name="x.json"), writer('{"a": 1}', name="x.json"), "correct"),
        (writer('{"a": 2}', name="x.json"), writer('{"a": 1}', name="x.json"), "wrong"),
        (writer(b"\xff1", "wb"), writer(b"\xff2", "wb"), "needs-review"),
    ],
)
def test_a_function_that_writes_a_file(answer, solution, expected):
    """The solution's file is still there when the answer runs, as a student's trial would be."""
    assert status(over(call(1), call(2)), answer, solution) == expected


def test_writing_the_same_text_again_at_once_shows():
    seen = observe(Calls("f", (call(),) * 5), {"f": writer("a")})
    assert [each.effects.files["out.txt"].content for each in seen.outcomes] == [b"a"] * 5


def test_a_mistake_is_matched_on_the_effects_that_the_solution_has():
    case = case_for(STAIRS, stairs)
    as_mistake = replace(case, expected=observe(case.probe, {"f": nothing}), is_mistake=True)
    for answer, matches in ((lambda n: nothing(), True), (lambda n: print("?"), False)):
        verdict = STAIRS.type.verdict(observe(case.probe, {"f": answer}), as_mistake)
        assert (verdict.status == "correct") is matches


def test_a_check_is_handed_the_effects():
    part = over(call(2), check=lambda call, got, want, v: "*" in got.effects.printed)
    assert status(part, lambda n: print("a *"), stairs) == "correct"
    assert status(part, nothing, stairs) == "wrong"


class Shelf:
    def __init__(self):
        self.items = {}

    def put(self, key, item):
        print("stored")
        self.items[key] = item

    def find(self, key):
        return self.items.get(key)

    def show(self):
        print(*self.items)


def shelf(*steps, **options):
    return stateful(
        "f", scripts=lambda v, rng: [[call(), method("put", "a", 1), *steps]], **options
    )


def but(**methods):
    return type("Shelf", (Shelf,), methods)


def test_a_methods_none_counts_where_it_is_an_answer():
    stale, found, absent = but(find=lambda self, key: 1), method("find", "a"), method("find", "z")
    assert status(shelf(found, absent), stale, Shelf) == "wrong"
    assert status(shelf(absent), stale, Shelf) == "correct"
    assert status(shelf(absent, returns_none=["find"]), stale, Shelf) == "wrong"
    assert status(shelf(found, absent, returns_none=[]), stale, Shelf) == "correct"
    with pytest.raises(AuthorError, match="no script calls fnid"):
        status(shelf(absent, returns_none=["fnid"]), stale, Shelf)


def test_a_method_that_only_prints_is_compared_and_one_that_chatters_is_not():
    quiet = but(put=lambda self, key, item: self.items.setdefault(key, item))
    assert status(shelf(method("show")), quiet, Shelf) == "correct"
    assert status(shelf(method("show"), prints=True), quiet, Shelf) == "wrong"
    assert status(shelf(method("show")), but(show=lambda self: print("?")), Shelf) == "wrong"


@pytest.mark.parametrize("part", [over(call()), collection("f")], ids=["function", "collection"])
def test_a_list_with_repeats_is_not_a_set(part):
    def given(value):
        return (lambda: value) if hasattr(part.type, "calls") else value

    assert status(part, given([2, 1]), given({1, 2})) == "correct"
    for repeats in ([1, 2, 1], (1, 1), np.array([2, 2, 1]), pd.Series([1, 2, 2])):
        assert status(part, given(repeats), given({1, 2})) == "wrong"
    assert status(part, given([[1, 1]]), given([{1}])) == "wrong"


BEST = pd.Series({"ash": 9, "birch": 7, "cedar": 7, "dale": 2})


@pytest.mark.parametrize("part", [collection("f", ordered=True), array("f")])
@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (BEST[["ash", "cedar", "birch", "dale"]], "correct"),
        (BEST.tolist(), "correct"),
        (BEST[::-1], "wrong"),
        (BEST.set_axis(BEST.index[::-1]), "wrong"),
    ],
)
def test_the_order_and_labels_of_a_series(part, answer, expected):
    assert status(part, answer, BEST) == expected


def test_other_series_and_dictionaries():
    assert status(over(call(), ordered=True), lambda: BEST[::-1], lambda: BEST) == "wrong"
    assert status(collection("f", ordered=True), {"b": 1, "a": 1}, {"a": 1, "b": 1}) == "wrong"
    rolls = pd.Series([6, 6, 1]).value_counts()
    assert status(collection("f"), rolls.set_axis([1, 6]), rolls) == "wrong"
    twice = pd.Series([1, 2, 3], index=list("aab"))
    assert status(collection("f"), twice.set_axis(list("abb")), twice) == "wrong"


@pytest.mark.parametrize(
    ("body", "state"),
    [("xs[:] = ...", "blank"), ("xs.total = ...", "blank"), ("xs[...] = 0", "ok"),
     ("n = ...\n    print(xs)", "ok"), ("n = ...\n    xs[0] = n", "ok")],
)  # fmt: skip
def test_the_stub_of_a_function_that_returns_nothing(body, state):
    namespace = {}
    exec(f"def f(xs):\n    {body}", namespace)
    assert observe(Calls("f", (call([1]),)), namespace).state == state
