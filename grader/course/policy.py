"""The `[policy]` table of assignment.toml: when work is due, and what lateness costs."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    PrivateAttr,
    field_validator,
    model_validator,
)

from grader.errors import GraderError
from grader.formats.times import parse_time, read_moment

_PIECE = r"(\d{1,6})\s*(weeks?|w|days?|d|hours?|h|minutes?|mins?|m)\s*"
_UNITS = {"w": (7, 0), "d": (1, 0), "h": (0, 60), "m": (0, 1)}
LONGEST_DAYS = 3660


@dataclass(frozen=True)
class Span:
    """A length of time. Days follow the wall clock across a change of clocks; minutes elapse."""

    days: int = 0
    minutes: int = 0

    @classmethod
    def parse(cls, text: object) -> "Span":
        if isinstance(text, Span):
            return text
        if not isinstance(text, str) or not re.fullmatch(f"({_PIECE})+", text.strip().lower()):
            raise ValueError(f'{text!r} is not a length of time such as "15m", "36h" or "2d"')
        pieces = [(int(n), _UNITS[unit[0]]) for n, unit in re.findall(_PIECE, text.lower())]
        span = cls(sum(n * u[0] for n, u in pieces), sum(n * u[1] for n, u in pieces))
        if span.roughly > timedelta(days=LONGEST_DAYS):
            raise ValueError(f"{text!r} is longer than ten years")
        return span

    @property
    def roughly(self) -> timedelta:
        return timedelta(days=self.days, minutes=self.minutes)

    def after(self, start: datetime, zone: tzinfo, times: int = 1) -> datetime:
        """The moment, in UTC, that lies `times` such spans after `start`."""
        if self.days and times:
            start = start.astimezone(zone) + timedelta(days=self.days * times)
        return start.astimezone(UTC) + timedelta(minutes=self.minutes * times)

    def __bool__(self) -> bool:
        return bool(self.days or self.minutes)

    def __str__(self) -> str:
        sizes = zip((self.days, *divmod(self.minutes, 60)), "dhm", strict=True)
        return " ".join(f"{size}{unit}" for size, unit in sizes if size) or "0m"


def read_moment_or_span(value: object) -> datetime | Span:
    is_length = isinstance(value, str) and not (re.search("[-/:]", value) or parse_time(value))
    if is_length or isinstance(value, Span):
        return Span.parse(value)
    return read_moment(value)


def pin(moment: datetime, zone: tzinfo | None) -> datetime:
    """`moment` in UTC. One with no offset is read in `zone`, and must happen there exactly once."""
    if moment.tzinfo is None:
        if zone is None:
            raise ValueError(
                f'{moment} has no time zone: set timezone = "Europe/London" or the like under '
                "[policy], or add an offset such as +01:00"
            )
        moment = moment.replace(tzinfo=zone)
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise ValueError(
                f"the clocks change in {zone} at {moment:%Y-%m-%d %H:%M}, so that time is "
                "skipped or repeated: add an offset such as +01:00"
            )
    return moment.astimezone(UTC)


def read_time(policy: "Policy", text: str) -> datetime:
    """A time that a tutor typed: in the assignment's zone, unless it has an offset."""
    try:
        return pin(read_moment(text), policy.stated_zone)
    except ValueError as error:
        raise GraderError(f"Cannot use that time: {error}.") from None


def _as_text(value: Any) -> str:
    return value.isoformat() if isinstance(value, datetime) else str(value)


_TEXT = PlainSerializer(_as_text, return_type=str)
Length = Annotated[Span, PlainValidator(Span.parse), _TEXT]
Moment = Annotated[datetime, PlainValidator(read_moment), _TEXT]
MomentOrLength = Annotated[datetime | Span, PlainValidator(read_moment_or_span), _TEXT]
Percent = Annotated[float, Field(ge=0, le=100, strict=True)]


def sections_in(text: str, names: Collection[str]) -> list[str]:
    """Those of `names` that a roster's section means. An LMS may join several in one cell."""

    def plain(name: str) -> str:
        return " ".join(name.casefold().split())

    whole = [name for name in names if plain(name) == plain(text)]
    joined = (rf"(^|[,;] ?| and ){re.escape(plain(name))}($| ?[,;]| and )" for name in names)
    return whole or [
        n for n, each in zip(names, joined, strict=True) if re.search(each, plain(text))
    ]


class Step(BaseModel):
    """Work that is more than `after` late loses `percent` in all."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    after: Length
    percent: Percent


class Policy(BaseModel):
    """With no `due`, nothing is late."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    counts: Literal["last", "best", "first", "last-on-time"] = "last"
    due: Moment | None = None
    timezone: str | None = None
    grace: Length = Span()
    penalty: Percent = 0
    """Lost for each `penalty_every`, or part of one, after the due time."""
    penalty_every: Length = Span(days=1)
    penalty_cap: Percent = 100
    penalty_steps: tuple[Step, ...] = ()
    penalty_of: Literal["possible", "earned"] = "possible"
    cutoff: MomentOrLength | None = None
    """Later work earns nothing. A length is counted from each student's own due time."""
    deducted_by: Literal["grader", "lms"] = "grader"
    _section_dues: dict[str, datetime] = PrivateAttr(default_factory=dict)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        try:
            if name is not None:
                ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f'{name!r} is not a time zone such as "Europe/London"') from None
        return name

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        due = self.due_at
        if isinstance(self.cutoff, datetime):
            cutoff = pin(self.cutoff, self.stated_zone)
            if due is not None and cutoff < due:
                raise ValueError("cutoff is before due: move it, or give it as a length")
        if not self.penalty_every:
            raise ValueError("penalty_every must be longer than 0m")
        if self.penalty and self.penalty_steps:
            raise ValueError("give penalty or penalty_steps, not both")
        for one, other in zip(self.penalty_steps, self.penalty_steps[1:], strict=False):
            if one.after.roughly >= other.after.roughly or one.percent > other.percent:
                raise ValueError("each of penalty_steps must come later, and cost no less")
        if self.deducted_by == "lms" and (self.penalty or self.penalty_steps):
            raise ValueError('deducted_by = "lms" with a penalty would deduct twice: remove one')
        return self

    @property
    def stated_zone(self) -> tzinfo | None:
        """The zone in which times without an offset are read, if the policy gives one."""
        if self.timezone:
            return ZoneInfo(self.timezone)
        return self.due.tzinfo if self.due else None

    @property
    def zone(self) -> tzinfo:
        """The zone in which days are counted and times are shown."""
        return self.stated_zone or UTC

    @property
    def due_at(self) -> datetime | None:
        """The class's due time in UTC."""
        return pin(self.due, self.stated_zone) if self.due else None

    @property
    def section_dues(self) -> Mapping[str, datetime]:
        """In UTC, for the sections that have their own."""
        return self._section_dues

    def set_section_due(self, section: str, moment: datetime) -> None:
        """For reading the settings, where `[sections]` stands beside `[policy]`."""
        if self.due is None:
            raise ValueError("also set due under [policy], for students of any other section")
        due = self._section_dues[section] = pin(moment, self.stated_zone)
        if isinstance(self.cutoff, datetime) and pin(self.cutoff, self.stated_zone) < due:
            raise ValueError('it is after the cutoff: move that, or give it as a length like "3d"')

    def due_for(self, sections: Iterable[str]) -> datetime | None:
        """The latest due time of some sections, named as on the roster."""
        dues = self._section_dues
        found = [
            max((dues[name] for name in sections_in(each, dues)), default=self.due_at)
            for each in sections
        ]
        return max(filter(None, found), default=self.due_at)

    @property
    def deducts(self) -> bool:
        """Whether we take a penalty from late work, so that the LMS must not."""
        return bool(self.penalty_cap and (self.penalty or self.penalty_steps))

    def place(self, moment: datetime) -> datetime:
        """A submission's time in UTC. In an hour that the clocks repeat, it is the earlier one."""
        return moment.replace(tzinfo=moment.tzinfo or self.zone).astimezone(UTC)

    def show(self, moment: datetime) -> str:
        if moment.tzinfo is None and self.stated_zone is None:
            return f"{moment:%Y-%m-%d %H:%M}"
        local = self.place(moment).astimezone(self.zone)
        return f"{local:%Y-%m-%d %H:%M}{f':{local:%S}' if local.second else ''} {local:%Z}"
