"""Reading an upload's files, and the time at which it arrived."""

import re
import unicodedata
from datetime import UTC, datetime
from typing import IO

from flask import g, request
from werkzeug.datastructures import ImmutableMultiDict
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge

from grader.web.kept_files import chosen
from grader.web.settings import MAX_UPLOAD_FILES
from grader.web.site import site

ARRIVED = "grader.arrived"
_NAME_LENGTH = 120


def arrival_time() -> datetime:
    return request.environ.setdefault(ARRIVED, datetime.now(UTC))


def restore_kept_files() -> None:
    """Put back the files of a form that was refused or confirmed, where no others were chosen."""
    if not (ticket := request.form.get("kept")):
        return
    fresh, files = chosen(request.files), site().kept_files.fetch(g.token, ticket)
    if files is None:
        if fresh:
            return
        raise BadRequest(
            "Nothing was done: the server no longer has the file that you chose. Open the page "
            "afresh and choose it again."
        )
    for name in fresh:
        for file in files.poplist(name):
            file.close()
    files.update(fresh)
    request.files = ImmutableMultiDict(files)


def uploaded_files() -> dict[str, bytes]:
    """The form's files, under names that are safe to show and to save."""
    if not (work := chosen(request.files).getlist("work")):
        raise BadRequest("Nothing was handed in: choose a file first.")
    if len(work) > MAX_UPLOAD_FILES:
        raise BadRequest(
            f"Nothing was handed in: the limit is {MAX_UPLOAD_FILES} files. Put them in one zip."
        )
    files: dict[str, bytes] = {}
    for file in work:
        if (name := plain_name(file.filename or "")) in files:
            raise BadRequest(f"Nothing was handed in: two files are called {name}. Rename one.")
        files[name] = file.read()
    if not any(files.values()):
        raise BadRequest("Nothing was handed in: the file is empty. Save your work and try again.")
    if sum(map(len, files.values())) > site().settings.upload_bytes:
        raise RequestEntityTooLarge
    return files


def given_files(*names: str) -> dict[str, tuple[str, IO[bytes]]]:
    """By field, the name and content of each file that was chosen. None of it is read."""
    files = chosen(request.files)
    return {n: (plain_name(files[n].filename or ""), files[n].stream) for n in names if n in files}


def plain_name(name: str) -> str:
    """The last piece of a path, without characters that hide or reorder text."""
    last = unicodedata.normalize("NFC", name).replace("\\", "/").rpartition("/")[2]
    last = "".join(filter(str.isprintable, last)).strip()
    suffix = ending(last)
    return (last.removesuffix(suffix).lstrip(". ")[: _NAME_LENGTH - len(suffix)] or "file") + suffix


def ending(name: str) -> str:
    found = re.search(r"\.[A-Za-z0-9]{1,8}$", name)
    return found[0] if found else ""
