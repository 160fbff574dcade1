"""What a head tutor does for the whole course: the class list, and backups."""

from flask import Blueprint, Response

from grader.errors import GraderError
from grader.gradebook.sent import last_backup
from grader.gradebook.students import list_students
from grader.gradebook.tasks import KEPT_DAYS, tasks_of
from grader.lms.registry import TITLES
from grader.web import forms
from grader.web.pages import again, page
from grader.web.routes.tasks import start
from grader.web.settings import MAX_TABLE_MB
from grader.web.site import site
from grader.web.uploads import given_files

routes = Blueprint("course", __name__, url_prefix="/staff")


@routes.get("/class-list")
def roster() -> Response:
    book = site().book
    return page(
        "week/roster",
        students=sorted(list_students(book), key=lambda each: (each.name or each.id).casefold()),
        systems=TITLES,
        limit=MAX_TABLE_MB,
        tasks=[task for task in tasks_of(book, "") if task.kind == "roster"][:4],
    )


@routes.post("/class-list")
def preview_roster() -> Response:
    try:
        if not (uploads := given_files("list")):
            raise GraderError("Choose a file first.")
        how = {name: forms.text(name) for name in ("encoding", "id_column")}
        return start("roster", uploads=uploads, preview=True, **how)
    except GraderError as error:
        return again(error, roster)


@routes.get("/backup")
def backup() -> Response:
    tasks = [task for task in tasks_of(site().book, "") if task.kind == "backup"]
    return page("week/backup", last=last_backup(site().book), tasks=tasks, days=KEPT_DAYS)


@routes.post("/backup")
def back_up() -> Response:
    try:
        return start("backup")
    except GraderError as error:
        return again(error, backup)
