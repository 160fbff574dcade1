"""Whole handouts in the real engine, where questions share one namespace and limits apply."""

from collections.abc import Iterator
from dataclasses import replace

from grader.checks.probes.spec import Read, probe_to_json
from grader.course.cells import Worksheet
from grader.course.folder import Course
from grader.course.variants.checks import Fault
from grader.course.variants.leaks import find_leaks
from grader.course.variants.paper import Paper
from grader.course.variants.shown import Shown
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.build import worksheet_files
from grader.documents.handouts.notebook import notebook_text
from grader.gradebook.result import Result
from grader.grading.self_checks import run_self_checks
from grader.grading.stages import grade_files
from grader.sandbox.job import Cell, Check, Job, Runner

_LAB_SECONDS = 60

# Draws each lab once at its starting values, and keeps the words that it prints or plots.
_LAB_LISTENER = """
_lab_words = {}

def print(*values, **options):
    _lab_words.setdefault(_question, []).append(" ".join(map(str, values)))

def show_lab(plot, needs=(), **controls):
    import matplotlib.pyplot as plt

    if needs and not _solved:
        return
    show, plt.show = plt.show, lambda *args, **options: None
    try:
        plot(**{name: c[0] if isinstance(c, list) else c[3] for name, c in controls.items()})
        for figure in map(plt.figure, plt.get_fignums()):
            texts = list(figure.texts)
            for axes in figure.axes:
                texts += [axes.title, axes.xaxis.label, axes.yaxis.label, *axes.texts]
                texts += axes.get_legend().get_texts() if axes.get_legend() else []
            for text in texts:
                print(text.get_text())
    finally:
        plt.show = show
        plt.close("all")
"""


def rehearse(course: Course, paper: Paper, runner: Runner) -> Iterator[Fault]:
    worksheet = make_worksheet(course, paper)
    solved, untouched = (
        {"work.ipynb": notebook_text(worksheet, s).encode()} for s in (True, False)
    )
    if worksheet.project:
        solved, untouched = worksheet_files(worksheet, True), worksheet_files(worksheet)
    yield from _solved_faults(grade_files(course, paper, solved, runner))
    for part in grade_files(course, paper, untouched, runner).parts:
        if part.score != 0 and not paper.assignment.parts[part.name].type.passes_untouched:
            text = f"In the untouched handout it is {part.status}, not 0. {part.feedback}"
            yield Fault("stub", part.question, part.name, text)
    checks = run_self_checks(course, paper, solved, runner)
    for row in checks.rows:
        if not row.ok:
            text = f"With the solution filled in, its self-check says: {row.message}"
            yield Fault("self-check", row.question, row.part, text)
    yield from _opening_leaks(paper, worksheet)


def _solved_faults(result: Result) -> Iterator[Fault]:
    lost = [part for part in result.parts if part.status not in ("correct", "unmarked")]
    for part in lost:
        text = (
            f"In the whole solved handout it is {part.status}. Does another question reuse one of "
            f"its names, or is a limit too tight? {part.detail.get('fault') or part.feedback}"
        )
        yield Fault("engine", part.question, part.name, text)
    for cause in () if lost else result.review:
        yield Fault("engine", "", "", f"The solved handout needs review: {cause}", cause.text)


def _opening_leaks(paper: Paper, worksheet: Worksheet) -> Iterator[Fault]:
    """The introduction and the headings, which belong to no question's template."""
    text = "\n".join(cell.source for cell in worksheet.cells if cell.role in ("title", "heading"))
    for question_id in worksheet.parts:
        yield from _leaks(paper, question_id, Shown("the introduction", text, "aside"))


def _leaks(paper: Paper, question_id: str, shown: Shown) -> Iterator[Fault]:
    for leak in find_leaks(paper, question_id, [shown]):
        home = paper.assignment.question_of(leak.part)
        yield Fault("leak", home, leak.part, leak.message, leak.place)


def rehearse_labs(course: Course, paper: Paper, runner: Runner) -> Iterator[Fault]:
    """Every lab must work on the solution, and show no answer before any work is done."""
    worksheet = make_worksheet(course, paper)
    homes = {cell.id: cell.question for cell in worksheet.cells if cell.role == "lab"}
    if not homes:
        return
    report = runner.run(_lab_job(paper, worksheet, solved=True))
    for skipped in report.skipped:
        if question_id := homes.get(skipped.failure.cell):
            text = f"Its lab fails on the solution: {skipped.failure} ({skipped.failure.code})"
            yield Fault("lab", question_id, "", text, skipped.failure.cell)
    untouched = runner.run(_lab_job(paper, worksheet, solved=False))
    if fault := report.fault or untouched.fault:
        yield Fault("lab", "", "", f"The labs could not be run: {fault}")
        return
    for question_id, words in (untouched.in_place["words"].value or {}).items():
        yield from _leaks(paper, question_id, Shown("a lab's output", "\n".join(words), "aside"))


def _lab_job(paper: Paper, worksheet: Worksheet, solved: bool) -> Job:
    steps: list[Cell | Check] = [Cell("listener", f"_solved = {solved}\n{_LAB_LISTENER}")]
    for cell in worksheet.cells:
        if cell.role in ("given", "answer", "lab"):
            source = cell.solved if solved else cell.source
            steps.append(Cell(cell.id, f"_question = {cell.question!r}\n{source}"))
    steps.append(Check("words", probe_to_json(Read("_lab_words"))))
    limits = paper.assignment.config.limits
    # A lab is never graded, so the limits on students' work do not bind it.
    seconds = max(limits.statement_seconds, _LAB_SECONDS)
    files = {**worksheet.files, **worksheet.project.files(solved)}
    return Job(tuple(steps), files, replace(limits, statement_seconds=seconds))
