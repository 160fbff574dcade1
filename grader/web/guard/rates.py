"""How often one person may do a thing."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from werkzeug.exceptions import TooManyRequests


@dataclass(frozen=True)
class Rate:
    things: str
    count: int
    seconds: int
    period: str


REQUESTS = Rate("requests", 600, 60, "a minute")
WRONG_LINKS = Rate("wrong links", 20, 60, "a minute")
# Practice is counted apart, so that it cannot use up the uploads that count.
UPLOADS = (Rate("uploads", 10, 60, "a minute"), Rate("uploads", 100, 86_400, "a day"))
PRACTICE = (
    Rate("practice requests", 10, 60, "a minute"),
    Rate("practice requests", 60, 3600, "an hour"),
)

_SWEEP_EVERY = 10_000


class Limiter:
    """Sliding windows, in memory. A refused try is not counted."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._seen: dict[tuple[Rate, str], deque[float]] = {}
        self._lock = threading.Lock()
        self._calls = 0

    def spend(self, who: str, *rates: Rate) -> None:
        with self._lock:
            now = self._clock()
            self._sweep(now)
            windows = [self._seen.setdefault((r, who), deque(maxlen=r.count)) for r in rates]
            for rate, times in zip(rates, windows, strict=True):
                if len(times) == rate.count and (wait := times[0] + rate.seconds - now) > 0:
                    raise TooManyRequests(
                        f"The limit is {rate.count} {rate.things} {rate.period}, so this one was "
                        f"not taken. Try again in {_length(wait)}.",
                        retry_after=math.ceil(wait),
                    )
            for times in windows:
                times.append(now)

    def _sweep(self, now: float) -> None:
        self._calls += 1
        if self._calls % _SWEEP_EVERY == 0:
            self._seen = {
                key: times
                for key, times in self._seen.items()
                if times and times[-1] + key[0].seconds > now
            }


def _length(seconds: float) -> str:
    count, unit = (seconds, "second") if seconds <= 90 else (seconds / 60, "minute")
    return f"{math.ceil(count)} {unit}{'s' if count > 1 else ''}"
