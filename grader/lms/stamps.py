"""Whose handout a file began as, for work that comes with no name."""

from collections.abc import Iterable


def stamped_owners(contents: Iterable[bytes]) -> list[str]:
    from grader.course.cells import STAMP  # It loads numpy, and `--help` imports this module.

    texts = (content.decode(errors="replace") for content in contents)
    return sorted({found["owner"] for text in texts for found in STAMP.finditer(text)})
