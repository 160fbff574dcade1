"""The data that libraries keep outside their packages, in an installation's prefix."""

import csv
import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

_DATA = ("share", "include", "libexec", "nltk_data")
_SETTINGS = ("etc", "ssl")


def data_folders(prefix: Path, private: Collection[Path]) -> list[Path]:
    """None where the prefix is also somebody's own folder, whose `share` could hold anything."""
    if prefix in private or prefix.name == ".local":
        return []
    is_environment = (prefix / "pyvenv.cfg").exists() or (prefix / "conda-meta").exists()
    return [prefix / name for name in (*_DATA, *(_SETTINGS if is_environment else ()))]


def credentials(prefix: Path) -> list[Path]:
    """Where the manuals of conda and Jupyter tell people to keep keys and tokens."""
    return [prefix / "etc/conda", prefix / "ssl/private", *prefix.glob("etc/jupyter/*_config.*")]


def recorded_files(sites: Iterable[Path]) -> set[Path]:
    """What installers say that they put outside `sites`, as whole folders where that is all."""
    files = {file for site in sites for file in _outside(site)}
    pending = {file.parent for file in files}
    while pending:
        folder = max(pending, key=lambda path: len(path.parts))
        pending.remove(folder)
        if os.access(folder, os.R_OK) and files >= (children := set(folder.iterdir())):
            files -= children
            files.add(folder)
            pending.add(folder.parent)
    return files


def _outside(site: Path) -> Iterator[Path]:
    for record in site.glob("*.dist-info/RECORD"):
        if os.access(record, os.R_OK) and b"../" in (content := record.read_bytes()):
            lines = (os.fsdecode(line) for line in content.splitlines() if b"../" in line[:4])
            for name, *_ in csv.reader(lines):
                path = os.path.normpath(f"{site}/{name}")
                if os.path.isfile(path) and not os.path.islink(path):
                    yield Path(path)
