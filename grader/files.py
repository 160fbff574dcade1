"""Writing files so that a kill never leaves half of one under the real name."""

import os
import secrets
from pathlib import Path

from grader.errors import GraderError


def write_atomically(
    path: Path, content: bytes | str, *, private: bool = False, durable: bool = False
) -> None:
    """Replace `path` in one step. `durable` also survives a power cut; text is UTF-8."""
    data = content.encode() if isinstance(content, str) else content
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handle = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if private else 0o666)
        try:
            with open(handle, "wb") as file:
                file.write(data)
                if durable:
                    file.flush()
                    os.fsync(handle)
            os.replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)
        if durable:
            _sync_folder(path.parent)
    except OSError as error:
        raise GraderError(
            f"Cannot write {path}: {error.strerror}. Check the path, its permissions and the "
            "free space on its disk."
        ) from error


def _sync_folder(folder: Path) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
