"""Which of a student's files is the work, and which files go with it."""

import posixpath
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from grader.gradebook.findings import Finding
from grader.grading.submissions.blocks import Unusable
from grader.grading.submissions.documents import (
    is_named_as_work,
    kind_of,
    may_be_work,
    read_document,
)
from grader.grading.submissions.handout import NOT_RUN, Handout
from grader.grading.submissions.loading import is_loaded, loaded_by
from grader.grading.submissions.reading import Reading, read_against

MAX_CANDIDATES = 50


@dataclass
class Choice:
    chosen: Reading | None = None
    problems: list[Finding] = field(default_factory=list)
    flags: list[Finding] = field(default_factory=list)
    loaded: list[str] = field(default_factory=list)
    """The files that the chosen one runs, imports or names."""


def choose(files: Mapping[str, bytes], handout: Handout) -> Choice:
    choice, assignment = Choice(), handout.worksheet.assignment
    readings, unusable = _read_candidates(files, handout, choice)
    code = {reading.name: _code(reading, handout) for reading in readings if len(files) > 1}
    modules = [r for r in readings if is_loaded(r.name, code)]
    ours = [r for r in readings if r.is_worksheet and r not in modules] or [
        r for r in modules if r.is_worksheet
    ]
    ours = [r for r in ours if assignment in r.assignments or not r.assignments] or ours
    if not ours:
        choice.problems += _why_none(files, readings, unusable, assignment)
        return choice
    worked = [r for r in ours if r.answered] or [r for r in ours if r.effort] or ours
    chosen = choice.chosen = max(worked, key=_preference)
    choice.loaded = loaded_by(chosen.name, code, files)
    if rivals := [r.name for r in worked if not _is_covered(r, chosen)]:
        candidates = [chosen.name, *rivals]
        choice.problems.append(Finding("several-candidates", files=candidates, chosen=chosen.name))
    elif any(r.effort != chosen.effort for r in worked):
        choice.flags.append(Finding("chose-file", file=chosen.name))
    # A file that cannot be read may be the one that was meant.
    for name, cause in unusable.items():
        if not chosen.answered or (files[name].strip() and not kind_of(files[name])):
            choice.problems.append(
                Finding("unreadable-candidate", problem=cause, chosen=chosen.name)
            )
    if not chosen.answered:
        others = [r.name for r in readings if r not in ours and r not in modules and r.own_code]
        others += [name for name in files if name not in unusable and kind_of(files[name])]
        if others := [
            name for name in others if posixpath.basename(name) not in handout.worksheet.files
        ]:
            choice.problems.append(Finding("work-elsewhere", file=chosen.name, others=others[:5]))
    return choice


def supporting_files(
    files: Mapping[str, bytes], chosen: str, loaded: Collection[str] = ()
) -> dict[str, bytes]:
    """The other files, named as the chosen one would reach them. Of notebooks, those it loads."""
    home = posixpath.dirname(chosen)
    inside = f"{home}/" if home else ""
    found: dict[str, bytes] = {}
    for name in sorted(files, key=lambda name: not name.startswith(inside)):
        if name == chosen or (name.lower().endswith(".ipynb") and name not in loaded):
            continue
        near = name.removeprefix(inside) if name.startswith(inside) else posixpath.basename(name)
        # A zip beside the notebook was a folder, or its contents lay beside the notebook.
        folder, zipped, member = near.partition(".zip/")
        for each in (f"{folder}/{member}", member) if zipped else (near,):
            found.setdefault(each, files[name])
    return found


def _read_candidates(
    files: Mapping[str, bytes], handout: Handout, choice: Choice
) -> tuple[list[Reading], dict[str, Finding]]:
    names = [name for name in sorted(files) if may_be_work(name, files[name])]
    # Code pasted into a text file counts when there is nothing better.
    names = names or [n for n in sorted(files) if n.endswith(".txt") or "." not in n[-6:]]
    distinct = list({files[name]: name for name in reversed(names)}.values())
    distinct.sort(key=lambda name: (".ipynb" not in name.lower(), name.count("/"), name))
    if len(distinct) > MAX_CANDIDATES:
        choice.problems.append(Finding("too-many-files", read=MAX_CANDIDATES, found=len(distinct)))
    readings, unusable = [], {}
    for name in distinct[:MAX_CANDIDATES]:
        try:
            readings.append(read_against(read_document(name, files[name]), handout))
        except Unusable as error:
            unusable[name] = error.finding.having(file=name)
    return readings, unusable


def _code(reading: Reading, handout: Handout) -> str:
    blocks = (b for b in reading.layout.blocks if b.kind == "code")
    return "\n".join(b.source for b in blocks if handout.role_of(b) not in NOT_RUN)


def _preference(reading: Reading) -> tuple[int, int, bool, bool]:
    document = reading.document
    return (
        len(reading.answered),
        len(reading.own_code),
        not document.is_script,
        bool(document.stamps),
    )


def _is_covered(other: Reading, chosen: Reading) -> bool:
    """Whether grading `chosen` loses nothing of `other`."""
    if other.document.is_script == chosen.document.is_script:
        return other.effort == chosen.effort
    # An export is often older than its notebook, and loses some of its text's form.
    return other.own_code <= chosen.own_code and other.answered <= chosen.answered


def _why_none(
    files: Mapping[str, bytes],
    readings: list[Reading],
    unusable: dict[str, Finding],
    assignment: str,
) -> list[Finding]:
    causes = list(unusable.values())
    for reading in readings:
        if reading.assignments:
            causes.append(other_assignment(reading, assignment))
        elif not reading.document.is_script or ".py" in reading.name.lower():
            causes.append(Finding("no-questions", file=reading.name, assignment=assignment))
        elif is_named_as_work(reading.name):
            causes.append(Finding("no-notebook", file=reading.name, assignment=assignment))
    if not causes and files:
        kinds = (f"{name} ({kind_of(data)})".removesuffix(" ()") for name, data in files.items())
        causes.append(Finding("no-code-file", detail=list(kinds)[:5]))
    return causes[:5]


def other_assignment(reading: Reading, assignment: str) -> Finding:
    stamped = sorted(reading.assignments)[:20]
    return Finding("other-assignment", file=reading.name, stamped=stamped, assignment=assignment)
