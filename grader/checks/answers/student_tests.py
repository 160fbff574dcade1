"""Tests that students write: they must pass on the solution and fail on faulty versions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from numpy.random import Generator

from grader.checks.answers.compare.outcomes import CALLABLE, CORRECT
from grader.checks.answers.compare.replay import Failed, first_failure
from grader.checks.probes.observation import Failure, Observation, failure_from_json
from grader.checks.probes.observe import CELL_PREFIX
from grader.checks.probes.recording.steps import CannotFollow
from grader.checks.probes.recording.written_tests import WrittenTests
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError

Version = Callable[[Variant], Any]
_MOST_FAULTY = 50


@dataclass(frozen=True)
class _Test:
    name: str
    trouble: str
    failure: Failure | None
    steps: Any
    places: dict[int, Failure]


@dataclass(frozen=True)
class StudentTests(AnswerType):
    of: str
    right: Version
    faulty: tuple[tuple[str, Version], ...]
    """Each with the hint for a student who misses it."""
    partial_credits: tuple[float, ...] = ()

    def probe(self, name: str, variant: Variant, rng: Generator) -> WrittenTests:
        return WrittenTests(name, self.of)

    def form(self, variant: Variant) -> Form:
        return CALLABLE

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        if not (tests := _read(seen.value)):
            return Verdict("unreadable", feedback=f"None of your tests calls {self.of}.")
        verdict, missed = self._judge(tests, case.variant)
        if not case.is_mistake:
            return verdict
        other, its_missed = self._judge(_read(case.expected.value), case.variant)
        is_same = (verdict.status, missed) == (other.status, its_missed)
        return CORRECT if is_same else Verdict("wrong", feedback="These are other tests.")

    def _judge(self, tests: list[_Test], variant: Variant) -> tuple[Verdict, list[int] | None]:
        usable, doubtful = [], []
        for test in tests:
            if test.trouble == "raised":
                text = f"Your {test.name} raised {test.failure}"
                return Verdict("error", 0, text, text, failure=test.failure), None
            try:
                if test.trouble:
                    raise CannotFollow
                if failed := first_failure(test.steps, self._made(self.right, variant), True):
                    return self._rejects_right(test, failed), None
                usable.append(test)
            except CannotFollow:
                doubtful.append(test)
        missed = []
        for at, (_, version) in enumerate(self.faulty):
            for test in usable:
                try:
                    if first_failure(test.steps, self._made(version, variant)):
                        break
                except CannotFollow:
                    doubtful.append(test)
            else:
                missed.append(at)
        return (self._in_doubt(doubtful[0], missed) if doubtful else self._score(missed)), missed

    def _made(self, version: Version, variant: Variant) -> Any:
        if not callable(made := version(variant)):
            raise AuthorError(
                f"Each version of {self.of} is a function of the variant that gives the function "
                "or class: lambda v: ..."
            )
        return made

    def _rejects_right(self, test: _Test, failed: Failed) -> Verdict:
        place = test.places.get(failed.place) if type(failed.place) is int else None
        how = "fails" if failed.error == "AssertionError" else f"raises {failed.error}"
        text = f"Your {test.name} {how} on a right {self.of}"
        text += f", at: {place.code}" if place and place.code else "."
        failure = place and Failure(failed.error, "", place.cell, place.line, place.code)
        return Verdict("wrong", 0, text, text, failure=failure)

    def _in_doubt(self, test: _Test, missed: list[int]) -> Verdict:
        where = f", at: {test.failure.code}" if test.failure and test.failure.code else ""
        text = f"A tutor will mark this. Your {test.name} does more than can be followed{where}"
        return Verdict("needs-review", 0, text, f"The other tests catch {self._tally(missed)}.")

    def _tally(self, missed: list[int]) -> str:
        return f"{len(self.faulty) - len(missed)} of {len(self.faulty)} faulty versions"

    def _score(self, missed: list[int]) -> Verdict:
        answer = f"Your tests pass on a right {self.of}, and catch {self._tally(missed)}."
        if not missed:
            return Verdict("correct", 1.0, answer=answer)
        credit = (len(self.faulty) - len(missed)) / len(self.faulty) if self.partial_credits else 0
        feedback = " ".join([answer, *filter(None, (self.faulty[at][0] for at in missed))])
        return Verdict("partial" if credit else "wrong", credit, feedback, answer)


def _read(value: Any) -> list[_Test]:
    try:
        return [
            _Test(
                str(each["name"])[:100],
                str(each["trouble"]),
                failure_from_json(each["failure"]),
                each.get("steps"),
                {at: _place(*place) for at, place in enumerate(each.get("places", ()))},
            )
            for each in (value if isinstance(value, list) else ())
        ]
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError):
        return []


def _place(file: str, line: int, code: str) -> Failure:
    cell = file[len(CELL_PREFIX) : -1][:500] if file.startswith(CELL_PREFIX) else ""
    return Failure("", "", cell, min(max(int(line), 0), 10**9) if cell else 0, str(code)[:300])


def student_tests(
    name: str,
    *,
    of: str,
    faulty: Sequence[Version] | Mapping[str, Version],
    right: Version | None = None,
    partial: bool = True,
    **options: Unpack[PartOptions],
) -> Part:
    """Test functions for `of` that pass on the solution's, or on `right(v)`, and fail on each of
    `faulty`. As a dictionary, its keys are hints for those who miss that version."""
    if not name.startswith("test") or not (isinstance(of, str) and of.isidentifier()):
        raise AuthorError(f'{name}: write student_tests("test_median", of="median", faulty=...).')
    listed = faulty if isinstance(faulty, list | tuple) else ()
    versions = tuple(faulty.items() if isinstance(faulty, Mapping) else (("", x) for x in listed))
    if not 0 < len(versions) <= _MOST_FAULTY or not all(callable(x) for _, x in versions):
        raise AuthorError(
            f"{name}: faulty lists 1 to {_MOST_FAULTY} versions, each as lambda v: the_function."
        )
    steps = tuple(n / len(versions) for n in range(1, len(versions))) if partial else ()
    return Part(name, StudentTests(of, right or (lambda v: v[of]), versions, steps), **options)


EXAMPLE = Example(
    """
faulty = {
    "Try a negative number.": lambda v: lambda x: x % 17 if x >= 0 else -x % 17,
    "Try a multiple of 17.": lambda v: lambda x: x % 17 or 17,
}
student_tests("test_wrap", of="wrap", faulty=faulty)
""",
    "def test_wrap():\n    assert wrap(-1) == 16\n    assert wrap(34) == 0",
    right=[
        "def test_wrap():\n    for x in range(-3, 3): assert 0 <= wrap(x) < 17\n"
        "def test_sign():\n    assert wrap(-2) in (15,), 'negative'",
        "def same(x, y):\n    if wrap(x) != y: raise AssertionError(x)\n"
        "def test_wrap():\n    same(0, 0)\n    same(-5, 12)",
        "def test_wrap():\n    found = [wrap(x) for x in (17, -1)]\n    assert found == [0, 16]",
    ],
    partial=["def test_wrap():\n    assert not wrap(17)"],
    wrong=[
        "def test_wrap():\n    assert wrap(20) == 3",
        "def test_wrap():\n    assert wrap(-1) == 1",
        "def test_wrap():\n    wrap(0)\n    assert False",
    ],
    unreadable=["def test_wrap():\n    assert 17 % 17 == 0"],
    given="def wrap(x): return x % 17",
)
