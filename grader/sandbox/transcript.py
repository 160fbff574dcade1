"""What a job's process has reported. Student code can write here too, so nothing is trusted."""

import base64
import json
from dataclasses import dataclass, field
from typing import Any, get_args

from grader.checks.probes.observation import failure_from_json
from grader.sandbox.job import Check, Job, Skipped
from grader.sandbox.observations import FORGED, Observations
from grader.sandbox.protocol import BEGIN, MAX_LINE, MAX_REPORT, MAX_TASK_REPORT, Cause, Loss

_MAX_SKIPPED = 1000
_MAX_NAMES = 100


@dataclass(frozen=True)
class Greeting:
    """Sent before any student code has run."""

    memory: int
    layers: list[str]
    missing_libraries: dict[str, str]


@dataclass
class Transcript:
    job: Job
    greeting: Greeting | None = None
    unit: str = ""
    seconds: float = 0.0
    seen: dict[str, Observations] = field(
        default_factory=lambda: {"in_place": Observations(), "at_end": Observations()}
    )
    skipped: dict[str, Skipped] = field(default_factory=dict)
    lost: dict[str, Loss] = field(default_factory=dict)
    fatal: Loss | None = None
    broke: str | None = None
    done: bool = False
    stays: bool = False
    result: bytearray = field(default_factory=bytearray)

    def __post_init__(self) -> None:
        self.keys = {step.key for step in self.job.steps if isinstance(step, Check)}
        self._partial = bytearray()
        self._room = MAX_TASK_REPORT if self.job.task else MAX_REPORT

    @property
    def is_over(self) -> bool:
        return self.done or self.fatal is not None or self.broke is not None

    def feed(self, data: bytes) -> None:
        self._room -= len(data)
        self._partial += data
        try:
            if self._room < 0 or len(self._partial) > MAX_LINE + len(data):
                raise ValueError("too long")
            if b"\n" in data:
                *lines, self._partial = self._partial.split(b"\n")
                for line, after in zip(lines, [*lines[1:], bytearray()], strict=True):
                    is_past = line.startswith(BEGIN) and after.startswith(BEGIN)
                    if not (is_past or self.is_over):
                        self._take(json.loads(line))
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
            self.fatal = Loss("crash", "Crash", FORGED)

    def _take(self, message: Any) -> None:
        match message:
            case ["begin", str(unit), int(seconds) | float(seconds)] if seconds > 0:
                self.unit, self.seconds = unit[:100], float(seconds)
            case ["seen", when, key, observation] if key in self.keys:
                self.seen[when].add(key, observation)
            case ["skipped", str(unit), cause, dict(details), list(names)] if _is_cause(cause):
                failure = failure_from_json(details)
                if failure and len(self.skipped) < _MAX_SKIPPED:
                    bound = tuple(str(name)[:200] for name in names[:_MAX_NAMES])
                    self.skipped[unit[:100]] = Skipped(cause, failure, bound)
            case ["mended", str(unit)]:
                self.skipped.pop(unit, None)
            case ["lost", cause, str(kind), str(text)] if _is_cause(cause):
                self.lost[self.unit] = Loss(cause, kind[:100], text[:500])
            case ["fatal", cause, str(kind), str(text)] if _is_cause(cause):
                self.fatal = Loss(cause, kind[:100], text[:500])
            case ["ready", memory, layers, missing] if self.greeting is None:
                self.greeting = Greeting(memory, layers, missing)
            case ["piece", str(text)] if self.job.task:
                self.result += base64.b64decode(text)
            case ["staying"] if self.job.task:
                self.done = self.stays = True
            case ["broke", str(text)]:
                self.broke = text[:500]
            case ["done"] if self.seen["in_place"].keys() == self.keys:
                self.done = True
            case _:
                raise ValueError("unknown message")


def _is_cause(cause: Any) -> bool:
    return cause in get_args(Cause)
