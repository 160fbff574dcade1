"""A platform's services: who is in a course, and its gradebook."""

import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.grade import Grade
from pylti1p3.service_connector import ServiceConnector

from grader.gradebook.lti.courses import LmsCourse
from grader.gradebook.lti.people import Account
from grader.gradebook.lti.platforms import KeyPair, Platform
from grader.gradebook.lti.scores import Listed, Score
from grader.lms.lti.claims import Id, Member, Message, role_among
from grader.lms.lti.registration import GRADES, MEMBERS, as_registration
from grader.lms.lti.transport import Trouble, calling, session_for

RESOURCE_PREFIX = "grader:"
MAX_PAGES = 2000


class _Column(Message):
    id: str
    resourceId: str = ""
    scoreMaximum: float | None = None

    @property
    def assignment(self) -> str:
        ours = self.resourceId.startswith(RESOURCE_PREFIX)
        return self.resourceId.removeprefix(RESOURCE_PREFIX) if ours else ""


class Result(Message):
    userId: Id
    resultScore: float | None = None
    resultMaximum: float = 1


class Services(ServiceConnector):
    def __init__(self, platform: Platform, keys: KeyPair) -> None:
        super().__init__(as_registration(platform, keys), session_for(platform.sites))
        self._tokens: dict[str, tuple[str, float]] = {}
        self._requests_session.hooks["response"].append(self._forget_spent_tokens)

    def learners(self, course: LmsCourse) -> list[Account]:
        """Everyone, or an error: half a list would have the other half leave the class."""
        kind = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
        with calling("read the class"):
            pages = self._pages(MEMBERS, course.members_url, kind)
            members = [Member.model_validate(row) for page in pages for row in page["members"]]
        return [
            member.account
            for member in members
            if member.status == "Active" and role_among(member.roles) == "learner"
        ]

    def columns(self, course: LmsCourse) -> dict[str, Listed] | None:
        """By address. None if we may not look."""
        allowed = {GRADES + "lineitem", GRADES + "lineitem.readonly"} & {*course.scopes.split()}
        if not (allowed and course.columns_url):
            return None
        kind = "application/vnd.ims.lis.v2.lineitemcontainer+json"
        with calling("list the gradebook's columns"):
            pages = self._pages(max(allowed), course.columns_url, kind)
            found = [_Column.model_validate(row) for page in pages for row in page]
        return {column.id: Listed(column.assignment, column.scoreMaximum) for column in found}

    def results(self, course: LmsCourse, column_url: str) -> dict[str, Result] | None:
        """What a column holds, by subject. None if we may not look."""
        if (scope := GRADES + "result.readonly") not in course.scopes.split():
            return None
        url = AssignmentsGradesService._add_url_path_ending(column_url, "results")
        with calling("read the marks back"):
            pages = self._pages(scope, url, "application/vnd.ims.lis.v2.resultcontainer+json")
            found = [Result.model_validate(row) for page in pages for row in page]
        return {result.userId: result for result in found}

    def send(self, score: Score, at: datetime) -> None:
        grade = Grade().set_user_id(score.subject).set_timestamp(at.isoformat("T", "milliseconds"))
        if score.earned is None:
            grade.set_activity_progress("Initialized").set_grading_progress("NotReady")
        else:
            grade.set_activity_progress("Completed").set_grading_progress("FullyGraded")
            grade.set_score_given(score.earned).set_score_maximum(score.possible)
        column: Any = {"scope": [GRADES + "score"], "lineitem": score.url}
        with calling("send the mark"):
            AssignmentsGradesService(self, column).put_grade(grade)

    def get_access_token(self, scopes: Sequence[str]) -> str:
        try:
            with calling("get the LMS's permission"):
                return super().get_access_token(scopes)
        except Trouble as trouble:
            if trouble.general:
                raise
            raise Trouble(
                f"{trouble} Check that the tool is active there, that it may use this service, and "
                "that the LMS can reach this server's keyset address."
            ) from trouble

    def _pages(self, scope: str, url: str, kind: str) -> Iterator[Any]:
        """The library looks for the next page only as `<...>; rel="next"`, which is one of the
        header's spellings, and would take the first page for the whole."""
        for _ in range(MAX_PAGES):
            headers = {"Authorization": f"Bearer {self.get_access_token([scope])}", "Accept": kind}
            response = self._requests_session.get(url, headers=headers)
            response.raise_for_status()
            yield response.json()
            if not (url := response.links.get("next", {}).get("url", "")):
                return
        raise Trouble(f"The LMS's list did not end after {MAX_PAGES} pages.")

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, ends = self._tokens.get(scope_key, ("", 0))
        return token if time.monotonic() < ends else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self._tokens[scope_key] = access_token, time.monotonic() + float(expires_in or 300) - 30

    def _forget_spent_tokens(self, response: Any, **_: Any) -> None:
        if response.status_code == 401:
            self._tokens.clear()
