"""What canvasapi leaves out: timeouts, and backing off when Canvas throttles."""

import time
from typing import Any

import requests
from requests.adapters import HTTPAdapter

TIMEOUT_SECONDS = (15, 120)
FIRST_PAUSE_SECONDS = 0.5
MAX_TRIES = 8  # The pauses double, and add up to about a minute.
_MAX_TRIES_AFTER_FAILURE = 3


class PatientAdapter(HTTPAdapter):
    def send(self, request: requests.PreparedRequest, *_: Any, **options: Any) -> requests.Response:
        options["timeout"] = TIMEOUT_SECONDS
        for tries in range(1, MAX_TRIES):
            # A write that failed may have been applied, and a repeat would add a second comment.
            may_repeat = request.method == "GET" and tries < _MAX_TRIES_AFTER_FAILURE
            try:
                response = super().send(request, **options)
            except (requests.ConnectionError, requests.Timeout):
                if not may_repeat:
                    raise
            else:
                if not is_throttled(response) and not (may_repeat and response.status_code >= 500):
                    return response
                response.close()
            time.sleep(FIRST_PAUSE_SECONDS * 2 ** (tries - 1))
        return super().send(request, **options)


def is_throttled(response: requests.Response) -> bool:
    """Newer Canvas answers 429, and older 403 with these words."""
    if response.status_code == 403:
        return "rate limit exceeded" in response.text.lower()
    return response.status_code == 429


def make_patient(session: requests.Session) -> None:
    session.auth = lambda request: request  # or a ~/.netrc would replace the token
    for scheme in ("https://", "http://"):
        session.mount(scheme, PatientAdapter())
