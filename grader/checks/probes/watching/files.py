"""Noticing the files that a call writes in the working folder, whichever library writes them."""

from contextlib import suppress
from os import getcwd, scandir, stat_result
from os.path import lexists
from time import sleep, time_ns

from grader.checks.probes.effects import Written

MAX_BYTES = 1_000_000
MAX_ENTRIES = 500
"""The folder is listed from the top down, as far as this many files and folders."""
TICK = 11_000_000
"""In nanoseconds. Two writes closer than this can leave a file with the same time."""

Listing = dict[str, tuple[int, int, int, int]]


def signature(facts: stat_result) -> tuple[int, int, int, int]:
    """What changes when a file is written or replaced."""
    return facts.st_ctime_ns, facts.st_size, facts.st_ino, facts.st_mtime_ns


def settle(listing: Listing) -> None:
    """Wait until writing any of these files again, with the same text, would show."""
    now = time_ns()
    ages = [age for each in listing.values() if 0 <= (age := now - each[3]) < TICK]
    if ages:
        sleep((TICK - min(ages)) / 1e9)


class Folder:
    def __init__(self) -> None:
        self._room, self._root = MAX_BYTES, ""
        with suppress(OSError):
            self._root = getcwd()
        self._first = self._last = self._list()
        self._settle()

    def take(self) -> tuple[dict[str, Written], bool]:
        """What was written since the last time, and whether some of it was too large to keep."""
        last, self._last = self._last, self._list()
        if last == self._last:
            return {}, False
        gone = (name for name in last.keys() - self._last.keys())
        files = {name: Written(None) for name in gone if not lexists(f"{self._root}/{name}")}
        is_cut = False
        for name, (changed, size, *_) in self._last.items():
            if last.get(name) == self._last[name] or changed < self._since:
                continue
            if size > self._room:
                is_cut = True
                continue
            with suppress(OSError), open(f"{self._root}/{name}", "rb") as file:
                files[name] = Written(file.read(size), self._first.get(name, (0, 0, 0))[1])
                self._room -= size
        self._settle()
        return dict(sorted(files.items())), is_cut

    def _settle(self) -> None:
        settle(self._last)
        self._since = time_ns() - 200 * TICK

    def _list(self) -> Listing:
        found: Listing = {}
        folders, room = [""] if self._root else [], MAX_ENTRIES
        for folder in folders:
            with suppress(OSError), scandir(f"{self._root}/{folder}") as entries:
                for entry in entries:
                    if (room := room - 1) < 0:
                        return found
                    if entry.name.startswith((".", "__pycache__")):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(f"{folder}{entry.name}/")
                    elif entry.is_file(follow_symlinks=False):
                        found[folder + entry.name] = signature(entry.stat(follow_symlinks=False))
        return found
