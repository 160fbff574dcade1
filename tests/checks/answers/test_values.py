"""The types that read one value."""

import itertools
import math
import numbers
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from grader import Rubric, array, choice, choices, collection, formula, frame, number, written
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError
from tests.checks.answers.judging import EqualsEverything, case_for, judge, status

SOLVED = Variant({"scale": 2.5, "x": 4})


@pytest.mark.parametrize(
    "answer",
    [
        0.75,
        0.75 + 1e-9,
        np.float64(0.75),
        np.float32(0.75),
        Fraction(3, 4),
        Decimal("0.75"),
        np.array(0.75),
        np.array([[0.75]]),
        pd.Series([0.75], index=[7]),
        sympy.Rational(3, 4),
        sympy.sqrt(sympy.Rational(9, 16)),
        0.75 + 0j,
        (0.75,),
        "0.75",
        " 3/4 ",
    ],
    ids=repr,
)
def test_a_number_is_right_in_any_form(answer):
    assert status(number("x"), answer, 0.75) == "correct"


@pytest.mark.parametrize(
    "answer",
    [True, np.True_, math.nan, Decimal("sNaN"), "one", [1, 1], 1 + 1j, EqualsEverything(), len, {}],
    ids=lambda each: type(each).__name__,
)
def test_what_is_no_number_is_unreadable(answer):
    assert status(number("x"), answer, 1) == "unreadable"


@pytest.mark.parametrize(
    ("options", "solution", "right", "wrong"),
    [
        ({}, 2_000_000, [2e6, 2_000_000.1], [2_000_001, math.inf]),
        ({}, 0, [1e-15, -0.0], [1e-9]),
        ({}, math.exp(-50), [1.92875e-22], [0]),
        ({}, math.inf, [np.inf, "inf", "Infinity", sympy.oo], [1e308, 10**400, -math.inf]),
        ({}, math.factorial(200), [math.factorial(200)], [math.factorial(200) + 1, math.inf]),
        ({"tolerance": 0.01}, 200, [198, 202.0], [197.9, 203]),
        ({"absolute": 0.1}, 0.2, [0.1, 0.3], [0.31]),
        ({"figures": 3}, 230 / 3, [76.7, 76.67, 76.667], [76.6, 77]),
        ({"figures": 3}, math.exp(50), [5.18e21, 5.1847e21], [5.2e21, 5.19e21]),
        ({"figures": 2}, 0.125, [0.12, 0.13], [0.11, 0.14]),
        ({"figures": 3}, 9.996, [10.0, 10], [9.99, 10.1]),
        ({"decimals": 2}, -0.4567, [-0.46, -0.457], [-0.45, 0.46]),
        ({"decimals": 0}, 7.4, [7], [8]),
    ],
)
def test_precision(options, solution, right, wrong):
    part = number("x", **options)
    assert {status(part, each, solution) for each in right} == {"correct"}
    assert {status(part, each, solution) for each in wrong} == {"wrong"}


def test_a_solution_that_is_nan_is_the_authors_fault():
    with pytest.raises(AuthorError, match="the solution gives nan"):
        status(number("x"), math.nan, math.nan)


def test_only_a_number_in_range_follows_through():
    kind = number("scale", valid=lambda x, v: math.log(x) < 5).type
    assert kind.in_range(Fraction(1, 2), SOLVED) == 0.5
    for unusable in (0, -1, 1000, math.nan, True, "big", None):
        assert kind.in_range(unusable, SOLVED) is None
    assert number("x").type.in_range(math.inf, SOLVED) is None


def test_a_number_follows_through_in_the_solutions_own_type():
    followed = [number(name).type.in_range(x, SOLVED) for name in ("x", "scale") for x in (3, 3.0)]
    assert list(map(type, followed)) == [int, int, float, float]
    assert number("x").type.in_range(3.5, SOLVED) == 3.5


@pytest.mark.parametrize(
    ("among", "solution", "answer", "expected"),
    [
        (["goes up", "goes down"], "goes up", " Goes  UP. ", "correct"),
        (["goes up", "goes down"], "goes up", "goes_up", "correct"),
        (["goes up", "goes down"], "goes up", "goes down", "wrong"),
        (["goes up", "goes down"], "goes up", "up", "unreadable"),
        (["A", "B"], "A", ["(a)"], "correct"),
        (["A", "B"], "A", ["A", "B"], "unreadable"),
        (["m", "M"], "M", "m", "wrong"),
        ([True, False], True, np.True_, "correct"),
        ([True, False], False, "No", "correct"),
        ([True, False], True, 1, "unreadable"),
        ([1, 2, 3], 1, True, "unreadable"),
        ([1, 2, 3], 2, "2", "correct"),
        ([1, 2, 3], 2, 2.0, "correct"),
        (["A", "B"], "A", EqualsEverything(), "unreadable"),
    ],
)
def test_choice(among, solution, answer, expected):
    assert status(choice("x", among=among), answer, solution) == expected


def test_options_may_depend_on_the_variant():
    part = choice("x", among=lambda v: v.letters)
    assert status(part, "q", "Q", letters=["P", "Q"]) == "correct"
    with pytest.raises(AuthorError, match="should be one of 'R', 'S'"):
        status(part, "q", "Q", letters=["R", "S"])


@pytest.mark.parametrize(
    ("answer", "credit", "expected"),
    [
        ({"C", "a", "b"}, 1, "correct"),
        ("a, b,c", 1, "correct"),
        (["a", "c"], 0.5, "partial"),
        (["a", "b", "c", "d"], 0, "wrong"),
        ("a", 0, "wrong"),
        ([], 0, "wrong"),
        (["a", "z"], 0, "unreadable"),
    ],
)
def test_choices(answer, credit, expected):
    verdict = judge(choices("x", among=list("abcd"), partial=True), answer, ["a", "b", "c"])
    assert (verdict.credit, verdict.status) == (credit, expected)


RELEASES = {(0, 2, 1), (2, 0, 1)}


@pytest.mark.parametrize(
    ("options", "solution", "answer", "expected"),
    [
        ({}, RELEASES, [[2, 0, 1], [0, 2, 1]], "correct"),
        ({}, RELEASES, np.array([[2.0, 0, 1], [0, 2, 1]]), "correct"),
        ({}, RELEASES, iter(RELEASES), "correct"),
        ({}, RELEASES, [(0, 1, 2), (2, 0, 1)], "wrong"),
        ({}, RELEASES, [(0, 2, 1), (0, 2, 1)], "wrong"),
        ({}, RELEASES, [*RELEASES, (2, 2, 1)], "wrong"),
        ({}, RELEASES, "(0, 2, 1), (2, 0, 1)", "unreadable"),
        ({}, RELEASES, [EqualsEverything(), EqualsEverything()], "unreadable"),
        ({}, [1, 1, 2], [1, 2, 2], "wrong"),
        ({}, [1, 0], [True, False], "unreadable"),
        ({}, [], set(), "correct"),
        ({}, [0.3, 5], (5, 0.1 + 0.2), "correct"),
        ({"ordered": True}, [1, 2], (1, 2), "correct"),
        ({"ordered": True}, [1, 2], [2, 1], "wrong"),
        ({"ordered": True}, [1, 2], {1, 2}, "unreadable"),
        ({}, {"age": "quasi", "n": 2}, pd.Series({"n": 2.0, "age": "quasi"}), "correct"),
        ({}, {"age": "quasi"}, {"Age": "Quasi"}, "wrong"),
        ({"ignore_case": True}, {"age": "quasi"}, {"Age": " Quasi"}, "correct"),
        ({"ignore_case": True}, {"age": "quasi"}, {"age": "x", "AGE": "quasi"}, "wrong"),
        ({}, {"age": "quasi"}, ["age"], "unreadable"),
    ],
)
def test_collection(options, solution, answer, expected):
    assert status(collection("x", **options), answer, solution) == expected


points = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=4, max_size=4)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(points, points)
def test_any_order_agrees_with_trying_every_order(got, want):
    def near(a, b):
        return max(abs(a[0] - b[0]), abs(a[1] - b[1])) <= 1

    right = any(all(map(near, order, want)) for order in itertools.permutations(got))
    assert judge(collection("x", absolute=1), got, want).credit == right
    tables = [pd.DataFrame(rows, columns=["a", "b"]) for rows in (got, want)]
    assert judge(frame("x", absolute=1, any_row_order=True), *tables).credit == right


def test_a_collection_follows_through_in_the_solutions_container():
    part = collection("x")
    variant = case_for(part, RELEASES).variant
    assert part.type.in_range([[1, 1, 1]], variant) == {(1, 1, 1)}
    assert part.type.in_range([[1, 1]], variant) is None
    assert part.type.in_range([], variant) is None


@pytest.mark.parametrize(
    ("solution", "answer", "expected"),
    [
        (np.array([1.0, 2.0]), [1, Fraction(2)], "correct"),
        (np.array([1.0, 2.0]), np.array([[1], [2]]), "correct"),
        (np.array([1.0, 1e-17]), pd.Series([1, 0]), "correct"),
        (np.array([1e-20, 2e-20]), [0, 0], "wrong"),
        (np.array([1.0, 2.0]), [1, math.nan], "wrong"),
        (np.array([1.0, math.nan]), [1, math.nan], "correct"),
        (np.array([1.0, math.inf]), [1, 1e308], "wrong"),
        (np.array([1.0, 1.0]), [1.0], "wrong"),
        (np.array([1.0, 1.0]), 1.0, "unreadable"),
        (np.array([5_000_000, 1]), [5_000_001, 1], "wrong"),
        (np.arange(6).reshape(2, 3), np.arange(6).reshape(3, 2), "wrong"),
        (np.eye(2), [[1, 0], [0]], "unreadable"),
        (np.eye(2), [["1", "0"], ["0", "1"]], "unreadable"),
    ],
)
def test_array(solution, answer, expected):
    assert status(array("x"), answer, solution) == expected


TABLE = pd.DataFrame({"town": ["Ayr", "Bray", None], "n": [3, 1, 2], "share": [0.3, 0.1, np.nan]})


@pytest.mark.parametrize(
    ("answer", "freed_by"),
    [
        (TABLE.iloc[::-1], "any_row_order"),
        (TABLE[["n", "share", "town"]], "any_column_order"),
        (TABLE.astype({"n": float, "town": "category"}), "any_dtype"),
        (TABLE.astype({"n": str}), "any_dtype"),
    ],
)
def test_a_frame_is_free_only_where_the_author_says(answer, freed_by):
    free = dict.fromkeys(("any_row_order", "any_column_order", "any_dtype"), True)
    assert status(frame("x", **{freed_by: True}), answer, TABLE) == "correct"
    assert status(frame("x", **free | {freed_by: False}), answer, TABLE) == "wrong"


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (TABLE.set_axis([7, 8, 9]), "correct"),
        (TABLE.set_index("town"), "correct"),
        (TABLE.convert_dtypes(), "correct"),
        (TABLE.to_dict("list"), "correct"),
        (TABLE.to_dict("records"), "correct"),
        (TABLE.assign(share=[0.1 + 0.2, 0.1, None]), "correct"),
        (TABLE.assign(n=[1, 3, 2]), "wrong"),
        (TABLE.fillna({"share": 0}), "wrong"),
        (TABLE.assign(extra=1), "wrong"),
        (pd.concat([TABLE, TABLE[["n"]]], axis=1), "wrong"),
        (TABLE.iloc[[0, 0, 1]], "wrong"),
        (TABLE.head(2), "wrong"),
        (TABLE.assign(town=[EqualsEverything()] * 3), "wrong"),
        (TABLE.to_numpy(), "unreadable"),
    ],
)
def test_frame(answer, expected):
    assert status(frame("x", any_row_order=True), answer, TABLE) == expected


def test_the_index_counts_on_request():
    assert status(frame("x", index=True), TABLE.set_axis([7, 8, 9]), TABLE) == "wrong"
    assert status(frame("x", index=True, any_row_order=True), TABLE[::-1], TABLE) == "correct"


SCALE = formula("x", symbols=["h", "n", "epsilon"])


@pytest.mark.parametrize(
    "answer",
    [
        "h/n/epsilon",
        "scale = (h/n) * epsilon^-1",
        "H / (n × ε)",
        "h / (n*eps)",
        "np.exp(ln(h) - math.log(n * epsilon))",
        "sqrt(h²) / |n * epsilon|",
        "(h + 1e12 - 1e12) / (n * epsilon)",
        "exp(4*h) * h / (n * epsilon) / exp(4*h)",
        sympy.Symbol("h") / sympy.Symbol("n") / sympy.Symbol("epsilon"),
    ],
    ids=str,
)
def test_equivalent_formulas_pass(answer):
    assert status(SCALE, answer, "h / (n * epsilon)") == "correct"


@pytest.mark.parametrize(
    "answer",
    [
        "h / n * epsilon",
        "h / (n * epsilon) * 1.0001",
        "min(h, 100) / (n * epsilon)",
        "h / (n * epsilon) + 0 * sqrt(h - 1)",
        "9**9**9",
        "9**9**9**9**9 - exp(exp(exp(h)))",
        "floor(1e9999) * sin(inf) + tan(1e400)",
        "0/0",
        0.5,
    ],
)
def test_other_formulas_are_wrong(answer):
    assert status(SCALE, answer, "h / (n * epsilon)") == "wrong"


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        ("h / (n epsilon)", "write *"),
        ("2h", "write *"),
        ("h / n(epsilon)", "write *"),
        ("delta / epsilon", "names delta"),
        (r"\frac{h}{n}", "LaTeX"),
        ("__import__('os').getcwd()", "parse"),
        ("h.real", "use only"),
        ("[h for h in n]", "names for"),
        ("max(h)", "two or more"),
        ("-" * 400 + "h", "nested"),
        ("h+" * 400 + "h", "longer"),
        (True, "quotes"),
    ],
)
def test_text_off_the_allow_list_is_unreadable(answer, says):
    verdict = judge(SCALE, answer, "h / (n * epsilon)")
    assert verdict.status == "unreadable"
    assert says in verdict.feedback


def test_a_symbols_range_decides_what_is_equivalent():
    assert status(formula("x", symbols=["a"]), "a", "abs(a)") == "correct"
    assert status(formula("x", symbols={"a": (-5, 5)}), "a", "abs(a)") == "wrong"
    assert status(formula("x", symbols={"q": (0.5, 1)}), "1 - q", "min(q, 1 - q)") == "correct"
    assert status(formula("x", symbols=["lambda"]), "λ^-1", "1/lambda") == "correct"
    assert status(formula("x", symbols=["a"]), "sin(a)^2 + cos(a)^2 - 1", "0") == "correct"


def test_a_formula_follows_through_as_text_that_can_be_built_on():
    assert SCALE.type.in_range("H + ε", SOLVED) == "(h + epsilon)"
    assert SCALE.type.in_range("h / 0", SOLVED) is None


def test_feedback_keeps_the_expected_value_back():
    for part, answer, solution in [
        (number("x"), 1, 8642),
        (collection("x"), {"a": 1}, {"a": 8642}),
        (collection("x"), {"a": 1}, {8642: 1}),
        (collection("x"), [1], list(range(8642))),
        (array("x"), [1, 2], np.array([1, 8642])),
        (frame("x"), pd.DataFrame({"a": [1]}), pd.DataFrame({"a": [8642]})),
        (formula("x", symbols=["a"]), "a", "8642 * a"),
    ]:
        verdict = judge(part, answer, solution)
        assert verdict.status == "wrong"
        assert "8642" not in (verdict.feedback + verdict.answer).replace(",", "")


@pytest.mark.parametrize(
    ("part", "solution", "in_form", "out_of_form"),
    [
        (number("x"), 1, [2, np.float64(2), Fraction(1, 3), math.inf], [True, [1, 2], math.nan]),
        (choice("x", among=["go up", "go down"]), "go up", ["Go Down", "go_up"], ["up"]),
        (choice("x", among=[True, False]), True, [False, "yes"], ["maybe"]),
        (choices("x", among=["a", "b"]), ["a"], [["B"], [], "a"], [["c"], 3]),
        (collection("x"), [1], [(2,), {3}], ["1", 1]),
        (collection("x"), {"a": 1}, [{}], [[1]]),
        (array("x"), np.ones(2), [[1, 2], np.zeros(3)], [1]),
        (frame("x"), TABLE, [TABLE.head(1)], [[1]]),
        (SCALE, "h", ["n^2 * exp(eps)", "h/ε", sympy.Symbol("h")], ["2h", "delta", [1]]),
    ],
)
def test_the_public_form_tells_shape_and_never_truth(part, solution, in_form, out_of_form):
    test = part.type.form(case_for(part, solution).variant).test

    def passes(x):
        try:
            return bool(eval(test, {"x": x, "math": math, "numbers": numbers}))
        except Exception:
            return False

    assert all(map(passes, [solution, *in_form]))
    assert not any(map(passes, out_of_form))


def test_a_written_part_is_worth_its_rubric():
    part = written("why", rubric=[Rubric("Names it", 1), Rubric("Says why", 0.5)])
    assert (part.points, part.type.marked_by_hand) == (1.5, True)
    assert part.type.rubric[1].text == "Says why"


@pytest.mark.parametrize(
    "declare",
    [
        lambda: number("x", tolerance=5),
        lambda: number("x", figures=0),
        lambda: number("x", figures=2, decimals=2),
        lambda: number("x", valid=(0, 1)),
        lambda: choice("x", among="ab"),
        lambda: choice("x", among=["a", "a"]),
        lambda: formula("x", symbols="h"),
        lambda: formula("x", symbols={"h": (2, 1)}),
        lambda: written("x", rubric=["Names it"]),
        lambda: written("x", rubric=[Rubric("Names it", 1)], points=2),
    ],
)
def test_a_slip_in_a_declaration_is_refused(declare):
    with pytest.raises(AuthorError):
        declare()


def test_marking_loads_no_heavy_library():
    script = """
import sys
from grader import *
from tests.checks.answers.judging import status

def noise(rng):
    return rng.normal()

law = distribution("x", calls=lambda v, rng: [call(RNG)], law=lambda c, v: ("normal", 1, 1))
assert status(law, noise, noise) == "wrong"
assert status(formula("x", symbols=["a"]), "a + a", "2 * a") == "correct"
assert status(collection("x"), [1], [2]) == "wrong"
assert not {"sympy", "scipy", "pandas"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[3])
