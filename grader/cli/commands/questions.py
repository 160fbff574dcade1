"""Writing and checking questions."""

import json
from pathlib import Path

import click
from click.core import ParameterSource

from grader.cli import options
from grader.cli.support import (
    find_course,
    note,
    open_assignment,
    print_table,
    progress_bar,
    say,
    shown_path,
)
from grader.sandbox.platforms import require_sandbox


@click.command()
@click.argument("question")
@click.option("--type", "kind", metavar="TYPE", help="Start from an example of this answer type.")
def new(question: str, kind: str | None) -> None:
    """Start a working question, named NAME or TOPIC/NAME."""
    from grader.authoring.scaffold import new_question

    written = new_question(find_course(), question, kind)
    for path in written:
        say(f"Wrote {shown_path(path)}")
    folder = written[0].parent
    say(f"See it with: grader preview {folder.parent.name}/{folder.name}")
    say(
        f'To set it, add "{folder.parent.name}/{folder.name}" to `questions` in an assignment.toml.'
    )


@click.command()
@click.argument("question")
@click.option("--variants", default=3, show_default=True, type=click.IntRange(1, 50))
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path))
def preview(question: str, variants: int, output: Path | None) -> None:
    """Show a question's stub, solution and tests on one page."""
    from grader.authoring.preview import write_preview
    from grader.course.assignment import lone_assignment

    course = find_course()
    assignment = lone_assignment(question, course.solutions)
    output = output or course.root / "build" / "_preview" / f"{assignment.name}.html"
    with progress_bar("Trying variants") as progress:
        write_preview(course, assignment, variants, output, progress)
    say(f"Wrote {shown_path(output)}")


@click.command()
@click.argument("question")
@click.option("--save", is_flag=True, help="Write the notebook's edits back into the template.")
@click.option(
    "--variant", default=0, type=click.IntRange(min=0), help="Whose numbers; 0 is the original."
)
@click.option("--force", is_flag=True, help="Go on although edits or placeholders would be lost.")
def edit(question: str, save: bool, variant: int, force: bool) -> None:
    """Open a question as a runnable notebook, or save it back."""
    from grader.authoring.notebook_trip import open_as_notebook, save_from_notebook
    from grader.course.assignment import lone_assignment

    course = find_course()
    assignment = lone_assignment(question, course.solutions)
    if not save:
        say(f"Wrote {shown_path(open_as_notebook(course, assignment, variant, force))}")
        say(f"Edit it in Jupyter, then: grader edit {question} --save")
        return
    for span in save_from_notebook(course, assignment, force).frozen:
        note(
            f"New text has the same number as {span.template}, but will not vary with it. "
            "If it should, type the placeholder in its place."
        )
    say(f"Saved {shown_path(assignment.questions[-1].template.path)}")


@click.command()
@options.assignment
@click.option(
    "--variants",
    type=click.IntRange(1, 100_000),
    default=20,
    show_default=True,
    metavar="N",
    help="Random variants to check, besides the original.",
)
@click.option("--mutate", is_flag=True, help="Also list wrong edits that still earn full marks.")
@click.option(
    "--class",
    "with_class",
    is_flag=True,
    help="Instead, search graded work with full marks for calls that the tests lack.",
)
@click.option("--json", "as_json", is_flag=True, help="With --class: student, part and call.")
@options.jobs
@options.unsafe
def verify(
    name: str,
    variants: int,
    mutate: bool,
    with_class: bool,
    as_json: bool,
    jobs: int | None,
    unsafe: bool,
) -> None:
    """Check an assignment's solutions, stubs, mistakes and handouts before release."""
    source = click.get_current_context().get_parameter_source("variants")
    if with_class and (mutate or source is not ParameterSource.DEFAULT):
        raise click.UsageError("--class searches graded work: leave out --mutate and --variants.")
    if as_json and not with_class:
        raise click.UsageError("--json goes with --class.")
    if with_class:
        _verify_class(name, as_json, jobs, unsafe)
        return
    from grader.authoring.verify import wording
    from grader.authoring.verify.verification import verify

    course = find_course()
    assignment = course.assignment(name)
    result = verify(
        course, assignment, variants, mutants=mutate, jobs=jobs, unsafe=unsafe, stage=progress_bar
    )
    print_table(wording.PART_HEADERS, wording.part_rows(result))
    say()
    for line in wording.finding_lines(result):
        say(line)
    if result.mutations:
        for line in wording.mutation_lines(result, course.root):
            say(line)
    elif mutate:
        say("No mutants were tried: mend the faults first.")
    say(wording.conclusion(result))
    if not result.passed:
        raise SystemExit(1)


def _verify_class(name: str, as_json: bool, jobs: int | None, unsafe: bool) -> None:
    from grader.authoring.verify import class_wording as wording

    with open_assignment(name) as assignment:
        found = assignment.search_class(jobs=jobs, unsafe=unsafe, stage=progress_bar)
    if as_json:
        click.echo(json.dumps(found.as_json(), indent=1))
    else:
        if found.parts:
            print_table(wording.HEADERS, wording.part_rows(found))
            say()
        for line in (*wording.lines(found), wording.conclusion(found, name)):
            say(line)
    for line in wording.notes(found, name, as_json):
        note(line)
    if found.failed:
        raise SystemExit(1)


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--name", required=True, help="The new assignment's name.")
@options.jobs
@options.unsafe
def import_file(file: Path, name: str, jobs: int | None, unsafe: bool) -> None:
    """Make an assignment from an otter or nbgrader notebook, or an otter autograder.zip."""
    require_sandbox()
    from grader.authoring.importing import report
    from grader.authoring.importing.importer import import_notebook
    from grader.authoring.verify import wording

    course = find_course()
    if file.suffix.lower() == ".zip":
        _import_zip(file, name, unsafe)
        return
    imported = import_notebook(course, file, name, jobs=jobs, unsafe=unsafe, stage=progress_bar)
    print_table(report.HEADERS, report.part_rows(imported))
    say()
    for line in (*report.lines(imported), *wording.finding_lines(imported.verification)):
        say(line)
    if not imported.verification.passed:
        say(f"Fix the faults in solutions/{name}/, then: grader verify {name}")
        raise SystemExit(1)
    say(f"`grader verify` finds no fault. Next: grader build {name}")


def _import_zip(file: Path, name: str, unsafe: bool) -> None:
    from grader.authoring.importing.from_zip import import_zip

    imported = import_zip(find_course(), file, name, unsafe=unsafe)
    rows = [(part, test, f"{points:g}") for part, test, points in imported.parts]
    print_table(("Part", "Otter's test", "Points"), rows)
    say()
    for line in imported.notes:
        say(line)
    say("These tests run beside the student's code, which could read them or forge its score.")
    say(f"Imported {name}. Hand out otter's own notebook, then: grader grade {name} DOWNLOAD")
