"""Released marks reach the platform's gradebook, whatever it does meanwhile."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from grader.gradebook.accounts import remember_url
from grader.gradebook.presence import FILE_NAME
from tests.web.campus import STAFF, Campus, words
from tests.web.lti.connected import LMS, Connected
from tests.web.lti.platform import CLAIM, GRADES, person
from tests.web.serving import Server, wait_for

HALF_AN_HOUR = 1801


@pytest.fixture(scope="module")
def graded(tmp_path_factory, runner):
    """Ada and Bob are marked, Bob with a slip. Cyd handed in nothing."""
    with Campus(tmp_path_factory.mktemp("graded") / "course", runner) as campus:
        campus.hand_in("ada")
        campus.hand_in("bob", swap=("area = ", "area = 1 + "))
        for student in ("ada", "bob"):
            campus.give(student, campus.items)
    return campus.course


@pytest.fixture
def both(graded, tmp_path):
    with Campus(tmp_path / "course") as campus:
        shutil.copy(graded.state / "secret", campus.course.state)
        with closing(sqlite3.connect(graded.state / FILE_NAME)) as stored:
            stored.backup(campus.book.connection)
        made = Connected(campus)
        with made.lms:
            yield made.connect()


def marks(both):
    found = {f"u-{each}": both.campus.mark(each).total for each in ("ada", "bob")}
    assert found["u-ada"] != found["u-bob"] and all(found.values())
    return found


def release(both):
    both.campus.opened().release("marks", force=True)


def override(both, student, score):
    both.campus.opened().override(student, "area", score, reason="Looked again.")


def on_scores(answer):
    return lambda request: answer(request) if request.path.endswith("/scores") else None


def sent(both):
    return sum(call.endswith("/scores") for call in both.lms.calls)


def test_marks_go_on_release_and_corrections_follow(both):
    both.rounds()
    assert sent(both) == 0
    release(both)
    assert both.stages() == {"ada": "waiting", "bob": "waiting", "cyd": "missing"}
    both.rounds()
    before = both.lms.gradebook()
    assert before == marks(both)
    assert "2 in the LMS, 1 with no work" in words(both.campus["head"].get(LMS))

    override(both, "bob", 0.25)
    assert both.stages()["bob"] == "waiting"
    both.rounds()
    assert both.lms.gradebook() == marks(both) != before
    both.restart()
    both.rounds(after=HALF_AN_HOUR)
    assert sent(both) == 3


def test_the_week_asks_for_a_release_and_no_export_and_then_for_what_has_not_arrived(both):
    def week():
        return words(both.campus["head"].get(f"{STAFF}/week"))

    both.rounds()
    assert "Next Release the marks" in week()
    release(both)
    assert "2 marks not there yet" in week()
    both.rounds()
    assert "Next Take a backup" in week() and "2 in the LMS" in week()
    override(both, "ada", 0)
    assert "1 in the LMS, 1 not there yet" in week()
    both.lms.people["u-new"] = person("Ada Quill")
    both.launch("u-new")
    assert "Next Say who they are" in week()


def test_zeros_are_sent_only_on_request_and_cells_are_emptied_again(both):
    release(both)
    both.campus["head"].post(f"{STAFF}/lms", zeros="1")
    both.rounds()
    assert both.lms.gradebook() == marks(both) | {"u-cyd": 0}
    both.campus.opened().excuse("cyd", reason="Ill.")
    both.rounds()
    assert both.lms.gradebook() == marks(both)
    assert both.stages()["cyd"] == "excused"
    asking = both.campus["head"].post(f"{STAFF}/release/marks", undo="1")
    assert "cells in the LMS are emptied" in words(asking)
    both.campus["head"].confirm(asking)
    both.rounds()
    assert both.lms.gradebook() == {}


def test_an_unfinished_mark_is_never_sent_not_even_as_zero(both):
    both.campus["cyd"].upload(both.campus.solved("cyd"))
    release(both)
    both.campus.opened().set_lms_zeros(True)
    both.rounds()
    assert both.lms.gradebook() == marks(both)
    assert "Cyd Rowan cyd unfinished here" in words(both.campus["head"].get(f"{STAFF}/lms"))


def test_whoever_still_has_time_gets_no_mark_yet(both):
    both.campus.configure(due_in=-1)
    both.campus.opened().extend("ada", "2d", reason="Ill.")
    release(both)
    both.rounds()
    assert (set(both.lms.gradebook()), both.stages()["ada"]) == ({"u-bob"}, "working")


def test_a_platform_that_is_down_loses_no_mark_across_a_restart(both):
    both.rounds()
    both.lms.stop()
    release(both)
    for _ in range(12):
        both.rounds(after=3600)
    assert "the LMS did not answer" in words(both.campus["head"].get(LMS))
    assert {both.stages()[each] for each in ("ada", "bob")} == {"failing"}
    override(both, "ada", 0.5)
    both.restart()
    both.lms.start()
    both.rounds(after=901)
    assert both.lms.gradebook() == marks(both)
    assert sent(both) == 2
    both.rounds(after=121)
    assert "did not answer" not in words(both.campus["head"].get(LMS))


def test_a_platform_that_throttles_is_left_alone_for_as_long_as_it_asks(both):
    both.lms.before = on_scores(
        lambda _: sent(both) == 2 and ("", 429, {"Retry-After": "600"}) or None
    )
    release(both)
    both.rounds()
    calls = len(both.lms.calls)
    both.restart()
    both.rounds(after=500)
    assert (len(both.lms.calls), len(both.lms.gradebook())) == (calls, 1)
    both.rounds(after=101)
    assert both.lms.gradebook() == marks(both)


@pytest.mark.parametrize("fault", ["lost receipt", "spent token", "sign-in page"])
def test_a_sending_that_is_not_acknowledged_is_repeated(both, fault):
    both.rounds()
    if fault == "lost receipt":
        both.lms.after = on_scores(lambda _: ("", 502))
    elif fault == "spent token":
        both.lms.before = on_scores(lambda _: both.lms.tokens.clear())
    else:
        both.lms.before = on_scores(lambda _: ("", 302, {"Location": "/keys"}))
    release(both)
    both.rounds()
    assert both.stages()["ada"] == "failing"
    both.lms.before = both.lms.after = lambda request: None
    both.rounds(after=11)
    both.rounds(after=121)
    assert both.lms.gradebook() == marks(both)
    assert both.stages() == {"ada": "confirmed", "bob": "confirmed", "cyd": "missing"}


@pytest.mark.parametrize("status", [422, 500])
def test_one_refused_mark_holds_up_no_other(both, status):
    refuse = on_scores(lambda r: ({"error": "no"}, status) if b"u-ada" in r.get_data() else None)
    both.lms.before = refuse
    release(both)
    both.rounds()
    assert both.stages() == {"ada": "failing", "bob": "confirmed", "cyd": "missing"}
    assert f"answered {status}" in words(both.campus["head"].get(f"{STAFF}/lms"))


def test_marks_are_read_back_from_every_page_and_a_difference_is_shown(both):
    both.lms.page_size, both.lms.columns[0]["scoreMaximum"] = 1, 100
    release(both)
    both.rounds()
    assert both.lms.gradebook()["u-ada"] == 100
    assert both.stages() == {"ada": "confirmed", "bob": "confirmed", "cyd": "missing"}
    both.lms.locked.add("u-ada")
    override(both, "ada", 0)
    both.rounds()
    assert "It may be overridden or locked" in words(both.campus["head"].get(f"{STAFF}/lms"))
    both.lms.locked.clear()
    both.campus["head"].post(f"{LMS}/retry")
    both.rounds()
    assert both.stages()["ada"] == "confirmed" and both.lms.gradebook()["u-ada"] < 100


def test_marks_are_sent_again_when_a_teacher_changes_what_the_column_is_out_of(both):
    release(both)
    both.rounds()
    both.lms.columns[0]["scoreMaximum"] = 100
    both.rounds(after=121)
    both.rounds(after=121)
    assert (sent(both), both.stages()["ada"]) == (4, "confirmed")


def test_marks_go_only_to_a_column_that_the_platform_tied_to_the_assignment(both):
    del both.lms.columns[0]["resourceId"]
    both.lms.columns[0]["label"] = "tiny"
    release(both)
    both.rounds()
    assert (sent(both), both.stages()["ada"]) == (0, "no-column")
    both.lms.scopes = [GRADES + "score"]
    both.launch("u-bob")
    both.rounds()
    assert (both.lms.gradebook(), both.stages()["ada"]) == (marks(both), "sent")
    # The teacher has pointed the link at something else.
    both.launch("u-bob", changes={CLAIM + "custom": {"assignment": "other"}})
    override(both, "ada", 0)
    both.rounds()
    assert sent(both) == 2


def test_a_column_is_followed_when_it_is_added_given_to_other_work_or_deleted(both):
    release(both)
    both.rounds()
    both.add_link()
    both.rounds(after=121)
    assert both.lms.gradebook(1) == both.lms.gradebook(0) == marks(both)
    assert "several columns" in words(both.campus["head"].get(LMS))
    both.lms.columns[0]["resourceId"] = "grader:other"
    both.lms.columns.pop()
    override(both, "ada", 0)
    both.rounds(after=121)
    assert (sent(both), both.stages()["ada"]) == (4, "no-column")


def test_a_copy_that_is_served_at_another_address_sends_nothing(both):
    remember_url(both.campus.book, "https://grader.example.edu")
    both.launch("u-ada")
    remember_url(both.campus.book, "http://127.0.0.1:8000")
    release(both)
    both.rounds()
    assert sent(both) == 0
    assert "knows this server as https://grader.example.edu" in words(both.campus["head"].get(LMS))
    both.launch("u-ada")
    both.rounds()
    assert both.lms.gradebook() == marks(both)


def test_the_server_sends_by_itself_what_was_released_while_it_was_stopped(both, tmp_path):
    remember_url(both.campus.book, url := both.campus.site.settings.url)
    both.launch("u-ada")
    release(both)
    with Server(both.campus.course.root, tmp_path / "log", "--url", url, "--jobs", "1"):
        wait_for(lambda: len(both.lms.cells) == 2)
    assert both.lms.gradebook() == marks(both)


def test_marks_follow_a_corrected_match(both):
    release(both)
    both.rounds()
    numbers = {each.student: each.id for each in both.course.lms_status().learners}
    both.course.match_learner(numbers["ada"], "cyd")
    both.course.match_learner(numbers["cyd"], "ada")
    both.rounds()
    assert both.lms.gradebook() == {"u-cyd": marks(both)["u-ada"], "u-bob": marks(both)["u-bob"]}
