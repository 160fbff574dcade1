"""Follow-through from a function: when to swap in the solution's, its code, and what that earns.

A run with a helper swapped in has solution code beside the student's. So only the credit and the
name of a mistake are kept from it, and never a value, a message or any output.
"""

import ast
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from grader.checks.judge.answer_key import AnswerKey
from grader.checks.judge.dependencies import Dependencies, Step, steps_of
from grader.checks.judge.follow_through import listed
from grader.checks.probes.kinds import probe_kind
from grader.checks.probes.probe import Probe
from grader.checks.probes.script import Script
from grader.checks.probes.spec import Calls, Read, Sample, Sequences
from grader.checks.questions.answer_type import Verdict

_SETTLED = ("correct", "grader-fault")


def followed(key: AnswerKey, name: str) -> list[str]:
    """The parts that `name` follows, however indirectly, earliest first."""
    holder = key.holder_of(name)
    direct = holder.parts[name].follows if holder else ()
    return list(dict.fromkeys(each for one in direct for each in (*followed(key, one), one)))


def _has_probe(key: AnswerKey, name: str, *kinds: type[Probe]) -> bool:
    holder = key.holder_of(name)
    return holder is not None and issubclass(probe_kind(holder.probe_json(name)), kinds)


def is_function(key: AnswerKey, name: str) -> bool:
    return _has_probe(key, name, Calls, Sample, Sequences)


def _code_name(key: AnswerKey, name: str) -> str:
    """What the code calls a part's function or value. A function may be several parts."""
    holder = key.holder_of(name)
    return holder.probe_json(name).get("of", name) if holder and is_function(key, name) else name


def has_own_name(key: AnswerKey, name: str) -> bool:
    """Whether the part is a value or a function, whose code can be traced from its name."""
    return _has_probe(key, name, Read, Calls, Sample, Sequences)


class Slips:
    """What one student's earlier answers mean for later ones. `verdicts` may still be growing."""

    def __init__(
        self, sources: Callable[[], Iterable[str]], verdicts: Mapping[str, Verdict]
    ) -> None:
        self._read_sources, self._verdicts = sources, verdicts

    @cached_property
    def _sources(self) -> list[str]:
        return list(self._read_sources())

    @cached_property
    def _code(self) -> Dependencies:
        return Dependencies(self._sources)

    def to_swap(self, key: AnswerKey, name: str) -> list[str]:
        """The student's wrong or blank functions that `name` follows and uses, if it lost marks."""
        if self._verdicts[name].status in _SETTLED:
            return []
        helpers = self._helpers(key, name)
        wrong = [each for each in helpers if self._is_wrong(each)]
        if has_own_name(key, name) or self._is_blank(name):
            wrong = [each for each in wrong if self._is_mentioned(_code_name(key, each))]
        if not wrong:
            return []
        attempts = self._attempts(key, name)
        if has_own_name(key, name):  # What a scenario or a plot uses cannot be told from its name.
            own = _code_name(key, name)
            under = self._code.under(own) - {own}
            used = {each for each in helpers if _code_name(key, each) in under}
            wrong = [each for each in wrong if each in used]
            if not is_function(key, name) and used.isdisjoint(attempts):
                wrong = [each for each in wrong if self._is_blank(each)]  # The rest are constants.
        elif not _has_probe(key, name, Script):  # Such as how efficient that very function is.
            wrong = [
                each for each in wrong if _code_name(key, each) not in key.probe(name).subjects
            ]
        if set(wrong) <= set(attempts) or _asks_for_more(
            key, name, [_code_name(key, each) for each in wrong]
        ):
            return wrong
        return []

    def is_invented(self, key: AnswerKey, name: str) -> bool:
        """Whether a wrong value that functions should have given cannot have come from them."""
        verdict, earlier = self._verdicts.get(name), followed(key, name)
        if not verdict or verdict.status != "wrong" or verdict.mistake:
            return False
        if not _has_probe(key, name, Read):
            return False
        if not any(is_function(key, each) for each in earlier):
            return False
        if not (attempts := self._attempts(key, name)):
            # Unless it is worked out in code, and needs none of them in the solution either.
            solution = Dependencies(step.text for step, _ in solution_steps(key))
            needed = (each for each in solution.under(name) if is_function(key, each))
            return self._code.is_constant(name) or any(each in earlier for each in needed)
        if self._code.is_constant(name):  # It may be typed in from what a wrong function gave.
            return not any(map(self._is_wrong, attempts))
        used = self._code.under(name)
        return any(each in used and self.is_invented(key, each) for each in earlier)

    def _is_wrong(self, name: str) -> bool:
        """Also where it earned its marks by repeating an earlier slip."""
        verdict = self._verdicts[name]
        repeats = "followed" in verdict.detail and "swapped" not in verdict.detail
        return repeats or verdict.status not in _SETTLED

    def _is_blank(self, name: str) -> bool:
        return self._verdicts[name].status == "blank"

    def _is_mentioned(self, name: str) -> bool:
        """Anywhere but in its own heading. This spares most unfinished work from being parsed."""
        use = re.compile(rf"(?<!def )(?<!class )\b{name}\b")
        return any(name in source and use.search(source) for source in self._sources)

    def _helpers(self, key: AnswerKey, name: str) -> list[str]:
        earlier = (each for each in followed(key, name) if each in self._verdicts)
        return [each for each in earlier if is_function(key, each)]

    def _attempts(self, key: AnswerKey, name: str) -> list[str]:
        return [
            each
            for each in self._helpers(key, name)
            if not self._is_blank(each)
            if not (self._is_wrong(each) and self._code.is_constant(_code_name(key, each)))
        ]


def _asks_for_more(key: AnswerKey, name: str, helpers: Collection[str]) -> bool:
    """Whether the part needs any code from a student besides these helpers.

    If not, swapping them in would give its marks to the untouched handout.
    """
    steps = [each for each in solution_steps(key) if each[0].binds.isdisjoint(helpers)]
    if has_own_name(key, name):
        subjects: Sequence[str] = [_code_name(key, name)]
    elif _has_probe(key, name, Script):
        subjects = key.probe(name).subjects
    else:
        own = solution_steps(key, with_used=False)
        return any(is_hidden and step.binds.isdisjoint(helpers) for step, is_hidden in own)
    code = Dependencies(step.text for step, _ in steps)
    names = {each for subject in subjects for each in (subject, *code.under(subject))}
    return any(is_hidden and (step.binds | step.changes) & names for step, is_hidden in steps)


def solution_steps(key: AnswerKey, with_used: bool = True) -> Iterator[tuple[Step, bool]]:
    """Each statement, and whether students write some of it."""
    keys = (*key.uses, key) if with_used else (key,)
    for cell in (cell for each in keys for cell in each.code()):
        for step in steps_of(cell.source):
            lines = range(step.node.lineno, (step.node.end_lineno or 0) + 1)
            yield step, any(line in lines for line in cell.hidden)


def swaps_for(key: AnswerKey, parts: Iterable[str]) -> dict[str, str]:
    """`swap_source` of each part, by the name of its function."""
    return {_code_name(key, part): swap_source(key, part) for part in parts}


def swap_source(key: AnswerKey, part: str) -> str:
    """Code that sets the part's function to the solution's, and no other name.

    It holds the imports and the hidden code that the helper needs. Given code, and answers that
    are values, are read from the student's own work.
    """
    holder, helper = key.holder_of(part), _code_name(key, part)
    assert holder
    keys = (*holder.uses, holder)
    values = {name for each in keys for name in each.parts if not is_function(each, name)}
    steps = [
        step
        for step, is_hidden in solution_steps(holder)
        if step.is_import or helper in step.binds or (is_hidden and not step.binds & values)
    ]
    body = "\n".join(step.text for step in _needed(steps, helper))
    # In a function, so that the solution's names and the student's cannot disturb each other.
    inside = ast.parse("def _right(): pass")
    assert isinstance(inside.body[0], ast.FunctionDef)
    inside.body[0].body = ast.parse(f"{body}\nreturn {helper}").body
    return f"{ast.unparse(inside)}\n{helper} = _right()\ndel _right\n"


def _needed(steps: Sequence[Step], helper: str) -> list[Step]:
    tools = {name for step in steps if step.is_import for name in step.binds}
    bound = {name for step in steps for name in step.binds} - tools
    wanted = {helper}
    while True:
        kept = [step for step in steps if (step.binds | (step.changes & bound)) & wanted]
        if not (more := {name for step in kept for name in step.reads} - wanted):
            return kept
        wanted |= more


def with_right_helpers(ordinary: Verdict, swapped: Verdict, helpers: Sequence[str]) -> Verdict:
    """The better of two verdicts. Of `swapped`, only words that the author wrote are kept."""
    names = listed(helpers)
    if swapped.status == "grader-fault":
        cause = f"the run with the solution's {names} in place of the student's failed"
        return replace(swapped, detail={"fault": cause})
    if swapped.status == "needs-review":
        return Verdict.undecided(f"in the run with the solution's {names}")
    explains = bool(swapped.mistake) and not ordinary.mistake
    if swapped.credit < ordinary.credit or (swapped.credit == ordinary.credit and not explains):
        return ordinary
    if ordinary.status == "needs-review" and swapped.status != "correct":
        return ordinary
    note = f"This goes wrong only because of your {names}, so it earns its marks."
    if swapped.status != "correct":
        own = swapped.feedback if swapped.mistake else "It is still only partly right."
        note = f"Marked with a right {names} in place of yours, so that a slip counts once. {own}"
    causes = [*helpers, *swapped.detail.get("followed", ())]
    return Verdict(
        swapped.status,
        swapped.credit,
        note,
        ordinary.answer,
        ordinary.expected,
        detail={"followed": causes, "swapped": list(helpers)},
        mistake=swapped.mistake,
    )
