"""What the browser is told to allow, and which names we answer to."""

from urllib.parse import urlsplit

from flask import Response, g, request
from werkzeug.exceptions import MisdirectedRequest

from grader.web.settings import LOOPBACK
from grader.web.site import site

_NOTHING = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'"
POLICY = (
    f"{_NOTHING}; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "form-action 'self'"
)
STANDALONE_POLICY = f"{_NOTHING}; style-src 'unsafe-inline'; img-src data:; form-action 'none'"
"""For a self-contained page, which carries its own style and may run nothing."""


def check_host() -> None:
    """Another site's name that resolves to this machine must not reach the course."""
    try:
        name = urlsplit(f"//{request.host}").hostname
    except ValueError:
        name = None
    if name not in (site().settings.hostname, *LOOPBACK):
        raise MisdirectedRequest(
            "This server does not answer to that name. Use the address in your link, or tell "
            "whoever runs the course: the server may have been given the wrong one."
        )


def add_headers(response: Response) -> Response:
    headers = response.headers
    headers.setdefault("Content-Security-Policy", POLICY)
    headers.setdefault("Cache-Control", "no-store")
    headers["X-Content-Type-Options"] = "nosniff"
    headers["X-Frame-Options"] = "DENY"
    headers["Referrer-Policy"] = "same-origin"
    headers["Cross-Origin-Opener-Policy"] = "same-origin"
    headers["Cross-Origin-Resource-Policy"] = "same-origin"
    if sites := " ".join(dict.fromkeys(g.get("lms_sites", ()))):
        # A page of routes/lti.py: those LMSs may frame it or open it, and it may answer them.
        policy = POLICY.replace("frame-ancestors 'none'", f"frame-ancestors {sites}")
        headers["Content-Security-Policy"] = policy.replace("form-action", f"form-action {sites}")
        del headers["X-Frame-Options"], headers["Cross-Origin-Opener-Policy"]
    if site().settings.secure:
        headers["Strict-Transport-Security"] = "max-age=15552000"
    return response
