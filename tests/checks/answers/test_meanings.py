"""Form is forgiven where the meaning is plain, and the self-check warns where it is not."""

import math
import numbers

import pytest

from grader.checks.judge.verdicts import judge_part
from tests.authors import answer, original_of, write_question
from tests.conftest import make_course

QUESTION = """
from grader import *

question = Question(parts=[
    number("share", decimals=4),
    number("scale", tolerance=1e-3, rounded=0.5),
    number("people"),
    choice("letter", among=["A", "B", "C"]),
    choice("trend", among={"K": "It rises.", "C": "It falls.", "R": "Neither."}),
    choices("letters", among=["A", "B", "C"]),
    choice("defence", among=["regularised", "add or remove", "re-sign", "resign"]),
    collection("card", ignore_case=True, absolute=1e-4),
    collection("by_k"),
    collection("parsed", strict=True),
    collection("cleaned"),
    collection("nodes"),
    formula("width", symbols=["h", "l"]),
    formula("noise", symbols=["h", "l", "epsilon"], follows=["width"]),
])
"""
SOLUTION = """
# %%
# BEGIN SOLUTION
share, scale, people, letter, letters = 0.39691, 3.22326, 12500, "B", ["A", "C"]
defence, trend = "regularised", "C"
card = {"kind": "quasi-identifier", "neighbours": "add or remove", "share": 0.3969}
by_k, parsed, cleaned, nodes = {10: 0.5, 0.25: 0.7}, {10: 0.5}, ["ayr", "new-ross"], {(0, 1)}
width = "h"
noise = f"{width} / epsilon"
# END SOLUTION
"""
CARD = {"Kind": "Quasi identifier", "neighbors": "add/remove", "share": "39.69%"}
CASES = {
    "correct": [
        *(("share", text) for text in ("39.69%", "39.69 per cent", "0,3969", "≈ 0.3969")),
        *(("people", text) for text in ("12,500", "12 500")),
        *(
            ("letter", text)
            for text in ("B. Only the mean's.", "(b) no", "Option B", "B - it falls")
        ),
        ("letter", "B. No. A study would have found the same."),
        *(("trend", text) for text in ("c", "it falls", "C. It falls.", "C. Unlike K it falls")),
        ("letters", "A and C"),
        ("letters", ["A. Rises", "C) Falls"]),
        ("defence", "Regularized"),
        ("card", CARD),
        ("by_k", {"10": 0.5, "0.25": 0.7}),
        ("noise", "width / ε"),
    ],
    "partial": [("scale", 3.22)],
    "wrong": [
        ("share", "0.3969%"),
        ("share", 39.69),
        *(("scale", value) for value in (3.2, 3.23, 3.21, 3)),
        ("letter", "A. Only the mean's."),
        ("trend", "It rises"),
        ("defence", "add/remove"),
        ("card", CARD | {"Kind": "identifier"}),
        ("by_k", {"10": 0.5, 10: 0.7}),
        ("parsed", {"10": 0.5}),
        ("cleaned", ["Ayr", "new-ross"]),
        ("cleaned", ["ayr", "new ross"]),
    ],
    "unreadable": [
        ("share", (0, 3969)),
        ("share", 1j),
        *(
            ("letter", text)
            for text in ("B or C", "B. or C.", "B. Falls. C. Rises.", "A small one")
        ),
        ("letters", {"A": 1, "C": 2}),
        ("trend", "C. It rises."),
        ("defence", "re sign?"),
        ("by_k", {10: "half", 0.25: 0.7}),
        ("nodes", ["(0, 1)"]),
        ("nodes", {0: 1}),
        *(("noise", text) for text in ("h(l)", "h % l", "b = h ε", "Δ / ε", "|q|", "[h]", "2(h)")),
    ],
}


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("meanings") / "course")
    write_question(root, "q", SOLUTION, QUESTION)
    return original_of(root, "q").key("q")


def passes_self_check(key, name, value):
    try:
        return eval(key.form(name).test, {"x": value, "math": math, "numbers": numbers})
    except Exception:
        return False


@pytest.mark.parametrize(
    ("status", "name", "value"), [(status, *case) for status in CASES for case in CASES[status]]
)
def test_an_answer_is_read_as_it_is_meant(key, status, name, value):
    verdict = judge_part(key, key.parts[name], answer(value), {"width": answer("h")})
    assert verdict.status == status
    assert status != "unreadable" or not passes_self_check(key, name, value)


@pytest.mark.parametrize("text", ["h/ε", "b = |h - l| / eps", "exp(h) * (l + 1)^2", "max(h, l)"])
def test_the_self_check_passes_a_readable_formula(key, text):
    assert passes_self_check(key, "noise", text)


def test_the_self_check_warns_of_a_formula_without_its_quotes(key):
    assert not passes_self_check(key, "width", 130)
    assert "in quotes" in judge_part(key, key.parts["width"], answer(130), {}).feedback


def test_a_named_formula_is_the_students_own(key):
    earlier = {"width": answer("h - l")}
    verdict = judge_part(key, key.parts["noise"], answer("width / epsilon"), earlier)
    assert (verdict.status, verdict.detail["followed"]) == ("correct", ["width"])
