"""Marking packs: for each marker, pages to read and a sheet to fill, with no server."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from markupsafe import Markup

from grader.course.folder import Course
from grader.formats.digests import digest
from grader.formats.files import draft_folder, write_atomically
from grader.formats.parallel import map_in_workers
from grader.formats.progress import Progress, silent
from grader.formats.tables import Cell, write_table
from grader.gradebook.marks.decided import Decided
from grader.gradebook.marks.model import StudentMark, points
from grader.gradebook.marks.rubrics import current_rubric
from grader.gradebook.shares import Share
from grader.tutor.facade import OpenAssignment
from grader.tutor.marking.likeness import like_after_like, likeness
from grader.tutor.marking.pile import written_texts
from grader.tutor.marking.shares import owners_marks
from grader.tutor.marking.sheet import HEADER, Ref, anonymous_label, lettered, rubric_stamp
from grader.tutor.marking.shown_answers import ShownAnswer, StoredWork, answers_in, stored_work


@dataclass
class _Pack:
    """One marker's pages and rows, by part."""

    entries: dict[str, list[Markup]] = field(default_factory=dict)
    rows: dict[str, list[list[Cell]]] = field(default_factory=dict)
    texts: dict[str, list[str]] = field(default_factory=dict)

    def put_like_together(self) -> None:
        for part, texts in self.texts.items():
            order = like_after_like(likeness(texts))
            self.entries[part] = [self.entries[part][at] for at in order]
            self.rows[part] = [self.rows[part][at] for at in order]


def write_packs(
    self: OpenAssignment,
    allotted: Mapping[Share, str],
    *,
    anonymous: bool = False,
    sheet_format: str = "xlsx",
    progress: Progress = silent,
    left_out: Callable[[str, tuple[str, ...]], None] = lambda owner, lost: None,
) -> Path:
    """Write a new round of packs, and return its folder. An earlier round, whose sheets may be
    half filled, is never touched. `left_out` is told of each owner whose files are lost."""
    parent = self.build_folder / "marking"
    with draft_folder(parent) as draft:
        writer = _Writer(self, anonymous)
        done = 0
        for marker, name in _folder_names(set(allotted.values())).items():
            pack = _Pack()
            theirs = sorted(share for share in allotted if allotted[share] == marker)
            if anonymous:  # The roster's order would give the names away.
                theirs.sort(key=lambda share: digest(writer.secret.hex(), share[0]))
            for mark, answers in writer.read(theirs):
                if lost := writer.add(pack, draft / name, marker, mark, answers):
                    left_out(mark.owner, lost)
                done += len(answers)
                progress(done, len(allotted))
            pack.put_like_together()
            writer.write(pack, draft / name, marker, sheet_format)
        (draft / ".gitignore").unlink()
        rounds = [int(n) for f in parent.glob("round-*") if (n := f.name[6:]).isdecimal()]
        return draft.rename(parent / f"round-{max(rounds, default=0) + 1}")


def _folder_names(markers: set[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for marker in sorted(markers):
        name = "-".join(re.findall(r"\w+", marker.casefold()))[:40] or "marker"
        names[marker] = f"{name}.{len(names) + 1}" if name in names.values() else name
    return names


def _answers(course: Course, stored: StoredWork, parts: list[str]) -> list[ShownAnswer]:
    return list(answers_in(course, stored, parts))


class _Writer:
    def __init__(self, opened: OpenAssignment, anonymous: bool) -> None:
        self.opened, self.course, self.assignment = opened, opened.course, opened.spec
        self.anonymous, self.secret = anonymous, self.course.secret
        with opened.book.snapshot():
            self.marks = owners_marks(opened.book, opened.spec)
            self.decided = Decided.load(opened.book, opened.name)
        self.rubrics = {
            name: current_rubric(part, self.decided, with_removed=True)
            for name, part in opened.parts.items()
        }

    def read(self, shares: list[Share]) -> Iterator[tuple[StudentMark, list[ShownAnswer]]]:
        """Each owner's answers, in the order of `shares`, on every core."""
        parts = {owner: [s[1] for s in own] for owner, own in groupby(shares, lambda s: s[0])}
        marks = [self.marks[owner] for owner in parts]
        tasks = ((stored_work(self.opened, m.attempt), parts[m.owner]) for m in marks if m.attempt)
        read = map_in_workers(_answers, self.course, tasks, len(marks))
        return ((mark, answers) for (_, answers), mark in zip(read, marks, strict=True))

    def add(
        self, pack: _Pack, folder: Path, marker: str, mark: StudentMark, answers: list[ShownAnswer]
    ) -> tuple[str, ...]:
        """Adds nothing if a file of theirs is lost, and then says which."""
        attempt = mark.attempt
        assert attempt is not None
        label = anonymous_label(attempt.id) if self.anonymous else mark.owner
        texts = written_texts(self.opened.book, attempt)
        for shown in answers:
            if shown.lost:
                return shown.lost
            part = shown.part
            earlier = [
                self.decided.last(mark.owner, kind, part, attempt.id)
                for kind in ("written", "dispute")
            ]
            seen = max((decision.id for decision in earlier if decision), default=0)
            ref = Ref(attempt.id, seen, rubric_stamp(self.rubrics[part]))
            ref_text = ref.text(self.secret, self.assignment.name, part)
            row: list[Cell] = [label, part, None, None, None, mark.parts[part].possible]
            pack.rows.setdefault(part, []).append([*row, marker, ref_text])
            notes = [flag.text for flag in mark.flagged("disputed") if flag.part == part]
            if shown.problems:  # They name files and students.
                notes += (
                    ["This work has a problem for the head tutor."]
                    if self.anonymous
                    else shown.problems
                )
            entry = self.course.render(
                "marking/entry.html.j2",
                shown=shown,
                label=label,
                name="" if self.anonymous or mark.owner != mark.student else mark.name,
                notes=notes,
                documents=self._save_documents(folder, attempt.id, shown),
                auto=[
                    f"{each.name} {points(each.score)}/{points(each.possible)}"
                    for each in mark.parts.values()
                    if each.question == mark.parts[part].question and not each.manual
                ],
            )
            pack.entries.setdefault(part, []).append(Markup(entry))
            pack.texts.setdefault(part, []).append(texts.get(part, ""))
        return ()

    def _save_documents(self, folder: Path, attempt: int, shown: ShownAnswer) -> dict[str, str]:
        """Their links and labels. A student's own file name never becomes a path."""
        links = {}
        for number, (name, content) in enumerate(shown.documents.items(), 1):
            extension = re.sub(r"\W", "", name.rpartition(".")[2].lower())
            link = f"files/{attempt}-{number}.{extension}"
            write_atomically(folder / link, content)
            links[link] = f"file {number}" if self.anonymous else name
        return links

    def write(self, pack: _Pack, folder: Path, marker: str, sheet_format: str) -> None:
        parts = [name for name in self.assignment.parts if name in pack.rows]
        sheet = f"marks-{folder.name}.{sheet_format}"
        rows = [row for part in parts for row in pack.rows[part]]
        write_table(folder / sheet, HEADER, rows)
        for part in parts:
            page = self.course.render(
                "marking/pack.html.j2",
                assignment=self.assignment,
                marker=marker,
                part=part,
                possible=points(self.assignment.parts[part].points),
                rubric={k: v for k, v in lettered(self.rubrics[part]).items() if not v.removed},
                entries=pack.entries[part],
                pages={name: len(pack.rows[name]) for name in parts},
                sheet=sheet,
            )
            write_atomically(folder / f"{part}.html", page)
