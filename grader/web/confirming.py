"""Saying what a form would do, and asking, before it does what cannot be taken back."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from flask import Response, request

from grader.formats.digests import digest
from grader.web.guard import once
from grader.web.pages import page


@dataclass
class Unconfirmed(Exception):
    question: str
    effects: Sequence[str]
    button: str
    back: str

    @property
    def seal(self) -> str:
        return digest(json.dumps([request.path, self.question, *self.effects]).encode())[:16]


def confirm(question: str, effects: Sequence[str], button: str, back: str) -> None:
    """Return if the person has agreed to just these effects. If not, leave the view, which undoes
    any transaction that is open, and ask. `back` is the address for those who decline."""
    asking = Unconfirmed(question, effects, button, back)
    if asking.seal not in request.form.getlist("confirmed"):
        raise asking


def ask(asking: Unconfirmed) -> Response:
    once.answer_afresh()
    return page(
        "confirm",
        asking=asking,
        changed="confirmed" in request.form,
        fields=[
            (name, value)
            for name, value in request.form.items(multi=True)
            if name not in ("csrf", "confirmed", "kept")
        ],
    )
