"""The class tests the tests: calls on which work with full marks differs from the solution."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

from grader.checks.probes.inputs.traits import Edge
from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.formats.progress import Progress, silent
from grader.gradebook.book import Gradebook
from grader.grading.inputs.class_work import Graded, class_run, graded_work
from grader.grading.inputs.differing import Effort, Suspect, Tried, search_parts, try_parts

_ALL_TRIES, _LEAST_TRIES, _MOST_TRIES = 200_000, 300, 2_000
"""A small class is searched more deeply. A large one shares what each search finds."""
_SECONDS_A_TRY = 0.0005
_MANY = 5
Stage = Callable[[str], AbstractContextManager[Progress]]


@dataclass
class Gap:
    """A call that the tests lack."""

    part: str
    call: str
    """As Python: `call(...)`."""
    edges: frozenset[Edge]
    """How it goes beyond the author's own calls."""
    agreeing: int
    asked: int
    """The accepted answers that were tried on it."""
    is_doubtful: bool
    """Whether so many differ beyond one of its edges that the task probably ends there."""
    got: str
    expected: str
    """What the first student's work did, and the solution on their variant."""
    students: list[str] = field(default_factory=list)
    """Those for whom it is the smallest call to differ."""


@dataclass
class PartSearch:
    accepted: int = 0
    inputs: int = 0
    unsearched: list[str] = field(default_factory=list)


@dataclass
class ClassSearch:
    parts: dict[str, PartSearch]
    gaps: list[Gap] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)

    def as_json(self) -> list[dict[str, str]]:
        """What `grader verify --class --json` prints."""
        return [
            {"student": student, "part": gap.part, "call": gap.call}
            for gap in self.gaps
            if not gap.is_doubtful
            for student in gap.students
        ]


def search_class(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    *,
    jobs: int | None = None,
    unsafe: bool = False,
    stage: Stage = lambda label: nullcontext(silent),
) -> ClassSearch:
    """It stores nothing, and moves no mark."""
    assignment.refuse_if_otter_zip()
    names = [name for name, part in assignment.parts.items() if part.type.takes_other_inputs]
    if not (work := graded_work(book, assignment)):
        raise GraderError(
            f"No work for {assignment.name} is graded yet, and --class searches graded work. "
            f"Run `grader grade {assignment.name} DOWNLOAD` first."
        )
    found = ClassSearch({name: PartSearch() for name in names})
    if not (tasks := _efforts(work, names)):
        return found
    suspects: dict[str, dict[str, Suspect]] = {name: {} for name in names}
    benches: list[tuple[Graded, dict[str, int]]] = []
    with class_run(course, book, assignment, {"jobs": jobs, "unsafe": unsafe}) as run:
        with stage("Searching") as progress:
            for graded, parts in run.each(search_parts, tasks, progress):
                benches.append((graded, {n: each.bench for n, each in parts.items() if each}))
                for name, searched in parts.items():
                    found.parts[name].accepted += 1
                    if searched is None:
                        found.parts[name].unsearched += graded.students
                        continue
                    found.parts[name].inputs += searched.inputs
                    for each in searched.suspects:
                        suspects[name].setdefault(each.source, each)
        ranked = {name: sorted(each.values(), key=_rank) for name, each in suspects.items() if each}
        again = [
            (graded, {name: (at, ranked[name]) for name, at in parts.items() if name in ranked})
            for graded, parts in benches
            if parts.keys() & ranked.keys()
        ]
        with stage("Trying each call on the class") if again else nullcontext(silent) as progress:
            tried = list(run.each(try_parts, again, progress))
    for name, calls in ranked.items():
        found.gaps += _gaps(name, calls, [(g, parts[name]) for g, parts in tried if name in parts])
    found.outdated, found.failed = run.outdated, run.failed
    return found


def _efforts(
    work: Sequence[Graded], names: Sequence[str]
) -> list[tuple[Graded, dict[str, Effort]]]:
    accepted = [
        (
            graded,
            [n for n, p in graded.outline.parts.items() if n in names and p.status == "correct"],
        )
        for graded in work
    ]
    count = sum(len(parts) for _, parts in accepted) or 1
    tries = min(max(_ALL_TRIES // count, _LEAST_TRIES), _MOST_TRIES)
    effort = Effort(tries, tries * _SECONDS_A_TRY)
    return [(graded, dict.fromkeys(parts, effort)) for graded, parts in accepted if parts]


def _rank(suspect: Suspect) -> tuple[object, ...]:
    return len(suspect.edges), suspect.size


def _gaps(
    name: str, suspects: Sequence[Suspect], tried: Sequence[tuple[Graded, Tried]]
) -> list[Gap]:
    agreeing = Counter(call for _, each in tried for call in each.agrees)
    differing = Counter(call for _, each in tried for call in each.differs)
    edges = {each.source: each.edges for each in suspects}
    lost = Counter(edges[call] for _, each in tried for call in each.proven)
    outside = [each for each, n in lost.items() if each and n >= _MANY and 3 * n > len(tried)]

    def is_doubtful(call: str) -> bool:
        return any(each <= edges[call] for each in outside)

    gaps: dict[str, Gap] = {}
    for graded, each in tried:
        for call in sorted(each.proven, key=is_doubtful)[:1]:
            counts = agreeing[call], agreeing[call] + differing[call]
            said = each.proven[call].answer, each.proven[call].expected
            gap = Gap(name, call, edges[call], *counts, is_doubtful(call), *said)
            gaps.setdefault(call, gap).students += graded.students
    return sorted(gaps.values(), key=lambda g: (g.is_doubtful, len(g.edges), -len(g.students)))
