import math
from itertools import combinations

import numpy as np

from grader import (
    RNG,
    Mistake,
    Question,
    Rubric,
    call,
    collection,
    distribution,
    function,
    number,
    written,
)

from ..forms import keyed
from ..private_training import ORDERS, clipped, gradients_of

BATCH_ROWS = 3
EPSILONS = (0.1, 0.25, 1, 4)


def draw(rng):
    return {
        "sampling_rate": float(rng.choice([0.07, 0.08, 0.09, 0.1])),
        "steps": int(rng.integers(12, 19)) * 10,
        "clip_norm": float(rng.choice([1.5, 2.0, 2.5])),
    }


def gradient_calls(v, rng):
    return [
        call(rng.normal(size=d), rng.normal(size=(n, d)), np.arange(n) % 2)
        for n, d in [(5, 3), (4, 4), (1, 2)]
    ]


def private_gradient_calls(v, rng):
    lengths = np.array([[0.1], [6], [0.3], [3], [9]])
    with_zero = np.vstack([rng.normal(size=(3, 2)) * 2, np.zeros(2)])
    return [
        call(rng.normal(size=(5, 3)) * lengths, 2.5, 1.3, 8, rng.normal(size=3)),
        call(with_zero, 0.5, 4.0, 2.5, rng.normal(size=2)),
        call(np.zeros((0, 3)), 3.0, 0.7, 4, rng.normal(size=3)),
    ]


def training_calls(v, rng):
    def one(rows, width, *settings):
        X, y = rng.normal(size=(rows, width)) * 2, rng.integers(0, 2, rows)
        sizes = [3, 6, 2, 5, 4]
        plan = [(np.sort(rng.permutation(rows)[:n]), rng.normal(size=width)) for n in sizes]
        return call(X, y, plan, *settings)

    return [one(12, 3, 1.5, 0.8, 4.0, 0.5), one(9, 2, 0.4, 2.0, 3.6, 1.2)]


def batch_text(rows):
    return f"the rows [{', '.join(f'{row:g}' for row in sorted(rows))}]"


def batch_label(batch, call, v):
    """The batch in the words that feedback shows. A mask of the rows is as good."""
    batch = np.asarray(batch)
    rows = np.flatnonzero(batch) if batch.dtype == bool else batch
    return batch_text(rows.tolist())


def batch_law(call, v):
    q = call.args[1]
    return {
        batch_text(rows): q**size * (1 - q) ** (BATCH_ROWS - size)
        for size in range(BATCH_ROWS + 1)
        for rows in combinations(range(BATCH_ROWS), size)
    }


def rdp_calls(v, rng):
    def q():
        return round(rng.uniform(0.01, 0.2), 3)

    return [call(q(), 1.1, 2), call(q(), 2.0, 9), call(q(), 12.0, 63), call(q(), 0.8, 256)]


def spent_calls(v, rng):
    def steps():
        return int(rng.integers(100, 900))

    return [call(0.02, 1.1, steps(), 1e-6), call(0.1, 25.0, steps(), 1e-5)]


def gradient_with(total=None, spread=lambda clip, sigma: clip * sigma, divisor=None):
    """`private_gradient`, with one of its three pieces changed."""

    def private_gradient(gradients, clip, sigma, batch_size, noise):
        summed = total(gradients, clip) if total else clipped(gradients, clip).sum(axis=0)
        return (summed + spread(clip, sigma) * noise) / (
            divisor(gradients) if divisor else batch_size
        )

    return private_gradient


def classic_epsilon(v):
    return lambda q, sigma, steps, delta: min(
        steps * v.rdp_step(q, sigma, a) - math.log(delta) / (a - 1) for a in ORDERS
    )


def training_with(private_gradient, direction=-1):
    def dp_sgd(X, y, plan, clip, sigma, batch_size, rate):
        w = np.zeros(X.shape[1])
        for rows, noise in plan:
            gradients = gradients_of(w, X[rows], y[rows])
            w += direction * rate * private_gradient(gradients, clip, sigma, batch_size, noise)
        return w

    return dp_sgd


def inherited(slip):
    """A right training loop around a wrong `private_gradient`, which has already lost marks."""
    return Mistake(
        lambda v: training_with(slip.answer(v)),
        name=slip.name,
        credit=0.75,
        once=True,
        feedback=f"The loop is right. It repeats the slip in private_gradient: {slip.name}.",
    )


GRADIENT_MISTAKES = [
    Mistake(
        lambda v: gradient_with(
            total=lambda g, clip: clipped(g.sum(axis=0, keepdims=True), clip)[0]
        ),
        name="clipping the batch's gradient",
        credit=0.25,
        feedback="This clips the batch's gradient. One applicant can still decide "
        "its whole direction: clip each row, and then add the rows.",
    ),
    Mistake(
        lambda v: gradient_with(spread=lambda clip, sigma: sigma),
        name="noise not scaled by the clip norm",
        credit=0.5,
        feedback="The noise's standard deviation is sigma times the clip norm, "
        "because the clip norm is the sensitivity that it has to hide.",
    ),
    Mistake(
        lambda v: gradient_with(total=lambda g, clip: g.clip(-clip, clip).sum(axis=0)),
        name="clipping each coordinate",
        credit=0.25,
        feedback="Clipping each coordinate does not bound a row's length by the "
        "clip norm. Scale the whole row down.",
    ),
    Mistake(
        lambda v: gradient_with(divisor=lambda g: max(len(g), 1)),
        name="dividing by the actual size",
        credit=0.5,
        feedback="Divide by batch_size, the expected size. The actual size depends "
        "on who is in the data, and no noise protects it.",
    ),
]

question = Question(
    title="Training with DP-SGD",
    uses=["linkage"],
    draw=draw,
    original={"sampling_rate": 0.08, "steps": 150, "clip_norm": 2.0},
    parts=[
        distribution(
            "poisson_batch",
            calls=lambda v, rng: [call(BATCH_ROWS, q, RNG) for q in (0.2, 0.45, 0.8)],
            statistic=batch_label,
            law=batch_law,
            draws=2400,
            points=1,
            example="0.37 < np.mean([len(rows) == 1 for rows in "
            "draws_of(poisson_batch, 4, 0.25)]) < 0.47",
            mistakes=[
                Mistake(
                    lambda v: lambda n, q, rng: rng.choice(n, round(q * n), replace=False),
                    name="fixed size",
                    feedback="These batches have a fixed size. The accountant assumes that each "
                    "row joins by its own coin toss, so the size has to vary.",
                )
            ],
        ),
        function(
            "sample_gradients",
            calls=gradient_calls,
            points=1,
            example="close(sample_gradients(np.zeros(2), np.array([[1.0, 4.0], [1.0, -2.0]]), "
            "np.array([1, 0])).tolist(), [[-0.5, -2], [0.5, -1]])",
            mistakes=[
                Mistake(
                    lambda v: lambda w, X, y: -gradients_of(w, X, y),
                    name="sign reversed",
                    credit=0.5,
                    feedback="The sign is reversed: the factor is the score minus the label.",
                )
            ],
        ),
        function(
            "private_gradient",
            calls=private_gradient_calls,
            tolerance=1e-4,
            absolute=1e-5,
            points=4,
            example="close(list(private_gradient(np.array([[3.0, 4.0], [0.6, -0.8]]), 2, 1.5, 4, "
            "np.array([1.0, -1.0]))), [1.2, -0.55])",
            mistakes=GRADIENT_MISTAKES,
        ),
        function(
            "dp_sgd",
            calls=training_calls,
            tolerance=1e-4,
            absolute=1e-5,
            points=2,
            example="close(list(dp_sgd(np.array([[6.0, 8.0], [1.2, -1.6]]), np.array([0, 0]), "
            "[(np.array([0, 1]), np.array([1.0, -1.0]))], 2, 1.5, 4, 0.5)), [-0.6, 0.275])",
            follows=["sample_gradients", "private_gradient"],
            mistakes=[
                Mistake(
                    lambda v: training_with(gradient_with(), direction=1),
                    name="stepping uphill",
                    credit=0.25,
                    feedback="Subtract the step. The gradient points towards a larger loss.",
                ),
                *map(inherited, GRADIENT_MISTAKES),
            ],
        ),
        function(
            "rdp_step",
            calls=rdp_calls,
            tolerance=1e-5,
            points=3,
            example="abs(rdp_step(0.1, 1.0, 2) - 0.017037) < 1e-6"
            " and abs(rdp_step(0.1, 1.0, 128) - 61.679) < 1e-3",
            mistakes=[
                Mistake(
                    lambda v: lambda q, sigma, alpha: alpha / (2 * sigma**2),
                    name="no sampling",
                    feedback="This is the cost when every row is in every batch. Sampling "
                    "makes it far smaller: use the sum in the text.",
                ),
                Mistake(
                    lambda v: lambda q, sigma, a: (a - 1) * v.rdp_step(q, sigma, a),
                    name="not divided by alpha - 1",
                    credit=0.5,
                    feedback="The logarithm is right. Divide it by alpha - 1.",
                ),
            ],
        ),
        function(
            "epsilon_spent",
            calls=spent_calls,
            tolerance=1e-5,
            points=3,
            example="abs(epsilon_spent(0.1, 1.0, 100, 1e-5) - 7.973) < 1e-3",
            follows=["rdp_step"],
            mistakes=[
                Mistake(
                    classic_epsilon,
                    name="the classic conversion",
                    credit=0.5,
                    feedback="This is the classic conversion. It is a valid bound, but a looser "
                    "one than that in the text, which today's libraries use.",
                ),
                Mistake(
                    lambda v: lambda q, sigma, steps, delta: v.epsilon_spent(q, sigma, 1, delta),
                    name="one step only",
                    feedback="This accounts for one step. Multiply the RDP by the steps.",
                ),
                Mistake(
                    lambda v: lambda q, sigma, t, delta: t * v.epsilon_spent(q, sigma, 1, delta),
                    name="converting before composing",
                    credit=0.25,
                    feedback="Add up the steps in RDP and convert once, at the end. Converting "
                    "each step first throws away what RDP gains.",
                ),
            ],
        ),
        collection(
            "noise_multipliers",
            absolute=0.001,
            points=1,
            form=keyed(*EPSILONS),
            follows=["epsilon_spent"],
        ),
        collection(
            "private_accuracy",
            absolute=0.00025,
            points=2,
            form=keyed(*EPSILONS, shares=True),
            follows=["dp_sgd", "noise_multipliers"],
        ),
        number(
            "accuracy_lost",
            absolute=0.011,
            points=1,
            follows=["noise_multipliers", "private_accuracy"],
            mistakes=[
                Mistake(
                    lambda v: v.accuracy_lost / 100,
                    name="a share, not points",
                    credit=0.5,
                    applies=lambda v: abs(v.accuracy_lost) > 0.03,
                    feedback="Give percentage points: multiply the difference by 100.",
                )
            ],
        ),
        written(
            "training_finding",
            rubric=[
                Rubric("Describes the student's own accuracies as epsilon falls", 1),
                Rubric("Explains that more rows shrink the noise relative to the gradient", 1),
            ],
        ),
    ],
    equivalent={
        "poisson_batch: `rng.random(n) < q` -> `rng.random(n) <= q`": "A tie has probability 0.",
        "rdp_step: `alpha + 1` -> `alpha + 2`": "The extra term's binomial coefficient is 0.",
        "accuracy_lost: `100 * (plain_accuracy - private_accuracy[4])` "
        "-> `101 * (plain_accuracy - private_accuracy[4])`": (
            "The loss is under a point, so 1% of it is within the precision asked."
        ),
    },
)
