"""Prose that a tutor marks against a rubric."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Unpack

from grader.checks.probes.observation import Observation
from grader.checks.questions.answer_type import AnswerType, Case, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.errors import AuthorError


@dataclass(frozen=True)
class Rubric:
    """One thing that a marker looks for, and the points that it earns."""

    text: str
    points: float = 1

    def __post_init__(self) -> None:
        if not (isinstance(self.text, str) and self.text.strip()):
            raise AuthorError('A Rubric starts with its text: Rubric("Names the bound", 1).')
        if not (isinstance(self.points, int | float) and math.isfinite(self.points)):
            raise AuthorError(f"A Rubric's points are a number, not {self.points!r}.")


@dataclass(frozen=True)
class Written(AnswerType):
    rubric: tuple[Rubric, ...] = ()

    marked_by_hand: ClassVar[bool] = True

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        return Verdict("unmarked")


def written(name: str, *, rubric: Sequence[Rubric] = (), **options: Unpack[PartOptions]) -> Part:
    """A written answer. Its points default to what the rubric can earn."""
    if isinstance(rubric, str | Rubric) or not all(isinstance(each, Rubric) for each in rubric):
        raise AuthorError(f'{name}: write rubric=[Rubric("What earns it", 1), ...].')
    if any(options.get(key) for key in ("mistakes", "follows", "example")):
        raise AuthorError(f"{name}: a written part has no mistakes, follows or example.")
    if earnable := round(sum(each.points for each in rubric if each.points > 0), 9):
        points = options.setdefault("points", earnable)
        if isinstance(points, int | float) and earnable < points:
            raise AuthorError(
                f"{name}: its rubric can earn only {earnable:g} of {points:g} points."
            )
    return Part(name, Written(tuple(rubric)), **options)


EXAMPLE = Example(
    "written('why', rubric=[Rubric('Names the bound', 1)])",
    "Each term is at most 17.",
    right=["No term is above 17."],
    wrong=["It is obvious."],
)
