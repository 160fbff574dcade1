"""Which stored result serves an attempt, and under what key a new one is kept.

A key is `tests.grader`. The first half covers all that a tutor sets: questions, numbers, limits and
accepted answers. It alone says whether a result is up to date, so an upgrade runs nothing again.
The second half says which grader judged, so that a regrade can. The first release wrote none.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace

from grader.course.assignment import Assignment
from grader.course.variants.paper import Paper
from grader.course.versions import grader_version
from grader.formats.digests import digest
from grader.gradebook.attempts import Attempt
from grader.gradebook.book import Gradebook
from grader.gradebook.dealing import assignment_of
from grader.gradebook.decisions import accepted_answers, last_acceptance
from grader.gradebook.findings import Finding
from grader.gradebook.groups import is_group, members
from grader.gradebook.papers import drawn_paper
from grader.gradebook.result import Result
from grader.gradebook.results import outline_of, result_keys, save_result, use_result
from grader.gradebook.variants import revisions_of
from grader.grading.outcomes import is_fault

_SALT = "71c03fb248aef80feeb194ebc7631a59"
"""The first release had a digest of its code here. With the same text, its results are found."""
_FIRST_LIMITS = (
    *("statement_seconds", "part_seconds", "total_seconds"),
    *("memory_mb", "processes", "output_kb", "disk_mb"),
)
_REFERENCE_ENGINE = "otter"


class ResultStore:
    """Without `commit`, no mark moves. With `rejudge`, only today's grader's results serve."""

    def __init__(
        self,
        book: Gradebook,
        assignment: Assignment,
        engine: str,
        commit: bool,
        rejudge: bool,
        accepted: Mapping[str, tuple[str, ...]] | None = None,
    ) -> None:
        self._book, self._assignment = book, assignment
        self._engine, self._commit, self._rejudge = engine, commit, rejudge
        # Read first, so that an answer accepted during the batch leaves its results out of date.
        self._acceptance = last_acceptance(book, assignment.name)
        self.accepted = accepted_answers(book, assignment.name) if accepted is None else accepted

    def _settings(self, assignment: Assignment) -> str:
        libraries = assignment.config.libraries
        settings = [_limits(assignment), libraries, self.accepted, assignment.revision]
        return digest(_SALT, self._engine, json.dumps(settings, sort_keys=True))

    def partners(self, owner: str) -> list[str]:
        return members(self._book, self._assignment.name, owner) if is_group(owner) else []

    def key(self, paper: Paper | None) -> str:
        """For a result made now. An attempt's content never changes, so its id stands for that."""
        tests = self._tests(paper) if paper else self._settings(self._assignment)
        return f"{tests}.{grader_version()}"

    def is_up_to_date(self, key: str, paper: Paper) -> bool:
        return key.partition(".")[0] == self._tests(paper)

    def reuse(self, attempt: Attempt) -> str | None:
        """Put a stored result to use and give its key, or None if the work must be run."""
        paper = drawn_paper(self._book, self._assignment, attempt.owner)
        if paper is None:
            return None
        tests, todays = self._tests(paper), self.key(paper)
        only_todays = self._rejudge or self._only_checks(attempt)
        for key in result_keys(self._book, attempt):
            fits = key == todays if only_todays else key.partition(".")[0] == tests
            if fits and not key.endswith("-fault"):
                if self._moves_mark(attempt):
                    use_result(self._book, attempt, key, acceptance=self._acceptance)
                return key
        return None

    def save(self, attempt: Attempt, key: str, result: Result) -> str:
        """Keep a new result, and give the key under which it is kept."""
        holders = [attempt.owner, *self.partners(attempt.owner)]
        built = (revisions_of(self._book, self._assignment.name, one) for one in holders)
        if not (self._assignment.is_otter_zip or any(built)):
            result = replace(result, flags=(*result.flags, Finding("not-handed-out")))
        if is_fault(result):
            key += "-fault"  # shown in the marks, and never reused
        save_result(
            *(self._book, attempt, key, result),
            version=assignment_of(self._book, self._assignment, attempt.owner).version,
            engine=self._engine,
            current=self._moves_mark(attempt),
            acceptance=self._acceptance,
        )
        return key

    def _tests(self, paper: Paper) -> str:
        settings = self._settings(paper.assignment)
        return digest(settings, paper.digest, paper.owner, *self.partners(paper.owner))

    def _moves_mark(self, attempt: Attempt) -> bool:
        return self._commit and not self._only_checks(attempt)

    def _only_checks(self, attempt: Attempt) -> bool:
        """Whether this is the reference engine, and another engine's scores stand."""
        if self._engine != _REFERENCE_ENGINE:
            return False
        standing = outline_of(self._book, attempt)
        if standing is None or standing.graded_for != attempt.owner:
            return False
        autograded = (part for part in standing.parts.values() if not part.answer_digest)
        scored = any(part.score is not None for part in autograded)
        return scored and standing.engine != self._engine


def by_earlier_grader(key: str) -> bool:
    return key.removesuffix("-fault").partition(".")[2] != grader_version()


def _limits(assignment: Assignment) -> dict[str, object]:
    """A limit that a later release adds counts only once a tutor sets it."""
    limits = assignment.config.limits
    usual = asdict(type(limits)())
    return {k: v for k, v in asdict(limits).items() if k in _FIRST_LIMITS or v != usual[k]}
