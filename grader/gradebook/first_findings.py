"""Reading the sentences that schema version 1 stored, once, as findings.

These are the words of that version, so they stay as they are when today's are changed.
"""

import functools
import json
import re
import string
import zlib
from collections.abc import Callable, Mapping
from typing import Any

from grader.gradebook.findings import Finding

_FLAGS = {
    "absent-module": "absent-module: {modules:list}",
    "borrowed": "borrowed: stamped for {owners:list}",
    "chose-file": "chose-file: {file} holds all the work of the others",
    "earlier-revision": "earlier-revision",
    "edited-givens": "edited-givens: {questions:list}",
    "files-left-out": "files-left-out: {files:list}",
    "grader-fault": "grader-fault",
    "not-handed-out": "not-handed-out: no handout had been built for this student",
    "own-numbers": "own-numbers: stamped for {member}, not for the group",
    "put-back": "put-back: {names:list}",
    "restored-givens": "restored-givens: {questions:list}",
    "untouched": "untouched",
    "unusable-file": "unusable-file: {problem:problem}",
}
# The first that fits is taken, so a sentence that can hold another stands above it.
_PROBLEMS = {
    "not-taken-in": "Not taken in: {detail}",
    "several-candidates": (
        "There are different candidates: {files:list}. The provisional mark is for {chosen}"
    ),
    "unreadable-candidate": "{problem:problem}. The provisional mark is for {chosen}",
    "other-student": (
        "{file} is stamped for another student, {owners:list}. The provisional mark is on the "
        "numbers of {owner}"
    ),
    "other-assignment": (
        "{file} is stamped for another assignment: {stamped:list}, not {assignment}"
    ),
    "no-files": "Nothing was handed in but empty folders",
    "no-code-file": "No notebook or script was handed in, only {detail:list}",
    "too-many-files": "Only {read:count} of {found:count} code files were read",
    "not-code": "{file} is {detail}, not a notebook or a script",
    "empty-file": "{file} is empty",
    "too-much-text": (
        "{file} has more than {characters:count} characters or {lines:count} lines of code and text"
    ),
    "too-many-statements": "{file} has more than {limit:count} statements and cells",
    "too-many-brackets": "{file} holds more than {limit:count} brackets; clear its saved output",
    "git-merge": "{file} holds the marks of an unresolved git merge",
    "unended-json": "{file} is cut short or damaged: its JSON does not end properly",
    "invalid-json": "{file} is damaged: its JSON is not valid{detail}",
    "other-json": "{file} is JSON but not a notebook",
    "no-questions": "{file} has none of the questions or answers of {assignment}",
    "no-notebook": "{file} is not a notebook, and has no answers to {assignment}",
    "cut-short": "{file} seems cut short: the end of the worksheet is not in it",
    "work-elsewhere": "{file} has no answers, and the work may be in {others:list}",
    "refused-zip": "{detail:refusal}",
}
_FILE = ". See `grader explain`, then grade the right file or settle it with `grader resolve`."
_DECIDE = ". Decide with `grader override`."
_FAULT = "A fault of the grader's, not the student's: {cause}. Then grade again."
_REVIEWS = {
    "set-again": "{part:name}: {part} is set again further down, and that value would score "
    "{later:number} in place of {score:number}" + _DECIDE,
    "code-in-comment": "{part:name}: The code for {part} seems to be in a comment, so it did not "
    "run" + _DECIDE,
    "code-in-text": "{part:name}: The code for {part} seems to be in text cell {cell:count}, so it "
    "did not run" + _DECIDE,
    "needs-unrun-code": "{part:name}: {part} fails, perhaps only because the code for {needed} did "
    "not run" + _DECIDE,
    "fault": _FAULT,
    "in-doubt": "{part:name} is in doubt.",
    "override-elsewhere": "{part:name} was overridden to {score:number} on {work:work}, but "
    "attempt {attempt:count} counts. Override it again, or `grader resolve` to let the new score "
    "stand.",
    "members-numbers": "This was done on the handout that {member} had alone, whose numbers are "
    "not the group's. Run `grader groups {assignment} --numbers-of {member}`.",
}
_WORK = {"attempt": "attempt {attempt:count}", "missing-work": "work that was missing"}
_PROVISIONAL = re.compile(r"(.*) Its provisional score is ([\d.]+)\.", re.DOTALL)
_HEADED = re.compile(r"(\w+): (.*)", re.DOTALL)

# For each sort of field, what it looks like and what it becomes. None means that it does not fit.
_SORTS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "": (".*", str),
    "name": (r"\w+", str),
    "list": (".*", lambda text: text.split(", ")),
    "count": (r"\d[\d,]*", lambda text: int(text.replace(",", ""))),
    "number": (r"\d+(?:\.\d+)?(?:e[-+]\d+)?", float),
    "refusal": (".* (?:is refused|cannot be opened|cannot be read): .*", str),
    "problem": (".*", lambda text: _first_fit(_PROBLEMS, text)),
    "work": (".*", lambda text: _first_fit(_WORK, text)),
}


def typed_flag(text: str) -> Finding:
    label, _, rest = text.partition(": ")
    return _first_fit(_FLAGS, text) or Finding("other-flag", label=label, text=rest)


def typed_review(text: str) -> Finding:
    if scored := _PROVISIONAL.fullmatch(text):
        return typed_review(scored[1]).having(provisional=float(scored[2]))
    problem = _first_fit(_PROBLEMS, text.removesuffix(_FILE)) if text.endswith(_FILE) else None
    if known := problem or _first_fit(_REVIEWS, text):
        return known
    if headed := _HEADED.fullmatch(text):
        rest = _first_fit({"fault": _FAULT}, headed[2]) or Finding("other-review", text=headed[2])
        return rest.having(part=headed[1])
    return Finding("other-review", text=text)


def typed_outline(text: str | bytes) -> str:
    stored = json.loads(text)
    stored["flags"] = [typed_flag(flag).as_data() for flag in stored["flags"]]
    stored["review"] = [typed_review(cause).as_data() for cause in stored["review"]]
    return json.dumps(stored)


def typed_body(body: bytes) -> bytes:
    try:
        return zlib.compress(typed_outline(zlib.decompress(body)).encode(), 1)
    except zlib.error:
        return body  # No mark needs it, so one that is damaged must not lock the course.


def typed_resolution(text: str) -> str:
    return json.dumps([typed_review(cause).as_data() for cause in json.loads(text)])


SQL_FUNCTIONS = (typed_outline, typed_body, typed_resolution)


def _first_fit(sentences: Mapping[str, str], text: str) -> Finding | None:
    for kind, sentence in sentences.items():
        pattern, sorts = _pattern(sentence)
        if found := pattern.fullmatch(text):
            fields = {name: _SORTS[sort][1](found[name]) for name, sort in sorts.items()}
            if None not in fields.values():
                return Finding(kind, **fields)
    return None


@functools.cache
def _pattern(sentence: str) -> tuple[re.Pattern[str], dict[str, str]]:
    """The sentence as a pattern, and the sort of each of its fields."""
    pattern, sorts = "", dict[str, str]()
    for words, name, sort, _ in string.Formatter().parse(sentence):
        pattern += re.escape(words)
        if name in sorts:
            pattern += f"(?P={name})"
        elif name:
            sorts[name] = sort or ""
            pattern += f"(?P<{name}>{_SORTS[sorts[name]][0]})"
    return re.compile(pattern, re.DOTALL), sorts
