"""Partial credit, where the author offers it, for work one edit from right."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from grader.checks.judge.right_helpers import Slips, swaps_for
from grader.checks.judge.verdicts import FAULT_FEEDBACK
from grader.checks.mending.candidates import definitions
from grader.checks.mending.one_edit import could_gain, credited, in_doubt, single_edits, slips_of
from grader.checks.questions.answer_type import Verdict
from grader.course.variants.paper import Paper
from grader.grading.hints.searching import RunFailed, Searcher, Unfinished
from grader.grading.hints.work_code import WorkCode
from grader.grading.judging import Verdicts, statements_in
from grader.sandbox.job import Job, Report


def credit_slips(
    paper: Paper,
    job: Job,
    judged: Verdicts,
    accepted: Mapping[str, Sequence[str]],
    run: Callable[[Job], Report],
) -> Verdicts:
    parts = paper.assignment.parts
    near = [name for name, each in judged.items() if could_gain(parts[name], each.verdict)]
    if not near:
        return judged
    searcher = Searcher(paper, WorkCode(job), accepted, run)
    slips = Slips(lambda: statements_in(job), {name: each.verdict for name, each in judged.items()})
    raised = dict(judged)
    for name in near:
        verdict, later = judged[name].verdict, judged[name].later
        try:
            if _is_one_edit_away(searcher, slips, name):
                verdict = credited(parts[name], verdict)
        except (Unfinished, RecursionError):
            verdict = in_doubt(verdict)
        except RunFailed as error:
            cause = f"the search for one edit that would mend it failed: {error}"
            verdict = Verdict("grader-fault", feedback=FAULT_FEEDBACK, detail={"fault": cause})
        later = later if later and later.credit > verdict.credit else None
        raised[name] = replace(judged[name], verdict=verdict, later=later)
    return raised


def _is_one_edit_away(searcher: Searcher, earlier: Slips, name: str) -> bool:
    """With right helpers where the part follows them, so that their slips are not charged again."""
    key = searcher.paper.key(searcher.paper.assignment.question_of(name))
    steps = searcher.code.seen_by(name)
    defined, swaps = definitions(steps), swaps_for(key, earlier.to_swap(key, name))
    if (slips := slips_of(steps, key, name, swaps)) is None:
        return False
    if slips.is_too_long:
        raise Unfinished
    base = {defined[each]: code for each, code in swaps.items() if each in defined}
    fixes = searcher.fixes(slips, single_edits(slips), steps, base)
    return any(searcher.passes(base | slips.code(fix), [name]) for fix in fixes)
