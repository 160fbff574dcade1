"""The parts in which one wrong edit costs marks, once follow-through has been given."""

from dataclasses import replace

from grader.authoring.verify.mutants import Mutant
from grader.checks.judge.answer_key import AnswerKey
from grader.checks.judge.dependencies import Dependencies, steps_of
from grader.checks.judge.right_helpers import followed, has_own_name
from grader.course.sandboxed import in_sandbox
from grader.course.variants.paper import Paper
from grader.grading.extra_runs import follow_helpers
from grader.grading.judging import cells_of, judge_reports
from grader.sandbox.job import Cell, Check, Job, Report, Runner


def parts_charged(
    paper: Paper, key: AnswerKey, mutant: Mutant, job: Job, report: Report, runner: Runner
) -> tuple[str, ...]:
    """`job` and `report` are the mutant's own question. Later ones are run if it reaches them.

    Where it can reach only one part, nothing is judged and nothing is returned.
    """
    users = [each for each in paper.keys.values() if each is key or key in each.uses]
    reached = _reached(key, mutant, users)
    if len(reached) < 2:
        return ()
    # A wrong value counts as invented unless the functions behind it are judged too.
    earlier = {name: holder for each, holder in reached.items() for name in followed(holder, each)}
    is_within = reached.keys() <= key.parts.keys()
    reached |= {name: at for name, later in earlier.items() if (at := later.holder_of(name))}
    if not is_within:
        job = _with_later(paper, key, mutant, job, reached)
        report = runner.run(job)
    seen = {name: each for name, each in report.in_place.items() if name in reached}
    reports = [replace(report, in_place=seen)]
    code = [cells_of(job)]
    (ordinary,) = in_sandbox(paper.assignment, judge_reports, paper, reports, {}, code, [{}])
    verdicts = follow_helpers(paper, job, ordinary, {}, runner.run)
    lost = tuple(name for name, judged in verdicts.items() if judged.verdict.credit < 1)
    # An edit that leaves an answer blank is no slip, and nothing follows from a blank.
    return () if lost and verdicts[lost[0]].verdict.status == "blank" else lost


def _reached(key: AnswerKey, mutant: Mutant, users: list[AnswerKey]) -> dict[str, AnswerKey]:
    """The parts that are built on the edited statement, with their keys."""
    before, after = (steps_of(text) for text in (mutant.original, mutant.source))
    kept = {step.text for step in after}
    edited = {
        name for step in before if step.text not in kept for name in step.binds | step.changes
    }
    code = Dependencies(cell.source for each in users for cell in each.code())

    def is_reached(holder: AnswerKey, name: str) -> bool:
        if has_own_name(holder, name):
            (subject,) = holder.probe(name).subjects
            return bool(edited & {subject, *code.under(subject)})
        # What a scenario or a program uses cannot be told from its name.
        steps = (step for cell in holder.code() for step in steps_of(cell.source))
        names = {*holder.probe(name).subjects, *(each for step in steps for each in step.reads)}
        return holder is key or any(edited & {each, *code.under(each)} for each in names)

    return {name: each for each in users for name in each.parts if is_reached(each, name)}


def _with_later(
    paper: Paper, key: AnswerKey, mutant: Mutant, job: Job, reached: dict[str, AnswerKey]
) -> Job:
    needed = {each for holder in reached.values() for each in (*holder.uses, holder)}
    steps: list[Cell | Check] = []
    files: dict[str, bytes] = {}
    for each in (each for each in paper.keys.values() if each in needed):
        code = list(each.code())
        if each is key:
            code[mutant.cell] = replace(code[mutant.cell], source=mutant.source)
        steps += [Cell(*cell) for cell in each.runnable(code)]
        parts = [part for name, part in each.parts.items() if name in reached]
        steps += [Check(part.name, each.probe_json(part.name), part.seconds) for part in parts]
        files |= each.files()
    return replace(job, steps=tuple(steps), files=files, limits=paper.assignment.config.limits)
