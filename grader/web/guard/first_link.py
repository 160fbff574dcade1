"""The link that makes a course's first head tutor. It is held only in memory, and works once."""

import hmac

from grader.gradebook import accounts
from grader.gradebook.book import Gradebook


class FirstLink:
    def __init__(self) -> None:
        self._token = ""

    def make(self, book: Gradebook, url: str) -> str:
        """Empty if the course has a head tutor."""
        self._token = "" if has_head(book) else accounts.new_token()
        return self._token and f"{url}/welcome#{self._token}"

    def fits(self, book: Gradebook, token: str) -> bool:
        given = token.encode("utf-8", "replace")
        is_ours = self._token and hmac.compare_digest(given, self._token.encode())
        return bool(is_ours and not has_head(book))

    def spend(self) -> None:
        self._token = ""


def has_head(book: Gradebook) -> bool:
    return any(tutor.head for tutor in accounts.list_tutors(book))
