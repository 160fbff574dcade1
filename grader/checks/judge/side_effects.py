"""Telling a student when an earlier answer may have spoilt the data that a later one used."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile

from grader.checks.judge.answer_key import AnswerKey
from grader.checks.probes.observation import Observation
from grader.checks.probes.spec import Read
from grader.checks.questions.answer_type import Verdict


def with_side_effects(
    verdict: Verdict, key: AnswerKey, name: str, earlier: Mapping[str, Observation]
) -> Verdict:
    """Only values suffer, since a function is tested on fresh copies of its inputs."""
    is_lost = verdict.status in ("wrong", "error", "unreadable") and not verdict.mistake
    if not is_lost or not isinstance(key.probe(name), Read):
        return verdict
    for other in takewhile(name.__ne__, earlier):
        holder = key.holder_of(other)
        if holder and (note := holder.parts[other].type.side_effect(other, earlier[other])):
            return replace(verdict, feedback=f"{verdict.feedback.rstrip('.')}. {note}")
    return verdict
