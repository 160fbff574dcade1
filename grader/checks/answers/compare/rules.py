"""What a comparison leaves free, and what it finds."""

from dataclasses import dataclass, field, replace

from grader.checks.answers.compare.tolerance import Tolerance
from grader.checks.questions.answer_type import Status


@dataclass(frozen=True)
class Rules:
    tolerance: Tolerance = field(default_factory=Tolerance)
    any_order: bool = False
    """For the outermost sequence, or a table's rows. What they hold keeps its order."""
    ignore_case: bool = False
    any_column_order: bool = True
    any_dtype: bool = True
    index: bool = False
    ordered: bool = False
    """Whether the order of the outermost Series' labels, or dictionary's keys, counts too."""
    strict: bool = False
    """Whether every value must be of the solution's own type."""
    named_classes: frozenset[str] = frozenset()
    """The solution's classes for which no other with the same fields will do."""

    @property
    def inner(self) -> "Rules":
        is_outer = self.any_order or self.ordered
        return replace(self, any_order=False, ordered=False) if is_outer else self


@dataclass(frozen=True)
class Difference:
    """How an answer differs. `text` follows "it" and holds nothing of the expected value."""

    text: str
    status: Status = "wrong"
    where: str = ""

    def inside(self, step: str) -> "Difference":
        return replace(self, where=step + self.where)

    def __str__(self) -> str:
        return f"{f'the item at {self.where}' if self.where else 'it'} {self.text}"

    @property
    def sentence(self) -> str:
        text = str(self)
        return f"{text[0].upper()}{text[1:]}."


WRONG_VALUE = Difference("is not the right value")
UNDECIDED = Difference("is too close a match to settle automatically", "needs-review")
