import math

import numpy as np

from grader import (
    RNG,
    Mistake,
    Question,
    Rubric,
    call,
    collection,
    distribution,
    formula,
    number,
    written,
)

from ..forms import keyed

EPSILONS = (0.1, 5)


def draw(rng):
    return {
        "low": int(rng.integers(10, 21)) * 1000,
        "high": int(rng.integers(10, 19)) * 10_000,
        "debt_cut": int(rng.integers(40, 61)),
        "count_share": float(rng.choice([0.15, 0.2, 0.25, 0.3, 0.35, 0.4])),
        "query_epsilon": float(rng.choice([0.5, 0.8, 1.2, 1.5, 2.5])),
    }


def flags_of(rng, rows):
    return rng.permutation(np.arange(rows) < rng.integers(1, rows))


def values_of(rng, rows, low, high):
    """Values on both sides of the bounds and inside them."""
    inside = rng.uniform(low, high, rows - 2)
    return rng.permutation([*inside, low - 2.0 * high, 7.0 * high]).round(1)


def count_calls(v, rng):
    return [call(flags_of(rng, rows), eps, RNG) for rows, eps in [(6, 0.1), (12, 5.0), (9, 0.6)]]


def mean_calls(v, rng):
    cases = [(4, 60, 100, 0.2), (8, 30, 50, 5.0), (5, 200, 320, 2.0)]
    return [call(values_of(rng, n, lo, hi), lo, hi, eps, RNG) for n, lo, hi, eps in cases]


def summary_calls(v, rng):
    cases = [(5, 60, 100, 0.4, 0.25), (8, 30, 50, 6.0, 0.7), (4, 200, 320, 3.0, 0.4)]
    return [
        call(flags_of(rng, n), values_of(rng, n, lo, hi), lo, hi, total, share, RNG)
        for n, lo, hi, total, share in cases
    ]


def count_law(flags, epsilon):
    return np.count_nonzero(flags), 1 / epsilon


def mean_law(values, low, high, epsilon):
    return clipped_mean(values.tolist(), low, high), (high - low) / (len(values) * epsilon)


def summary_law(flags, values, low, high, total, share):
    laws = count_law(flags, share * total), mean_law(values, low, high, (1 - share) * total)
    return tuple(map(np.array, zip(*laws, strict=True)))


def clipped_mean(values, low, high):
    """In plain Python, which is quicker on a few values and runs for every draw of a mistake."""
    return sum(min(max(value, low), high) for value in values) / len(values)


def mean_with(centre=clipped_mean, width=lambda low, high: high - low):
    def mechanism(values, low, high, epsilon, rng):
        scale = width(low, high) / (len(values) * epsilon)
        return centre(values.tolist(), low, high) + rng.laplace(0, scale)

    return mechanism


def noisy_count(flags, epsilon, rng):
    return rng.laplace(*count_law(flags, epsilon))


def summary_with(
    split=lambda total, share: (share * total, (1 - share) * total),
    private_count=noisy_count,
    private_mean=None,
):
    private_mean = private_mean or mean_with()

    def mechanism(flags, values, low, high, total, share, rng):
        first, second = split(total, share)
        return private_count(flags, first, rng), private_mean(values, low, high, second, rng)

    return mechanism


def inherited(part, slip):
    """A right split of the budget around a wrong mechanism, which has already lost marks."""
    return Mistake(
        lambda v: summary_with(**{part: slip.answer(v)}),
        name=slip.name,
        credit=0.75,
        once=True,
        feedback=f"The budget is split correctly. This repeats the slip in {part}: {slip.name}.",
    )


ADD_REMOVE = (
    "h/n is the sensitivity when a record is added or removed and n is a fixed public divisor. "
    "Here one record is replaced, so a value moves from l to h at most: (h - l)/n."
)

COUNT_MISTAKES = [
    Mistake(
        lambda v: lambda flags, epsilon, rng: np.count_nonzero(flags) + rng.laplace(0, epsilon),
        name="scale upside down",
        feedback="The scale is sensitivity / epsilon: a smaller epsilon means more "
        "privacy, and so more noise.",
    ),
    Mistake(
        lambda v: lambda flags, eps, rng: len(flags) + rng.laplace(0, 1 / eps),
        name="counts every row",
        credit=0.25,
        feedback="Count the flags that are True, not all of them.",
    ),
]

MEAN_MISTAKES = [
    Mistake(
        lambda v: mean_with(width=lambda low, high: high),
        name="add or remove",
        credit=0.5,
        once=True,
        feedback=ADD_REMOVE,
    ),
    Mistake(
        lambda v: mean_with(centre=lambda x, low, high: sum(x) / len(x)),
        name="no clipping",
        credit=0.25,
        feedback="Clip each value first. Without that, one large value moves the "
        "mean further than the noise can hide.",
    ),
    Mistake(
        lambda v: mean_with(centre=lambda x, low, high: clipped_mean([sum(x) / len(x)], low, high)),
        name="clipping the mean",
        credit=0.25,
        feedback="Clip each value, then average. Clipping the average still lets "
        "one person move it across the whole range.",
    ),
]


def rmse_part(name, sensitivity, share, **options):
    def errors(factor, share):
        return lambda v: {e: factor * sensitivity(v) / (share(v) * e) for e in EPSILONS}

    mistakes = [
        Mistake(
            errors(1, share),
            name="scale for RMSE",
            credit=0.5,
            feedback="This is the Laplace scale b. The RMSE is the square root of 2b squared.",
        ),
        Mistake(
            errors(math.sqrt(2), lambda v: 1),
            name="whole budget",
            credit=0.25,
            feedback="This gives the query the whole budget. It gets only its share.",
        ),
    ]
    return collection(name, tolerance=0.0051, form=keyed(*EPSILONS), mistakes=mistakes, **options)


question = Question(
    title="A privacy budget",
    uses=["linkage"],
    draw=draw,
    original={
        "low": 15_000,
        "high": 150_000,
        "debt_cut": 50,
        "count_share": 0.25,
        "query_epsilon": 1.5,
    },
    parts=[
        distribution(
            "private_count",
            calls=count_calls,
            law=lambda c, v: ("laplace", *count_law(*c.args[:-1])),
            points=2,
            example="abs(private_count(np.array([True, False, True]), 1e9, "
            "np.random.default_rng(0)) - 2) < 1e-3 and 1.6 < "
            "np.mean(np.abs(draws_of(private_count, np.array([False]), 0.5, times=600))) < 2.4",
            mistakes=COUNT_MISTAKES,
        ),
        formula(
            "mean_sensitivity",
            symbols={"l": (1, 10), "h": (20, 100), "n": (2, 1000)},
            points=1,
            mistakes=[
                Mistake(lambda v: "h / n", name="add or remove", credit=0.5, feedback=ADD_REMOVE),
                Mistake(
                    lambda v: "h - l",
                    name="the sum's sensitivity",
                    feedback="That is how far the sum can move. The mean divides the sum by n.",
                ),
            ],
        ),
        distribution(
            "private_mean",
            calls=mean_calls,
            law=lambda c, v: ("laplace", *mean_law(*c.args[:-1])),
            points=3,
            example="abs(private_mean(np.array([5.0, 30.0, 40.0, 90.0]), 20, 60, 1e9, "
            "np.random.default_rng(0)) - 37.5) < 1e-3 and "
            "7.5 < np.std(draws_of(private_mean, np.full(4, 30.0), 20, 60, 1.5, times=800)) < 11.5",
            follows=["mean_sensitivity"],
            mistakes=MEAN_MISTAKES,
        ),
        distribution(
            "private_summary",
            calls=summary_calls,
            law=lambda c, v: ("laplace", *summary_law(*c.args[:-1])),
            draws=1800,
            points=2,
            example="close(list(private_summary(np.array([True, False]), np.array([5.0, 30.0]), "
            "20, 60, 1e15, 0.5, np.random.default_rng(0))), [1, 25]) and np.allclose(np.std("
            "draws_of(private_summary, np.zeros(4, bool), np.full(4, 30.0), 20, 60, 2, 0.25), "
            "axis=0), [2.83, 9.43], rtol=0.15)",
            follows=["private_count", "private_mean"],
            mistakes=[
                Mistake(
                    lambda v: summary_with(lambda total, share: (total, total)),
                    name="the total for each",
                    feedback="Each query gets the whole budget here, so the pair spends twice "
                    "the total. Split it.",
                ),
                Mistake(
                    lambda v: summary_with(lambda t, share: ((1 - share) * t, share * t)),
                    name="shares swapped",
                    credit=0.5,
                    feedback="The total is right, but `share` is the count's part of it.",
                ),
                *(inherited("private_count", slip) for slip in COUNT_MISTAKES),
                *(inherited("private_mean", slip) for slip in MEAN_MISTAKES),
            ],
        ),
        number(
            "income_sensitivity",
            figures=4,
            rounded=0.75,
            follows=["mean_sensitivity", "private_mean"],
            valid=lambda x, v: x > 0,
            points=1,
            mistakes=[
                Mistake(
                    lambda v: v.high / len(v.people),
                    name="add or remove",
                    credit=0.5,
                    once=True,
                    feedback=ADD_REMOVE,
                )
            ],
        ),
        rmse_part("count_rmse", lambda v: 1, lambda v: v.count_share, points=2),
        rmse_part(
            "mean_rmse",
            lambda v: v.income_sensitivity,
            lambda v: 1 - v.count_share,
            points=2,
            follows=["income_sensitivity"],
        ),
        written(
            "budget_finding",
            rubric=[
                Rubric("Compares the errors at both totals with the size of the true answers", 1),
                Rubric("Says that repeats add up, and that averaging them removes the noise", 1),
            ],
        ),
    ],
    equivalent={
        "private_count: `np.sum(flags) + rng.laplace(0, 1 / epsilon)` "
        "-> `np.sum(flags) - rng.laplace(0, 1 / epsilon)`": ("Laplace noise is symmetric."),
        "private_mean: `np.clip(values, low, high).mean() + rng.laplace(0, sensitivity / epsil...` "
        "-> `np.clip(values, low, high).mean() - rng.laplace(0, sensitivity / epsil...`": (
            "Laplace noise is symmetric."
        ),
    },
)
