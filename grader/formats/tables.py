"""The one reader of users' tables, as people really save them, and the one safe writer."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from grader.errors import GraderError
from grader.formats.files import write_atomically
from grader.formats.text import decode
from grader.formats.workbooks import read_sheets, xlsx_bytes

MAX_BYTES = 50_000_000
MAX_ROWS = 200_000
MAX_ROWS_ABOVE_HEADER = 50

_SEPARATORS = ",;\t|"
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\ufeff]")
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_NOT_TABLES = {
    b"\xd0\xcf\x11\xe0": "an old-format or password-protected Excel file",
    b"%PDF": "a PDF",
    b"\x1f\x8b": "a compressed file",
    b"\x89PNG": "a picture",
}
_ENCODING: ContextVar[str | None] = ContextVar("encoding", default=None)

Cell = str | float | None
Names = str | Sequence[str]
"""A column's name, or its several spellings with the preferred one first."""


class Verbatim(str):
    """A cell that the writer must not alter, because a machine matches on it."""


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """A column name without the case, spacing and punctuation that people vary."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


@dataclass(frozen=True)
class Row:
    """`row[column]` is the cleaned text, and "" for the column None that `find` may give."""

    line: int
    raw: tuple[str, ...]

    def __getitem__(self, column: int | None) -> str:
        return clean(self.raw[column]) if column is not None and column < len(self.raw) else ""


@dataclass
class Table:
    source: str
    header: list[str]
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What was inferred or skipped, to be shown to the user."""

    def has(self, *names: str) -> bool:
        """Whether any one of these columns is present."""
        keys = {column_key(title) for title in self.header}
        return any(column_key(name) in keys for name in names)

    def find(self, *names: str) -> int | None:
        """The column called by the first of `names` that is present."""
        keys = [column_key(title) for title in self.header]
        for name in names:
            found = [index for index, key in enumerate(keys) if key == column_key(name)]
            if any(row[other] != row[found[0]] for other in found[1:] for row in self.rows):
                raise GraderError(
                    f"{self.source} has {len(found)} different columns called {name!r}. "
                    "Delete or rename all but one."
                )
            if found:
                return found[0]
        return None

    def require(self, *names: str) -> int:
        column = self.find(*names)
        if column is None:
            raise GraderError(
                f"{self.source} has no column {names[0]!r}. Its columns are: "
                f"{_listed(self.header)}."
            )
        return column

    def number(self, row: Row, column: int | None) -> float | None:
        """The cell as a finite number, with either decimal mark; None when it is empty."""
        if column is None or not row[column]:
            return None
        try:
            return parse_number(row[column])
        except ValueError as error:
            raise self.error(row, f"{self.header[column]} is {row[column]!r}, {error}") from None

    def error(self, row: Row, problem: str) -> GraderError:
        return GraderError(f"{self.source}, line {row.line}: {problem}")


def clean(text: str) -> str:
    text = _INVISIBLE.sub("", re.sub(r"\r\n?", "\n", text))
    text = unicodedata.normalize("NFC", re.sub("[\u00a0\u202f]", " ", text)).strip()
    # Undo the apostrophe with which this writer, and Moodle's, keep text from being a formula.
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def parse_number(text: str) -> float:
    """Raises ValueError with the end of a sentence that says what is wrong."""
    text = unicodedata.normalize("NFKC", text).replace("\u2212", "-").strip()
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        raise ValueError("where the comma may mark thousands or decimals. Write it without one.")
    if not _NUMBER.fullmatch(text) or not math.isfinite(value := float(text.replace(",", "."))):
        raise ValueError("which is not a number. Write one like 7.5.")
    return value


@contextmanager
def tables_in(encoding: str | None) -> Iterator[None]:
    """Inside, tables of text are read in this encoding, however deep the call that reads them."""
    token = _ENCODING.set(encoding)
    try:
        yield
    finally:
        _ENCODING.reset(token)


def read_table(path: Path, *columns: Names, encoding: str | None = None) -> Table:
    """Read a CSV, TSV or XLSX file whose header is the first row that has all of `columns`."""
    return parse_table(read_bytes(path), path.name, *columns, encoding=encoding)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise GraderError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def parse_table(data: bytes, source: str, *columns: Names, encoding: str | None = None) -> Table:
    """`read_table` for bytes; `source` names them in messages."""
    wanted = [[names] if isinstance(names, str) else list(names) for names in columns]
    return search_table(
        data,
        source,
        lambda table: all(table.has(*names) for names in wanted),
        f"the column{'s' * (len(wanted) != 1)} {', '.join(names[0] for names in wanted)}",
        encoding,
    )


def search_table(
    data: bytes,
    source: str,
    is_header: Callable[[Table], bool],
    expected: str,
    encoding: str | None = None,
) -> Table:
    """Find the table whose header passes `is_header`; `expected` describes such a header."""
    if len(data) > MAX_BYTES:
        raise GraderError(f"{source} is over {MAX_BYTES // 10**6} MB, the limit for a table.")
    for mark, kind in _NOT_TABLES.items():
        if data.startswith(mark):
            raise GraderError(f"{source} is {kind}. Save the table as .xlsx or .csv.")

    def accepts(cells: Sequence[str]) -> bool:
        header = [clean(cell) for cell in cells]
        return any(header) and is_header(Table(source, header))

    notes: list[str] = []
    if data.startswith(b"PK\x03\x04"):
        rows, seen = _workbook_rows(data, source, accepts)
    else:
        text, notes = _text_of(data, source, encoding or _ENCODING.get())
        rows, seen = _text_rows(text, source, accepts)
    if rows:
        return _assemble(source, rows, notes)
    if not seen:
        raise GraderError(f"{source} is empty. Export or save it again.")
    garbled = "" if seen.isascii() else ", or if they are garbled, name the file's --encoding"
    raise GraderError(
        f"{source} has no header row with {expected}. It begins: {seen[:200]!r}. "
        f"Add or rename the column titles{garbled}."
    )


def _text_of(data: bytes, source: str, encoding: str | None) -> tuple[str, list[str]]:
    if not encoding:
        text, doubt = decode(data)
        mend = 'name its encoding, as in --encoding cp1250, or save it as "CSV UTF-8"'
        return text, [f"{source} {doubt}, {mend}."] if doubt else []
    try:
        return data.decode(encoding).removeprefix("\ufeff"), []
    except LookupError:
        raise GraderError(f"There is no encoding called {encoding!r}. Try cp1252.") from None
    except UnicodeError:
        raise GraderError(
            f"{source} is not valid {encoding} text. Name another encoding."
        ) from None


def _workbook_rows(
    data: bytes, source: str, accepts: Callable[[Sequence[str]], bool]
) -> tuple[list[Row], str]:
    found: dict[str, list[Row]] = {}
    seen = ""
    for title, grid in read_sheets(data, source, MAX_ROWS).items():
        seen = seen or next((_listed(cells) for cells in grid if any(cells)), "")
        for start, cells in enumerate(grid[:MAX_ROWS_ABOVE_HEADER]):
            if accepts(cells):
                found[title] = [Row(n + 1, tuple(grid[n])) for n in range(start, len(grid))]
                break
    filled = [title for title, rows in found.items() if any(any(row.raw) for row in rows[1:])]
    if any(found[title] != found[filled[0]] for title in filled):
        raise GraderError(
            f"{source} has such a table on several sheets: {_listed(filled)}. "
            "Hide or delete all but one, or join them."
        )
    return next((found[title] for title in filled or found), []), seen


def _text_rows(
    text: str, source: str, accepts: Callable[[Sequence[str]], bool]
) -> tuple[list[Row], str]:
    lines = io.StringIO(text.replace("\x00", ""), newline=None).readlines()
    for start, line in enumerate(lines[:MAX_ROWS_ABOVE_HEADER]):
        if re.match(r'"?sep=|```', line, re.IGNORECASE):
            continue
        headers = {mark: _first_record(lines[start : start + 20], mark) for mark in _SEPARATORS}
        if fitting := [mark for mark, cells in headers.items() if accepts(cells)]:
            separator = max(fitting, key=lambda mark: len(headers[mark]))
            return _records(lines, start, separator, source), line
    return [], next((line.strip() for line in lines if line.strip()), "")


def _first_record(lines: list[str], separator: str) -> list[str]:
    try:
        return next(csv.reader(lines, delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def _records(lines: list[str], start: int, separator: str, source: str) -> list[Row]:
    padding = re.compile(rf'(?<=") +(?={re.escape(separator)}|$)')
    body = lines[start:]
    # Strict parsing, because a lenient one lets a stray quote swallow the students below it.
    for attempt in (body, (padding.sub("", line) for line in body)):
        reader = csv.reader(attempt, delimiter=separator, skipinitialspace=True, strict=True)
        rows, line = [], start + 1
        try:
            for cells in reader:
                rows.append(Row(line, tuple(cells)))
                line = start + reader.line_num + 1
            return rows
        except csv.Error as error:
            problem = "a cell is too long" if "limit" in str(error) else "a quote is not closed"
    raise GraderError(f"{source}, line {line}: {problem}. Mend that line, or export it again.")


def _assemble(source: str, rows: list[Row], notes: list[str]) -> Table:
    if len(rows) > MAX_ROWS:
        raise GraderError(f"{source} has over {MAX_ROWS:,} rows, the limit for a table.")
    table = Table(source, [" ".join(clean(cell).split()) for cell in rows[0].raw], [], notes)
    while not table.header[-1]:
        table.header.pop()
    width = len(table.header)
    for row in rows[1:]:
        cells = [clean(cell) for cell in row.raw]
        if not any(cells) or cells[0].startswith("```") or cells[:width] == table.header:
            continue
        if any(cells[max(width, len(rows[0].raw)) :]):
            raise table.error(
                row,
                f"this row has more cells than the header's {width}. Put quotes round a cell "
                "that contains the separator, or give the extra column a title.",
            )
        table.rows.append(row)
    if table.rows and _is_total(table.rows[-1]):
        notes.append(f"{source}, line {table.rows.pop().line}: skipped a row of totals.")
    return table


def _is_total(row: Row) -> bool:
    words = [text for cell in row.raw if (text := clean(cell)) and not _NUMBER.fullmatch(text)]
    first = next(text for cell in row.raw if (text := clean(cell)))
    return words == [first] and _TOTAL.fullmatch(first) is not None


def _listed(names: Iterable[str]) -> str:
    return ", ".join(name for name in names if name)


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write XLSX or CSV, by the path's extension. Strings stay text in a spreadsheet."""
    is_workbook = path.suffix.lower() == ".xlsx"
    write_atomically(path, xlsx_bytes(header, rows) if is_workbook else csv_bytes(header, rows))


def csv_bytes(
    header: Sequence[str],
    rows: Iterable[Sequence[Cell]],
    *,
    bom: bool = True,
    quote_all: bool = False,
) -> bytes:
    """UTF-8 CSV. Excel needs the byte-order mark to show accents. Pass numbers as numbers."""
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows([_written(cell) for cell in row] for row in [header, *rows])
    return output.getvalue().encode("utf-8-sig" if bom else "utf-8", "replace")


def _written(cell: Cell) -> str:
    if cell is None:
        return ""
    if isinstance(cell, Verbatim):
        return cell
    if isinstance(cell, str):
        text = _INVISIBLE.sub("", cell)
        return f"'{text}" if _FORMULA.match(text) else text
    return number_text(cell)


def number_text(value: float) -> str:
    """Without float noise or an exponent, and with a decimal point in every locale."""
    return f"{round(value, 6) + 0.0:.6f}".rstrip("0").rstrip(".")
