"""Personal codes, for a class page that a classmate's id cannot open."""

import hmac

from grader.course.folder import Course
from grader.formats.tables import csv_bytes
from grader.gradebook.book import Gradebook
from grader.gradebook.students import list_students

# Without I, L, O and U, which are misread. Twelve characters are 60 bits.
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


def personal_code(secret: bytes, student_id: str) -> str:
    """The same for every assignment, so that it is sent once a term."""
    keyed = hmac.digest(secret, b"class page code\0" + student_id.encode(), "sha256")
    letters = "".join(_ALPHABET[byte % 32] for byte in keyed[:12])
    return f"{letters[:4]}-{letters[4:8]}-{letters[8:]}"


def codes_table(course: Course, book: Gradebook) -> bytes:
    """A CSV file for a mail merge."""
    secret = course.secret
    rows = [[s.id, s.name, s.email, personal_code(secret, s.id)] for s in list_students(book)]
    return csv_bytes(["id", "name", "email", "code"], rows)
