"""The question bank: `solutions/<topic>/<question>/`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from grader.checks.judge.author_code import load_question
from grader.checks.questions.model import Params, Question, Shared
from grader.course.bundled import PACKAGE
from grader.course.project import ProjectSource
from grader.course.solution_cells import SolutionCell, read_cells
from grader.course.solution_template import SolutionTemplate
from grader.course.sources import NAME, NAME_RULE, read_source
from grader.errors import AuthorError, GraderError
from grader.formats.digests import digest

PORTABLE = ("__init__.py", "errors.py", "probes.py", "checks")
"""The parts of the package that decide a mark, and that autograder.zip carries."""
_SALT = "22cc8ea0e9e79de411655e9579a8360f"
"""The first release had a digest of its code here. With the same text, its results are current."""


@dataclass(frozen=True, eq=False)
class BankQuestion:
    id: str
    folder: Path
    spec: Question
    template: SolutionTemplate
    uses: tuple["BankQuestion", ...]
    """Every question that this one builds on, however indirectly, in the order they run."""
    shared: tuple[Shared, ...]
    class_files: Mapping[str, bytes]
    """The contents of `data/`."""
    sources: tuple[Path, ...]
    """Every file that the question is made of."""
    version: str
    """Changes with the question's own files, and with nothing of grader's."""
    project: ProjectSource | None = None

    @property
    def texts(self) -> list[str | bytes]:
        """All that students' text and code are made from."""
        files = self.project.contents.items() if self.project else ()
        return [self.template.source, *(piece for file in files for piece in file)]

    @property
    def title(self) -> str:
        return self.spec.title or self.id.replace("-", " ").replace("_", " ").capitalize()

    @property
    def points(self) -> float:
        return round(sum(part.out_of for part in self.spec.parts), 6)

    @property
    def bonus(self) -> float:
        return round(sum(part.points for part in self.spec.parts if part.bonus), 6)

    def cells(self, params: Params, variant: str, parses: bool = False) -> list[SolutionCell]:
        path = self.template.path
        cells = read_cells(self.template.by_cell(params, variant), path, variant, parses)
        wanted = [part.name for part in self.spec.parts if part.type.marked_by_hand]
        for cell in (each for each in cells if each.role == "written"):
            if cell.part not in wanted:
                problem = f"question.py needs one written({cell.part!r}) for each such cell."
                raise AuthorError(problem, path, cell.line, variant)
            wanted.remove(cell.part)
        if wanted:
            problem = f'Add a cell for the written part: # %% [markdown] answer="{wanted[0]}".'
            raise AuthorError(problem, path, None, variant)
        return cells


def portable_files() -> list[Path]:
    places = [PACKAGE / name for name in PORTABLE]
    return [file for p in places for file in (sorted(p.rglob("*.py")) if p.is_dir() else [p])]


def question_folders(bank: Path) -> list[Path]:
    return sorted(file.parent for file in bank.rglob("question.py") if _is_source(file, bank))


def find_question(bank: Path, reference: str, near: Path | None = None) -> Path:
    """The folder of `topic/question`, or of a bare id: the one beside `near`, or the only one."""
    pieces = reference.strip("/").removeprefix("solutions/").split("/")
    if not all(NAME.fullmatch(piece) for piece in pieces):
        raise GraderError(f"{reference!r} cannot name a question: each piece has {NAME_RULE}.")
    for base in (near.parent if near else bank, bank):
        if base.joinpath(*pieces, "question.py").is_file():
            return base.joinpath(*pieces)
    found = [folder for folder in question_folders(bank) if [folder.name] == pieces]
    if len(found) == 1:
        return found[0]
    if found:
        names = " or ".join(folder.relative_to(bank).as_posix() for folder in found)
        raise GraderError(f"Several questions are named {reference}. Write {names}.")
    raise GraderError(
        f"There is no question {reference} under solutions/. Check the name, or create it with "
        f"`grader new {reference}`."
    )


class Bank:
    """Loads each question once, with the questions that it uses."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._loaded: dict[Path, BankQuestion] = {}

    def question(self, reference: str) -> BankQuestion:
        return self._load(find_question(self.root, reference), ())

    def _load(self, folder: Path, waiting: tuple[Path, ...]) -> BankQuestion:
        if folder in waiting:
            raise AuthorError("Questions use each other in a circle.", folder / "question.py")
        if folder not in self._loaded:
            self._loaded[folder] = self._read(folder, waiting)
        return self._loaded[folder]

    def _read(self, folder: Path, waiting: tuple[Path, ...]) -> BankQuestion:
        spec, imported = load_question(self.root, folder.relative_to(self.root))
        direct = [self._used(name, folder, waiting) for name in spec.uses if isinstance(name, str)]
        uses = tuple(dict.fromkeys(each for used in direct for each in (*used.uses, used)))
        shared = [draw for used in uses for draw in used.shared]
        shared += [draw for draw in spec.uses if isinstance(draw, Shared)]
        _check_parts(spec, uses, folder / "question.py")
        own = [file for file in folder.rglob("*") if file.is_file() and _is_source(file, folder)]
        contents = {file: file.read_bytes() for file in sorted({*own, *imported})}
        named = [digest(f.relative_to(self.root).as_posix(), data) for f, data in contents.items()]
        path = folder / "solution.py.j2"
        return BankQuestion(
            id=folder.name,
            folder=folder,
            spec=spec,
            template=SolutionTemplate(path, read_source(path), spec.parts),
            uses=uses,
            shared=tuple({draw.name: draw for draw in shared}.values()),
            class_files={f.name: d for f, d in contents.items() if f.parent == folder / "data"},
            sources=tuple(contents),
            version=digest(_SALT, *named, *(used.version for used in uses)),
            project=ProjectSource(folder) if spec.project else None,
        )

    def _used(self, reference: str, folder: Path, waiting: tuple[Path, ...]) -> BankQuestion:
        try:
            found = find_question(self.root, reference, near=folder)
        except GraderError as error:
            raise AuthorError(f"In `uses`: {error}", folder / "question.py") from error
        return self._load(found, (*waiting, folder))


def _is_source(file: Path, base: Path) -> bool:
    """Not a hidden file, a cache, or the notebook in which the question is being edited."""
    pieces = file.relative_to(base).parts
    hidden = any(piece.startswith(".") or piece == "__pycache__" for piece in pieces)
    return not hidden and file.suffix != ".ipynb"


def _check_parts(spec: Question, uses: tuple[BankQuestion, ...], file: Path) -> None:
    earlier = {part.name: part for used in uses for part in used.spec.parts}
    for part in spec.parts:
        if part.name in earlier:
            raise AuthorError(f"Two parts are named {part.name}. Rename one.", file)
        for name in part.follows:
            if name not in earlier or earlier[name].type.marked_by_hand:
                raise AuthorError(
                    f"{part.name} follows {name}, which is no earlier autograded part of this "
                    "question or of one in its `uses`.",
                    file,
                )
        earlier[part.name] = part
