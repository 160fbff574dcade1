"""What the types that are written as tests share: their options, and a test that raised."""

import ast
from dataclasses import replace
from inspect import cleandoc

from grader.checks.probes.observation import Failure, Observation
from grader.checks.questions.answer_type import Form, Verdict
from grader.errors import AuthorError

FORM = Form("as the question asks", "'test'")
"""By this form the handout knows that the part's name is no variable, and its example a test."""
UNREADABLE = "The answer is not of a kind that the test can use."


def checked_code(name: str, code: str) -> str:
    """`code` without the indentation that it has in `question.py`."""
    text = cleandoc(code) if isinstance(code, str) and code.startswith("\n ") else code
    try:
        ast.parse(text)
    except (SyntaxError, TypeError) as error:
        raise AuthorError(f"{name}: its test is not Python source text ({error}).") from error
    return text.strip("\n")


def failed(seen: Observation, raised: Failure | None, hint: str) -> Verdict:
    """The verdict on a test that did not pass. Its own message may hold an expected value."""
    if seen.value is True or (raised and raised.type == "NotImplementedError"):
        return Verdict("blank", feedback="No answer was given.")
    if raised and (raised.cell or raised.type == "NameError"):
        return Verdict("error", feedback=f"The code raised {raised} {hint}".strip(), failure=raised)
    if raised is None or "AssertionError" in (raised.type, *raised.bases):
        detail = {"test_raised": str(raised)} if raised else {}
        return Verdict("wrong", feedback=f"It fails this test. {hint}".strip(), detail=detail)
    return Verdict(
        "unreadable",
        feedback=f"{UNREADABLE} {hint}".strip(),
        failure=replace(raised, message=""),
        detail={"test_raised": str(raised)},
    )
