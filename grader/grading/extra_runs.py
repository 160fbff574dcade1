"""The follow stage: a student's job again, with the solution's helpers in place of wrong ones.

These runs hold solution code. They are made only for parts that have lost marks, and only on
this machine.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from grader.checks.judge.programs import bound_program
from grader.checks.judge.right_helpers import Slips, followed, swaps_for, with_right_helpers
from grader.checks.judge.swapping import Swaps, swapped_program
from grader.checks.judge.verdicts import FAULT_FEEDBACK
from grader.checks.questions.answer_type import Verdict
from grader.course.sandboxed import in_sandbox
from grader.course.variants.paper import Paper
from grader.grading.judging import Verdicts, judge_swapped, statements_in
from grader.grading.submissions.statements import describe, split
from grader.sandbox.job import Cell, Check, Job, Report

_FAILED = Verdict("grader-fault", feedback=FAULT_FEEDBACK)


def follow_helpers(
    paper: Paper,
    job: Job,
    ordinary: Verdicts,
    accepted: Mapping[str, Sequence[str]],
    run: Callable[[Job], Report],
) -> Verdicts:
    """`ordinary`, raised wherever a part does better with right helpers."""
    verdicts = {name: judged.verdict for name, judged in ordinary.items()}
    slips = Slips(lambda: statements_in(job), verdicts)
    question_of = paper.assignment.question_of
    keys = {name: paper.key(question_of(name)) for name in verdicts}
    keys = {name: key for name, key in keys.items() if key.parts[name].follows}
    tried: set[frozenset[str]] = set()
    for name, key in keys.items():
        helpers = slips.to_swap(key, name)
        if not helpers or frozenset(helpers) in tried:
            continue
        tried.add(frozenset(helpers))
        # One run serves every part that these helpers may have spoilt.
        parts = [each for each in keys if set(helpers) <= set(slips.to_swap(keys[each], each))]
        code = swaps_for(key, helpers)
        values = {each for part in parts for each in followed(keys[part], part)}
        values = {each for each in values if _is_read(job, each)}
        again = run(replace(job, steps=tuple(_swapped(job, code, {*parts, *values}))))
        withheld = [
            each for each in values if slips.is_invented(paper.key(question_of(each)), each)
        ]
        task = judge_swapped, paper, again, parts, withheld, accepted
        found = in_sandbox(paper.assignment, *task, leaves_nothing=paper.leaves_nothing)
        for part in parts:
            verdicts[part] = with_right_helpers(verdicts[part], found.get(part, _FAILED), helpers)
    raised = dict(ordinary)
    for name, verdict in verdicts.items():
        if verdict is not ordinary[name].verdict:
            later = ordinary[name].later
            later = later if later and later.credit > verdict.credit else None
            raised[name] = replace(ordinary[name], verdict=verdict, later=later)
    return raised


def _is_read(job: Job, name: str) -> bool:
    return any(
        isinstance(s, Check) and s.key == name and s.probe["kind"] == "Read" for s in job.steps
    )


def _swapped(job: Job, code: Mapping[str, str], checked: set[str]) -> Iterator[Cell | Check]:
    swaps = Swaps(code, (name for text in statements_in(job) for name in describe(text).binds))
    for step in job.steps:
        if isinstance(step, Check):
            if step.key in checked:
                yield step
        elif program := bound_program(step.source):
            name, value = program
            yield from _cells(step, swaps.before(code))
            yield replace(step, source=f"{name} = {swapped_program(value, code)!r}")
        else:
            yield from _cells(step, _pieces(step.source, swaps))


def _pieces(source: str, swaps: Swaps) -> Iterator[str]:
    """`source` is cut only where a helper goes in, since a cell's magic holds for all of it."""
    lines, start = source.split("\n"), 0
    for first, text in split(source):
        statement, end = describe(text), first + text.rstrip("\n").count("\n") + 1
        before, after = swaps.before(statement.reads), swaps.after(statement.binds)
        for at, helpers in ((first, before), (end, after)):
            if helpers:
                yield from ("\n".join(lines[start:at]) + "\n", *helpers)
                start = at
    yield "\n".join(lines[start:])


def _cells(cell: Cell, sources: Iterable[str]) -> Iterator[Cell]:
    for at, source in enumerate(sources):
        yield replace(cell, label=f"{cell.label} piece {at}", source=source)
