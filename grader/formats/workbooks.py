"""Excel workbooks as grids of text, and back."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import islice
from typing import Any

from grader.errors import GraderError

MAX_UNPACKED_BYTES = 200_000_000
MAX_COLUMNS = 2_000
_MAX_CELL = 32_767  # Excel's own limit
_ILLEGAL_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Grid = list[list[str]]


def read_sheets(data: bytes, source: str, max_rows: int) -> dict[str, Grid]:
    """The visible sheets by title, each cell as the text that Excel shows for it."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise GraderError(
                    f"{source} is a zip archive or an OpenDocument file, not a table that can be "
                    "read. Save the table as .xlsx or .csv."
                )
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise GraderError(
                    f"{source} unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB. "
                    "Save just the sheet that is needed as CSV."
                )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions that hold no data
            return _grids(data, max_rows)
    except GraderError:
        raise
    except Exception as error:  # openpyxl lets any error of its parsers through
        raise GraderError(
            f"{source} is a damaged workbook ({error}). Open it and save it again."
        ) from error


def _grids(data: bytes, max_rows: int) -> dict[str, Grid]:
    from openpyxl import load_workbook

    values = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    formulas = load_workbook(io.BytesIO(data), read_only=True)
    grids = {}
    for sheet in values.worksheets:
        if sheet.sheet_state != "visible":
            continue
        typed = formulas[sheet.title]
        # Some writers record a wrong size, which would cut rows off silently.
        sheet.reset_dimensions()
        typed.reset_dimensions()
        grids[sheet.title] = [
            [_shown(*pair) for pair in islice(zip(*rows, strict=True), MAX_COLUMNS)]
            for rows in islice(zip(sheet.rows, typed.rows, strict=True), max_rows + 1)
        ]
    return grids


def _shown(cell: Any, typed: Any) -> str:
    value = cell.value
    if value is None:
        # A formula that was never calculated must not pass for an empty cell.
        return str(typed.value) if typed.data_type == "f" and cell.data_type == "n" else ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        if "h" not in cell.number_format.lower() and value.time() == datetime.min.time():
            return value.date().isoformat()
        return value.isoformat(" ", "seconds")
    if isinstance(value, int | float):
        if "%" in cell.number_format:
            return f"{value * 100:.12g}%"
        if abs(value) < 1e15 and value == int(value):
            width = len(cell.number_format) if set(cell.number_format) == {"0"} else 0
            return str(int(value)).zfill(width)
        return f"{value:.15g}"
    return str(value)


def xlsx_bytes(
    header: Sequence[str], rows: Iterable[Sequence[str | float | None]], title: str = "Sheet1"
) -> bytes:
    """A workbook in which every string is text, even one that looks like a formula or number."""
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    workbook = Workbook()
    sheet = workbook.active
    sheet.title = re.sub(r"[\[\]:*?/\\']", " ", title)[:31]
    widths: dict[int, int] = {}
    for line, row in enumerate([header, *rows], start=1):
        for column, value in enumerate(row, start=1):
            if value is None or value == "":
                continue
            cell = sheet.cell(line, column)
            if isinstance(value, str):
                cell.value = _ILLEGAL_IN_XML.sub("", value)[:_MAX_CELL]
                cell.data_type, cell.number_format = "s", "@"
                cell.quotePrefix = value.startswith(("=", "+", "-", "@"))
            else:
                cell.value = value
            widths[column] = max(widths.get(column, 0), len(str(value)))
    for cell in sheet[1]:
        cell.font = Font(bold=True)
    for column, width in widths.items():
        sheet.column_dimensions[get_column_letter(column)].width = min(max(width + 2, 8), 50)
    sheet.freeze_panes = "A2"
    output = io.BytesIO()
    workbook.save(output)
    return output.getvalue()
