"""Running the web app, and who may sign in to it."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import options
from grader.cli.support import note, open_assignment, open_course, print_table, say
from grader.errors import GraderError
from grader.formats import wording
from grader.formats.files import write_atomically
from grader.formats.tables import csv_bytes
from grader.sandbox.platforms import require_sandbox
from grader.tutor.server_address import DEFAULT_PORT
from grader.web.settings import DEFAULT_UPLOAD_MB, LOOPBACK, Settings

if TYPE_CHECKING:
    from grader.tutor.facade import OpenCourse


MAX_DEFAULT_JOBS = 4


@click.command(context_settings={"show_default": True})
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, help="0 picks one.")
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--url", help="What people type, such as https://grader.example.edu behind a proxy.")
@click.option("--jobs", type=click.IntRange(1, 64), help="Gradings at once. [default: cores, to 4]")
@click.option("--max-upload-mb", type=click.IntRange(1, 100), default=DEFAULT_UPLOAD_MB)
@options.unsafe
def serve(
    port: int, host: str, url: str | None, jobs: int | None, max_upload_mb: int, unsafe: bool
) -> None:
    """Run the web app, where students fetch and hand in work and tutors mark it."""
    require_sandbox()
    import logging

    from grader.formats.parallel import available_cores
    from grader.web.server import serve

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    with open_course() as course:

        def ready(settings: Settings, port: int, first_link: str) -> None:
            behind = f" (listening on {host}, port {port})" if url else ""
            say(f"Serving {course.folder.root.name} at {settings.url}{behind}. Stop with Ctrl-C.")
            if host not in LOOPBACK and not settings.secure:
                note("Without https, anyone on the network can read links, cookies and work.")
            if first_link:
                say("\nOpen this link to become the head tutor. The pages lead on from there.")
                say(f"It works once, and only while this server runs.\n\n  {first_link}\n")
            else:
                say("\n".join(_next_steps(course)))

        serve(
            course.folder,
            course.book,
            host=host,
            port=port,
            url=url,
            upload_mb=max_upload_mb,
            graders=jobs or min(available_cores(), MAX_DEFAULT_JOBS),
            unsafe=unsafe,
            ready=ready,
        )


def _next_steps(course: "OpenCourse") -> Iterator[str]:
    """No lasting link is printed: a server's output usually ends up in a log."""
    from grader.gradebook.accounts import list_tutors, students_with_a_way_in
    from grader.gradebook.students import list_students
    from grader.tutor.availability import is_published

    book = course.book
    for head in [tutor.name for tutor in list_tutors(book) if tutor.head][:1]:
        yield f'Sign in with your link. For a new one: grader tutors link "{head}"'
    links, students = students_with_a_way_in(book), list_students(book)
    if not students:
        yield "The class is empty. Import it on the first page, or with: grader roster FILE"
    elif unlinked := sum(student.id not in links for student in students):
        yield f"Students with no sign-in link: {unlinked}. Use: grader links export -o links.csv"
    if published := [name for name in course.assignment_names() if is_published(book, name)]:
        yield f"Published: {', '.join(published)}"
    else:
        yield "Students see no assignment until you publish it: grader publish ASSIGNMENT"


@click.command()
@options.assignment
@click.option("--undo", is_flag=True, help="Take it off the server. Work that is in stays.")
def publish(name: str, undo: bool) -> None:
    """Let students fetch an assignment from the server, and hand it in there."""
    with open_assignment(name) as assignment:
        assignment.set_published(not undo)
    if undo:
        say(f"{assignment.name} is no longer published.")
    else:
        say(f"{assignment.name} is published: students will find it on `grader serve`.")


@click.group()
def links() -> None:
    """Students' personal sign-in links for the server."""


@links.command()
@options.output("A new .csv or .xlsx file.", required=True)
@options.students
@click.option("--renew", is_flag=True, help="Replace the links that exist, too.")
@click.option("--url", help="The server's address. [default: where it last ran]")
def export(output: Path, students: tuple[str, ...], renew: bool, url: str | None) -> None:
    """Make links for the students who have none, in a sheet for a mail merge."""
    from grader.formats.workbooks import xlsx_bytes
    from grader.tutor.links import HEADER, course_url, issue_links

    if output.exists():
        raise GraderError(
            f"{output} exists, and may hold the only copy of some links. Choose a new name."
        )
    encode = xlsx_bytes if output.suffix.lower() == ".xlsx" else csv_bytes
    # If the file cannot be written, no link is made or replaced.
    with open_course() as course, course.book.transaction():
        address = course_url(course.book, url)
        rows = issue_links(course.book, address, students, renew=renew)
        write_atomically(output, encode(HEADER, rows), private=True, durable=True)
    say(f"Wrote {wording.count(len(rows), 'link')} to {address} in {output}.")
    note("Each link is that student's password. Delete the file once they are sent.")


@links.command()
@click.argument("students", nargs=-1, metavar="[ID]...")
@click.option("--all", "everyone", is_flag=True, help="Every student's link.")
def revoke(students: tuple[str, ...], everyone: bool) -> None:
    """End students' links, and sign them out everywhere."""
    from grader.gradebook.accounts import revoke_student_link, student_links

    if bool(students) == everyone:
        raise click.UsageError("Give students' ids, or --all.")
    with open_course() as course, course.book.transaction():
        count = sum(
            revoke_student_link(course.book, each)
            for each in students or student_links(course.book)
        )
    say(f"Revoked {wording.count(count, 'link')}.")


_url = click.option("--url", help="The server's address. [default: where it last ran]")


@click.group()
def tutors() -> None:
    """Who may sign in to the server as a tutor."""


@tutors.command()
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


@tutors.command()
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


@tutors.command()
@click.argument("name")
def remove(name: str) -> None:
    """End a tutor's access. Their marks stay."""
    from grader.gradebook.accounts import remove_tutor

    with open_course() as course:
        remove_tutor(course.book, name)
    say(f"{name} can no longer sign in.")


@tutors.command("list")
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
