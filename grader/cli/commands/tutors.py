"""`grader tutors`."""

import click

from grader.cli.support import note, open_course, print_table, say

_url = click.option("--url", help="The server's address. [default: where it last ran]")


@click.group()
def command() -> None:
    """Who may sign in to the server as a tutor."""


@command.command()
@click.argument("name")
@click.option("--head", is_flag=True, help="They may also publish, release and export.")
@_url
def add(name: str, head: bool, url: str | None) -> None:
    """Add a tutor, and print their sign-in link."""
    from grader.gradebook.accounts import add_tutor, issue_tutor_link
    from grader.tutor.links import course_url, link_for

    with open_course() as course, course.book.transaction():
        tutor = add_tutor(course.book, name, head=head)
        made = link_for(course_url(course.book, url), issue_tutor_link(course.book, tutor.name))
    note(f"This link signs {tutor.name} in. It is shown only now; keep it as you would a password.")
    say(made)


@command.command()
@click.argument("name")
@_url
def link(name: str, url: str | None) -> None:
    """Print a new sign-in link for a tutor, and end the old one."""
    from grader.gradebook.accounts import issue_tutor_link
    from grader.tutor.links import course_url, link_for

    with open_course() as course:
        made = link_for(course_url(course.book, url), issue_tutor_link(course.book, name))
    note(f"This link signs {name} in. Their old link and its sessions have ended.")
    say(made)


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """End a tutor's access. Their marks stay."""
    from grader.gradebook.accounts import remove_tutor

    with open_course() as course:
        remove_tutor(course.book, name)
    say(f"{name} can no longer sign in.")


@command.command("list")
def list_() -> None:
    """Show the tutors."""
    from grader.gradebook.accounts import list_tutors

    with open_course() as course:
        rows = [
            (each.name, "head tutor" if each.head else "tutor") for each in list_tutors(course.book)
        ]
    if rows:
        print_table(("Name", "Role"), rows)
    else:
        say('There are no tutors yet. Add yourself with `grader tutors add "Your Name" --head`.')
