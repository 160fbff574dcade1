"""A verification as lines and rows of text."""

import json
from collections.abc import Iterator
from pathlib import Path

from grader.authoring.verify.mutation import Mutation
from grader.authoring.verify.survey import Finding, label
from grader.authoring.verify.verification import Verification
from grader.formats.wording import count

PART_HEADERS = ("Question", "Part", "Type", "Mistakes", "A neighbour's answer passes")


def part_rows(result: Verification) -> Iterator[tuple[str, ...]]:
    survey = result.survey
    for name, part in result.assignment.parts.items():
        tried = survey.neighbours[name]
        passes = f"{survey.neighbours_passing[name] / tried:.1%} of {tried}" if tried else "-"
        kind = type(part.type).__name__.lower()
        yield result.assignment.question_of(name), name, kind, str(len(part.mistakes)), passes


def finding_lines(result: Verification) -> Iterator[str]:
    survey = result.survey
    if result.unchanged:
        yield (
            f"Note: {count(result.unchanged, 'question')} of {len(result.assignment.questions)} "
            "passed before, and did not change since."
        )
    for finding in survey.findings.values():
        if survey.is_coincidence(finding):
            yield (
                f"Note: {finding.fault.part}: its answer happens to be in {finding.fault.subject} "
                f"on {_how_often(finding, result)}. `grader build` draws those again."
            )
    for name, part in result.assignment.parts.items():
        for mistake in () if result.faults else part.mistakes:
            if (name, mistake.label) not in survey.applied:
                yield f"Note: {name}: the mistake {mistake.label!r} applied to no variant."
    parts = result.assignment.parts.items()
    if weaker := [name for name, part in parts if part.type.runs_beside_the_student]:
        yield (
            f"Note: the tests of {', '.join(weaker)} run beside the student's code. That code "
            "could read their expected values, or pass them with an object that equals anything."
        )
    for name, part in result.assignment.parts.items():
        if part.type.passes_untouched and part.points:
            yield f"Note: {name}: a student can earn it without answering."
    for finding in result.faults:
        fault, first = finding.fault, label(finding.variants[0])
        place = "/".join(filter(None, (fault.question, fault.part))) or result.assignment.name
        yield f"FAULT [{fault.kind}] {place}: {fault.message}"
        numbers = f" with {finding.numbers}" if finding.numbers else ""
        often = (
            "Looked for on a few variants" if finding.few else f"On {_how_often(finding, result)}"
        )
        yield f"    {often}; first on {first}{numbers}"


def mutation_lines(result: Verification, root: Path) -> Iterator[str]:
    for mutation in result.mutations:
        yield from _survivor_lines(mutation, root)
        yield from _spread_lines(mutation)
        for fault in mutation.faults:
            yield f"FAULT [{fault.kind}] {fault}"
    total = sum(each.total for each in result.mutations)
    survivors = sum(len(each.survivors) for each in result.mutations)
    unexplained = sum(len(each.unexplained) for each in result.mutations)
    share = f" ({1 - survivors / total:.1%})" if total else ""
    yield (
        f"Mutants: {total - survivors} of {total} caught{share}, {survivors - unexplained} marked "
        f"equivalent, {unexplained} unexplained."
    )
    if any(each.spread for each in result.mutations):
        yield "To charge a slip once, name the earlier part in the later one's follows=[...]."
    if unexplained:
        yield (
            "Add a test input that catches each survivor. If one is right after all, add its key "
            "and the reason to Question(equivalent={...})."
        )


def conclusion(result: Verification) -> str:
    checked = f"the original and {count(result.survey.variants, 'variant')}"
    if result.faults:
        return f"{result.assignment.name} has {count(len(result.faults), 'fault')} on {checked}."
    clean = (
        f"{result.assignment.name} is clean on {checked}, {result.rehearsed} of them also run "
        "whole in the sandbox"
    )
    return f"{clean}." if result.passed else f"{clean}, but its mutants need attention."


def _survivor_lines(mutation: Mutation, root: Path) -> Iterator[str]:
    for mutant in mutation.survivors:
        path = Path(mutant.file)
        file = path.relative_to(root) if path.is_relative_to(root) else path
        unexplained = mutant in mutation.unexplained
        yield f"{'SURVIVED' if unexplained else 'Equivalent'}: {file}, line {mutant.place[0]}"
        yield from (f"    {line}" for line in mutant.diff)
        yield f"    Key: {json.dumps(mutant.key, ensure_ascii=False)}"
        if not unexplained:
            yield f"    Reason: {mutation.question.spec.equivalent[mutant.key]}"
        yield ""


def _spread_lines(mutation: Mutation) -> Iterator[str]:
    for parts, mutants in mutation.spread.items():
        yield f"Note: one edit costs marks in {len(parts)} parts: {', '.join(parts)}."
        others = f", and {count(len(mutants) - 1, 'other edit')}" if mutants[1:] else ""
        yield f"    {mutants[0].key}{others}"


def _how_often(finding: Finding, result: Verification) -> str:
    drawn = sum(map(bool, finding.variants))
    counts = [f"{drawn} of {count(result.survey.variants, 'variant')}"] if drawn else []
    return " and ".join(["the original"] * (0 in finding.variants) + counts)
