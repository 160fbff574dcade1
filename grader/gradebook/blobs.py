"""Submitted files, kept byte for byte under the SHA-256 of their content."""

import hashlib
import json
import sqlite3
from collections.abc import Collection
from pathlib import Path

from grader.errors import GraderError
from grader.formats.files import write_atomically
from grader.gradebook.book import Gradebook

FOLDER = "files"
MEND = "Take in the same download again, or run `grader restore FILE --mend` with a backup."


def blob_name(digest: str) -> str:
    return f"{FOLDER}/{digest[:2]}/{digest}"


def blob_path(book: Gradebook, digest: str) -> Path:
    return book.state / blob_name(digest)


def store_blob(book: Gradebook, content: bytes) -> str:
    """Put `content` safely on disk and return its digest. A damaged copy is replaced."""
    digest = hashlib.sha256(content).hexdigest()
    path = blob_path(book, digest)
    if not path.is_file() or path.read_bytes() != content:
        write_atomically(path, content, private=True, durable=True)
    return digest


class LostFile(GraderError):
    """A stored file is gone, or its bytes no longer match its hash."""


def is_intact(content: bytes | None, digest: str) -> bool:
    return content is not None and hashlib.sha256(content).hexdigest() == digest


def intact_blob(state: Path, digest: str) -> bytes | None:
    try:
        content = (state / blob_name(digest)).read_bytes()
    except OSError:
        return None
    return content if is_intact(content, digest) else None


def read_blob(book: Gradebook, digest: str) -> bytes:
    if (content := intact_blob(book.state, digest)) is None:
        # Students see this message, and several of them may have handed in the same bytes.
        raise LostFile("This stored file is lost or damaged. `grader doctor` says how to mend it.")
    return content


def losses(connection: sqlite3.Connection, digests: Collection[str]) -> list[str]:
    """A sentence for each student's file that was stored under one of these digests."""
    if not digests:
        return []
    rows = connection.execute(
        "SELECT f.name, a.student, a.assignment, a.id FROM attempt_files f "
        "JOIN attempts a ON a.id = f.attempt WHERE f.digest IN (SELECT value FROM json_each(?)) "
        "ORDER BY a.student, a.id, f.name",
        (json.dumps(list(digests)),),
    )
    return [loss(*row) for row in rows]


def loss(name: str, student: str, assignment: str, attempt: int) -> str:
    return (
        f"The stored file {name} of {student} ({assignment}, attempt {attempt}) is lost or damaged."
    )
