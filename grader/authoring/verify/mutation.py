"""Grading mutants in the sandbox, where one that never ends or fills memory does no harm."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from grader.authoring.verify.mutants import Mutant, mutants_of
from grader.authoring.verify.spread import parts_charged
from grader.checks.judge.answer_key import AnswerKey
from grader.checks.judge.verdicts import judge_part
from grader.checks.probes.observation import Observation
from grader.checks.questions.answer_type import Verdict
from grader.course.bank import BankQuestion
from grader.course.sandboxed import in_sandbox
from grader.course.variants.checks import Fault
from grader.course.variants.paper import Paper
from grader.errors import GraderError
from grader.formats.parallel import map_in_order
from grader.formats.progress import Progress, silent
from grader.sandbox.job import Cell, Check, Job, Limits, Report, Runner

_PATIENCE = 4
"""A mutant may take this many times as long over one step as the solution takes over them all."""
_LEAST_SECONDS = 2.0
_LARGE = 1_000_000
"""Bytes of data files."""


@dataclass
class Mutation:
    """What became of one question's mutants."""

    question: BankQuestion
    total: int = 0
    survivors: list[Mutant] = field(default_factory=list)
    """Those that earned full marks on every variant tried, explained or not."""
    faults: list[Fault] = field(default_factory=list)
    spread: dict[tuple[str, ...], list[Mutant]] = field(default_factory=dict)
    """Those that cost marks in more than one part, by the parts."""

    @property
    def unexplained(self) -> list[Mutant]:
        reasons = self.question.spec.equivalent
        return [each for each in self.survivors if not reasons.get(each.key, "").strip()]


def mutate(
    papers: Sequence[Paper],
    runner: Runner,
    progress: Progress = silent,
    leave_out: Collection[str] = (),
) -> list[Mutation]:
    """A mutant is caught once it loses a mark on one of `papers`. Its key is from the first."""
    questions = [each for each in papers[0].assignment.questions if each.id not in leave_out]
    first = {each.id: _mutants(papers[0], each.id) for each in questions}
    done, total, results = 0, sum(map(len, first.values())), []
    # Most are caught at the first try, and the original may have far more data than the rest.
    lightest_first = sorted(papers, key=lambda each: sum(map(len, each.files.values())) // _LARGE)
    for question in questions:
        mutants = first[question.id] if papers[0].key(question.id).parts else []
        result = Mutation(question, len(mutants), mutants)
        for paper in lightest_first:
            for caught in _round(result, paper, runner):
                done += caught
                progress(done, total)
        if left := len(first[question.id]) - len(mutants) + len(result.survivors):
            done += left
            progress(done, total)
        result.faults += _stale_entries(result, mutants)
        results.append(result)
    return results


def _mutants(paper: Paper, question_id: str) -> list[Mutant]:
    key, modules = paper.key(question_id), paper.project(question_id).modules.values()
    printing = [
        subject
        for name, part in key.parts.items()
        if part.type.compares_output(key.probe(name), key.expected(name))
        for subject in key.probe(name).subjects
    ]
    code = [*key.code(), *(module.solved for module in modules)]
    return mutants_of(code, printing, bool(key.spec.program))


def _round(result: Mutation, paper: Paper, runner: Runner) -> Iterator[bool]:
    """Try the survivors on one more variant, and say of each whether it was caught."""
    if not result.survivors:
        return
    key, limits = paper.key(result.question.id), paper.assignment.config.limits
    own = runner.run(_job(paper, key, None, limits))
    if not _earns_everything(paper, own, result, "The solution"):
        raise GraderError(
            f"The solution of {key.question_id} loses marks in the sandbox on {paper.owner}, so "
            f"its mutants would prove nothing. {' '.join(str(s.failure) for s in own.skipped)}"
        )
    seconds = max(_LEAST_SECONDS, _PATIENCE * own.seconds)
    here = {each.place: each for each in _mutants(paper, key.question_id)}
    tried = [each for each in result.survivors if each.place in here]
    # One that is said to be right gets a student's time, lest a busy machine seem to catch it.
    right = result.question.spec.equivalent
    jobs = [
        _job(paper, key, here[each.place], limits, None if each.key in right else seconds)
        for each in tried
    ]
    reports = map_in_order(runner.run, jobs, runner.capacity)
    for mutant, job, report in zip(tried, jobs, reports, strict=True):
        caught = not _earns_everything(paper, report, result, f"The mutant {mutant.key}")
        if caught:
            result.survivors = [each for each in result.survivors if each is not mutant]
            lost = parts_charged(paper, key, here[mutant.place], job, report, runner)
            if len(lost) > 1:
                result.spread.setdefault(lost, []).append(mutant)
        yield caught


def _job(
    paper: Paper,
    key: AnswerKey,
    mutant: Mutant | None,
    limits: Limits,
    seconds: float | None = None,
) -> Job:
    if seconds:
        limits = replace(limits, statement_seconds=seconds, part_seconds=seconds)
    own, files = list(key.code()), key.all_files()
    if mutant and mutant.cell < len(own):
        own[mutant.cell] = replace(own[mutant.cell], source=mutant.source)
    elif mutant:
        path = list(paper.project(key.question_id).modules)[mutant.cell - len(own)]
        files[path] = mutant.source.encode()
    used = (each for used in key.uses for each in used.runnable(used.code()))
    cells = [Cell(*each) for each in (*used, *key.runnable(own))]
    checks = [
        Check(name, key.probe_json(name), seconds or part.seconds)
        for name, part in key.parts.items()
    ]
    return Job((*cells, *checks), files, limits)


def _earns_everything(paper: Paper, report: Report, result: Mutation, who: str) -> bool:
    key = paper.key(result.question.id)
    if key.parts.keys() - report.in_place.keys():
        raise GraderError(f"{who} of {key.question_id} could not be run: {report.fault}")
    lost = in_sandbox(paper.assignment, _first_loss, paper, key.question_id, report.in_place)
    if lost and lost[1].status == "grader-fault":
        text = f"{who} makes its test fail to give any mark: {lost[1].detail['fault']}"
        result.faults.append(Fault("error", key.question_id, lost[0], text))
    return lost is None


def _first_loss(
    paper: Paper, question_id: str, seen: Mapping[str, Observation]
) -> tuple[str, Verdict] | None:
    key = paper.key(question_id)
    verdicts = ((name, judge_part(key, part, seen[name], seen)) for name, part in key.parts.items())
    return next((each for each in verdicts if each[1].credit < 1), None)


def _stale_entries(result: Mutation, mutants: Sequence[Mutant]) -> Iterator[Fault]:
    known, alive = ({each.key for each in group} for group in (mutants, result.survivors))
    for key in result.question.spec.equivalent:
        if key not in alive:
            why = "the tests catch it" if key in known else "the solution has no such mutant"
            text = f"{key!r} is marked equivalent, but {why}. Remove the entry."
            yield Fault("equivalent", result.question.id, "", text, key)
