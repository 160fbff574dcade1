"""Telling a student which line cost them a part."""

import re
from collections.abc import Sequence

from grader.checks.probes.observation import Failure
from grader.grading.submissions.plan import Plan
from grader.sandbox.job import Skipped

_UNDEFINED = re.compile(r"name '(\w+)' is not defined")
_CAUSES = {
    "timeout": "did not finish in time",
    "out-of-memory": "ran out of memory",
    "crash": "crashed Python",
}


def place_of(failure: Failure) -> str:
    """Such as "cell 7, line 2" or "work.py, line 40", for a failure that `Plan.locate` gave."""
    cell = f"cell {failure.cell}" if failure.cell.isdigit() else failure.cell
    if cell == "handout":
        return "the given code"
    return f"{cell}, line {failure.line}" if cell and failure.line else cell


def explain(feedback: str, failure: Failure | None, skipped: Sequence[Skipped], plan: Plan) -> str:
    """`feedback` with the line that failed, and the earlier failure behind it if there is one."""
    if failure is None:
        return feedback
    sentences = [_sentence(feedback)]
    if place := place_of(failure):
        sentences.append(f"See {place}" + (f": {failure.code}" if failure.code else "."))
    root, name = _root_cause(failure, skipped)
    if root is not None:
        what = _CAUSES.get(root.cause, f"raised {root.failure}")
        where = place_of(plan.locate(root.failure)) or "an earlier statement"
        sentences.append(_sentence(f"{name} was never set, because {where} {what}"))
    return "\n".join(sentences)


def _root_cause(failure: Failure, skipped: Sequence[Skipped]) -> tuple[Skipped | None, str]:
    root, name = None, ""
    for each in reversed(skipped):
        missing = _UNDEFINED.search(failure.message) if failure.type == "NameError" else None
        if missing and missing[1] in each.names and each.failure.message != failure.message:
            root, name, failure = each, missing[1], each.failure
    return root, name


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."
