"""Work that fits a classmate's variant: by its answers, or by the numbers in its code."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from grader.documents.report.coincidence import Clue, Match, best_match
from grader.documents.report.independence import literal_families
from grader.documents.report.records import Cohort, Entry, Item, Numbers

LEVEL = 0.01
"""The chance of naming anyone at all in an honest class is at most this."""
_PLAIN_LEVEL = LEVEL / 1000
"""The share of it for fits so close that the class alone shows them, with no decoys."""
VARIANTS_WANTED = 2_000
_SIZE_STEP = 50
_MOST_FITS = 200
"""A clue that fits more variants says little, and following it would take quadratic time."""
_MOST_SHARE = 0.25
_KINDS = ("answers", "code")


@dataclass(frozen=True)
class Evidence:
    kind: str
    where: str
    """A part, or a parameter."""
    shown: str
    own: str
    """What the student's own variant has there."""
    fits: int
    """How many variants it fits, the source's included."""


@dataclass(frozen=True)
class Lead:
    entry: Entry
    source: str
    evidence: tuple[Evidence, ...]
    chance: float
    """At most this often would an honest class of this size hold so close a fit."""
    variants: int
    """How many other variants it was compared with."""


def find_leads(
    cohort: Cohort, decoys: Callable[..., Sequence[Numbers]] = lambda count, fewest: ()
) -> list[Lead]:
    """`decoys(count, fewest=...)` draws more variants, which show how rare a value is in a small
    class. Up to `fewest` of them could name nobody."""
    dealt = [*(entry.numbers for entry in cohort.entries), *cohort.bystanders]
    search = _Search(cohort, dealt, len(dealt))
    matches = {at: search.matches(at) for at in range(len(cohort.entries))}
    comparisons = len(_KINDS) * len(cohort.entries) * (len(dealt) - 1)
    plain = search.leads(matches, comparisons, _PLAIN_LEVEL)
    suspects = [at for at, found in matches.items() if found and at not in plain]

    def could_name(variants: int) -> bool:
        return any(search.least_chance(at, variants) * comparisons <= LEVEL for at in suspects)

    if len(dealt) < VARIANTS_WANTED and could_name(VARIANTS_WANTED):
        sizes = range(len(dealt), VARIANTS_WANTED, _SIZE_STEP)
        fewest = (bisect_left(sizes, True, key=could_name) - 1) * _SIZE_STEP
        more = decoys(VARIANTS_WANTED - len(dealt), fewest=max(fewest, 0))
        search = _Search(cohort, [*dealt, *more], len(dealt))
        matches = {at: search.matches(at) for at in suspects}
    leads = plain | search.leads(matches, comparisons, LEVEL - _PLAIN_LEVEL)
    return sorted(leads.values(), key=lambda lead: lead.chance)


class _Search:
    """Indexes of every variant's answers and parameters, so that no pair is ever compared."""

    def __init__(self, cohort: Cohort, variants: Sequence[Numbers], classmates: int) -> None:
        self.entries, self.variants, self.classmates = cohort.entries, variants, classmates
        self.most = min(_MOST_FITS, max(1, _MOST_SHARE * len(variants)))
        families = cohort.families()
        by_question = {t.id: families[t.draws[0]] for t in cohort.topics if t.draws}
        self.items = [
            (i, by_question[i.question]) for i in cohort.items if i.question in by_question
        ]
        self.families = literal_families(variants, families)
        self.numbers: dict[str, list[tuple[float, int]]] = defaultdict(list)
        self.texts: dict[tuple[str, str], list[int]] = defaultdict(list)
        self.literals: dict[float, dict[tuple[str, str], list[int]]] = defaultdict(dict)
        for at, variant in enumerate(variants):
            for name, right in variant.right.items():
                if isinstance(right, str):
                    self.texts[name, right].append(at)
                else:
                    self.numbers[name].append((right, at))
            for key, number in variant.literals.items():
                if key in self.families:
                    self.literals[number].setdefault(key, []).append(at)
        for column in self.numbers.values():
            column.sort()

    def matches(self, at: int) -> dict[str, Match]:
        others = len(self.variants) - 1
        found = {k: best_match(self._clues(k, at), others, self.classmates) for k in _KINDS}
        return {kind: match for kind, match in found.items() if match}

    def leads(
        self, matches: Mapping[int, dict[str, Match]], comparisons: int, level: float
    ) -> dict[int, Lead]:
        """By entry, the best match if it is as rare as `level` among so many comparisons."""
        leads = {}
        for at, found in matches.items():
            best = min(found.values(), key=lambda match: match.chance, default=None)
            if best and (chance := best.chance * comparisons) <= level:
                evidence = tuple(self.evidence(at, best.variant))
                source, others = self.variants[best.variant].owner, len(self.variants) - 1
                leads[at] = Lead(self.entries[at], source, evidence, chance, others)
        return leads

    def least_chance(self, at: int, variants: int = VARIANTS_WANTED) -> float:
        """No match of this entry's is rarer than this, once decoys make up so many `variants`.

        At best, no decoy fits a clue. Decoys may also regroup the numbers in the code: a clue
        then stands alone, or with others in a family that the source at least fits.
        """
        entry, others, least = self.entries[at], variants - 1, 1.0
        for clues, by_family in ((self._in_answers(entry), True), (self._in_code(entry), False)):
            fitted: dict[int, dict[object, set[int]]] = defaultdict(dict)
            for number, clue in enumerate(each for each in clues if at not in each.fits):
                family, fits = clue.family if by_family else number, set(clue.fits)
                for source in fits:
                    fitted[source][family] = fitted[source].get(family, fits) & fits
            most = 1 if by_family else others**-0.5
            for families in (each.values() for each in fitted.values()):
                chance = math.prod(min(len(fits) / others, most) for fits in families)
                if chance < least and len(set.intersection(*families)) == 1:
                    least = chance
        return least

    def evidence(self, at: int, source: int) -> Iterator[Evidence]:
        entry = self.entries[at]
        own = {
            "answers": {name: slip.expected for name, slip in entry.slips.items()},
            "code": {key[1]: f"{x:.10g}" for key, x in entry.numbers.literals.items()},
        }
        for kind in _KINDS:
            clues = [clue for clue in self._clues(kind, at) if source in clue.fits]
            for clue in sorted(clues, key=lambda clue: len(clue.fits)):
                mine = own[kind].get(clue.where, "")
                yield Evidence(kind, clue.where, clue.shown, mine, len(clue.fits))

    def _clues(self, kind: str, at: int) -> list[Clue]:
        entry = self.entries[at]
        clues = self._in_answers(entry) if kind == "answers" else self._in_code(entry)
        return [clue for clue in clues if 0 < len(clue.fits) <= self.most and at not in clue.fits]

    def _in_answers(self, entry: Entry) -> Iterator[Clue]:
        for item, family in self.items:
            slip = entry.slips.get(item.name)
            if slip is None or slip.value is None:
                continue
            if isinstance(slip.value, str):
                fits = self.texts.get((item.name, slip.value), [])
            else:
                column, margin = self.numbers[item.name], _margin(slip.value, item)
                start = bisect_left(column, (slip.value - margin, -1))
                end = bisect_right(column, (slip.value + margin, math.inf))
                fits = [at for _, at in column[start : min(end, start + _MOST_FITS + 1)]]
            yield Clue(family, item.name, slip.text, fits)

    def _in_code(self, entry: Entry) -> Iterator[Clue]:
        for number in sorted(entry.foreign):
            for key, fits in self.literals.get(number, {}).items():
                yield Clue(self.families[key], key[1], f"{number:.10g}", fits)


def _margin(value: float, item: Item) -> float:
    """How far a right answer can be from `value`, if `value` is it, rounded as the part allows."""
    last_digit = Decimal(f"{value:.9g}").normalize().as_tuple().exponent
    assert isinstance(last_digit, int)
    allowed = max(item.relative * abs(value), item.absolute)
    return min(0.501 * 10.0**last_digit, allowed) + 1e-12 * abs(value)
