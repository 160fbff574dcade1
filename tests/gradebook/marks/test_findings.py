"""Findings are data, and their words are in one table."""

import ast
import json
import pickle
import re

from grader.course.bundled import PACKAGE
from grader.gradebook.finding_words import WORDS
from grader.gradebook.findings import Finding

ADDED_LATER = {"file", "assignment"}
"""Fields that a caller adds with `having`."""


def made_in_the_source():
    for file in PACKAGE.rglob("*.py"):
        source = file.read_text(encoding="utf-8")
        for node in ast.walk(ast.parse(source)) if "Finding(" in source else ():
            match node:
                case ast.Call(func=ast.Name("Finding"), args=[ast.Constant(kind)]):
                    yield kind, {keyword.arg for keyword in node.keywords}


def test_every_finding_that_is_made_has_words_and_the_fields_that_they_need():
    made = list(made_in_the_source())
    assert {kind for kind, _ in made} <= set(WORDS)
    for kind, fields in made:
        needed = set(re.findall(r"\{(\w+)", repr(WORDS[kind])))
        assert needed - fields <= ADDED_LATER, kind


def test_what_is_wrong_stands_apart_from_the_advice():
    doubt = Finding("code-in-comment", part="area", provisional=0.5)
    rival = Finding("may-be-best", attempt=3, cause=doubt)
    assert doubt.what == "The code for area seems to be in a comment, so it did not run"
    assert doubt.advice == "Decide with `grader override`."
    assert rival.text == (
        f"Attempt 3 may be the best, and needs review: area: {doubt.what}. {doubt.advice} Its "
        "provisional score is 0.5. Or choose an attempt with `grader count`."
    )
    told = " ".join(words.what + getattr(words, "aside", "") for words in WORDS.values())
    assert "`grader " not in told


def test_it_travels_whole_and_a_students_text_stays_text():
    inner = Finding("work-elsewhere", file="{file.__class__}.py", others=["a", "b"])
    finding = Finding("unusable-file", problem=inner)
    assert Finding.from_data(json.loads(json.dumps(finding.as_data()))) == finding
    assert pickle.loads(pickle.dumps(finding)) == finding
    assert finding.text.startswith("unusable-file: {file.__class__}.py has no answers")


def test_its_identity_holds_the_facts_and_no_wording():
    pdf = Finding("not-code", file="a.py", detail="a PDF")
    assert pdf.having(detail="a PDF file").identity == pdf.identity
    assert pdf.having(file="b.py").identity != pdf.identity
