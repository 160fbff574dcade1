"""Starting a new question that works as it stands."""

from pathlib import Path

from grader.authoring.example_questions import (
    as_literal,
    declared_question,
    examples_by_type,
    question_source,
    with_solution_comments,
)
from grader.course.bank import question_folders
from grader.course.folder import Course
from grader.course.sources import NAME, NAME_RULE
from grader.errors import GraderError
from grader.formats.files import write_atomically
from grader.formats.percent import commented

DEFAULT_TOPIC = "questions"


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
    if kind is None:
        declaration = course.render("scaffold/question.py.j2", **context)
        solution, settings = course.render("scaffold/solution.py.j2", **context), ""
    else:
        declaration, solution, settings = _from_example(course, kind, context["title"])
    texts = {folder / "question.py": declaration, folder / "solution.py.j2": solution}
    if not (home := course.root / "assignments" / name).exists():
        toml = course.render("scaffold/assignment.toml.j2", **context, settings=settings)
        texts[home / "assignment.toml"] = toml
    for path, text in texts.items():
        write_atomically(path, text)
    return list(texts)


def _from_example(course: Course, kind: str, title: str) -> tuple[str, str, str]:
    """`question.py`, `solution.py.j2`, and the lines that they need in `assignment.toml`."""
    examples = examples_by_type()
    if (example := examples.get(kind.lower().replace("-", "_"))) is None:
        raise GraderError(f"There is no answer type {kind!r}. Use {', '.join(sorted(examples))}.")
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
    return declaration, solution, example.settings
