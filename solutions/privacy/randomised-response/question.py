from typing import Any

import numpy as np
from numpy.random import Generator

from grader import RNG, Mistake, Question, Variant, call, distribution, function

from ..conventions import RIGHT, SHARE, Menu, Option, between, letters, numeric

NEVER_EQUAL = "A uniform draw equals a given number with probability 0."

epsilon_direction = Menu(
    "epsilon_direction",
    Option("ε rises, and privacy is weaker.", RIGHT),
    Option(
        "ε falls, and privacy is stronger.",
        "A larger p makes a report better evidence of the truth. Is that more privacy, or less?",
    ),
    Option(
        "ε stays the same, since it depends only on q.",
        "Work out the two ratios of the example again with a larger p.",
    ),
    Option(
        "ε rises, and privacy is stronger.",
        "A larger epsilon allows larger ratios. Does that protect a respondent more, or less?",
    ),
)
trust_model = Menu(
    "trust_model",
    Option(
        "Local DP needs a trusted curator, and central DP does not.",
        "Ask who sees a true answer in each model.",
    ),
    Option(
        "Local DP needs no trusted curator, and is also the more accurate.",
        "Count how many times noise is added in each model.",
    ),
    Option("Local DP needs no trusted curator, but is the less accurate.", RIGHT),
)
MENUS = [epsilon_direction, trust_model]


def truth_probability(ratio: float, coin_side: float) -> float:
    odds = coin_side * (ratio - 1)
    return odds / (1 + odds)


def draw(rng: Generator) -> dict[str, Any]:
    # Well above one half: everyone meets the trap of looking only at Yes, and a fair coin shows.
    coin, ratio = between(rng, 0.62, 0.88, 0.01), between(rng, 3, 20)
    p, size = truth_probability(ratio, 1 - coin), between(rng, 800, 3000, 50)
    share = p * rng.uniform(0.12, 0.42) + (1 - p) * coin
    return {
        "coin": coin,
        "ratio": ratio,
        "survey_size": size,
        "yes_count": round(size * share),
        **letters(MENUS, rng),
    }


def respond_calls(v: Variant, rng: Generator) -> list[Any]:
    low, high = between(rng, 0.1, 0.2, 0.01), between(rng, 0.7, 0.85, 0.01)
    return [call(truth, p, RNG) for p in (low, high) for truth in (False, True)]


def report_law(made: Any, v: Variant) -> dict[bool, float]:
    truth, p, _ = made.args
    yes = p * truth + (1 - p) * v.coin
    return {True: yes, False: 1 - yes}


def estimate_calls(v: Variant, rng: Generator) -> list[Any]:
    # The last two have unbiased estimates outside [0, 1].
    surveys = [(20, 9, 0.8), (25, 16, 0.35), (10, 0, 0.45), (8, 8, 0.6)]
    return [call(rng.permutation(np.arange(size) < yes), p) for size, yes, p in surveys]


question = Question(
    title="Randomised response",
    draw=draw,
    original={"coin": 0.5, "ratio": 7, "survey_size": 1000, "yes_count": 410, **letters(MENUS)},
    parts=[
        numeric(
            "p_truth",
            points=3,
            form=SHARE,
            valid=lambda p, v: p not in (0, 1),
            mistakes=[
                Mistake(
                    lambda v: v.ratio / (v.ratio + 1),
                    credit=0.25,
                    name="R / (R + 1)",
                    feedback="That is p for someone who otherwise lies. Here the random branch "
                    "can also give the true answer.",
                ),
                Mistake(
                    lambda v: truth_probability(v.ratio, v.coin),
                    applies=lambda v: v.coin > 0.5,
                    credit=0.5,
                    name="only Yes reports",
                    feedback="This bounds the ratio for a Yes. The guarantee must hold for every "
                    "report: work out the ratio for a No as well.",
                ),
            ],
        ),
        distribution(
            "respond",
            points=3,
            calls=respond_calls,
            law=report_law,
            example="abs(np.mean(draws_of(respond, False, 0.2)) - 0.8 * coin) < 0.05"
            " and all(draws_of(respond, True, 1.0, times=20))",
            mistakes=[
                Mistake(
                    lambda v: lambda truth, p, rng: truth if rng.random() < p else not truth,
                    name="lies otherwise",
                    feedback="This lies whenever it does not tell the truth. The random branch "
                    "must ignore the truth, and say Yes with probability `coin`.",
                ),
            ],
        ),
        function(
            "estimate_rate",
            points=2,
            calls=estimate_calls,
            absolute=1e-9,
            example="close(estimate_rate(np.array([True, False, False, False]), 0.2), "
            "1.25 - 4 * coin)",
            mistakes=[
                Mistake(
                    lambda v: lambda reports, p: reports.mean(),
                    name="the share of Yes reports",
                    feedback="This is the share of Yes reports, some of which came from the coin.",
                ),
                Mistake(
                    lambda v: lambda reports, p: min(max(v.estimate_rate(reports, p), 0), 1),
                    credit=0.5,
                    name="clipped estimate",
                    feedback="Forcing the estimate into [0, 1] biases it. Return it as it is.",
                ),
            ],
        ),
        numeric(
            "true_rate",
            form=SHARE,
            follows=["p_truth", "estimate_rate"],
            mistakes=[
                Mistake(
                    lambda v: v.yes_count / v.survey_size,
                    name="the share of Yes reports",
                    feedback="This is the share of Yes reports, some of which came from the coin.",
                )
            ],
        ),
        epsilon_direction.part(),
        trust_model.part(),
    ],
    equivalent={
        "respond: `rng.random() < p` -> `rng.random() <= p`": NEVER_EQUAL,
        "respond: `rng.random() < coin` -> `rng.random() <= coin`": NEVER_EQUAL,
    },
)
