"""`grader doctor`: try each guard of the sandbox on this machine."""

import sys
from typing import TYPE_CHECKING

import click

from grader.cli.commands._health import report_data
from grader.cli.support import find_course, note, print_table, say
from grader.errors import GraderError
from grader.sandbox.platforms import NO_SANDBOX, has_sandbox

if TYPE_CHECKING:
    from grader.course.folder import Course


@click.command()
def command() -> None:
    """Check the course's data, the sandbox, and the libraries that assignments need.

    Each guard is tried for real, on files and a loopback server made for the purpose. The exit
    status is 1 if a guard does not hold, or if a library cannot be imported and used
    in the sandbox.
    """
    try:
        course = find_course()
    except GraderError:
        course = None
    lost = report_data(course) if course else []
    if not has_sandbox():
        raise GraderError(f"Not ready to grade: {'; '.join([*lost, 'no sandbox'])}. {NO_SANDBOX}")
    from grader.sandbox.diagnosis import diagnose

    note("Trying each guard. This takes a few seconds.")
    found = diagnose([course.root] if course else [])
    say(f"{found.platform}; guards in use: {', '.join(found.layers) or 'none'}\n")
    rows = [(each.name, "holds" if each.holds else "OPEN", each.trial) for each in found.guards]
    print_table(("Guard", "Result", "A trial job tried to"), rows)
    for advice in found.advice:
        say(f"\n{advice}")
    problems = [f"the {each.name} guard is open" for each in found.guards if not each.holds]
    if course:
        problems += _check_libraries(course)
    if problems := lost + problems:
        raise GraderError(f"Not ready to grade: {'; '.join(problems)}.")
    say("\nReady to grade.")


def _check_libraries(course: "Course") -> list[str]:
    from grader.sandbox.diagnosis import try_libraries

    needs, rows, problems = {}, [], []
    for name in course.assignment_names():
        try:
            needs[name] = course.assignment(name).config.libraries
        except GraderError as error:
            rows.append((name, "", f"does not load: {error}"))
            problems.append(f"{name} does not load")
    failures = try_libraries({each for names in needs.values() for each in names}, [course.root])
    for name, libraries in needs.items():
        causes = [f"{each}: {failures[each].why}" for each in libraries if each in failures]
        rows.append((name, ", ".join(libraries) or "none", "; ".join(causes) or "ok"))
    if absent := [name for name, trouble in failures.items() if not trouble.loads]:
        problems.append(f"install {', '.join(absent)} for {sys.executable}")
    if refused := [name for name, trouble in failures.items() if trouble.loads]:
        problems.append(
            f"{', '.join(refused)} cannot be used in the sandbox (a library may read its own "
            f"folder and {sys.prefix}/share, but not your home or the course)"
        )
    if rows:
        say()
        print_table(("Assignment", "Libraries", "Result"), sorted(rows))
    return problems
