import math
from collections import Counter
from fractions import Fraction
from numbers import Real
from typing import Any

from numpy.random import Generator

from grader import Form, Mistake, Question, Variant, call, function, witness

from ..conventions import RIGHT, TOLERANCE, Menu, Option, between, letters

KEYS = ("first", "second", "outputs", "p_first", "p_second")
HALF = 0.5

exact_query = Menu(
    "exact_query",
    Option(
        "For any ε that is at least its sensitivity.",
        "Sensitivity says how much noise is needed. With none, what are the two probabilities?",
    ),
    Option("For none.", RIGHT),
    Option(
        "For a small ε, provided that the dataset is large.",
        "However large the data, some pair of neighbours has different answers.",
    ),
)
constant_query = Menu(
    "constant_query",
    Option(
        "There is none, because it is not random.",
        "Compare the probability of any set of outputs on two neighbours. Do they ever differ?",
    ),
    Option(
        "ε = 1.",
        "The ratio of the two probabilities is e to the power epsilon, not epsilon itself.",
    ),
    Option("ε = 0.", RIGHT),
)
population_facts = Menu(
    "population_facts",
    Option(
        "No. The study would have found the same without Sam, and facts about a population stay"
        " learnable.",
        RIGHT,
    ),
    Option(
        "Yes. DP promises that nothing new can be inferred about anyone who takes part.",
        "The promise compares the study with and without one record. Would the finding have "
        "changed?",
    ),
    Option(
        "Yes. With enough noise for DP, the study could not have found the link.",
        "A pattern across many people survives noise that is made to hide one of them.",
    ),
)
MENUS = [exact_query, constant_query, population_facts]


def draw(rng: Generator) -> dict[str, Any]:
    lowest = between(rng, 1000, 98000, 100)
    return {"lowest_record": lowest, "highest_record": lowest + 99, **letters(MENUS, rng)}


def probability_calls(v: Variant, rng: Generator) -> list[Any]:
    a, b, c, d, absent = (rng.permutation(50)[:5] + 1).tolist()
    return [
        call([a, b, c, d], {b}),
        call([a, b, a, c, a], {a, c}),
        call([a, b, c], {c, absent}),
        call([a, b], {absent}),
        call([d], {d}),
        call([a, b], set()),
    ]


def items(value: Any) -> list[Any]:
    return [value] if isinstance(value, Real) else list(value)


def probability(value: Any) -> float:
    if not isinstance(value, str):
        return float(value)
    # With an exponent, a few characters could make a fraction of any size.
    return float(Fraction(value) if "/" in value else value)


def counterexample_form(v: Variant) -> Form:
    return Form(
        f"a dictionary in which first and second are lists of whole numbers from {v.lowest_record} "
        f"to {v.highest_record}, outputs is a set, and p_first and p_second are from 0 to 1",
        f"all(len(x[key]) and all(record in range({v.lowest_record}, {v.highest_record + 1}) "
        "for record in x[key]) for key in ('first', 'second'))"
        " and all(isinstance(each, numbers.Real) for each in x['outputs'])"
        " and 0 <= x['p_first'] <= 1 and 0 <= x['p_second'] <= 1",
    )


def check_counterexample(answer: Any, v: Variant) -> Any:
    first, second, outputs = (items(answer[key]) for key in KEYS[:3])
    if not first or not second:
        return "Each dataset needs at least one record, or there is nothing to return."
    outside = f"Records must be whole numbers from {v.lowest_record} to {v.highest_record}."
    if not all(isinstance(record, Real) for record in first + second):
        return outside
    removed, added = Counter(first) - Counter(second), Counter(second) - Counter(first)
    replaced = removed.total() == added.total() == 1
    if removed.total() + added.total() != 1 and not replaced:
        return "These are not neighbours: one must be the other with exactly one record added."
    actual = [sum(record in outputs for record in data) / len(data) for data in (first, second)]
    if (actual[0] == 0) == (actual[1] == 0):
        return (
            "For this pair and these outputs the inequality holds once epsilon is large enough. "
            "Find outputs for which no factor would be large enough."
        )
    stated = [probability(answer[key]) for key in KEYS[3:]]
    right = all(math.isclose(a, b, rel_tol=TOLERANCE) for a, b in zip(stated, actual, strict=True))
    if replaced:
        why = "This pair replaces a record. Here a neighbour adds or removes one."
        return (HALF, why) if right else why
    if any(record not in range(v.lowest_record, v.highest_record + 1) for record in first + second):
        return (
            (HALF, f"The argument works, but not on these records. {outside}") if right else outside
        )
    return right or (HALF, "The pair and the outputs work, but a probability is wrong.")


question = Question(
    title="Returning a random record",
    draw=draw,
    original={"lowest_record": 1, "highest_record": 100, **letters(MENUS)},
    parts=[
        function(
            "output_probability",
            calls=probability_calls,
            absolute=1e-12,
            example="close(output_probability([7, 7, 8, 9, 9], {7, 8}), 3 / 5)",
            mistakes=[
                Mistake(
                    lambda v: lambda data, outputs: len(outputs & set(data)) / len(set(data)),
                    name="ignores repeats",
                    feedback="A value that several records share is that much more likely.",
                )
            ],
        ),
        witness(
            "counterexample",
            points=3,
            check=check_counterexample,
            partial_credits=[HALF],
            looks_like=f"a dictionary with the keys {', '.join(KEYS)}",
            form=counterexample_form,
            follows=["output_probability"],
        ),
        exact_query.part(),
        constant_query.part(),
        population_facts.part(),
    ],
)
