"""What must hold of a question's variant before it is handed out."""

import pickle
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from grader.checks.answers.compare.rules import Rules
from grader.checks.answers.compare.values import difference
from grader.checks.judge.answer_key import AnswerKey
from grader.checks.judge.follow_through import worked_out
from grader.checks.judge.verdicts import judge_part, mistaken_answer, observe_mistake
from grader.checks.probes.observation import Observation
from grader.checks.probes.spec import Read, Sample
from grader.checks.probes.values import dumps
from grader.checks.questions.answer_type import Verdict
from grader.checks.questions.model import Mistake, Part
from grader.checks.suites.pytests import advice_on_stub
from grader.course.variants.borrowing import borrow, can_borrow
from grader.course.variants.leaks import STUB_OUTPUT, find_leaks, shown_by
from grader.course.variants.paper import Paper
from grader.course.variants.screening import in_doubt
from grader.course.variants.stub import Stub, run_stub
from grader.errors import AuthorError

_REPEATED_DRAWS = 24
_cannot_borrow: set[str] = set()
"""The versions of questions that failed their checks only when they borrowed."""


@dataclass(frozen=True)
class Fault:
    kind: str
    question: str
    part: str
    message: str
    subject: str = ""
    """Which mistake, or which place in the handout."""
    by_chance: bool = False
    """Whether a sound question can meet it now and then, as when a number in its text happens to
    equal the answer. Such a variant is still drawn again."""

    def __str__(self) -> str:
        return f"{self.part or self.question}: {self.message}"


def faults(paper: Paper, question_id: str) -> list[Fault]:
    """Raises `AuthorError` for what no other draw would fix. Later questions may be undrawn."""
    version = paper.question(question_id).version
    tries_borrowing = version not in _cannot_borrow and can_borrow(paper, question_id)
    if tries_borrowing and (found := _faults_borrowing(paper, question_id)) is not None:
        return found
    with paper.key(question_id).staying():
        fault = next(all_faults(paper, question_id), None)
    if tries_borrowing and not fault:
        _cannot_borrow.add(version)
    if fault and fault.kind == "unrepeatable":  # Another draw could only pass by luck.
        folder = paper.question(question_id).folder
        raise AuthorError(str(fault), folder / "solution.py.j2", variant=paper.owner)
    return [fault] if fault else []


def chance_leaks(paper: Paper, question_id: str) -> list[Fault]:
    """The first answer that the text happens to hold. One run of the solution shows it."""
    return list(islice((f for f in _leak_faults(paper, question_id, "") if f.by_chance), 1))


def _faults_borrowing(paper: Paper, question_id: str) -> list[Fault] | None:
    """None if there is a fault that borrowing may have caused."""
    with suppress(AuthorError), paper.key(question_id).staying():
        fault = next(all_faults(paper, question_id, stub=borrow(paper, question_id)), None)
        if fault is None or (fault.by_chance and fault.subject != STUB_OUTPUT):
            return [fault] if fault else []
    paper.forget(question_id)
    return None


def all_faults(
    paper: Paper, question_id: str, thorough: bool = False, stub: Stub | None = None
) -> Iterator[Fault]:
    """Unless `thorough`, a mistaken random function that a small sample already tells apart is
    not sampled in full. Sampling is most of what a build costs."""
    key = paper.key(question_id)
    unsound = [*_unrepeatable(key), *_solution_faults(key)]
    yield from unsound
    if unsound:  # The other checks compare with the solution, so they would only echo this.
        return
    stub = stub or run_stub(paper, question_id)
    for name, part in key.parts.items():
        verdict = judge_part(key, part, key.observe(key.probe(name), stub.workspace), {})
        if verdict.credit and not part.type.passes_untouched:
            text = f"The untouched stub earns {verdict.credit:.0%}. Is a solution comment missing?"
            text += f" {advice_on_stub(verdict)}" if part.type.needs_project else ""
            yield Fault("stub", question_id, name, text)
    if thorough:
        yield from _idle_faults(key)
        yield from _follow_faults(key)
    yield from _leak_faults(paper, question_id, stub.printed)
    for part in key.parts.values():
        screened = not thorough and part.type.is_sampled
        for mistake in in_doubt(key, part) if screened else part.mistakes:
            yield from _mistake_faults(key, part, mistake)


def _leak_faults(paper: Paper, question_id: str, printed: str) -> Iterator[Fault]:
    for leak in find_leaks(paper, question_id, shown_by(paper, question_id, printed)):
        yield Fault("leak", question_id, leak.part, leak.message, leak.place, leak.by_chance)


def _idle_faults(key: AnswerKey) -> Iterator[Fault]:
    for name, part in key.parts.items():
        probe = key.probe(name)
        if (idle := probe.idle_answer()) is not None:
            seen = key.observe_answer(probe, idle)
            if judge_part(key, part, seen, {}).credit == 1:
                text = (
                    "Code that does nothing earns full marks. Add a call on which the solution "
                    "returns, prints, changes, writes or draws something."
                )
                yield Fault("does-nothing", key.question_id, name, text)


def _follow_faults(key: AnswerKey) -> Iterator[Fault]:
    for name, part in key.parts.items():
        if not part.follow_with:
            continue
        if not isinstance(key.probe(name), Read):
            text = "follow_with is for an answer that is a value. Remove it."
            yield Fault("follow-with", key.question_id, name, text)
            continue
        verdicts = [key.judge(name, seen, key.case(name)) for seen in worked_out(key, part, {})]
        if {verdict.status for verdict in verdicts} != {"correct"}:
            text = "From the right earlier answers, follow_with does not give the right answer."
            yield Fault("follow-with", key.question_id, name, text)


def _solution_faults(key: AnswerKey) -> Iterator[Fault]:
    for name in key.parts:
        if (verdict := key.own_verdict(name)).status != "correct":
            text = f"The solution's own answer is judged {verdict.status}. {_reason(verdict)}"
            yield Fault("solution", key.question_id, name, text)


def _unrepeatable(key: AnswerKey) -> Iterator[Fault]:
    for name in key.parts:
        probe, first = key.probe(name), key.expected(name)
        if isinstance(probe, Sample):
            probe = replace(probe, draws=_REPEATED_DRAWS)
            first = key.observe(probe, key.solved("observed"))
            second = key.observe(probe, key.solved("again"))
        elif (reference := key.reference_probe(name)) is probe:
            second = key.observe_again(name)
        else:
            second = key.observe(reference, key.solved("again"))
        if not _alike(_contents(first), _contents(second)):
            text = (
                "Two runs of the solution disagree. Take randomness only from the question's "
                "draw, a fixed seed, or the `rng` that is passed in."
            )
            yield Fault("unrepeatable", key.question_id, name, text)


def _contents(seen: Observation) -> list[Any]:
    raised = [each.raised and each.raised.type for each in seen.outcomes]
    return [seen.state, seen.value, raised, *(each.value for each in seen.outcomes)]


def _alike(first: Any, second: Any) -> bool:
    """Threaded linear algebra may round differently from one run to the next."""
    if pickle.dumps(first) == pickle.dumps(second):  # the quickest way to see that they are equal
        return True
    if (text := dumps(first)) == dumps(second):
        return True
    return '{"opaque":' not in text and difference(second, first, Rules()) is None


def _mistake_faults(key: AnswerKey, part: Part, mistake: Mistake) -> Iterator[Fault]:
    seen = observe_mistake(key, part, mistake)
    if seen is None:
        return
    probe = key.probe(part.name)
    if part.type.reference_probe(probe, True) is not probe:
        seen = key.observe_answer(probe, mistaken_answer(key, part, mistake))
    verdict = judge_part(key, part, seen, {}, credit_only=True)
    named = f"The mistake {_short(mistake.label)}"
    if verdict.status == "correct":
        kind = "mistake-is-right"
        text = (
            f"{named} earns full marks. Draw numbers or calls that tell it from the right "
            "answer, or say with applies= where it is a mistake."
        )
    elif not verdict.mistake:
        kind, verdict = "mistake-unmatched", judge_part(key, part, seen, {})
        text = f"{named} is judged {verdict.status}, and not recognised. {_reason(verdict)}"
    elif verdict.credit != mistake.credit:
        kind = "mistake-credit"
        cause = f"it is taken for {_short(verdict.mistake)}"
        if verdict.mistake == mistake.label:
            cause = "the part's own check gives it more"
        text = f"{named} earns {verdict.credit:.0%}, not {mistake.credit:.0%}: {cause}."
    else:
        return
    yield Fault(kind, key.question_id, part.name, text, mistake.label)


def _reason(verdict: Verdict) -> str:
    return verdict.detail.get("fault") or verdict.detail.get("check_raised") or _told(verdict)


def _told(verdict: Verdict) -> str:
    raised = verdict.detail.get("test_raised")
    return f"The test raised {raised}." if raised else verdict.feedback


def _short(label: str) -> str:
    return repr(label if len(label) <= 60 else f"{label[:57]}...")
