"""The calls that we make to Canvas, as plain data in and out. The token lives only here."""

import logging
import mimetypes
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Self
from urllib.parse import urljoin

import requests
from canvasapi import exceptions
from canvasapi.assignment import Assignment
from canvasapi.course import Course
from canvasapi.requester import Requester
from canvasapi.submission import Submission

from grader.errors import GraderError
from grader.formats.archives import MAX_FILE_BYTES
from grader.lms.model import Person
from grader.lms.systems.canvas.files import canvas_person
from grader.lms.systems.canvas.link import Link
from grader.lms.systems.canvas.transport import make_patient

_AGAIN = "Run the command again: it repeats nothing that was done."


@dataclass(frozen=True)
class RemoteAssignment:
    name: str
    points: float
    published: bool
    takes_points: bool
    hides_comments: bool
    """Under a manual posting policy, students see no comment until grades are posted."""


@dataclass(frozen=True)
class RemoteFile:
    name: str
    size: int
    url: str


@dataclass(frozen=True)
class RemoteAttempt:
    submitted_at: datetime
    late: bool
    files: Sequence[RemoteFile]
    typed: str
    """A text entry or an address, handed in instead of files."""


@dataclass(frozen=True)
class RemoteSubmission:
    user: str
    name: str
    score: float | None
    """As entered, before any deduction of Canvas's own."""
    excused: bool
    due: datetime | None
    attempts: Sequence[RemoteAttempt]
    comments: Sequence[str]
    """Oldest first."""


class CanvasClient:
    def __init__(self, link: Link, token: str) -> None:
        if not re.fullmatch(r"[!-~]+", token := token.strip()):
            raise GraderError("That is not a Canvas token. Make one under Account > Settings.")
        # Its debug log holds whole replies and the end of the token.
        logging.getLogger("canvasapi").setLevel(logging.WARNING)
        self.link = link
        self._requester = Requester(link.site, token)
        self._session: requests.Session = self._requester._session
        make_patient(self._session)
        self._course = Course(self._requester, {"id": link.course})
        self._ids = {"course_id": link.course, "assignment_id": link.assignment}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._session.close()

    def people(self) -> list[Person]:
        with self._doing("list the students"):
            sections = {}
            with suppress(exceptions.Unauthorized, exceptions.ResourceDoesNotExist):
                sections = {section.id: section.name for section in self._course.get_sections()}
            users = self._course.get_users(
                enrollment_type=["student"],
                enrollment_state=["active", "invited"],
                include=["email", "enrollments"],
            )
            return [_person(vars(user), sections) for user in users]

    def assignment(self) -> RemoteAssignment:
        with self._doing("read the assignment"):
            found = vars(self._course.get_assignment(self.link.assignment))
            return RemoteAssignment(
                found["name"],
                float(found.get("points_possible") or 0),
                found.get("published", True),
                found.get("grading_type") not in ("pass_fail", "not_graded"),
                bool(found.get("post_manually")),
            )

    def deducts_for_lateness(self) -> bool:
        with self._doing("read the course's late policy"):
            try:
                policy = vars(self._course.get_late_policy())
            except exceptions.ResourceDoesNotExist:
                return False
            enabled = policy.get("late_submission_deduction_enabled")
            return bool(enabled and float(policy.get("late_submission_deduction", 1)))

    def submissions(self) -> list[RemoteSubmission]:
        assignment = Assignment(self._requester, {**self._ids, "id": self.link.assignment})
        include = ["submission_history", "submission_comments", "user"]
        with self._doing("list the submissions"):
            return [_submission(vars(one)) for one in assignment.get_submissions(include=include)]

    def download(self, file: RemoteFile) -> bytes:
        content = bytearray()
        with self._doing(f"download {file.name}"):
            url = urljoin(self.link.site, file.url)
            with self._session.get(url, headers=self._credentials(url), stream=True) as response:
                response.raise_for_status()
                for chunk in response.iter_content(1 << 20):
                    content += chunk
                    if len(content) > min(file.size, MAX_FILE_BYTES):
                        break
        if len(content) != file.size:  # such as a log-in page sent in its place
            raise GraderError(f"Canvas did not send the {file.size} bytes of {file.name}. {_AGAIN}")
        return bytes(content)

    def grade(self, user: str, score: str | None) -> None:
        """None excuses the student. Unless told, Canvas may read "4" as the name of a grade."""
        change = {"excuse": True} if score is None else {"posted_grade": score}
        with self._doing(f"grade user {user}"):
            self._submission(user).edit(submission=change, prefer_points_over_scheme=True)

    def comment(self, user: str, text: str, files: Mapping[str, bytes]) -> None:
        with self._doing(f"send files to user {user}"):
            file_ids = [self._upload(user, name, content) for name, content in files.items()]
            self._submission(user).edit(comment={"text_comment": text, "file_ids": file_ids})

    def _submission(self, user: str) -> Submission:
        return Submission(self._requester, {**self._ids, "user_id": int(user)})

    def _upload(self, user: str, name: str, content: bytes) -> int:
        # canvasapi's uploader needs a file on disk, and does not confirm a redirected upload.
        link = self.link
        route = f"courses/{link.course}/assignments/{link.assignment}/submissions/{user}"
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        slot = self._requester.request(
            "POST", f"{route}/comments/files", name=name, size=len(content), content_type=kind
        ).json()
        response = self._session.post(
            slot["upload_url"],
            data=slot.get("upload_params"),
            files={"file": (name, content)},
            allow_redirects=False,
        )
        response.raise_for_status()
        if location := response.headers.get("Location"):
            url = urljoin(slot["upload_url"], location)
            response = self._session.get(url, headers=self._credentials(url))
            response.raise_for_status()
        return int(response.json()["id"])

    def _credentials(self, url: str) -> dict[str, str]:
        """Files may live on another host, which must never see the token."""
        if not url.startswith(f"{self.link.site}/"):
            return {}
        return {"Authorization": f"Bearer {self._requester.access_token}"}

    @contextmanager
    def _doing(self, what: str) -> Iterator[None]:
        try:
            yield
        except (exceptions.CanvasException, OSError) as error:
            cause = self._cause(error).replace(self._requester.access_token, "***")
            raise GraderError(f"Cannot {what}: {cause}") from None
        except (AttributeError, KeyError, TypeError, ValueError):
            raise GraderError(f"Cannot {what}: {self._not_canvas}") from None

    @property
    def _not_canvas(self) -> str:
        return f"{self.link.site} did not answer as Canvas does. Check the address."

    def _cause(self, error: Exception) -> str:
        if isinstance(error, exceptions.InvalidAccessToken):
            return "Canvas refused the token. Make a new one under Account > Settings."
        if isinstance(error, exceptions.Forbidden) and "rate limit" in str(error).lower():
            return f"Canvas is still throttling after a minute. Wait a little. {_AGAIN}"
        if isinstance(error, exceptions.Unauthorized | exceptions.Forbidden):
            return "the token's owner lacks that permission in this course. Use a teacher's."
        if isinstance(error, exceptions.ResourceDoesNotExist):
            return f"Canvas does not have it. Check the address, {self.link}."
        if isinstance(error, requests.JSONDecodeError):
            return self._not_canvas
        # The text of these errors holds a file's address, which is itself a credential.
        if isinstance(error, requests.HTTPError) and error.response is not None:
            return f"the server answered {error.response.status_code}. {_AGAIN}"
        if isinstance(error, OSError):
            return f"no answer came from {self.link.site} ({type(error).__name__}). {_AGAIN}"
        return f"Canvas answered {str(error)[:300]!r}. {_AGAIN}"


def _person(user: Mapping[str, Any], sections: Mapping[int, str]) -> Person:
    sis_id, login = (str(user.get(name) or "") for name in ("sis_user_id", "login_id"))
    person = canvas_person(
        str(user["id"]), sis_id, login, user.get("sortable_name") or user["name"]
    )
    enrolled_in = {
        sections.get(e.get("course_section_id"), "") for e in user.get("enrollments", ())
    }
    section = " and ".join(sorted(enrolled_in - {""}))
    return replace(person, email=user.get("email") or person.email, section=section)


def _submission(record: Mapping[str, Any]) -> RemoteSubmission:
    versions = {
        version["submitted_at"]: version
        for version in (*(record.get("submission_history") or ()), record)
        if version.get("submitted_at")
    }
    score, due = record.get("entered_score", record.get("score")), record.get("cached_due_date")
    comments = sorted(record.get("submission_comments") or (), key=lambda comment: comment["id"])
    return RemoteSubmission(
        user=str(record["user_id"]),
        name=(record.get("user") or {}).get("name", ""),
        score=None if score is None else float(score),
        excused=bool(record.get("excused")),
        due=_moment(due) if due else None,
        attempts=sorted(map(_attempt, versions.values()), key=lambda one: one.submitted_at),
        comments=[comment.get("comment") or "" for comment in comments],
    )


def _attempt(version: Mapping[str, Any]) -> RemoteAttempt:
    # canvasapi wraps the current version's attachments, and leaves the history's as they came.
    attachments = [a if isinstance(a, dict) else vars(a) for a in version.get("attachments") or ()]
    return RemoteAttempt(
        _moment(version["submitted_at"]),
        bool(version.get("late")),
        [RemoteFile(a["display_name"], int(a["size"]), a["url"]) for a in attachments],
        version.get("body") or version.get("url") or "",
    )


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    if moment.tzinfo is None:
        raise ValueError("Canvas gives every time in UTC.")
    return moment
