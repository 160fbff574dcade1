"""The verdict of the types that compare one value with the solution's."""

from typing import Any

from grader.checks.answers.compare.rules import Difference
from grader.checks.answers.compare.showing import show
from grader.checks.probes.observation import Observation
from grader.checks.questions.answer_type import Case, Verdict
from grader.errors import AuthorError


def verdict_of(found: Difference | None, seen: Observation, case: Case) -> Verdict:
    answer, expected = show(seen.value), show(case.expected.value)
    if found is None:
        return Verdict("correct", 1.0, "", answer, expected)
    return Verdict(found.status, 0.0, found.sentence, answer, expected)


def unfit(case: Case, should_be: str, value: Any) -> AuthorError:
    """The error for a solution or a named mistake that does not suit its own answer type."""
    giver = "a Mistake" if case.is_mistake else "the solution"
    return AuthorError(f"{case.probe.name} should be {should_be}, and {giver} gives {show(value)}.")
