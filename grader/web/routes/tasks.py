"""A long task: its progress, what came of it, and its files."""

from contextlib import suppress
from typing import Any

from flask import Blueprint, Response, g, send_file

from grader.errors import GraderError
from grader.gradebook import tasks
from grader.gradebook.students import list_students
from grader.gradebook.tasks import Task
from grader.tutor.tasks.run import stage_of
from grader.web import forms
from grader.web.pages import again, done, page
from grader.web.site import site

routes = Blueprint("tasks", __name__, url_prefix="/staff/tasks/<int:task>")


def start(kind: tasks.Kind, **options: Any) -> Response:
    """Queue a task for the assignment on show, if any, and go to its page."""
    name = g.assignment.name if "assignment" in g else ""
    return _go_to(site().open_course().start_task(kind, name, **options))


def _go_to(task: Task) -> Response:
    return done("", "tasks.show", task=task.id)


@routes.get("")
def show(task: Task) -> Response:
    book = site().book
    is_outdated = False
    with suppress(GraderError):  # It may have failed for the very reason that this does not load.
        if task.assignment:
            g.assignment = site().assignments.current(task.assignment)
        is_outdated = site().open_course().is_outdated(task)
    return page(
        "week/task",
        task=task,
        stage=stage_of(task),
        ahead=tasks.tasks_ahead(book, task),
        applied=tasks.application_of(book, task),
        is_outdated=is_outdated,
        names={each.id: each.name for each in list_students(book, include_left=True)},
    )


@routes.post("/apply")
def apply(task: Task) -> Response:
    choices = {"add": forms.ticked("add")} if task.kind == "roster" else {}
    try:
        return _go_to(site().open_course().apply_preview(task, **choices))
    except GraderError as error:
        return again(error, show, task)


@routes.post("/retry")
def retry(task: Task) -> Response:
    choices = {"ignore_stamps": True} if forms.ticked("ignore_stamps") else {}
    site().open_course().retry_task(task, **choices)
    return _go_to(task)


@routes.post("/files/<int:number>")
def fetch(task: Task, number: int) -> Response:
    """The file is sent from another address, since a form's answer is stored."""
    course = site().open_course()
    try:
        course.task_file(task, number)
    except GraderError as error:
        return again(error, show, task)
    course.note_download(task)
    return done("", "tasks.file", task=task.id, number=number)


@routes.get("/files/<int:number>")
def file(task: Task, number: int) -> Response:
    try:
        path = site().open_course().task_file(task, number)
    except GraderError as error:
        return done(str(error), "tasks.show", tone="bad", task=task.id)
    return send_file(path, "application/octet-stream", as_attachment=True, conditional=False)
