"""The one interface behind which each LMS lives, and the data that crosses it."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo
from typing import ClassVar

from grader.errors import GraderError
from grader.formats.archives import Entry
from grader.formats.tables import Row, Table, Verbatim, parse_number
from grader.lms.lookup import StudentLookup


@dataclass(frozen=True)
class Person:
    """One student's row in a class list."""

    id: str
    """The institution's id, or empty where the list has none."""
    name: str
    email: str = ""
    username: str = ""
    section: str = ""
    active: bool = True
    key: str = ""
    """What this LMS calls the student in its downloads."""
    cells: Mapping[str, str] = field(default_factory=dict)
    """What the LMS's module needs again later, such as the cells that an import matches on."""
    line: int = 0
    excused_from: Sequence[str] = ()
    """The headers of the grade columns in which the LMS has excused them."""
    locked: bool = False
    """Whether the LMS will refuse to change their mark."""


@dataclass(frozen=True)
class Timing:
    """What an assignment's own list says about one student. The times have no zone."""

    submitted_at: datetime | None = None
    is_draft: bool = False
    late: str = ""
    """In the LMS's words."""
    late_by: tuple[timedelta, timedelta] | None = None
    """The least and most that those words can mean."""
    overdue: bool = False
    due: datetime | None = None
    extension: datetime | None = None
    unread: str = ""
    """Words with a date that could not be read."""


@dataclass(frozen=True)
class GradeColumn:
    title: str
    header: str
    """As an import file must spell it."""
    points: float | None


@dataclass(frozen=True)
class ClassList:
    """What a roster or a gradebook export says."""

    lms: str
    source: str
    people: Sequence[Person]
    columns: Sequence[GradeColumn] = ()
    per_assignment: bool = False
    """Whether the list, and its keys, belong to one assignment."""
    notes: Sequence[str] = ()
    anonymous: bool = False
    """Whether its rows name nobody."""
    zone: tzinfo | None = None
    """The zone of its times, which only an assignment's policy can tell."""


@dataclass
class Upload:
    """What one person handed in at one time."""

    key: str
    """How the download names its author."""
    shown_as: str = ""
    files: list[Entry] = field(default_factory=list)
    """Under the names that the student gave them."""
    students: tuple[str, ...] = ()
    """Several only where they handed it in together."""
    problem: str = ""
    """Why a tutor must decide whose it is."""
    key_lasts: bool = False
    """Whether `key` means the same person in every later download."""
    submitted_at: datetime | None = None
    """Without a zone where the LMS gives none."""
    time_is_from_list: bool = False
    """Whether the time comes from a class list, which may be older than the download."""
    late: bool = False
    return_address: str = ""
    """The name in the download to which feedback is addressed."""
    note: str = ""
    worksheet: int | None = None
    """The stored list that named a group's members."""

    def identify(self, candidates: Sequence[str], if_nobody: str) -> None:
        """Settle on the one candidate, or record why that cannot be done."""
        if len(candidates) == 1:
            self.students = (candidates[0],)
        else:
            self.problem = f"could be {' or '.join(candidates)}" if candidates else if_nobody


@dataclass(frozen=True)
class Grade:
    """One row of an import file. `score` is scaled to the column; None means excused."""

    person: Person
    score: float | None
    comment: str | None = None


@dataclass(frozen=True)
class Feedback:
    """One student's feedback in two forms, since not every LMS can show a page."""

    html: str
    text: str


class Lms(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    imports_marks: ClassVar[bool] = False
    imports_excusals: ClassVar[bool] = False
    imports_comments: ClassVar[bool] = False
    refuses_excess: ClassVar[bool] = False
    """Whether it loses a mark that is above the column's points, as bonus can make one."""
    feedback_advice: ClassVar[str] = ""
    """Where a tutor uploads a zip of `feedback_file`s. Empty if the LMS takes none."""
    takes_handouts: ClassVar[bool] = False
    """Whether such a zip can reach those who have handed in nothing, by `handout_folder`."""

    @abstractmethod
    def exported(self, table: Table) -> bool:
        """Whether a table with this header comes from this LMS."""

    @abstractmethod
    def class_list(self, table: Table) -> ClassList: ...

    @abstractmethod
    def downloaded(self, name: str, lookup: StudentLookup) -> bool:
        """Whether a file's path has the form that this LMS's bulk download gives it."""

    @abstractmethod
    def uploads(self, entries: Sequence[Entry], lookup: StudentLookup) -> list[Upload]:
        """Group the entries that passed `downloaded`, and say whose they are."""

    def has_its_shape(self, table: Table) -> bool:
        """Whether the cells show that a table with translated titles comes from this LMS."""
        return False

    def timing(self, person: Person) -> Timing:
        return Timing()

    def is_own_address(self, address: str, person: Person) -> bool:
        """Whether a return address is that of this row of an assignment's list."""
        return False

    def group_of(self, person: Person) -> str:
        """The group that hands in for someone on an assignment's list, if any."""
        return ""

    def is_group_address(self, address: str, group: str) -> bool:
        """Whether files sent to a return address reach all of the LMS's group of this name."""
        return False

    def is_side_file(self, name: str) -> bool:
        """Whether a path is the download's own index, and nobody's work."""
        return False

    def is_older(self, address: str, other: str) -> bool:
        """Whether two return addresses show that the first upload came first. For an LMS that
        gives no times."""
        return False

    def new_column(self, title: str, points: float) -> GradeColumn:
        return GradeColumn(title, title, points)

    def import_file(
        self, listing: ClassList, column: GradeColumn, grades: Sequence[Grade]
    ) -> bytes:
        """The identity columns and one grade column."""
        raise GraderError(f"{self.title} imports no file of marks. Use --lms csv.")

    def import_advice(self, listing: ClassList) -> str:
        """Where the import file goes, and the trap to avoid there."""
        return ""

    def feedback_file(self, address: str, feedback: Feedback) -> tuple[str, bytes]:
        """The member of a feedback zip that reaches the author of an upload."""
        raise GraderError(f"{self.title} takes no zip of feedback.")

    def handout_folder(self, person: Person) -> str:
        """The folder of a feedback zip whose files reach someone on the assignment's list."""
        raise GraderError(f"{self.title} takes no zip of handouts.")


def full_name(table: Table, row: Row) -> str:
    """From one column, or from a given and a family name."""
    first = table.find("First name", "Given name", "Given names", "Forename", "First")
    last = table.find("Last name", "Surname", "Family name", "Last")
    if first is not None and last is not None:
        return one_line(f"{row[first]} {row[last]}")
    whole = table.find("Full name", "Student name", "Display name", "Name")
    if last is not None and table.has("Name") and row[last] not in row[whole]:
        return one_line(f"{row[whole]} {row[last]}")
    return one_line(row[whole] or row[first] or row[last])


def one_line(text: str) -> str:
    return " ".join(text.split())


def identifier(table: Table, row: Row, column: int | None) -> str:
    """An id, with the damage that spreadsheets do to long numbers undone or refused."""
    text = row[column]
    if protected := re.fullmatch(r'="(.*)"|\'(\d+)', text):
        return protected[1] or protected[2] or ""
    if re.fullmatch(r"\d([.,]\d+[eE]\+?|[eE]\+)\d+", text):
        raise table.error(
            row,
            f"a spreadsheet has rounded the id to {text}. Use the file as it was exported, or "
            "format that column as text and enter the ids again.",
        )
    if re.fullmatch(r"\d+([.,]00?)?", text):
        return re.split("[.,]", unicodedata.normalize("NFKC", text))[0]
    return text


def says_no(text: str) -> bool:
    """Whether an LMS's cell of yes or no, in the language of its user, is no."""
    return bool(
        re.fullmatch(r"n\w{1,3}|ei|hayır|нет|ні|όχι|否|いいえ|아니[오요]|لا|לא", text.lower())
    )


def points_in(text: str) -> float | None:
    """The positive number in an LMS's own cell, which may group its thousands."""
    text = re.sub(r"[.,' ](?=\d{3}[.,]\d)", "", text)
    try:
        return points if (points := parse_number(text)) > 0 else None
    except ValueError:
        return None


def match_cell(text: str, lms: str) -> Verbatim:
    """A cell that the LMS matches on, so that it cannot be escaped for spreadsheets."""
    if re.match(r"\s*[=+\-@]", text) and not re.fullmatch(r"[+\-@][\w.@+-]*", text):
        raise GraderError(
            f"{lms} identifies a student as {text!r}, which a spreadsheet would run as a formula. "
            f"Correct it in {lms} and export the class again."
        )
    return Verbatim(text)
