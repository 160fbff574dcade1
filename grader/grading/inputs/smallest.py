"""The smallest failing input of each wrong function, found once and kept with its result."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext
from typing import Any

from grader.checks.answers.compare.showing import show_call
from grader.checks.probes.inputs.domain import Domain
from grader.checks.probes.inputs.trees import Tree, size
from grader.checks.probes.spec import calls_to_json
from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.formats.digests import digest
from grader.formats.progress import Progress, silent
from grader.gradebook.book import Gradebook
from grader.gradebook.result import SMALLEST, PartResult
from grader.gradebook.results import cached_result, save_smallest
from grader.grading.inputs.bench import Bench
from grader.grading.inputs.class_work import Benches, ClassRun, Graded, class_run, graded_work
from grader.grading.inputs.comparing import failure_in, kind_of_failure
from grader.grading.inputs.shrinking import shrink
from grader.sandbox.job import Runner

STEPS = 200_000
_FAILED = ("wrong", "partial", "error", "unreadable", "timeout")
_known: dict[str, dict[str, Any]] = {}
"""By the code, the variant and the failing call, so that one failure is shrunk once."""
_MOST_KNOWN = 2_000


def shrink_failures(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    owners: Collection[str] | None = None,
    *,
    jobs: int | None = None,
    unsafe: bool = False,
    runner: Runner | None = None,
    progress: Progress = silent,
) -> dict[str, str]:
    """Add to the feedback on each attempt that counts. No mark moves.

    Returns, by owner, why some work could not be tried. It is tried again next time.
    """
    if not (tasks := list(unshrunk(book, assignment, owners))):
        return {}
    own = class_run(course, book, assignment, {"jobs": jobs, "unsafe": unsafe})
    with nullcontext(ClassRun(course, book, assignment, runner)) if runner else own as run:
        for graded, found in run.each(_smallest_of, tasks, progress):
            save_smallest(book, graded.attempt, graded.outline.tests_digest, found)
    return run.failed


def unshrunk(
    book: Gradebook, assignment: Assignment, owners: Collection[str] | None
) -> Iterator[tuple[Graded, list[PartResult]]]:
    names = {name for name, part in assignment.parts.items() if part.type.takes_other_inputs}
    for graded in graded_work(book, assignment, owners) if names else ():
        wrong = {n for n, part in graded.outline.parts.items() if part.status in _FAILED} & names
        result = cached_result(book, graded.attempt, graded.outline.tests_digest) if wrong else None
        parts = [
            part
            for part in (result.parts if result else ())
            if part.name in wrong and SMALLEST not in part.detail
            if part.answer or part.status == "timeout"
        ]
        if parts:
            yield graded, parts


def _smallest_of(benches: Benches, parts: Sequence[PartResult]) -> dict[str, dict[str, Any]]:
    return {part.name: _smallest(benches(part.name), part) for part in parts}


def _smallest(benches: Sequence[Bench], part: PartResult) -> dict[str, Any]:
    for bench in benches:
        calls = json.dumps(calls_to_json(bench.probe.calls))
        key = digest(bench.code, bench.variant, calls, part.status, part.answer)
        if key in _known:
            return _known[key]
        if (found := _shrunk(bench, part)) is not None:
            if len(_known) < _MOST_KNOWN:
                _known[key] = found
            return found
        if bench.was_stopped:
            break
    return {}


def _shrunk(bench: Bench, part: PartResult) -> dict[str, Any] | None:
    """None if the failure does not show here, and empty if its call is the smallest."""
    domain = Domain(bench.probe.calls, bench.words())
    if (start := _failing_test(bench, domain, part)) is None:
        return None
    failing = shrink(bench, domain, *start, STEPS)
    if failing is None:
        return None
    # The feedback on a timeout names no call, so even a test's own is news.
    if size(failing.tree) >= size(start[0]) and part.status != "timeout":
        return {}
    if (verdict := failing.verdict).answer == part.answer:
        return {}  # Both calls are too long to show whole, and read the same.
    if not bench.is_borne_out(failing.call, verdict, STEPS):
        return None
    return {key: getattr(verdict, key) for key in ("feedback", "answer", "expected", "detail")}


def _failing_test(bench: Bench, domain: Domain, part: PartResult) -> tuple[Tree, str] | None:
    """The call that the feedback is about, and how it fails."""
    tests = dict(zip(domain.trees, bench.probe.calls, strict=True))
    if part.status == "timeout":
        named = sorted(tests, key=size)
    else:
        named = [t for t in tests if part.answer.startswith(show_call(bench.function, tests[t]))]
    if len(named) == 1 and part.status in ("wrong", "error") and not _broke_a_rule(part):
        return named[0], kind_of_failure(part.status, part.failure.type if part.failure else "")
    verdicts = bench.attempt([tests[each] for each in named], STEPS) if named else []
    failing = [(t, kind) for t, v in zip(named, verdicts, strict=False) if (kind := failure_in(v))]
    return next((each for each in failing if each[1] == "timeout"), failing[0] if failing else None)


def _broke_a_rule(part: PartResult) -> bool:
    return part.failure is not None and part.failure.type == "Rule"
