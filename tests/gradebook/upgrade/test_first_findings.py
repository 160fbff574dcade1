"""The sentences of schema version 1 become the findings that today's grader makes."""

import random

import pytest

from grader.gradebook.findings import Finding as F
from grader.gradebook.first_findings import typed_flag, typed_review

FILE = ". See `grader explain`, then grade the right file or settle it with `grader resolve`."
DECIDE = ". Decide with `grader override`."
FAULT = "A fault of the grader's, not the student's: it broke.\nTwice. Then grade again."
ODD = "hw: a, b (1) is empty.py"

PROBLEMS = {
    "Not taken in: a.zip is refused: big": F("not-taken-in", detail="a.zip is refused: big"),
    "a.zip cannot be opened: bad": F("refused-zip", detail="a.zip cannot be opened: bad"),
    "Nothing was handed in but empty folders": F("no-files"),
    "Only 50 of 72 code files were read": F("too-many-files", read=50, found=72),
    f"{ODD} is empty": F("empty-file", file=ODD),
    f"{ODD} is a PDF, not a notebook or a script": F("not-code", file=ODD, detail="a PDF"),
    "a has more than 20,000,000 characters or 200,000 lines of code and text": F(
        "too-much-text", file="a", characters=20_000_000, lines=200_000
    ),
    "a has more than 20,000 statements and cells": F("too-many-statements", file="a", limit=20_000),
    "a holds more than 4,000,000 brackets; clear its saved output": F(
        "too-many-brackets", file="a", limit=4_000_000
    ),
    "a holds the marks of an unresolved git merge": F("git-merge", file="a"),
    "a is damaged: its JSON is not valid": F("invalid-json", file="a", detail=""),
    "a is damaged: its JSON is not valid at line 3": F(
        "invalid-json", file="a", detail=" at line 3"
    ),
    "a is JSON but not a notebook": F("other-json", file="a"),
    "a has none of the questions or answers of hw": F("no-questions", file="a", assignment="hw"),
    "a is not a notebook, and has no answers to hw": F("no-notebook", file="a", assignment="hw"),
    "a seems cut short: the end of the worksheet is not in it": F("cut-short", file="a"),
    f"a has no answers, and the work may be in {ODD}, c": F(
        "work-elsewhere", file="a", others=[ODD, "c"]
    ),
    "a is stamped for another assignment: w1, w2, not hw": F(
        "other-assignment", file="a", stamped=["w1", "w2"], assignment="hw"
    ),
    f"a is empty. The provisional mark is for {ODD}": F(
        "unreadable-candidate", problem=F("empty-file", file="a"), chosen=ODD
    ),
}
REVIEWS = {
    **{text + FILE: finding for text, finding in PROBLEMS.items()},
    FAULT: F("fault", cause="it broke.\nTwice"),
    f"größe: {FAULT}": F("fault", cause="it broke.\nTwice", part="größe"),
    f"x: The code for x seems to be in a comment, so it did not run{DECIDE}": F(
        "code-in-comment", part="x"
    ),
    "x: x is set again further down, and that value would score 1.33333 in place of 0.666667"
    f"{DECIDE} Its provisional score is 0.6667.": F(
        "set-again", part="x", later=4 / 3, score=2 / 3, provisional=0.6667
    ),
    "x is in doubt. Its provisional score is 0.": F("in-doubt", part="x", provisional=0.0),
    "x was overridden to 1.5 on work that was missing, but attempt 3 counts. Override it again, or "
    "`grader resolve` to let the new score stand.": F(
        "override-elsewhere", part="x", score=1.5, work=F("missing-work"), attempt=3
    ),
    "x: Unheard of": F("other-review", part="x", text="Unheard of"),
    f"Unheard of{FILE}": F("other-review", text=f"Unheard of{FILE}"),
}
FLAGS = {
    "absent-module: torch, cv2": F("absent-module", modules=["torch", "cv2"]),
    "chose-file: a holds all the work of the others": F("chose-file", file="a"),
    "earlier-revision": F("earlier-revision"),
    "files-left-out: big.csv": F("files-left-out", files=["big.csv"]),
    "grader-fault": F("grader-fault"),
    "put-back: abs, coin": F("put-back", names=["abs", "coin"]),
    "restored-givens: fence": F("restored-givens", questions=["fence"]),
    "untouched": F("untouched"),
    "unusable-file: a is empty": F("unusable-file", problem=F("empty-file", file="a")),
    "unusable-file: who knows": F("other-flag", label="unusable-file", text="who knows"),
    "unheard-of": F("other-flag", label="unheard-of", text=""),
}


@pytest.mark.parametrize("text", [*REVIEWS, *FLAGS])
def test_a_sentence_becomes_its_finding_and_reads_the_same(text):
    typed, made = (
        (typed_flag(text), FLAGS[text]) if text in FLAGS else (typed_review(text), REVIEWS[text])
    )
    assert typed.identity == made.identity
    assert typed.text == made.text == text


def test_no_text_is_lost_however_it_is_mangled():
    rng, sentences = random.Random(0), list(REVIEWS)
    for _ in range(2_000):
        one, other = rng.choices(sentences, k=2)
        text = one[: rng.randrange(1, len(one))] + rng.choice(["", "{0}", ": ", "\n"])
        text += other[rng.randrange(len(other) - 1) :]
        typed = typed_review(text)
        assert typed.text == text
        assert F.from_data(typed.as_data()) == typed
