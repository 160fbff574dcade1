from grader import Mistake, Question, Rubric, choices, collection, number, written

from ..forms import keyed

OUTPUTS = ["extract", "statistics", "dp scorer", "regularised scorer"]
TRAINING_EPSILON = 4


def changed(card, **fields):
    return lambda v: {**v[card], **{name: value(v) for name, value in fields.items()}}


question = Question(
    title="The model card",
    uses=["linkage", "diversity", "query-budget", "dp-sgd", "shadow-attack"],
    parts=[
        collection(
            "card_data",
            ignore_case=True,
            absolute=0.00051,
            points=1,
            form=keyed("unique_share", "named_from_roll", "l", "t", source=("real", "synthetic")),
            follows=["unique_on_birth", "voters_linked", "bank_l", "bank_t"],
        ),
        collection(
            "card_training",
            ignore_case=True,
            absolute=1e-9,
            points=1,
            form=keyed(
                "epsilon", "delta", "noise_multiplier", neighbours=("replace", "add or remove")
            ),
            follows=["noise_multipliers"],
            mistakes=[
                Mistake(
                    changed("card_training", neighbours=lambda v: "replace"),
                    name="the other convention",
                    credit=0.5,
                    feedback="The statistics replaced a record, but the accountant for DP-SGD "
                    "adds or removes one. An epsilon means little without its convention.",
                )
            ],
        ),
        collection(
            "card_results",
            absolute=0.0051,
            points=1,
            form=keyed("points_lost", "undefended_accuracy", "dp_advantage"),
            follows=["accuracy_lost", "memorising_attack", "defended_attack"],
            mistakes=[
                Mistake(
                    changed("card_results", dp_advantage=lambda v: v.defended_attack["dp"]),
                    name="accuracy for advantage",
                    credit=0.5,
                    feedback="dp_advantage is an advantage, 2 * accuracy - 1, not an accuracy.",
                )
            ],
        ),
        choices(
            "guaranteed_outputs",
            among=OUTPUTS,
            points=1,
            mistakes=[
                Mistake(
                    lambda v: OUTPUTS[1:],
                    name="a failed attack as a guarantee",
                    feedback="The regularised scorer resisted one attack. That is evidence, "
                    "and it bounds no other attack.",
                ),
                Mistake(
                    lambda v: OUTPUTS[:3],
                    name="k-anonymity as a guarantee",
                    feedback="k-anonymity depends on what the attacker knows, as the "
                    "intersection attack showed. The extract has no epsilon.",
                ),
            ],
        ),
        number(
            "combined_epsilon",
            points=2,
            mistakes=[
                Mistake(
                    lambda v: TRAINING_EPSILON + v.query_epsilon,
                    name="conventions mixed",
                    credit=0.5,
                    feedback="The two epsilons have different conventions. A replacement is a "
                    "removal and an addition, so the training's epsilon counts twice.",
                ),
                Mistake(
                    lambda v: 2 * (TRAINING_EPSILON + v.query_epsilon),
                    name="both doubled",
                    credit=0.5,
                    feedback="The statistics' epsilon is already for replacing a record.",
                ),
            ],
        ),
        written(
            "recommendation",
            rubric=[
                Rubric("Decides on the raw table and the extract, citing own figures", 1),
                Rubric("Chooses a scorer, weighing its attack accuracy against its cost", 1),
                Rubric("States the guarantee with epsilon, delta or convention, and a budget", 1),
                Rubric("Names a limit of the audit, such as synthetic data or a single attack", 1),
            ],
        ),
    ],
)
