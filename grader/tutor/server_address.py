"""The address that people type to reach the server."""

import re
from urllib.parse import urlsplit

from grader.errors import GraderError

DEFAULT_PORT = 8000
DEFAULT_URL = f"http://127.0.0.1:{DEFAULT_PORT}"

_URL = re.compile(r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[\w.~-]+)*", re.I | re.ASCII)


def checked_url(url: str) -> str:
    if not _URL.fullmatch(url := url.strip().rstrip("/")):
        raise GraderError(
            f"{url!r} is not an address such as https://grader.example.edu or {DEFAULT_URL}."
        )
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path}"
