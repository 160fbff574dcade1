from typing import Any

from numpy.random import Generator

from grader import Mistake, Question, Variant, call, choice, function, stateful

from ..conventions import RIGHT, Menu, Option, between, letters, numeric
from .ledgers import LEDGER_MISTAKES, ledger_scripts

DIAGNOSES = [
    *("anaemia", "angina", "arthritis", "asthma", "bronchitis", "diabetes", "eczema", "epilepsy"),
    *("glaucoma", "gout", "hepatitis", "influenza", "insomnia", "measles", "migraine", "shingles"),
]

repeat_verdict = Menu(
    "repeat_verdict",
    Option(
        "1 / k of the variance.",
        "That would be so if each repeat had the whole epsilon, which would spend k times the "
        "budget.",
    ),
    Option(
        "the same variance.",
        "The scale of each repeat grows with k, and variance goes with the square of the scale.",
    ),
    Option("k times the variance.", RIGHT),
    Option(
        "k² times the variance.",
        "That is the variance of one repeat. Averaging wins some of it back.",
    ),
)
MENUS = [repeat_verdict]


def releases(names: list[str], age: int, postcode: int) -> dict[str, Any]:
    """Two 3-anonymous releases, in which each pair of classes shares exactly one diagnosis."""
    secret, a, b, c, d, e, f, g = names[:8]
    ages = ["21-40", "41-60"] if age <= 40 else ["41-60", "21-40"]
    areas = ["30*", "31*"] if postcode < 3100 else ["31*", "30*"]
    by_age = {ages[0]: sorted([secret, a, b]), ages[1]: sorted([c, d, e])}
    by_area = {areas[0]: sorted([secret, c, f]), areas[1]: sorted([a, d, g])}
    return {
        "by_age": dict(sorted(by_age.items())),
        "by_postcode": dict(sorted(by_area.items())),
        "alex_age": age,
        "alex_postcode": postcode,
    }


def draw(rng: Generator) -> dict[str, Any]:
    # Below 1 and above it, so that the sum, the product and the larger one all differ.
    first, second = between(rng, 0.105, 0.895, 0.005), between(rng, 1.1, 2.9, 0.01)
    names = rng.permutation(DIAGNOSES).tolist()
    return {
        "first_epsilon": first,
        "second_epsilon": second,
        **releases(names, between(rng, 22, 59), between(rng, 3001, 3198)),
        **letters(MENUS, rng),
    }


def repeat_calls(v: Variant, rng: Generator) -> list[Any]:
    return [
        call(between(rng, 2, 9), 0.15, between(rng, 3, 7)),
        call(0.25, 4.0, between(rng, 10, 30)),
        call(3, 0.7, 1),
    ]


question = Question(
    title="Composition",
    draw=draw,
    original={
        "first_epsilon": 0.2,
        "second_epsilon": 0.3,
        **releases(DIAGNOSES[5:] + DIAGNOSES[:5], 34, 3121),
        **letters(MENUS),
    },
    parts=[
        numeric(
            "total_epsilon",
            points=2,
            mistakes=[
                Mistake(
                    lambda v: max(v.first_epsilon, v.second_epsilon),
                    name="the larger epsilon",
                    feedback="The larger one is the cost only when no person is in both datasets.",
                ),
                Mistake(
                    lambda v: v.first_epsilon * v.second_epsilon,
                    name="the product",
                    feedback="It is the ratios that multiply, and each is e to the power epsilon.",
                ),
            ],
        ),
        stateful(
            "Ledger",
            points=3,
            scripts=ledger_scripts,
            absolute=1e-9,
            example="(lambda ledger: [ledger.charge(3), ledger.charge(3), ledger.charge(1)])"
            "(Ledger(4)) == [True, False, True] and "
            "list(map(Ledger(0.3).charge, [0.1, 0.2, -0.1])) == [True, True, False]",
            mistakes=LEDGER_MISTAKES,
        ),
        function(
            "repeat_scale",
            calls=repeat_calls,
            example="close(repeat_scale(3, 1, 2), 6)",
            mistakes=[
                Mistake(
                    lambda v: lambda sensitivity, epsilon, repeats: sensitivity / epsilon,
                    name="the whole epsilon each time",
                    feedback="This spends the whole budget on every repeat. Share it among them.",
                )
            ],
        ),
        function(
            "repeat_variance",
            points=2,
            calls=repeat_calls,
            example="close(repeat_variance(3, 1, 1), 18) and close(repeat_variance(2, 1, 3), 24)",
            follows=["repeat_scale"],
            mistakes=[
                Mistake(
                    lambda v: lambda delta, epsilon, k: 2 * (delta / epsilon) ** 2 / k,
                    name="the whole epsilon each time",
                    feedback="This spends the whole budget on every repeat. Share it among them.",
                ),
                Mistake(
                    lambda v: lambda delta, epsilon, k: 2 * (k * delta / epsilon) ** 2,
                    credit=0.25,
                    name="not averaged",
                    feedback="This is the variance of one repeat, not of their average.",
                ),
                Mistake(
                    lambda v: lambda delta, epsilon, k: k * (delta / epsilon) ** 2,
                    credit=0.5,
                    name="variance without the 2",
                    feedback="The variance of Laplace noise is twice the square of its scale.",
                ),
            ],
        ),
        repeat_verdict.part(),
        choice("alex_diagnosis", among=DIAGNOSES),
    ],
)
