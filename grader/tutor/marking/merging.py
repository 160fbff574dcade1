"""Merging markers' sheets. Where two disagree, neither mark counts until someone settles it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grader.errors import GraderError
from grader.formats.tables import Row, Table, read_table
from grader.gradebook.attempts import Attempt, get_attempt
from grader.gradebook.decisions import Decision, Kind, decide, decision_log
from grader.gradebook.marks.changes import changing
from grader.gradebook.marks.decided import Decided
from grader.gradebook.marks.derive import each_mark
from grader.gradebook.marks.model import points
from grader.gradebook.marks.rubrics import current_rubric, rubric_score
from grader.tutor.facade import OpenAssignment
from grader.tutor.marking.sheet import Ref, anonymous_label, ticked_keys
from grader.tutor.marking.written import marking_value
from grader.tutor.refusals import checked_part

Marking = dict[str, Any]


@dataclass
class Merged:
    saved: int = 0
    unchanged: int = 0
    empty: int = 0
    conflicts: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Rows that could not be read. The others are merged all the same."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Filled:
    attempt: Attempt
    part: str
    marker: str
    seen: int
    value: Marking
    place: str


def sheets_in(paths: Sequence[Path]) -> list[Path]:
    """The paths themselves, and for a folder the markers' sheets anywhere inside it."""
    found = []
    for path in paths:
        inside = sorted(p for p in path.rglob("marks-*") if p.suffix.lower() in (".xlsx", ".csv"))
        if path.is_dir() and not inside:
            raise GraderError(f"{path} holds no sheet named marks-*.xlsx or marks-*.csv.")
        found += inside or [path]
    return list(dict.fromkeys(found))


def merge_sheets(
    self: OpenAssignment, paths: Sequence[Path], *, prefer: str | None = None
) -> Merged:
    """`prefer` names the marker whose mark settles any conflict that they are part of."""
    tables = [read_table(path, "part", "ref", ("items", "score")) for path in sheets_in(paths)]
    merger = _Merger(self, prefer)
    with self.book.transaction():
        answers: dict[tuple[int, str], list[_Filled]] = {}
        for table in tables:
            for filled in merger.read(table):
                answers.setdefault((filled.attempt.id, filled.part), []).append(filled)
        for rows in answers.values():
            merger.settle(rows)
    return merger.report


class _Merger:
    def __init__(self, opened: OpenAssignment, prefer: str | None) -> None:
        self.course, self.book, self.assignment = opened.course, opened.book, opened.spec
        self.prefer, self.report, self.secret = prefer, Merged(), self.course.secret
        decided = Decided.load(self.book, opened.name, ())
        self.rubrics = {
            name: current_rubric(part, decided, with_removed=True)
            for name, part in opened.parts.items()
        }

    def read(self, table: Table) -> Iterator[_Filled]:
        self.report.notes += table.notes
        names = ("student", "part", "items", "score", "comment", "marker", "ref")
        columns = {name: table.find(name) for name in names}
        for row in table.rows:
            cells = {name: row[column] for name, column in columns.items()}
            if not (cells["items"] or cells["score"] or cells["comment"]):
                self.report.empty += 1
                continue
            try:
                score = table.number(row, columns["score"])
            except GraderError as error:
                self.report.problems.append(str(error))
                continue
            try:
                yield self._filled(table, row, cells, score)
            except GraderError as error:
                self.report.problems.append(str(table.error(row, str(error))))

    def _filled(
        self, table: Table, row: Row, cells: dict[str, str], score: float | None
    ) -> _Filled:
        part = checked_part(self.assignment, cells["part"], written=True).name
        ref = Ref.read(cells["ref"], self.secret, self.assignment.name, part)
        attempt = get_attempt(self.book, ref.attempt)
        # A spreadsheet drops leading zeros.
        labels = {attempt.owner, attempt.student, anonymous_label(attempt.id), ""}
        if cells["student"].lstrip("0").casefold() not in {
            x.lstrip("0").casefold() for x in labels
        }:
            raise GraderError(
                f"its ref is not for {cells['student']}. Was one column sorted alone?"
            )
        if not cells["items"] and score is None:
            raise GraderError("there is a comment, but neither items nor a score.")
        if not cells["marker"]:
            raise GraderError("the column marker is empty. Put the marker's name in it.")
        rubric = self.rubrics[part]
        keys = ticked_keys(cells["items"], rubric, ref.rubric) if cells["items"] else []
        value = marking_value(self.book, self.assignment, part, keys, score, cells["comment"])
        if keys and score == self._score(part, {"items": keys}):
            del value["score"]  # They only added up, so a change to the rubric should reach it.
        place = f"{table.source}, line {row.line}"
        return _Filled(attempt, part, cells["marker"], ref.seen, value, place)

    def _score(self, part: str, value: Marking) -> float:
        ticked = [i for i in self.rubrics[part] if i.key in value["items"] and not i.removed]
        return value.get("score", rubric_score(ticked, self.assignment.parts[part].points))

    def settle(self, rows: list[_Filled]) -> None:
        """Weigh the rows about one answer against each other, and against what is stored."""
        attempt, part = rows[0].attempt, rows[0].part
        log = [
            decision
            for decision in decision_log(self.book, self.assignment.name, [attempt.owner])
            if (decision.attempt, decision.subject) == (attempt.id, part)
            and decision.kind in ("written", "dispute")
            and decision.value is not None
        ]
        stored = _claims(log[-1]) if log else {}
        live = [row for row in rows if not self._is_superseded(row, log, stored)]
        self.report.unchanged += len(rows) - len(live)
        if not live:
            return
        # Whoever was shown the stored mark, or the dispute, has the last word on it.
        informed = [row for row in live if log and row.seen >= log[-1].id]
        claims = {} if informed else dict(stored)
        sent: dict[str, Marking] = {}
        for row in informed or live:
            twice = sent.setdefault(row.marker, row.value) != row.value
            claims[f"{row.marker} ({row.place})" if twice else row.marker] = row.value
        scores = {marker: self._score(part, value) for marker, value in claims.items()}
        winner = self.prefer if self.prefer in claims else None
        if winner or len(set(scores.values())) == 1:
            winner = winner or next(iter(claims))
            if stored == {winner: claims[winner]}:
                self.report.unchanged += len(live)
            else:
                self._decide(attempt, part, "written", claims[winner], winner, f"marked {part}")
                self.report.saved += 1
            return
        said = ", ".join(f"{marker} gave {points(score)}" for marker, score in scores.items())
        self.report.conflicts.append(f"{attempt.owner}, {part}: {said}")
        if claims != stored:
            self._decide(attempt, part, "dispute", claims, live[-1].marker, said)

    def _is_superseded(self, row: _Filled, log: list[Decision], stored: dict[str, Marking]) -> bool:
        """Whether an old sheet is being merged again, after its mark was changed or overruled."""
        if stored.get(row.marker) == row.value or row.marker == self.prefer:
            return False
        if not any(_claims(d).get(row.marker) == row.value for d in log if d.id > row.seen):
            return False
        self.report.notes.append(
            f"{row.place}: this mark was merged before and has since been replaced. "
            f"`--prefer {row.marker}` brings it back."
        )
        return True

    def _decide(
        self, attempt: Attempt, part: str, kind: Kind, value: Any, who: str, why: str
    ) -> None:
        name, owner = self.assignment.name, attempt.owner
        with changing(self.course, self.book, self.assignment, who, why, [owner]):
            decide(
                *(self.book, name, kind, value),
                owner=owner,
                subject=part,
                attempt=attempt.id,
                who=who,
                why=why if kind == "dispute" else "",
            )
        mark = next(each_mark(self.book, self.assignment, [owner]))
        if mark.attempt != attempt and part in mark.unmarked:
            self.report.notes.append(
                f"{owner}, {part}: attempt {attempt.id} was marked, but another counts now. "
                "The next round of packs has it."
            )
        elif kind == "written" and part in mark.parts and mark.parts[part].source != "marker":
            self.report.notes.append(f"{owner}, {part}: an override or a ruling counts instead.")


def _claims(decision: Decision) -> dict[str, Marking]:
    """By marker, what a stored marking or dispute says."""
    return decision.value if decision.kind == "dispute" else {decision.who: decision.value}
