"""The tables of an answer as rows of text, for a page to draw, with the cells that differ."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from grader.checks.answers.compare.databases import Rows
from grader.checks.answers.compare.reading import is_frame
from grader.checks.answers.compare.rules import Rules
from grader.checks.answers.compare.showing import show, show_call, show_outcome
from grader.checks.answers.compare.values import has_labels
from grader.checks.probes.observation import Outcome
from grader.checks.probes.spec import Call
from grader.checks.questions.answer_type import Case, Verdict

MOST_ROWS = MOST_COLUMNS = 12
_CELL_WIDTH = 40

Cells = set[tuple[int, int]]
Teller = Callable[[Any, list[Any]], str]


def with_tables(verdict: Verdict, got: Any, want: Any, rules: Rules, case: Case) -> Verdict:
    """`verdict` on the value `got`, with `detail["tables"]` if either value holds a table."""

    def told(value: Any, tables: list[Any]) -> str:
        return show(_framed(value), tables=tables)

    return _described(verdict, case, told, (got, want), (got, want), rules)


def with_call_tables(
    verdict: Verdict, call: Call, got: Outcome, want: Outcome, rules: Rules, case: Case
) -> Verdict:
    """The same for a call. Use it before `about_call`, while `verdict` tells only of effects."""

    def told(side: tuple[str, Outcome], tables: list[Any]) -> str:
        called = show_call(case.probe.subjects[0], call, tables)
        outcome = replace(side[1], value=_framed(side[1].value))
        return f"{called} {side[0] or show_outcome(outcome, tables)}"

    sides = (verdict.answer, got), (verdict.expected, want)
    values = (None, None) if verdict.answer or verdict.expected else (got.value, want.value)
    return _described(verdict, case, told, sides, values, rules)


def with_query_tables(
    verdict: Verdict, got: tuple[str, Rows], want: tuple[str, Rows], rules: Rules, case: Case
) -> Verdict:
    """The same for a query's text and rows, whose columns are known by their place."""
    import pandas as pd

    def told(side: tuple[str, Rows], tables: list[Any]) -> str:
        table = pd.DataFrame(side[1].rows, columns=side[1].columns, dtype=object)
        return f"{side[0]}\n-- gives {show(table, tables=tables)}"

    unnamed = [pd.DataFrame(side[1].rows, dtype=object) for side in (got, want)]
    return _described(verdict, case, told, (got, want), unnamed, rules)


def _described(
    verdict: Verdict,
    case: Case,
    told: Teller,
    sides: Sequence[Any],
    values: Sequence[Any],
    rules: Rules,
) -> Verdict:
    """`values` are compared cell by cell if both are tables. Each is the last that `told` lists."""
    if case.is_mistake or case.credit_only:
        return verdict
    mine: list[Any] = []
    right: list[Any] = []
    answer, expected = told(sides[0], mine), told(sides[1], right)
    if not (mine or right):
        return verdict
    # Which rows differ says something of the expected value, so `before` shows the first ones.
    tables: dict[str, Any] = {"answer": answer, "before": [_grid(t, set()) for t in mine]}
    if verdict.status != "correct":
        marks: tuple[Cells, Cells] = set(), set()
        if mine and right and all(is_frame(v) or has_labels(v) for v in values):
            from grader.checks.answers.compare.tables import differing_cells

            in_order = not (rules.any_order or has_labels(values[1]))
            marks = differing_cells(
                _framed(values[0]), _framed(values[1]), rules, in_order, MOST_ROWS
            )
        tables["expected"] = expected
        for side, found, cells in zip(("own", "right"), (mine, right), marks, strict=True):
            tables[side] = [
                _grid(table, cells if number == len(found) else set())
                for number, table in enumerate(found, 1)
            ]
        if tables["own"] == tables["before"]:
            del tables["own"]
    return replace(verdict, detail={**verdict.detail, "tables": tables})


def _framed(value: Any) -> Any:
    """A Series with labels reads best as a table."""
    return value.to_frame("value") if has_labels(value) else value


def _grid(table: Any, cells: Cells) -> dict[str, Any]:
    """Rows are counted from 0 and columns as in `shown_columns`. Those with `cells` come first."""
    from grader.checks.answers.compare.tables import shown_columns

    columns = shown_columns(table)
    rows = _chosen((row for row, _ in cells), len(table), MOST_ROWS)
    places = _chosen((place for _, place in cells), len(columns), MOST_COLUMNS)
    texts = [[_cell(each) for each in columns[at][1].take(rows).tolist()] for at in places]
    return {
        "size": [len(table), len(columns)],
        "columns": [_cell(columns[at][0]) for at in places],
        "rows": [[row + 1, *(each[i] for each in texts)] for i, row in enumerate(rows)],
        "differ": [
            [i, j]
            for i, row in enumerate(rows)
            for j, at in enumerate(places)
            if (row, at) in cells
        ],
    }


def _chosen(wanted: Iterable[int], count: int, most: int) -> Sequence[int]:
    first = dict.fromkeys([*sorted(set(wanted)), *range(min(count, most))])
    return sorted(list(first)[:most])


def _cell(value: Any) -> str:
    text = value[: _CELL_WIDTH + 1] if isinstance(value, str) else show(value, _CELL_WIDTH)
    text = text if len(text) <= _CELL_WIDTH else text[: _CELL_WIDTH - 3] + "..."
    return text.encode(errors="replace").decode()
