"""Letting a new course's first tutor in."""

from flask import Blueprint, Response, request

from grader.errors import GraderError
from grader.gradebook import accounts
from grader.tutor.links import link_for
from grader.web import forms
from grader.web.guard import rates, sessions
from grader.web.guard.first_link import has_head
from grader.web.pages import again, done, page
from grader.web.site import site

routes = Blueprint("welcome", __name__)


@routes.get("/welcome")
def show() -> Response:
    if has_head(site().book) and request.method == "GET":
        return done("", "sign_in.home")
    return page("welcome", link="")


@routes.post("/welcome")
def begin() -> Response:
    book, first = site().book, site().first_link
    try:
        with book.transaction():
            if not first.fits(book, forms.text("link").rpartition("#")[2]):
                site().limiter.spend(request.remote_addr or "", rates.WRONG_LINKS)
                raise GraderError(
                    "This course has a head tutor now. Ask them for a link of your own."
                    if has_head(book)
                    else "That link does not work. Each start of the server prints a new one: "
                    "copy all of the latest."
                )
            tutor = accounts.add_tutor(book, forms.text("name"), head=True)
            token = accounts.issue_tutor_link(book, tutor.name)
            session = accounts.start_session(book, token)
    except GraderError as error:
        return again(error, show)
    assert session is not None
    first.spend()
    sessions.replace_cookie(*session)
    return page("welcome", link=link_for(site().settings.url, token))
