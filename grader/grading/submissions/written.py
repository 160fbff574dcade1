"""Written answers: everything that a student put under a part's label."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from difflib import get_close_matches

from grader.grading.submissions.blocks import Block, Image
from grader.grading.submissions.handout import Handout
from grader.grading.submissions.layout import Layout

MAX_IMAGES = 200
_A_SENTENCE = 8
_MAX_REWORDED = 30_000


@dataclass(frozen=True)
class Writing:
    """Markdown, with added code in fences. It is the student's text: render it safely."""

    text: str = ""
    images: tuple[Image, ...] = ()
    """Pasted images, which have names, and saved plots, which have none."""

    def __bool__(self) -> bool:
        return bool(self.text or self.images)


@dataclass
class _Draft:
    pieces: list[str] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)
    _offered: list[Image] = field(default_factory=list)
    """The images before renaming: the text above and below a label may both bring one."""

    def add(self, text: str, images: tuple[Image, ...]) -> None:
        for image in images[: MAX_IMAGES - len(self.images)]:
            if any(image is other for other in self._offered):
                continue
            self._offered.append(image)
            # Jupyter calls every pasted picture image.png, each in its own cell.
            if image.name and any(image.name == other.name for other in self.images):
                name = f"{len(self.images)}-{image.name}"
                text = text.replace(f"attachment:{image.name}", f"attachment:{name}")
                image = Image(name, image.mime, image.data)
            self.images.append(image)
        if text and text not in self.pieces[-1:]:
            self.pieces.append(text)

    def done(self) -> Writing:
        return Writing("\n\n".join(self.pieces), tuple(self.images))


def written_answers(layout: Layout, handout: Handout, other_text: bool) -> dict[str, Writing]:
    """By part. `other_text` says that the file's teaching text may differ from the handout's."""
    if not handout.written:
        return {}
    under: dict[str, _Draft] = defaultdict(_Draft)
    stray: dict[str, _Draft] = defaultdict(_Draft)
    # Where no part is a variable, an answer cell under a label is the written answer itself.
    named_questions = {
        handout.cells[cell].question
        for cell, blocks in handout.code.items()
        if any(block.statement.binds & handout.coded.keys() for block in blocks)
    }
    part, takes_code, taken_cell, compared = "", False, 0, 0
    for at, (block, question) in enumerate(zip(layout.blocks, layout.questions, strict=True)):
        if at and question != layout.questions[at - 1]:
            part, takes_code = "", False
        if block.kind == "text" or (block.kind == "comment" and "Your answer (" in block.source):
            for label, lines in _at_labels(block, handout):
                part, takes_code = label or part, takes_code or bool(label)
                text = handout.added_text(block, lines)
                compared += sum(max(len(line), 50) for line in text.splitlines())
                if other_text and compared < _MAX_REWORDED:  # comparing is slow
                    text = _without_rewording(text, block, handout)
                pasted = block.images[:MAX_IMAGES]
                mine = tuple(i for i in pasted if len(pasted) == 1 or i.name in text)
                (under[part] if part else stray[question]).add(text, mine if text or label else ())
        elif (named := block.statement.binds & handout.written.keys()) and _is_text(block, handout):
            under[min(named)].add(_shown(block, handout), ())
        elif block.kind == "code" and not _is_added(block, handout):
            is_frame = handout.role_of(block) == "answer" and question not in named_questions
            takes_code = takes_code and (block.statement.kind == "magic" or is_frame)
        elif takes_code and (block.kind != "plots" or block.cell == taken_cell):
            under[part].add(_shown(block, handout), block.images)
            taken_cell = block.cell
    found = {name: under[name].done() for name in handout.written}
    return {name: found[name] or _elsewhere(name, stray, under, handout) for name in found}


def _at_labels(block: Block, handout: Handout) -> list[tuple[str, list[str]]]:
    """A text block's lines, cut at each label, with the part that it names."""
    runs: list[tuple[str, list[str]]] = [("", [])]
    for line in block.source.split("\n"):
        label, rest = handout.label_in(line)
        if label:
            runs.append((label, []))
        runs[-1][1].append(rest)
    claimed = handout.cells.get(block.origin)
    if claimed and claimed.part and (len(runs) == 1 or runs[1][0] == claimed.part):
        runs[0] = (claimed.part, runs[0][1])  # typed over the label, or above it in its cell
    return runs


def _is_added(block: Block, handout: Handout) -> bool:
    return handout.is_own(block) and block.statement.binds.isdisjoint(handout.coded)


def _is_text(block: Block, handout: Handout) -> bool:
    """Whether a statement is the student's, and of the form `why = "because"`."""
    is_quoted = block.source.rstrip(" )\n").endswith(("'", '"')) and not block.statement.reads
    return block.statement.kind == "assignment" and is_quoted and handout.is_own(block)


def _shown(block: Block, handout: Handout) -> str:
    if block.kind == "comment":
        return handout.added_text(block, block.source.split("\n"))
    if block.kind == "plots" or block.statement.kind == "broken":
        return block.source  # prose, typed where code was expected
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.source))])
    return f"{fence}python\n{block.source}\n{fence}"


def _without_rewording(text: str, block: Block, handout: Handout) -> str:
    """Drop the lines that are the teaching text of another revision, or with other numbers."""
    claimed = handout.cells.get(block.origin)
    if not text or (claimed and claimed.role == "written"):
        return text
    cells = [claimed] if claimed else handout.worksheet.cells
    handed = [line for c in cells if c.role in ("text", "heading") for line in c.source.split("\n")]
    kept = (line for line in text.split("\n") if not get_close_matches(line, handed, 1, 0.75))
    return "\n".join(kept).strip()


def _elsewhere(
    part: str, stray: dict[str, _Draft], under: dict[str, _Draft], handout: Handout
) -> Writing:
    """Text that may answer a part with nothing under its label. In doubt, a marker looks."""
    question, questions = handout.written[part], list(handout.worksheet.parts)
    if in_question := stray[question].done():
        return in_question
    number = questions.index(question) + 1
    named = re.compile(rf"\b(?:{re.escape(part)}|(?:Question|Q) ?{number})\b", re.IGNORECASE)
    others = [draft for home, draft in stray.items() if home]
    others += [draft for name, draft in under.items() if handout.written[name] != question]
    for draft in others:
        if any(named.search(piece) for piece in draft.pieces):
            return draft.done()
    at_the_end = stray[questions[-1]].done()
    return at_the_end if len(at_the_end.text.split()) >= _A_SENTENCE else Writing()
