"""Dividing a class among several class pages, where one would be too large to post."""

import math
import re
from collections.abc import Iterable, Mapping

MOST_PAGES = 30


def split_class(
    sizes: Mapping[str, int], sections: Mapping[str, str], room: int
) -> dict[str, list[str]]:
    """The students of each page, by its label. One page, with no label, if all fit in `room`
    bytes or no number of pages that a tutor would post helps."""
    whole = {"": list(sizes)}
    if sum(sizes.values()) <= room or max(sizes.values()) > room:
        return whole
    by_section: dict[str, list[str]] = {}
    for student in sizes:
        by_section.setdefault(sections.get(student, ""), []).append(student)
    for teams in (whole,) if "" in by_section else (by_section, whole):
        pages: list[tuple[str, list[str]]] = []
        for section, students in sorted(teams.items()):
            parts = _parts(students, sizes, room)
            for number, part in enumerate(parts, 1):
                words = [section[:60], f"part {number}" * (len(parts) > 1)]
                pages.append((", ".join(filter(None, words)), part))
        if len(dict(pages)) == len(pages) <= MOST_PAGES:
            return dict(pages)
    return whole


def _parts(students: list[str], sizes: Mapping[str, int], room: int) -> list[list[str]]:
    """The fewest of equal count that fit."""
    count = math.ceil(sum(sizes[student] for student in students) / room)
    while True:
        ends = [len(students) * at // count for at in range(count + 1)]
        parts = [students[start:end] for start, end in zip(ends, ends[1:], strict=False)]
        if all(sum(sizes[student] for student in part) <= room for part in parts):
            return parts
        count += 1


def endings(labels: Iterable[str]) -> dict[str, str]:
    """For each label, what to add to a file's name. No two are the same."""
    found: dict[str, str] = {}
    for label in labels:
        ending = "".join(f"-{word}" for word in re.findall(r"\w+", label.casefold()))
        found[label] = f"{ending}.{len(found) + 1}" if ending in found.values() else ending
    return found
