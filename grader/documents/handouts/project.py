"""A worksheet that has a project, as the folder that a student receives."""

from grader.course.cells import Worksheet
from grader.course.filters import py
from grader.course.project import INSTRUCTIONS
from grader.documents.handouts.notebook import notebook_text

_FIXTURE = '''
import pytest


class _Parameters(dict):
    def __getattribute__(self, name):
        return self[name] if name in self else super().__getattribute__(name)


@pytest.fixture(scope="session")
def params():
    """Your own numbers. Grading uses its own copy of this file."""
    return _Parameters({values})
'''


def project_folder(worksheet: Worksheet, solved: bool = False) -> dict[str, bytes]:
    project, stamp = worksheet.project, f"# {worksheet.stamp}\n".encode()
    files = {**worksheet.files, **project.files(solved)}
    for path in project.modules:
        first, end, rest = files[path].partition(b"\n")
        files[path] = first + end + stamp + rest if first[:2] == b"#!" else stamp + files[path]
    # Even an empty one at the top lets a plain `pytest` find the modules.
    own = files.get("conftest.py", b"")
    fixture = _FIXTURE.format(values=py(project.params)) if project.params else ""
    files["conftest.py"] = (own + b"\n" + fixture.encode()).lstrip(b"\n")
    texts = (
        f"```python\n{cell.source}\n```" if cell.kind == "code" else cell.source
        for cell in worksheet.cells
        if cell.role in ("title", "heading", "text", "given")
    )
    files[INSTRUCTIONS] = "\n\n".join([*texts, f"<!-- {worksheet.stamp} -->\n"]).encode()
    if worksheet.has_answer_cells:
        files[f"{worksheet.assignment}.ipynb"] = notebook_text(worksheet, solved).encode()
    return files
