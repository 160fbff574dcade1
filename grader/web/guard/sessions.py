"""The one cookie, and the proof that a form came from our own page."""

import hashlib
import hmac
import re
from datetime import timedelta

from flask import Response, g, request
from werkzeug.exceptions import Forbidden

from grader.gradebook import accounts
from grader.web.site import site

_TOKEN = re.compile(r"[0-9a-f]{48}")


def cookie_name() -> str:
    """Browsers share cookies between ports and paths, so two courses on a host need two names."""
    settings = site().settings
    name = f"grader-{hashlib.sha256(settings.url.encode()).hexdigest()[:8]}"
    return f"__Host-{name}" if settings.secure else name


def identify() -> None:
    """A stranger's cookie is a token of no session. It only ties the sign-in form to them."""
    token = request.cookies.get(cookie_name(), "")
    g.token = token if _TOKEN.fullmatch(token) else None
    g.person = accounts.person_in_session(site().book, token) if g.token else None


def replace_cookie(token: str, lifetime: timedelta | None = None) -> None:
    g.token, g.new_cookie = token, (token, lifetime)


def send_cookie(response: Response) -> Response:
    if "new_cookie" in g:
        token, lifetime = g.new_cookie
        secure = site().settings.secure
        response.set_cookie(
            cookie_name(), token, lifetime, secure=secure, httponly=True, samesite="Lax"
        )
    return response


def form_token() -> str:
    if not g.get("token"):
        replace_cookie(accounts.new_token())
    return hmac.new(g.token.encode(), b"form", "sha256").hexdigest()


def check_form() -> None:
    ours = (None, site().settings.origin, request.host_url.rstrip("/"))
    given = request.form.get("csrf", "").encode("utf-8", "replace")
    if not (
        request.origin in ours and g.token and hmac.compare_digest(given, form_token().encode())
    ):
        raise Forbidden(
            "That form is out of date or came from another site, so nothing was saved or handed "
            "in. Go back, reload the page and send it again. Cookies must be allowed."
        )
