"""Submitted files, kept byte for byte under the SHA-256 of their content."""

import hashlib
from pathlib import Path

from grader.errors import GraderError
from grader.files import write_atomically
from grader.gradebook.book import Gradebook

FOLDER = "files"


def blob_path(book: Gradebook, digest: str) -> Path:
    return book.state / FOLDER / digest[:2] / digest


def store_blob(book: Gradebook, content: bytes) -> str:
    """Put `content` safely on disk and return its digest. A damaged copy is replaced."""
    digest = hashlib.sha256(content).hexdigest()
    path = blob_path(book, digest)
    if not path.is_file() or path.read_bytes() != content:
        write_atomically(path, content, private=True, durable=True)
    return digest


def read_blob(book: Gradebook, digest: str) -> bytes:
    path = blob_path(book, digest)
    try:
        content = path.read_bytes()
    except OSError:
        content = None
    if content is None or hashlib.sha256(content).hexdigest() != digest:
        raise GraderError(
            f"The stored file {path} is lost or damaged. Take in the same download again, or "
            "bring back a backup with `grader restore`."
        )
    return content
