"""What a glance shows to be wrong with an upload, in the time that a student will wait."""

from collections.abc import Mapping

from grader.course.cells import STAMP
from grader.course.practice_labels import is_practice
from grader.formats.wording import some
from grader.grading.submissions.documents import kind_of

_ZIPPED_DOCUMENTS = (".docx", ".odt", ".pages", ".pptx", ".xlsx")


def plainly_wrong(files: Mapping[str, bytes], assignment: str) -> str:
    """Why none of these files can be the work, or nothing if one of them may be."""
    faults = [_fault(name, content, assignment) for name, content in files.items()]
    return f"{some(faults, 3)}." if all(faults) else ""


def _fault(name: str, content: bytes, assignment: str) -> str:
    if content.startswith(b"PK") and not name.lower().endswith(_ZIPPED_DOCUMENTS):
        return ""
    if kind := kind_of(content):
        return f"{name} is {kind}, not a notebook or a script"
    stamps = list(STAMP.finditer(content.decode("latin-1")))
    if stamps and all(is_practice(stamp["owner"]) for stamp in stamps):
        return f"{name} is a practice file, whose numbers are not those of your worksheet"
    if stamps and all(stamp["assignment"] != assignment for stamp in stamps):
        return f"{name} is the worksheet of another assignment"
    return ""
