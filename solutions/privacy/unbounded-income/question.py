import math
from typing import Any

import numpy as np
from numpy.random import Generator

from grader import (
    RNG,
    Audit,
    Form,
    Mistake,
    Question,
    Variant,
    call,
    distribution,
    formula,
    function,
)

from ..conventions import RIGHT, Menu, Option, between, letters, numeric, positive
from ..laplace import BOUND_FROM_DATA, NO_CLIPPING, NO_NOISE, clipped_sum

DROPPED = "This drops the values above the bound. Clipping keeps each one, counted as the bound."
CLIPPED_LATE = (
    "This clips the average. By then one huge value has already moved it: clip each value first."
)
OWN_LENGTH = (
    "This divides by len(values), which differs between neighbours. They then get noise of "
    "different scales, whose ratio has no bound, so it is DP for no epsilon. Use the public n."
)
OWN_MEAN = (
    "This adds the noise to the mean of the values, which divides by len(values). One record can "
    "move that by more than C / n, so the noise does not hide it. Divide the sum by the public n."
)

income_sensitivity = Menu(
    "income_sensitivity",
    Option(
        "The largest income in the dataset, divided by n.",
        "Sensitivity ranges over every dataset that could occur, not only the one that you hold.",
    ),
    Option("1 / n.", "That would be so if each income were at most 1. How large can one be?"),
    Option("It is infinite, so no Laplace scale is large enough.", RIGHT),
)
larger_survey = Menu(
    "larger_survey",
    Option(
        "The noise and the bias both shrink towards 0.",
        "The same share of people is clipped, and by as much on average, however many there are.",
    ),
    Option("The noise shrinks, and the bias stays about the same.", RIGHT),
    Option(
        "The bias shrinks, and the noise stays about the same.",
        "Look at where n stands in the scale of the noise, and whether it enters the bias at all.",
    ),
)
MENUS = [income_sensitivity, larger_survey]


def squared_errors(values: Any, bound: float, epsilon: float) -> tuple[float, float]:
    """The squared bias, and the squared scale of the noise."""
    bias = (clipped_sum(values, bound) - values.sum()) / len(values)
    return bias**2, (bound / (len(values) * epsilon)) ** 2


def rmse_with(bias_weight: float, scale_weight: float) -> Any:
    def rmse(values: Any, bound: float, epsilon: float) -> float:
        bias, scale = squared_errors(values, bound, epsilon)
        return math.sqrt(bias_weight * bias + scale_weight * scale)

    return rmse


def draw_public_data(rng: Generator) -> dict[str, Any]:
    """Data whose best bound is a clear winner, and neither the smallest nor the largest."""
    while True:
        incomes = np.maximum(rng.lognormal(rng.uniform(3.9, 4.6), 0.8, size=30).round(), 5)
        ladder = rng.uniform(45, 75) * 1.45 ** np.arange(7)
        bounds, epsilon = ladder.round().astype(int).tolist(), between(rng, 0.2, 0.6, 0.05)
        errors = [rmse_with(1, 2)(incomes, bound, epsilon) for bound in bounds]
        best, runner_up = sorted(errors)[:2]
        if runner_up > 1.02 * best and best not in (errors[0], errors[-1]):
            return {
                "public_incomes": incomes.astype(int).tolist(),
                "candidate_bounds": bounds,
                "survey_epsilon": epsilon,
            }


def draw(rng: Generator) -> dict[str, Any]:
    cap = between(rng, 90, 240, 5)
    low, middle = between(rng, 20, 55), between(rng, 60, cap - 5)
    # High enough to pull the plain mean above the cap, so that clipping it gives another answer.
    high = 3 * cap + between(rng, 10, 500)
    return {
        "incomes": [low, middle, high],
        "income_cap": cap,
        **draw_public_data(rng),
        **letters(MENUS, rng),
    }


def mean_calls(v: Variant, rng: Generator) -> list[Any]:
    bound, wide = between(rng, 8, 14), between(rng, 40, 70)
    small = rng.uniform(0.1, 0.25, size=2).round(2) * bound
    return [
        call(small, bound, 5, 0.8, RNG),
        call(np.append(small, 9.0 * bound), bound, 5, 0.8, RNG),
        call(np.array([-9.0, 0.5, 27.5, 1.25, -0.75, 3.0]), 2, 4, 6.0, RNG),
        call(rng.uniform(0.2, 0.5, size=4).round(2) * wide, wide, 10, 0.1, RNG),
    ]


def mean_law(made: Any, v: Variant) -> tuple[str, float, float]:
    values, bound, n, epsilon, _ = made.args
    return "laplace", clipped_sum(values, bound) / n, bound / (n * epsilon)


def dropping(values: Any, bound: float, n: int, epsilon: float, rng: Generator) -> float:
    return rng.laplace(sum(x for x in values.tolist() if 0 <= x <= bound), bound / epsilon) / n


def clipping_late(values: Any, bound: float, n: int, epsilon: float, rng: Generator) -> float:
    return rng.laplace(min(max(sum(values.tolist()) / n, 0), bound), bound / (n * epsilon))


def data_maximum(values: Any, bound: float, n: int, epsilon: float, rng: Generator) -> float:
    largest = max(values.tolist())
    return rng.laplace(clipped_sum(values, largest), largest / epsilon) / n


def own_length(values: Any, bound: float, n: int, epsilon: float, rng: Generator) -> float:
    return rng.laplace(clipped_sum(values, bound), bound / epsilon) / len(values)


def own_mean(values: Any, bound: float, n: int, epsilon: float, rng: Generator) -> float:
    return rng.laplace(clipped_sum(values, bound) / len(values), bound / (n * epsilon))


def no_clipping(values: Any, bound: float, n: int, epsilon: float, rng: Generator) -> float:
    return rng.laplace(sum(values.tolist()), bound / epsilon) / n


def no_noise(values: Any, bound: float, n: int, epsilon: float, rng: Generator) -> float:
    return clipped_sum(values, bound) / n


def rmse_calls(v: Variant, rng: Generator) -> list[Any]:
    values = np.append(rng.integers(1, 20, size=5), [0, 45, 90]).astype(float)
    return [call(values, 30, 0.7), call(values[2:], 60, 4.0), call(values[:5], 25, 0.1)]


question = Question(
    title="Unbounded income",
    draw=draw,
    original={
        "incomes": [42, 88, 310],
        "income_cap": 100,
        "public_incomes": [
            *(18, 23, 27, 31, 34, 38, 41, 44, 47, 49, 52, 55, 58, 61, 64),
            *(68, 72, 79, 83, 89, 96, 104, 113, 126, 141, 163, 188, 224, 297, 520),
        ],
        "candidate_bounds": [60, 90, 140, 200, 280, 400, 600],
        "survey_epsilon": 0.3,
        **letters(MENUS),
    },
    parts=[
        income_sensitivity.part(),
        formula(
            "clipped_sensitivity",
            symbols=["C", "n"],
            mistakes=[
                Mistake(
                    lambda v: "C",
                    name="the sum's sensitivity",
                    feedback="That is how far one record moves the sum. The query is the mean.",
                )
            ],
        ),
        numeric(
            "clipped_mean",
            points=2,
            valid=positive,
            mistakes=[
                Mistake(lambda v: sum(v.incomes[:2]) / 2, name="drops rows", feedback=DROPPED),
                Mistake(
                    lambda v: sum(v.incomes[:2]) / 3, name="drops rows, keeps n", feedback=DROPPED
                ),
                Mistake(lambda v: v.income_cap, name="clips the average", feedback=CLIPPED_LATE),
                Mistake(
                    lambda v: sum(v.incomes) / 3,
                    name="C from the data's maximum",
                    feedback="Nothing was clipped. C is the public bound, not the largest income.",
                ),
            ],
        ),
        numeric(
            "clipping_bias",
            follows=["clipped_mean"],
            mistakes=[
                Mistake(
                    lambda v: -v.clipping_bias,
                    credit=0.5,
                    name="wrong sign",
                    feedback="Check the sign: bias is the clipped mean minus the true mean.",
                )
            ],
        ),
        distribution(
            "private_mean",
            points=4,
            calls=mean_calls,
            law=mean_law,
            audit=Audit(neighbours=[(0, 1)], epsilon=lambda made, v: made.args[3]),
            example="close(private_mean(np.array([2.0, 30.0, -4.0]), 10, 4, 1e9, "
            "np.random.default_rng(1)), 3) and 1.6 < "
            "np.mean(np.abs(draws_of(private_mean, np.zeros(2), 10, 4, 5 / 4, times=600))) < 2.4",
            mistakes=[
                Mistake(lambda v: dropping, credit=0.25, name="drops rows", feedback=DROPPED),
                Mistake(lambda v: clipping_late, name="clips the average", feedback=CLIPPED_LATE),
                Mistake(
                    lambda v: data_maximum,
                    name="C from the data's maximum",
                    feedback=BOUND_FROM_DATA,
                ),
                Mistake(
                    lambda v: own_length,
                    credit=0.5,
                    name="divides by len(values)",
                    feedback=OWN_LENGTH,
                ),
                Mistake(
                    lambda v: own_mean, credit=0.5, name="the values' own mean", feedback=OWN_MEAN
                ),
                Mistake(lambda v: no_clipping, name="no clipping", feedback=NO_CLIPPING),
                Mistake(lambda v: no_noise, name="no noise", feedback=NO_NOISE),
            ],
        ),
        function(
            "mean_rmse",
            points=2,
            calls=rmse_calls,
            example="close(mean_rmse(np.array([2.0, 4.0, 6.0, 14.0]), 10, 1.25), 3)",
            mistakes=[
                Mistake(
                    lambda v: rmse_with(1, 1),
                    credit=0.5,
                    name="variance without the 2",
                    feedback="The variance of Laplace noise is twice the square of its scale.",
                ),
                Mistake(
                    lambda v: rmse_with(0, 2),
                    name="no bias",
                    feedback="This counts the noise alone. Clipping causes an error too.",
                ),
            ],
        ),
        numeric(
            "best_bound",
            form=lambda v: Form("one of candidate_bounds", f"x in {v.candidate_bounds}"),
            follows=["mean_rmse"],
            mistakes=[
                Mistake(
                    lambda v: max(v.candidate_bounds),
                    name="the largest bound",
                    feedback="The largest bound has the least bias, but also the most noise.",
                ),
                Mistake(
                    lambda v: min(v.candidate_bounds),
                    name="the smallest bound",
                    feedback="The smallest bound has the least noise, but also the most bias.",
                ),
            ],
        ),
        larger_survey.part(),
    ],
    equivalent={"private_mean: `mean + noise` -> `mean - noise`": "Laplace noise is symmetric."},
)
