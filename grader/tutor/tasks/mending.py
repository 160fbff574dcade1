"""Tasks that preview a regrade or an amendment, and then apply it."""

from dataclasses import asdict

from grader.errors import GraderError
from grader.formats.digests import digest
from grader.gradebook import tasks
from grader.gradebook.decisions import last_acceptance
from grader.gradebook.history import Change, Standing
from grader.tutor.facade import OpenAssignment
from grader.tutor.regrading import Regrade
from grader.tutor.tasks.run import Run


def regrade(run: Run) -> None:
    assignment, options = _as_previewed(run), run.task.options
    with run.stage("Grading") as progress:
        report = assignment.regrade(
            why=f"regrade: {options['reason']}" if options["reason"] else "regrade",
            preview=run.task.is_preview,
            raise_only=options["raise_only"],
            progress=progress,
            jobs=run.jobs,
            unsafe=run.unsafe,
        )
    _keep(run, report)


def amend(run: Run) -> None:
    assignment, options = _as_previewed(run), run.task.options
    with run.stage("Grading") as progress:
        report = assignment.amend(
            options["part"],
            options["how"],
            options["expression"],
            reason=options["reason"],
            preview=run.task.is_preview,
            progress=progress,
            jobs=run.jobs,
            unsafe=run.unsafe,
        )
    _keep(run, report)


def _as_previewed(run: Run) -> OpenAssignment:
    """Refuses to apply other tests than those whose effect the tutor saw."""
    task, assignment = run.task, run.assignment
    book, spec = assignment.book, assignment.spec
    files = digest(spec.version, repr(spec.config.limits), repr(spec.config.libraries))
    now = [files, last_acceptance(book, spec.name)]
    if preview := tasks.find_task(book, task.applies or 0):
        seen = preview.outcome["tests"]
        # One that was cut short may have changed the accepted answers itself.
        if now[0] != seen[0] or (now != seen and "tests" not in task.outcome):
            raise GraderError(
                "The questions or their accepted answers have changed since this preview, so it "
                "was not applied. Preview it again."
            )
        if "tests" in task.outcome:
            run.note("This was cut short and run again. History lists every mark that it moved.")
    task.outcome["tests"] = now
    tasks.save(book, task, "running")
    return assignment


def _keep(run: Run, report: Regrade) -> None:
    assignment = run.assignment
    run.task.outcome.update(held=report.held, released=assignment.is_released("marks"))
    run.task.outcome["moves"] = [
        {
            "student": move.change.student,
            "before": asdict(move.change.before),
            "after": asdict(move.change.after),
            "reasons": move.reasons,
            "falls": _falls(assignment, move.change),
        }
        for move in report.moves
    ]


def _falls(assignment: OpenAssignment, change: Change) -> bool:
    """As a share of what has a score, so that dropping a part from a perfect mark is no fall."""
    parts = assignment.given_to(change.student).parts

    def share(mark: Standing) -> float:
        if mark.total is not None:
            return mark.total / (mark.possible or 1)
        unscored = sum(part.out_of for name, part in parts.items() if name not in mark.parts)
        return sum(mark.parts.values()) / ((mark.possible or 0) - unscored or 1)

    return share(change.after) < share(change.before) - 1e-9
