"""Values that no answer type should stumble over, or reward."""

import functools
import json
from decimal import Decimal

import numpy as np
import pandas as pd
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.checks.probes.value_kinds import Opaque, Symbolic
from grader.checks.probes.values import plain

TABLE = pd.DataFrame({"a": [17, 41], "b": [0.173, 0.911], "c": ["kw", "zq"]})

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


@functools.cache
def drawn_pairs():
    """The same 40 pairs in every run. Drawing them costs more than judging them."""
    pairs = []

    @settings(
        derandomize=True,
        deadline=None,
        max_examples=40,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    @given(values, values)
    def collect(value, other):
        pairs.append((plain(value), plain(other)))

    collect()
    return pairs


def check_earns_nothing(verdict):
    assert verdict.credit == 0
    assert verdict.feedback
    assert len(verdict.feedback + verdict.answer) < 3000
    json.dumps(verdict.detail, allow_nan=False)
