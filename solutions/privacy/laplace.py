"""What the two Laplace mechanisms' tests share."""

from typing import Any

from grader import Variant, formula_value

REPLACE_ONE = (
    "The width h - l is right when a neighbour replaces one record, a convention that many texts "
    "use. Here a neighbour adds or removes a record, so its whole value comes or goes."
)
INVERTED = "The scale is upside down. A smaller epsilon is more privacy, so it needs more noise."
NO_NOISE = "This adds no noise, so comparing two neighbours reveals a record exactly."
NO_CLIPPING = (
    "Without clipping, one extreme value moves the result by more than the noise can hide."
)
BOUND_FROM_DATA = (
    "The bound is read from the data, so the width of the noise itself reveals the largest value. "
    "Use the public bound that is passed in."
)


def value_of(formula: str, v: Variant, **changed: float) -> float:
    """A formula at the supermarket's numbers."""
    return formula_value(formula, **{"l": v.l, "h": v.h, "n": v.n, "epsilon": v.epsilon, **changed})


def clipped_sum(values: Any, bound: float) -> float:
    # Called thousands of times on a few values, where plain Python is quicker than numpy.
    total = 0.0
    for value in values.tolist():
        total += bound if value > bound else value if value > 0 else 0
    return total
