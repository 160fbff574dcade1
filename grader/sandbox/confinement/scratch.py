"""A job's private folder: `work` is its working directory, `tmp` its home."""

import errno
import os
import subprocess
import time
from collections.abc import Mapping
from pathlib import PurePosixPath

from grader.sandbox.confinement.stand_ins.job import SHARED

MAX_FILES = 10_000


def fill(scratch: str, files: Mapping[str, bytes]) -> str:
    """Write the job's files, move in, and return the working directory."""
    work, home = f"{scratch}/work", f"{scratch}/tmp"
    os.mkdir(work)
    os.mkdir(home)
    for name, content in files.items():
        if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
            raise ValueError(f"the file name {name!r} leads outside the scratch folder")
        supply(work, name, content)
    os.chdir(work)
    os.environ.update(HOME=home, TMPDIR=home, MPLCONFIGDIR=f"{home}/matplotlib")
    os.environ.update({SHARED: home, "JOBLIB_TEMP_FOLDER": home})
    return work


def supply(folder: str, name: str, content: bytes) -> None:
    """Write a data file. It is dated back, so that any later write changes its time."""
    if "/" in name:
        os.makedirs(os.path.dirname(f"{folder}/{name}"), exist_ok=True)
    with open(f"{folder}/{name}", "wb") as file:
        file.write(content)
    os.utime(f"{folder}/{name}", (time.time() - 60,) * 2)


def room_for(files: Mapping[str, bytes], disk_mb: int) -> int:
    """The bytes that the folder may hold: the files that we supply are not charged."""
    return disk_mb * 2**20 + sum(len(content) + 4096 for content in files.values())


def holds_over(folder: str, room: int) -> bool:
    """Whether the folder has more than `room` bytes in it, or too many files."""
    sizes: dict[int, int] = {}
    pending, entries = [folder], 0
    while pending and entries <= MAX_FILES:
        try:
            with os.scandir(pending.pop()) as listing:
                for entry in listing:
                    entries += 1
                    found = entry.stat(follow_symlinks=False)
                    sizes[found.st_ino] = found.st_size
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            return error.errno != errno.EMFILE  # what cannot be measured could hold anything
    return entries > MAX_FILES or sum(sizes.values()) > room


def remove(folder: str) -> None:
    """Delete a folder, however deep it is and whatever modes its contents have."""
    try:
        _remove_tree(folder)
    except FileNotFoundError:
        pass
    except (OSError, RecursionError):
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            subprocess.run([*command, folder], capture_output=True, check=False)


def _remove_tree(folder: str) -> None:
    with os.scandir(folder) as listing:
        entries = list(listing)
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            _remove_tree(entry.path)
        else:
            os.unlink(entry.path)
    os.rmdir(folder)
