"""A course folder: its assignments, its templates and its private state."""

import os
import secrets
import shutil
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, TemplateError

from grader.course.assignment import Assignment, load_assignment
from grader.course.bundled import bundled_dir
from grader.course.sources import NAME, NAME_RULE
from grader.errors import AuthorError, GraderError
from grader.formats.files import draft_folder, write_atomically

STATE = ".grader"
DRAFT_NOTES = f"{STATE}/drafts"
_SECRET_PREFIX = "grader-secret-1:"
_IGNORED = (f"{STATE}/", "build/", "__pycache__/", ".ipynb_checkpoints/")


def new_secret() -> str:
    """The contents of a fresh `.grader/secret`."""
    return f"{_SECRET_PREFIX}{secrets.token_hex(32)}\n"


def read_secret(content: bytes) -> bytes | None:
    """The key in the contents of a secret's file, unless they are damaged."""
    try:
        secret = bytes.fromhex(content.decode("ascii").strip().removeprefix(_SECRET_PREFIX))
    except ValueError:
        return None
    return secret if len(secret) == 32 else None


def secret_in(state: Path) -> bytes | None:
    try:
        return read_secret((state / "secret").read_bytes())
    except OSError:
        return None


class Course:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.solutions = self.root / "solutions"
        self._loaded: dict[str, tuple[Assignment, list[tuple[int, int]]]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return course_at, (self.root,)

    @classmethod
    def open(cls, path: Path) -> "Course":
        """The course that holds `path`."""
        for folder in (path.resolve(), *path.resolve().parents):
            if (folder / STATE).is_dir() or (
                (folder / "assignments").is_dir() and (folder / "solutions").is_dir()
            ):
                return cls(folder)
        raise GraderError(
            f"{path} is not in a course folder. Change to one, or make one with `grader init DIR`."
        )

    @classmethod
    def create(cls, path: Path, content: Path | None = None, empty: bool = False) -> "Course":
        """A new course with copies of the bundled questions, those in `content`, or none."""
        for name in (STATE, "assignments", "solutions"):
            if (path / name).exists():
                raise GraderError(f"{path} already has {name}/. Choose a new folder.")
        if path.exists() and not path.is_dir():
            raise GraderError(f"{path} is a file. Choose a new folder.")
        course = cls(path)
        try:
            course._fill(content, empty)
        except BaseException:
            # Half a course would be refused as a folder that is in use.
            for name in ("assignments", "solutions"):
                shutil.rmtree(path / name, ignore_errors=True)
            raise
        return course

    def _fill(self, content: Path | None, empty: bool) -> None:
        for name, source in (
            ("assignments", bundled_dir("assignments")),
            ("solutions", bundled_dir("solutions")),
        ):
            source = content / name if content else source
            (self.root / name).mkdir(parents=True, exist_ok=True)
            # Copied by content, since an installed package's files may be read-only.
            for file in () if empty else source.rglob("*"):
                if file.is_file() and "__pycache__" not in file.parts:
                    target = self.root / name / file.relative_to(source)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, target)
        ignore = self.root / ".gitignore"
        kept = ignore.read_bytes() + b"\n" if ignore.exists() else b""
        write_atomically(ignore, kept + "".join(f"{line}\n" for line in _IGNORED).encode())
        self._make_state()

    @property
    def state(self) -> Path:
        """The private folder, made on first use, as in a fresh clone of a course's repository."""
        if not (self.root / STATE).is_dir():
            self._make_state()
        return self.root / STATE

    @property
    def secret(self) -> bytes:
        if secret := secret_in(self.state):
            return secret
        raise GraderError(
            f"The secret {self.state / 'secret'} is missing or damaged. Bring it back from a "
            "backup with `grader restore FILE --mend`. With no backup, `grader restore --afresh` "
            "makes a new one."
        )

    def _make_state(self) -> None:
        # Made aside and renamed, so that two first commands agree on one secret.
        with draft_folder(self.root) as draft:
            write_atomically(draft / "secret", new_secret(), private=True, durable=True)
            try:
                os.rename(draft, self.root / STATE)
            except OSError:
                if not (self.root / STATE).is_dir():
                    raise

    def assignment_names(self) -> list[str]:
        return sorted(f.parent.name for f in self.root.glob("assignments/*/assignment.toml"))

    def assignment(self, name: str) -> Assignment:
        """The assignment as it now is on disk."""
        name = name.rstrip("/").removeprefix("assignments/")
        if name in self._loaded and _fingerprint(self._loaded[name][0]) == self._loaded[name][1]:
            return self._loaded[name][0]
        if name not in (names := self.assignment_names()):
            raise GraderError(
                f"There is no assignment {name!r}. This course has: {', '.join(names) or 'none'}. "
                "A new one is a file assignments/<name>/assignment.toml."
            )
        if not NAME.fullmatch(name):
            raise GraderError(f"Rename assignments/{name}: a name has {NAME_RULE}.")
        assignment = load_assignment(self.root / "assignments" / name, self.solutions)
        self._loaded[name] = (assignment, _fingerprint(assignment))
        return assignment

    @cached_property
    def templates(self) -> Environment:
        """The bundled templates, under any of the same name in the course's `templates/`."""
        environment = Environment(
            loader=FileSystemLoader([self.root / "templates", bundled_dir("templates")]),
            autoescape=lambda name: name is None or name.endswith((".html.j2", ".svg.j2")),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        environment.filters["py"] = ascii
        return environment

    def load_templates(self, folder: str) -> None:
        for name in self.templates.list_templates(filter_func=lambda n: n.startswith(folder)):
            with suppress(TemplateError, ValueError):  # It comes again when it is rendered.
                self.templates.get_template(name)

    def render(self, template: str, /, **context: Any) -> str:
        try:
            return self.templates.get_template(template).render(context)
        except TemplateError as error:
            file = getattr(error, "filename", None) or f"templates/{template}"
            raise AuthorError(str(error), file, getattr(error, "lineno", None)) from error


@lru_cache(maxsize=4)
def course_at(root: Path) -> Course:
    """For worker processes, which are given a path and should load each assignment once."""
    return Course(root)


def _fingerprint(assignment: Assignment) -> list[tuple[int, int]]:
    files = [assignment.folder / "assignment.toml"]
    for question in assignment.questions:
        files += [question.folder, question.folder / "data", *question.sources]
    stats = [file.stat() if file.exists() else None for file in files]
    return [(stat.st_mtime_ns, stat.st_size) if stat else (0, 0) for stat in stats]
