"""Which files a job may read: Python, its libraries and the system's, and nothing else."""

import mimetypes
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.sandbox.confinement import installed

PACKAGE = Path(__file__).resolve().parents[2]
SITE_NAMES = ("site-packages", "dist-packages")
DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")

_IN_A_PREFIX = ("lib", "lib64", "bin", "pyvenv.cfg", "share/jupyter", "share/zoneinfo")
_SYSTEM = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/local/lib /usr/local/lib64 /nix/store
    /usr/share /usr/local/share/fonts /usr/local/share/nltk_data /etc/fonts /etc/matplotlibrc
    /etc/ld.so.cache /etc/localtime /etc/timezone /etc/os-release /etc/debian_version
    /etc/hosts /etc/host.conf /etc/nsswitch.conf /etc/ssl/certs /etc/ssl/openssl.cnf
"""


@dataclass(frozen=True)
class View:
    """Everything under `roots` may be read, except what is under `holes`."""

    roots: tuple[Path, ...]
    holes: tuple[Path, ...]

    def opened(self, more: Iterable[str]) -> "View":
        """The view of authors' code, from which nothing among the libraries is hidden."""
        return View(tuple(sorted({*self.roots, *_existing(more)})), ())

    def pieces(self) -> Iterator[Path]:
        """The same view as whole files and folders, for a guard that can only allow."""
        for root in self.roots:
            yield from self._around_holes(root)

    def _around_holes(self, path: Path) -> Iterator[Path]:
        if path in self.holes:
            return
        if not any(hole.is_relative_to(path) for hole in self.holes):
            yield path
            return
        for child in path.iterdir():
            if not child.is_symlink():
                yield from self._around_holes(child)


def fewer_folders(roots: Iterable[Path], apart_from: Iterable[str]) -> list[str]:
    """Folders that hold all the `roots` between them, and nothing more of those `apart_from`."""
    tops = {path.parts[:2] for path in _existing(apart_from)}
    return sorted({str(r if r.parts[:2] in tops else Path(*r.parts[:2])) for r in roots})


def library_folders() -> list[str]:
    """The folders of installed packages that this process imports from."""
    return [entry for entry in dict.fromkeys(sys.path) if os.path.basename(entry) in SITE_NAMES]


def import_folders() -> list[str]:
    """The folders that importing lists, although the hidden package may be installed in them."""
    return [sysconfig.get_path("stdlib"), *library_folders()]


def readable_view(hidden: Iterable[str], libraries: Iterable[str] = ()) -> View:
    """The view for this interpreter. `libraries` are folders of packages installed elsewhere.

    Only the library and data folders of an environment are named, never the environment itself,
    so it may lie inside a hidden folder, hold one, or be one.
    """
    sites = [*library_folders(), *site.getsitepackages()]
    wanted = [*_SYSTEM.split(), *sites, sysconfig.get_path("stdlib"), sys.executable]
    wanted += map(str, mimetypes.knownfiles)  # one that exists and cannot be read is an error
    secrets = _existing(hidden)
    prefixes = _existing([sys.prefix, sys.base_prefix, sys.exec_prefix, sys.base_exec_prefix])
    for prefix in prefixes:
        wanted += [f"{prefix}/{name}" for name in _IN_A_PREFIX]
        private = secrets | _existing([Path.home(), PACKAGE.parent])
        wanted += map(str, installed.data_folders(prefix, private))
    wanted += map(str, installed.recorded_files(_existing(sites)))
    linked = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    wanted += [each for each in linked if os.path.basename(each.rstrip("/")) in ("lib", "lib64")]
    # Some installers link a package into its folder.
    links = [path for site in _existing(sites) for path in site.glob("*") if path.is_symlink()]
    libraries = [*libraries, *(str(link) for link in links if link.name != "grader")]
    elsewhere = {p for p in _existing(libraries) if not any(map(p.is_relative_to, secrets))}
    roots = _existing(wanted) | elsewhere

    # Any copy of this package may hold bundled solutions, and so may the checkout around it.
    secrets |= _existing([PACKAGE, Path.home(), *(f"{folder}/grader" for folder in sites)])
    if PACKAGE.parent.name not in SITE_NAMES:
        secrets.add(PACKAGE.parent)
    for prefix in prefixes:
        secrets |= _existing(installed.credentials(prefix))
    for root in roots:
        if root.name.startswith("lib"):
            secrets |= _existing(root.glob("python3*/*-packages/grader"))
    holes = {path for path in secrets if any(map(path.is_relative_to, roots))}

    def is_covered(root: Path) -> bool:
        above = [path for path in root.parents if path in roots or path in holes]
        return bool(above) and above[0] not in holes

    return View(tuple(sorted(r for r in roots if not is_covered(r))), tuple(sorted(holes)))


def _existing(paths: Iterable[str | Path]) -> set[Path]:
    return {Path(path).resolve() for path in paths if os.path.exists(path)}
