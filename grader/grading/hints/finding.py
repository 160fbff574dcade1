"""The hints for one submission. A helper is mended before the functions that use it."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import combinations

from grader.checks.judge.dependencies import Step
from grader.checks.judge.right_helpers import swap_source
from grader.checks.mending.candidates import Candidates, called_from, definitions
from grader.checks.mending.differences import diff_of, gist_of, is_rewrite
from grader.checks.mending.edits import Edit
from grader.checks.mending.hint import MAY_BE_MENDED, Change, Hint
from grader.checks.probes.spec import Sample
from grader.grading.hints.searching import Searcher, Unfinished
from grader.grading.submissions.plan import Plan
from grader.sandbox.job import Cell, Check

MOST_EDITS = 3
STEPS = 6_000_000
"""For one function, after every single edit was tried. A step is about one turn of a loop."""
SECONDS, SECONDS_IN_ALL = 10.0, 30.0
"""Of processor time: for one function, and for one submission's functions together."""
_MOST_PROOFS = 3


class HintFinder:
    def __init__(self, searcher: Searcher, plan: Plan, statuses: Mapping[str, str]) -> None:
        self._searcher, self._plan, self._statuses = searcher, plan, statuses
        paper = searcher.paper
        checks = (step.key for step in searcher.code.job.steps if isinstance(step, Check))
        keys = {name: paper.key(paper.assignment.question_of(name)) for name in checks}
        self._keys = {name: key for name, key in keys.items() if key.parts[name].type.gets_hints}
        self._parts: dict[str, list[str]] = {}
        """By function, the parts that test it."""
        for name, key in self._keys.items():
            self._parts.setdefault(key.probe(name).subjects[0], []).append(name)
        self._wrong = [function for function in self._parts if self._failing(function)]
        self._seconds = min(SECONDS, SECONDS_IN_ALL / max(1, len(self._wrong)))
        self._hints: dict[str, Hint] = {}
        self._mended: dict[str, dict[Step, str]] = {}
        """By function, the code that its hint was proven with."""

    def hints(self) -> dict[str, Hint]:
        """By part. One whose search did not finish has a hint without changes too."""
        return {part: self._hint(each) for each in self._wrong for part in self._failing(each)}

    def _failing(self, function: str) -> list[str]:
        return [part for part in self._parts[function] if self._statuses.get(part) in MAY_BE_MENDED]

    def _is_blank(self, function: str) -> bool:
        return any(self._statuses.get(part) == "blank" for part in self._parts.get(function, ()))

    def _hint(self, function: str) -> Hint:
        is_new = function not in self._hints
        self._hints.setdefault(function, Hint())  # for a helper that calls it back
        if is_new and function in self._wrong:
            with suppress(Unfinished, RecursionError):
                self._hints[function] = self._search(function)
        return self._hints[function]

    def _search(self, function: str) -> Hint:
        parts, searcher = self._parts[function], self._searcher
        steps = searcher.code.seen_by(self._failing(function)[0])
        defined = definitions(steps)
        if function not in defined:
            return Hint()
        used = called_from(function, defined)[1:]
        helpers = [each for each in used if each in self._wrong or self._is_blank(each)]
        base = {step: code for each in helpers for step, code in self._right(each, defined).items()}
        if helpers and searcher.passes(base, parts):
            return self._inherited(function, helpers, base)
        settled = {*self._parts, *(name for step in base for name in step.binds)} - {function}
        candidates = Candidates(steps, {name: self._keys[name] for name in parts}, settled)
        if not candidates.edits:
            return Hint()
        probe = candidates.probe(MOST_EDITS, STEPS, self._seconds)

        def is_proven(fix: Collection[Edit]) -> bool:
            at_risk = self._at_risk(set(map(candidates.home_of, fix)), defined)
            return searcher.passes(base | candidates.code(fix), [*parts, *at_risk])

        for fix in searcher.fixes(candidates, probe, steps, base)[:_MOST_PROOFS]:
            if not any(is_rewrite(step.node, fix) for step in candidates.code(fix)) and is_proven(
                fix
            ):
                if self._is_judged_loosely(parts):
                    fewer = (each for n in range(1, len(fix)) for each in combinations(fix, n))
                    fix = next(filter(is_proven, fewer), fix)
                self._mended[function] = base | candidates.code(fix)
                return self._described(candidates, fix, helpers)
        return Hint()

    def _right(self, helper: str, defined: Mapping[str, Step]) -> dict[Step, str]:
        """The student's own helper, mended, or else the solution's."""
        if self._hint(helper).changes:
            return self._mended[helper]
        part = self._parts[helper][0]
        return {defined[helper]: swap_source(self._keys[part], part)}

    def _inherited(self, function: str, helpers: Sequence[str], base: dict[Step, str]) -> Hint:
        theirs = [self._hints[each] for each in helpers]
        changes = tuple(dict.fromkeys(change for hint in theirs for change in hint.changes))
        if not all(hint.changes for hint in theirs) or len(changes) > MOST_EDITS:
            return Hint()
        self._mended[function] = base
        return Hint(changes, tuple(helpers), is_inherited=True)

    def _at_risk(self, changed: set[str], defined: Mapping[str, Step]) -> list[str]:
        """The parts that are right, and use a function that is to be changed."""
        return [
            part
            for function, parts in self._parts.items()
            if changed.intersection(called_from(function, defined)[1:])
            for part in parts
            if self._statuses.get(part) == "correct" and function not in changed
            if not set(self._wrong).intersection(called_from(function, defined))
        ]

    def _is_judged_loosely(self, parts: Sequence[str]) -> bool:
        """Whether results other than the solution's can be right, which the search cannot see."""
        return any(
            isinstance(key.probe(name), Sample) or getattr(key.parts[name].type, "check", None)
            for name, key in self._keys.items()
            if name in parts
        )

    def _described(self, candidates: Candidates, fix: Sequence[Edit], after: Sequence[str]) -> Hint:
        changes, code = [], self._searcher.code
        for edit in fix:
            step = candidates.tops[candidates.home_of(edit)]
            statement, line = code.statement_of(step), getattr(edit.at, "lineno", 1)
            cell = code.job.steps[statement.cell]
            assert isinstance(cell, Cell)
            name, above = self._plan.places[cell.label]
            written = statement.text.split("\n")[line - 1].strip()[:300]
            number = above + statement.line + line
            changes.append(Change(edit.kind, name, number, written, gist_of(step.node, edit)))
        diffs = (diff_of(step.node, fix) for step in candidates.code(fix))
        changes.sort(key=lambda each: (len(each.cell), each.cell, each.line))
        return Hint(tuple(changes), tuple(after), diff="\n...\n".join(diffs))
