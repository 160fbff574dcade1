"""`grader verify`."""

import click

from grader.cli.support import find_course, print_table, progress_bar, say


@click.command()
@click.argument("name", metavar="ASSIGNMENT")
@click.option(
    "--variants",
    type=click.IntRange(1, 100_000),
    default=20,
    show_default=True,
    metavar="N",
    help="Random variants to check, besides the original.",
)
@click.option("--mutate", is_flag=True, help="Also list wrong edits that still earn full marks.")
@click.option("--jobs", type=click.IntRange(min=1), help="Processes to use. [default: all cores]")
@click.option("--unsafe", is_flag=True, help="Go on even where the sandbox is open.")
def command(name: str, variants: int, mutate: bool, jobs: int | None, unsafe: bool) -> None:
    """Check an assignment's solutions, stubs, mistakes and handouts before release."""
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
