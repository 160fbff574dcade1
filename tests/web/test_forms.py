"""A number means the same in a form as in a sheet."""

import pytest
from flask import Flask

from grader.errors import GraderError
from grader.web import forms


def entered(text):
    with Flask(__name__).test_request_context(method="POST", data={"score": text}):
        return forms.number("score")


@pytest.mark.parametrize(("text", "value"), [("1,5", 1.5), ("0,125", 0.125), ("", None)])
def test_a_decimal_comma_is_read(text, value):
    assert entered(text) == value


@pytest.mark.parametrize(("text", "cause"), [("1,000", "thousands"), ("nan", "not a number")])
def test_what_a_sheet_refuses_is_refused(text, cause):
    with pytest.raises(GraderError, match=cause):
        entered(text)
