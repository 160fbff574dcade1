"""A class as plain data. Every analysis is a pure function of these records."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from grader.checks.mending.hint import Hint

Datum = float | str
"""A number, or text that stands for any other value and is equal where the values are."""


@dataclass(frozen=True, slots=True)
class Item:
    name: str
    question: str
    points: float
    manual: bool = False
    relative: float = 1e-3
    absolute: float = 0.0
    """With `relative`, how far a number may be from the right one."""
    bonus: bool = False


@dataclass(frozen=True, slots=True)
class Topic:
    """A question."""

    id: str
    title: str
    draws: tuple[str, ...]
    """The random draws that it depends on."""
    optional: bool = False
    """Whether only some were given it."""
    by_section: bool = False


@dataclass(frozen=True, slots=True)
class Numbers:
    """One variant. Parameters are keyed by draw and label."""

    owner: str
    features: Mapping[tuple[str, str], Datum]
    """Single parameters, and summaries of larger ones."""
    literals: Mapping[tuple[str, str], float]
    """Parameters as the numbers that code would hold."""
    right: Mapping[str, Datum]
    """The answers that are values, by part."""


@dataclass(frozen=True, slots=True)
class Slip:
    """An answer that is not the right one for its variant, even if it earned marks."""

    status: str
    value: Datum | None = None
    text: str = ""
    expected: str = ""
    mistake: str = ""
    signs: tuple[str, ...] = ()
    """Ways to describe it that hold across variants, the most telling first."""


@dataclass(frozen=True, slots=True)
class Entry:
    """The work of one student or group."""

    numbers: Numbers
    name: str = ""
    section: str = ""
    scores: Mapping[str, float] = field(default_factory=dict)
    """Only the parts that have a score of the student's own."""
    slips: Mapping[str, Slip] = field(default_factory=dict)
    foreign: frozenset[float] = frozenset()
    """Numbers in the code that are in neither their parameters nor the printed worksheet."""
    settled: bool = True
    """Whether the marks stand. If not, the work is searched for borrowing and nothing else."""
    stamp: str = ""
    """Whose stamp the file bears, if it is another's."""
    not_given: frozenset[str] = frozenset()
    """The questions that only others have."""
    hints: Mapping[str, Hint] = field(default_factory=dict)
    """By part, for those that were searched."""


@dataclass(frozen=True)
class Cohort:
    topics: Sequence[Topic]
    items: Sequence[Item]
    entries: Sequence[Entry]
    bystanders: Sequence[Numbers] = ()
    """The variants of those with no work to count, who may still have lent theirs."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    """How many are in no statistic, by cause."""

    @property
    def settled(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.settled]

    def lacking(self, topic: Topic) -> int:
        """How many of those counted were not given a question."""
        return sum(topic.id in entry.not_given for entry in self.settled)

    def families(self) -> dict[str, str]:
        """For each draw, a name that it shares with all draws linked to it by a question.

        Different families are drawn independently.
        """
        family = {draw: draw for topic in self.topics for draw in topic.draws}
        # A section's questions come together, however their numbers are drawn.
        sectional = [draw for topic in self.topics if topic.by_section for draw in topic.draws]
        for draws in (*(topic.draws for topic in self.topics), sectional):
            if joined := {family[draw] for draw in draws}:
                family = {d: min(joined) if f in joined else f for d, f in family.items()}
        return family
