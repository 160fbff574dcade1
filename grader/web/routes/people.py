"""The head tutor's list of tutors and of students' links."""

import base64

from flask import Blueprint, Response, request

from grader.errors import GraderError
from grader.formats.tables import csv_bytes
from grader.formats.wording import count, folded
from grader.gradebook import accounts
from grader.gradebook.students import Student, list_students
from grader.tutor.links import HEADER, issue_links, link_for
from grader.web import forms
from grader.web.confirming import confirm
from grader.web.pages import again, done, download, page, url
from grader.web.site import me, site

routes = Blueprint("people", __name__, url_prefix="/staff/people")

_ENDS = "Their link stops working, and they are signed out everywhere."
_SEND = "They cannot sign in until you have sent them the new one."


@routes.get("")
def show(whose: str = "", token: str = "", sheet: bytes = b"") -> Response:
    book = site().book
    return page(
        "staff/people",
        tutors=accounts.list_tutors(book),
        students=sorted(list_students(book), key=lambda each: folded(each.name or each.id)),
        links=accounts.student_links(book),
        whose=whose,
        link=token and link_for(site().settings.url, token),
        sheet=base64.b64encode(sheet).decode(),
        contact=accounts.contact(book),
        max_contact=accounts.MAX_CONTACT,
    )


def _ask(question: str, button: str, *effects: str) -> None:
    confirm(question, effects, button, url("people.show"))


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
                _ask(
                    f"Remove {tutor.name}?", "Remove them", _ENDS, "The marks that they gave stay."
                )
                accounts.remove_tutor(book, tutor.name)
                return done(f"{tutor.name} can no longer sign in.", "people.show")
            if action == "renew":
                _ask(f"Replace the link of {tutor.name}?", "Replace it", _ENDS, _SEND)
            token = accounts.issue_tutor_link(book, tutor.name)
    except GraderError as error:
        return again(error, show)
    return show(tutor.name, token)


@routes.post("/links")
def links() -> Response:
    book, renew = site().book, forms.ticked("renew")
    if renew and (live := len(accounts.student_links(book))):
        ends = f"The links of {count(live, 'student')} stop working, and all are signed out."
        _ask("Replace every link?", "Replace them", ends, _SEND)
    try:
        sheet = csv_bytes(HEADER, issue_links(book, site().settings.url, renew=renew))
    except GraderError as error:
        return again(error, show)
    # A download would leave the question on screen, as if nothing had been done.
    return (
        show(sheet=sheet) if "confirmed" in request.form else download("sign-in-links.csv", sheet)
    )


@routes.post("/students/<student>/<any(renew, revoke):action>")
def student_link(student: Student, action: str) -> Response:
    book, name = site().book, student.name or student.id
    linked = student.id in accounts.student_links(book)
    if action == "revoke":
        if linked:
            _ask(f"Revoke the link of {name}?", "Revoke it", _ENDS, "Their work and marks stay.")
        accounts.revoke_student_link(book, student.id)
        return done(f"{name} is signed out everywhere, and has no link.", "people.show")
    if linked:
        _ask(f"Replace the link of {name}?", "Replace it", _ENDS, _SEND)
    try:
        return show(name, accounts.issue_student_link(book, student.id))
    except GraderError as error:
        return again(error, show)


@routes.post("/contact")
def contact() -> Response:
    try:
        accounts.set_contact(site().book, forms.text("contact"))
    except GraderError as error:
        return again(error, show)
    named = "that contact" if forms.text("contact") else "the head tutors"
    return done(f"The sign-in page now names {named}.", "people.show")
