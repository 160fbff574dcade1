"""From an observation to a verdict: the answer type, accepted answers, follow-through, mistakes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from grader.errors import AuthorError, GraderError
from grader.judge.answer_key import AnswerKey
from grader.judge.side_effects import with_side_effects
from grader.probes.observation import Observation
from grader.probes.observe import observe
from grader.probes.values import dumps
from grader.questions.answer_type import Case, Verdict
from grader.questions.model import Mistake, Part
from grader.questions.variant import Variant

FAULT_FEEDBACK = "The grader could not mark this part. A tutor will; it is not counted against you."


def judge_part(
    key: AnswerKey,
    part: Part,
    seen: Observation,
    earlier: Mapping[str, Observation],
    accepted: Sequence[str] = (),
) -> Verdict:
    """Never raises: an exception here is our fault, and its cause is in `detail["fault"]`."""
    try:
        with key.blame(f"Judging {part.name}"):
            verdict = _judge(key, part, seen, earlier, accepted)
            if verdict.credit not in (0, *part.credit_steps):
                raise AuthorError(
                    f"{part.name} was given credit {verdict.credit}, which its answer type does "
                    "not list in partial_credits."
                )
            return with_side_effects(verdict, key, part.name, earlier)
    except GraderError as error:
        return Verdict("grader-fault", feedback=FAULT_FEEDBACK, detail={"fault": str(error)})


def observe_mistake(key: AnswerKey, part: Part, mistake: Mistake) -> Observation | None:
    """What a student's answer is compared with, or None where `mistake` does not apply."""
    if (part.name, mistake) not in key.mistakes_seen:
        with key.blame(f"The mistake {mistake.label!r} of {part.name}"):
            if mistake.applies is not None and not mistake.applies(key.variant):
                return None
            other = {part.name: mistake.answer(key.variant)}
            key.mistakes_seen[part.name, mistake] = key.reference(part.name, other, is_mistake=True)
    return key.mistakes_seen[part.name, mistake]


def accepted_answer(key: AnswerKey, expression: str) -> Any:
    """The value of a tutor's expression over the variant's parameters and solution."""
    tools = {"math": math, "np": np, "Fraction": Fraction}
    try:
        return eval(expression, {**tools, **key.namespace(), **key.params, "v": key.variant})
    except GraderError:
        raise
    except Exception as error:
        raise AuthorError(
            f"The accepted answer {expression!r} raised {type(error).__name__}: {error}",
            key.folder,
            variant=key.label,
        ) from error


def _judge(
    key: AnswerKey,
    part: Part,
    seen: Observation,
    earlier: Mapping[str, Observation],
    accepted: Sequence[str],
) -> Verdict:
    case = Case(key.probe(part.name), key.expected(part.name), key.variant)
    if seen.state != "ok":
        return _unanswered(part.name, seen)
    best = part.type.verdict(seen, case)
    if best.status == "correct":
        return best
    if not key.is_sound(part.name):
        raise AuthorError(f"The solution fails its own test of {part.name}. Run `grader verify`.")

    def matches(other: Observation | None) -> bool:
        if other is None or other.state != "ok":
            return False
        as_other = replace(case, expected=other, is_mistake=True)
        return part.type.verdict(seen, as_other).status == "correct"

    for expression in accepted:
        other = {part.name: accepted_answer(key, expression)}
        if matches(key.reference(part.name, other, is_mistake=True)):
            return Verdict("correct", 1, "Accepted as another right answer.", best.answer)
    if best.status not in ("wrong", "partial"):
        return best
    for followed in _followed_through(key, part, seen, earlier):
        best = followed if followed.credit > best.credit else best
        if best.status == "correct":
            return best
    for mistake in sorted(part.mistakes, key=lambda each: -each.credit):
        if matches(observe_mistake(key, part, mistake)):
            return _named(best, mistake)
    return best


def _named(verdict: Verdict, mistake: Mistake) -> Verdict:
    credit = max(verdict.credit, mistake.credit)
    return replace(
        verdict,
        status="partial" if credit else "wrong",
        credit=credit,
        feedback=mistake.feedback,
        mistake=mistake.label,
        detail={**verdict.detail, "diagnosis": verdict.feedback},
    )


def _unanswered(name: str, seen: Observation) -> Verdict:
    failure = seen.failure
    match seen.state:
        case "blank":
            return Verdict("blank", feedback="No answer was given.")
        case "undefined":
            return Verdict("blank", feedback=f"Nothing is named {name}. Check its spelling.")
        case "too-large":
            why = f": {failure.message}" if failure else ""
            return Verdict("unreadable", feedback=f"{name} is too large to read{why}.")
        case "timeout":
            text = f"The code for {name} did not finish in time. Look for a loop that never ends."
            return Verdict("timeout", feedback=text, failure=failure)
        case "out-of-memory":
            text = f"The code for {name} ran out of memory. Look for something that keeps growing."
            return Verdict("out-of-memory", feedback=text, failure=failure)
    return Verdict("error", feedback=f"The code for {name} raised {failure}", failure=failure)


def _followed_through(
    key: AnswerKey, part: Part, seen: Observation, earlier: Mapping[str, Observation]
) -> Iterator[Verdict]:
    """Verdicts against the solution run again with the student's own earlier answers."""
    own = _usable_answers(key, part, earlier)
    # A student may have reused one earlier answer and worked another out afresh.
    choices = [own, *({name: own[name]} for name in own if len(own) > 1)] if own else []
    for answers in choices:
        try:
            namespace = key.run(answers)
        except AuthorError as error:
            if isinstance(error.__cause__, ArithmeticError | ValueError | LookupError):
                continue  # the student's value leads nowhere, as in a division by zero
            raise
        expected = key.reference(part.name, namespace)
        if expected.state != "ok":
            continue
        variant = Variant(key.params, namespace.__getitem__, key.folder)
        case = Case(key.probe(part.name), expected, variant)
        if part.type.verdict(observe(case.probe, namespace), case).status != "correct":
            continue  # such as a result that is not a number
        verdict = part.type.verdict(seen, case)
        note = f"This follows from your own {' and '.join(answers)}, so it earns its marks."
        yield replace(
            verdict,
            feedback=note if verdict.status == "correct" else verdict.feedback,
            detail={**verdict.detail, "followed": list(answers)},
        )


def _usable_answers(
    key: AnswerKey, part: Part, earlier: Mapping[str, Observation]
) -> dict[str, Any]:
    usable = {}
    for name in part.follows:
        holder, seen = key.holder_of(name), earlier.get(name)
        if holder is None or seen is None or seen.state != "ok":
            continue
        value = holder.parts[name].type.in_range(seen.value, holder.variant)
        if value is not None and dumps(value) != dumps(holder.expected(name).value):
            usable[name] = value
    return usable
