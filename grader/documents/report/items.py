"""Classical test statistics: the spread of marks, difficulty, discrimination and reliability."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grader.documents.report.records import Cohort, Item

Floats = NDArray[np.float64]
FEWEST_FOR_A_MEAN = 5
FEWEST_FOR_A_SECTION = 10
FEWEST_FOR_A_CORRELATION = 20
_ENOUGH_MARKED = 0.9


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Table:
    """The parts that are scored for all who were given them. A row for each owner."""

    items: list[Item]
    scores: Floats
    """With 0 for a part that the owner was not given."""
    given: NDArray[np.bool_]

    @property
    def out_of(self) -> Floats:
        return self.given @ np.array([0 if i.bonus else i.points for i in self.items], float)

    @property
    def possible(self) -> float:
        return float(self.out_of.max(initial=0).round(6))

    @property
    def percents(self) -> Floats:
        return 100 * self.scores.sum(axis=1) / np.where(self.out_of > 0, self.out_of, 1)

    def of_question(self, question: str) -> Floats:
        return self.scores[:, [item.question == question for item in self.items]].sum(axis=1)

    def for_alpha(self) -> Floats:
        """A column for each part of everyone's, then for each owner's first, second... question
        from a pool, if all have as many."""
        common = np.asarray(self.given.all(axis=0))
        drawn = {i.question: at for at, i in enumerate(self.items) if not common[at]}
        columns, has = self.scores[:, common], self.given[:, list(drawn.values())]
        if len(set(has.sum(axis=1))) != 1 or not drawn:
            return columns
        sums = np.column_stack([self.of_question(question) for question in drawn])
        return np.hstack([columns, sums[has].reshape(len(sums), -1)])


@dataclass(frozen=True)
class ItemStatistics:
    item: Item
    count: int
    facility: float | None
    """The mean share of the points. The lower, the more difficult."""
    blank: float | None
    discrimination: Estimate | None


@dataclass(frozen=True)
class Section:
    name: str
    count: int
    mean: Estimate | None


def score_table(cohort: Cohort) -> Table:
    entries = cohort.settled
    items = [
        item
        for item in cohort.items
        if (holders := [entry for entry in entries if item.question not in entry.not_given])
        and all(item.name in entry.scores for entry in holders)
    ]
    scores = np.array([[e.scores.get(item.name, 0) for item in items] for e in entries], float)
    given = np.array([[item.name in e.scores for item in items] for e in entries], bool)
    shape = len(entries), len(items)
    return Table(items, scores.reshape(shape), given.reshape(shape))


def item_statistics(cohort: Cohort, table: Table) -> list[ItemStatistics]:
    entries, totals, found = cohort.settled, table.scores.sum(axis=1), []
    for item in cohort.items:
        rows = [at for at, entry in enumerate(entries) if item.name in entry.scores]
        # Blanks score at once, so a part that is still being marked would look hard.
        holders = sum(item.question not in entry.not_given for entry in entries)
        if len(rows) < max(FEWEST_FOR_A_MEAN, _ENOUGH_MARKED * holders):
            found.append(ItemStatistics(item, len(rows), None, None, None))
            continue
        scores = np.array([entries[at].scores[item.name] for at in rows], float)
        rest = totals[rows] - (scores if item in table.items else 0)
        slips = (entries[at].slips.get(item.name) for at in rows)
        blank = sum(slip is not None and slip.status == "blank" for slip in slips) / len(rows)
        link = correlation(scores, rest) if len(rows) >= FEWEST_FOR_A_CORRELATION else None
        facility = scores.mean() / item.points if item.points else None
        found.append(ItemStatistics(item, len(rows), facility, blank, link))
    return found


def correlation(first: Floats, second: Floats) -> Estimate | None:
    """Pearson's, with Fisher's interval. None where either does not vary."""
    if not (varies(first) and varies(second)):
        return None
    value = float(np.corrcoef(first, second)[0, 1])
    centre, margin = np.arctanh(np.clip(value, -0.999999, 0.999999)), 1.959964
    margin /= (len(first) - 3) ** 0.5
    return Estimate(value, float(np.tanh(centre - margin)), float(np.tanh(centre + margin)))


def cronbach_alpha(scores: Floats) -> Estimate | None:
    """With Feldt's interval. None where there are not two columns and totals that vary."""
    from scipy.special import fdtri

    (people, parts), totals = scores.shape, scores.sum(axis=1)
    if parts < 2 or not varies(totals):
        return None
    alpha = parts / (parts - 1) * (1 - scores.var(axis=0, ddof=1).sum() / totals.var(ddof=1))
    low, high = 1 - (1 - alpha) * fdtri(people - 1, (people - 1) * (parts - 1), [0.975, 0.025])
    return Estimate(float(alpha), float(low), float(high))


def compare_sections(cohort: Cohort, table: Table) -> tuple[list[Section], float | None]:
    """Each section's mean, and the Kruskal-Wallis p-value over those that are large enough."""
    from scipy.special import stdtrit

    marks: dict[str, list[float]] = defaultdict(list)
    for entry, percent in zip(cohort.settled, table.percents, strict=True):
        if entry.section:
            marks[entry.section].append(round(percent, 6))
    sections, large = [], []
    for name, percents in sorted(marks.items()):
        count, mean = len(percents), None
        if count >= FEWEST_FOR_A_SECTION:
            large.append(percents)
            centre = float(np.mean(percents))
            margin = stdtrit(count - 1, 0.975) * np.std(percents, ddof=1) / count**0.5
            mean = Estimate(centre, max(0, centre - margin), min(100, centre + margin))
        sections.append(Section(name, count, mean))
    if len(large) < 2:
        return sections, None
    return sections, _kruskal_wallis(large) if varies(np.concatenate(large)) else 1.0


def _kruskal_wallis(groups: list[list[float]]) -> float:
    """As `scipy.stats.kruskal`, whose import takes longer than all the report's statistics."""
    from scipy.special import chdtrc

    _, places, ties = np.unique(np.concatenate(groups), return_inverse=True, return_counts=True)
    ranks = (np.cumsum(ties) - (ties - 1) / 2)[places]
    ranks -= ranks.mean()
    parts = np.split(ranks, np.cumsum([len(group) for group in groups])[:-1])
    between = sum(len(part) * part.mean() ** 2 for part in parts)
    return float(chdtrc(len(groups) - 1, between / ranks.var(ddof=1)))


def varies(values: Floats) -> bool:
    return len(values) > 1 and bool(np.ptp(values) > 1e-9)
