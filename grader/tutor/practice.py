"""Practice variants that cannot be used to test the answers that count."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from grader.checks.judge.verdicts import judge_part
from grader.checks.probes.spec import Read
from grader.checks.questions.model import Part, Shared
from grader.course.bank import BankQuestion
from grader.course.sandboxed import in_sandbox
from grader.course.variants.drawing import sound_paper
from grader.course.variants.paper import Paper, as_draws, draw_name, sources_of
from grader.course.worksheet import make_worksheet
from grader.documents.pages.feedback import result_body
from grader.errors import GraderError
from grader.gradebook import practice as store
from grader.gradebook.findings import Finding
from grader.gradebook.groups import owner_of
from grader.grading.stages import grade_files
from grader.grading.submissions.work import read_work
from grader.sandbox.job import Runner
from grader.tutor.facade import OpenAssignment

REDRAWS = 8
CONSTANT_AFTER = 3
"""An answer that so many redraws have not moved is taken to be the same for everyone."""


def draw_apart(assessed: Paper, secret: bytes, label: str) -> Paper:
    """A fresh paper. A question that shares an answer with `assessed` is drawn again."""
    assignment = assessed.assignment
    draws = in_sandbox(assignment, _draws_apart, assessed, secret, label, papers=3)
    return Paper(assignment, label, as_draws(draws))


def _draws_apart(assessed: Paper, secret: bytes, label: str) -> dict[str, tuple[str, int]]:
    assignment = assessed.assignment
    best = sound_paper(assignment, secret, label)
    clashes = unmoved = _avoidable(best, assessed)
    for turn in range(1, REDRAWS + 1):
        if not clashes or (turn > CONSTANT_AFTER and clashes <= unmoved):
            break
        # Every other turn, what the question builds on is drawn again too.
        stale = {
            draw_name(source)
            for question in assignment.questions
            if clashes.intersection(part.name for part in question.spec.parts)
            for source in (sources_of(question) if turn % 2 == 0 else [question])
        }
        for question in assignment.questions:
            if stale.intersection(map(draw_name, sources_of(question))):
                stale.add(draw_name(question))
        kept = {name: drawn for name, drawn in best.draws.items() if name not in stale}
        other = sound_paper(assignment, secret, f"{label}-{turn}", kept)
        theirs = _avoidable(other, assessed)
        unmoved = unmoved & theirs
        if len(theirs) < len(clashes):
            best, clashes = other, theirs
    return best.stored_draws


def withheld(paper: Paper, assessed: Paper) -> set[str]:
    """The parts whose feedback would tell the student about their assessed answer."""
    return in_sandbox(paper.assignment, _withheld, paper, assessed, papers=2)


def _withheld(paper: Paper, assessed: Paper) -> set[str]:
    return {
        part.name
        for question in paper.assignment.questions
        for part in paper.key(question.id).parts.values()
        if _has_few_answers(paper, question, part) or _same_answer(paper, assessed, question, part)
    }


def _avoidable(paper: Paper, assessed: Paper) -> set[str]:
    return {
        part.name
        for question in paper.assignment.questions
        if any((s if isinstance(s, Shared) else s.spec).draw for s in sources_of(question))
        for part in paper.key(question.id).parts.values()
        if not _has_few_answers(paper, question, part)
        and _same_answer(paper, assessed, question, part)
    }


def _has_few_answers(paper: Paper, question: BankQuestion, part: Part) -> bool:
    """Among a few options, an answer known to differ from the assessed one gives that away."""
    answer = paper.key(question.id).answers.get(part.name)
    return part.type.has_few_answers or isinstance(answer, bool)


def _same_answer(paper: Paper, assessed: Paper, question: BankQuestion, part: Part) -> bool:
    key = paper.key(question.id)
    if isinstance(key.probe(part.name), Read):
        theirs = assessed.key(question.id).expected(part.name)
        return judge_part(key, part, theirs, {}).status == "correct"
    names = map(draw_name, sources_of(question))
    return all(paper.draws[name].text == assessed.draws[name].text for name in names)


def draw_practice(self: OpenAssignment, practice: store.Practice) -> None:
    paper = draw_apart(_assessed(self, practice), self.course.secret, practice.label)
    store.save_draws(self.book, practice.id, paper.stored_draws)


def practice_paper(self: OpenAssignment, practice: store.Practice) -> Paper:
    draws = as_draws(store.load_draws(self.book, practice.id))
    given = self.given_to(practice.student)
    if not draws or any(draw_name(s) not in draws for q in given.questions for s in sources_of(q)):
        raise GraderError("The questions have changed since this practice variant was drawn.")
    return Paper(given, practice.label, draws)


def mark_practice(
    self: OpenAssignment, practice: store.Practice, files: Mapping[str, bytes], runner: Runner
) -> dict[str, Any]:
    """What the practice page shows. Nothing else is stored."""
    paper = self.practice_paper(practice)
    if problems := read_work(files, make_worksheet(self.course, paper)).problems:
        causes = [_for_practice(problem) for problem in problems]
        return {"html": "", "problems": causes, "withheld": [], "unjudged": []}
    now = self.availability(practice.student)
    held: set[str] = set()
    if not (now.marks or now.solutions):
        held = withheld(paper, _assessed(self, practice))
    result = grade_files(self.course, paper, files, runner)
    open_parts = [part for part in result.parts if not part.manual and part.name not in held]
    judged = [part for part in open_parts if part.status not in ("needs-review", "grader-fault")]
    return {
        "html": result_body(
            self.course, paper, replace(result, parts=tuple(judged)), now.solutions
        ),
        "problems": [],
        "withheld": [name for name in self.parts if name in held],
        "unjudged": [part.name for part in open_parts if part not in judged],
    }


def _for_practice(problem: Finding) -> str:
    if problem.kind != "other-student":
        return problem.what
    file = problem.fields["file"]
    if problem.variant != problem.kind:
        return f"{file} is from another practice variant, which has other numbers"
    return f"{file} is a worksheet that counts, not a practice file. It was not handed in"


def _assessed(self: OpenAssignment, practice: store.Practice) -> Paper:
    return self.issue_paper(owner_of(self.book, self.name, practice.student))
