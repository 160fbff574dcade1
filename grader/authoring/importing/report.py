"""What became of each test, as rows and lines."""

from collections.abc import Iterator

from grader.authoring.importing.importer import Imported
from grader.authoring.importing.outline import Test
from grader.formats.wording import count

HEADERS = ("Cell", "Part", "Points", "Test", "Became")


def part_rows(imported: Imported) -> Iterator[tuple[str, ...]]:
    for part in (part for section in imported.outline.sections for part in section.parts):
        seen, became = "manual", "written"
        if isinstance(part, Test):
            seen = "public" if not part.hidden else "partly hidden" if part.public else "hidden"
            became = f"kept: {part.kept_because}" if part.kept_because else "native"
        yield str(part.cell.number), part.name, f"{part.points:.4g}", seen, became


def lines(imported: Imported) -> Iterator[str]:
    tests, assignment = imported.outline.tests, imported.verification.assignment
    yield from imported.outline.notes
    if imported.data_files:
        yield f"Data files, which students get: {', '.join(imported.data_files)}."
    kept = sum(bool(test.kept_because) for test in tests)
    yield (
        f"Imported {assignment.name} from {imported.outline.tool}: "
        f"{count(len(assignment.questions), 'question')}, worth {assignment.points:g}. Of "
        f"{count(len(tests), 'test')}, {len(tests) - kept} native and {kept} kept as written."
    )
