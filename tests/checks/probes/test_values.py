"""Values survive the trip as JSON, and hostile JSON is only ever a `ValueError`."""

import collections
import datetime
import enum
import json
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.checks.probes.decoding import decode
from grader.checks.probes.observation import observation_from_json
from grader.checks.probes.value_kinds import MAX_DEPTH, Opaque, TooLarge
from grader.checks.probes.values import dumps, encode, loads, plain

steady = settings(derandomize=True, deadline=None, max_examples=150)
scalars = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=5)
    | st.fractions() | st.decimals(allow_nan=False) | st.complex_numbers(allow_nan=False)
    | st.binary(max_size=5) | st.dates() | st.datetimes() | st.timedeltas()
)  # fmt: skip
keys = scalars | st.tuples(scalars, scalars) | st.frozensets(scalars, max_size=2)
values = st.recursive(
    scalars | st.sets(keys, max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(keys, inner, max_size=2)
    ),
    max_leaves=5,
)


@steady
@given(values)
def test_built_in_values_come_back_equal_and_of_the_same_type(value):
    back = loads(dumps(value))
    assert (back, type(back)) == (value, type(value))
    assert plain(value) == value
    json.dumps(encode(value), allow_nan=False)


@steady
@given(
    arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, min_side=0, max_side=3))
)
def test_arrays_come_back_bit_for_bit(array):
    back = loads(dumps(array))
    assert (back.dtype, back.shape, back.tobytes()) == (array.dtype, array.shape, array.tobytes())


TABLE = pd.DataFrame({"k": ["a", "b", None], "n": [1, 2, 2], "x": [0.5, np.nan, 1.0]})
DAYS = pd.to_datetime(["2020-01-01", None, "2020-01-03"])


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        TABLE.iloc[:0],
        TABLE[[]],
        TABLE.iloc[::-1],
        TABLE.set_index("n"),
        TABLE.dropna().set_index(["k", "n"]),
        TABLE.set_index(["k", "n"]).iloc[:0],
        TABLE.groupby("n").agg({"x": ["min", "max"]}),
        TABLE.astype({"k": "category", "n": "Int64", "x": "Float64"}),
        TABLE.assign(day=DAYS, zoned=DAYS.tz_localize("UTC"), gap=DAYS - DAYS[0]),
        TABLE.assign(mixed=[1, "a", (2, 3)]),
        TABLE.astype({"k": object}).dropna(),
        TABLE[["n", "n"]],
        pd.crosstab(TABLE.k, TABLE.n).rename_axis(columns=None),
    ],
)
def test_tables_come_back(table):
    back = loads(dumps(table))
    pd.testing.assert_frame_equal(back, table, check_index_type=False, check_column_type=False)
    for position in range(table.shape[1]):
        column = table.iloc[:, position]
        pd.testing.assert_series_equal(loads(dumps(column)), column, check_index_type=False)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.float64(0.5), 0.5),
        (np.float32(0.5), 0.5),
        (np.longdouble(0.5), 0.5),
        (np.clongdouble(1j), 1j),
        (np.int8(3), 3),
        (np.True_, True),
        (np.str_("a"), "a"),
        (np.timedelta64(2, "s"), datetime.timedelta(seconds=2)),
        (np.timedelta64(2000, "ns"), datetime.timedelta(microseconds=2)),
        (pd.Timestamp("2020-01-02"), datetime.datetime(2020, 1, 2)),
        (Fraction(np.int64(1), np.int64(3)), Fraction(1, 3)),
        (Decimal("0.10"), Decimal("0.10")),
        (range(2), [0, 1]),
        ({1: 2}.items(), [(1, 2)]),
        (iter([1]), [1]),
        (bytearray(b"a"), b"a"),
        (collections.Counter("aa"), {"a": 2}),
        (collections.namedtuple("P", "x")(1), (1,)),
        (enum.IntEnum("E", "A").A, 1),
        (np.ma.masked_array([1.0, 2.0], [0, 0]).mean(), 1.5),
        ("\ud800", "\ud800"),
    ],
)
def test_other_forms_become_the_plain_one(value, expected):
    back = loads(dumps(value))
    assert (back, type(back)) == (expected, type(expected))


def test_an_instance_equals_nothing():
    back = plain(object())
    assert isinstance(back, Opaque) and back != plain(object())


def nested(depth, wrap):
    return wrap(nested(depth - 1, wrap)) if depth else 1


@pytest.mark.parametrize(
    "wrap", [lambda v: [v], lambda v: {1: v}, lambda v: (v,), lambda v: frozenset([v])]
)
def test_whatever_is_encoded_can_be_decoded_at_any_depth(wrap):
    assert plain(nested(MAX_DEPTH, wrap)) == nested(MAX_DEPTH, wrap)
    with pytest.raises(TooLarge):
        encode(nested(MAX_DEPTH + 1, wrap))


@pytest.mark.parametrize(
    "make",
    [
        lambda: 10**4000,
        lambda: "x" * 5_000_000,
        lambda: np.zeros(10**7),
        lambda: [bytes(10**7)] * 2,
    ],
)
def test_size_is_limited(make):
    with pytest.raises(TooLarge):
        encode(make())


TAGS = "tuple set frozenset complex dict array frame series float fraction decimal bytes date "
TAGS += "datetime timedelta symbolic opaque eval"
WORDS = [
    "O",
    "<f8",
    "|b1",
    "<M8[s]",
    "V8",
    "i4,i4",
    "(2,",
    "int64",
    "category",
    "AAAAAAAAAAA=",
    "nan",
    "sNaN",
]
hostile = st.recursive(
    st.none() | st.integers(-2, 3) | st.just(10**30) | st.floats() | st.sampled_from(WORDS),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(TAGS.split()), inner, max_size=1)
    ),
    max_leaves=10,
)


def positions(data, path=()):
    yield path
    children = (
        data.items()
        if isinstance(data, dict)
        else enumerate(data)
        if isinstance(data, list)
        else ()
    )
    for key, child in children:
        yield from positions(child, (*path, key))


GENUINE = json.dumps(
    encode([TABLE.set_index(["k", "n"]), TABLE.k, np.eye(2), {(1,): Fraction(1, 2)}, {1j}])
)


@settings(steady, max_examples=250)
@given(st.sampled_from(list(positions(json.loads(GENUINE)))[1:]), hostile)
def test_damaged_data_decodes_to_a_value_or_raises_value_error(path, damage):
    holder = data = json.loads(GENUINE)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = damage
    try:
        value = decode(data)
    except ValueError:
        return
    assert isinstance(value, list) and len(value) == 5


@pytest.mark.parametrize(
    "data",
    [
        {"array": ["V8", [1], "AAAAAAAAAAA="]},
        {"array": ["(2,", [1], ""]},
        {"array": ["<f8", [10**9, 10**9, 0], ""]},
        {"frame": [[1], [["int64", ["O", [1], [1]]]], 10**6]},
        {"frame": [[], [], 10**12]},
        [{"frame": [[], [], 10**6]}] * 5,
        {"decimal": "1e999999999"},
        {"fraction": [1, 0]},
        {"set": [{"decimal": "sNaN"}]},
        {"set": [n * (2**61 - 1) for n in range(2000)]},
        {"pickle": "x"},
        {},
    ],
)
def test_data_that_claims_more_than_it_holds_is_refused(data):
    with pytest.raises(ValueError):
        decode(data)


def test_a_column_cannot_name_a_huge_type():
    assert decode({"series": [None, ["S99999", ["O", [1], ["a"]]], 1]}).tolist() == ["a"]


def test_deep_json_is_refused():
    with pytest.raises(ValueError):
        loads("[" * 100_000)


@steady
@given(
    st.fixed_dictionaries(
        {"state": st.just("ok"), "value": hostile, "outcomes": hostile, "failure": hostile}
    )
)
def test_a_hostile_observation_is_an_observation_or_a_value_error(data):
    try:
        seen = observation_from_json(data)
    except ValueError:
        return
    assert seen.state == "ok" and isinstance(seen.outcomes, tuple)


cells = st.floats() | st.floats().map(np.float64) | st.integers() | st.text(max_size=9) | st.none()
rows = st.lists(cells, max_size=2).map(tuple) | st.tuples(st.floats().map(np.float64))


@steady
@given(
    st.lists(rows, min_size=5, max_size=7)
    | st.lists(st.tuples(st.floats().map(np.float64), st.floats()), min_size=5, max_size=6)
    | st.lists(arrays.arrays(int, st.integers(0, 2)), min_size=5, max_size=6)
)
def test_many_like_items_travel_as_they_would_one_by_one(items):
    assert json.dumps(encode(items)) == json.dumps([encode(item) for item in items])
    assert repr(plain(items)) == repr([plain(item) for item in items])


def test_many_rows_count_against_the_limit_on_items():
    with pytest.raises(TooLarge):
        encode([(1,) * 1000] * 3000)
    with pytest.raises(ValueError, match="more than"):
        decode([{"tuple": [1] * 1000}] * 3000)
