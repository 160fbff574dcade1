import math
from typing import Any

from numpy.random import Generator

from grader import Mistake, Question, Rubric, call, function, written

from ..conventions import RIGHT, SHARE, Menu, Option, between, letters, numeric

post_processing = Menu(
    "post_processing",
    Option(
        "Yes. Rounding is post-processing, and the result of post-processing is DP.",
        "The rule keeps a guarantee that a release already has. This release had none.",
    ),
    Option("No. The rule preserves a guarantee, and cannot repair a release that had none.", RIGHT),
    Option(
        "Yes, provided that the rounding is coarse enough to defeat the known attack.",
        "Anyone who saved the first release still has it, whatever is published later.",
    ),
)
MENUS = [post_processing]


def draw(rng: Generator) -> dict[str, Any]:
    return {"attack_accuracy": between(rng, 0.57, 0.94, 0.001), **letters(MENUS, rng)}


question = Question(
    title="Membership inference",
    draw=draw,
    original={"attack_accuracy": 0.73, **letters(MENUS)},
    parts=[
        numeric(
            "advantage",
            points=2,
            form=SHARE,
            valid=lambda advantage, v: advantage > -1 and advantage not in (0, 1),
            mistakes=[
                Mistake(
                    lambda v: v.attack_accuracy - 0.5,
                    credit=0.25,
                    name="accuracy - 1/2",
                    feedback="That is the gain in accuracy over guessing. Advantage is TPR - FPR, "
                    "which reaches 1 for a perfect attack.",
                ),
                Mistake(
                    lambda v: v.attack_accuracy,
                    name="the accuracy itself",
                    feedback="That is the accuracy. Guessing is right half the time, and has an "
                    "advantage of 0.",
                ),
            ],
        ),
        function(
            "advantage_bound",
            calls=lambda v, rng: [call(e) for e in (0.0, between(rng, 0.1, 0.6, 0.01), 1.5, 4.0)],
            absolute=1e-12,
            example="close(advantage_bound(math.log(21 / 20)), 1 / 20) and advantage_bound(3) > 1",
            mistakes=[
                Mistake(
                    lambda v: math.exp,
                    name="the ratio",
                    feedback="That bounds the ratio TPR / FPR. Advantage is their difference.",
                ),
                Mistake(
                    lambda v: lambda epsilon: min(1, math.expm1(epsilon)),
                    credit=0.5,
                    name="capped at 1",
                    feedback="True, but the task asks for the bound as it is, even above 1.",
                ),
            ],
        ),
        numeric(
            "vacuous_epsilon",
            follows=["advantage_bound"],
            mistakes=[
                Mistake(
                    lambda v: math.log(1.5),
                    name="a largest advantage of 1/2",
                    feedback="A perfect attack has TPR = 1 and FPR = 0. What is its advantage?",
                )
            ],
        ),
        numeric(
            "ruled_out_epsilon",
            follows=["advantage_bound", "advantage"],
            mistakes=[
                Mistake(
                    lambda v: math.log(1 + v.attack_accuracy),
                    name="accuracy in the bound",
                    feedback="The bound is on the advantage, not on the accuracy.",
                ),
                Mistake(
                    lambda v: math.log10(1 + v.advantage),
                    credit=0.5,
                    name="logarithm to base 10",
                    feedback="Use the natural logarithm, math.log.",
                ),
            ],
        ),
        post_processing.part(),
        written(
            "attack_argument",
            rubric=[
                Rubric("Treats the attack as post-processing, so its guess is epsilon-DP too", 1),
                Rubric("Applies the definition to the guess 'member' to bound TPR - FPR", 1),
                Rubric(
                    "Says what the measured attack shows (a lower limit on epsilon), and that a "
                    "failed attack would not prove privacy",
                    1,
                ),
            ],
        ),
    ],
)
