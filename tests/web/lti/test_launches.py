"""Who a launch signs in, and every reason to refuse one."""

import html
import re
import time

import jwt
import pytest

from grader.gradebook import accounts
from grader.lms.lti import launch as launch_module
from grader.web.launches import STATE_SECONDS, Launches
from tests.web.campus import STAFF, TINY, Campus, words
from tests.web.lti.connected import LMS, Connected, field
from tests.web.lti.platform import CLAIM, CLIENT, LINKING, ROLE, person


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """For the tests that change nothing."""
    with Campus(tmp_path_factory.mktemp("launches") / "course") as campus:
        made = Connected(campus)
        with made.lms:
            yield made.connect()


def assert_refused(visitor, response, why):
    assert response.status_code in (400, 403)
    assert why in words(response)
    assert visitor.get("/assignments").status_code == 401


def test_a_student_lands_on_the_assignment_with_the_numbers_of_their_personal_link(shared):
    visitor = shared.campus.stranger()
    page = shared.launch("u-ada", visitor=visitor)
    assert (page.request.path, "Ada Quill" in page.text) == (TINY, True)
    handout = f"{TINY}/handout/notebook"
    assert visitor.get(handout).data == shared.campus["ada"].get(handout).data
    assert visitor.get(handout).data != shared.campus["bob"].get(handout).data
    assert visitor.get(STAFF).status_code == 403
    visitor.post("/sign-out")
    assert visitor.get(TINY).status_code == 401


INSTITUTION = "http://purl.imsglobal.org/vocab/lis/v2/institution/person#"


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"exp": 1_700_000_000}, "has expired"),
        ({"exp": None}, "not a sound launch"),
        ({"iat": 4_000_000_000}, "dated in the future"),
        ({"iss": "https://other.example"}, "another LMS"),
        ({"aud": "another-tool"}, "another tool"),
        ({"aud": [CLIENT, "another-tool"]}, "another tool"),
        ({"azp": "another-tool"}, "another tool"),
        ({"nonce": "é"}, "answer to another launch"),
        ({"sub": ""}, "sub is missing"),
        ({CLAIM + "deployment_id": "another"}, "not the one that was registered"),
        ({CLAIM + "context": {"id": "history200"}}, "not connected"),
        ({CLAIM + "context": None}, "context is missing"),
        ({CLAIM + "version": "1.1"}, "not a sound launch"),
        ({CLAIM + "resource_link": "text"}, "not a sound launch"),
        ({CLAIM + "message_type": "LtiSubmissionReviewRequest"}, "message_type is missing"),
        ({CLAIM + "roles": [INSTITUTION + "Instructor"]}, "neither a student nor a teacher"),
        ({CLAIM + "roles": [ROLE + "Mentor"]}, "neither a student nor a teacher"),
    ],
)
def test_a_launch_with_a_wrong_claim_is_refused(shared, changes, why):
    visitor = shared.campus.stranger()
    assert_refused(visitor, shared.launch("u-ada", visitor=visitor, changes=changes), why)


@pytest.mark.parametrize("how", ["another key", "none", "HS256", "altered", "rubbish"])
def test_a_wrongly_signed_launch_is_refused(shared, how):
    visitor, lms = shared.campus.stranger(), shared.lms
    state, claims = shared.begin(visitor, "u-ada")
    as_bob = lms.sign(claims | {"sub": "u-bob"}).rpartition(".")[0]
    token = {
        "another key": lambda: lms.sign(claims, "second"),
        "none": lambda: jwt.encode(claims, None, "none", {"kid": lms.key}),
        "HS256": lambda: jwt.encode(claims, "k" * 32, "HS256", {"kid": lms.key}),
        "altered": lambda: f"{as_bob}.{lms.sign(claims).rpartition('.')[2]}",
        "rubbish": lambda: "é.é.é",
    }[how]()
    why = "not a sound launch" if how == "rubbish" else "signature is not the LMS's"
    assert_refused(visitor, shared.answer(visitor, state, token), why)


def test_a_replay_is_refused_at_each_step_and_after_a_restart(shared, monkeypatch):
    visitor = shared.campus.stranger()
    state, claims = shared.begin(visitor, "u-ada")
    token = shared.lms.sign(claims)
    ticket = shared.answer(visitor, state, token, follow=False).location
    visitor.get(ticket, follow_redirects=True)
    visitor.post("/sign-out")
    assert_refused(visitor, shared.answer(visitor, state, token), "used already")
    assert_refused(visitor, visitor.get(ticket), "used already")
    fresh, _ = shared.begin(visitor, "u-ada")
    assert_refused(visitor, shared.answer(visitor, fresh, token), "answer to another launch")
    monkeypatch.setitem(vars(shared.campus.site), "launches", Launches())
    assert_refused(visitor, shared.answer(visitor, state, token), "restarted")


def test_a_state_that_is_old_or_not_ours_is_refused(shared, monkeypatch):
    now = [time.time()]
    monkeypatch.setitem(vars(shared.campus.site), "launches", Launches(lambda: now[0]))
    visitor = shared.campus.stranger()
    state, claims = shared.begin(visitor, "u-ada")
    token = shared.lms.sign(claims)
    for forged in ("", "é", f"2{state[1:]}"):
        assert_refused(visitor, shared.answer(visitor, forged, token), "not begun here")
    now[0] += STATE_SECONDS + 2
    assert_refused(visitor, shared.answer(visitor, state, token), "took too long")


def test_nobody_is_signed_in_by_a_launch_that_another_browser_began(shared):
    state, claims = shared.begin(shared.campus.stranger(), "u-bob")
    other = shared.campus.stranger()
    assert_refused(other, shared.answer(other, state, shared.lms.sign(claims)), "another browser")


def test_two_tabs_may_launch_at_once(shared):
    visitor = shared.campus.stranger()
    for state, claims in [shared.begin(visitor, "u-ada") for _ in range(2)]:
        assert shared.answer(visitor, state, shared.lms.sign(claims)).request.path == TINY


def test_an_unregistered_lms_is_not_called_and_nobody_is_sent_to_it(shared):
    for change in ({"iss": "https://other.example"}, {"client_id": "another"}):
        form = shared.lms.login_form("u-ada") | change
        refusal = shared.campus.stranger().post("/lti/login", follow=False, **form)
        assert (refusal.status_code, refusal.location) == (403, None)


def test_in_a_frame_a_launch_offers_a_window_and_only_the_lms_may_frame_it(shared):
    visitor, form = shared.campus.stranger(), shared.lms.login_form("u-ada")
    page = visitor.post("/lti/login", headers={"Sec-Fetch-Dest": "iframe"}, **form)
    assert f"frame-ancestors {shared.lms.url};" in page.headers["Content-Security-Policy"]
    assert not {"X-Frame-Options", "Set-Cookie"} & set(page.headers.keys())
    target = html.unescape(re.search(r'href="([^"]*)" target="_blank"', page.text)[1])
    state, claims = shared.lms.authorise(visitor.get(target).location)
    inside = shared.answer(visitor, state, shared.lms.sign(claims))
    assert inside.request.path == TINY
    assert "frame-ancestors 'none'" in inside.headers["Content-Security-Policy"]


def test_only_a_teacher_chooses_and_the_answer_goes_only_to_the_lms(shared):
    visitor = shared.campus.stranger()
    assert_refused(visitor, shared.launch("u-ada", column=None), "Only a teacher")
    state, claims = shared.begin(visitor, "u-hana", None)
    claims[LINKING + "deep_linking_settings"]["deep_link_return_url"] = "https://other.example/"
    refusal = shared.answer(visitor, state, shared.lms.sign(claims))
    assert_refused(visitor, refusal, "not one of its registered sites")
    # Neither kind of ticket serves as the other.
    ticket = field(shared.launch("u-hana", column=None), "ticket")
    assert_refused(visitor, visitor.get(f"/lti/enter?ticket={ticket}"), "took too long")
    assert "Choose an assignment" in words(visitor.post("/lti/choose", ticket=ticket))
    state, claims = shared.begin(visitor, "u-ada")
    entering = shared.answer(visitor, state, shared.lms.sign(claims), follow=False).location
    refusal = visitor.post("/lti/choose", ticket=entering.partition("=")[2], assignment="tiny")
    assert_refused(visitor, refusal, "took too long")


def test_a_new_key_of_the_lms_is_fetched_but_not_for_every_unknown_one(both, monkeypatch):
    both.lms.key = "second"
    assert both.launch("u-ada").status_code == 403
    assert both.lms.calls.count("/keys") == 1
    monkeypatch.setattr(launch_module, "KEYS_PAUSE_SECONDS", 0)
    assert both.launch("u-ada").request.path == TINY


def test_a_teacher_is_a_tutor_and_never_the_one_whose_name_they_take(both):
    both.lms.people["u-new"] = person("Hana Head", role="Instructor")
    visitor = both.campus.stranger()
    assert both.launch("u-new", visitor=visitor).request.path == f"{STAFF}/week"
    assert "Hana Head (2)" in visitor.get(STAFF).text
    assert visitor.get(LMS).status_code == 403
    ticket = field(both.launch("u-new", column=None), "ticket")
    refusal = visitor.post("/lti/choose", ticket=ticket, assignment="tiny", publish="1")
    assert "Only the head tutor can publish" in words(refusal)
    accounts.remove_tutor(both.campus.book, "Hana Head (2)")
    assert_refused(visitor, both.launch("u-new", visitor=visitor), "removed you")
    both.campus["head"].post(f"{LMS}/teachers/2", tutor="Tom Tutor")
    assert "Tom Tutor" in both.launch("u-new").text


def test_a_teacher_of_another_course_gets_nothing_until_it_is_allowed(both):
    both.lms.people["u-other"] = person("Otto Other", role="Instructor")
    visitor, head = both.campus.stranger(), both.campus["head"]
    for column in (0, None):
        refusal = both.launch("u-other", column, visitor, context="history200")
        assert_refused(visitor, refusal, "History200 is not connected")
    both.rounds()
    assert not any("history200" in call for call in both.lms.calls)
    assert "Otto Other came from this course" in words(head.get(LMS))
    head.post(f"{LMS}/courses/2/allow")
    assert (
        both.launch("u-other", visitor=visitor, context="history200").request.path
        == f"{STAFF}/week"
    )
    head.confirm(head.post(f"{LMS}/courses/2/drop"))
    assert visitor.get(STAFF).status_code == 401


def test_an_unpublished_assignment_stays_shut_until_its_link_publishes_it(both):
    both.campus.opened().set_published(False)
    assert "not open yet" in words(both.launch("u-ada"))
    assert "it is not published" in words(both.campus["head"].get(LMS))
    both.add_link(publish="1")
    assert both.launch("u-ada").request.path == TINY
    gone = {CLAIM + "custom": {"assignment": "../gone"}}
    assert "which this course does not have" in words(both.launch("u-ada", changes=gone))
