"""The one reader of times, as LMSs, spreadsheets and people write them."""

import re
import unicodedata
from datetime import datetime

_MONTHS = (
    "jan january januar jän jänner janv janvier ene enero januari janeiro gen gennaio",
    "feb february februar févr février febrero februari fev fevereiro febbraio",
    "mar march mär märz mars marzo maart mrt março",
    "apr april avr avril abr abril aprile",
    "may mai mayo mei maio mag maggio maj",
    "jun june juni juin junio junho giu giugno",
    "jul july juli juil juillet julio julho lug luglio",
    "aug august août ago agosto augustus",
    "sep sept september septembre septiembre set setembro settembre",
    "oct october okt oktober octobre octubre out outubro ott ottobre",
    "nov november novembre noviembre novembro",
    "dec december dez dezember déc décembre dic diciembre dezembro dicembre",
)
_MONTH = {word: number for number, words in enumerate(_MONTHS, 1) for word in words.split()}
_DATE = re.compile(
    r"(?:(?P<day>\d{1,2})\.? (?:de )?(?P<month>[^\W\d]+)\.?"
    r"|(?P<month_first>[^\W\d]+)\.? (?P<day_second>\d{1,2}))"
    r",? (?:de )?(?P<year>\d{4}),? (?P<clock>.+)"
)
# An unpadded hour may run into the minutes: "111 PM" is 13:11, which strptime reads as 23:01.
_CLOCK = re.compile(r"(\d{1,2}?)[:_.h]?(\d\d)(?::(\d\d))? ?(?:([ap])\.? ?m\.?)?")
_NUMERIC = re.compile(r"(\d{1,4})([./-])(\d\d?)\2(\d{1,4}),? +(\d\d?:\d\d.*)")


def parse_time(text: str) -> datetime | None:
    """ISO, or a date with the month in words and then a time of day. None for anything else."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    try:
        if re.match(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d", text):
            return datetime.fromisoformat(re.sub(r" ?(Z|UTC)$", "Z", re.sub(" (?=[+-])", "", text)))
        date = _DATE.search(text.lower())
        clock = date and _CLOCK.fullmatch(date["clock"])
        if not date or not clock:
            return None
        hour = int(clock[1])
        if clock[4]:
            if not 1 <= hour <= 12:
                return None
            hour = hour % 12 + 12 * (clock[4] == "p")
        month = _MONTH[date["month"] or date["month_first"]]
        day = int(date["day"] or date["day_second"])
        return datetime(int(date["year"]), month, day, hour, int(clock[2]), int(clock[3] or 0))
    except (KeyError, ValueError):
        return None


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
