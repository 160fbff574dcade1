"""The stages of `grader verify`, in order."""

from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field

from grader.authoring.verify.mutation import Mutation, mutate
from grader.authoring.verify.rehearsal import rehearse
from grader.authoring.verify.survey import (
    Finding,
    Survey,
    error_fault,
    survey_variants,
    trial_paper,
)
from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.course.variants.paper import Paper
from grader.errors import AuthorError
from grader.formats.progress import Progress, silent
from grader.grading.runners import course_runner
from grader.sandbox.job import Runner

REHEARSED = 3
MUTATED = 5

Stage = Callable[[str], AbstractContextManager[Progress]]


@dataclass
class Verification:
    assignment: Assignment
    survey: Survey
    rehearsed: int = 0
    mutations: list[Mutation] = field(default_factory=list)
    """Empty unless they were asked for and every other check passed."""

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
    assignment.refuse_if_otter_zip()
    libraries = assignment.config.libraries
    # Started first, so that it loads its libraries while the variants are checked.
    with closing(course_runner(course, libraries, jobs=jobs, unsafe=unsafe)) as runner:
        with stage("Checking variants") as progress:
            survey = survey_variants(assignment, variants, jobs, progress)
        result = Verification(assignment, survey)
        faulty = {number for each in survey.findings.values() for number in each.variants}
        sound = [number for number in range(variants + 1) if number not in faulty]
        papers = {n: trial_paper(assignment, n) for n in sound[: MUTATED if mutants else REHEARSED]}
        with stage("Running whole handouts") as progress:
            chosen = list(papers)[:REHEARSED]
            for number in chosen:
                # Labs are slow to draw, so only the last variant's are.
                _rehearse(course, papers[number], number, runner, survey, number == chosen[-1])
                result.rehearsed += 1
                progress(result.rehearsed, len(chosen))
        if mutants and papers and not result.faults:
            with stage("Grading mutants") as progress:
                result.mutations = mutate(list(papers.values()), runner, progress)
    return result


def _rehearse(
    course: Course, paper: Paper, number: int, runner: Runner, survey: Survey, labs: bool
) -> None:
    try:
        for fault in rehearse(course, paper, runner, labs):
            survey.record(fault, number, paper, few=True)
    except AuthorError as error:
        survey.record(error_fault(error, ""), number)
