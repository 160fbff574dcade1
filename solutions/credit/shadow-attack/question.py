import numpy as np

from grader import Mistake, Question, Rubric, call, choices, collection, function, number, written

from ..applicants import features, frozen_stream
from ..forms import SHARE, keyed
from ..private_training import train_privately

GROUP_ROWS = 1_000
GROUPS = ["members", "outsiders", "shadow_in", "shadow_out"]
DEFENCES = ["regularised", "dp", "rounded", "labels"]


def draw(rng, v):
    """The defended target and its shadow are trained here, so that a student's slip in DP-SGD
    costs nothing in this question."""
    state, people = frozen_stream(rng), v.people.head(len(GROUPS) * GROUP_ROWS)
    inputs = np.split(np.column_stack([np.ones(len(people)), features(people)]), len(GROUPS))
    labels = np.split(people["default"].to_numpy(), len(GROUPS))
    target, shadow = (train_privately(inputs[i], labels[i], state).round(3) for i in (0, 2))
    return {"dp_target": target.tolist(), "dp_shadow": shadow.tolist()}


def feature_calls(v, rng):
    return [
        call(rng.uniform(size=6).round(3), np.array([1, 0, 0, 1, 1, 0])),
        call(np.array([1.0, 1.0, 0.0, 0.0]), np.array([0, 1, 1, 0])),
    ]


def features_of(confidence):
    return np.column_stack([np.ones(len(confidence)), confidence, -np.log(1.001 - confidence)])


def attack_calls(v, rng):
    """The shadow differs from the target, so that it matters which of them the attack learns."""

    def one(rows, *confidences):
        labels = {group: rng.integers(0, 2, rows) for group in GROUPS}
        scores = {}
        for group, (low, high) in zip(GROUPS, confidences, strict=True):
            confidence = rng.uniform(low, high, rows).round(3)
            scores[group] = np.where(labels[group] == 1, confidence, 1 - confidence)
        return call(scores, labels)

    return [
        one(60, (0.6, 1), (0.1, 0.9), (0.9, 1), (0.3, 0.95)),
        one(40, (0.85, 1), (0.5, 0.9), (0.5, 0.9), (0, 0.6)),
        one(50, (0.7, 1), (0.2, 0.8), (0.1, 0.6), (0.5, 1)),
    ]


def attack_with(
    learn=GROUPS[2:],
    test=GROUPS[:2],
    score=lambda hits, passes: (hits + passes) / 2,
    featuriser=lambda v: v.attack_features,
):
    """`attack_accuracy`, with other groups to learn from or to test on, score, or features."""

    def build(v):
        attack_features = featuriser(v)

        def attack_accuracy(scores, labels):
            rows = {group: attack_features(scores[group], labels[group]) for group in GROUPS}
            is_in = np.repeat([1, 0], [len(rows[group]) for group in learn])
            w = v.fit_logistic(np.vstack([rows[group] for group in learn]), is_in)
            return score(np.mean(rows[test[0]] @ w > 0), np.mean(rows[test[1]] @ w <= 0))

        return attack_accuracy

    return build


def inherited(slip):
    """A right attack on a wrong `attack_features`, which has already lost marks."""
    return Mistake(
        attack_with(featuriser=slip.answer),
        name=slip.name,
        credit=0.75,
        once=True,
        feedback=f"The attack is right. It repeats the slip in attack_features: {slip.name}.",
    )


FEATURE_MISTAKES = [
    Mistake(
        lambda v: lambda scores, labels: features_of(scores),
        name="the raw score",
        credit=0.25,
        feedback="The score is the confidence in default. For a person who repaid, "
        "the confidence in the true label is 1 minus the score.",
    ),
    Mistake(
        lambda v: lambda scores, labels: features_of(np.maximum(scores, 1 - scores)),
        name="confidence in the prediction",
        credit=0.25,
        feedback="Use the confidence in the true label. A model that is sure and "
        "wrong about someone was probably not trained on them.",
    ),
]


def an_accuracy(x, v):
    return 0 < x < 1


question = Question(
    title="A shadow-model attack",
    uses=["linkage"],
    draw=draw,
    parts=[
        function(
            "attack_features",
            calls=feature_calls,
            absolute=1e-9,
            points=2,
            example="np.allclose(attack_features(np.array([0.2, 0.2]), np.array([0, 1])), "
            "[[1, 0.8, 1.6045], [1, 0.2, 0.2219]], atol=1e-4)",
            mistakes=FEATURE_MISTAKES,
        ),
        function(
            "attack_accuracy",
            calls=attack_calls,
            points=4,
            example="close(attack_accuracy(EXAMPLE_SCORES, EXAMPLE_LABELS), 0.875) and close("
            "attack_accuracy(dict(EXAMPLE_SCORES, shadow_in=np.full(4, 0.6), "
            "shadow_out=np.ones(4)), EXAMPLE_LABELS), 0.125)",
            follows=["attack_features"],
            mistakes=[
                Mistake(
                    attack_with(learn=GROUPS[:2]),
                    name="trained on the target",
                    credit=0.25,
                    feedback="This learns from the target's own members, which are the secret. "
                    "A real attacker can learn only from the shadow groups.",
                ),
                Mistake(
                    attack_with(test=GROUPS[2:]),
                    name="scored on the shadow",
                    credit=0.25,
                    feedback="This scores the attack on the groups that it learnt from. Score "
                    "it on the target's members and outsiders.",
                ),
                Mistake(
                    attack_with(score=lambda hits, passes: hits),
                    name="members only",
                    credit=0.5,
                    feedback="This scores the members alone, where always guessing 'member' is "
                    "perfect. Count the outsiders too.",
                ),
                *map(inherited, FEATURE_MISTAKES),
            ],
        ),
        number(
            "memorising_attack",
            absolute=0.0011,
            valid=an_accuracy,
            form=SHARE,
            points=1,
            follows=["attack_accuracy"],
        ),
        number(
            "attack_advantage",
            absolute=0.0022,
            points=1,
            follows=["memorising_attack"],
            mistakes=[
                Mistake(
                    lambda v: v.memorising_attack - 0.5,
                    name="not doubled",
                    credit=0.5,
                    feedback="This runs from 0 to 0.5. The advantage is 2 * accuracy - 1.",
                )
            ],
        ),
        number("ruled_out_below", absolute=0.011, points=1, follows=["memorising_attack"]),
        collection(
            "defended_attack",
            ignore_case=True,
            absolute=0.0011,
            points=3,
            form=keyed(*DEFENCES, shares=True),
            follows=["attack_accuracy"],
        ),
        choices("defences_that_work", among=DEFENCES, points=1, follows=["defended_attack"]),
        written(
            "attack_finding",
            rubric=[
                Rubric("Explains the leak from labels alone by the train-test accuracy gap", 1),
                Rubric("Separates one failed attack from DP's bound on every attack", 1),
            ],
        ),
    ],
    equivalent={
        "defended_scores: `p > 0.5` -> `p >= 0.5`": "No score is exactly 0.5.",
        "defended_scores: `p > 0.5` -> `p <= 0.5`": (
            "The attack learns from the shadow that the labels are flipped."
        ),
        "defences_that_work: `a <= 0.56` -> `a < 0.56`": "No attack scores exactly 0.56.",
    },
)
