"""Finding the columns of Moodle's tables. Their titles are translated, and their order is not."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from grader.formats.tables import Table
from grader.lms.model import points_in

SUBMITTED, GRADED, COMMENTS = (
    "Last modified (submission)",
    "Last modified (grade)",
    "Feedback comments",
)
CHANGEABLE = "Grade can be changed"
ITEM = re.compile(r"(?:[^:：]+[:：] ?)?(?P<title>.+?)\s*[(（](?P<shown>[^()（）]+)[)）]")

Columns = dict[str, int | None]
"""By English title."""


@dataclass(frozen=True)
class _Cells:
    table: Table

    def of(self, column: int) -> list[str]:
        return [row[column] for row in self.table.rows]

    def are_times(self, column: int, *, blank: str = "-") -> bool:
        return all(cell == blank or looks_like_time(cell) for cell in self.of(column))

    def are_maxima(self, column: int) -> bool:
        """One number, or the lines of one scale."""
        first, *others = set(self.of(column))
        return not others and bool(points_in(first) or "\n" in first)

    def emails(self, among: Sequence[int]) -> int | None:
        """The last such column, because usernames come earlier and may be emails too."""
        found = (n for n in reversed(among) if 2 * sum("@" in c for c in self.of(n)) > len(self))
        return next(found, None)

    def __len__(self) -> int:
        return len(self.table.rows)


def looks_like_time(text: str) -> bool:
    return bool(re.search(r"\d{4}", text) and re.search(r"\d[:.h]\d\d", text))


def is_english_worksheet(table: Table) -> bool:
    return table.has("Identifier") and table.has(GRADED, CHANGEABLE, "Maximum grade")


def worksheet_columns(table: Table) -> Columns | None:
    """None if the table is no grading worksheet."""
    if not is_english_worksheet(table):
        return _worksheet_by_order(table) if table.rows else None
    titles = ("Identifier", "Status", "Due date", "Grade", "Maximum grade", CHANGEABLE, SUBMITTED)
    return {title: table.find(title) for title in (*titles, GRADED, COMMENTS)} | english(table)


def english(table: Table) -> Columns:
    found = {title: table.find(title) for title in ("ID number", "Username", "Suspended")}
    email, group = table.find("Email address", "Email"), table.find("Group", "Groups")
    return found | {"Email address": email, "Group": group}


def _worksheet_by_order(table: Table) -> Columns | None:
    """Identifier, [name, identity...], status, [three dates], [group], [marker], grade, maximum,
    [workflow], can be changed, submitted, [online text], graded, [comments]."""
    cells, width = _Cells(table), len(table.header)
    prefixes = {re.sub(r"\d+$", "#", cell) for cell in cells.of(0)}
    if len(prefixes) != 1 or not re.fullmatch(r"\D+#", prefixes.pop()):
        return None
    times = [n for n in range(5, width) if cells.are_times(n)]
    places = ((m, n) for n in times[:-1] for m in (n - 2, n - 3) if m > 2 and cells.are_maxima(m))
    if not (place := next(places, None)):
        return None
    maximum, submitted = place
    graded = times[times.index(submitted) + 1]
    email = cells.emails(range(2, maximum - 2))
    status = _status(cells, range((email or 0) + 1, maximum - 1), submitted)
    if status is None:
        return None
    settings = range(status + 1, maximum - 1)
    dates = [n for n in settings if cells.are_times(n, blank="")]
    # A marker is listed only with a workflow, and a group's cell is never empty.
    group = next((n for n in settings if n not in dates and all(cells.of(n))), None)
    return {
        "Identifier": 0,
        "Full name": 1 if status > 1 else None,
        **_identity(cells, range(2, email or status), email),
        "Status": status,
        "Due date": dates[1] if len(dates) >= 3 else None,
        "Group": group,
        "Grade": maximum - 1,
        "Maximum grade": maximum,
        CHANGEABLE: submitted - 1,
        SUBMITTED: submitted,
        GRADED: graded,
        COMMENTS: graded + 1 if graded + 1 < width else None,
    }


def _status(cells: _Cells, among: Sequence[int], submitted: int) -> int | None:
    """Its first words tell those who handed in from the others. A department's need not."""
    fitting = []
    for column in among:
        states: dict[str, set[bool]] = {}
        for cell, time in zip(cells.of(column), cells.of(submitted), strict=True):
            states.setdefault(cell.split(" - ")[0], set()).add(time == "-")
        is_words = all(re.search(r"[^\W\d]", s) and not looks_like_time(s) for s in states)
        tells_apart = all(len(kinds) == 1 for kinds in states.values())
        if is_words and len(states) <= 4 and (tells_apart or _is_titled_status(cells, column)):
            fitting.append(column)

    def evidence(column: int) -> tuple[bool, bool, bool]:
        has_pieces = any(" - " in cell for cell in cells.of(column))
        is_name = column == 1 and len(set(cells.of(column))) == len(cells)
        return _is_titled_status(cells, column), has_pieces, not is_name

    return max(fitting, key=evidence, default=None)


def _is_titled_status(cells: _Cells, column: int) -> bool:
    return bool(
        re.match("stat|stav|estad|estat|état|стат|状|ステ", cells.table.header[column].lower())
    )


def _identity(cells: _Cells, before_email: Sequence[int], email: int | None) -> Columns:
    """The username comes before the ID number, and a site may show either, both or neither."""

    def is_number(column: int) -> bool:
        is_titled = re.search(r"\bid\b|n[uú]m[eém]", cells.table.header[column].lower())
        return bool(is_titled) or all(cell.isdigit() for cell in cells.of(column) if cell)

    def is_personal(column: int) -> bool:
        filled = [cell for cell in cells.of(column) if cell]
        return len(set(filled)) == len(filled) and not any(" " in cell for cell in filled)

    personal = [n for n in before_email if is_personal(n)][:2]
    filled = [n for n in personal if any(cells.of(n))]
    number = next((n for n in reversed(filled) if is_number(n)), None)
    username = next((n for n in filled if n != number and all(cells.of(n))), None)
    return {"ID number": number, "Username": username, "Email address": email}


def gradebook_by_order(table: Table) -> Columns | None:
    """Two names, identity..., grade items..., and the time of the download in Unix seconds."""
    cells, width = _Cells(table), len(table.header)
    stamps = set(cells.of(width - 1))
    if len(stamps) != 1 or not re.fullmatch(r"\d{10}", stamps.pop()):
        return None
    first = next((n for n in range(3, width - 1) if ITEM.fullmatch(table.header[n])), None)
    if first is None:
        return None
    email = cells.emails(range(2, first))
    identity = _identity(cells, range(2, email or first), email)
    return {"First name": 0, "Last name": 1, "First item": first, **identity}
