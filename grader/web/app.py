"""The Flask app: the guard, the routes and the error pages."""

import logging

from flask import Flask, Response, g, request
from werkzeug.exceptions import HTTPException, InternalServerError, RequestEntityTooLarge

from grader.errors import GraderError
from grader.web import confirming, uploads
from grader.web.guard import headers, once, rates, rules, sessions
from grader.web.pages import page
from grader.web.routes import (
    code_comments,
    course,
    due,
    feedback,
    handouts,
    lms,
    lti,
    marking,
    overview,
    people,
    practice,
    record,
    regrades,
    release,
    requests,
    returning,
    rubric,
    sign_in,
    student,
    tasks,
    week,
    welcome,
    work,
)
from grader.web.settings import MAX_FORM_BYTES, MB
from grader.web.site import Site, site

log = logging.getLogger("grader.web")

_FOR_STUDENTS = (sign_in, student, feedback, practice)
_FOR_THE_WEEK = (welcome, week, course, due, handouts, work, regrades, returning, tasks)
_FOR_STAFF = (overview, record, marking, code_comments, rubric, requests, release, people)
_TITLES = {
    400: "That did not work",
    403: "Not open to you",
    404: "There is no such page",
    405: "That page cannot be opened directly",
    413: "That is too large",
    421: "Wrong address",
    429: "Too many at once",
    503: "The server is busy",
}
_OUR_FAULT = (
    "The fault is ours, and it is in the server's log. If you were handing in work and have no "
    "receipt, upload it again; if this goes on, tell your tutor."
)


def create_app(shared: Site) -> Flask:
    app = Flask("grader.web", static_folder=None, template_folder=None)
    app.config.update(MAX_FORM_PARTS=200, MAX_CONTENT_LENGTH=MAX_FORM_BYTES)
    app.extensions["grader"] = shared
    for module in (*_FOR_STUDENTS, *_FOR_STAFF, *_FOR_THE_WEEK, lti, lms):
        app.register_blueprint(module.routes)
    if unruled := app.view_functions.keys() ^ rules.RULES.keys():
        raise RuntimeError(f"Routes and rules differ in: {', '.join(sorted(unruled))}")
    app.before_request(_guard)
    app.after_request(headers.add_headers)
    app.after_request(sessions.send_cookie)
    app.after_request(once.keep_answer)
    app.teardown_request(once.end_turn)
    app.register_error_handler(confirming.Unconfirmed, confirming.ask)
    app.register_error_handler(HTTPException, _refusal)
    app.register_error_handler(GraderError, _trouble)
    return app


def _guard() -> Response | None:
    headers.check_host()
    if request.endpoint == "sign_in.static":
        return None
    sessions.identify()
    if request.endpoint is None:
        return None  # Flask raises the routing error next.
    rule = rules.RULES[request.endpoint]
    rules.check_role(rule, g.person)
    # A tab that polls must never be able to use up the right to hand in.
    if g.person and request.endpoint != "student.upload":
        site().limiter.spend(f"{g.person.role} {g.person.id}", rates.REQUESTS)
    if request.method == "POST" and not rule.from_lms:
        if rule.takes_files:
            request.max_content_length = ((rule.upload_mb or site().settings.upload_mb) + 1) * MB
        sessions.check_form()
        if answer := once.earlier_answer(rule.resumes):
            return answer
        uploads.restore_kept_files()
    rules.resolve(rule, g.person, request.view_args or {})
    return None


def _refusal(error: HTTPException) -> Response:
    status = error.code or 500
    if status == 401:
        lost = "You are signed out, so nothing was saved or handed in. Sign in and send it again."
        sent = request.method == "POST" and request.endpoint != "sign_in.sign_out"
        return sign_in.sign_in_page(lost if sent else "", status)
    text = "" if error.description == type(error).description else error.description
    rule = rules.RULES.get(request.endpoint or "")
    if isinstance(error, RequestEntityTooLarge) and rule and rule.upload_mb:
        text = f"Nothing was done. This form takes up to {rule.upload_mb:,} MB at a time."
    elif isinstance(error, RequestEntityTooLarge):
        text = (
            f"Nothing was saved or handed in. An upload may have {site().settings.upload_mb} MB. "
            "If a notebook is that large, clear its outputs, save it and upload it again."
        )
    elif isinstance(error, InternalServerError):
        text = _OUR_FAULT
    title = _TITLES.get(status, "Something went wrong")
    text = text or "Check the address, or go back and choose again."
    response = page("error", status=status, title=title, text=text)
    response.headers.extend(each for each in error.get_headers() if each[0] != "Content-Type")
    return response


def _trouble(error: GraderError) -> Response:
    """The cause may quote a solution or a path, so only staff read it."""
    log.error("%s: %s", request.endpoint, error)
    staff = g.get("person") and g.person.role != "student"
    text = str(error) if staff else _OUR_FAULT
    return page("error", status=500, title="Something went wrong", text=text)
