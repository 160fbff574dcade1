"""One long week in which every form is sent twice, and every page is read.

A form with typed text is first refused, and must give that text back. A new form fails here until
it has a line in that week.
"""

import io
import json
import re

from grader.documents.report import borrowing
from grader.gradebook import accounts, jobs, tasks
from grader.gradebook.groups import set_group
from grader.tutor.appeals import appeals_in
from grader.web.policy_form import shown
from tests.lms import school
from tests.web.campus import STAFF, TINY
from tests.web.every_form import Sender, forms_of
from tests.web.lti.connected import LMS, Connected
from tests.web.lti.platform import person

PEOPLE, WORK, RELEASE = "/staff/people", f"{STAFF}/work", f"{STAFF}/release"
WHY = {"reason": "For a reason"}
FAULT = json.dumps("`grader doctor` says why. To run students' code anyway, add --unsafe.")
NO_LINK_LEADS_TO = {
    "lti.login",
    "sign_in.static",
    "welcome.show",
    "lti.keys",
    "lti.register",
    "lti.enter",
}


def test_every_form_acts_once_and_no_page_speaks_in_commands(campus, monkeypatch):
    campus.book.stop_waiting_for_disk()
    monkeypatch.setattr(borrowing, "find_leads", lambda *_: [])  # Most of the report's time.
    sender, faults = Sender(campus, monkeypatch), {}
    for days in (hand_in, review, mark, release, run_the_week, connect, manage_people):
        days(campus, sender.twice)
        if days in (hand_in, release, run_the_week):
            faults |= sender.crawl("head") | sender.crawl("ada")
    assert faults == {}
    assert set(forms_of(campus.app)) - sender.sent == set()
    pages = {rule.endpoint for rule in campus.app.url_map.iter_rules() if "GET" in rule.methods}
    assert pages - sender.opened - NO_LINK_LEADS_TO == set()


def hand_in(campus, twice):
    twice("head", f"{STAFF}/due", f"{STAFF}/due", **due_form(campus))
    practice = twice("ada", TINY, f"{TINY}/practice").request.path
    twice("ada", TINY, f"{TINY}/uploads", work=("a.ipynb", campus.solved("ada")))
    campus["bob"].upload(campus.solved("ada"))
    campus["cyd"].upload(b"%PDF")
    campus.work()
    twice("ada", practice, f"{practice}/uploads", work=("a.py", b"area = 1"))
    campus.book.execute("UPDATE web_jobs SET state = 'failed', outcome = ? WHERE id = 5", [FAULT])
    assert jobs.failed_jobs(campus.book, "tiny")
    campus["head"].post(f"{STAFF}/export", lms="csv")


def empty_the_queue(campus):
    campus.book.execute("DELETE FROM web_jobs WHERE state = 'waiting'")


def due_form(campus):
    late = {"due": "2020-01-01T09:00", "timezone": "UTC", "penalty": "10", "penalty_cap": "30"}
    return shown(campus.assignment.config) | late


def review(campus, twice):
    def change(student, action, **fields):
        record = f"{STAFF}/students/{student}"
        twice("tutor", record, f"{record}/{action}", **fields)

    twice("tutor", f"{STAFF}/review", f"{STAFF}/retry")
    change("bob", "resolve", zero="all", **WHY)
    change("bob", "reopen", **WHY)
    change("bob", "excuse", **WHY)
    change("ada", "override", part="area", score="1", **WHY)
    change("ada", "extend", until="3 days", **WHY)
    change("ada", "extend", until="1 day", asks=True, **WHY)
    change("ada", "waive", **WHY)
    change("ada", "time", attempt=1, time="2020-01-05 09:00", **WHY)
    copy = ("c.ipynb", campus.solved("cyd"))
    twice("tutor", f"{STAFF}/students/cyd", f"{STAFF}/attempts/3/repair", work=copy, **WHY)
    change("cyd", "unrepair", **WHY)
    campus["cyd"].upload(campus.solved("cyd"))
    empty_the_queue(campus)
    change("cyd", "grade")
    change("cyd", "count", attempt=campus.mark("cyd").attempt.id, **WHY)
    campus.work()


def mark(campus, twice):
    marking, answer = f"{STAFF}/marking", campus.answer_page("ada")
    twice("head", marking, f"{marking}/deal", marker="Tom Tutor")
    twice("tutor", answer, answer, item=campus.items, comment="Well put")
    twice("tutor", answer, f"{marking}/names", hide="1")
    campus.give("cyd", campus.items[:1])
    twice("tutor", *[f"{marking}/parts/why/second-look"] * 2)
    code, rubric = f"{STAFF}/attempts/1/code", f"{STAFF}/rubrics/why"
    line = re.search(r'name="(line-\w+)"', campus["tutor"].get(code).text)[1]
    twice("tutor", code, code, **{line: "Name the unit"})
    twice("tutor", rubric, rubric, key="", text="Draws a picture", points="0")


def release(campus, twice):
    twice("head", RELEASE, f"{RELEASE}/marks", asks=True)
    twice("head", RELEASE, f"{RELEASE}/solutions", asks=True)
    twice("head", RELEASE, f"{RELEASE}/published", undo="1")
    twice("ada", f"{TINY}/feedback", f"{TINY}/requests", part="area", text="Look again")
    number = appeals_in(campus.book, "tiny")[0].request.id
    twice("tutor", f"{STAFF}/requests", f"{STAFF}/requests/{number}", text="I did", score="2")
    made = twice("head", RELEASE, f"{STAFF}/export", stores=False, lms="csv")
    twice("head", made, f"{STAFF}/export/file", afresh=True)


def run_the_week(campus, twice):
    def task(on, path=None, **fields):
        return campus.do_tasks(twice("head", on, path or on, **fields))

    files = {"x.py": b"1", "y.py": b"2", "z.py": b"3"}
    task(WORK, download=("w.zip", school.write_zip(io.BytesIO(), files).getvalue()))
    twice("head", WORK, f"{WORK}/strays/give", asks=True, student="Ada Quill")
    empty_the_queue(campus)
    task(WORK, f"{WORK}/grade")
    twice("head", WORK, f"{WORK}/strays/ignore", asks=True)
    twice("head", WORK, f"{WORK}/strays/undo")
    campus["head"].get(f"{WORK}/strays/file?label=z.py")
    twice("head", WORK, f"{WORK}/undo", asks=True)
    task(f"{STAFF}/hand-out", how="folders")
    task(f"{STAFF}/regrade", **WHY)
    task(f"{STAFF}/regrade", f"{STAFF}/amend", part="area", how="drop", **WHY)
    task(f"{STAFF}/feedback", how="pages")
    task(f"{STAFF}/hand-out", f"{STAFF}/groups", sheet=("g.csv", b"student,group\nzed,A\n"))
    preview = task("/staff/class-list", list=("c.csv", b"id,name\ndee,Dee\neve,Eve\n"))
    task(preview, f"{preview.request.path}/apply", add="1")
    backup = twice("head", "/staff/backup", "/staff/backup").request.path
    while tasks.claim(campus.book):
        tasks.give_back(campus.book, "The process stopped.")
    task(backup, f"{backup}/retry")
    twice("head", backup, f"{backup}/files/1")

    campus.paper("dee")
    eves = campus.solved("eve")
    set_group(campus.book, "tiny", ["dee", "eve"], "group-1")
    campus.opened().hand_in("dee", {"e.ipynb": eves}, campus.opened().policy.due_at)
    campus.work()
    twice("tutor", f"{STAFF}/review", f"{STAFF}/students/eve/numbers", asks=True)


def connect(campus, twice):
    both = Connected(campus)
    with both.lms:
        twice("head", LMS, f"{LMS}/invitations", sites=both.lms.url)
        both.connect()
        both.lms.people["u-ada"] = person("Ada Quill", "ada", "bob@example.edu")
        both.launch("u-ada")
        both.launch("u-hana", context="history200")
        twice("head", LMS, f"{LMS}/learners", student="ada")
        twice("head", LMS, f"{LMS}/teachers/1", tutor="Tom Tutor")
        twice("head", LMS, f"{LMS}/courses/2/allow")
        twice("head", LMS, f"{LMS}/courses/2/drop", asks=True)
        both.rounds()
        twice("head", f"{STAFF}/lms", f"{STAFF}/lms", zeros="1")
        twice("head", LMS, f"{LMS}/retry")
        twice("head", LMS, f"{LMS}/platforms/1/remove", asks=True)
        addresses = dict.fromkeys(("issuer", "login_url", "token_url", "keys_url"), both.lms.url)
        twice("head", LMS, f"{LMS}/platforms", client_id="c", deployment="1", **addresses)


def manage_people(campus, twice):
    twice("head", PEOPLE, f"{PEOPLE}/contact", contact="the course office")
    twice("head", PEOPLE, f"{PEOPLE}/links")
    twice("head", PEOPLE, f"{PEOPLE}/links", asks=True, renew="1")
    twice("head", PEOPLE, f"{PEOPLE}/students/bob/renew", asks=True)
    twice("head", PEOPLE, f"{PEOPLE}/students/bob/revoke", asks=True)
    twice("head", PEOPLE, f"{PEOPLE}/tutors/add", name="Vic Tor")
    twice("head", PEOPLE, f"{PEOPLE}/tutors/renew", asks=True)
    twice("head", PEOPLE, f"{PEOPLE}/tutors/remove", asks=True)
    twice(campus.stranger(), "/sign-in", "/sign-in", link=campus.link("cyd"))
    twice("head", PEOPLE, "/sign-out")
    accounts.remove_tutor(campus.book, "Hana Head")
    link = campus.site.first_link.make(campus.book, "")
    twice(campus.stranger(), "/welcome", "/welcome", name="Ida Head", link=link)
