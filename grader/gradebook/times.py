"""Times as the gradebook stores them: ISO 8601 text in UTC, which sorts."""

from datetime import UTC, datetime


def to_text(moment: datetime) -> str:
    if moment.tzinfo is None:
        raise ValueError(f"{moment} has no time zone.")
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


def now_text() -> str:
    return to_text(datetime.now(UTC))
