import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from grader import RNG, Audit, Mistake, Question, Variant, call, distribution, formula, function

from ..conventions import RIGHT, Menu, Option, between, letters, numeric, positive
from ..laplace import (
    BOUND_FROM_DATA,
    INVERTED,
    NO_CLIPPING,
    NO_NOISE,
    REPLACE_ONE,
    clipped_sum,
    value_of,
)

SYMBOLS = {"l": (0.5, 4), "h": (5, 50), "n": (2, 100), "epsilon": (0.1, 5)}
SEEDED_DRAW = np.random.default_rng(42).laplace()

more_records = Menu(
    "more_records",
    Option(
        "Both the sum's and the mean's.",
        "However many others there are, one person still adds their whole value to the sum.",
    ),
    Option("Only the mean's. The sum's is unchanged.", RIGHT),
    Option("Neither. Both are unchanged.", "One person's value is divided by n in the mean."),
    Option(
        "Neither. The sum's rises, and the mean's is unchanged.",
        "Sensitivity is the change that one record can make, not the size of the result.",
    ),
)
MENUS = [more_records]


def draw(rng: Generator) -> dict[str, Any]:
    while True:
        low, h, n = between(rng, 8, 40), between(rng, 90, 480), between(rng, 50, 400)
        epsilon = between(rng, 0.15, 0.9, 0.05)
        # Near a scale of 1, the scale and its inverse could not be told apart.
        if h - low > 1.1 * n * epsilon:
            return {"l": low, "h": h, "n": n, "epsilon": epsilon, **letters(MENUS, rng)}


def sum_calls(v: Variant, rng: Generator) -> list[Any]:
    h, wide = between(rng, 8, 14), between(rng, 40, 70)
    small = rng.uniform(0.1, 0.25, size=3).round(2) * h
    return [
        call(small, h, 0.8, RNG),
        call(np.append(small, 6.0 * h), h, 0.8, RNG),
        call(np.array([-9.0, 0.5, 7.5, 1.25, -0.75]), 2, 6.0, RNG),
        call(rng.uniform(0.2, 0.5, size=4).round(2) * wide, wide, 0.1, RNG),
    ]


def sum_law(made: Any, v: Variant) -> tuple[str, float, float]:
    values, h, epsilon, _ = made.args
    return "laplace", clipped_sum(values, h), h / epsilon


def no_noise(values: Any, h: float, epsilon: float, rng: Generator) -> float:
    return clipped_sum(values, h)


def inverted(values: Any, h: float, epsilon: float, rng: Generator) -> float:
    return rng.laplace(clipped_sum(values, h), epsilon / h)


def gaussian(values: Any, h: float, epsilon: float, rng: Generator) -> float:
    return rng.normal(clipped_sum(values, h), h / epsilon)


def gaussian_of_equal_variance(values: Any, h: float, epsilon: float, rng: Generator) -> float:
    return rng.normal(clipped_sum(values, h), math.sqrt(2) * h / epsilon)


def every_record(values: Any, h: float, epsilon: float, rng: Generator) -> float:
    return clipped_sum(values, h) + sum(rng.laplace(0, h / epsilon, len(values)).tolist())


def fixed_seed(values: Any, h: float, epsilon: float, rng: Generator) -> float:
    return clipped_sum(values, h) + SEEDED_DRAW * h / epsilon


def bound_from_data(values: Any, h: float, epsilon: float, rng: Generator) -> float:
    largest = max(values.tolist())
    return rng.laplace(clipped_sum(values, largest), largest / epsilon)


def scale_from_data(values: Any, h: float, epsilon: float, rng: Generator) -> float:
    return rng.laplace(clipped_sum(values, h), min(max(values.tolist()), h) / epsilon)


def no_clipping(values: Any, h: float, epsilon: float, rng: Generator) -> float:
    return rng.laplace(sum(values.tolist()), h / epsilon)


GAUSSIAN = (
    "This is Gaussian noise. Its tails fall so fast that the ratio of two neighbours' densities "
    "has no bound, so it gives only the weaker (epsilon, delta) guarantee."
)
MECHANISM_MISTAKES = [
    Mistake(lambda v: no_noise, name="no noise", feedback=NO_NOISE),
    Mistake(lambda v: inverted, name="epsilon / sensitivity", feedback=INVERTED),
    Mistake(lambda v: gaussian, name="Gaussian noise", feedback=GAUSSIAN),
    Mistake(
        lambda v: gaussian_of_equal_variance, name="Gaussian, equal variance", feedback=GAUSSIAN
    ),
    Mistake(
        lambda v: every_record,
        credit=0.25,
        name="noise on every record",
        feedback="This adds noise to every record. The curator is trusted, so one draw added to "
        "the total is enough, and far more accurate.",
    ),
    Mistake(
        lambda v: fixed_seed,
        name="a fixed seed",
        feedback="A fixed seed gives the same noise every time, and anyone can subtract it. Draw "
        "from the rng that is passed in.",
    ),
    Mistake(lambda v: bound_from_data, name="a bound from the data", feedback=BOUND_FROM_DATA),
    Mistake(lambda v: scale_from_data, name="a scale from the data", feedback=BOUND_FROM_DATA),
    Mistake(lambda v: no_clipping, name="no clipping", feedback=NO_CLIPPING),
]


def replace_one(answer: Any) -> Mistake:
    return Mistake(answer, credit=0.5, name="h - l", feedback=REPLACE_ONE, once=True)


def upside_down(answer: Any) -> Mistake:
    return Mistake(answer, name="epsilon / sensitivity", feedback=INVERTED, once=True)


def mean_scale_formulas(v: Variant) -> Iterator[str]:
    yield f"({v.mean_sensitivity}) / epsilon"
    yield f"({v.sum_scale_formula}) / n"


def mean_scales(v: Variant) -> Iterator[float]:
    yield value_of(v.mean_scale_formula, v)
    yield v.sum_scale / v.n


def range_calls(v: Variant, rng: Generator) -> list[Any]:
    small, large = between(rng, 2, 9), between(rng, 12, 30)
    ranges = [(-large, small), (-small, large), (small, large), (-large, -small), (-0.5, 0)]
    return [call(low, high) for low, high in ranges]


question = Question(
    title="Laplace noise for a sum and a mean",
    draw=draw,
    original={"l": 15, "h": 130, "n": 250, "epsilon": 0.4, **letters(MENUS)},
    parts=[
        formula("sum_sensitivity", symbols=SYMBOLS, mistakes=[replace_one(lambda v: "h - l")]),
        formula(
            "mean_sensitivity",
            symbols=SYMBOLS,
            follows=["sum_sensitivity"],
            follow_with=lambda v: f"({v.sum_sensitivity}) / n",
            mistakes=[replace_one(lambda v: "(h - l) / n")],
        ),
        formula(
            "sum_scale_formula",
            symbols=SYMBOLS,
            follows=["sum_sensitivity"],
            follow_with=lambda v: f"({v.sum_sensitivity}) / epsilon",
            mistakes=[
                replace_one(lambda v: "(h - l) / epsilon"),
                upside_down(lambda v: "epsilon / h"),
            ],
        ),
        formula(
            "mean_scale_formula",
            symbols=SYMBOLS,
            follows=["sum_sensitivity", "mean_sensitivity", "sum_scale_formula"],
            follow_with=mean_scale_formulas,
            mistakes=[
                replace_one(lambda v: "(h - l) / (n * epsilon)"),
                upside_down(lambda v: "n * epsilon / h"),
            ],
        ),
        numeric(
            "sum_scale",
            points=2,
            valid=positive,
            follows=["sum_sensitivity", "sum_scale_formula"],
            follow_with=lambda v: value_of(v.sum_scale_formula, v),
            mistakes=[
                replace_one(lambda v: (v.h - v.l) / v.epsilon),
                upside_down(lambda v: v.epsilon / v.h),
            ],
        ),
        numeric(
            "mean_scale",
            points=2,
            valid=positive,
            follows=["sum_sensitivity", "mean_sensitivity", "mean_scale_formula", "sum_scale"],
            follow_with=mean_scales,
            mistakes=[
                replace_one(lambda v: (v.h - v.l) / (v.n * v.epsilon)),
                upside_down(lambda v: v.n * v.epsilon / v.h),
            ],
        ),
        distribution(
            "private_sum",
            points=4,
            calls=sum_calls,
            law=sum_law,
            audit=Audit(neighbours=[(0, 1)], epsilon=lambda made, v: made.args[2]),
            example="close(private_sum(np.array([3.0, 12.0, -4.0]), 10, 1e9, "
            "np.random.default_rng(1)), 13) and "
            "20 < np.mean(np.abs(draws_of(private_sum, np.zeros(3), 6, 1 / 4, times=800))) < 28",
            mistakes=MECHANISM_MISTAKES,
        ),
        function(
            "signed_sensitivity",
            points=2,
            calls=range_calls,
            example="close(signed_sensitivity(0, 24), 24)",
            follows=["sum_sensitivity"],
            mistakes=[
                replace_one(lambda v: lambda low, high: high - low),
                Mistake(
                    lambda v: lambda low, high: high,
                    name="the upper end alone",
                    feedback="A very negative value moves the sum a long way too.",
                ),
            ],
        ),
        more_records.part(),
    ],
    equivalent={"private_sum: `total + noise` -> `total - noise`": "Laplace noise is symmetric."},
)
