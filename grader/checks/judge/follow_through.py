"""Judging an answer against the solution run again with the student's own earlier answers.

The student's values can make that run do anything, so whatever goes wrong with it only means
that there is no follow-through.
"""

import hashlib
import inspect
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from grader.checks.answers.compare.reading import as_number
from grader.checks.judge.answer_key import AnswerKey
from grader.checks.judge.earlier_names import written_out
from grader.checks.judge.hosts import Workspace
from grader.checks.probes.observation import Observation
from grader.checks.probes.spec import Read
from grader.checks.probes.values import dumps
from grader.checks.questions.answer_type import Case, Verdict
from grader.checks.questions.model import Mistake, Part
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError

_MOST_RESULTS = 100


def followed_through(
    key: AnswerKey, part: Part, seen: Observation, earlier: Mapping[str, Observation]
) -> Iterator[Verdict]:
    """Each verdict has in `detail["followed"]` the earlier answers that it rests on."""
    own = _usable_answers(key, part, earlier)
    # A student may have reused one earlier answer and worked another out afresh.
    choices = [own, *({name: own[name]} for name in own if len(own) > 1)] if own else []
    for answers in choices:
        for verdict in _follow(key, part, seen, answers):
            names = listed(answers)
            note = f"This follows from your own {names}, so it earns its marks."
            if verdict.status != "correct":
                note = f"Marked from your own {names}. {verdict.feedback}"
            detail = {**verdict.detail, "followed": list(answers)}
            yield replace(verdict, feedback=note, detail=detail)


def listed(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def named(verdict: Verdict, mistake: Mistake) -> Verdict:
    credit = max(verdict.credit, mistake.credit)
    return replace(
        verdict,
        status="partial" if credit else "wrong",
        credit=credit,
        feedback=mistake.feedback,
        mistake=mistake.label,
        detail={**verdict.detail, "diagnosis": verdict.feedback},
    )


def worked_out(key: AnswerKey, part: Part, answers: Mapping[str, Any]) -> list[Observation]:
    """What the part's `follow_with` makes of these earlier answers."""
    probe = key.reference_probe(part.name, is_mistake=True)
    values = key.call(f"follow_with of {part.name}", lambda: _results(key, part, answers))
    return [key.observe_answer(probe, value) for value in values]


def _results(key: AnswerKey, part: Part, answers: Mapping[str, Any]) -> list[Any]:
    assert part.follow_with
    result = part.follow_with(_variant_with(key, answers))
    return list(islice(result, _MOST_RESULTS)) if inspect.isgenerator(result) else [result]


def _variant_with(key: AnswerKey, answers: Mapping[str, Any]) -> Variant:
    def value(name: str) -> Any:
        if name in answers:
            return answers[name]
        holder = key.holder_of(name)
        if answers and holder and (part := holder.parts[name]).follow_with:
            return _results(holder, part, answers)[0]
        return key.variant[name]

    return Variant(key.params, value, key.folder)


def _follow(
    key: AnswerKey, part: Part, seen: Observation, answers: Mapping[str, Any]
) -> Iterator[Verdict]:
    with suppress(AuthorError):
        run: Workspace | None = None
        if part.follow_with:
            results, variant = worked_out(key, part, answers), _variant_with(key, answers)
        else:
            with key.blame("Follow-through"):
                label = hashlib.sha256(dumps(answers).encode()).hexdigest()
                run = key.run(f"follow {label}", answers)
            results = [key.observe(key.reference_probe(part.name), run)]
            variant = Variant(key.params, run.namespace.__getitem__, key.folder)
        for expected in results:
            if expected.state == "ok" and not _takes_no_work(key, part, expected.value, answers):
                case = Case(key.probe(part.name), expected, variant)
                yield from filter(None, [_against(key, part, seen, case, run)])


def _against(
    key: AnswerKey, part: Part, seen: Observation, case: Case, run: Workspace | None
) -> Verdict | None:
    is_value = isinstance(case.probe, Read)
    again = key.observe(case.probe, run) if run and not is_value else case.expected
    if again.state != "ok" or key.judge(part.name, again, case, run).status != "correct":
        return None  # such as a result that is not a number
    verdict = key.judge(part.name, seen, case, run)
    if verdict.status not in ("wrong", "partial"):
        return verdict
    for mistake in sorted(part.mistakes, key=lambda each: -each.credit):
        with suppress(AuthorError):
            if _has_made(key, mistake, seen, case, run):
                return named(verdict, mistake)
    return verdict


def _has_made(
    key: AnswerKey, mistake: Mistake, seen: Observation, case: Case, run: Workspace | None
) -> bool:
    """Whether `seen` is what the mistake gives, from the student's own earlier answers."""
    name, doing, test = case.probe.name, f"The mistake {mistake.label!r}", mistake.applies
    if test and not key.call(doing, lambda: bool(test(case.variant))):
        return False
    answer = key.call(doing, lambda: mistake.answer(case.variant))
    probe = key.reference_probe(name, is_mistake=True)
    if run:
        other = key.observe(probe, run, probe.standing_in(answer, lambda: run.namespace))
    else:
        other = key.observe_answer(probe, answer)
    as_other = replace(case, expected=other, is_mistake=True)
    return other.state == "ok" and key.judge(name, seen, as_other, run).status == "correct"


def _takes_no_work(key: AnswerKey, part: Part, result: Any, answers: Mapping[str, Any]) -> bool:
    """A 0 or a 1 often passes through a step unchanged, and would pay for filling in all gaps."""
    if (number := as_number(result)) not in (0, 1):
        return False
    right = as_number(key.expected(part.name).value)
    return any(
        as_number(value) == number and as_number(holder.expected(name).value) != right
        for name, value in answers.items()
        if (holder := key.holder_of(name))
    )


def _usable_answers(
    key: AnswerKey, part: Part, earlier: Mapping[str, Observation]
) -> dict[str, Any]:
    usable = {}
    for name in part.follows:
        holder, seen = key.holder_of(name), earlier.get(name)
        if holder and seen and seen.state == "ok" and isinstance(holder.probe(name), Read):
            seen = written_out(holder, name, seen, earlier)
            with suppress(AuthorError):
                value = holder.call(f"Reading {name}", partial(_other_value, holder, name, seen))
                if value is not None:
                    usable[name] = value
    return usable


def _other_value(key: AnswerKey, name: str, seen: Observation) -> Any:
    is_formula = hasattr(key.parts[name].type, "written_out")
    if is_formula and key.judge(name, seen, key.case(name)).status == "correct":
        return None  # However it is written, the solution would give the same again.
    value = key.parts[name].type.in_range(seen.value, key.variant)
    return None if dumps(value) == dumps(key.expected(name).value) else value
