"""What went wrong most: named mistakes, and like wrong answers that have no name yet."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.documents.report.patterns import number_patterns
from grader.documents.report.records import Cohort, Entry, Item, Slip

FEWEST_ALIKE = 3
_NOT_WRONG = ("correct", "blank", "needs-review")


@dataclass(frozen=True)
class Finding:
    item: Item
    what: str
    """The mistake's name, or what completes "the answer ..."."""
    owners: tuple[str, ...]
    points_lost: float
    example: Slip


def named_mistakes(cohort: Cohort) -> list[Finding]:
    """The commonest first. One student's mistake says nothing of the class."""
    found = []
    for item in cohort.items:
        made: dict[str, list[Entry]] = defaultdict(list)
        for entry in _wrong(cohort, item):
            made[entry.slips[item.name].mistake].append(entry)
        found += [_finding(item, name, by) for name, by in made.items() if name and len(by) > 1]
    return _commonest_first(found)


def clusters(cohort: Cohort) -> list[Finding]:
    """The commonest first. No answer is in two."""
    found = []
    for item in cohort.items:
        wrong = [entry for entry in _wrong(cohort, item) if not entry.slips[item.name].mistake]
        alike = [*number_patterns(cohort, item, wrong, FEWEST_ALIKE)]
        taken = {entry.numbers.owner for _, members in alike for entry in members}
        alike += _by_sign(item, [entry for entry in wrong if entry.numbers.owner not in taken])
        found += [_finding(item, what, members) for what, members in alike]
    return _commonest_first(found)


def _wrong(cohort: Cohort, item: Item) -> list[Entry]:
    return [
        entry
        for entry in cohort.settled
        if item.name in entry.slips and entry.slips[item.name].status not in _NOT_WRONG
        # A tutor who gave full marks has ruled that it is no mistake.
        if entry.scores.get(item.name, item.points) < item.points
    ]


def _by_sign(item: Item, entries: Sequence[Entry]) -> Iterator[tuple[str, list[Entry]]]:
    """A telling sign wins over a vaguer one, unless that is more than twice as common."""
    while entries:
        bearers: dict[str, list[Entry]] = defaultdict(list)
        weight: dict[str, float] = defaultdict(float)
        for entry in entries:
            for rank, sign in enumerate(signs := entry.slips[item.name].signs):
                bearers[sign].append(entry)
                weight[sign] += 1 - rank / (2 * max(len(signs) - 1, 1))
        # Among many wrong answers a few agree by chance.
        fewest = max(FEWEST_ALIKE, len(entries) // 20)
        if not (common := [sign for sign in bearers if len(bearers[sign]) >= fewest]):
            return
        best = max(common, key=weight.__getitem__)
        yield best, bearers[best]
        entries = [entry for entry in entries if best not in entry.slips[item.name].signs]


def _finding(item: Item, what: str, entries: Sequence[Entry]) -> Finding:
    lost = sum(item.points - entry.scores[item.name] for entry in entries)
    owners = tuple(entry.numbers.owner for entry in entries)
    return Finding(item, what, owners, lost, entries[0].slips[item.name])


def _commonest_first(found: list[Finding]) -> list[Finding]:
    return sorted(found, key=lambda each: (-len(each.owners), -each.points_lost))
