"""One notebook or script, read against the handout."""

import re
from dataclasses import dataclass

from grader.grading.submissions.blocks import Document
from grader.grading.submissions.handout import Handout, gist
from grader.grading.submissions.layout import Layout, answers, lay_out
from grader.grading.submissions.written import Writing, written_answers

_CODE_IN_TEXT = re.compile(
    r"^[ \t>`#]*+(?:(?:def|class) +(\w+)|([\w, ]++)(?::[^=\n]+)?=(?!=)(?! *\.\.\.))", re.MULTILINE
)


@dataclass(frozen=True, eq=False)
class Reading:
    document: Document
    layout: Layout
    written: dict[str, Writing]
    own_code: frozenset[str]
    """The keys of the statements that the student wrote."""
    answered: frozenset[str]
    """The parts that the student's own code or text addresses."""
    assignments: frozenset[str]
    """Those that its stamps name."""
    is_worksheet: bool
    """Whether anything in it shows that it is this assignment."""

    @property
    def name(self) -> str:
        return self.document.name

    @property
    def effort(self) -> frozenset[str]:
        """All that the student put in, in a form that survives an export."""
        lines = (line for writing in self.written.values() for line in writing.text.split("\n"))
        return self.own_code | {gist(line) for line in lines if "get_ipython" not in line} - {""}


def read_against(document: Document, handout: Handout) -> Reading:
    worksheet, layout = handout.worksheet, lay_out(document, handout)
    as_issued = {
        "assignment": worksheet.assignment,
        "owner": worksheet.owner,
        "revision": worksheet.revision,
    }
    other_text = any(stamp != as_issued for stamp in document.stamps)
    written = written_answers(layout, handout, other_text)
    own = [b for b in layout.blocks if handout.is_own(b) and not handout.is_gap(b)]
    given = {name for block in own for name in answers(block, handout)}
    answered = {part for part, names in handout.tested.items() if given.intersection(names)}
    placed = zip(layout.blocks, layout.questions, strict=True)
    worked = {question for block, question in placed if handout.is_own(block)}
    for name in worksheet.programs:
        if handout.coded[name] in worked or (own and name == layout.whole_program):
            answered.add(name)
    answered.update(name for name, writing in written.items() if writing)
    assignments = frozenset(stamp["assignment"] for stamp in document.stamps)
    tested = {name for names in handout.tested.values() for name in names}
    named = any(not block.statement.binds.isdisjoint(tested) for block in layout.blocks)
    return Reading(
        document,
        layout,
        written,
        frozenset(block.statement.key for block in own),
        frozenset(answered),
        assignments,
        worksheet.assignment in assignments or named or bool(layout.titled or layout.whole_program),
    )


def seems_cut_short(reading: Reading, handout: Handout, content: bytes) -> bool:
    """Whether the worksheet stops before its end. Unlike JSON, half a script still parses."""
    layout, last = reading.layout, list(handout.worksheet.parts)[-1]
    if not layout.stretches:
        return not reading.answered
    if not reading.document.is_script or not (layout.titled or reading.assignments):
        return False
    checked = {b.statement.argument for b in layout.blocks if b.statement.calls == "self_check"}
    if last in checked:
        return False
    names = {name for block in layout.blocks for name in block.statement.binds}
    lacks_part = any(
        home == last and not names.issuperset(handout.tested[part])
        for part, home in handout.coded.items()
    )
    ends_in_mid_line = bool(checked) and not content.rstrip(b"\0").endswith((b"\n", b"\r"))
    unfinished = ends_in_mid_line or layout.blocks[-1].source.endswith((":", ",", "(", "["))
    return last not in layout.stretches or lacks_part or unfinished


def answers_in_text(reading: Reading, handout: Handout) -> dict[str, int]:
    """The parts whose code seems to stand in a Markdown or raw cell, with that cell's number."""
    found: dict[str, int] = {}
    for block in reading.layout.blocks:
        claimed = handout.cells.get(block.origin)
        was_code = claimed is not None and claimed.role == "answer"
        if block.kind != "text" or not (was_code or "=" in block.source or "(" in block.source):
            continue
        lines = block.source.split("\n")
        if not (added := handout.added_text(block, lines)):
            continue
        names = _names_set_in(added)
        # A function's first line was handed out, and only its body is new.
        filled = claimed if was_code else handout.answer_cell_quoted(lines)
        if filled is not None:
            names.update(name for name, home in handout.coded.items() if home == filled.question)
        found.update(dict.fromkeys(names.intersection(handout.coded), block.cell))
    return found


def _names_set_in(text: str) -> set[str]:
    found = _CODE_IN_TEXT.findall(text[:100_000])
    return set(re.findall(r"\w+", " ".join(" ".join(names) for names in found)))
