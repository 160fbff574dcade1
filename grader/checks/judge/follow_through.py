"""Judging an answer against the solution run again with the student's own earlier answers.

The student's values can make that run do anything, so whatever goes wrong with it only means
that there is no follow-through.
"""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from grader.checks.judge.answer_key import AnswerKey
from grader.checks.probes.observation import Observation
from grader.checks.probes.spec import Read
from grader.checks.probes.values import dumps
from grader.checks.questions.answer_type import Case, Verdict
from grader.checks.questions.model import Part
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError


def followed_through(
    key: AnswerKey, part: Part, seen: Observation, earlier: Mapping[str, Observation]
) -> Iterator[Verdict]:
    own = _usable_answers(key, part, earlier)
    # A student may have reused one earlier answer and worked another out afresh.
    choices = [own, *({name: own[name]} for name in own if len(own) > 1)] if own else []
    for answers in choices:
        try:
            verdict = _follow(key, part, seen, answers)
        except AuthorError:
            continue
        if verdict:
            note = f"This follows from your own {' and '.join(answers)}, so it earns its marks."
            yield replace(
                verdict,
                feedback=note if verdict.status == "correct" else verdict.feedback,
                detail={**verdict.detail, "followed": list(answers)},
            )


def _follow(
    key: AnswerKey, part: Part, seen: Observation, answers: Mapping[str, Any]
) -> Verdict | None:
    with key.blame("Follow-through"):
        run = key.run(f"follow {hashlib.sha256(dumps(answers).encode()).hexdigest()}", answers)
    expected = key.observe(key.reference_probe(part.name), run)
    if expected.state != "ok":
        return None
    variant = Variant(key.params, run.namespace.__getitem__, key.folder)
    case = Case(key.probe(part.name), expected, variant)
    again = expected if isinstance(case.probe, Read) else key.observe(case.probe, run)
    if again.state != "ok" or key.judge(part.name, again, case, run).status != "correct":
        return None  # such as a result that is not a number
    return key.judge(part.name, seen, case, run)


def _usable_answers(
    key: AnswerKey, part: Part, earlier: Mapping[str, Observation]
) -> dict[str, Any]:
    usable = {}
    for name in part.follows:
        holder, seen = key.holder_of(name), earlier.get(name)
        if holder and seen and seen.state == "ok":
            with suppress(AuthorError):
                value = holder.call(f"Reading {name}", partial(_other_value, holder, name, seen))
                if value is not None:
                    usable[name] = value
    return usable


def _other_value(key: AnswerKey, name: str, seen: Observation) -> Any:
    value = key.parts[name].type.in_range(seen.value, key.variant)
    return None if dumps(value) == dumps(key.expected(name).value) else value
