"""Credit for each call, or for each group of calls."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from grader.checks.answers.compare.outcomes import checked_calls
from grader.checks.probes.spec import Call
from grader.checks.questions.answer_type import Verdict
from grader.errors import AuthorError

MOST_STEPS = 100
"""Each step of credit is a test case in the part's otter file."""


@dataclass(frozen=True)
class Shares:
    weights: tuple[int, ...]

    @classmethod
    def checked(cls, name: str, shares: int | Sequence[int]) -> "Shares":
        weights: Any = [1] * min(shares, MOST_STEPS + 1) if type(shares) is int else shares
        is_list = isinstance(weights, list | tuple) and len(weights) > 1
        if not is_list or not all(type(each) is int and each > 0 for each in weights):
            raise AuthorError(
                f"{name}: shares is the number of calls or groups, such as shares=4, or a whole "
                "number for each, such as shares=[3, 1]."
            )
        if sum(weights) > MOST_STEPS:
            raise AuthorError(f"{name}: shares may add up to {MOST_STEPS} at most.")
        return cls(tuple(weights))

    @property
    def steps(self) -> tuple[float, ...]:
        sums = {0}
        for weight in self.weights:
            sums |= {each + weight for each in sums}
        return tuple(self._share(each) for each in sorted(sums)[1:-1])

    def groups(self, name: str, given: Any) -> list[tuple[Call, ...]]:
        items = [given] if isinstance(given, Call) or given is None else list(given)
        if len(items) != len(self.weights):
            raise AuthorError(
                f"{name} has {len(self.weights)} shares, and its calls give {len(items)}. Give "
                "one call, or one list of calls, for each share."
            )
        return [checked_calls(name, [x] if isinstance(x, Call) else x) for x in items]

    def verdict(self, each: Sequence[Verdict], calls: int) -> Verdict:
        """From a verdict on each group. It speaks of the first that failed."""
        failed = [verdict for verdict in each if verdict.status != "correct"]
        doubts = [verdict for verdict in failed if verdict.status == "needs-review"]
        if doubts or len(failed) in (0, len(each)):
            return [*doubts, *failed, *each][0]
        passed = zip(self.weights, each, strict=True)
        credit = self._share(sum(weight for weight, one in passed if one.status == "correct"))
        what = "test calls" if calls == len(each) else "groups of test calls"
        tally = f"Right on {len(each) - len(failed)} of {len(each)} {what}."
        feedback = f"{tally} {failed[0].feedback}"
        return replace(failed[0], status="partial", credit=credit, feedback=feedback)

    def _share(self, weight: int) -> float:
        return float(Fraction(weight, sum(self.weights)))
