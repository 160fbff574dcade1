"""The probe that searches. It is for an extra run only, as the solution's function is in it."""

import signal
import sys
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

from grader.checks.probes.mending.likeness import Likeness, Tests
from grader.checks.probes.mending.search import Choice, Search
from grader.checks.probes.mending.trials import Stop, Trials
from grader.checks.probes.observation import Observation
from grader.checks.probes.probe import Probe
from grader.checks.probes.spec import calls_from_json, calls_to_json

_TICK = 0.25
_LONGEST_CALL, _TIMES_THE_SOLUTION = 0.5, 20


class _OutOfTime(BaseException):
    pass


@dataclass(frozen=True)
class Mending(Probe):
    """Gives the numbers of the edits that seem to mend `name`, and whether its time ran out."""

    tests: tuple[Tests, ...]
    right: str
    """Code that sets `name` to the solution's function."""
    source: str
    """The student's functions, with every edit written in behind a switch."""
    switches: int
    places: int
    choices: tuple[Choice, ...]
    most_edits: int
    steps: int
    seconds: float
    """Of processor time, for what steps do not count, such as work inside a library."""

    is_repeated: ClassVar[bool] = False
    needs_name: ClassVar[bool] = False

    def look(self, target: Any, namespace: Mapping[str, Any]) -> Observation:
        assert isinstance(namespace, dict)
        exec(self.right, namespace)
        trials = Trials(namespace, self.name, self.source, self.switches, self.places)
        search, output, is_cut = None, sys.stdout, False
        try:
            with warnings.catch_warnings(action="ignore"), _clock(trials, self.seconds):
                calls = trials.prepare(self.tests, namespace[self.name])
                search = Search(trials, calls, self.choices)
                search.run(self.most_edits, self.steps)
        except _OutOfTime:
            is_cut = True
        finally:
            sys.stdout = output
        return Observation("ok", [list(map(list, search.found if search else ())), is_cut])

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "tests": [
                [[calls_to_json(tuple(script)) for script in each.scripts], asdict(each.likeness)]
                for each in self.tests
            ],
            "choices": [[each.cost, each.switches, each.places] for each in self.choices],
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        read: dict[str, Any] = {
            "tests": tuple(
                Tests(list(map(calls_from_json, scripts)), Likeness(**likeness))
                for scripts, likeness in data["tests"]
            ),
            "choices": tuple(Choice(*each) for each in data["choices"]),
        }
        return cls(**{key: read.get(key, value) for key, value in data.items() if key != "kind"})


@contextmanager
def _clock(trials: Trials, seconds: float) -> Iterator[None]:
    """Ends a call that is stuck where no step is counted, and the search after `seconds`."""
    since = time.process_time()
    end, spent = since + seconds, -1

    def tick(*_: Any) -> None:
        nonlocal spent, since
        if (now := time.process_time()) > end:
            raise _OutOfTime
        if spent != trials.spent or not trials.is_calling:
            spent, since = trials.spent, now
        elif now - since >= max(_LONGEST_CALL, _TIMES_THE_SOLUTION * trials.slowest):
            raise Stop

    signal.signal(signal.SIGPROF, tick)
    signal.setitimer(signal.ITIMER_PROF, _TICK, _TICK)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
