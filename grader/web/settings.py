"""Where the server is reached, and its stated limits."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from grader.tutor.server_address import DEFAULT_URL

MB = 1024 * 1024
DEFAULT_UPLOAD_MB = 30
MAX_UPLOAD_FILES = 20
MAX_TABLE_MB = 20
MAX_DOWNLOAD_MB = 1024
"""For the whole class's work, which only a head tutor may send."""
MAX_FORM_BYTES = 256 * 1024
LOOPBACK = ("127.0.0.1", "localhost", "::1")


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
