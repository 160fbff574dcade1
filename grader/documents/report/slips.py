"""A stored result as a `Slip`: what was wrong, in terms that hold across variants."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from grader.checks.answers.compare.reading import as_items, hashable
from grader.checks.judge.answer_key import AnswerKey
from grader.checks.probes.decoding import decode
from grader.checks.questions.variant import Variant
from grader.documents.report.parameters import datum_of
from grader.documents.report.records import Slip
from grader.errors import AuthorError
from grader.gradebook.result import PartResult

_WIDTH = 160
_DIGITS = re.compile(r"(?<![\w.])-?\d[\d.]*(?:e[-+]?\d+)?")
_STOPPED = {"timeout": "does not finish in time", "out-of-memory": "runs out of memory"}


def slip_of(key: AnswerKey, result: PartResult) -> Slip | None:
    """None for an answer that is simply right, or that was never judged."""
    if result.name not in key.parts or result.status in ("grader-fault", "unmarked"):
        return None
    if result.status == "correct" and "followed" not in result.detail:
        return None
    value = None
    with suppress(ValueError):
        value = decode(result.value)
    signs: list[str] = []
    if not result.mistake and result.status not in ("correct", "blank"):
        with suppress(AuthorError):
            signs += _signs(key, result, value)
    return Slip(
        result.status,
        datum_of(value, key.parts[result.name].type.number_tolerance() is not None),
        _short(result.answer),
        _short(result.expected),
        result.mistake,
        tuple(map(_short, signs)),
    )


def _short(text: str) -> str:
    return text if len(text) <= _WIDTH else f"{text[:_WIDTH]}…"


def _signs(key: AnswerKey, result: PartResult, value: Any) -> Iterator[str]:
    kind = key.parts[result.name].type
    if result.status in _STOPPED:
        yield _STOPPED[result.status]
    elif result.failure:
        yield f"raises {_DIGITS.sub('…', str(result.failure))}"
        yield f"raises {result.failure.type}"
    elif finding := result.detail.get("finding"):
        yield f"draws from the wrong distribution ({finding})"
    elif " returned " in result.answer:
        yield from _signs_of_call(result)
    elif result.status == "unreadable":
        yield f"is of the wrong form: {_DIGITS.sub('…', result.feedback)}"
    elif value is not None and kind.number_tolerance() is None:
        position, text = None, ""
        with suppress(AttributeError, KeyError):  # The options depend on more of the solution.
            known = Variant(key.params, lambda name: key.answers[name], key.folder)
            position, text = kind.option_position(value, known), kind.option_text(value, known)
        if text:
            yield f"is “{text}”"
            return
        yield f"is {result.answer}"
        if position is not None:
            yield f"is option {position + 1} of their own list"
        else:
            yield from _signs_of_members(value, key.expected(result.name).value)


def _signs_of_call(result: PartResult) -> Iterator[str]:
    call, _, got = result.answer.rpartition(" returned ")
    if got == "None":
        yield "returns None"
    with suppress(ValueError):
        seen, want = float(got), float(result.expected.rpartition(" returned ")[2])
        if seen and want and math.isfinite(seen / want):
            yield f"returns {seen / want:.4g} × the right result"
        if math.isfinite(seen - want):
            yield f"returns the right result {'+' if seen > want else '−'} {abs(seen - want):.6g}"
        yield f"returns {got}"
    yield f"fails on {call}"


def _signs_of_members(value: Any, right: Any) -> Iterator[str]:
    listed, wanted = as_items(value), as_items(right)
    if listed is None or wanted is None:
        return
    got, want = set(map(hashable, listed)), set(map(hashable, wanted))
    if got == want:
        yield "has the right items in another order or number"
    elif got < want:
        yield f"leaves out {len(want - got)} of the right items"
        yield "leaves out some of the right items"
    elif got > want:
        yield f"has the right items and {len(got - want)} more"
        yield "has the right items and others"
