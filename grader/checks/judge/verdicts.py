"""From an observation to a verdict: the answer type, accepted answers, follow-through, mistakes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from grader.checks.judge.answer_key import AnswerKey
from grader.checks.judge.earlier_names import written_out
from grader.checks.judge.follow_through import followed_through, named
from grader.checks.judge.side_effects import with_side_effects
from grader.checks.probes.observation import Observation
from grader.checks.questions.answer_type import Verdict
from grader.checks.questions.model import Mistake, Part
from grader.errors import AuthorError, GraderError

FAULT_FEEDBACK = "The grader could not mark this part. A tutor will; it is not counted against you."


def judge_part(
    key: AnswerKey,
    part: Part,
    seen: Observation,
    earlier: Mapping[str, Observation],
    accepted: Sequence[str] = (),
    follow: bool = True,
    credit_only: bool = False,
) -> Verdict:
    """Never raises: an exception here is our fault, and its cause is in `detail["fault"]`."""
    try:
        with key.blame(f"Judging {part.name}"):
            seen = written_out(key, part.name, seen, earlier)
            verdict = _judge(key, part, seen, earlier if follow else {}, accepted, credit_only)
            if verdict.credit not in (0, *part.credit_steps) and not part.type.gives_any_credit:
                raise AuthorError(
                    f"{part.name} was given credit {verdict.credit}, which its answer type does "
                    "not list in partial_credits."
                )
            if credit_only:
                return verdict
            return with_side_effects(verdict, key, part.name, earlier).plain()
    except GraderError as error:
        return Verdict("grader-fault", feedback=FAULT_FEEDBACK, detail={"fault": str(error)})


def observe_mistake(key: AnswerKey, part: Part, mistake: Mistake) -> Observation | None:
    """What a student's answer is compared with, or None where `mistake` does not apply."""
    if (part.name, mistake) not in key.mistakes_seen:
        if not applies(key, part, mistake):
            return None
        probe = key.reference_probe(part.name, is_mistake=True)
        seen = key.observe_answer(probe, mistaken_answer(key, part, mistake))
        key.mistakes_seen[part.name, mistake] = seen
    return key.mistakes_seen[part.name, mistake]


def applies(key: AnswerKey, part: Part, mistake: Mistake) -> bool:
    test = mistake.applies
    return test is None or key.call(_doing(part, mistake), lambda: bool(test(key.variant)))


def mistaken_answer(key: AnswerKey, part: Part, mistake: Mistake) -> Any:
    return key.call(_doing(part, mistake), lambda: mistake.answer(key.variant))


def _doing(part: Part, mistake: Mistake) -> str:
    return f"The mistake {mistake.label!r} of {part.name}"


def observe_accepted(key: AnswerKey, part: Part, expression: str) -> Observation:
    """The answer that a tutor's expression gives, over the variant's parameters and solution."""
    tools = {"math": math, "np": np, "Fraction": Fraction}
    names = {**tools, **key.namespace(), **key.params, "v": key.variant}
    answer = key.call(f"The accepted answer {expression!r}", lambda: eval(expression, names))
    return key.observe_answer(key.reference_probe(part.name, is_mistake=True), answer)


def _judge(
    key: AnswerKey,
    part: Part,
    seen: Observation,
    earlier: Mapping[str, Observation],
    accepted: Sequence[str],
    credit_only: bool = False,
) -> Verdict:
    case = key.case(part.name, credit_only)
    if seen.state != "ok":
        return _unanswered(part.name, seen)
    best = key.judge(part.name, seen, case)
    if best.status == "correct":
        return best
    if not key.is_sound(part.name):
        raise AuthorError(f"The solution fails its own test of {part.name}. Run `grader verify`.")

    def matches(other: Observation | None) -> bool:
        if other is None or other.state != "ok":
            return False
        as_other = replace(case, expected=other, is_mistake=True, credit_only=True)
        return key.judge(part.name, seen, as_other).status == "correct"

    for expression in accepted:
        if matches(observe_accepted(key, part, expression)):
            return Verdict("correct", 1, "Accepted as another right answer.", best.answer)
    if best.status not in ("wrong", "partial"):
        return best
    own = best
    for followed in followed_through(key, part, seen, earlier):
        if (followed.credit, bool(followed.mistake)) > (best.credit, bool(best.mistake)):
            best = followed
        if best.status == "correct":
            return best
    for mistake in sorted(part.mistakes, key=lambda each: -each.credit):
        if matches(observe_mistake(key, part, mistake)):
            if mistake.once and (first := _first_made_in(key, part, mistake, earlier)):
                note = f"This repeats the slip in your {first}, so it earns its marks."
                detail = {"followed": [first]}
                return Verdict("correct", 1, note, own.answer, own.expected, detail=detail)
            if best.mistake and best.credit > mistake.credit:
                return best
            return named(best if best.credit > mistake.credit else own, mistake)
    return best


def _first_made_in(
    key: AnswerKey, part: Part, mistake: Mistake, earlier: Mapping[str, Observation]
) -> str | None:
    for name in part.follows:
        holder, seen = key.holder_of(name), earlier.get(name)
        verdict = holder and seen and _judge(holder, holder.parts[name], seen, {}, ())
        if verdict and verdict.mistake == mistake.label:
            return name
    return None


def _unanswered(name: str, seen: Observation) -> Verdict:
    failure = seen.failure
    match seen.state:
        case "blank":
            return Verdict("blank", feedback="No answer was given.")
        case "undefined":
            name = seen.value[:100] if isinstance(seen.value, str) else name
            return Verdict("blank", feedback=f"Nothing is named {name}. Check its spelling.")
        case "too-large":
            why = f": {failure.message}" if failure else ""
            return Verdict("unreadable", feedback=f"{name} is too large to read{why}.")
        case "timeout":
            text = (
                f"The code for {name} did not finish in time. It may be too slow for the larger "
                "inputs, or have a loop that never ends. Try it on a large input, and look for "
                "work that is done again and again."
            )
            return Verdict("timeout", feedback=text, failure=failure)
        case "out-of-memory":
            text = f"The code for {name} ran out of memory. Look for something that keeps growing."
            return Verdict("out-of-memory", feedback=text, failure=failure)
    return Verdict("error", feedback=f"The code for {name} raised {failure}", failure=failure)
