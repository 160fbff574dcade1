"""Starting a new question that works as it stands."""

from pathlib import Path

from grader.authoring.example_questions import (
    as_literal,
    declared_question,
    examples_by_type,
    question_source,
    with_solution_comments,
)
from grader.checks.questions.example import Example
from grader.course.bank import question_folders
from grader.course.folder import Course
from grader.course.sources import NAME, NAME_RULE
from grader.errors import GraderError
from grader.formats.files import write_atomically
from grader.formats.percent import commented

DEFAULT_TOPIC = "questions"
_FOLDERS = {"pytests": 'libraries = ["pytest"]'}
"""Types that need more than two files have a folder in templates/scaffold/, and these settings."""


def scaffold_types() -> list[str]:
    return sorted({*examples_by_type(), *_FOLDERS})


def new_question(course: Course, reference: str, kind: str | None = None) -> list[Path]:
    """Write the question, and an assignment that holds only it unless that name is taken."""
    pieces = reference.strip("/").removeprefix("solutions/").split("/")
    if len(pieces) > 2 or not all(NAME.fullmatch(piece) for piece in pieces):
        raise GraderError(f"Name the question as NAME or TOPIC/NAME, each with {NAME_RULE}.")
    topic, name = (DEFAULT_TOPIC, *pieces)[-2:]
    folder = course.solutions / topic / name
    if folder.exists() or folder.parent in question_folders(course.solutions):
        raise GraderError(f"solutions/{topic}/{name} is taken. Choose another name.")
    # Answer names are unique within an assignment, so each scaffold has its own.
    stem = name.lower().replace("-", "_")
    context = {
        "reference": f"{topic}/{name}",
        "title": name.replace("-", " ").replace("_", " ").capitalize(),
        "answer": f"{stem}_total" if stem[0].isalpha() else f"total_{stem}",
    }
    files, settings = _question_files(course, kind and kind.lower().replace("-", "_"), context)
    texts = {folder / file: text for file, text in files.items()}
    if not (home := course.root / "assignments" / name).exists():
        toml = course.render("scaffold/assignment.toml.j2", **context, settings=settings)
        texts[home / "assignment.toml"] = toml
    for path, text in texts.items():
        write_atomically(path, text)
    return list(texts)


def _question_files(
    course: Course, kind: str | None, context: dict[str, str]
) -> tuple[dict[str, str], str]:
    """The files, `question.py` first, and the lines that they need in `assignment.toml`."""
    if kind is None:
        names = {"question.py": "question.py.j2", "solution.py.j2": "solution.py.j2"}
        return {file: course.render(f"scaffold/{t}", **context) for file, t in names.items()}, ""
    if kind in _FOLDERS:
        home = f"scaffold/{kind}/"
        found = course.templates.list_templates(filter_func=lambda name: name.startswith(home))
        return {
            each.removeprefix(home).removesuffix(".j2"): course.render(each, **context)
            for each in sorted(found, key=lambda name: name.count("/"))
        }, _FOLDERS[kind]
    if example := examples_by_type().get(kind):
        return _from_example(course, example, context["title"]), example.settings
    raise GraderError(f"There is no answer type {kind!r}. Use {', '.join(scaffold_types())}.")


def _from_example(course: Course, example: Example, title: str) -> dict[str, str]:
    declaration = question_source(example, title)
    parts = declared_question(declaration).parts
    written = parts[0].name if parts[0].type.marked_by_hand else ""
    answer = commented(example.solution) if written else with_solution_comments(example.solution)
    solution = course.render(
        "scaffold/example.py.j2",
        names=" and ".join(f"`{part.name}`" for part in parts),
        given=as_literal(example.given.strip("\n")),
        written=written,
        solution=as_literal(answer),
    )
    return {"question.py": declaration, "solution.py.j2": solution}
