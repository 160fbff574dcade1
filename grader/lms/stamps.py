"""Whose handout a file began as, for work that comes with no name."""

from collections.abc import Iterable

from grader.course.cells import STAMP


def stamped_owners(contents: Iterable[bytes]) -> list[str]:
    texts = (content.decode(errors="replace") for content in contents)
    return sorted({found["owner"] for text in texts for found in STAMP.finditer(text)})
