"""`grader serve`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from grader.cli.support import note, open_course, say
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
@click.option("--unsafe", is_flag=True, help="Grade even if this machine's sandbox is open.")
def command(
    port: int, host: str, url: str | None, jobs: int | None, max_upload_mb: int, unsafe: bool
) -> None:
    """Run the web app, where students fetch and hand in work and tutors mark it."""
    require_sandbox()
    import logging

    from grader.formats.parallel import available_cores
    from grader.web.server import serve

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    with open_course() as course:

        def ready(settings: Settings, port: int) -> None:
            behind = f" (listening on {host}, port {port})" if url else ""
            say(f"Serving {course.folder.root.name} at {settings.url}{behind}. Stop with Ctrl-C.")
            if host not in LOOPBACK and not settings.secure:
                note("Without https, anyone on the network can read links, cookies and work.")
            for line in _next_steps(course):
                say(line)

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
    """No link is printed here: a server's output usually ends up in a log."""
    from grader.gradebook.accounts import list_tutors, student_links
    from grader.gradebook.students import list_students
    from grader.tutor.availability import is_published

    book = course.book
    if heads := [tutor.name for tutor in list_tutors(book) if tutor.head]:
        yield f'Sign in with your link. For a new one: grader tutors link "{heads[0]}"'
    else:
        yield "To sign in as head tutor, run this in another terminal and open the link it prints:"
        yield '  grader tutors add "Your Name" --head'
    links, students = student_links(book), list_students(book)
    if not students:
        yield "The class is empty. Import it with: grader roster FILE"
    elif unlinked := sum(student.id not in links for student in students):
        yield f"Students with no sign-in link: {unlinked}. Use: grader links export -o links.csv"
    if published := [name for name in course.assignment_names() if is_published(book, name)]:
        yield f"Published: {', '.join(published)}"
    else:
        yield "Students see no assignment until you publish it: grader publish ASSIGNMENT"
