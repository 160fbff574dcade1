"""Taking in an upload: on disk and in the queue before its receipt is shown."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime

from flask import request
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge

from grader.gradebook import jobs
from grader.gradebook.attempts import Attempt, add_attempt
from grader.gradebook.blobs import store_blob
from grader.gradebook.book import Gradebook
from grader.web.settings import MAX_UPLOAD_FILES
from grader.web.site import site

ARRIVED = "grader.arrived"
SOURCE = "web upload"
_NAME_LENGTH = 120


def arrival_time() -> datetime:
    return request.environ.get(ARRIVED) or datetime.now(UTC)


def uploaded_files() -> dict[str, bytes]:
    """The form's files, under names that are safe to show and to save."""
    chosen = [file for file in request.files.getlist("work") if file.filename]
    if not chosen:
        raise BadRequest("Nothing was handed in: choose a file first.")
    if len(chosen) > MAX_UPLOAD_FILES:
        raise BadRequest(
            f"Nothing was handed in: the limit is {MAX_UPLOAD_FILES} files. Put them in one zip."
        )
    files: dict[str, bytes] = {}
    for file in chosen:
        if (name := plain_name(file.filename or "")) in files:
            raise BadRequest(f"Nothing was handed in: two files are called {name}. Rename one.")
        files[name] = file.read()
    if not any(files.values()):
        raise BadRequest("Nothing was handed in: the file is empty. Save your work and try again.")
    if sum(map(len, files.values())) > site().settings.upload_bytes:
        raise RequestEntityTooLarge
    return files


def plain_name(name: str) -> str:
    """The last piece of a path, without characters that hide or reorder text."""
    last = unicodedata.normalize("NFC", name).replace("\\", "/").rpartition("/")[2]
    last = "".join(filter(str.isprintable, last)).strip()
    suffix = ending(last)
    return (last.removesuffix(suffix).lstrip(". ")[: _NAME_LENGTH - len(suffix)] or "file") + suffix


def ending(name: str) -> str:
    found = re.search(r"\.[A-Za-z0-9]{1,8}$", name)
    return found[0] if found else ""


def hand_in(
    book: Gradebook, assignment: str, student: str, files: Mapping[str, bytes], arrived: datetime
) -> Attempt:
    # The slow writes come first, outside the lock that every other upload waits for.
    for content in files.values():
        store_blob(book, content)
    with book.transaction():
        attempt = add_attempt(book, assignment, student, files, arrived, source=SOURCE)
        jobs.enqueue(book, "check", assignment, student, attempt=attempt.id)
        jobs.enqueue(book, "grade", assignment, student, attempt=attempt.id)
    return attempt
