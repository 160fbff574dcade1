"""The one cookie, and the proof that a form came from our own page."""

import hashlib
import hmac
import re
import secrets
from datetime import timedelta

from flask import Response, g, request
from werkzeug.exceptions import Forbidden

from grader.gradebook import accounts
from grader.web.settings import Settings
from grader.web.site import site

_TOKEN = re.compile(r"[0-9a-f]{48}")


def cookie_name(settings: Settings) -> str:
    """Browsers share cookies between ports and paths, so two courses on a host need two names."""
    name = f"grader-{hashlib.sha256(settings.url.encode()).hexdigest()[:8]}"
    return f"__Host-{name}" if settings.secure else name


def identify() -> None:
    """A stranger's cookie is a token of no session. It only ties the sign-in form to them."""
    token = request.cookies.get(cookie_name(site().settings), "")
    g.token = token if _TOKEN.fullmatch(token) else None
    g.person = accounts.person_in_session(site().book, token) if g.token else None


def replace_cookie(token: str, lifetime: timedelta | None = None) -> None:
    g.token, g.new_cookie = token, (token, lifetime)


def send_cookie(response: Response) -> Response:
    if "new_cookie" in g:
        token, lifetime = g.new_cookie
        secure = site().settings.secure
        response.set_cookie(
            cookie_name(site().settings),
            token,
            lifetime,
            secure=secure,
            httponly=True,
            samesite="Lax",
        )
    return response


def form_token() -> str:
    """Its end differs on each page, which tells a form sent afresh from one sent again."""
    if not g.get("token"):
        replace_cookie(accounts.new_token())
    return _proof() + str(g.setdefault("page_id", secrets.token_hex(8)))


def _proof() -> str:
    return hmac.new(g.token.encode(), b"form", "sha256").hexdigest()


def from_our_origin() -> bool:
    return request.origin in (None, site().settings.origin, request.host_url.rstrip("/"))


def check_form() -> None:
    given = request.form.get("csrf", "")[:64].encode("utf-8", "replace")
    if not (from_our_origin() and g.token and hmac.compare_digest(given, _proof().encode())):
        raise Forbidden(
            "That form is out of date or came from another site, so nothing was saved or handed "
            "in. Go back, reload the page and send it again. Cookies must be allowed."
        )
