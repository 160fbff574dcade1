"""A formula that names an earlier one, such as `sensitivity / epsilon`, written out in full."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile

from grader.checks.judge.answer_key import AnswerKey
from grader.checks.probes.observation import Observation


def formulas_before(key: AnswerKey, name: str) -> list[str]:
    """The earlier formulas that `name` may use, if it is one itself."""
    parts = {each: part for one in (*key.uses, key) for each, part in one.parts.items()}
    if not hasattr(kind := parts[name].type, "written_out"):
        return []
    return [each for each in takewhile(name.__ne__, parts) if type(parts[each].type) is type(kind)]


def written_out(
    key: AnswerKey, name: str, seen: Observation, earlier: Mapping[str, Observation]
) -> Observation:
    """The student's own earlier formulas are put in, right or wrong."""
    value = seen.value
    for each in reversed(formulas_before(key, name)):
        if each in earlier:
            value = key.parts[name].type.written_out(value, each, earlier[each].value)  # type: ignore[attr-defined]
    return seen if value is seen.value else replace(seen, value=value)
