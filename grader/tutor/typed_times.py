"""Times that a tutor typed, or that a spreadsheet saved in its own way."""

import re
from datetime import datetime

from grader.course.policy import Policy, pin, read_moment
from grader.errors import GraderError
from grader.formats.times import parse_time

_NUMERIC = re.compile(r"(\d{1,4})([./-])(\d\d?)\2(\d{1,4}),? +(\d\d?:\d\d.*)")
_MONTHS = ("", "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def read_time(policy: Policy, text: str) -> datetime:
    """Read in the assignment's zone, unless it has an offset."""
    try:
        return pin(read_moment(as_people_write(text)), policy.stated_zone)
    except ValueError as error:
        raise GraderError(f"Cannot use that time: {error}.") from None


def as_people_write(text: str) -> datetime | str:
    """The time that `text` can only mean, or else `text`. Raises ValueError if it can mean two."""
    found = _NUMERIC.fullmatch(text.strip())
    if (known := parse_time(text)) or not found:
        return known or text
    first, mark, second, last, clock = found.groups()
    if len(first) == 4:
        orders = [(last, second, first)]
    else:
        orders = [(first, second, last), *([(second, first, last)] if mark != "." else [])]
    readings = {
        reading
        for day, month, year in orders
        if int(month) <= 12 and len(day) <= 2
        if (reading := parse_time(f"{day} {_MONTHS[int(month)]} {year} {clock}"))
    }
    if len(readings) > 1:
        raise ValueError(f"{text!r} may be day first or month first: write it as 2026-03-06 17:00")
    return readings.pop() if readings else text
