"""Testing `Ledger`: the scripts that it plays, and the ledgers that students write by mistake."""

from typing import Any

from numpy.random import Generator

from grader import Mistake, Variant, call, method

from ..conventions import between


def ledger_scripts(v: Variant, rng: Generator) -> list[list[Any]]:
    def script(budget: float, *charges: float) -> list[Any]:
        steps = [step for each in charges for step in (method("charge", each), method("remaining"))]
        return [call(budget), method("remaining"), *steps]

    # Sixteenths are exact in binary, so that every way of trusting floats goes wrong alike: in
    # the first two scripts, and nowhere else.
    first, second = between(rng, 5, 14) / 16, between(rng, 5, 14) / 16
    return [
        script(0.3, 0.1, 0.2, 0.0001, 0),
        script(0.57, 0.5, 0.07),
        script(1, 0.75, 0.5, 0.2501, 0.125, 0.125),
        script(first + second, 2.5, first, -0.25, second, first),
    ]


class _Rounded:
    def __init__(self, budget: float) -> None:
        self.budget, self.spent = budget, 0.0

    def fits(self, epsilon: float) -> bool:
        return epsilon >= 0 and round(self.spent + epsilon, 9) <= self.budget

    def charge(self, epsilon: float) -> bool:
        fits = self.fits(epsilon)
        self.spent += epsilon if fits else 0
        return fits

    def remaining(self) -> float:
        return self.budget - self.spent


class _TrustsFloats(_Rounded):
    def fits(self, epsilon: float) -> bool:
        return epsilon >= 0 and self.spent + epsilon <= self.budget


class _Refunds(_Rounded):
    def fits(self, epsilon: float) -> bool:
        return round(self.spent + epsilon, 9) <= self.budget


class _Forgets(_Rounded):
    def fits(self, epsilon: float) -> bool:
        return 0 <= epsilon <= self.budget


LEDGER_MISTAKES = [
    Mistake(
        lambda v: _TrustsFloats,
        credit=0.5,
        name="trusts floats",
        feedback="A charge that fits exactly is refused, because floats such as 0.1 are not exact. "
        "Round before you compare, or keep the amounts in an exact form.",
    ),
    Mistake(
        lambda v: _Refunds,
        credit=0.5,
        name="gives refunds",
        feedback="A negative charge is accepted. Privacy that was spent cannot be had back.",
    ),
    Mistake(
        lambda v: _Forgets,
        name="ignores earlier charges",
        feedback="Each charge is compared with the whole budget. Compare it with what is left.",
    ),
]
