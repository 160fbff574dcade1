"""Moodle's gradebook export and grading worksheet, as class lists."""

import re
from dataclasses import replace

from grader.errors import GraderError
from grader.formats.tables import Row, Table
from grader.formats.times import parse_length, parse_time
from grader.lms.model import (
    ClassList,
    GradeColumn,
    Person,
    Timing,
    full_name,
    identifier,
    one_line,
    points_in,
    says_no,
)
from grader.lms.systems.moodle import columns
from grader.lms.systems.moodle.columns import CHANGEABLE, COMMENTS, GRADED, ITEM, SUBMITTED, Columns

NAME = "moodle"
IDENTITY = {"ID number": "id", "Email address": "email", "Username": "username"}
_ENGLISH_KINDS = ("real", "percentage", "letter")


def is_english_gradebook(table: Table) -> bool:
    return table.has("Last downloaded from this course") or (
        table.has("ID number", "Email address") and bool(_items(table, _ENGLISH_KINDS))
    )


def read_list(table: Table) -> ClassList:
    if found := columns.worksheet_columns(table):
        return _worksheet(table, found)
    is_english = table.has("Last downloaded from this course", "Email address")
    if not is_english and (found := columns.gradebook_by_order(table)):
        first = ITEM.fullmatch(table.header[found["First item"] or 0])
        assert first
        titles = [t for t in table.header[found["First item"] :] if re.search("[:：]", t)]
        items = _items(replace(table, header=titles), (first["shown"].casefold(),))
    else:
        found, items = columns.english(table), _items(table, _ENGLISH_KINDS)
    if _is_anonymous(found):
        raise GraderError(
            f"{table.source} has no ID number, email or username, so its rows cannot be joined "
            "to students. Give the assignment's grading worksheet instead."
        )
    words = _words(table, found, *IDENTITY)
    people = [replace(_person(table, row, found), cells=words) for row in table.rows]
    return ClassList(NAME, table.source, people, items)


def _items(table: Table, kinds: tuple[str, ...]) -> list[GradeColumn]:
    headers: dict[str, str] = {}
    for found in filter(None, map(ITEM.fullmatch, table.header)):
        if found["shown"].casefold() in kinds and not found["title"].casefold().endswith(" total"):
            headers.setdefault(found["title"], found.group())
    return [GradeColumn(title, header, None) for title, header in headers.items()]


def _is_anonymous(found: Columns) -> bool:
    return all(found[title] is None for title in IDENTITY)


def _words(table: Table, found: Columns, *titles: str) -> dict[str, str]:
    """The file's own titles, where they are not the English ones."""
    own = {title: table.header[n] for title in titles if (n := found.get(title)) is not None}
    return {f"title of {t}": word for t, word in own.items() if word.casefold() != t.casefold()}


def title_in(person: Person, english: str) -> str:
    """A column's title in the language of the list that this person is on."""
    return person.cells.get(f"title of {english}", english)


def _person(table: Table, row: Row, found: Columns) -> Person:
    name = " ".join(row[found.get(title)] for title in ("Full name", "First name", "Last name"))
    return Person(
        identifier(table, row, found["ID number"]),
        one_line(name) or full_name(table, row),
        row[found["Email address"]],
        row[found["Username"]],
        row[found.get("Group")],
        active=row[found.get("Suspended")].casefold() != "yes",
        line=row.line,
    )


def _worksheet(table: Table, found: Columns) -> ClassList:
    participant, anonymous = found["Identifier"], _is_anonymous(found)
    assert participant is not None
    words = _words(table, found, "Identifier", "Full name", "Grade", GRADED, COMMENTS)
    if found[COMMENTS] is None and words:
        words[f"title of {COMMENTS}"] = ""
    people = []
    for row in table.rows:
        if not (number := re.search(r"\d+$", row[participant])):
            raise table.error(
                row, f"Identifier is {row[participant]!r}, not like 'Participant 7301'."
            )
        person = _person(table, row, found)
        cells = {title: row[found[title]] for title in ("Status", SUBMITTED, GRADED, "Group")}
        cells |= {"Identifier": row.raw[participant].strip(), "Full name": person.name}
        cells |= {"Due date": row[found["Due date"]], "Marked": "yes" * bool(row[found["Grade"]])}
        locked = says_no(row[found[CHANGEABLE]])
        people.append(replace(person, key=number.group(), cells=cells | words, locked=locked))
    if anonymous and people and people[0].name:
        raise GraderError(
            f"{table.source} has no ID number, email or username, so its rows cannot be joined "
            "to students. Ask Moodle's administrator to show one of them."
        )
    maxima = {points_in(row[found["Maximum grade"]]) for row in table.rows}
    column = GradeColumn("Grade", "Grade", maxima.pop() if len(maxima) == 1 else None)
    return ClassList(NAME, table.source, people, [column], per_assignment=True, anonymous=anonymous)


def read_timing(person: Person) -> Timing:
    """The status is pieces such as `Submitted - 1 min 20 secs late - Extension until: <date>`."""
    cells = person.cells
    state, *pieces = re.split(r" [-\u2013\u2014] |\n", cells["Status"])
    dated = next(filter(columns.looks_like_time, pieces), "")
    length = next((p for p in pieces if re.search(r"\d", p) and not columns.looks_like_time(p)), "")
    has_work = cells[SUBMITTED] not in ("", "-")
    extension = parse_time(re.sub(r"^\D*?[:：]", "", dated))
    words = dated.split()
    for start in range(1, min(len(words), 8)):  # Not every language puts a colon before the date.
        extension = extension or parse_time(" ".join(words[start:]))
    return Timing(
        submitted_at=parse_time(cells[SUBMITTED]),
        # Every language's "Draft (not submitted)" has the brackets, and no other state does.
        is_draft=bool(re.search(r"^draft|[(（]", state.casefold())),
        late=length if has_work else "",
        late_by=parse_length(length) if has_work else None,
        overdue=bool(length) and not has_work,
        due=parse_time(cells.get("Due date", "")),
        extension=extension,
        unread="" if extension else dated,
    )
