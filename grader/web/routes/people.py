"""The head tutor's list of tutors and of students' links."""

from flask import Blueprint, Response

from grader.errors import GraderError
from grader.formats.tables import csv_bytes
from grader.gradebook import accounts
from grader.gradebook.students import Student, list_students
from grader.tutor.links import HEADER, issue_links, link_for
from grader.web import forms
from grader.web.pages import again, done, download, page
from grader.web.site import me, site

routes = Blueprint("people", __name__, url_prefix="/staff/people")


@routes.get("")
def show(whose: str = "", token: str = "") -> Response:
    book = site().book
    return page(
        "staff/people",
        tutors=accounts.list_tutors(book),
        students=sorted(list_students(book), key=lambda each: (each.name or each.id).casefold()),
        links=accounts.student_links(book),
        whose=whose,
        link=token and link_for(site().settings.url, token),
    )


@routes.post("/tutors/<any(add, renew, remove):action>")
def tutors(action: str) -> Response:
    book = site().book
    try:
        with book.transaction():
            if action == "add":
                tutor = accounts.add_tutor(book, forms.text("name"), head=forms.ticked("head"))
            elif (tutor := accounts.get_tutor(book, forms.text("name"))).name == me().id:
                raise GraderError("That would sign you out. Another head tutor can do it.")
            if action == "remove":
                accounts.remove_tutor(book, tutor.name)
                return done(f"{tutor.name} can no longer sign in.", "people.show")
            token = accounts.issue_tutor_link(book, tutor.name)
    except GraderError as error:
        return again(error, show)
    return show(tutor.name, token)


@routes.post("/links")
def links() -> Response:
    try:
        rows = issue_links(site().book, site().settings.url, renew=forms.ticked("renew"))
    except GraderError as error:
        return again(error, show)
    return download("sign-in-links.csv", csv_bytes(HEADER, rows))


@routes.post("/students/<student>/<any(renew, revoke):action>")
def student_link(student: Student, action: str) -> Response:
    name = student.name or student.id
    if action == "revoke":
        accounts.revoke_student_link(site().book, student.id)
        return done(f"{name} is signed out everywhere, and has no link.", "people.show")
    try:
        return show(name, accounts.issue_student_link(site().book, student.id))
    except GraderError as error:
        return again(error, show)
