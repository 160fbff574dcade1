"""An SQL query, as text. It is run here, away from the student's code, and judged by its rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from grader.checks.answers.compare.compared import unfit
from grader.checks.answers.compare.databases import Refused, Rows, TooMuch, run_query
from grader.checks.answers.compare.rules import Difference, Rules
from grader.checks.answers.compare.showing import show
from grader.checks.answers.compare.shown_tables import with_query_tables
from grader.checks.answers.compare.tolerance import DEFAULT, Tolerance
from grader.checks.answers.compare.values import difference, misshapen
from grader.checks.probes.observation import Observation
from grader.checks.questions.answer_type import AnswerType, Case, Form, Verdict
from grader.checks.questions.example import Example
from grader.checks.questions.model import Part, PartOptions
from grader.checks.questions.variant import Variant
from grader.errors import AuthorError

_SHOWN = 1000
_ONLY_OWN = Difference(
    "gives the right rows on your tables, but not on others with the same columns. Make it "
    "answer the question whatever the tables hold"
)


@dataclass(frozen=True)
class Query(AnswerType):
    name: str
    tables: Callable[[Variant], Any]
    hidden: Callable[[Variant], Any] | None
    ordered_by: tuple[str, ...]
    column_names: bool
    tolerance: Tolerance

    def form(self, variant: Variant) -> Form:
        return Form("an SQL query, as text", "isinstance(x, str) and 'select' in x.lower()")

    def verdict(self, seen: Observation, case: Case) -> Verdict:
        tables = self.tables(case.variant)
        want = self._authors(case.expected.value, tables, case)
        expected = _shown(case.expected.value, want)
        if not isinstance(seen.value, str):
            told = misshapen(seen.value, "the text of a query").sentence
            return Verdict("unreadable", 0.0, told, show(seen.value), expected)
        try:
            got = run_query(seen.value, tables)
        except Refused as refusal:
            told = f"It {str(refusal).rstrip('.')}."
            status: Any = "wrong" if isinstance(refusal, TooMuch) else "unreadable"
            return Verdict(status, 0.0, told, _shown(seen.value), expected)
        order = self._order(want, case, tables)
        found = self._difference(got, want, order) or self._on_hidden(seen.value, order, case)
        if found:
            verdict = Verdict(found.status, 0.0, found.sentence, _shown(seen.value, got), expected)
            sides = (_shown(seen.value), got), (_shown(case.expected.value), want)
            return with_query_tables(verdict, *sides, Rules(self.tolerance, any_order=True), case)
        return Verdict("correct", 1.0, "", _shown(seen.value, got), expected)

    def _authors(self, sql: Any, tables: Any, case: Case) -> Rows:
        if not isinstance(sql, str):
            raise unfit(case, "the text of a query", sql)
        try:
            return run_query(sql, tables)
        except Refused as refusal:
            giver = "a Mistake" if case.is_mistake else "the solution"
            raise AuthorError(f"{self.name}: the query of {giver} {refusal}.") from None

    def _order(self, want: Rows, case: Case, tables: Any) -> list[int]:
        """The places of the columns whose order counts, which the solution names."""
        if self.ordered_by and case.is_mistake and case.solution:
            want = self._authors(case.solution.value, tables, case)
        if unknown := set(self.ordered_by) - set(want.columns):
            raise AuthorError(
                f"{self.name}: ordered_by has {min(unknown)!r}, and the solution's columns are "
                f"{', '.join(want.columns)}. Name that column with AS."
            )
        return [want.columns.index(name) for name in self.ordered_by]

    def _on_hidden(self, sql: str, order: list[int], case: Case) -> Difference | None:
        if self.hidden is None:
            return None
        tables = self.hidden(case.variant)
        want = self._authors(case.expected.value, tables, case)
        try:
            found = self._difference(run_query(sql, tables), want, order)
        except Refused:  # Its message may quote the hidden tables.
            return _ONLY_OWN
        return _ONLY_OWN if found and found.status != "needs-review" else found

    def _difference(self, got: Rows, want: Rows, order: list[int]) -> Difference | None:
        if want.reads_a_table and not got.reads_a_table:
            return Difference("reads no table. The query must work its answer out")
        if len(got.columns) != len(want.columns):
            return Difference("does not give the number of columns asked for")
        if self.column_names and list(map(str.lower, got.columns)) != list(
            map(str.lower, want.columns)
        ):
            return Difference("does not give its columns the names asked for, in order")
        if len(got.rows) != len(want.rows):
            return Difference(
                f"gives too {'few' if len(got.rows) < len(want.rows) else 'many'} rows"
            )
        any_order = Rules(self.tolerance, any_order=True)
        if found := difference(got.rows, want.rows, any_order):
            if found.status == "needs-review":
                return found
            for at, column in enumerate(got.columns):
                if difference(_picked(got, [at]), _picked(want, [at]), any_order):
                    return Difference(f"does not give the right values in the column {column[:60]}")
            return Difference("does not give the right rows")
        if difference(_picked(got, order), _picked(want, order), Rules(self.tolerance)):
            return Difference("gives the right rows, in another order than the one asked for")
        return None


def _picked(result: Rows, places: Sequence[int]) -> list[list[Any]]:
    return [[cell for at, cell in enumerate(row) if at in places] for row in result.rows]


def _shown(sql: str, result: Rows | None = None) -> str:
    text = sql.strip()[:_SHOWN].encode(errors="replace").decode()
    return f"{text}\n-- gives {show(result.rows)}" if result else text


def query(
    name: str,
    *,
    tables: Callable[[Variant], Any],
    hidden: Callable[[Variant], Any] | None = None,
    ordered_by: Sequence[str] = (),
    column_names: bool = False,
    tolerance: float = DEFAULT,
    absolute: float = 0.0,
    **options: Unpack[PartOptions],
) -> Part:
    """A query that gives the solution's rows on the student's `tables`, and on `hidden` ones."""
    if not callable(tables) or not (hidden is None or callable(hidden)):
        raise AuthorError(f'{name}: write tables and hidden as lambda v: {{"loans": v.loans}}.')
    if not isinstance(ordered_by, list | tuple):
        raise AuthorError(f'{name}: ordered_by is a list of column names, such as ["total"].')
    near = Tolerance(tolerance, absolute)
    return Part(name, Query(name, tables, hidden, tuple(ordered_by), column_names, near), **options)


EXAMPLE = Example(
    """\
OTHERS = '''
CREATE TABLE loans (reader TEXT, days INTEGER);
INSERT INTO loans VALUES ('Cy', 30), ('Di', 9), ('Di', 8), ('Ed', 9), ('Ed', 9), ('Ed', 9);
'''
query('long_loans', tables=lambda v: v.library, hidden=lambda v: OTHERS, ordered_by=['total'])""",
    "long_loans = 'SELECT reader, SUM(days) AS total FROM loans GROUP BY reader ORDER BY total'",
    right=[
        "long_loans = 'select reader, total(days) from loans group by 1 order by 2;'",
        "long_loans = 'SELECT DISTINCT reader, SUM(days) OVER (PARTITION BY reader) AS n "
        "FROM loans ORDER BY n'",
        "long_loans = 'WITH r AS (SELECT DISTINCT reader FROM loans) SELECT reader, "
        "(SELECT SUM(days) FROM loans WHERE reader = r.reader) AS n FROM r ORDER BY n'",
    ],
    wrong=[
        "long_loans = 'SELECT reader, MAX(days) AS n FROM loans GROUP BY reader ORDER BY n'",
        "long_loans = 'SELECT reader, SUM(days) FROM loans GROUP BY reader'",
        "long_loans = 'SELECT reader, SUM(DISTINCT days) FROM loans GROUP BY 1 ORDER BY 2'",
        "long_loans = \"SELECT 'Bo', 41 UNION ALL SELECT 'Al', 46\"",
    ],
    unreadable=[
        "long_loans = 'SELECT reader, SUM(day) FROM loans GROUP BY reader'",
        "long_loans = 'DROP TABLE loans'",
        "long_loans = library.execute('SELECT * FROM loans').fetchall()",
    ],
    given="""\
import sqlite3

library = sqlite3.connect(':memory:')
library.executescript('''
CREATE TABLE loans (reader TEXT, days INTEGER);
INSERT INTO loans VALUES ('Al', 17), ('Bo', 41), ('Al', 29);
''');""",
)
