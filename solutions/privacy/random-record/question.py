import math
from collections import Counter
from numbers import Real
from typing import Any

from numpy.random import Generator

from grader import Mistake, Question, Variant, call, function, witness

from ..conventions import RIGHT, TOLERANCE, Menu, between, letters

KEYS = ("first", "second", "outputs", "p_first", "p_second")
HALF = 0.5

exact_query = Menu(
    "exact_query",
    "Sensitivity says how much noise is needed. With none, what are the two probabilities?",
    RIGHT,
    "However large the data, some pair of neighbours has different answers.",
)
constant_query = Menu(
    "constant_query",
    "Compare the probability of any set of outputs on two neighbours. Do they ever differ?",
    "The ratio of the two probabilities is e to the power epsilon, not epsilon itself.",
    RIGHT,
)
population_facts = Menu(
    "population_facts",
    RIGHT,
    "The promise compares the study with and without one record. Would the finding have changed?",
    "A pattern across many people survives noise that is made to hide one of them.",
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
    stated = [float(answer[key]) for key in KEYS[3:]]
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
            example=f"set(counterexample) >= set({KEYS}) and all(lowest_record <= record <= "
            'highest_record for key in ("first", "second") for record in counterexample[key])',
            follows=["output_probability"],
        ),
        exact_query.part(),
        constant_query.part(),
        population_facts.part(),
    ],
)
