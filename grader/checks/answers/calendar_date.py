"""A date, or a date and a time."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any, Literal, Unpack

from grader.checks.answers.compare.compared import unfit
from grader.checks.answers.compare.reading import kind_of, scalar
from grader.checks.answers.compare.showing import show
from grader.checks.probes.observation import Observation
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError

Precision = Literal["day", "minute", "second"]
_LENGTHS = {"day": 10, "minute": 16, "second": 19}
"""Of the ISO text that counts."""
_DAYS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p")
_FILLER = re.compile(
    r"[-/.,]|(?<=\d)(?:st|nd|rd|th)\b|\b(?:of|at|the)\b|^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class CalendarDate(AnswerType):
    name: str
    to: Precision

    def form(self, variant: Variant) -> Form:
        is_text = "isinstance(x, str) and any(map(str.isdigit, x))"
        test = f"hasattr(x, 'year') or type(x).__name__ == 'datetime64' or ({is_text})"
        return Form(self._looks_like, test)

    @property
    def _looks_like(self) -> str:
        if self.to == "day":
            return "a date, or text in the form YYYY-MM-DD"
        return "a date and time, or text in the form YYYY-MM-DD HH:MM:SS"

    def in_range(self, value: Any, variant: Variant) -> Any:
        """The student's date, in the type that the solution's own code goes on to use."""
        readings, right = _readings(value), variant[self.name]
        if len(readings) != 1:
            return None
        (moment,) = readings
        if isinstance(right, str):
            return self._text(moment)
        return moment.date() if type(right) is date else moment

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        wanted, readings = _readings(case.expected.value), _readings(seen.value)
        if len(wanted) != 1:
            raise unfit(case, self._looks_like, case.expected.value)
        (want,) = wanted
        expected = repr(self._text(want))
        if len(readings) != 1:
            told = f"It should be {self._looks_like}, not {kind_of(seen.value)}."
            if isinstance(seen.value, str):
                cause = "could have the day or the month first" if readings else "is not a date"
                told = f"It {cause}. It should be {self._looks_like}."
            return Verdict("unreadable", 0.0, told, show(seen.value), expected)
        (got,) = readings
        if got.tzinfo and want.tzinfo:
            with suppress(OverflowError):
                got = got.astimezone(want.tzinfo)
        answer = repr(self._text(got))
        if answer == expected:
            return Verdict("correct", 1.0, "", answer, expected)
        told = "It is not the right date" if self.to == "day" else "It is not the right moment"
        return Verdict("wrong", 0.0, f"{told}.", answer, expected)

    def _text(self, moment: datetime) -> str:
        return moment.isoformat(" ")[: _LENGTHS[self.to]]


def _readings(value: Any) -> set[datetime]:
    """Every moment that `value` may mean: two for 03/04/2024."""
    value = scalar(value)
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return {moment} if moment == moment else set()  # NaT is a datetime too
    if not isinstance(value, str) or len(value) > 60:
        return set()
    with suppress(ValueError):
        return {datetime.fromisoformat(value.strip())}
    text, found = " ".join(_FILLER.sub(" ", value.strip()).split()), set()
    for form in (day + clock for day in _DAYS for clock in _TIMES):
        with suppress(ValueError):
            found.add(datetime.strptime(text, form))
    return found


def calendar_date(name: str, *, to: Precision = "day", **options: Unpack[PartOptions]) -> Part:
    """The solution's date in any type or clear spelling, to the day, minute or second."""
    if to not in _LENGTHS:
        raise AuthorError(f'{name}: to is "day", "minute" or "second", not {to!r}.')
    return Part(name, CalendarDate(name, to), **options)


EXAMPLE = Example(
    "calendar_date('due_back')",
    "due_back = borrowed + dt.timedelta(days=17)",
    right=[
        "due_back = '2031-03-09'",
        "due_back = 'Sunday, 9th March 2031'",
        "due_back = dt.datetime.fromordinal(borrowed.toordinal() + 17)",
    ],
    wrong=[
        "due_back = borrowed + dt.timedelta(days=16)",
        "due_back = borrowed + dt.timedelta(hours=17)",
        "due_back = dt.date(2031, 9, 3)",
    ],
    unreadable=["due_back = '09/03/2031'", "due_back = dt.timedelta(days=17)"],
    given="import datetime as dt\n\nborrowed = dt.date(2031, 2, 20)",
)
