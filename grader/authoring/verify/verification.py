"""The stages of `grader verify`, in order."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field

from grader.authoring.verify.mutants import Mutant
from grader.authoring.verify.mutation import Mutation, mutate
from grader.authoring.verify.rehearsal import rehearse, rehearse_labs
from grader.authoring.verify.remembered import Remembered
from grader.authoring.verify.survey import (
    Finding,
    QuestionSurvey,
    Survey,
    error_fault,
    survey_variants,
    trial_paper,
)
from grader.course.assignment import Assignment
from grader.course.bank import BankQuestion
from grader.course.folder import Course
from grader.course.variants.checks import Fault
from grader.course.variants.paper import Paper
from grader.errors import AuthorError
from grader.formats.parallel import map_in_order
from grader.formats.progress import Progress, silent
from grader.grading.runners import course_runner
from grader.sandbox.job import Runner

REHEARSED = 3
MUTATED = 5

Stage = Callable[[str], AbstractContextManager[Progress]]
Rehearsal = Callable[[Course, Paper, Runner], Iterable[Fault]]


@dataclass
class _Mutants:
    """A `Mutation` as it is remembered."""

    total: int
    survivors: list[Mutant]
    spread: list[tuple[tuple[str, ...], list[Mutant]]]


@dataclass
class Verification:
    assignment: Assignment
    survey: Survey
    rehearsed: int = 0
    mutations: list[Mutation] = field(default_factory=list)
    """Empty unless they were asked for and every other check passed."""
    unchanged: int = 0
    """How many questions had passed on these variants before, and were not checked again."""

    @property
    def faults(self) -> list[Finding]:
        found = self.survey.findings.values()
        return [each for each in found if not self.survey.is_coincidence(each)]

    @property
    def passed(self) -> bool:
        return not self.faults and not any(m.unexplained or m.faults for m in self.mutations)


def verify(
    course: Course,
    assignment: Assignment,
    variants: int,
    *,
    mutants: bool = False,
    jobs: int | None = None,
    unsafe: bool = False,
    stage: Stage = lambda label: nullcontext(silent),
) -> Verification:
    """What passed before is not checked again, unless its question has changed."""
    assignment.refuse_if_otter_zip()
    libraries, past = assignment.config.libraries, Remembered(course, assignment, variants)
    # Started first, so that it loads its libraries while the variants are checked.
    with closing(course_runner(course, libraries, jobs=jobs, unsafe=unsafe)) as runner:
        with stage("Checking variants") as progress:
            result = _surveyed(assignment, variants, past, jobs, progress)
        faulty = {number for each in result.survey.findings.values() for number in each.variants}
        sound = [number for number in range(variants + 1) if number not in faulty]
        papers = {n: trial_paper(assignment, n) for n in sound[: MUTATED if mutants else REHEARSED]}
        chosen = dict(list(papers.items())[:REHEARSED])
        whole = [assignment.version, assignment.revision, repr(assignment.config), str([*chosen])]
        if not past.recall("whole", whole, bool):
            with stage("Running whole handouts") as progress:
                _rehearse(course, chosen, runner, result.survey, progress)
            past.keep("whole", whole, bool, not result.faults)
        result.rehearsed = len(chosen)
        if mutants and papers and not result.faults:
            with stage("Grading mutants") as progress:
                result.mutations = _mutated(list(papers.values()), past, runner, progress)
    return result


def _surveyed(
    assignment: Assignment, variants: int, past: Remembered, jobs: int | None, progress: Progress
) -> Verification:
    known = {
        question.id: share
        for question in assignment.questions
        if (share := past.recall(f"variants-{question.id}", [question.version], QuestionSurvey))
    }
    survey = survey_variants(assignment, variants, jobs, progress, known)
    result = Verification(assignment, survey, unchanged=len(known))
    # A fault may be the machine's, and one that names no question stopped the checks of all.
    faulty = {finding.fault.question for finding in result.faults}
    for question in assignment.questions:
        if question.id in known:
            survey.add_share(known[question.id])
        elif not faulty & {"", question.id}:
            share = survey.share_of(question)
            past.keep(f"variants-{question.id}", [question.version], QuestionSurvey, share)
    return result


def _rehearse(
    course: Course, papers: Mapping[int, Paper], runner: Runner, survey: Survey, progress: Progress
) -> None:
    """Questions can clash in a handout, so an edit to any of them calls for this."""

    def faults_of(task: tuple[int, Rehearsal]) -> list[Fault]:
        found: list[Fault] = []
        try:
            # A paper of its own, as two threads must not work out one key.
            paper = papers[task[0]]
            found.extend(task[1](course, Paper(paper.assignment, paper.owner, paper.draws), runner))
        except AuthorError as error:
            found.append(error_fault(error, ""))
        return found

    # Labs are slow to draw, so only the last variant's are, and they start first.
    labs: list[tuple[int, Rehearsal]] = [(number, rehearse_labs) for number in list(papers)[-1:]]
    handouts: list[tuple[int, Rehearsal]] = [(number, rehearse) for number in papers]
    tasks, found = labs + handouts, {}
    for task, faults in zip(tasks, map_in_order(faults_of, tasks, runner.capacity), strict=True):
        found[task] = faults
        progress(len(found), len(tasks))
    for number, rehearsal in handouts + labs:
        for fault in found[number, rehearsal]:
            survey.record(fault, number, papers[number], few=True)


def _mutated(
    papers: list[Paper], past: Remembered, runner: Runner, progress: Progress
) -> list[Mutation]:
    questions = papers[0].assignment.questions

    def inputs(question: BankQuestion) -> list[str]:
        """An edit is followed into the questions that use this one."""
        users = (each for each in questions if each is question or question in each.uses)
        return [*(each.version for each in users), *(paper.owner for paper in papers)]

    found = {
        question.id: Mutation(question, kept.total, kept.survivors, spread=dict(kept.spread))
        for question in questions
        if (kept := past.recall(f"mutants-{question.id}", inputs(question), _Mutants))
    }
    for each in mutate(papers, runner, progress, leave_out=found.keys()):
        found[each.question.id] = each
        if not (each.faults or each.unexplained):
            kept = _Mutants(each.total, each.survivors, list(each.spread.items()))
            past.keep(f"mutants-{each.question.id}", inputs(each.question), _Mutants, kept)
    return [found[question.id] for question in questions]
