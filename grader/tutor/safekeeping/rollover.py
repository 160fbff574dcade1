"""From one term to the next: archive, new secret, empty gradebook, later dates."""

import json
import tomllib
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from itertools import chain, count
from pathlib import Path
from zoneinfo import ZoneInfo

import tomlkit

from grader.course.config import AssignmentConfig, read_config
from grader.course.folder import Course, new_secret, secret_in
from grader.course.policy import Policy
from grader.course.sources import NAME, NAME_RULE, read_source
from grader.errors import GraderError
from grader.formats.files import write_atomically
from grader.gradebook import personal
from grader.gradebook.book import Gradebook
from grader.gradebook.decisions import decision_log, standing
from grader.gradebook.students import list_students
from grader.tutor.safekeeping.backup import back_up
from grader.tutor.safekeeping.backup_file import ARCHIVE, is_backup, open_backup
from grader.tutor.safekeeping.leftovers import clear_leftovers
from grader.tutor.timeline import describe_decision

JOURNAL = "rollover.json"


@dataclass
class Rollover:
    """Kept on disk once the archive is safe, so that a rerun after a kill shifts nothing twice."""

    term: str
    files: dict[str, list[str]] = field(default_factory=dict)
    """The old and the new text of each assignment.toml, by assignment."""
    dates: list[str] = field(default_factory=list)
    reminders: list[str] = field(default_factory=list)
    """Mends that were made in the gradebook, and belong in the questions for next time."""
    warnings: list[str] = field(default_factory=list)
    format: int = 1


def archive_path(course: Course, term: str) -> Path:
    return course.state / ARCHIVE / f"{term}.zip"


def plan_rollover(course: Course, book: Gradebook, term: str, days: int) -> Rollover:
    """What `roll_over` would do. If one was cut short, this is that one."""
    journal = course.state / JOURNAL
    if journal.exists():
        return Rollover(**json.loads(journal.read_text(encoding="utf-8")))
    if not NAME.fullmatch(term):
        raise GraderError(f"A term's name has {NAME_RULE}, unlike {term!r}.")
    if (archive := archive_path(course, term)).exists() and not _is_of_this_term(course, archive):
        raise GraderError(
            f"The term {term} is already archived, and its rollover is finished. To end the term "
            "after it, give another --name."
        )
    plan = Rollover(term)
    for name in course.assignment_names():
        _shift(plan, name, course.root / "assignments" / name / "assignment.toml", days)
        plan.reminders += [
            f"{name}: {describe_decision(decision, Policy())}"
            for decision in standing(decision_log(book, name, [""]))
            if decision.kind in ("accepted", "ruling", "rubric")
        ]
    return plan


def _is_of_this_term(course: Course, archive: Path) -> bool:
    """As when a rollover stopped just after it wrote the archive: the secret is not yet new."""
    if not is_backup(archive):
        return False
    with open_backup(archive) as backup:
        return backup.secret == secret_in(course.state)


def _shift(plan: Rollover, name: str, file: Path, days: int) -> None:
    config = read_config(file)
    policy = config.policy
    document = tomlkit.parse(read_source(file))
    moments = [("", "due", policy.due), ("", "cutoff", policy.cutoff)]
    moments += [(section.name, "due", section.due) for section in config.sections]
    for section, key, moment in moments:
        if isinstance(moment, datetime):
            later = moment + timedelta(days=days)
            if moment.tzinfo and policy.timezone:
                local = moment.astimezone(ZoneInfo(policy.timezone)) + timedelta(days=days)
                later = datetime.fromisoformat(local.isoformat())
            (document["sections"][section] if section else document["policy"])[key] = later
            what = f"{section} {key}".lstrip()
            plan.dates.append(f"{name}: {what} {moment:%a %Y-%m-%d} -> {later:%a %Y-%m-%d %H:%M}")
            plan.files[name] = [read_source(file), tomlkit.dumps(document)]
    try:
        AssignmentConfig.model_validate(tomllib.loads(tomlkit.dumps(document)))
    except ValueError as error:
        cause = str(error).partition("Value error, ")[2].partition(" [type")[0]
        raise GraderError(
            f"Nothing was changed. {days} days on, {name} would have a time that cannot be used: "
            f"{cause}."
        ) from None


def roll_over(course: Course, book: Gradebook, plan: Rollover) -> Path:
    """Carry out a plan, on a gradebook that was opened `alone`. Returns the archive."""
    journal, archive = course.state / JOURNAL, archive_path(course, plan.term)
    if not journal.exists():
        plan.warnings += back_up(course, book, archive)
        write_atomically(journal, json.dumps(asdict(plan)), durable=True)
    elif list_students(book, include_left=True):
        # Work may have come in since the rollover was cut short.
        again = archive_path(course, f"{plan.term}-{datetime.now():%Y%m%d-%H%M%S}")
        plan.warnings += [*back_up(course, book, again), f"{again.name} has any later changes."]
    # In this order, no student's numbers are ever archived beside the next term's secret.
    personal.delete_term(book)
    write_atomically(course.state / "secret", new_secret(), private=True, durable=True)
    clear_leftovers(course)
    personal.shred_leftovers(book)
    for name, (old, new) in plan.files.items():
        file = course.root / "assignments" / name / "assignment.toml"
        if file.exists() and read_source(file) == old:
            write_atomically(file, new)
    # Last term's handouts must not go out again, and markers' sheets may lie among them.
    if (build := course.root / "build").exists():
        endings = chain([""], (f"-{number}" for number in count(2)))
        names = (archive.with_name(f"{plan.term}-build{ending}") for ending in endings)
        build.rename(next(name for name in names if not name.exists()))
    journal.unlink()
    return archive
