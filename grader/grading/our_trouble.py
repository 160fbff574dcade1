"""Whether a part failed through this machine: a refusal in the sandbox, or an absent module."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from grader.checks.probes.observation import Failure, Observation, failure_from_json
from grader.checks.probes.observe import CELL_PREFIX
from grader.checks.probes.trouble import Trouble
from grader.checks.questions.answer_type import Verdict
from grader.grading.otter.sandboxed import Noted
from grader.grading.reliance import Undone, rests_on, would_change
from grader.grading.submissions.handout import NOT_RUN, Handout
from grader.grading.submissions.plan import Plan, plan_run
from grader.grading.submissions.statements import describe, split
from grader.grading.submissions.work import Work
from grader.sandbox.job import Cell, Report
from grader.sandbox.observations import outline

_IMPORT = re.compile(r"(?:^|[:;])[ \t]*(?:from +(\w+)|import +([\w., ]+))", re.MULTILINE)


def our_trouble(part: str, verdict: Verdict, report: Report, plan: Plan, handout: Handout) -> str:
    """Why `verdict` must not stand, or nothing."""
    if verdict.credit >= 1:
        return ""
    seen = (outline(each, part) for each in (report.in_place, report.at_end) if part in each)
    own = [failure for each in seen for failure in failures_in(each)]
    skipped = [each.failure for each in report.skipped]
    stopped = {text: f for f in skipped if f.trouble for text in _statement_at(f.trouble, plan)}
    return _cause(part, verdict.status, own, skipped, stopped, plan.steps, handout)


def our_trouble_under_otter(
    part: str, verdict: Mapping[str, Any], noted: Sequence[Noted], work: Work
) -> str:
    """The same from the verdict that a kernel logged. There an error ends its whole cell."""
    try:
        own = list(filter(None, map(failure_from_json, verdict.get("raised", ()))))
    except (TypeError, LookupError, ValueError, OverflowError, AttributeError):
        own = []  # the submission can write to that log
    if verdict.get("status") == "correct" or work.reading is None or not (own or noted):
        return ""
    stopped = {}
    for each in noted:
        if trouble := each.failure.trouble:
            statements = list(split(each.cell))
            first = max(sum(line < trouble.line for line, _ in statements) - 1, 0)
            code = "".join(each.cell.split("\n")[trouble.line - 1 : trouble.line]).strip()
            failure = replace(each.failure, code=code)
            stopped.update({text: failure for _, text in statements[first:]})
    # A name that is missing or still `...` may be so only because its cell ended early.
    status = "error" if part in work.reading.answered else str(verdict.get("status"))
    steps, others = plan_run(work.reading, work.handout).steps, [each.failure for each in noted]
    return _cause(part, status, own, others, stopped, steps, work.handout)


def _cause(
    part: str,
    status: str,
    own: Sequence[Failure],
    others: Sequence[Failure],
    stopped: Mapping[str, Failure],
    steps: Sequence[Cell | str],
    handout: Handout,
) -> str:
    """`own` are the part's failures, and `stopped` has the failure of each statement's text."""
    for failure in own:
        if failure.trouble and _is_ours(failure, handout):
            return str(failure.trouble)
    # Installing it is the one mend for the whole class, so there is no need to be sparing.
    for trouble in (failure.trouble for failure in others):
        if trouble and not trouble.library and _is_needed(trouble, handout):
            return str(trouble)
    undone = {
        describe(text).key: Undone(str(failure.trouble), would_change(text))
        for text, failure in stopped.items()
        if _is_ours(failure, handout)
    }
    if not undone or (status == "blank" and not any("%run" in text for text in stopped)):
        return ""
    return rests_on(part, steps, lambda text: undone.get(describe(text).key), [*own, *others]) or ""


def failures_in(seen: Observation) -> list[Failure]:
    return list(filter(None, (seen.failure, *(each.raised for each in seen.outcomes))))


def _is_ours(failure: Failure, handout: Handout) -> bool:
    if (trouble := failure.trouble) is None:
        return False
    if trouble.library or _is_needed(trouble, handout):
        return True
    given = (line.strip() for cell in handout.worksheet.cells for line in cell.source.split("\n"))
    return trouble.kind == "refused" and bool(failure.code) and failure.code in given


def _is_needed(trouble: Trouble, handout: Handout) -> bool:
    """Whether it is a module that the given code, the solution or a given file imports."""
    if trouble.kind != "absent":
        return False
    worksheet = handout.worksheet
    sources = [c.solved for c in worksheet.cells if c.kind == "code" and c.role not in NOT_RUN]
    sources += [
        b.source for cell in handout.code.values() for b in cell if b.statement.kind == "import"
    ]
    sources += [
        data.decode(errors="replace") for n, data in worksheet.files.items() if n[-3:] == ".py"
    ]
    found = (each for source in sources for each in _IMPORT.findall(source))
    imported = (name.strip() for one, many in found for name in (one or many).split(","))
    names = {re.split(r"[. ]", name)[0] for name in imported}
    return trouble.subject.partition(".")[0] in names - {"google"}  # Colab's is only a habit


def _statement_at(trouble: Trouble, plan: Plan) -> Iterator[str]:
    for step in plan.steps:
        if isinstance(step, Cell) and trouble.file == f"{CELL_PREFIX}{step.label}>":
            yield from [text for line, text in split(step.source) if line < trouble.line][-1:]


def absent_modules(report: Report) -> list[str]:
    seen = (outline(each, key) for each in (report.in_place, report.at_end) for key in each)
    failures = [*(s.failure for s in report.skipped), *(f for o in seen for f in failures_in(o))]
    troubles = filter(None, (failure.trouble for failure in failures))
    return sorted({each.subject.partition(".")[0] for each in troubles if each.kind == "absent"})
