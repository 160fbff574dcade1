"""A question as its author declares it."""

import keyword
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, TypedDict

from grader.checks.questions.answer_type import AnswerType, Form
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError

Params = Mapping[str, Any]
Draw = Callable[..., Params]
"""`draw(rng)`, or `draw(rng, v)` to read what the question `uses`."""


@dataclass(frozen=True)
class Mistake:
    """A known wrong answer. `answer(v)` gives the value, function or class that shows it."""

    answer: Callable[[Variant], Any]
    _: KW_ONLY
    feedback: str
    credit: float = 0.0
    name: str = ""
    applies: Callable[[Variant], bool] | None = None
    once: bool = False
    """Whether it is free for a student who made its namesake in a part that this one follows."""

    def __post_init__(self) -> None:
        if not callable(self.answer):
            raise AuthorError("A Mistake starts with a function of the variant: lambda v: ...")
        if not 0 <= self.credit < 1:
            raise AuthorError(f"A Mistake's credit is from 0 up to 1, not {self.credit}.")

    @property
    def label(self) -> str:
        return self.name or self.feedback


class PartOptions(TypedDict, total=False):
    """The keywords that every answer type's function passes on to `Part`."""

    points: float
    bonus: bool
    mistakes: Sequence[Mistake]
    follows: Sequence[str]
    follow_with: Callable[[Variant], Any]
    form: Form | Callable[[Variant], Form]
    example: str
    seconds: float


@dataclass(frozen=True)
class Part:
    """One named answer and its points."""

    name: str
    type: AnswerType
    _: KW_ONLY
    points: float = 1
    bonus: bool = False
    """Its points add to the mark, and not to what the mark is out of."""
    mistakes: Sequence[Mistake] = ()
    follows: Sequence[str] = ()
    """Earlier answers, here or in a used question, from which this one follows through."""
    follow_with: Callable[[Variant], Any] | None = None
    """Works this value out from those answers, in place of the solution. It may yield several."""
    form: Form | Callable[[Variant], Form] | None = None
    """What the self-check asks of the answer's form, on top of what its type asks."""
    example: str = ""
    """A public worked example: an expression that is true of right work. It may call `close`."""
    seconds: float | None = None

    def __post_init__(self) -> None:
        if not self.name.isidentifier() or keyword.iskeyword(self.name):
            raise AuthorError(f"The answer name {self.name!r} must be a Python variable name.")
        if not (isinstance(self.points, int | float) and 0 <= self.points < math.inf):
            raise AuthorError(f"{self.name}: points must be 0 or more, not {self.points!r}.")
        if not isinstance(self.bonus, bool):
            raise AuthorError(f"{self.name}: write bonus=True, and give its worth as points=.")
        if isinstance(self.follows, str):
            raise AuthorError(f"{self.name}: write follows=[{self.follows!r}], as a list.")
        if self.follow_with is not None and not (callable(self.follow_with) and self.follows):
            raise AuthorError(f"{self.name}: follow_with is lambda v: ..., and needs follows=.")
        if not (self.form is None or isinstance(self.form, Form) or callable(self.form)):
            raise AuthorError(f'{self.name}: write form=Form("a share", "0 <= x <= 1").')

    @property
    def out_of(self) -> float:
        """What it adds to the points possible."""
        return 0 if self.bonus else self.points

    @property
    def credit_steps(self) -> tuple[float, ...]:
        """Every credit above 0 that this part can earn, rising to 1."""
        credits = {1.0, self.type.one_edit, *self.type.partial_credits}
        credits |= {mistake.credit for mistake in self.mistakes}
        return tuple(sorted(credits - {0}))


@dataclass(frozen=True)
class Shared:
    """Parameters drawn once for a student and read by every question that `uses` them."""

    name: str
    _: KW_ONLY
    draw: Draw
    original: Params | None = None


@dataclass(frozen=True, kw_only=True)
class Question:
    """The `question` of a `question.py`; its text and solution are in `solution.py.j2`."""

    parts: Sequence[Part]
    title: str = ""
    draw: Draw | None = None
    original: Params | None = None
    """The printed worksheet's numbers. Without them, a fixed draw stands in."""
    uses: Sequence[str | Shared] = ()
    """Earlier questions, by id, and shared draws."""
    files: Callable[[Variant], Mapping[str, Any]] | None = None
    """Each student's data files by name: text, bytes, or a DataFrame to be saved as CSV."""
    equivalent: Mapping[str, str] = field(default_factory=dict)
    """Mutants that are right after all, each with the reason."""
    project: bool = False
    """Whether students get the folder `project/` beside `question.py`, and hand that in."""
    allowed_leaks: Sequence[str] = ()
    """Parts whose answers this question may show, as when the task is to type in a table."""

    def __post_init__(self) -> None:
        if not self.parts or not all(isinstance(part, Part) for part in self.parts):
            raise AuthorError('A Question needs a list of parts, such as [number("total")].')
        if isinstance(self.allowed_leaks, str):
            raise AuthorError(f"Write allowed_leaks=[{self.allowed_leaks!r}], as a list.")
        if isinstance(self.uses, str | Shared):
            raise AuthorError("Write uses=[...], as a list.")
        if not self.project and any(part.type.needs_project for part in self.parts):
            raise AuthorError("pytests() tests a project. Write Question(project=True, ...).")
        if sum(part.type.is_program for part in self.parts) > 1:
            raise AuthorError("A question's code is one program. Give each its own question.")

    @property
    def program(self) -> str:
        """The name of the part that is a program, if there is one."""
        return next((part.name for part in self.parts if part.type.is_program), "")
