"""Every message that can reach a page is worded for one, whether or not a test provokes it."""

import ast
import re
import string
from typing import get_args

from grader.checks.questions.answer_type import Status
from grader.course.bundled import PACKAGE
from grader.gradebook.finding_words import WORDS, Flag
from grader.gradebook.findings import Finding
from grader.web.finding_pages import FLAGS, STATUSES, finding_text
from grader.web.page_words import PHRASES, for_page
from tests.web.terminal_words import TERMINAL, terminal_words

# Only a terminal shows what these say, or they hold other programs' options.
TERMINAL_ONLY = (
    *("cli/", "authoring/", "grading/otter/", "grading/skipped_magics", "checks/probes/"),
    *("sandbox/cluster", "sandbox/diagnosis", "sandbox/platforms", "sandbox/program"),
    *("lms/systems/canvas/link", "lms/systems/canvas/pu", "tutor/marking/merging"),
    *("tutor/safekeeping/health", "tutor/safekeeping/restore", "tutor/safekeeping/rollover"),
    *(
        "tutor/facade",
        "grading/inputs/class_search",
        "web/server",
        "web/page_words",
        "gradebook/fi",
    ),
)
BEFORE_ANY_PAGE = "is not in a course folder"


def messages():
    for file in sorted(PACKAGE.rglob("*.py")):
        if file.relative_to(PACKAGE).as_posix().startswith(TERMINAL_ONLY):
            continue
        source, inner = file.read_text("utf-8"), set()
        for node in (
            ast.walk(ast.parse(source)) if re.search(r"grader |--|\[policy", source) else ()
        ):
            if isinstance(node, ast.Expr):
                inner.add(node.value)
            elif isinstance(node, ast.JoinedStr):
                inner.update(node.values)
                pieces = (v.value if isinstance(v, ast.Constant) else "X" for v in node.values)
                yield file.name, "".join(pieces)
            elif isinstance(node, ast.Constant) and node not in inner:
                yield file.name, str(node.value)


def test_every_message_has_words_for_a_page_and_every_row_a_message():
    found = [(file, text) for file, text in messages() if BEFORE_ANY_PAGE not in text]
    assert [(file, text) for file, text in found if TERMINAL.search(for_page(text))] == []
    everything = "\n".join(text for _, text in found)
    assert [
        phrase for phrase in PHRASES if not all(p in everything for p in phrase.split("{}"))
    ] == []


def sample(kind):
    inner = Finding("empty-file", file="a.py", provisional=1)
    fields = {"problem": inner, "cause": inner, "work": Finding("attempt", attempt=1)}
    for _, name, form, _ in string.Formatter().parse(
        " ".join(map(str, vars(WORDS[kind]).values()))
    ):
        if name:
            fields.setdefault(name.partition(".")[0], 3 if form in (",", "g") else "x")
    return Finding(kind, **fields)


def test_every_finding_and_status_has_words_for_a_page():
    flags = {kind for kind, words in WORDS.items() if isinstance(words, Flag)}
    assert flags - {"attempt", "missing-work"} == set(FLAGS)
    assert set(get_args(Status)) == set(STATUSES)
    for kind in WORDS:
        assert not terminal_words(finding_text(sample(kind))), kind
        # As when an export's refusal quotes it.
        assert not TERMINAL.search(for_page(sample(kind).text)), kind


def test_a_name_that_looks_like_an_option_is_left_alone():
    assert for_page("my --final.ipynb is empty.") == "my --final.ipynb is empty."
