import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from grader.checks.answers.compare.algebra import same_ratio


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("h / (n * epsilon)", "h / n * epsilon ** -1", True),
        ("(h ** 2 - n ** 2) / (h + n)", "-n + h", True),
        ("0.25 * h", "h / 2 ** (4 / 2)", True),
        ("h / n * epsilon", "h / (n * epsilon)", False),
        ("h + 1e-13", "h", False),  # too near for any test at points
        ("0.333333333333 * h", "h / 3", None),
        ("exp(h)", "e ** h", None),
        ("h ** 0.5", "h", None),
        ("h / (n - n)", "h", None),
        ("1e999", "h", None),
        ("9 ** 9 ** 9", "h", None),
        ("(((((9 ** 12) ** 12) ** 12) ** 12) ** 12) ** 12", "h", None),
        ("((h + n + epsilon + 1) ** 12) ** 12", "h", None),
    ],
)
def test_algebra_decides_or_stands_back(first, second, same):
    assert same_ratio(first, second, ("h", "n", "epsilon")) is same


FORMULAS = st.recursive(
    st.sampled_from(["h", "n", "1", "2", "3"]),
    lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from("+-*/"), inner),
    max_leaves=5,
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(FORMULAS, FORMULAS)
def test_it_agrees_with_sympy(first, second):
    import sympy

    same = same_ratio(first, second, ("h", "n"))
    assume(same is not None)
    assert same == (sympy.cancel(sympy.sympify(f"{first} - {second}")) == 0)
    assert same_ratio(first, str(sympy.factor(first)), ("h", "n")) is True
