"""The class grouped by the changes that mend their functions."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from grader.checks.mending.hint import Change, Hint, Kind
from grader.documents.report.records import Cohort, Entry, Item
from grader.gradebook.hint_words import KINDS


@dataclass(frozen=True)
class Fix:
    item: Item
    what: str
    """The kind of change, as the students are told it."""
    gist: str
    """Empty where the changes are alike only in kind."""
    owners: tuple[str, ...]
    example: str
    """The smallest whole fix that has it, as lines before and after."""


@dataclass(frozen=True)
class Fixes:
    groups: list[Fix]
    """The commonest first. Someone who needs several changes is in several."""
    proven: int
    searched: int


def common_fixes(cohort: Cohort) -> Fixes:
    groups, searched = [], []
    for item in cohort.items:
        # A tutor who gave full marks has ruled that there is nothing to mend.
        lost = (each for each in cohort.settled if each.scores.get(item.name, 0) < item.points)
        hints = [(entry, entry.hints[item.name]) for entry in lost if item.name in entry.hints]
        searched += [hint for _, hint in hints]
        groups += _grouped(item, [each for each in hints if not each[1].is_inherited])
    groups.sort(key=lambda fix: -len(fix.owners))
    return Fixes(groups, sum(bool(hint.changes) for hint in searched), len(searched))


def _grouped(item: Item, hints: list[tuple[Entry, Hint]]) -> list[Fix]:
    counts = Counter(key for _, hint in hints for key in set(map(_key, hint.changes)))
    members: dict[tuple[Kind, str], dict[str, Hint]] = defaultdict(dict)
    for entry, hint in hints:
        for kind, gist in map(_key, hint.changes):
            members[kind, gist if counts[kind, gist] > 1 else ""][entry.numbers.owner] = hint
    return [
        Fix(item, KINDS[kind], gist, tuple(by), min((h.diff for h in by.values()), key=len))
        for (kind, gist), by in members.items()
        if len(by) > 1
    ]


def _key(change: Change) -> tuple[Kind, str]:
    return change.kind, change.gist
