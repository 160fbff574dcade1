"""The one reader of times, as LMSs, spreadsheets and people write them."""

import re
import unicodedata
from datetime import datetime, timedelta
from functools import lru_cache

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTH = {word: number for number, name in enumerate(_MONTHS, 1) for word in (name, name[:3])}
_ENGLISH = re.compile(
    r"(?:(?P<day>\d{1,2})\.? (?P<month>[a-z]+)\.?"
    r"|(?P<month_first>[a-z]+)\.? (?P<day_second>\d{1,2}))"
    r",? (?P<year>\d{4}),? (?P<clock>.+)"
)
_UNITS = {"year": 365 * 86400, "day": 86400, "hour": 3600, "min": 60, "sec": 1}
_MAX_LENGTH = 100
# An unpadded hour may run into the minutes: "111 PM" is 13:11, which strptime reads as 23:01.
_CLOCK = re.compile(r"(\d{1,2}?)[:_.h]?(\d\d)(?::(\d\d))? ?(?:([ap])\.? ?m\.?)?")
_NUMERIC = re.compile(r"(\d{1,4})([./-])(\d\d?)\2(\d{1,4}),? +(\d\d?:\d\d.*)")


def parse_time(text: str) -> datetime | None:
    """ISO, or a date in the words of any language with a time of day. None for anything else."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    try:
        if re.match(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d", text):
            return datetime.fromisoformat(re.sub(r" ?(Z|UTC)$", "Z", re.sub(" (?=[+-])", "", text)))
        date = _ENGLISH.search(text.lower())
        clock = date and _CLOCK.fullmatch(date["clock"])
        month = date and _MONTH.get(date["month"] or date["month_first"])
        if not (date and clock and month):
            return _in_words(text)
        hour = int(clock[1])
        if clock[4]:
            if not 1 <= hour <= 12:
                return None
            hour = hour % 12 + 12 * (clock[4] == "p")
        day = int(date["day"] or date["day_second"])
        return datetime(int(date["year"]), month, day, hour, int(clock[2]), int(clock[3] or 0))
    except ValueError:
        return None


@lru_cache(maxsize=4096)
def _in_words(text: str) -> datetime | None:
    """The library is slow to load, and would guess at a missing time or at 03/06/2026."""
    text = re.sub(r"(\d{4},? \d\d?)[_h]?(\d\d)(?=\D*$)", r"\1:\2", text)
    clock = re.search(r"(?<![\d.])(\d\d?)[:.](\d\d)(?::\d\d)?\D*$", text)
    date = text[: clock.start()] if clock and len(text) <= _MAX_LENGTH else ""
    if not clock or not re.search(r"\d{4}", date) or re.search(r"\d[./-]\d\d?[./-]\d", date):
        return None
    import dateparser

    found = dateparser.parse(text, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
    if found is None or found.tzinfo or not re.search(r"[^\W\d_]", date):
        return None
    return found if (found.hour % 12, found.minute) == (int(clock[1]) % 12, int(clock[2])) else None


def parse_length(text: str) -> tuple[timedelta, timedelta] | None:
    """The least and most that "2 days 3 hours" can mean, in any language: one unit, or that and
    the next smaller one, with the rest cut off."""
    pairs = re.findall(r"(\d{1,4}) ?([^\W\d_]+)", text[:_MAX_LENGTH])
    sizes = [*_UNITS.values(), 1]
    if len(pairs) not in (1, 2) or (unit := _seconds_in(pairs[0][1].lower())) not in sizes:
        return None
    smaller = sizes[sizes.index(unit) + 1]
    seconds = sum(int(n) * size for (n, _), size in zip(pairs, (unit, smaller), strict=False))
    return timedelta(seconds=seconds), timedelta(seconds=seconds + smaller)


@lru_cache(maxsize=64)
def _seconds_in(unit: str) -> int:
    if english := _UNITS.get(unit.removesuffix("s")):
        return english
    import dateparser

    now = datetime(2002, 6, 1)
    settings = {"RELATIVE_BASE": now, "PARSERS": ["relative-time"], "TIMEZONE": "UTC"}
    then = dateparser.parse(f"1 {unit}", settings=settings)
    return round(abs(now - then).total_seconds()) if then else 0


def read_moment(value: object) -> datetime:
    """A time from TOML or from text, with or without an offset. Raises ValueError with why not."""
    if isinstance(value, str):
        value = parse_time(value) or _all_in_figures(value) or value
    if not isinstance(value, datetime):
        raise ValueError(f"{str(value)!r} is not a date and time such as 2026-03-06T17:00:00")
    if not 1970 <= value.year <= 2200:
        raise ValueError(f"the year {value.year} is not between 1970 and 2200")
    return value


def _all_in_figures(text: str) -> datetime | None:
    if not (found := _NUMERIC.fullmatch(text.strip())):
        return None
    first, mark, second, last, clock = found.groups()
    if len(first) == 4:
        orders = [(last, second, first)]
    else:
        orders = [(first, second, last), *([(second, first, last)] if mark != "." else [])]
    readings = {
        reading
        for day, month, year in orders
        if 1 <= int(month) <= 12 and len(day) <= 2
        if (reading := parse_time(f"{day} {_MONTHS[int(month) - 1][:3]} {year} {clock}"))
    }
    if len(readings) > 1:
        raise ValueError(f"{text!r} may be day first or month first: write it as 2026-03-06 17:00")
    return readings.pop() if readings else None
