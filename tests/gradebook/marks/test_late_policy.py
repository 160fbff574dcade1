"""The late policy, across time zones and changes of the clocks."""

from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from grader.course.policy import Policy, Span
from grader.gradebook.marks.deadlines import deadline_from, lateness_of

seeded = settings(derandomize=True, deadline=None, max_examples=150)

# Each zone with a day on which its clocks change; Lord Howe's by half an hour, Kathmandu's never.
CHANGES = [
    ("Europe/London", datetime(2026, 3, 29)),
    ("Europe/London", datetime(2026, 10, 25)),
    ("America/New_York", datetime(2026, 3, 8)),
    ("America/New_York", datetime(2026, 11, 1)),
    ("America/Santiago", datetime(2026, 9, 6)),
    ("Australia/Lord_Howe", datetime(2026, 10, 4)),
    ("Asia/Kathmandu", datetime(2026, 6, 1)),
]
delays = st.integers(-2 * 86400, 9 * 86400).map(lambda seconds: timedelta(seconds=seconds))
SECOND = timedelta(seconds=1)


@st.composite
def policies(draw, **fixed):
    """Due in the five days before a change of the clocks, at an hour that never changes."""
    zone, change = draw(st.sampled_from(CHANGES))
    days, minutes = draw(st.integers(0, 5)), draw(st.integers(4 * 60, 23 * 60 - 1))
    chosen = {
        "grace": f"{draw(st.integers(0, 90))}m",
        "penalty": draw(st.integers(1, 40)),
        "penalty_every": draw(st.sampled_from(["1d", "2d", "24h", "1h", "1d 12h"])),
        "penalty_cap": draw(st.integers(1, 100)),
        "cutoff": draw(st.sampled_from([None, "0m", "3d", "100h"])),
    }
    due = change - timedelta(days=days) + timedelta(minutes=minutes)
    return Policy(due=due, timezone=zone, **{**chosen, **fixed})


def percent(policy, at, due=None):
    return lateness_of(policy, deadline_from(policy, due or policy.due_at), at, False).percent


@seeded
@given(policies(), delays, delays)
def test_handing_in_later_never_costs_less(policy, one, other):
    early, late = (percent(policy, policy.due_at + delay) for delay in sorted([one, other]))
    assert 0 <= early <= late <= 100


@seeded
@given(policies(), delays, st.integers(0, 5), st.integers(0, 3000))
def test_an_extension_never_costs_more(policy, delay, days, minutes):
    extended = Span(days, minutes).after(policy.due_at, policy.zone)
    at = policy.due_at + delay
    assert percent(policy, at, extended) <= percent(policy, at)


@seeded
@given(policies())
def test_grace_ends_on_the_second(policy):
    end = policy.due_at + timedelta(minutes=policy.grace.minutes)
    assert percent(policy, end) == 0 < percent(policy, end + SECOND)


@seeded
@given(policies(), delays, st.integers(-12 * 60, 14 * 60))
def test_the_zone_that_a_time_is_written_in_does_not_matter(policy, delay, offset):
    at = policy.due_at + delay
    written = (at.astimezone(timezone(timedelta(minutes=offset))), at.astimezone(policy.zone))
    assert {percent(policy, each) for each in written} == {percent(policy, at)}


PLAIN = {"grace": "0m", "penalty": 1, "penalty_cap": 100, "cutoff": None}


@seeded
@given(policies(penalty_every="1d", **PLAIN), delays)
def test_days_late_are_read_off_the_calendar_and_the_wall_clock(policy, delay):
    assume(delay > timedelta(0))
    local = (policy.due_at + delay).astimezone(ZoneInfo(policy.timezone))
    days = (local.date() - policy.due.date()).days + (local.time() > policy.due.time())
    assert percent(policy, policy.due_at + delay) == days


@seeded
@given(policies(penalty_every="1d", **PLAIN), st.integers(1, 8))
def test_each_day_ends_at_the_due_time_on_the_wall_clock(policy, days):
    end = (policy.due + timedelta(days=days)).replace(tzinfo=policy.zone).astimezone(UTC)
    assert (percent(policy, end), percent(policy, end + SECOND)) == (days, days + 1)


@seeded
@given(policies(penalty_every="24h", **PLAIN), st.integers(1, 8))
def test_hours_are_hours_whatever_the_clocks_do(policy, days):
    end = policy.due_at + timedelta(hours=24 * days)
    assert (percent(policy, end), percent(policy, end + SECOND)) == (days, days + 1)


def test_steps_and_a_cutoff():
    steps = [{"after": "0m", "percent": 5}, {"after": "1d", "percent": 30}]
    policy = Policy(
        due="2026-03-28 17:00", timezone="Europe/London", penalty_steps=steps, cutoff="3d"
    )
    times = [
        "03-28T17:00",
        "03-28T17:01",
        "03-29T16:00",
        "03-29T16:01",
        "03-31T16:00",
        "03-31T16:01",
    ]
    costs = [percent(policy, datetime.fromisoformat(f"2026-{time}Z")) for time in times]
    assert costs == [0, 5, 5, 30, 30, 100]


def test_an_extension_past_a_fixed_cutoff_carries_the_cutoff_along():
    policy = Policy(due="2026-03-06 17:00Z", cutoff="2026-03-08 17:00Z", grace="10m")
    due = datetime(2026, 3, 20, tzinfo=UTC)
    assert [percent(policy, due + timedelta(minutes=m), due) for m in (10, 11)] == [0, 100]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"due": "2026-03-06 17:00"}, "no time zone"),
        ({"due": "2026-03-06", "timezone": "UTC"}, "not a date and time"),
        ({"due": "2026-03-29 01:30", "timezone": "Europe/London"}, "skipped or repeated"),
        ({"due": "2026-10-25 01:30", "timezone": "Europe/London"}, "skipped or repeated"),
        ({"timezone": "London"}, "not a time zone"),
        ({"timezone": "../x"}, "not a time zone"),
        ({"grace": 15}, "not a length"),
        ({"grace": "2 months"}, "not a length"),
        ({"penalty": 110}, "less than or equal"),
        ({"penalty_every": "0d"}, "longer than"),
        ({"penalty": 5, "deducted_by": "lms"}, "twice"),
        ({"due": "2026-03-06 17:00Z", "cutoff": "2026-03-05 17:00Z"}, "before due"),
        (
            {"penalty_steps": [{"after": "1d", "percent": 9}, {"after": "2d", "percent": 5}]},
            "no less",
        ),
    ],
)
def test_a_policy_that_could_be_misread_is_refused(table, cause):
    with pytest.raises(ValidationError, match=cause):
        Policy(**table)


@seeded
@given(st.integers(0, 400), st.integers(0, 50_000))
def test_a_length_reads_back_as_it_is_written(days, minutes):
    assert Span.parse(str(Span(days, minutes))) == Span(days, minutes)
