"""From the gradebook to a `Cohort`, one owner at a time."""

import math
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from grader.checks.judge.facts import Facts
from grader.checks.questions.model import Part, Shared
from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.course.sandboxed import in_sandbox
from grader.course.variants.drawing import draw_paper, original_paper
from grader.course.variants.paper import Paper, as_draws, draw_name, sources_of
from grader.course.worksheet import make_worksheet
from grader.documents.report.parameters import datum_of, features_of, literal, literals_of
from grader.documents.report.records import Cohort, Datum, Entry, Item, Numbers, Topic
from grader.documents.report.slips import slip_of
from grader.errors import AuthorError
from grader.formats.archives import unpack
from grader.formats.parallel import map_in_order, map_in_workers
from grader.formats.progress import Progress, silent
from grader.gradebook import groups
from grader.gradebook.attempts import intact_files
from grader.gradebook.book import Gradebook
from grader.gradebook.marks.derive import each_mark
from grader.gradebook.marks.model import StudentMark
from grader.gradebook.papers import stored_paper
from grader.gradebook.result import PartResult, Result
from grader.gradebook.results import latest_result
from grader.grading.submissions.blocks import Unusable
from grader.grading.submissions.decoding import decode
from grader.grading.submissions.documents import may_be_work
from grader.grading.submissions.notebooks import cell_source, parse_notebook

MAX_CODE_CHARACTERS = 1_000_000
MAX_LITERALS = 2_000
DECOY_SECONDS = 3.0
_DECOY_STEPS = 2
_DECOYS_TIMED = 8
_SELF_CHECK = r'\["\w+", \d+, \['
"""The set-up cell numbers the forms of its self-checks."""
_NOT_CODE = re.compile(r"#.*|(?<![A-Za-z0-9+/=])[A-Za-z0-9+/=]{60,}|" + _SELF_CHECK)
_LITERAL = re.compile(r"(?<![\w.])(?:\d(?:_?\d){0,30}\.?\d{0,30}|\.\d{1,30})(?:[eE][-+]?\d{1,2})?")
_Decoy = tuple[str, dict[str, tuple[str, int]], dict[str, Facts]]
"""Its owner, its draws and its answer keys."""


class Reader:
    """Makes the records of one assignment."""

    def __init__(self, course: Course, assignment: Assignment) -> None:
        self.assignment = assignment
        self.items = [_item(assignment, part) for part in assignment.parts.values()]
        self.topics = [
            Topic(
                question.id,
                question.title,
                tuple(
                    draw_name(each)
                    for each in sources_of(question)
                    if isinstance(each, Shared) or each.spec.draw
                ),
                question.id in assignment.optional,
                any(pool.sections for pool in assignment.pools if question in pool.questions),
            )
            for question in assignment.questions
        ]
        self._draws = sorted({draw for topic in self.topics for draw in topic.draws})
        original = original_paper(assignment)
        self.values = [
            name
            for key in original.keys.values()
            for name in key.parts
            if key.probe_json(name)["kind"] == "Read"
        ]
        code = (
            cell.solved for cell in make_worksheet(course, original).cells if cell.kind == "code"
        )
        self._public = set(literals_in("\n".join(code)))

    def numbers(self, paper: Paper) -> Numbers:
        features: dict[tuple[str, str], Datum] = {}
        literals: dict[tuple[str, str], float] = {}
        for draw in self._draws_of(paper):
            for name, value in paper.draws[draw].params.items():
                features |= {(draw, label): each for label, each in features_of(name, value)}
                literals |= {(draw, label): each for label, each in literals_of(name, value)}
        right = {}
        for name in filter(paper.assignment.parts.__contains__, self.values):
            key = paper.key(self.assignment.question_of(name))
            with suppress(AuthorError):  # Grading has already reported it.
                is_number = key.parts[name].type.number_tolerance() is not None
                if (datum := datum_of(key.expected(name).value, is_number)) is not None:
                    right[name] = datum
        return Numbers(paper.owner, features, literals, right)

    def entry(
        self,
        paper: Paper,
        scores: Mapping[str, float],
        results: Iterable[PartResult],
        code: str,
        *,
        name: str = "",
        section: str = "",
        settled: bool = True,
        stamp: str = "",
    ) -> Entry:
        slips, hints = {}, {}
        for result in results:
            if result.hint:
                hints[result.name] = result.hint
            if result.name in paper.assignment.parts:
                key = paper.key(self.assignment.question_of(result.name))
                if slip := slip_of(key, result):
                    slips[result.name] = slip
        own = {
            number
            for draw in self._draws_of(paper)
            for value in paper.draws[draw].params.values()
            for _, number in literals_of("", value, 200)
        }
        foreign = sorted(set(literals_in(code)) - own - self._public)[-MAX_LITERALS:]
        numbers = self.numbers(paper)
        absent = self.assignment.optional - {each.id for each in paper.assignment.questions}
        return Entry(
            numbers, name, section, scores, slips, frozenset(foreign), settled, stamp, absent, hints
        )

    def _draws_of(self, paper: Paper) -> list[str]:
        return [draw for draw in self._draws if draw in paper.draws]

    def decoys(
        self,
        count: int,
        seconds: float = DECOY_SECONDS,
        progress: Progress = silent,
        fewest: int = 0,
    ) -> list[Numbers]:
        """Variants that nobody was given: `count`, or as many as can be drawn in the time.

        Drawing stops early once it is clear that there is no time for more than `fewest`.
        """
        assignment, found = self.assignment, []

        def draw(step: int) -> list[_Decoy]:
            share = range(step, count, _DECOY_STEPS), seconds / _DECOY_STEPS, fewest / _DECOY_STEPS
            return in_sandbox(assignment, _decoys, assignment, self.values, *share, shares=True)

        progress(0, _DECOY_STEPS)
        for done, drawn in enumerate(map_in_order(draw, range(_DECOY_STEPS)), 1):
            for owner, draws, facts in drawn:
                paper = Paper(assignment, owner, as_draws(draws))
                paper.adopt(facts)
                found.append(self.numbers(paper))
            progress(done, _DECOY_STEPS)
        return found


def _decoys(
    assignment: Assignment, values: list[str], numbers: range, seconds: float, fewest: float
) -> list[_Decoy]:
    found: list[_Decoy] = []
    quickest, deadline = math.inf, (last := time.thread_time()) + seconds
    for number in numbers:
        with suppress(AuthorError):
            paper = draw_paper(assignment, b"", f"decoy {number}")
            for name in values:
                with suppress(AuthorError):
                    paper.key(assignment.question_of(name)).expected(name)
            facts = {question_id: key.facts for question_id, key in paper.keys.items()}
            found.append((paper.owner, paper.stored_draws, facts))
        now = time.thread_time()
        quickest, last = max(min(quickest, now - last), 1e-6), now
        is_futile = (
            len(found) >= _DECOYS_TIMED and len(found) + (deadline - now) / quickest < fewest
        )
        if now > deadline or is_futile:
            break
    return found


@dataclass(frozen=True)
class Owner:
    """All that the report takes from the gradebook about a student or a group, but the paper."""

    team: list[StudentMark]
    mark: StudentMark
    result: Result | None
    files: Mapping[str, bytes]


def owners_of(book: Gradebook, assignment: Assignment) -> tuple[int, Iterator[Owner]]:
    """How many there are, and each in turn."""
    teams: dict[str, list[str]] = defaultdict(list)
    for student, owner in groups.owners_by_student(book, assignment.name).items():
        teams[owner].append(student)

    def read(team: list[StudentMark]) -> Owner:
        mark = next((member for member in team if not member.excused), team[0])
        if mark.attempt is None:
            return Owner(team, mark, None, {})
        files = intact_files(book, mark.attempt)[0]
        return Owner(team, mark, latest_result(book, mark.attempt), files)

    return len(teams), map(read, _teams(each_mark(book, assignment), teams))


def read_cohort(reader: Reader, book: Gradebook, progress: Progress = silent) -> Cohort:
    """On every core."""
    count, owners = owners_of(book, reader.assignment)
    tasks = ((each, stored_paper(book, reader.assignment, each.mark.owner)) for each in owners)
    entries, bystanders = [], []
    left_out: Counter[str] = Counter()
    for done, (_, (cause, record)) in enumerate(map_in_workers(_record, reader, tasks, count), 1):
        progress(done, count)
        if cause:
            left_out[cause] += 1
        if isinstance(record, Entry):
            entries.append(record)
        elif record:
            bystanders.append(record)
    return Cohort(reader.topics, reader.items, entries, bystanders, dict(left_out))


def _record(
    reader: Reader, owner: Owner, paper: Paper | None
) -> tuple[str, Entry | Numbers | None]:
    """Why they are in no statistic, if so, and their record."""
    mark, team = owner.mark, owner.team
    cause = _why_left_out(mark) or ("" if paper else "with no stored variant")
    if paper is None:
        return cause, None
    if mark.attempt is None and cause:
        return cause, reader.numbers(paper)
    stamps = (", ".join(flag.fields["owners"]) for flag in mark.flagged("borrowed"))
    scores = {
        name: part.score
        for name, part in mark.parts.items()
        if part.score is not None and part.source not in ("credited", "dropped")
    }
    return cause, reader.entry(
        paper,
        scores,
        owner.result.parts if owner.result else (),
        code_in(owner.files),
        name=", ".join(member.name for member in team),
        section=mark.section if len({member.section for member in team}) == 1 else "",
        settled=not cause,
        stamp=next(stamps, ""),
    )


def code_in(files: Mapping[str, bytes]) -> str:
    """The code of every notebook and script that was handed in."""
    pieces = []
    for name, content in unpack(files)[0].items():
        if not may_be_work(name, content):
            continue
        text = decode(content)
        if not text.lstrip().startswith("{"):
            pieces.append(text)
            continue
        with suppress(Unusable):
            cells = parse_notebook(text)[0]
            pieces += [cell_source(cell) for cell in cells if cell.get("cell_type") == "code"]
    return "\n".join(pieces)


def literals_in(code: str) -> Iterator[float]:
    """The numbers outside comments, embedded data files and the list of self-checks."""
    tokens = _LITERAL.findall(_NOT_CODE.sub(" ", code)[:MAX_CODE_CHARACTERS])
    return (literal(float(token)) for token in set(tokens))


def _teams(
    marks: Iterable[StudentMark], teams: Mapping[str, list[str]]
) -> Iterator[list[StudentMark]]:
    """The marks of each owner's members, as soon as all have come."""
    waiting: dict[str, list[StudentMark]] = defaultdict(list)
    for mark in marks:
        waiting[mark.owner].append(mark)
        if len(waiting[mark.owner]) >= len(teams.get(mark.owner, ())):
            yield waiting.pop(mark.owner)
    yield from waiting.values()


def _why_left_out(mark: StudentMark) -> str:
    causes = {"missing": "with nothing handed in", "needs-review": "awaiting grading or review"}
    return "excused" if mark.excused else causes.get(mark.status, "")


def _item(assignment: Assignment, part: Part) -> Item:
    relative, absolute = part.type.number_tolerance() or (1e-3, 0.0)
    question = assignment.question_of(part.name)
    manual = part.type.marked_by_hand
    return Item(part.name, question, part.points, manual, relative, absolute, part.bonus)
