"""Where each assignment stands, and what to do next."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from grader.cli.support import open_course, print_table, say
from grader.errors import GraderError
from grader.lms.registry import EXPORT_FORMATS, TAKE_FEEDBACK

if TYPE_CHECKING:
    from grader.tutor.facade import OpenAssignment
    from grader.tutor.status import Status


@click.command()
@click.argument("name", metavar="[ASSIGNMENT]", required=False)
@click.option("--json", "as_json", is_flag=True, help="For scripts.")
def status(name: str | None, as_json: bool) -> None:
    """Show where an assignment stands, and the next step. Alone, the next step of each."""
    with open_course() as course:
        if name:
            reports = [_report(course.assignment(name))]
        else:
            reports = []
            for each in course.assignment_names():
                try:
                    reports.append(_report(course.assignment(each)))
                except GraderError as error:
                    broken = {"step": "broken", "what": "Mend its files", "why": str(error)}
                    reports.append({"assignment": each, "next": broken | {"command": None}})
    if as_json:
        say(json.dumps(reports[0] if name else reports, indent=1))
    elif name:
        _print_whole(reports[0])
    elif reports:
        rows = [(r["assignment"], r["next"]["what"], r["next"]["why"]) for r in reports]
        print_table(("assignment", "next", "why"), rows)
        say("\nFor each step and the command: grader status ASSIGNMENT")
    else:
        say("This course has no assignment yet. Write a question with: grader new NAME")


def _report(assignment: "OpenAssignment") -> dict[str, Any]:
    from grader.tutor import status_words

    found, show = assignment.status(), assignment.policy.show
    what, why = status_words.next_step(found, show)
    command = _command(assignment.name, found)
    return {
        "assignment": assignment.name,
        "next": {"step": found.next, "what": what, "why": why, "command": command},
        "steps": [line._asdict() for line in status_words.lines(found, show)],
        "counts": {key: value for key, value in asdict(found).items() if type(value) is int},
    }


def _print_whole(report: dict[str, Any]) -> None:
    rows = [(each["label"], "done" * each["done"], each["text"]) for each in report["steps"]]
    print_table((report["assignment"], "", ""), rows)
    step = report["next"]
    say(f"\nNext: {step['what']}. {step['why']}")
    if step["step"] == "due":
        file = f"assignments/{report['assignment']}/assignment.toml"
        say(f"  In {file}, set `due` and `timezone` under [policy].")
    if step["command"]:
        say(f"  {step['command']}")


def _command(name: str, found: "Status") -> str | None:
    lms = found.lms if found.lms in EXPORT_FORMATS else "csv"
    feedback = f"return-feedback {name} --lms {lms}" if lms in TAKE_FEEDBACK else f"feedback {name}"
    words = {
        "working": "serve",
        "roster": "roster FILE",
        "hand-out": f"hand-out {name}",
        "reissue": f"reissue {name}",
        "take-in": f"grade {name} DOWNLOAD",
        "match": f"assign {name}",
        "grading": "serve",
        "regrade": f"regrade {name} --preview",
        "grade": f"grade {name}",
        "review": f"marks {name} --status needs-review",
        "mark": f"packs {name}",
        "reply": "serve",
        "export": f"export {name} --lms {lms} -o marks.csv",
        "feedback": f"release {name} marks" if found.published else feedback,
        "backup": "backup FILE",
        "lms-match": "lti status",
        "release": f"release {name} marks",
        "lms-marks": "lti status",
    }.get(found.next)
    return words and f"grader {words}"
