"""Comparing an untrusted table with the solution's DataFrame, a column at a time."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from grader.checks.answers.compare.pairing import TooHard, can_pair
from grader.checks.answers.compare.reading import as_float, as_items, as_number, folded, hashable
from grader.checks.answers.compare.rules import UNDECIDED, Difference, Rules
from grader.checks.answers.compare.showing import show
from grader.checks.answers.compare.tolerance import Tolerance
from grader.checks.answers.compare.values import misshapen
from grader.errors import AuthorError

_MAX_CELLS_SEARCHED = 200_000_000
_MAX_ROWS_PAIRED = 100
_NUMERIC = ("boolean", "integer", "floating")
_WRONG_ROWS = Difference("does not hold the right rows")

Column = tuple[Any, Any, Tolerance | None]
"""The given and the expected values: floats with their tolerance, or else integer codes."""


def table_difference(got: Any, want: pd.DataFrame, rules: Rules) -> Difference | None:
    if not want.columns.is_unique:
        raise AuthorError("The solution's DataFrame has two columns of one name; rename one.")
    table = as_table(got)
    if table is None:
        return misshapen(got, "a DataFrame")
    if rules.index and table.index.nlevels != want.index.nlevels:
        return Difference("does not have the right index")
    mine, right = _columns(table), _columns(want)
    if not rules.index and mine.keys() != right.keys():
        # Group keys may sit in the index on one side and in columns on the other.
        mine, right = (_named_levels(each) | _columns(each) for each in (table, want))
    if mine.keys() != right.keys() or len(_columns(table)) != table.shape[1]:
        return Difference("does not have the columns asked for")
    if not rules.any_column_order and list(mine) != list(right):
        return Difference("has the right columns, in another order than the one asked for")
    if len(table) != len(want):
        return Difference(f"has {len(table):,} rows, which is not the right number")
    pairs = {f"the column {show(key, 40)}": (mine[key], right[key]) for key in right}
    for label, (given, expected) in pairs.items():
        if not rules.any_dtype and len(want) and _family(given) != _family(expected):
            return Difference(f"has the dtype {given.dtype} in {label}, not the one asked for")
    for level in range(want.index.nlevels if rules.index else 0):
        label = f"level {level} of the index" if level else "the index"
        pairs[label] = table.index.get_level_values(level), want.index.get_level_values(level)
    columns = {label: _comparable(*pair, rules) for label, pair in pairs.items()}
    return _rows(columns, len(want), rules.any_order)


def as_table(value: Any) -> pd.DataFrame | None:
    """A DataFrame, or one from a named Series, a dictionary of columns or a list of records."""
    if isinstance(value, pd.DataFrame):
        return value
    if isinstance(value, pd.Series):
        named = value.name is not None and isinstance(value.name, str | int)
        return value.to_frame() if named else None
    if isinstance(value, list) and value and all(isinstance(row, Mapping) for row in value):
        if any(row.keys() != value[0].keys() for row in value):
            return None
        value = {key: [row[key] for row in value] for key in value[0]}
    if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
        return None
    columns: dict[str, Any] = {key: as_items(column) for key, column in value.items()}
    if None in columns.values() or len(set(map(len, columns.values()))) != 1:
        return None
    try:
        cells = {key: np.fromiter(each, dtype="O") for key, each in columns.items()}
        return pd.DataFrame(cells).infer_objects()
    except (TypeError, ValueError, ArithmeticError):
        return None


def shown_columns(table: pd.DataFrame) -> list[tuple[Any, Any]]:
    """Each column with its label, after those levels of the index that are not row numbers."""
    levels = map(table.index.get_level_values, range(table.index.nlevels))
    kept = [level for level in levels if level.name is not None or level.dtype.kind != "i"]
    return [*(("" if each.name is None else each.name, each) for each in kept), *table.items()]


def differing_cells(
    got: pd.DataFrame, want: pd.DataFrame, rules: Rules, in_order: bool, most: int
) -> tuple[set[tuple[int, int]], set[tuple[int, int]]]:
    """For each table, the places in `shown_columns` that differ, in the first `most` such rows.

    Where rows may move, or some are missing, each is set against the one that is most like it.
    """
    mine, right = (
        {hashable(label): (at, column) for at, (label, column) in enumerate(shown_columns(table))}
        for table in (got, want)
    )
    shared = [key for key in right if key in mine and (key != "" or rules.index or not in_order)]
    columns = [_comparable(mine[key][1], right[key][1], rules) for key in shared]
    if in_order and len(got) == len(want):
        agree = np.array([_agree(*column) for column in columns], ndmin=2, dtype=bool)
        rows = np.flatnonzero(~agree.all(axis=0))[:most].tolist()
        unlike = [{row: agree[:, row] for row in rows}] * 2
    else:
        unlike = _unpaired(columns, most) if columns else [{}, {}]
    found = []
    for table, own, other, differing in zip(
        (got, want), (mine, right), (right, mine), unlike, strict=True
    ):
        cells = {
            (row, own[key][0])
            for row, same in differing.items()
            for key, agrees in zip(shared, same, strict=True)
            if not agrees
        }
        extra = [at for key, (at, _) in own.items() if key not in other and key != ""]
        shown = [*differing, *range(min(len(table), most))][:most]
        found.append(cells | {(row, at) for at in extra for row in shown})
    return found[0], found[1]


def _unpaired(columns: list[Column], most: int) -> list[dict[int, Any]]:
    """For each side, the rows that the other lacks, and in which columns the nearest agrees."""
    keys = []
    for side in (0, 1):
        # Text is a cheap key that is mostly right; `_agree` has the last word below.
        texts = ([f"{cell:.9g}" for cell in column[side].tolist()] for column in columns)  # type: ignore[union-attr]
        keys.append(list(zip(*texts, strict=True)))
    left = []
    for own, other in (keys, keys[::-1]):
        spare, rows = Counter(other), []
        for row, key in enumerate(own):
            spare[key] -= 1
            if spare[key] < 0:
                rows.append(row)
        left.append(rows)
    mine: dict[int, Any] = {}
    right: dict[int, Any] = {}
    free, none = np.array(left[1], dtype=int), np.zeros(len(columns), dtype=bool)
    for row in left[0][:_MAX_ROWS_PAIRED]:
        mine[row] = none
        if not len(free):
            continue
        agree = np.array([_agree(np.repeat(g[row], len(free)), w[free], t) for g, w, t in columns])
        best = int(agree.sum(axis=0).argmax())
        if 2 * agree[:, best].sum() >= len(columns):
            mine[row] = right[int(free[best])] = agree[:, best]
            free = np.delete(free, best)
    if len(left[0]) <= _MAX_ROWS_PAIRED:
        right |= dict.fromkeys(free.tolist(), none)
    return [
        {row: rows[row] for row in sorted(row for row in rows if not rows[row].all())[:most]}
        for rows in (mine, right)
    ]


def _columns(table: pd.DataFrame) -> dict[Any, Any]:
    return {hashable(label): column for label, column in table.items()}


def _named_levels(table: pd.DataFrame) -> dict[Any, Any]:
    named = [(at, name) for at, name in enumerate(table.index.names) if name is not None]
    return {hashable(name): table.index.get_level_values(at) for at, name in named}


def _family(column: Any) -> str:
    """The dtype without its width or its backend, which differ between machines."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "category"
    kinds = {"b": "boolean", "i": "integer", "u": "integer", "f": "floating", "M": "datetime"}
    return kinds.get(column.dtype.kind, "object")


def _comparable(got: Any, want: Any, rules: Rules) -> Column:
    family = _family(want)
    if family in ("object", "category"):
        inferred = pd.api.types.infer_dtype(want.to_numpy(dtype=object), skipna=True)
        family = "floating" if inferred in ("floating", "mixed-integer-float") else inferred
    if family in _NUMERIC and (numbers := _floats(got)) is not None:
        right = _floats(want)
        if family == "floating" or not rules.tolerance.exact_for_integers:
            return numbers, right, rules.tolerance
        if not (np.abs(right) > 2**53).any():  # Beyond that, a float would blur two integers.
            whole = np.round(numbers)
            numbers = np.where(Tolerance().each_close(numbers, whole), whole, numbers)
            both = pd.factorize(np.concatenate([numbers, right]))[0]
            return both[: len(numbers)], both[len(numbers) :], None
    codes: dict[Any, int] = {}
    as_text = family == "string" and rules.any_dtype

    def code(cell: Any) -> int:
        if as_text and type(cell) is int:
            cell = show(cell)
        if isinstance(cell, str):
            cell = folded(cell) if rules.ignore_case else cell
        elif cell is pd.NA or cell is pd.NaT or (isinstance(cell, float) and cell != cell):
            cell = None
        else:
            cell = hashable(cell)
        return codes.setdefault(cell, len(codes))

    mine, right = (np.fromiter(map(code, each.tolist()), dtype=int) for each in (got, want))
    return mine, right, None


def _floats(column: Any) -> Any:
    if _family(column) in _NUMERIC:
        return column.to_numpy(dtype=float, na_value=np.nan)
    numbers = []
    for cell in column.tolist():
        try:
            number = float(cell) if isinstance(cell, str | bool) else as_number(cell)
        except ValueError:
            return None
        if number is None and cell is not None and cell is not pd.NA:
            return None
        numbers.append(np.nan if number is None else as_float(number))
    return np.array(numbers, dtype=float)


def _agree(got: Any, want: Any, tolerance: Tolerance | None) -> Any:
    return got == want if tolerance is None else tolerance.each_close(got, want)


def _rows(columns: Mapping[str, Column], count: int, any_order: bool) -> Difference | None:
    wrong = [label for label, column in columns.items() if not _agree(*column).all()]
    if not wrong:
        return None
    for label, (got, want, tolerance) in columns.items():
        if label in wrong and not _agree(np.sort(got), np.sort(want), tolerance).all():
            return Difference(f"does not have the right values in {label}")
    try:
        if not _same_rows(list(columns.values()), count):
            return _WRONG_ROWS
    except TooHard:
        return UNDECIDED if any_order else _WRONG_ROWS
    return None if any_order else Difference("has the right rows, in another order than asked for")


def _same_rows(columns: list[Column], count: int) -> bool:
    columns.sort(key=lambda column: column[2] is None)  # lexsort's last key is its first.
    mine = np.lexsort([got for got, _, _ in columns])
    right = np.lexsort([want for _, want, _ in columns])
    columns = [(got[mine], want[right], tolerance) for got, want, tolerance in columns]
    if not all(_agree(*column).all() for column in columns if column[2] is None):
        return False

    def partners(row: int) -> Any:
        suits = [_agree(got, want[row : row + 1], near) for got, want, near in columns]
        return np.flatnonzero(np.all(suits, axis=0)).tolist()

    paired = np.all([_agree(*column) for column in columns], axis=0)
    budget = max(4, _MAX_CELLS_SEARCHED // (count * len(columns)))
    return can_pair(count, np.flatnonzero(~paired).tolist(), partners, budget)
