"""`grader rollover`."""

from datetime import date

import click

from grader.cli.support import open_course, say, shown_path


@click.command()
@click.option("--name", "term", help="What to call the term that ends. [default: today's date]")
@click.option(
    "--weeks",
    type=click.IntRange(0, 520),
    default=52,
    show_default=True,
    help="How far to shift due times. Weekdays and times of day stay.",
)
@click.option("--dry-run", is_flag=True, help="Show the new dates, and change nothing.")
def command(term: str | None, weeks: int, dry_run: bool) -> None:
    """Start the next term: archive this one, renew the secret, and shift the dates."""

    with open_course(alone=not dry_run) as course:
        plan = course.plan_rollover(term or date.today().isoformat(), 7 * weeks)
        archive = None if dry_run else course.roll_over(plan)
    for line in (*plan.dates, *plan.warnings):
        say(line)
    if plan.reminders:
        say(
            "\n  ".join(
                ["Mended this term only. To keep a mend, put it in its question:", *plan.reminders]
            )
        )
    if archive is None:
        say("Nothing was changed.")
        return
    say(f"The term is in {shown_path(archive)}; `grader restore FILE DIR` opens it.")
    say("The gradebook is empty and the secret is new. Next: `grader roster FILE`.")
