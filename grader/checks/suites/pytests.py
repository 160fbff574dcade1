"""A part that is a group of pytest tests, run on the student's project."""

import math
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from numpy.random import Generator

from grader.checks.probes.observation import Failure, Observation
from grader.checks.probes.suite import Suite
from grader.checks.probes.suite_worker import STATUSES, is_test_file, is_within
from grader.checks.questions.answer_type import AnswerType, Case, Status, Verdict
from grader.checks.questions.model import Part
from grader.checks.questions.variant import Variant, parameters_of
from grader.checks.suites.files import HIDDEN, PUBLIC, files_under, parameters_read
from grader.errors import AuthorError

MAX_HIDDEN_BYTES = 1_000_000
_LISTED = 10
_NO_LIMIT = 86_400.0
"""Each test has its own limit, and the work as a whole has total_seconds."""


@dataclass(frozen=True)
class Ran:
    """What became of one test."""

    test: str
    status: str
    failure: Failure | None
    is_hidden: bool
    file_failed: bool = False

    def line(self, in_full: bool = False) -> str:
        """The inputs and the messages of a hidden test may hold what it expects."""
        secret = self.is_hidden and not in_full
        name = self.test.partition("::")[2]
        name = f"{name.partition('[')[0]} (hidden)" if secret else name[:100]
        name = f"Loading {self.test.partition('::')[0]}" if self.file_failed else name
        failure = self.failure
        if self.status == "timeout":
            return f"{name} did not finish in time. Look for a loop that never ends."
        if failure is None:
            return f"{name} {'failed' if self.status == 'failed' else 'did not run'}."
        if failure.type == "Crash":
            return f"{name} ended Python."
        place = f" in {failure.cell}, line {failure.line}" if failure.cell else ""
        is_assertion = failure.type in ("AssertionError", "Failed") and not place
        what = f"{name} failed" if is_assertion else f"{name} raised {failure.type}{place}"
        about_loading = self.file_failed and {failure.type, *failure.bases} & _LOADING_ERRORS
        if (secret and not about_loading) or not failure.message:
            return f"{what}."
        return f"{what}: {failure.message.splitlines()[0][:200]}"


_LOADING_ERRORS = {"ImportError", "SyntaxError"}


@dataclass(frozen=True)
class Pytests(AnswerType):
    tests: tuple[str, ...]
    weights: Mapping[str, float]
    all_or_nothing: bool
    seconds: float

    runs_beside_the_student = True
    gives_any_credit = True
    needs_project = True

    def probe(self, name: str, variant: Variant, rng: Generator) -> Suite:
        if not hasattr(os, "fork"):
            raise AuthorError(f"{name}: pytest parts need Linux or macOS. On Windows, use WSL.")
        public, hidden = (files_under(variant.file_path(each)) for each in (PUBLIC, HIDDEN))
        files = [path for path in (*public, *hidden) if is_test_file(path)]
        tests = tuple(dict.fromkeys(t for each in self.tests for t in _found(name, each, files)))
        if not any(test.partition("::")[0] in hidden for test in tests):
            hidden = {}
        if sum(map(len, hidden.values())) > MAX_HIDDEN_BYTES:
            raise AuthorError(f"{HIDDEN}/ is over 1 MB. Let the tests make their data.")
        code = (data for path, data in (public | hidden).items() if path.endswith(".py"))
        params = parameters_read(parameters_of(variant), code)
        settings = public.get("pytest.ini", b"").decode("utf-8-sig")
        return Suite(name, tests, hidden, params, settings, self.seconds)

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        assert isinstance(case.probe, Suite)
        shares = self._shares(case.probe, case.expected)
        results = results_of(case.probe, seen, list(shares))
        if odd := [each for each in results if each.status in ("killed", "absent")]:
            why = "was stopped from outside" if odd[0].status == "killed" else "was not found"
            return Verdict.undecided(f"the test {odd[0].test} {why}")
        lost = [each for each in results if each.status != "passed"]
        answer = f"Passes {len(results) - len(lost)} of {len(results)} tests."
        detail = {"tests": {each.test: each.status for each in results}}
        if not lost:
            return Verdict("correct", 1, answer=answer, detail=detail)
        earned = sum(shares[each.test] for each in results if each.status == "passed")
        credit = 0 if self.all_or_nothing else earned / sum(shares.values())
        hidden = [each for each in lost if each.is_hidden]
        return Verdict(
            "partial" if credit else _status_of(lost),
            credit,
            listed([each.line() for each in lost]),
            answer,
            listed([each.line(in_full=True) for each in hidden]),
            detail=detail,
        )

    def _shares(self, probe: Suite, expected: Observation) -> dict[str, float]:
        """The weight of each test that counts. The cases of one function share its weight."""
        results = results_of(probe, expected)
        if bad := [each for each in results if each.status not in ("passed", "skipped")]:
            lines = listed([each.line(in_full=True) for each in bad])
            raise AuthorError(f"The solution fails the tests of {probe.name}. {lines}")
        passed = [each.test for each in results if each.status == "passed"]
        for selected in (each for each in probe.tests if "::" in each):
            if not any(is_within(each.test, selected) for each in results):
                raise AuthorError(f"{probe.name}: there is no test {selected}. Check its name.")
        functions = {test: test.partition("[")[0] for test in passed}
        if unknown := self.weights.keys() - {n for f in functions.values() for n in f.split("::")}:
            raise AuthorError(f"{probe.name}: weights names {min(unknown)}, which it does not run.")
        cases = Counter(functions.values())
        shares = {test: self._weight(name) / cases[name] for test, name in functions.items()}
        if not any(shares.values()):
            raise AuthorError(f"{probe.name} has no test that counts: all are skipped or weigh 0.")
        return {test: share for test, share in shares.items() if share}

    def _weight(self, function: str) -> float:
        names = reversed(function.split("::"))
        return next((self.weights[name] for name in names if name in self.weights), 1)


def results_of(probe: Suite, seen: Observation, tests: Sequence[str] | None = None) -> list[Ran]:
    """Of `tests`, or of all that were reported. A test whose file failed to load fails with it."""
    reported = {
        each.value[0]: (each.value[1], each.raised)
        for each in seen.outcomes
        if isinstance(each.value, tuple)
        and [type(item) for item in each.value] == [str, str]
        and each.value[1] in STATUSES
    }
    results = []
    for test in reported if tests is None else tests:
        file = test.partition("::")[0]
        found = next((name for name in (test, file, "") if name in reported), None)
        status, failure = ("absent", None) if found is None else reported[found]
        whole = found is not None and "::" not in found
        status = "failed" if whole and status == "passed" else status
        results.append(Ran(test or "conftest.py", status, failure, file in probe.hidden, whole))
    return results


def public_part(probe: Suite) -> Suite:
    """The tests that the student has, and can run at home."""
    tests = tuple(test for test in probe.tests if test.partition("::")[0] not in probe.hidden)
    return replace(probe, tests=tests, hidden={})


def advice_on_stub(verdict: Verdict) -> str:
    """For tests that the untouched handout passes, such as one that expects any exception."""
    passed = (test for test, status in verdict.detail["tests"].items() if status == "passed")
    weights = {test.partition("[")[0].rpartition("::")[2]: 0 for test in passed}
    return f"If not, make these tests stricter, or leave them out with weights={weights}."


def listed(lines: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(lines))
    more = [f"And {len(distinct) - _LISTED} more."] if len(distinct) > _LISTED else []
    return "\n".join(distinct[:_LISTED] + more)


def _status_of(lost: Sequence[Ran]) -> Status:
    kinds = {each.failure.type if each.failure else "" for each in lost}
    whole: dict[str, Status] = {
        "NotImplementedError": "blank",
        "Timeout": "timeout",
        "MemoryError": "out-of-memory",
    }
    if len(kinds) == 1 and (kind := kinds.pop()) in whole:
        return whole[kind]
    raised = all(each.file_failed or (each.failure and each.failure.cell) for each in lost)
    return "error" if raised else "wrong"


def _found(part: str, selected: str, files: Sequence[str]) -> Iterator[str]:
    path, separator, rest = selected.partition("::")
    folder = "" if path == "." else f"{path.rstrip('/')}/"
    inside = [file for file in files if file == path or (not rest and file.startswith(folder))]
    if not inside:
        raise AuthorError(
            f"{part}: there is no test file {path} in {PUBLIC}/ or {HIDDEN}/. Give its path from "
            f"inside that folder. The test files are: {', '.join(files) or 'none'}."
        )
    return (f"{file}{separator}{rest}" for file in inside)


def pytests(
    name: str,
    *tests: str,
    points: float = 1,
    weights: Mapping[str, float] | None = None,
    all_or_nothing: bool = False,
    seconds: float = 5,
    bonus: bool = False,
) -> Part:
    """The `tests` of a project: folders, files, or `file::name` as pytest writes it.

    The test functions share the points, equally or by `weights`. Each has `seconds` to run.
    """
    if not tests or not all(isinstance(each, str) for each in tests):
        raise AuthorError(f'Name the tests: pytests({name!r}, "tests/test_{name}.py").')
    if not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
        raise AuthorError(f"{name}: seconds must be a number above 0, not {seconds!r}.")
    weights = dict(weights or {})
    if not all(isinstance(w, int | float) and 0 <= w < math.inf for w in weights.values()):
        raise AuthorError(f"{name}: each of the weights is a number, from 0 up.")
    kind = Pytests(tests, weights, all_or_nothing, seconds)
    return Part(name, kind, points=points, seconds=_NO_LIMIT, bonus=bonus)
