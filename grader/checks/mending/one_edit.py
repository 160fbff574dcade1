"""Partial credit for a function that one small edit would make right. Both engines share this."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from grader.checks.judge.answer_key import AnswerKey
from grader.checks.judge.dependencies import Step
from grader.checks.mending.candidates import Candidates
from grader.checks.mending.hint import MAY_BE_MENDED
from grader.checks.probes.mending.probe import Mending
from grader.checks.questions.answer_type import Verdict
from grader.checks.questions.model import Part

SECONDS = 30.0
"""Of processor time. Every edit is tried, so this only ends a search that cannot be finished."""


def could_gain(part: Part, verdict: Verdict) -> bool:
    return verdict.status in MAY_BE_MENDED and verdict.credit < part.type.one_edit


def slips_of(
    steps: Sequence[Step], key: AnswerKey, name: str, swapped: Collection[str]
) -> Candidates | None:
    """None if there is no attempt to edit."""
    slips = Candidates(steps, {name: key}, swapped, only_slips=True)
    return slips if slips.tops else None


def single_edits(slips: Candidates) -> Mending:
    return slips.probe(most_edits=1, steps=0, seconds=SECONDS)


def credited(part: Part, verdict: Verdict) -> Verdict:
    credit = part.type.one_edit
    note = f"One small change would make it right, so it earns {credit * 100:.3g}% of the points."
    return replace(verdict, status="partial", credit=credit, feedback=_added(verdict, note))


def in_doubt(verdict: Verdict) -> Verdict:
    note = "A tutor will check whether one small change would make it right."
    return replace(verdict, status="needs-review", feedback=_added(verdict, note))


def _added(verdict: Verdict, note: str) -> str:
    said = verdict.feedback.rstrip()
    return f"{said}{'' if said.endswith(('.', '?', '!')) else '.'} {note}" if said else note
