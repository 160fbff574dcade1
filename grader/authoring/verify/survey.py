"""Checking many variants in the sandbox, and adding up what was found."""

import functools
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from textwrap import shorten

from grader.checks.answers.compare.showing import show
from grader.checks.judge.verdicts import applies, judge_part
from grader.checks.probes.spec import Read, probe_to_json
from grader.course.assignment import Assignment
from grader.course.bank import BankQuestion
from grader.course.sandboxed import in_sandbox
from grader.course.variants.checks import Fault, all_faults
from grader.course.variants.drawing import ORIGINAL, draw_paper, original_paper
from grader.course.variants.paper import Paper, draw_name
from grader.errors import AuthorError
from grader.formats.parallel import map_in_order
from grader.formats.progress import Progress, silent

_SECRET = b"verify"
"""Not the course's, so that every machine checks the same variants and none is a student's."""
_MOST_IN_A_ROW = 10

COINCIDENCE = 0.25
"""The share of variants up to which an answer in the text counts as chance."""


def trial_paper(assignment: Assignment, number: int) -> Paper:
    """The first draw of a numbered variant. Number 0 is the original."""
    return draw_paper(assignment, _SECRET, label(number)) if number else original_paper(assignment)


def label(number: int) -> str:
    return f"verify-{number}" if number else ORIGINAL


@dataclass
class Finding:
    """One fault, on however many variants it occurs."""

    fault: Fault
    numbers: str
    """The parameters of the first of them."""
    variants: list[int]
    few: bool = False
    """Whether it was found by a check that only a few variants get."""


@dataclass
class QuestionSurvey:
    """One question's share of a `Survey`."""

    findings: list[Finding]
    neighbours: dict[str, tuple[int, int]]
    """By part, how many were tried and how many passed."""
    applied: list[tuple[str, str]]


@dataclass
class Survey:
    """What was seen on some variants. Counts are by part name, and leave out the original."""

    variants: int = 0
    findings: dict[tuple[str, ...], Finding] = field(default_factory=dict)
    neighbours: Counter[str] = field(default_factory=Counter)
    neighbours_passing: Counter[str] = field(default_factory=Counter)
    applied: set[tuple[str, str]] = field(default_factory=set)
    """Each part and mistake that applied to some variant."""

    def record(
        self, fault: Fault, number: int, paper: Paper | None = None, few: bool = False
    ) -> None:
        params = paper.key(fault.question).params if paper and fault.question else {}
        numbers = ", ".join(f"{name}={show(value, 40)}" for name, value in params.items())
        self._add(Finding(fault, shorten(numbers, 200, placeholder=" ..."), [number], few))

    def absorb(self, other: "Survey") -> None:
        self.variants += other.variants
        self.neighbours += other.neighbours
        self.neighbours_passing += other.neighbours_passing
        self.applied |= other.applied
        for finding in other.findings.values():
            self._add(finding)

    def share_of(self, question: BankQuestion) -> QuestionSurvey:
        names = [part.name for part in question.spec.parts]
        return QuestionSurvey(
            [each for each in self.findings.values() if each.fault.question == question.id],
            {name: (self.neighbours[name], self.neighbours_passing[name]) for name in names},
            sorted(each for each in self.applied if each[0] in names),
        )

    def add_share(self, share: QuestionSurvey) -> None:
        for name, (tried, passed) in share.neighbours.items():
            self.neighbours[name], self.neighbours_passing[name] = tried, passed
        self.applied.update(share.applied)
        for finding in share.findings:
            self._add(finding)

    def is_coincidence(self, finding: Finding) -> bool:
        """Whether it says nothing against the question, though `build` draws again for it."""
        rare = len(finding.variants) <= COINCIDENCE * self.variants
        return finding.fault.by_chance and rare and 0 not in finding.variants

    def _add(self, finding: Finding) -> None:
        fault = finding.fault
        known = self.findings.setdefault(
            (fault.kind, fault.question, fault.part, fault.subject), finding
        )
        if known is not finding:
            known.variants += [each for each in finding.variants if each != known.variants[-1]]


def survey_variants(
    assignment: Assignment,
    count: int,
    jobs: int | None = None,
    progress: Progress = silent,
    leave_out: Collection[str] = (),
) -> Survey:
    """The original, and the first draw of `count` others. `leave_out` names questions."""
    chosen = [each for each in assignment.questions if each.id not in leave_out]
    if not chosen:
        return Survey(count)
    needed = {each for question in chosen for each in (*question.uses, question)}
    assignment = replace(
        assignment, questions=tuple(q for q in assignment.questions if q in needed)
    )
    size = max(2, min(count // 10, _MOST_IN_A_ROW))
    rows = [range(1), *(range(at, min(at + size, count + 1)) for at in range(1, count + 1, size))]
    survey = Survey()
    ids = [each.id for each in chosen]
    work = functools.partial(in_sandbox, assignment, _survey_row, assignment, ids, papers=size)
    for found in map_in_order(work, rows, jobs):
        survey.absorb(found)
        progress(survey.variants, count)
    return survey


def _survey_row(assignment: Assignment, questions: Sequence[str], numbers: Sequence[int]) -> Survey:
    """Some variants that sit in a row, each the neighbour of the one before."""
    survey = Survey(variants=sum(map(bool, numbers)))
    row: list[tuple[Paper, set[str]]] = []
    for number in numbers:
        try:
            paper = trial_paper(assignment, number)
            if number == numbers[0]:
                for fault in _unsteady_draws(paper, trial_paper(assignment, number)):
                    survey.record(fault, number, few=True)
        except AuthorError as error:
            survey.record(error_fault(error, ""), number)
            continue
        row.append((paper, _check(paper, questions, number, survey)))
    for at, (paper, sound) in enumerate(row if len(row) > 1 else ()):
        neighbour, also_sound = row[at - 1]
        for question_id in sound & also_sound:
            _copy(paper, neighbour, question_id, survey, code_too=at == 0)
    return survey


def error_fault(error: AuthorError, question_id: str) -> Fault:
    text = str(AuthorError(error.problem, error.file, error.line))
    return Fault("error", question_id, "", text, f"{error.file} {error.line}")


def _check(paper: Paper, questions: Sequence[str], number: int, survey: Survey) -> set[str]:
    """Record the faults of `paper`, and return the questions whose solutions work."""
    sound = set()
    for question_id in questions:
        key = paper.key(question_id)
        try:
            found = list(all_faults(paper, question_id, thorough=True))
            for part in key.parts.values():
                applying = (m for m in part.mistakes if applies(key, part, m))
                survey.applied |= {(part.name, mistake.label) for mistake in applying}
        except AuthorError as error:
            found = [error_fault(error, question_id)]
        if not any(fault.kind in ("error", "solution", "unrepeatable") for fault in found):
            sound.add(question_id)
        for fault in found:
            survey.record(fault, number, paper)
    return sound


def _unsteady_draws(paper: Paper, again: Paper) -> Iterator[Fault]:
    """Files and test inputs are made again when work is graded, so they must come out the same."""
    advice = "Use only the parameters and the `rng` that is passed in."
    for question in paper.assignment.questions:
        names = [*map(draw_name, question.shared), draw_name(question)]
        if any(paper.draws[name] != again.draws[name] for name in names):
            text = "Two draws from the same seed differ. Use only the `rng` that is passed in."
            yield Fault("unrepeatable", question.id, "", text, "draw")
            return
        key, other = paper.key(question.id), again.key(question.id)
        try:
            if key.files() != other.files():
                text = "Its data files differ each time they are made. Draw the data in `draw`."
                yield Fault("unrepeatable", question.id, "", text, "files")
            for name in key.parts:
                if probe_to_json(key.probe(name)) != probe_to_json(other.probe(name)):
                    text = f"Its test inputs differ each time they are made. {advice}"
                    yield Fault("unrepeatable", question.id, name, text, "inputs")
        except AuthorError:
            continue  # The checks of this question meet it too, and report it.


def _copy(paper: Paper, neighbour: Paper, question_id: str, survey: Survey, code_too: bool) -> None:
    """Hand in the neighbour's answers. Code is slow to test, so it is copied once in a row."""
    key, theirs = paper.key(question_id), neighbour.key(question_id)
    for name, part in key.parts.items():
        if code_too or isinstance(key.probe(name), Read):
            seen = theirs.observe(key.probe(name), theirs.solved("again"))
            survey.neighbours[name] += 1
            survey.neighbours_passing[name] += judge_part(key, part, seen, {}).credit == 1
