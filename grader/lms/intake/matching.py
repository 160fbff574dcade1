"""Joining the rows of a class list to students. Never by name alone."""

import re
from collections.abc import Sequence

from grader.errors import GraderError
from grader.gradebook.students import check_student_id
from grader.lms.lookup import EMAIL, ID, USERNAME, StudentLookup, name_key
from grader.lms.model import ClassList, Person
from grader.lms.systems.plain import Plain

_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³])(\..*)?", re.IGNORECASE)
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])|nan|null|none|n/a", re.IGNORECASE)


def distinct_people(listing: ClassList) -> list[Person]:
    """The list's people, each once. Two different rows with one id are refused."""
    seen: dict[tuple[str, str], Person] = {}
    people = []
    for person in listing.people:
        claims = [("id", person.id or person.username or person.email), ("key", person.key)]
        claims = [(kind, value.casefold()) for kind, value in claims if value]
        twin = next((seen[claim] for claim in claims if claim in seen), None)
        if twin is None:
            people.append(person)
            seen |= dict.fromkeys(claims, person)
        elif _identity(twin) != _identity(person):
            shared = next(value for _, value in claims if seen.get((_, value)) is twin)
            problem = f"have the same id, {shared!r}"
            if twin.id != person.id and twin.id.casefold() == shared:
                problem = (
                    f"have the ids {twin.id!r} and {person.id!r}, which differ only in letter "
                    "case and would share a folder on Windows and macOS"
                )
            raise GraderError(
                f"{listing.source}: lines {twin.line} and {person.line} {problem}. "
                "Correct or delete one of them."
            )
    return people


def _identity(person: Person) -> tuple[str, ...]:
    return person.id, person.name, person.email, person.username, person.key


def match_people(
    listing: ClassList, people: Sequence[Person], lookup: StudentLookup
) -> list[str | None]:
    """For each person, the student who they already are, or None if they are new."""
    by_id = [_only(lookup.find(ID, person.id)) for person in people]
    matches, taken = list(by_id), set(by_id)
    unpadded: dict[str, list[str]] = {}
    for student in lookup.names:
        unpadded.setdefault(student.lstrip("0"), []).append(student)
    for position, person in enumerate(people):
        if by_id[position]:
            continue
        # A spreadsheet drops the leading zeros of an id when it saves the file.
        padded = unpadded.get(person.id.lstrip("0"), []) if person.id.isdigit() else []
        found = [student for student in padded if _is_alike(person, student, lookup)]
        # In a plain list the ids are the tutor's own word, so a new id is a new student.
        if not found and listing.lms != Plain.name:
            found = (
                lookup.find(listing.lms, person.key)
                or lookup.find(USERNAME, person.username)
                or lookup.find(EMAIL, person.email)
                or lookup.find(ID, person.username)
                or lookup.find(ID, person.email)
            )
        if (match := _only(found)) not in taken:
            matches[position] = match
            taken.add(match)
    return matches


def _only(students: Sequence[str]) -> str | None:
    return students[0] if len(students) == 1 else None


def _is_alike(person: Person, student: str, lookup: StudentLookup) -> bool:
    same_name = name_key(person.name) == name_key(lookup.names[student])
    return same_name or student in lookup.find(EMAIL, person.email)


def new_id(listing: ClassList, person: Person) -> str:
    """The institution's id where there is one. It must be able to name a folder anywhere."""
    student_id = person.id or person.username or person.email or person.key
    place = f"{listing.source}, line {person.line}" if person.line else listing.source
    if not student_id or _SPREADSHEET_ERROR.fullmatch(student_id):
        raise GraderError(
            f"{place}: {person.name or 'this row'} has no id, username or email"
            f"{f' (the id reads {student_id!r})' if student_id else ''}. Fill one in."
        )
    try:
        check_student_id(student_id)
    except GraderError as error:
        raise GraderError(f"{place}: {error}") from None
    if _WINDOWS_DEVICE.fullmatch(student_id) or student_id.endswith("."):
        raise GraderError(
            f"{place}: {student_id!r} cannot be a student's id, because Windows allows no folder "
            "of that name. Give this student another id."
        )
    return student_id
