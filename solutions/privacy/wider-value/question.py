from collections.abc import Iterator
from typing import Any

from numpy.random import Generator

from grader import Mistake, Question, Variant

from ..conventions import RIGHT, Menu, Option, between, letters, numeric, positive
from ..laplace import INVERTED, REPLACE_ONE, value_of

wide_releases = Menu(
    "wide_releases",
    Option(
        "Only those whose data includes the caterer.",
        "Then the width of the noise would itself show whether the caterer is in the data.",
    ),
    Option(
        "Only those in which the caterer really spent more than h.",
        "A scale that depends on what someone really spent reveals something about it.",
    ),
    Option("All of them, whether or not the caterer is in the data.", RIGHT),
)
MENUS = [wide_releases]


def draw(rng: Generator) -> dict[str, Any]:
    return {"c": between(rng, 2, 9, 0.1), **letters(MENUS, rng)}


def is_changed(sensitivity: float, v: Variant) -> bool:
    """Copying the old answers takes no step, so it earns no follow-through."""
    return sensitivity > 0 and sensitivity not in (v.h, v.h - v.l)


def wide_scales(v: Variant) -> Iterator[float]:
    yield v.wide_sensitivity / v.epsilon
    yield v.c * v.sum_scale
    yield value_of(v.sum_scale_formula, v, h=v.c * v.h)


def mistakes(as_scale: bool) -> list[Mistake]:
    """The same wrong sensitivities, as they are or as the scales that they lead to."""

    def divisor(v: Variant) -> float:
        return v.epsilon if as_scale else 1

    averaged = (
        "This spreads the wide range over all the records. Sensitivity is a worst case, not an "
        "average: the caterer needs hiding as much as anyone."
    )
    return [
        Mistake(
            lambda v: v.h / divisor(v),
            name="unchanged",
            feedback="This is the old value. Sensitivity is the most that any one record can "
            "change the sum, and one record can now change it by more.",
        ),
        Mistake(
            lambda v: (v.n - 1 + v.c) * v.h / v.n / divisor(v),
            name="the ranges averaged",
            feedback=averaged,
        ),
        Mistake(
            lambda v: v.c * v.h / v.n / divisor(v), name="the wide range over n", feedback=averaged
        ),
        Mistake(
            lambda v: (v.c * v.h - v.l) / divisor(v),
            credit=0.5,
            name="c h - l",
            feedback=REPLACE_ONE,
        ),
    ]


question = Question(
    title="One wider value",
    uses=["laplace-noise"],
    draw=draw,
    original={"c": 2, **letters(MENUS)},
    parts=[
        numeric(
            "wide_sensitivity",
            valid=is_changed,
            follows=["sum_sensitivity"],
            follow_with=lambda v: value_of(v.sum_sensitivity, v, h=v.c * v.h),
            mistakes=mistakes(as_scale=False),
        ),
        numeric(
            "wide_scale",
            points=2,
            valid=positive,
            follows=["sum_sensitivity", "sum_scale_formula", "sum_scale", "wide_sensitivity"],
            follow_with=wide_scales,
            mistakes=[
                *mistakes(as_scale=True),
                Mistake(
                    lambda v: v.epsilon / v.wide_sensitivity,
                    name="epsilon / sensitivity",
                    once=True,
                    feedback=INVERTED,
                ),
            ],
        ),
        wide_releases.part(),
    ],
)
