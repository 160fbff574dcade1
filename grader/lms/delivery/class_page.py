"""One HTML file for the whole class, from which each student can save only their own handout."""

import base64
import hashlib
import secrets
import unicodedata
from collections.abc import Mapping, Sequence

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.course.variants.drawing import original_paper
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.build import worksheet_files
from grader.errors import GraderError
from grader.formats.progress import Progress, silent
from grader.gradebook.book import Gradebook
from grader.gradebook.students import list_students
from grader.lms.delivery.class_parts import endings, split_class
from grader.lms.delivery.codes import personal_code
from grader.lms.delivery.differences import Common, deflate
from grader.lms.delivery.handouts import each_handout, enrolled_ids

MAX_BYTES = 300_000_000  # A browser's longest string is not much more.
USUAL_LIMIT = 20_000_000
"""Of a file that is posted in an LMS."""
_PER_RECORD, _FOR_LABELS = 10, 5_000
_ROUNDS = 20_000


def class_pages(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    *,
    codes: bool = False,
    limit: int = USUAL_LIMIT,
    progress: Progress = silent,
) -> dict[str, str]:
    """By what to add to the file's name: one page, or several if it would be over `limit` bytes.

    Each handout is encrypted under the student's id or, with `codes`, their personal code.
    """
    salt, class_key = secrets.token_bytes(16), secrets.token_bytes(32)
    common: Common | None = None
    records: dict[str, tuple[str, str]] = {}
    secret, size = course.secret, 0
    students = enrolled_ids(book)
    for student, files in each_handout(course, book, assignment, students, progress):
        common = common or _common(course, assignment, files)
        typed = personal_code(secret, student).replace("-", "") if codes else student
        typed = unicodedata.normalize("NFC", typed).lower()
        key = hashlib.pbkdf2_hmac("sha256", typed.encode(), salt, _ROUNDS)
        record = _sealed(key, class_key + common.pack(files))
        records[student] = hashlib.sha256(key).hexdigest()[:24], record
        if (size := size + len(record)) > MAX_BYTES:
            raise GraderError(
                f"The students' own data files make the page over {MAX_BYTES // 10**6} MB. Make "
                "them smaller, or hand out through Canvas or Moodle."
            )
    assert common is not None
    data = {
        "codes": codes,
        "salt": base64.b64encode(salt).decode(),
        "rounds": _ROUNDS,
        "hint": len(common.hint),
        "common": _sealed(class_key, deflate(common.hint + common.text)),
    }
    what = "personal code" if codes else _kind_of_id(students)

    def page(label: str, parts: Mapping[str, Sequence[str]]) -> str:
        # Sorted, so that their order says nothing.
        own = dict(sorted(records[student] for student in parts.get(label, ())))
        others = {
            other: sorted(records[s][0] for s in parts[other]) for other in parts.keys() - {label}
        }
        held = data | {"records": own, "others": others}
        context = {"assignment": assignment, "data": held, "what": what, "label": label}
        return course.render("delivery/class_page.html.j2", **context)

    sizes = {student: len("".join(record)) + _PER_RECORD for student, record in records.items()}
    room = limit - len(page("", {"all": students}).encode()) - _FOR_LABELS
    sections = {student.id: student.section for student in list_students(book)}
    parts = split_class(sizes, sections, room)
    return {ending: page(label, parts) for label, ending in endings(parts).items()}


def _kind_of_id(students: Sequence[str]) -> str:
    """A class list without ids, such as Moodle's by default, makes the emails the ids."""
    emails = sum("@" in student for student in students)
    if emails == len(students):
        return "email address"
    return "student id or, if that is not found, your email address" if emails else "student id"


def _common(course: Course, assignment: Assignment, example: Mapping[str, bytes]) -> Common:
    """From the printed numbers, so that what everyone can read is nobody's own handout."""
    worksheet = make_worksheet(course, original_paper(assignment.given(())))
    files = {
        name: content
        for name, content in worksheet_files(worksheet).items()
        if name not in worksheet.beside or example.get(name) == content
    }
    return Common(files, example)


def _sealed(key: bytes, content: bytes) -> str:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    nonce = secrets.token_bytes(12)
    return base64.b64encode(nonce + AESGCM(key).encrypt(nonce, content, None)).decode()
