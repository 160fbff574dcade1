"""The probe that records a student's tests."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import product
from types import FunctionType
from typing import Any

import numpy as np

from grader.checks.probes.observation import Observation
from grader.checks.probes.observe import describe, is_stub
from grader.checks.probes.probe import Probe
from grader.checks.probes.recording.recorder import Recorder
from grader.checks.probes.recording.steps import CannotFollow
from grader.checks.probes.value_kinds import TooLarge
from grader.checks.probes.values import plain
from grader.checks.probes.watching.output import captured_output


@dataclass(frozen=True)
class WrittenTests(Probe):
    """Its value lists every test that uses `of`: its name, steps, places and any trouble."""

    of: str

    needs_name = False

    def look(self, target: Any, namespace: Mapping[str, Any]) -> Observation:
        random.seed(0)
        np.random.seed(0)
        tests = [(n, x) for n, x in list(namespace.items()) if n.lower().startswith("test")]
        found = []
        with captured_output():
            for name, test in tests:
                if isinstance(test, FunctionType) and not is_stub(test):
                    found += [self._record(name, test, each, namespace) for each in _cases(test)]
                elif isinstance(test, type) and any(map(self._mentions, vars(test).values())):
                    found.append({"name": name, "trouble": "unfollowed", "failure": None})
        if found := list(filter(None, found)):
            return Observation("ok", plain(found))
        if target is None:
            return Observation("undefined")
        return Observation("blank") if is_stub(target) else Observation("ok", [])

    def _record(
        self, name: str, test: FunctionType, arguments: dict[str, Any], names: Mapping[str, Any]
    ) -> dict[str, Any] | None:
        recorder, trouble, failure = Recorder(self.of, names.get(self.of)), "", None
        try:
            if test.__code__.co_argcount > len(arguments) + len(test.__defaults__ or ()):
                if name != self.name and not name.startswith("test_"):
                    return None  # A helper, such as `tester(values, expected)`.
                raise CannotFollow  # It asks for one of pytest's fixtures.
            recorder.call(test, **arguments)
        except (TooLarge, MemoryError):
            raise
        except (Exception, SystemExit, CannotFollow) as error:
            failure = asdict(describe(error))
            is_ours = isinstance(error, CannotFollow) or "Pending" in failure["message"]
            trouble = "unfollowed" if is_ours else "raised"
        if not (recorder.is_used or (trouble and self._mentions(test))):
            return None  # It tests something else.
        done = {"steps": recorder.steps, "places": list(recorder.places)}
        return {"name": name, "trouble": trouble, "failure": failure, **done}

    def _mentions(self, function: Any) -> bool:
        return isinstance(function, FunctionType) and self.of in function.__code__.co_names

    def preview(self, expected: Observation) -> list[str]:
        names = ", ".join(dict.fromkeys(each["name"] for each in expected.value))
        return [f"{names} must pass on the right {self.of}, and fail on each faulty version"]


def _cases(test: FunctionType) -> Iterator[dict[str, Any]]:
    """The arguments of each run, from any `pytest.mark.parametrize`."""
    tables = []
    for mark in getattr(test, "pytestmark", ()):
        if mark.name == "parametrize":
            given, rows = (*mark.args, *mark.kwargs.values())[:2]
            names = given.replace(",", " ").split() if isinstance(given, str) else list(given)
            is_bare = isinstance(given, str) and len(names) == 1
            listed = (
                row.values if hasattr(row, "marks") else [row] if is_bare else row for row in rows
            )
            tables.append([dict(zip(names, row, strict=True)) for row in listed])
    for rows in product(*tables):
        yield {name: value for row in rows for name, value in row.items()}
