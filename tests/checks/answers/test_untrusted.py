"""No shape of student data may make a verdict raise, hang, or award marks by accident."""

import json
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import grader
from grader import RNG, Audit, call, method
from grader.checks.probes.observation import Failure, Observation, Outcome
from grader.checks.probes.spec import Read
from grader.checks.probes.values import Opaque, Symbolic, plain
from tests.checks.answers.judging import case_for

EXAMPLES = 40
TABLE = pd.DataFrame({"a": [17, 41], "b": [0.173, 0.911], "c": ["kw", "zq"]})
NESTED = {"a": [(17, 0.173), (41, "zq")], "b": {17, 41}, "c": TABLE["b"], "d": np.eye(2)}

formulas = st.lists(
    st.sampled_from([*"+-*/^(),|.=ε²9 h0", "**", "exp(", "max(", "log(", "inf", "1e308", "1j"]),
    max_size=14,
).map("".join)
leaves = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.complex_numbers(),
    st.fractions(),
    st.decimals(),
    st.text(max_size=5),
    st.binary(max_size=2),
    st.dates(),
    st.datetimes(),
    formulas,
    formulas.map(Symbolic),
    st.sampled_from([10**400, -(10**400), Decimal("1e999"), Opaque("Thing"), ...]),
)
packed = arrays.arrays(
    st.sampled_from(["f2", "f8", "g", "i8", "u8", "?", "c16", "M8[D]", "M8[ns]", "m8[Y]", "U2"]),
    arrays.array_shapes(min_dims=0, min_side=0, max_side=2),
)


def containers(inner):
    two = st.lists(inner, min_size=2, max_size=2).map(lambda x: np.fromiter(x, dtype=object))
    columns = two | packed.filter(lambda each: each.shape == (2,) and each.dtype.kind != "m")
    return st.one_of(
        st.lists(inner, max_size=3),
        st.lists(inner, max_size=3).map(tuple),
        st.frozensets(st.integers() | st.floats() | st.text(max_size=2), max_size=3),
        st.dictionaries(st.sampled_from([*"abcd", 1, None, (1, 2)]), inner, max_size=4),
        st.fixed_dictionaries(dict.fromkeys("abcd", inner)),
        two,
        two.map(lambda each: pd.Series(each, dtype=object)),
        st.fixed_dictionaries(dict.fromkeys("abc", two)).map(
            lambda d: pd.DataFrame(d, dtype=object)
        ),
        st.fixed_dictionaries(dict.fromkeys("abc", columns.map(list))),
    )


values = st.recursive(leaves | packed, containers, max_leaves=6)
AWKWARD = [
    np.empty((10**6, 0)),
    pd.DataFrame(index=range(5)),
    pd.DataFrame([[1, 2, 3]] * 2, columns=["a", "a", "c"]),
    pd.DataFrame([[1, 2, 3]] * 2, columns=pd.MultiIndex.from_product([["a"], [*"abc"]])),
    TABLE.set_index(["a", "c"]).rename_axis(["a", "a"]),
    TABLE.astype({"a": "datetime64[ns]", "b": complex, "c": "category"}),
    TABLE.assign(a=pd.array([None, 1], dtype="Int64"), b=pd.to_timedelta([None, 1])),
    pd.Series([1, 2], index=[np.nan, np.nan]),
    pd.Series([], dtype=float),
    json.loads("[" * 39 + "1" + "]" * 39),
    list(range(100)),
    "9" * 400,
    "\ud800\x00",
]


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
CASES = [
    (part, case_for(part, solution, is_mistake=is_mistake))
    for part, solution in PARTS
    for is_mistake in (False, True)
]


def observations(value, other, probe):
    if isinstance(probe, Read):
        return [Observation("ok", value)]
    results = [(value, other), (value,)]
    if hasattr(probe, "draws"):
        results = [(value, value), ([value] * 50,) * 2, ([value, other] * 25, [other] * 50)]
    seen = [Observation("ok", outcomes=tuple(map(Outcome, each))) for each in results]
    return [*seen, replace(seen[0], outcomes=(Outcome(value, Failure("Odd", "")),) * 2)]


def check_everything(value, other):
    for part, case in CASES:
        part.type.in_range(value, case.variant)
        for seen in observations(value, other, case.probe):
            verdict = part.type.verdict(seen, case)
            assert verdict.credit == 0
            assert verdict.feedback
            assert len(verdict.feedback + verdict.answer) < 3000
            json.dumps(verdict.detail, allow_nan=False)


@settings(
    derandomize=True,
    deadline=None,
    max_examples=EXAMPLES,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
)
@given(values, values)
def test_any_value_gets_a_verdict_and_no_marks(value, other):
    check_everything(plain(value), plain(other))


@pytest.mark.parametrize("position", range(len(AWKWARD)))
def test_awkward_values_get_a_verdict_and_no_marks(position):
    value = plain(AWKWARD[position])
    check_everything(value, value)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(formulas | st.text(max_size=12))
def test_any_text_gets_a_verdict_as_a_formula(text):
    part, case = next(each for each in CASES if hasattr(each[0].type, "symbols"))
    assert part.type.verdict(Observation("ok", text), case).status in ("wrong", "unreadable")
