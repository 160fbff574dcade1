"""Finding a project's modules among the files that were handed in. Nothing is run here."""

import ast
import posixpath
import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from grader.checks.probes.suite_worker import is_test_file
from grader.course.cells import STAMP, Worksheet
from grader.course.project import INSTRUCTIONS
from grader.gradebook.findings import Finding
from grader.grading.submissions.decoding import decode

# What browsers, editors and an LMS do to a name: `Stats (1).py`, `stats-2.py`, `stats.py.txt`.
_RENAMED = re.compile(r"(?: ?\(\d+\)|-\d+)?\.py(?:\.txt|\.py)?$")
_SETTINGS = {"conftest.py", "pytest.ini", "pytest.toml", "tox.ini", "setup.cfg", "pyproject.toml"}
_TOOLS = {"pytest", "_pytest", "pluggy", "unittest", "sitecustomize", "usercustomize"}
_DEFINITION = re.compile(r"^(?:async def|def|class) +(\w+)", re.MULTILINE)
_MAX_PARSED = 1_000_000


@dataclass
class ProjectWork:
    modules: dict[str, str] = field(default_factory=dict)
    """The text of each module that was handed in, by its path in the project."""
    changed: list[str] = field(default_factory=list)
    """Those whose code is not the stub's."""
    files: dict[str, bytes] = field(default_factory=dict)
    """The modules and the given files, as they are to be run."""
    extras: dict[str, bytes] = field(default_factory=dict)
    """The student's further files in the project's folder."""
    taken: set[str] = field(default_factory=set)
    """The names, as handed in, that are known to be of the project."""
    stamps: list[dict[str, str]] = field(default_factory=list)
    problems: list[Finding] = field(default_factory=list)
    flags: list[Finding] = field(default_factory=list)
    doubts: list[Finding] = field(default_factory=list)
    """Why a tutor must look, if any mark is lost."""


def read_project(files: Mapping[str, bytes], worksheet: Worksheet) -> ProjectWork:
    project, work = worksheet.project, ProjectWork()
    stubs = {path: _code_of(module.stub) for path, module in project.modules.items()}
    # Each candidate for a module, with the folder that it takes the project to be in.
    found = {path: dict(_candidates(path, files, worksheet)) for path in project.modules}
    code = {name: _code_of(decode(files[name])) for each in found.values() for name in each}
    worked = {p: [n for n in names if code[n] != stubs[p]] for p, names in found.items()}

    def merit(root: str) -> tuple[int, int, int, str]:
        here = [(p, name) for p, names in found.items() for name in names if names[name] == root]
        done = {path for path, name in here if name in worked[path]}
        return -len(done), -len({path for path, _ in here}), root.count("/"), root

    root = min({r for each in found.values() for r in each.values()}, key=merit, default="")
    for path, names in found.items():
        if not names:
            continue
        name = min(worked[path] or names, key=lambda n: (names[n] != root, n != root + path, n))
        text = work.modules[path] = decode(files[name])
        work.files[path] = files[name] if _compiles(files[name]) else text.encode()
        work.changed += [path] if worked[path] else []
        work.stamps += [stamp.groupdict() for stamp in STAMP.finditer(text)]
        if rivals := [each for each in worked[path] if code[each] != code[name]]:
            work.problems.append(Finding("several-candidates", files=[name, *rivals], chosen=name))
    work.taken = {name for names in found.values() for name in names}
    _add_missing(work, files, worksheet)
    _add_others(work, files, worksheet, root)
    return work


def _candidates(
    path: str, files: Mapping[str, bytes], worksheet: Worksheet
) -> Iterator[tuple[str, str]]:
    project, last = worksheet.project, _plain(posixpath.basename(path))
    others = [_plain(each) for each in (*project.modules, *project.given) if each != path]
    named = [name for name in files if _plain(posixpath.basename(name)) == last]
    in_place = False
    for name in named:
        # `cli/main.py` also ends in `main.py`, and is of the longer path.
        longer = (other for other in others if len(other) > len(path))
        if _ends_in(name, _plain(path)) and not any(_ends_in(name, other) for other in longer):
            in_place = True
            yield name, "".join(f"{piece}/" for piece in name.split("/")[: -path.count("/") - 1])
    # Files that were uploaded one by one have lost their folders.
    if not in_place and not any(posixpath.basename(other) == last for other in others):
        yield from ((name, name.removesuffix(posixpath.basename(name))) for name in named)


def _add_missing(work: ProjectWork, files: Mapping[str, bytes], worksheet: Worksheet) -> None:
    modules = worksheet.project.modules
    missing = [path for path in modules if path not in work.modules]
    ours = [_plain(path) for path in worksheet.project.given]
    unknown = [
        name
        for name in files
        if name not in work.taken and not any(_ends_in(name, path) for path in ours)
    ]
    for path in missing:
        work.files[path] = f"raise ImportError({f'{path} was not handed in'!r})\n".encode()
    for path in (path for path in modules if path not in work.changed):
        names = _DEFINITION.findall(modules[path].solved.source)
        defines = re.compile(rf"\b(?:def|class) +(?:{'|'.join(names)})\b".encode())
        if others := [name for name in unknown if names and defines.search(files[name])]:
            work.doubts.append(Finding("module-elsewhere", file=path, others=others[:5]))
    if missing:
        work.flags.append(Finding("missing-modules", files=missing))


def _add_others(
    work: ProjectWork, files: Mapping[str, bytes], worksheet: Worksheet, root: str
) -> None:
    """Our given files, and those of the student's own that cannot change how tests run."""
    project, edited = worksheet.project, []
    work.files |= project.given
    ours = {path.lower() for path in (*work.files, *project.hidden, *worksheet.files, INSTRUCTIONS)}
    tests = [path for path in (*project.given, *project.hidden) if is_test_file(path)]
    packages = {
        "__init__.py",
        *(posixpath.join(posixpath.dirname(t), "__init__.py") for t in tests),
    }
    homes = {posixpath.dirname(test) for test in tests} - {""}
    for name in sorted(files.keys() - work.taken):
        if not name.startswith(root):
            continue
        path = name.removeprefix(root)
        is_ours = path.lower() in ours or path.lower().removesuffix("/__init__.py") + ".py" in {
            each.lower() for each in (*project.given, *project.hidden)
        }
        is_for_tests = (
            posixpath.basename(path).lower() in _SETTINGS
            or path in packages
            or path.partition("/")[0].removesuffix(".py") in _TOOLS
            or (posixpath.dirname(path) in homes and not _has_modules(path, work))
        )
        if is_ours or is_for_tests or path.startswith("."):
            work.taken.add(name)
        else:
            work.extras[path] = files[name]
        is_given_code = path in project.given and path.endswith(".py") and not is_for_tests
        if is_given_code and not is_test_file(path):
            given = _code_of(decode(project.given[path]))
            edited += [path] if _code_of(decode(files[name])) != given else []
    if edited and all(stamp["revision"] == worksheet.revision for stamp in work.stamps):
        work.doubts.append(Finding("given-file-changed", files=edited[:5]))


def _has_modules(path: str, work: ProjectWork) -> bool:
    return any(posixpath.dirname(each) == posixpath.dirname(path) for each in work.modules)


def _plain(name: str) -> str:
    return _RENAMED.sub(".py", name.lower())


def _ends_in(name: str, path: str) -> bool:
    return f"/{_plain(name)}".endswith(f"/{path}")


def _parsed(source: str | bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source) if len(source) <= _MAX_PARSED else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _compiles(content: bytes) -> bool:
    return _parsed(content) is not None


def _code_of(text: str) -> str:
    """The same for texts that differ only in comments and layout."""
    try:
        tree = _parsed(text)
        return ast.dump(tree) if tree else re.sub(r"(?m)^\s*#.*|\s+", "", text)
    except RecursionError:
        return text
