"""Telling from its content which LMS a table or a download comes from."""

from collections.abc import Sequence
from dataclasses import replace

from grader.errors import GraderError
from grader.formats.archives import Entry
from grader.formats.tables import Table, search_table
from grader.lms.lookup import StudentLookup
from grader.lms.model import ClassList, Lms, Upload
from grader.lms.registry import SYSTEMS
from grader.lms.systems.plain import Plain, stray_uploads

MAX_WRAPPERS = 6
MIN_COLUMNS = 6
MAX_PATH_LENGTH = 1_000


def read_class_list(data: bytes, source: str, *, id_column: str | None = None) -> ClassList:
    lms, table = (None if id_column else _by_shape(data, source)) or _by_titles(
        data, source, id_column
    )
    found = lms.class_list(table)
    if not found.people:
        raise GraderError(f"{source} lists no students. Export or save it again.")
    return replace(found, notes=[*table.notes, *found.notes])


def _by_shape(data: bytes, source: str) -> tuple[Lms, Table] | None:
    """Before the titles, because a translated one such as "ID" can pass for another's."""
    try:
        table = search_table(data, source, lambda t: sum(map(bool, t.header)) >= MIN_COLUMNS, "")
        fitting = (lms for lms in SYSTEMS.values() if table.rows and lms.has_its_shape(table))
        return next(((lms, table) for lms in fitting), None)
    except GraderError:
        return None


def _by_titles(data: bytes, source: str, id_column: str | None) -> tuple[Lms, Table]:
    systems = [Plain(id_column)] if id_column else list(SYSTEMS.values())
    table = search_table(
        data,
        source,
        lambda table: any(lms.exported(table) for lms in systems),
        f"a column {id_column!r}"
        if id_column
        else "an id column (as in id,name,email), nor those of an LMS's export, in the LMS's order",
    )
    return next(lms for lms in systems if lms.exported(table)), table


def read_download(
    entries: Sequence[Entry], lookup: StudentLookup, container: str = ""
) -> tuple[Lms, list[Upload]]:
    """Every upload of a download, matched or not. `container` is the zip's or folder's name."""
    inside, outside = list(entries), list[Entry]()
    for _ in range(MAX_WRAPPERS):
        lms = _best_fit(inside, lookup)
        folders = {entry.name.split("/")[0] for entry in inside if "/" in entry.name}
        if lms:
            own = [entry for entry in inside if _fits(lms, entry, lookup)]
            names = {entry.name for entry in own}
            rest = [e for e in inside if e.name not in names and not lms.is_side_file(e.name)]
            return lms, lms.uploads(own, lookup) + stray_uploads(rest + outside, lookup)
        if len(folders) != 1:
            break
        outside += [entry for entry in inside if "/" not in entry.name]
        inside = [replace(e, name=e.name.split("/", 1)[1]) for e in inside if "/" in e.name]
    plain = SYSTEMS[Plain.name]
    if plain.downloaded(f"{container}/", lookup):  # one student's own zip or folder
        return plain, plain.uploads(
            [replace(entry, name=f"{container}/{entry.name}") for entry in entries], lookup
        )
    is_wrapped = len({entry.name.split("/")[0] for entry in inside}) > 1 and len(folders) > 1
    return plain, stray_uploads(inside + outside if is_wrapped else entries, lookup)


def _fits(lms: Lms, entry: Entry, lookup: StudentLookup) -> bool:
    """The length is bounded first, because the patterns' time grows with its square."""
    is_short = len(entry.name) <= MAX_PATH_LENGTH or lms.name == Plain.name
    return is_short and lms.downloaded(entry.name, lookup)


def _best_fit(entries: Sequence[Entry], lookup: StudentLookup) -> Lms | None:
    """By majority, because a student's own file name can imitate any form."""
    counts = {
        name: sum(_fits(lms, entry, lookup) for entry in entries) for name, lms in SYSTEMS.items()
    }
    best = max(counts, key=lambda name: (counts[name], name == Plain.name))
    return SYSTEMS[best] if counts[best] else None
