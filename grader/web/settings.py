"""Where the server is reached, and its stated limits."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from grader.errors import GraderError

MB = 1024 * 1024
DEFAULT_PORT = 8000
DEFAULT_URL = f"http://127.0.0.1:{DEFAULT_PORT}"
DEFAULT_UPLOAD_MB = 30
MAX_UPLOAD_FILES = 20
MAX_FORM_BYTES = 256 * 1024
LOOPBACK = ("127.0.0.1", "localhost", "::1")

_URL = re.compile(r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[\w.~-]+)*", re.I | re.ASCII)


@dataclass(frozen=True)
class Settings:
    url: str = DEFAULT_URL
    """What people type to reach the server, with no closing slash."""
    upload_mb: int = DEFAULT_UPLOAD_MB
    unsafe: bool = False
    """Whether to grade even where the sandbox is open."""

    @property
    def secure(self) -> bool:
        return self.url.startswith("https:")

    @property
    def hostname(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def prefix(self) -> str:
        return urlsplit(self.url).path

    @property
    def origin(self) -> str:
        """As a browser writes it, without the scheme's usual port."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc}".removesuffix(":443" if self.secure else ":80")

    @property
    def upload_bytes(self) -> int:
        return self.upload_mb * MB


def checked_url(url: str) -> str:
    if not _URL.fullmatch(url := url.strip().rstrip("/")):
        raise GraderError(
            f"{url!r} is not an address such as https://grader.example.edu or {DEFAULT_URL}."
        )
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path}"
