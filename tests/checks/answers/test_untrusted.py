"""No shape of student data may make a verdict raise, hang, or award marks by accident."""

import functools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grader
from grader import RNG, Audit, call, method
from grader.checks.probes.observation import Failure, Observation, Outcome
from grader.checks.probes.spec import Read
from grader.checks.probes.values import plain
from tests.checks.answers.hostile import (
    AWKWARD,
    TABLE,
    check_earns_nothing,
    drawn_pairs,
    formulas,
)
from tests.checks.answers.judging import case_for

NESTED = {"a": [(17, 0.173), (41, "zq")], "b": {17, 41}, "c": TABLE["b"], "d": np.eye(2)}


def few(v, rng):
    return [call(RNG), call(RNG)]


def sampled(**options):
    audit = Audit(neighbours=[(0, 1)], epsilon=1)
    return grader.distribution("x", calls=few, draws=100, audit=audit, **options)


class Counter:
    def total(self):
        return [17, 0.173]


PARTS = [
    (grader.number("x", figures=3, valid=lambda x, v: x > 0), 0.173),
    (grader.number("x", decimals=2), 1741),
    (grader.choice("x", among=["kw", 17, True]), "kw"),
    (grader.choices("x", among=["kw", "zq", 17], partial=True), ["kw", 17]),
    (grader.collection("x", ignore_case=True), [(17, "kw"), (41, "zq")]),
    (grader.collection("x"), {17.3, 41}),
    (grader.collection("x", ordered=True), NESTED),
    (grader.array("x"), np.array([17, 41])),
    (grader.array("x"), np.array([[0.173, 1], [2, 3]])),
    (grader.frame("x", any_row_order=True, any_dtype=True, any_column_order=True), TABLE),
    (grader.frame("x", index=True), TABLE),
    (grader.formula("x", symbols=["h", "epsilon"]), "17 * h / epsilon"),
    (grader.witness("x", check=lambda answer, v: bool(answer[0] + answer[1] == 1741)), (1700, 41)),
    (grader.function("x", calls=few, raises="KeyError"), lambda rng: NESTED),
    (grader.function("x", calls=few), lambda rng: TABLE.set_index("c")["a"]),
    (grader.function("x", calls=few), lambda rng: 17 + 41j),
    (grader.stateful("x", scripts=lambda v, rng: [[call(), method("total")]]), Counter),
    (sampled(law=lambda each, v: ("laplace", 17, 1)), lambda rng: rng.laplace(17)),
    (sampled(law=lambda each, v: ("normal", [17, 41], 1)), lambda rng: rng.normal([17, 41])),
    (sampled(law=lambda each, v: {17: 0.5, 41: 0.5}), lambda rng: rng.choice([17, 41])),
    (sampled(law=lambda each, v: {"kw": 0.5, "zq": 0.5}), lambda rng: rng.choice(["kw", "zq"])),
    (sampled(), lambda rng: rng.laplace(17)),
    (sampled(), lambda rng: rng.choice(["kw", "zq"])),
    (sampled(law=lambda each, v: {(17, 41): 0.5, "zq": 0.5}), lambda rng: "zq"),
]


@functools.cache
def cases(position):
    """Made on first use, so that collecting the suite draws no samples."""
    part, solution = PARTS[position]
    return [case_for(part, solution, is_mistake=is_mistake) for is_mistake in (False, True)]


def observations(value, other, probe):
    if isinstance(probe, Read):
        return [Observation("ok", value)]
    results = [(value, other), (value,)]
    if hasattr(probe, "draws"):
        results = [(value, value), ([value] * 50,) * 2]
        if other is not value:
            results.append(([value, other] * 25, [other] * 50))
    seen = [Observation("ok", outcomes=tuple(map(Outcome, each))) for each in results]
    return [*seen, replace(seen[0], outcomes=(Outcome(value, Failure("Odd", "")),) * 2)]


def check_everything(value, other):
    for position, (part, _) in enumerate(PARTS):
        part.type.in_range(value, cases(position)[0].variant)
        for case in cases(position):
            for seen in observations(value, other, case.probe):
                check_earns_nothing(part.type.verdict(seen, case))


def test_any_value_gets_a_verdict_and_no_marks():
    for value, other in drawn_pairs():
        check_everything(value, other)


@pytest.mark.parametrize("position", range(len(AWKWARD)))
def test_awkward_values_get_a_verdict_and_no_marks(position):
    value = plain(AWKWARD[position])
    check_everything(value, value)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(formulas | st.text(max_size=12))
def test_any_text_gets_a_verdict_as_a_formula(text):
    position = next(at for at, (part, _) in enumerate(PARTS) if hasattr(part.type, "symbols"))
    part, case = PARTS[position][0], cases(position)[0]
    assert part.type.verdict(Observation("ok", text), case).status in ("wrong", "unreadable")
