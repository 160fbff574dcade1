"""What the server remembers only while it runs. Losing it loses no work."""

import threading
import time
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from grader.lms.delivery.export import Export, ExportOptions

OPEN_SECONDS = 300

Tone = Literal["good", "info", "warn", "bad"]


class Notice(NamedTuple):
    text: str
    tone: Tone = "good"


@dataclass
class HeldExport:
    """A file between being made and being downloaded, and how to make it again."""

    export: Export
    lms: str
    options: ExportOptions
    recorded: bool = False


class Memory:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._notices: dict[str, Notice] = {}
        self._exports: dict[tuple[str, str], HeldExport] = {}
        self._open: dict[str, tuple[Hashable, float]] = {}

    def leave_notice(self, session: str, notice: Notice) -> None:
        """For the next page of this session."""
        self._notices[session] = notice

    def take_notice(self, session: str) -> Notice:
        return self._notices.pop(session, Notice(""))

    def hold_export(self, tutor: str, held: HeldExport) -> None:
        self._exports[tutor, held.export.assignment] = held

    def held_export(self, tutor: str, assignment: str) -> HeldExport | None:
        return self._exports.get((tutor, assignment))

    def open(self, tutor: str, answer: Hashable) -> None:
        with self._lock:
            self._open[tutor] = (answer, time.monotonic() + OPEN_SECONDS)

    def open_by_others(self, tutor: str) -> dict[Hashable, str]:
        """The answer that each other marker has on screen, so that two are not sent to one."""
        with self._lock:
            return {
                answer: other
                for other, (answer, until) in self._open.items()
                if other != tutor and until > time.monotonic()
            }
