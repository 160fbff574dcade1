"""Which Canvas course and assignment ours stand for. The token is no part of it."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from grader.errors import GraderError
from grader.gradebook.book import Gradebook
from grader.gradebook.delivery import save_setting, setting

_SETTING = "canvas.url"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_EXAMPLE = "https://canvas.example.edu/courses/12/assignments/345"


@dataclass(frozen=True)
class Link:
    site: str
    course: int
    assignment: int | None = None

    @classmethod
    def parse(cls, address: str) -> "Link":
        """From a course's or an assignment's address, as the browser shows it."""
        try:
            parts = urlsplit(address.strip())
            found = re.match(r"/courses/(\d{1,18})(?:/assignments/(\d{1,18}))?(/|$)", parts.path)
            usable = parts.hostname and parts.port != 0 and not parts.username
        except ValueError:
            found = usable = None
        if not found or not usable:
            raise GraderError(f"That is not a Canvas address. Copy one like {_EXAMPLE}.")
        if parts.scheme != "https" and not (parts.scheme == "http" and parts.hostname in _LOOPBACK):
            raise GraderError("The token would travel unencrypted. Use Canvas's https:// address.")
        site = f"{parts.scheme}://{parts.netloc.lower()}"
        return cls(site, int(found[1]), int(found[2]) if found[2] else None)

    def __str__(self) -> str:
        assignment = f"/assignments/{self.assignment}" if self.assignment else ""
        return f"{self.site}/courses/{self.course}{assignment}"


def find_link(book: Gradebook, assignment: str, address: str | None) -> Link:
    """`address`, or the one that worked last time. The empty assignment means the course."""
    address = address or setting(book, assignment, _SETTING)
    link = Link.parse(address) if address else None
    if link is None or (assignment and link.assignment is None):
        what = f"the Canvas assignment for {assignment}" if assignment else "the Canvas course"
        raise GraderError(f"Give the address of {what} once, as in --url {_EXAMPLE}.")
    return link


def remember_link(book: Gradebook, assignment: str, link: Link) -> None:
    with book.transaction():
        save_setting(book, "", _SETTING, str(Link(link.site, link.course)))
        if assignment:
            save_setting(book, assignment, _SETTING, str(link))
