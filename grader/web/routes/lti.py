"""What an LMS and the browsers that it sends here call: registration, launches and deep links.

None of these trusts the session. Signing in happens only in a window of its own, where our cookies
are first-party; choosing an assignment happens in the LMS's frame, and uses no cookie.
"""

import hmac
import logging
from collections.abc import Iterable
from typing import Any

from flask import Blueprint, Response, g, jsonify, redirect, request

from grader.course.assignment import Assignment
from grader.errors import GraderError
from grader.gradebook import accounts
from grader.gradebook.lti.platforms import Platform, invited_sites, list_platforms
from grader.gradebook.lti.scores import list_columns
from grader.lms.lti.launch import Launch, Refused, login_url
from grader.lms.lti.registration import Addresses, our_keyset
from grader.lms.lti.transport import Trouble
from grader.tutor.availability import is_published, is_shown
from grader.web.guard import sessions
from grader.web.launches import STATE_SECONDS
from grader.web.pages import done, page, url
from grader.web.site import me, site

routes = Blueprint("lti", __name__, url_prefix="/lti")
log = logging.getLogger("grader.web")

_ASKED = ("iss", "client_id", "login_hint", "lti_message_hint", "target_link_uri")
_BROKEN = "Go back to your course in the LMS, reload its page, and open the link again."


@routes.get("/keys")
def keys() -> Response:
    return jsonify(our_keyset(site().book))


@routes.get("/register")
def register() -> Response:
    invitation = request.args.get("invitation", "")
    _admit_frames(list_platforms(site().book).values())
    g.lms_sites += invited_sites(site().book, invitation)
    site().open_course("LMS").register_lms(
        site().settings.url,
        invitation,
        request.args.get("openid_configuration", ""),
        request.args.get("registration_token"),
    )
    return _page("registered")


@routes.route("/login", methods=["GET", "POST"])
def login() -> Response:
    asked = {name: request.values[name] for name in _ASKED if name in request.values}
    platform, ours = _platform_named(asked), Addresses(site().settings.url)
    choosing = asked.get("target_link_uri", "").partition("?")[0] == ours.choose
    if request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame") and not choosing:
        return _page("window", target=url("lti.login", **asked))
    launches = site().launches
    state = launches.begin(platform)
    response = _go(login_url(platform, ours, asked, state, launches.nonce(state)))
    if not choosing:
        _set_cookie(response, state, launches.browser_proof(state), STATE_SECONDS)
    return response


@routes.post("/launch")
def launch() -> Response:
    platforms, state = list_platforms(site().book), request.form.get("state", "")
    _admit_frames(platforms.values())
    g.advice = _BROKEN
    if not (platform := platforms.get(site().launches.platform_number(state))):
        raise Refused("Its LMS is no longer registered here.")
    _admit_frames([platform])
    if "error" in request.form:
        said = request.form.get("error_description") or request.form["error"]
        raise Refused(f"The LMS would not say who you are: {said[:200]!r}.")
    ticket, genuine = site().launches.finish(platform, state, request.form.get("id_token", ""))
    if genuine.claims.is_choosing:
        return _choices(ticket, genuine)
    # The LMS's POST came from another site, so without our cookies. This GET will have them.
    return _go(url("lti.enter", ticket=ticket))


@routes.get("/enter")
def enter() -> Response:
    _admit_frames(list_platforms(site().book).values())
    g.advice = _BROKEN
    held = site().launches.held(request.args.get("ticket", ""), choosing=False)
    proof = request.cookies.get(_cookie_name(held.state), "").encode("utf-8", "replace")
    if not hmac.compare_digest(proof, site().launches.browser_proof(held.state).encode()):
        raise Refused(
            "It was begun in another browser, or this one did not keep our cookie. Cookies must "
            "be allowed for this site, and the link must open in a window of its own."
        )
    g.advice = ""
    admitted, book = site().open_course("LMS").admit(held.launch), site().book
    if g.person:
        accounts.end_session(book, g.token)
    g.person = admitted.person
    sessions.replace_cookie(accounts.start_launched_session(book, g.person, admitted.course))
    response = _landing(held.launch.claims.custom.assignment)
    _set_cookie(response, held.state, "", 0)
    return response


@routes.post("/choose")
def choose() -> Response:
    _admit_frames(list_platforms(site().book).values())
    g.advice = "Close this, and select the content again."
    ticket = request.form.get("ticket", "")
    genuine = site().launches.held(ticket, choosing=True).launch
    _admit_frames([genuine.platform])
    assert genuine.claims.choosing is not None
    wanted, usable = request.form.getlist("assignment"), _assignments()[0]
    chosen = [each for each in usable if each.name in wanted]
    if not chosen or len(chosen) != len(wanted):
        return _choices(ticket, genuine, "Choose an assignment from this list.")
    if len(chosen) > 1 and not genuine.claims.choosing.accept_multiple:
        return _choices(ticket, genuine, "The LMS takes only one here.")
    course, publish = site().open_course("LMS"), "publish" in request.form
    message = course.link_assignments(site().settings.url, genuine, chosen, publish=publish)
    return _page("chosen", target=genuine.claims.choosing.deep_link_return_url, message=message)


@routes.errorhandler(Refused)
@routes.errorhandler(Trouble)
def _refusal(error: GraderError) -> Response:
    log.warning("%s refused: %r", request.endpoint, str(error))
    title = "Nothing was registered" if request.endpoint == "lti.register" else "That did not open"
    status = 403 if isinstance(error, Refused) else 400
    return _page("refused", status, title=title, text=str(error), advice=g.get("advice", ""))


def _platform_named(asked: dict[str, str]) -> Platform:
    platforms = list_platforms(site().book).values()
    _admit_frames(platforms)
    found = [
        each
        for each in platforms
        if each.issuer == asked.get("iss") and asked.get("client_id") in (None, "", each.client_id)
    ]
    if not (found and asked.get("login_hint")):
        raise Refused(
            "This address is for a link in a registered LMS, and that is not where you came from. "
            "If it should be, the head tutor can compare the issuer and the client id there with "
            "those on this server's LMS page."
        )
    if len(found) > 1:
        raise Refused(
            "The LMS is registered here twice, and did not say which it means. The head tutor can "
            "remove the one that is not in use."
        )
    _admit_frames(found)
    return found[0]


def _landing(name: str) -> Response:
    """The link's own assignment, or the list with the reason why not."""
    staff = me().role != "student"
    home = "overview.assignments" if staff else "student.assignments"
    if not name:
        return done("", home)
    if name not in site().course.assignment_names():
        text = f"The link leads to the assignment {name}, which this course does not have."
        return done(text if staff else f"{text} Tell your tutor.", home, tone="warn")
    shown = is_shown(site().book, name)
    if staff:
        text = "" if shown else "Students cannot open this yet, as it is not published."
        return done(text, "week.show", tone="warn", assignment=name)
    if shown and site().open(site().assignments.for_students(name)).availability(me().id).visible:
        return done("", "student.assignment", assignment=name)
    return done("That assignment is not open yet.", home, tone="info")


def _choices(ticket: str, genuine: Launch, problem: str = "") -> Response:
    g.advice, book = "", site().book
    admitted = site().open_course("LMS").admit(genuine)
    usable, broken = _assignments()
    assert genuine.claims.choosing is not None
    return _page(
        "choose",
        400 if problem else 200,
        problem=problem,
        ticket=ticket,
        choices=[(each, is_published(book, each.name)) for each in usable],
        broken=broken,
        linked={each.assignment for each in list_columns(book) if each.course == admitted.course},
        several=genuine.claims.choosing.accept_multiple,
        head=admitted.person.role == "head",
    )


def _assignments() -> tuple[list[Assignment], list[str]]:
    """Those that load, and the names of those that do not."""
    usable, broken = [], []
    for name in site().course.assignment_names():
        try:
            usable.append(site().assignments.current(name))
        except GraderError:
            broken.append(name)
    return usable, broken


def _admit_frames(platforms: Iterable[Platform]) -> None:
    g.lms_sites = tuple(each for platform in platforms for each in platform.sites)


def _page(name: str, status: int = 200, **context: Any) -> Response:
    return page(f"lti/{name}", status=status, **context)


def _go(address: str) -> Response:
    return redirect(address, 303, Response)  # type: ignore[return-value]


def _cookie_name(state: str) -> str:
    """One for each launch, so that two tabs may open at once."""
    return f"{sessions.cookie_name(site().settings)}-{state[-12:]}"


def _set_cookie(response: Response, state: str, value: str, seconds: int) -> None:
    secure = site().settings.secure
    name = _cookie_name(state)
    response.set_cookie(name, value, seconds, secure=secure, httponly=True, samesite="Lax")
