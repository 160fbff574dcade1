import math
from typing import Any

from numpy.random import Generator

from grader import Mistake, Question, Rubric, Variant, call, function, written

from ..conventions import RIGHT, Menu, Option, between, letters, numeric

dp_definition = Menu(
    "dp_definition",
    Option(
        "For some neighbours D and D' and every S: Pr[M(D) ∈ S] ≤ e^ε × Pr[M(D') ∈ S].",
        "One well-behaved pair protects nobody else. The promise is to everyone, in any dataset.",
    ),
    Option(
        "For all neighbours D and D' and some S: Pr[M(D) ∈ S] ≤ e^ε × Pr[M(D') ∈ S].",
        "Every mechanism passes for the set of all outputs. The attacker chooses what to look for.",
    ),
    Option(
        "For all neighbours D and D' and every S: Pr[M(D) ∈ S] ≤ e^ε + Pr[M(D') ∈ S].",
        "The bound multiplies. An added term would let an impossible output become possible.",
    ),
    Option("For all neighbours D and D' and every S: Pr[M(D) ∈ S] ≤ e^ε × Pr[M(D') ∈ S].", RIGHT),
)
probability_source = Menu(
    "probability_source",
    Option(
        "The sampling of the dataset from a population, so the data must be typical.",
        "The two datasets in the definition are fixed. Nothing is assumed about where they came"
        " from.",
    ),
    Option("The mechanism's own random draws alone, so its code may be public.", RIGHT),
    Option(
        "The attacker's doubt about how the mechanism works, so its code must be secret.",
        "The definition never mentions the attacker, or what they know about the mechanism.",
    ),
)
epsilon_meaning = Menu(
    "epsilon_meaning",
    Option(
        "The probability that your record is revealed.",
        "A probability cannot exceed 1, and epsilon can.",
    ),
    Option(
        "The percentage of records that go unprotected.",
        "The guarantee is the same for every record. None is given up.",
    ),
    Option(
        "A price, paid in privacy for accuracy: it limits the evidence that an output gives "
        "about you.",
        RIGHT,
    ),
)
still_forbidden = Menu(
    "still_forbidden",
    Option(
        "An output that is possible with your record and has probability exactly 0 without it.",
        RIGHT,
    ),
    Option(
        "An output that is a billion times as likely with your record as without it.",
        "Work out that ratio, and compare it with your ratio_bound.",
    ),
    Option(
        "Nothing: every mechanism meets so large an ε.",
        "Put a probability of 0 on the right-hand side of the inequality.",
    ),
)
MENUS = [dp_definition, probability_source, epsilon_meaning, still_forbidden]


def draw(rng: Generator) -> dict[str, Any]:
    epsilon = between(rng, 25, 75, 0.1)
    # Small enough that the bound stays below 1, where the cap would hide the arithmetic.
    power = math.ceil(epsilon / math.log(10)) + 1
    rare = float(f"{between(rng, 2, 9)}e-{power}")
    return {"large_epsilon": epsilon, "rare_probability": rare, **letters(MENUS, rng)}


def probability_calls(v: Variant, rng: Generator) -> list[Any]:
    small = between(rng, 0.01, 0.09, 0.01)
    return [call(small, 0.3), call(small, 2.0), call(0.4, 3.0), call(0.0, 12.0), call(1e-9, 15.0)]


def wrong_base(base: int) -> Mistake:
    return Mistake(
        lambda v: float(base) ** v.large_epsilon,
        name=f"{base} ** epsilon",
        feedback=f"The base is e, not {base}. Use math.exp.",
    )


question = Question(
    title="A large ε",
    draw=draw,
    original={"large_epsilon": 50, "rare_probability": 2e-23, **letters(MENUS)},
    parts=[
        dp_definition.part(),
        probability_source.part(),
        epsilon_meaning.part(),
        numeric(
            "ratio_bound",
            points=2,
            valid=lambda ratio, v: ratio > 1,
            mistakes=[
                Mistake(
                    lambda v: v.large_epsilon,
                    name="epsilon itself",
                    feedback="Epsilon is the logarithm of the ratio, not the ratio.",
                ),
                Mistake(
                    lambda v: 1 + v.large_epsilon,
                    name="1 + epsilon",
                    feedback="1 + epsilon is close to the ratio only when epsilon is near 0.",
                ),
                wrong_base(2),
                wrong_base(10),
            ],
        ),
        function(
            "max_probability",
            calls=probability_calls,
            example="close(max_probability(1 / 50, math.log(3)), 3 / 50) and "
            "max_probability(0.4, math.log(3)) <= 1",
            mistakes=[
                Mistake(
                    lambda v: lambda probability, epsilon: probability * math.exp(epsilon),
                    credit=0.5,
                    name="no cap",
                    feedback="This can return more than 1, which no probability can be.",
                )
            ],
        ),
        numeric("rare_bound", follows=["max_probability", "ratio_bound"]),
        still_forbidden.part(),
        written(
            "epsilon_reading",
            rubric=[
                Rubric("Reads the guarantee as a bound on a ratio, and says how vast it is", 1),
                Rubric("Shows what that allows: one output can all but reveal a record", 1),
                Rubric(
                    "Concludes that the claim alone assures almost nothing, without saying that "
                    "it proves a leak or that epsilon is a probability",
                    1,
                ),
            ],
        ),
    ],
    equivalent={
        "rare_bound: `min(1, ratio_bound * rare_probability)` -> "
        "`min(2, ratio_bound * rare_probability)`": "The product is below 1 in every variant. The "
        "cap is there for following through from a ratio that is too large.",
    },
)
