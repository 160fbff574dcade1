"""A test file of the `autograder.zip` in a question's folder. Otter scores it, not the judge."""

from dataclasses import dataclass
from typing import ClassVar

from grader.checks.probes.observation import Observation
from grader.checks.questions.answer_type import AnswerType, Case, Verdict
from grader.checks.questions.model import Part
from grader.errors import AuthorError


@dataclass(frozen=True)
class OtterTest(AnswerType):
    test: str

    runs_beside_the_student: ClassVar[bool] = True

    @property
    def otter_name(self) -> str:
        return self.test

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        raise AuthorError("Only otter can score a test of an autograder.zip.")


def otter_test(name: str, test: str, *, points: float = 1, bonus: bool = False) -> Part:
    """It earns the share of `points` that otter gives `test`. "*" is the zip's whole score."""
    return Part(name, OtterTest(test), points=points, bonus=bonus)
