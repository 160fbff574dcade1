"""Calling a platform: only at its registered sites, within limits, with failures put in words."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import requests
from pylti1p3.exception import LtiException, LtiServiceException
from requests.adapters import HTTPAdapter
from urllib3.exceptions import InvalidHeader
from urllib3.util.retry import Retry

from grader.errors import GraderError
from grader.lms.systems.canvas.transport import is_throttled

TIMEOUT_SECONDS = (5, 60)
MAX_REPLY_BYTES = 20 * 1024 * 1024
MAX_WAIT_SECONDS = 3600

# Strict, since an origin goes into a header, and parsers differ over anything else.
_ADDRESS = re.compile(
    r"(https?)://([a-z0-9.-]+|\[[0-9a-f:]+\])(?::(\d{1,5}))?([/?][!-~]*)?", re.I | re.ASCII
)
_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


class Trouble(GraderError):
    """A call to a platform failed."""

    def __init__(self, text: str, *, general: bool = True, wait: float = 0) -> None:
        super().__init__(text)
        self.general = general
        """Whether any other call would fail too, as far as one can tell."""
        self.wait = wait
        """The seconds for which the platform asked to be left alone."""


def site_of(url: str) -> str:
    """The origin of an address that is fit to call."""
    if not (found := _ADDRESS.fullmatch(url)):
        raise Trouble(f"{url[:200]!r} is not an address such as https://moodle.example.edu.")
    scheme, host, port = found[1].lower(), found[2].lower(), found[3]
    if scheme == "http" and host not in _LOOPBACK:
        raise Trouble(f"{url[:200]} must start with https://, since marks and names travel there.")
    usual = port in (None, "443" if scheme == "https" else "80")
    return f"{scheme}://{host}" if usual else f"{scheme}://{host}:{port}"


def check_site(url: str, sites: Collection[str]) -> None:
    if (site := site_of(url)) not in sites:
        raise Trouble(
            f"The LMS named {site}, which is not one of its registered sites, so it was not used. "
            "If it is the LMS's own, the head tutor can register again and name it too."
        )


class _Fenced(HTTPAdapter):
    """Every request passes here, also a redirect and a list's next page."""

    def __init__(self, sites: Collection[str]) -> None:
        super().__init__()
        self._sites = sites

    def send(self, request: requests.PreparedRequest, *_: Any, **options: Any) -> requests.Response:
        check_site(request.url or "", self._sites)
        options["timeout"] = TIMEOUT_SECONDS
        response = super().send(request, **options)
        content = bytearray()
        for chunk in response.iter_content(65536):
            content += chunk
            if len(content) > MAX_REPLY_BYTES:
                response.close()
                raise Trouble(f"The LMS's answer was over {MAX_REPLY_BYTES >> 20} MB.")
        response._content = bytes(content)
        if response.is_redirect and request.method == "POST" and response.status_code < 307:
            # It would be followed as a GET, and a sign-in page's 200 would pass for a receipt.
            raise Trouble(f"The LMS redirected a request to {_path(request.url)}, not taking it.")
        return response


def session_for(sites: Collection[str]) -> requests.Session:
    session = requests.Session()
    session.headers["User-Agent"] = "grader"
    session.auth = lambda request: request  # or a ~/.netrc would replace the token
    for scheme in ("https://", "http://"):
        session.mount(scheme, _Fenced(sites))
    return session


@contextmanager
def calling(what: str) -> Iterator[None]:
    """`what` completes "Could not"."""
    try:
        yield
    except (LtiServiceException, requests.HTTPError) as error:
        assert error.response is not None
        raise _refusal(what, error.response) from error
    except requests.exceptions.SSLError as error:
        raise Trouble(f"Could not {what}: the LMS's certificate is not trusted here.") from error
    except (requests.ConnectionError, requests.Timeout) as error:
        raise Trouble(f"Could not {what}: the LMS did not answer.") from error
    # The library takes the shape of an answer on trust.
    except (
        *(LtiException, requests.RequestException, AssertionError),
        *(ValueError, LookupError, TypeError, AttributeError),
    ) as error:
        raise Trouble(f"Could not {what}: the LMS's answer is not what LTI describes.") from error


def _refusal(what: str, response: requests.Response) -> Trouble:
    status, wait = response.status_code, 0.0
    with suppress(InvalidHeader):
        wait = Retry().parse_retry_after(response.headers.get("Retry-After", ""))
    is_page = "html" in response.headers.get("Content-Type", "")
    said = "" if is_page else " ".join(response.text[:200].split()).strip("[]")
    return Trouble(
        f"Could not {what}: {_path(response.url)} answered {status} {said or response.reason}.",
        # Moodle answers 500 for one locked column, which must not hold up the others.
        general=status > 500 or status in (401, 408) or is_throttled(response),
        wait=min(wait, MAX_WAIT_SECONDS),
    )


def _path(url: str | None) -> str:
    """Without the query, which may hold a token."""
    return urlsplit(url or "")._replace(query="").geturl()
