"""What the guard does for every form, tried on a route that counts what it is sent."""

import io
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from flask import request

from grader.errors import GraderError
from grader.gradebook.attempts import attempts_of
from grader.gradebook.personal import shred_leftovers
from grader.tutor.facade import OpenAssignment
from grader.web.app import create_app
from grader.web.confirming import confirm
from grader.web.guard import once
from grader.web.pages import done, download
from tests.web.campus import words

FORM = "/staff/people/links"


class Counting:
    """Stands in for the view of one route."""

    def __init__(self, campus):
        self.campus, self.acts, self.before = campus, [], lambda: None
        self.answer = lambda: done(f"Act {len(self.acts)}.", "people.show")
        self.restart()

    def restart(self):
        app = create_app(replace(self.campus.site, memory=type(self.campus.site.memory)()))
        app.view_functions["people.links"] = self.view
        self.campus["head"].client.application = app

    def view(self):
        self.before()
        files = {name: file.read() for name, file in request.files.items()}
        self.acts.append((request.form.get("text"), files))
        return self.answer()


@pytest.fixture
def route(campus):
    return Counting(campus)


def refuse():
    raise GraderError("Not now.")


def test_a_repeat_gets_the_first_answer_and_a_fresh_page_acts_again(campus, route, monkeypatch):
    head = campus["head"]
    csrf = head.csrf
    assert "Act 1." in head.post(FORM, csrf=csrf).text
    route.restart()
    assert "Act 1." in head.post(FORM, csrf=csrf).text
    assert "Act 2." in head.post(FORM, csrf=csrf, text="other").text
    assert "Act 3." in head.post(FORM, csrf=csrf, file=(io.BytesIO(b"a"), "f")).text
    assert "Act 4." in head.post(FORM, csrf=csrf, file=(io.BytesIO(b"b"), "f")).text
    assert "Act 5." in head.post(FORM).text
    monkeypatch.setattr(once, "DOUBLE_CLICK", timedelta(0))
    assert "not done again. The answer then was: Act 1." in head.post(FORM, csrf=csrf).text


def test_the_second_click_waits_for_the_first(campus, route, monkeypatch):
    both, take_turn = threading.Barrier(2, timeout=60), once._take_turn
    monkeypatch.setattr(once, "_take_turn", lambda digest: (both.wait(), take_turn(digest)))
    route.before = lambda: threading.Event().wait(0.2)
    route.answer = lambda: download("links.csv", b"a secret link")
    with ThreadPoolExecutor(2) as pool:
        answers = list(pool.map(lambda _: campus["head"].post(FORM), range(2)))
    assert len(route.acts) == 1
    for answer in answers:
        assert answer.data == b"a secret link"
        assert "links.csv" in answer.headers["Content-Disposition"]
    with closing(sqlite3.connect(campus.book.path)) as stored:
        assert b"secret".hex() not in "".join(stored.iterdump()).lower()
    monkeypatch.undo()
    shred_leftovers(campus.book)
    assert "It was not done again" in campus["head"].post(FORM).text
    assert len(route.acts) == 1


def test_a_form_that_a_stop_cut_short_is_neither_repeated_nor_called_done(campus, route):
    head = campus["head"]
    head.post(FORM, follow=False)
    campus.book.execute("UPDATE web_sent_forms SET answer = NULL")
    assert "Look whether it was done" in head.post(FORM).text
    assert len(route.acts) == 1


@pytest.mark.parametrize("stored", [False, True])
def test_an_upload_that_a_stop_cut_short_goes_in_once_at_its_first_time(
    campus, monkeypatch, stored
):
    ada, hand_in = campus["ada"], OpenAssignment.hand_in

    def stop(*args):
        if stored:
            hand_in(*args)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(OpenAssignment, "hand_in", stop)
        ada.upload(b"area = 1")
    restarted = datetime.now(UTC)
    assert "Your work is in" in words(ada.upload(b"area = 1"))
    [attempt] = attempts_of(campus.book, "tiny", "ada")
    assert attempt.submitted_at < restarted
    assert len(campus.book.query("SELECT * FROM web_jobs WHERE kind = 'check'")) == 1


def test_a_form_that_failed_shows_what_was_typed_and_can_be_sent_again(campus, route):
    head, route.before = campus["head"], refuse
    assert "Some <long> words" in words(head.post(FORM, text="Some <long> words"))
    assert "My long words" in words(campus.stranger().post(FORM, text="My long words"))
    route.before = lambda: None
    assert "Act 1." in head.post(FORM, text="Some <long> words").text


def test_a_confirmation_carries_the_form_and_asks_again_if_the_effect_changes(campus, route):
    head, effects = campus["head"], ["3 links end."]
    route.before = lambda: confirm("Replace them?", effects, "Replace", "/")
    asked = head.post(FORM, text='a "b"', file=(io.BytesIO(b"content"), "f.csv"))
    assert "Replace them? 3 links end." in words(asked)
    effects[0] = "4 links end."
    asked = head.confirm(asked)
    assert "has changed since you were asked" in words(asked) and not route.acts
    assert "Act 1." in head.confirm(asked).text
    assert "Act 1." in head.confirm(asked).text
    assert route.acts == [('a "b"', {"file": b"content"})]
    assert "choose it again" in words(head.post(FORM, kept="gone"))
