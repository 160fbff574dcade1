"""Which edits to try together: each alone, then on top of those that came nearest."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from grader.checks.probes.mending.trials import RIGHT, Trial, Trials

Edits = tuple[int, ...]
_SAMPLE = 5
"""Nearness is measured on so many failing calls, and as many passing ones."""
_ENOUGH = 4
_ALIKE = 2
"""Of edits that behave alike, so many are built on."""
_SHARE_FOR_PAIRS, _SHARE_FOR_RANKING = 0.5, 0.2


@dataclass(frozen=True)
class Choice:
    """One edit, as the search knows it."""

    cost: float
    switches: Sequence[Sequence[int]]
    places: int
    """As bits, the places of which a call must reach one for the edit to matter."""


@dataclass(frozen=True)
class _Scored:
    edits: Edits
    score: float
    behaviour: int


class Search:
    """`choices` are in order of cost. `found` holds the smallest fixes so far."""

    def __init__(self, trials: Trials, calls: list[Trial], choices: Sequence[Choice]) -> None:
        self._trials, self._calls, self._choices = trials, calls, choices
        self._telling = list(calls)
        self.found: list[Edits] = []
        self._failing, self._used = self._failures((), calls), 0
        for call in calls:
            self._used |= self._reached(call)[1]
        failing = [call for call, _ in self._failing]
        passing = [call for call in calls if all(call is not each for each in failing)]
        self._sample = [*_spread(failing), *_spread(passing)]

    def run(self, most_edits: int, steps: int) -> None:
        """Every single edit is tried, whatever `steps` is."""
        if not self._failing:
            return
        self._finish(())
        if self.found or most_edits == 1:
            return
        trials, start = self._trials, self._trials.spent

        def within(share: float, items: Iterable[Edits]) -> Iterator[Edits]:
            for item in items:
                if trials.spent - start > share * steps:
                    return
                yield item

        singles = ((edit,) for edit in self._relevant((), self._used))
        nearest = self._ranked(list(map(self._scored, within(_SHARE_FOR_RANKING, singles))))
        # Two slips may hide each other, so that mending one brings the results no nearer.
        likeliest = [(edit,) for edit in range(len(self._choices))]
        firsts = dict.fromkeys(filter(None, chain(*zip_longest(nearest, likeliest))))
        self._finish_each(within(_SHARE_FOR_PAIRS, firsts))
        if self.found or most_edits == 2:
            return
        ranking = within(_SHARE_FOR_PAIRS + _SHARE_FOR_RANKING, nearest)
        pairs = {pair.edits: pair for first in ranking for pair in self._improved(first)}
        self._finish_each(within(1, self._ranked(list(pairs.values()))))

    def _finish_each(self, starts: Iterable[Edits]) -> None:
        """Goes on a little after the first fix, in case a simpler one is near."""
        more = 8
        for start in starts:
            self._finish(start)
            more -= bool(self.found)
            if not more:
                return

    def _finish(self, start: Edits) -> None:
        """Finds the last edits that would make `start` a fix."""
        failures = self._failures(start, self._sample) if start else self._failing
        failures = failures or self._failures(start, self._calls)
        if not failures:
            return
        edits = self._relevant(start, failures[0][1])
        for _, reached in failures[1:]:
            edits = [edit for edit in edits if self._choices[edit].places & reached]
        trials, first, base, found = self._trials, failures[0][0], self._switches(start), 0
        for edit in edits:
            trials.switch([*base, *self._choices[edit].switches])
            if trials.run(first) == RIGHT and self._passes((*start, edit)):
                self._keep((*start, edit))
                if (found := found + 1) == _ENOUGH:
                    return

    def _passes(self, edits: Edits) -> bool:
        trials, calls = self._trials, self._telling
        for at, call in enumerate(calls):
            if trials.run(call) != RIGHT:
                calls.insert(0, calls.pop(at))  # It may well catch the next one too.
                return False
        self._trials.switch(self._switches(edits))
        used = 0
        for call in self._calls:
            grade, reached = self._reached(call)
            if grade != RIGHT:
                return False
            used |= reached
        # A change that goes round most of the student's code does not mend it.
        return 2 * (used & self._used).bit_count() >= self._used.bit_count()

    def _keep(self, edits: Edits) -> None:
        for spare in edits if len(edits) > 1 else ():
            fewer = tuple(edit for edit in edits if edit != spare)
            self._trials.switch(self._switches(fewer))
            if self._passes(fewer):
                return self._keep(fewer)
        kept = {*self.found, tuple(sorted(edits))}
        self.found = sorted(kept, key=lambda each: (len(each), self._cost(each), each))[:_ENOUGH]
        return None

    def _improved(self, start: Edits) -> Iterator[_Scored]:
        """`start` with each edit that takes its first failing call further."""
        trials, base = self._trials, self._switches(start)
        for call, _ in self._failures(start, self._sample)[:1]:
            grade, reached = self._reached(call)
            before, improved = (grade, reached.bit_count()), Counter[str]()
            for edit in self._relevant(start, reached):
                trials.switch([*base, *self._choices[edit].switches])
                trials.forget_reached()
                now = trials.run(call), trials.reached.count(1)
                if now[0] > grade or (now[0] == grade == 1 and now > before):
                    alike = f"{now} {self._choices[edit].switches[0][0]} {trials.last!r}"
                    improved[alike] += 1
                    if improved[alike] <= 2 * _ALIKE:
                        yield self._scored(tuple(sorted((*start, edit))))

    def _scored(self, edits: Edits) -> _Scored:
        trials = self._trials
        trials.switch(self._switches(edits))
        trials.forget_reached()
        grades, results = [], []
        for call in self._sample:
            grades.append(trials.run(call))
            results.append(repr(trials.last))
            if grades[-2:] == [0, 0]:
                break
        reach = trials.reached.count(1) / max(1, self._used.bit_count())
        score = sum(grades) / len(self._sample) + reach - self._cost(edits) / 4
        return _Scored(edits, score, hash((*results, bytes(trials.reached))))

    def _ranked(self, scored: list[_Scored]) -> list[Edits]:
        seen, ranked = Counter[int](), []
        for each in sorted(scored, key=lambda each: -each.score):
            seen[each.behaviour] += 1
            if seen[each.behaviour] <= _ALIKE:
                ranked.append(each.edits)
        return ranked

    def _failures(self, edits: Edits, calls: Sequence[Trial]) -> list[tuple[Trial, int]]:
        """The calls that fail, each with the places that it reaches."""
        self._trials.switch(self._switches(edits))
        ran = ((call, *self._reached(call)) for call in calls)
        return [(call, reached) for call, grade, reached in ran if grade != RIGHT]

    def _reached(self, call: Trial) -> tuple[int, int]:
        self._trials.forget_reached()
        grade = self._trials.run(call)
        return grade, sum(1 << at for at, mark in enumerate(self._trials.reached) if mark)

    def _relevant(self, start: Edits, reached: int) -> list[int]:
        taken = {number for number, _ in self._switches(start)}
        return [
            edit
            for edit, choice in enumerate(self._choices)
            if choice.places & reached and choice.switches[0][0] not in taken
            if len(choice.switches) == 1 or taken.isdisjoint(n for n, _ in choice.switches)
        ]

    def _switches(self, edits: Edits) -> list[Sequence[int]]:
        return [each for edit in edits for each in self._choices[edit].switches]

    def _cost(self, edits: Edits) -> float:
        return sum(self._choices[edit].cost for edit in edits)


def _spread(calls: list[Trial]) -> list[Trial]:
    """A few, from the lighter two thirds."""
    light = calls[: max(_SAMPLE, 2 * len(calls) // 3)]
    places = sorted({at * len(light) // _SAMPLE for at in range(_SAMPLE)})
    return [light[at] for at in places] if light else []
