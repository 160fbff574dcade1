"""Signing in and out, and the static files."""

from flask import Blueprint, Response, g, request
from werkzeug.exceptions import NotFound

from grader.gradebook import accounts
from grader.gradebook.lti.courses import is_connected
from grader.web import forms
from grader.web.guard import rates, sessions
from grader.web.pages import done, page
from grader.web.site import site

routes = Blueprint("sign_in", __name__)

_STATIC = {
    "app.css": ("web/static/app.css", "text/css"),
    "app.js": ("web/static/app.js", "text/javascript"),
    "lti.js": ("web/static/lti.js", "text/javascript"),
    "icon.svg": ("web/static/icon.svg", "image/svg+xml"),
    "worksheet.css": ("pages/worksheet.css", "text/css"),
}


@routes.get("/static/<name>")
def static(name: str) -> Response:
    if name not in _STATIC:
        raise NotFound
    (template, kind), templates = _STATIC[name], site().course.templates
    assert templates.loader is not None
    response = Response(templates.loader.get_source(templates, template)[0], mimetype=kind)
    response.headers["Cache-Control"] = "max-age=300"
    return response


@routes.get("/")
def home() -> Response:
    if g.person is None:
        return done("", "sign_in.sign_in_page")
    return done("", "student.assignments" if g.person.role == "student" else "overview.assignments")


@routes.get("/sign-in")
def sign_in_page(problem: str = "", status: int = 200) -> Response:
    heads = [tutor.name for tutor in accounts.list_tutors(site().book) if tutor.head]
    return page(
        "sign_in",
        status=status,
        problem=problem,
        staffed=bool(heads),
        contact=accounts.contact(site().book) or " or ".join(heads),
        connected=is_connected(site().book),
    )


@routes.post("/sign-in")
def sign_in() -> Response:
    token = forms.text("link").rpartition("#")[2]
    # Tokens are too long to guess, so a live link is never limited: a whole campus may share one
    # address, and nobody on it should be able to lock the others out.
    if (session := accounts.start_session(site().book, token)) is None:
        site().limiter.spend(request.remote_addr or "", rates.WRONG_LINKS)
        return sign_in_page(
            "That link does not work. It may be cut short, or a newer one may have replaced it. "
            "Copy all of it from the latest message, or ask for a new one.",
            401,
        )
    if g.person:
        accounts.end_session(site().book, g.token)
    sessions.replace_cookie(*session)
    return done("", "sign_in.home")


@routes.post("/sign-out")
def sign_out() -> Response:
    accounts.end_session(site().book, g.token)
    sessions.replace_cookie(accounts.new_token())
    return done("You are signed out. Your link will sign you in again.", "sign_in.sign_in_page")
