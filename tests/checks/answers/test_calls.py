"""The types that call a student's code, or an author's check."""

import numpy as np
import pandas as pd
import pytest

from grader import Lookup, call, function, method, stateful, witness
from grader.errors import AuthorError
from tests.checks.answers.judging import EqualsEverything, case_for, judge, status


def over(*calls, **options):
    return function("f", calls=lambda v, rng: calls, **options)


def extremes(values):
    return min(values), max(values)


EXTREMES = over(call([4, 1, 9]), call([2]), call([-3, -8]))


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda xs: [np.min(xs), np.max(xs)], "correct"),
        (lambda xs: np.sort(xs)[[0, -1]], "correct"),
        (lambda xs: (xs.sort(), (xs[0], xs.pop()))[1], "correct"),
        (lambda xs: (min(xs), max(0, *xs)), "wrong"),
        (lambda xs: (min(xs), xs[2]), "error"),
        (lambda xs: print(extremes(xs)), "unreadable"),
        (lambda xs: EqualsEverything(), "unreadable"),
    ],
)
def test_a_function_is_compared_by_value(answer, expected):
    assert status(EXTREMES, answer, extremes) == expected


def test_feedback_shows_the_failing_call_and_keeps_the_right_result_back():
    verdict = judge(EXTREMES, lambda xs: (min(xs), max(0, *xs)), lambda xs: (min(xs), max(xs) * 1))
    assert verdict.feedback == (
        "f([-3, -8]) returned (-8, 0). The item at [1] is not the right value."
    )
    assert verdict.expected == "f([-3, -8]) returned (-8, -3)"


def test_true_is_not_one():
    part = over(call(3))
    assert status(part, lambda n: np.bool_(n), lambda n: True) == "correct"
    assert status(part, lambda n: True, lambda n: 1.0) == "unreadable"
    assert status(part, lambda n: 1.0, lambda n: True) == "unreadable"


def test_labels_of_a_series_count_and_its_order_does_not():
    def counts(words):
        return pd.Series(words).value_counts()

    part = over(call(["b", "a", "a"]))
    assert status(part, lambda words: {"b": 1, "a": 2}, counts) == "correct"
    assert status(part, lambda words: counts(words)[::-1], counts) == "correct"
    assert status(part, lambda words: pd.Series({"b": 2, "a": 1}), counts) == "wrong"


def test_any_order():
    assert status(over(call([1, 2])), reversed, list) == "wrong"
    assert status(over(call([1, 2]), any_order=True), reversed, list) == "correct"


def root(x):
    if x < 0:
        raise ValueError("negative")
    return x**0.5


class Negative(ValueError):
    pass


def raising(error):
    def answer(x):
        if x < 0:
            raise error
        return x**0.5

    return answer


@pytest.mark.parametrize(
    ("raises", "answer", "expected"),
    [
        (ValueError, raising(ValueError("other words")), "correct"),
        ("ValueError", raising(Negative()), "correct"),
        ("ValueError", raising(KeyError()), "error"),
        ("ValueError", lambda x: abs(x) ** 0.5, "wrong"),
        ("ValueError", lambda x: root(-x), "wrong"),
        ("Exception", raising(KeyError()), "correct"),
        ("Exception", raising(NameError()), "error"),
    ],
)
def test_a_call_that_must_raise(raises, answer, expected):
    assert status(over(call(4), call(-1), raises=raises), answer, root) == expected


def test_a_solution_that_raises_unannounced_is_the_authors_fault():
    with pytest.raises(AuthorError, match='raises="ValueError"'):
        status(over(call(-1)), root, root)


def test_a_solution_with_no_plain_value_is_the_authors_fault():
    with pytest.raises(AuthorError, match="cannot be compared"):
        status(over(call()), object, object)


def first_true(test, size):
    return next(n for n in range(size) if test(n))


def frugal(each, got, expected, v):
    if got.value != expected.value:
        return "That is not the first."
    return len(got.lookups) <= len(expected.lookups) or (0.5, "It tests too many.")


def asks_everything(test, size):
    return [n for n in range(size) if test(n)][0]


SEARCH = over(
    *(call(Lookup({(n,): n >= first for n in range(6)}), 6) for first in (5, 2)),
    check=frugal,
    partial_credits=[0.5],
)


def test_a_check_sees_lookups_and_the_part_earns_the_least_of_its_calls():
    assert judge(SEARCH, first_true, first_true).credit == 1
    wasteful = judge(SEARCH, asks_everything, first_true)
    assert (wasteful.status, wasteful.credit) == ("partial", 0.5)
    assert wasteful.feedback == "f(<function>, 6) returned 2. It tests too many."
    assert judge(SEARCH, lambda test, size: 5, first_true).credit == 0


def test_a_mistake_under_a_check_matches_on_results_and_lookups():
    assert status(SEARCH, asks_everything, asks_everything, is_mistake=True) == "correct"
    assert status(SEARCH, first_true, asks_everything, is_mistake=True) != "correct"


class Purse:
    def __init__(self, money):
        self.left = money

    def spend(self, cost):
        if cost > self.left + 1e-9:
            raise ValueError("too dear")
        self.left -= cost


class RoundingPurse:
    def __init__(self, money):
        self.cents = round(money * 100)

    def left(self):
        return self.cents / 100

    def spend(self, cost):
        if round(cost * 100) > self.cents:
            raise Negative
        self.cents -= round(cost * 100)
        return self


class LeakyPurse(Purse):
    def spend(self, cost):
        self.left -= cost
        if self.left < -1e-9:
            raise ValueError


PURSE = stateful(
    "Purse",
    raises=ValueError,
    scripts=lambda v, rng: [
        [call(0.3), method("spend", 0.1), method("spend", 0.2), method("left")],
        [call(1), method("spend", 2), method("left")],
    ],
)


def test_an_object_is_judged_by_what_its_calls_show():
    assert status(PURSE, RoundingPurse, Purse) == "correct"
    leaky = judge(PURSE, LeakyPurse, Purse)
    assert leaky.status == "wrong"
    assert leaky.feedback.startswith("After x = Purse(1); x.spend(2), x.left() returned -1.")
    assert status(PURSE, lambda money: object(), Purse) == "error"


def factors(answer, v):
    a, b = answer
    if v.n % a:
        return f"{a} does not divide {v.n}."
    return a * b == v.n and (1 not in answer or (0.25, "Neither factor may be 1."))


FACTORS = witness("pair", check=factors, partial_credits=[0.25], looks_like="a pair of numbers")


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ((3, 4), "correct"),
        (np.array([6, 2]), "correct"),
        ((1, 12), "partial"),
        ((5, 2), "wrong"),
        ((3, 5), "wrong"),
        (12, "unreadable"),
        ((2, 2, 3), "unreadable"),
        ((0, 12), "needs-review"),
    ],
)
def test_any_witness_passes_and_a_check_that_breaks_gives_no_silent_zero(answer, expected):
    assert status(FACTORS, answer, (2, 6), n=12) == expected


def test_only_a_valid_witness_follows_through():
    variant = case_for(FACTORS, (2, 6), n=12).variant
    assert FACTORS.type.in_range((3, 4), variant) == (3, 4)
    assert FACTORS.type.in_range((5, 2), variant) is None


@pytest.mark.parametrize("ruling", [None, 1, "", (0.7, "Undeclared credit.")])
def test_a_check_must_give_a_clear_ruling(ruling):
    with pytest.raises(AuthorError, match="its check returned"):
        status(witness("x", check=lambda answer, v: ruling), 1, 1)
