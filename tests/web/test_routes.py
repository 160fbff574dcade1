"""Every route, walked as everybody. A new route fails here until it is given a line in `WHO`."""

import io
import re

import pytest
from flask import Blueprint, url_for

from grader.tutor.appeals import appeals_in
from grader.web import app as app_module
from grader.web.guard.rules import RULES
from tests.web.campus import TINY, Campus

EVERYONE = {"stranger", "owner", "classmate", "tutor", "head"}
STUDENTS = {"owner", "classmate"}
OWNER = {"owner"}
STAFF = {"tutor", "head"}
HEAD = {"head"}
NO_SESSION = set()  # Only an LMS's own messages open these, as in lti/test_launches.py.

# Written apart from the app's own table, so that a slip in either one shows.
WHO = {
    endpoint: allowed
    for allowed, endpoints in [
        (EVERYONE, "sign_in.static sign_in.home sign_in.sign_in_page sign_in.sign_in"),
        (EVERYONE, "lti.keys"),
        (HEAD, "lms.show lms.invite lms.add lms.remove lms.course lms.learner lms.teacher"),
        (HEAD, "lms.retry lms.marks lms.zeros"),
        (NO_SESSION, "lti.register lti.login lti.launch lti.enter lti.choose"),
        (STUDENTS | STAFF, "sign_in.sign_out"),
        (STUDENTS, "student.assignments student.assignment student.worksheet student.handout"),
        (STUDENTS, "student.upload practice.start"),
        (STUDENTS, "feedback.show feedback.download feedback.ask feedback.solutions"),
        (OWNER, "student.receipt student.own_file practice.show practice.handout practice.upload"),
        (STAFF, "overview.assignments overview.whole_class overview.review overview.retry"),
        (STAFF, "overview.history overview.report requests.show requests.reply"),
        (STAFF, "record.show record.change record.repair record.notebook record.file"),
        (STAFF, "marking.parts marking.start marking.answer marking.save marking.names"),
        (STAFF, "marking.second_look marking.let_differ code_comments.show code_comments.save"),
        (STAFF, "rubric.show rubric.change"),
        (HEAD, "marking.deal release.show release.change release.export release.download"),
        (HEAD, "people.show people.tutors people.links people.student_link people.contact"),
        (EVERYONE, "welcome.show welcome.begin"),
        (STAFF, "week.show"),
        (HEAD, "course.roster course.preview_roster course.backup course.back_up"),
        (HEAD, "due.show due.change handouts.show handouts.make handouts.preview_groups"),
        (HEAD, "work.show work.take_in work.grade work.undo work.settle work.stray_file"),
        (HEAD, "regrades.show regrades.preview_regrade regrades.preview_amendment"),
        (HEAD, "returning.show returning.make"),
        (HEAD, "tasks.show tasks.apply tasks.retry tasks.fetch tasks.file"),
    ]
    for endpoint in endpoints.split()
}
NAMES = {"owner": "ada", "classmate": "bob", "tutor": "tutor", "head": "head"}
ACTIONS = {"record.change": "excuse", "people.tutors": "add", "people.student_link": "renew"}
ACTIONS["work.settle"] = "give"
ACTIONS["lms.course"] = "allow"


@pytest.fixture(scope="module")
def campus(tmp_path_factory, runner):
    """Marks and solutions are out, and Ada has an attempt, a practice variant and a request."""
    with Campus(tmp_path_factory.mktemp("routes") / "course", runner) as made:
        made["ada"].post(f"{TINY}/practice")
        made.hand_in("ada")
        made.release("marks")
        made.release("solutions")
        made["ada"].post(f"{TINY}/requests", part="area", text="Please look again.")
        made["head"].post("/staff/backup")
        yield made


def routes(campus):
    values = {
        "assignment": "tiny",
        "attempt": 1,
        "practice": 1,
        "part": "why",
        "student": "cyd",
        "name": "app.css",
        "form": "notebook",
        "number": 1,
        "task": 1,
        "what": "published",
    }
    for rule in campus.app.url_map.iter_rules():
        known = values | {"action": ACTIONS.get(rule.endpoint)}
        if rule.endpoint == "requests.reply":
            known["number"] = appeals_in(campus.book, "tiny")[0].request.id
        with campus.app.test_request_context():
            path = url_for(rule.endpoint, **{name: known[name] for name in rule.arguments})
        yield rule.endpoint, "POST" if "POST" in rule.methods else "GET", path


def visit(campus, who, endpoint, method, path):
    visitor = campus.stranger() if who == "stranger" else campus[NAMES[who]]
    if method == "GET":
        return visitor.get(path)
    visitor.get("/sign-in")
    fields = {"link": campus.link("cyd")} if endpoint == "sign_in.sign_in" else {}
    if endpoint.endswith(("upload", "repair")):
        fields["work"] = (io.BytesIO(b"area = 1"), "work.py")
    if endpoint == "student.upload":
        campus["head"].post("/staff/assignments/tiny/release/marks", undo="1", force="on")
        campus["head"].post("/staff/assignments/tiny/release/solutions", undo="1", force="on")
    response = visitor.post(path, follow=False, **fields)
    if endpoint == "student.upload":
        campus.release("marks")
        campus.release("solutions")
    if endpoint in ("sign_in.sign_in", "sign_in.sign_out") and who != "stranger":
        campus.forget(NAMES[who])
    return response


def test_every_route_has_a_rule(campus):
    assert {endpoint for endpoint, _, _ in routes(campus)} == set(WHO) == set(RULES)


@pytest.mark.parametrize("who", sorted(EVERYONE))
def test_each_route_lets_in_only_those_whom_it_is_for(campus, who):
    for endpoint, method, path in routes(campus):
        status = visit(campus, who, endpoint, method, path).status_code
        if who in WHO[endpoint]:
            # A POST here has no fields, so it may get as far as being told so.
            assert status in ((200, 303) if method == "GET" else (200, 303, 400, 409)), endpoint
        elif WHO[endpoint] == NO_SESSION:
            assert status == 403, endpoint
        elif who == "stranger":
            assert status == 401, endpoint
        else:
            assert status == (404 if (who, WHO[endpoint]) == ("classmate", OWNER) else 403), (
                endpoint
            )


def test_every_form_needs_its_token_and_our_origin(campus):
    for endpoint, method, path in routes(campus):
        if method == "POST" and WHO[endpoint] != NO_SESSION:
            visitor = campus["head" if "head" in WHO[endpoint] else "ada"]
            visitor.get("/sign-in")
            for spoiled in (
                {"csrf": ""},
                {"csrf": campus["bob"].csrf},
                {"csrf": "é"},
                {"headers": {"Origin": "https://elsewhere.example"}},
                {"headers": {"Origin": "null"}},
            ):
                refusal = visitor.post(path, **spoiled)
                assert refusal.status_code == 403, endpoint
                assert "came from another site" in refusal.text, endpoint


def test_every_page_has_a_strict_policy_and_loads_nothing_from_elsewhere(campus):
    for endpoint, method, path in routes(campus):
        if method == "GET":
            response = campus["head" if "head" in WHO[endpoint] else "ada"].get(path)
            policy = response.headers["Content-Security-Policy"]
            assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
            assert response.headers["X-Content-Type-Options"] == "nosniff"
            if response.mimetype == "text/html":
                assert not re.search(r'(src|href|action)="(https?:)?//', response.text), endpoint
                assert response.headers["Cache-Control"] == "no-store"
                if endpoint != "overview.report":
                    assert "unsafe" not in policy
                    assert not re.search(r"<style|<script>| style=| on\w+=", response.text), (
                        endpoint
                    )


def test_the_app_does_not_start_with_a_route_that_has_no_rule(campus, monkeypatch):
    class Extra:
        routes = Blueprint("extra", __name__)
        routes.add_url_rule("/extra", "page", lambda: "open to all")

    monkeypatch.setattr(app_module, "_FOR_STAFF", (*app_module._FOR_STAFF, Extra))
    with pytest.raises(RuntimeError, match=r"extra\.page"):
        app_module.create_app(campus.site)


@pytest.mark.parametrize(
    ("who", "path"),
    [
        ("ada", "/assignments/nothing"),
        ("ada", f"{TINY}/receipts/{10**30}"),
        ("ada", f"{TINY}/receipts/1/files/0"),
        ("ada", f"{TINY}/receipts/1/files/2"),
        ("ada", f"{TINY}/practice/{10**30}"),
        ("ada", "/static/..%2fbase.html.j2"),
        ("head", "/staff/assignments/tiny/students/nobody%00"),
        ("head", "/staff/assignments/tiny/marking/parts/area"),
    ],
)
def test_what_does_not_exist_gets_a_plain_page(campus, who, path):
    response = campus[who].get(path)
    assert response.status_code == 404
    assert "There is no such page" in response.text
