"""The fields of the form for the due time and the late policy, to and from assignment.toml."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, tzinfo
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from grader.course.config import AssignmentConfig
from grader.course.policy import Policy, Span, pin, read_moment_or_span
from grader.errors import GraderError
from grader.formats.tables import parse_number
from grader.formats.times import read_moment
from grader.web import forms

LABELS = {
    "due": "Due",
    "timezone": "Time zone",
    "grace": "Grace",
    "cutoff": "Cut-off",
    "penalty": "Penalty",
    "penalty_every": "For each",
    "penalty_cap": "At most",
    "penalty_of": "Taken of",
    "penalty_steps": "Steps",
    "deducted_by": "Who deducts",
    "counts": "The attempt that counts",
}
_SPARE_STEPS = 3
_REWORDED = {
    "cutoff is before due": "The cut-off is before the due time. Move it, or give it as a length.",
    "penalty_every must": "The penalty must be for each minute at least.",
    "penalty or penalty_steps": "Give a penalty or steps, and leave the other empty.",
    "each of penalty_steps": "Each step must come later than the one above, and cost no less.",
    "deduct twice": "With a penalty here, the LMS would deduct a second time. Remove one.",
    "also set due": "A section has its own due time, so the rest of the class needs one too.",
    "after the cutoff": "A section is due after the cut-off. Move that, or give it as a length.",
}


@cache
def _named_zones() -> list[str]:
    places = (name for name in available_timezones() if re.match(r"(?!Etc|SystemV)[A-Z]\w+/", name))
    return ["UTC", *sorted(places)]


def zones(policy: Policy) -> list[tuple[str, str]]:
    """The choices. A file may give an offset in place of a zone, and can keep it."""
    names = dict.fromkeys([*_named_zones(), policy.timezone or "UTC"])
    offset = None if policy.timezone else policy.stated_zone
    return [("", str(offset or "Choose one")), *((name, name.replace("_", " ")) for name in names)]


def step_rows(policy: Policy) -> range:
    return range(len(policy.penalty_steps) + _SPARE_STEPS)


def shown(config: AssignmentConfig) -> dict[str, str]:
    """What each field holds at first."""
    policy = config.policy

    def clock(moment: datetime | None, joint: str = "T") -> str:
        if moment is None:
            return ""
        local = policy.place(moment).astimezone(policy.zone).replace(tzinfo=None)
        return local.isoformat(joint, "seconds" if local.second else "minutes")

    cutoff = policy.cutoff
    values = {
        "due": clock(policy.due_at),
        "timezone": policy.timezone or "",
        "grace": str(policy.grace or ""),
        "cutoff": str(cutoff) if isinstance(cutoff, Span) else clock(cutoff, " "),
        "penalty": f"{policy.penalty:g}" if policy.penalty else "",
        "penalty_every": str(policy.penalty_every),
        "penalty_cap": f"{policy.penalty_cap:g}",
        **{name: getattr(policy, name) for name in ("penalty_of", "deducted_by", "counts")},
    }
    for row in step_rows(policy):
        step = policy.penalty_steps[row] if row < len(policy.penalty_steps) else None
        values[f"after{row}"] = str(step.after) if step else ""
        values[f"percent{row}"] = f"{step.percent:g}" if step else ""
    for row, section in enumerate(config.section_names):
        values[f"section{row}"] = clock(policy.section_dues.get(section))
    return values


def changes(config: AssignmentConfig) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keys of `[policy]` and the sections' due times that change. None removes one."""
    policy, before = config.policy, shown(config)
    changed = {name for name, value in before.items() if forms.text(name) != value}
    name = forms.text("timezone")
    if name not in dict(zones(policy)):
        raise GraderError("Choose a time zone from the list.")
    offset = None if name or policy.timezone else policy.stated_zone
    zone = ZoneInfo(name) if name else offset
    if "timezone" in changed:  # The times stay as they are shown, in the new zone.
        changed |= {each for each in before if each.startswith(("due", "cutoff", "section"))}

    def time(text: str) -> datetime:
        return _checked_time(read_moment(text), zone, offset)

    def cutoff(text: str) -> datetime | str:
        found = read_moment_or_span(text)
        return str(found) if isinstance(found, Span) else time(text)

    readers = {
        "due": time,
        "cutoff": cutoff,
        "grace": _length,
        "penalty_every": _length,
        "penalty": _percent,
        "penalty_cap": _percent,
        **dict.fromkeys(("timezone", "penalty_of", "deducted_by", "counts"), str),
    }
    settings = {key: _read(key, LABELS[key], readers[key]) for key in LABELS if key in changed}
    if any(each.startswith(("after", "percent")) for each in changed):
        settings["penalty_steps"] = _steps(policy) or None
    sections = {
        section: _read(f"section{row}", section, time)
        for row, section in enumerate(config.section_names)
        if f"section{row}" in changed
    }
    return settings, sections


@contextmanager
def in_its_words() -> Iterator[None]:
    """The settings' own checks speak of the file's keys."""
    try:
        yield
    except GraderError as error:
        said = [words for clue, words in _REWORDED.items() if clue in str(error)]
        raise GraderError(" ".join(said) or str(error)) from None


def _read(field: str, label: str, reader: Any) -> Any:
    try:
        return reader(text) if (text := forms.text(field)) else None
    except ValueError as error:
        raise GraderError(f"{label}: {str(error).rstrip('.')}.") from None


def _checked_time(moment: datetime, zone: tzinfo | None, offset: tzinfo | None) -> datetime:
    if moment.tzinfo:
        return moment
    if zone is None:
        raise ValueError("choose the time zone too")
    try:
        pin(moment, zone)
    except ValueError:
        raise ValueError("the clocks change then, so that time is skipped or repeated") from None
    return moment.replace(tzinfo=offset)


def _length(text: str) -> str:
    return str(Span.parse("0m" if text == "0" else text))


def _percent(text: str) -> float:
    try:
        value = parse_number(text.removesuffix("%").strip())
    except ValueError:
        value = -1
    if not 0 <= value <= 100:
        raise ValueError(f"{text[:40]!r} is not a percentage from 0 to 100")
    return int(value) if value == int(value) else value


def _steps(policy: Policy) -> list[dict[str, Any]]:
    steps = []
    for row in step_rows(policy):
        label = f"Step {row + 1}"
        after, percent = (
            _read(f"after{row}", label, _length),
            _read(f"percent{row}", label, _percent),
        )
        if (after is None) != (percent is None):
            raise GraderError(f"{label}: give both how late and what it costs, or neither.")
        if after:
            steps.append({"after": after, "percent": percent})
    return steps
