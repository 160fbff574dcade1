"""A walk through the server that brings up each kind of page, with its name and its HTML."""

import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import grader
from grader.course.folder import Course
from grader.gradebook import accounts
from grader.gradebook.book import Gradebook
from grader.gradebook.marks.derive import class_marks
from grader.web.app import create_app
from grader.web.settings import Settings
from grader.web.site import Site
from grader.web.work.renderers import Renderers
from tests.authors import replace_in
from tests.web.campus import STAFF, TINY, Campus, Visitor
from tests.web.lti.connected import LMS, Connected, field
from tests.web.lti.platform import person
from tests.web.test_week import ROSTER, TWO_SIDES, do, file, then, zipped

Pages = Iterator[tuple[str, str]]
TABS = ("week", "", "review", "marking", "requests", "history", "release")


def tour(campus: Campus) -> Pages:
    for stage in (_before_any_work, _handing_in, _marking, _afterwards, _lms, _new_course):
        yield from stage(campus)


def _pages(visitor: Visitor, prefix: str, root: str, *paths: str) -> Pages:
    for path in paths:
        page = visitor.get(f"{root}/{path}".rstrip("/"), follow_redirects=True)
        if page.status_code != 200:
            raise SystemExit(f"{page.request.path} was answered with {page.status}.")
        yield f"{prefix}-{path.replace('/', '-') or 'home'}", page.text


def _before_any_work(campus: Campus) -> Pages:
    head = campus["head"]
    yield "sign-in", campus.stranger().get("/sign-in").text
    yield "wrong-link", campus.stranger().sign_in("0" * 40).text
    yield "not-found", head.get("/nothing").text
    yield from _pages(head, "course", "/staff", "", "people", "class-list", "backup", "lms")
    yield from _pages(head, "empty", STAFF, *TABS, "due", "hand-out", "work")
    yield "new-tutor", head.post("/staff/people/tutors/add", name="Uli").text
    yield "roster-preview", do(campus, "/staff/class-list", list=file("c.csv", ROSTER)).text
    yield "task-stopped", do(campus, "/staff/class-list", list=file("c.pdf", "%PDF-1")).text
    groups = file("g.csv", "student,group\nada,A\nbob,A\n")
    yield "groups-preview", do(campus, f"{STAFF}/groups", sheet=groups).text
    waiting = head.post(f"{STAFF}/hand-out", how="codes")
    yield "task-waiting", waiting.text
    yield "task-files", campus.do_tasks(waiting).text


def _handing_in(campus: Campus) -> Pages:
    ada = campus["ada"]
    campus.configure(due_in=30, policy='timezone = "UTC"\npenalty = 10\ngrace = "15 minutes"')
    yield "student-assignments", ada.get("/", follow_redirects=True).text
    yield from _pages(ada, "student-before", TINY, "", "worksheet")
    practice = ada.post(f"{TINY}/practice")
    yield "practice", practice.text
    receipt = ada.upload(campus.solved("ada", swap=TWO_SIDES))
    yield "receipt-waiting", receipt.text
    campus.work()
    yield "receipt", ada.get(receipt.request.path).text
    yield "wrong-upload", ada.upload(b"%PDF-1", "essay.pdf").text
    campus.work()
    campus.hand_in("ada", swap=TWO_SIDES)
    yield from _pages(ada, "student-handed-in", TINY, "")
    files = {
        "bob.ipynb": campus.solved("bob", why="A square has not the least edge."),
        "cyd.ipynb": campus.solved("bob"),
        "mine.py": b"area = 1",
    }
    yield "taken-in", do(campus, f"{STAFF}/work", download=zipped(files)).text
    yield from _pages(campus["head"], "staff", STAFF, *TABS[:4], "work", "due", "students/cyd")


def _marking(campus: Campus) -> Pages:
    head, path = campus["head"], campus.answer_page("cyd")
    head.post(f"{STAFF}/marking/deal", marker=["Hana Head", "Tom Tutor"], by="evenly")
    lines = re.findall(r'name="(line-\w+)"', head.get(campus.answer_page("ada")).text)
    comment = "The right shape.\n\nSay why no other does better."
    campus.give("ada", campus.items[:1], comment=comment, **{lines[-1]: "Name the unit."})
    campus.give("bob", [], nothing="on")
    page = head.get(path)
    yield "answer", page.text
    campus.opened().override("cyd", "why", 2, reason="explained in class")
    yield "answer-refused", head.send(page, path, item=campus.items, comment="Well put.").text
    yield "answer-replaced", head.get(f"{STAFF}/marking/parts/why/1").text
    attempt = f"attempts/{campus.mark('ada').attempt.id}"
    marking = ("marking", "marking/parts/why/second-look", "rubrics/why")
    yield from _pages(head, "marked", STAFF, *marking, attempt, f"{attempt}/code")


def _afterwards(campus: Campus) -> Pages:
    head, ada = campus["head"], campus["ada"]
    campus.opened().resolve("cyd", reason="swapped by mistake")
    yield "asking", head.post(f"{STAFF}/release/solutions").text
    campus.release("marks")
    campus.release("solutions")
    ada.post(f"{TINY}/requests", part="why", text="I did give a reason.")
    ada.post(f"{TINY}/requests", part="perimeter", text="It is half of it.")
    page = head.get(f"{STAFF}/requests")
    head.send(page, re.search(rf'action="({STAFF}/requests/\d+)"', page.text)[1], text="Where?")
    yield from _pages(ada, "student-after", TINY, "", "feedback", "feedback/file", "solutions")
    yield from _pages(head, "after", STAFF, *TABS, "report", "students/ada", "regrade", "feedback")
    yield "export", head.post(f"{STAFF}/export", lms="csv").text
    replace_in(campus.course.solutions / "basics/rectangle/question.py", "=0.25", "=0.125")
    preview = do(campus, f"{STAFF}/regrade")
    yield "regrade-preview", preview.text
    yield "regraded", then(campus, preview, "apply").text
    yield "hints", do(campus, f"{STAFF}/feedback", how="hints").text
    yield "backed-up", do(campus, "/staff/backup").text


def _lms(campus: Campus) -> Pages:
    both = Connected(campus)
    with both.lms:
        yield "lti-registered", both.register().text
        yield "lti-refused", both.launch("u-hana", column=None).text
        yield "lms-course-waits", campus["head"].get(LMS).text
        both.course.allow_lms_course(1, "Hana Head")
        choices = both.launch("u-hana", column=None)
        yield "lti-choose", choices.text
        chosen = {"ticket": field(choices, "ticket"), "assignment": "tiny"}
        page = campus.stranger().post("/lti/choose", **chosen)
        yield "lti-chosen", page.text.replace(" data-send", "")  # Or it would leave at once.
        both.lms.take_links(field(page, "JWT"))
        framed = {"headers": {"Sec-Fetch-Dest": "iframe"}, **both.lms.login_form("u-ada")}
        yield "lti-window", campus.stranger().post("/lti/login", **framed).text
        both.lms.people["u-new"] = person("Ada Quill", "ada", "bob@example.edu")
        both.rounds()
        yield "lms", campus["head"].get(LMS).text
        yield "lms-marks", campus["head"].get(f"{STAFF}/lms").text


def _new_course(campus: Campus) -> Pages:
    accounts.remove_tutor(campus.book, "Hana Head")
    link, first = campus.site.first_link.make(campus.book, ""), campus.stranger()
    yield "welcome", first.get("/welcome").text
    yield "welcomed", first.post("/welcome", name="Ida", link=link).text


def tour_of_demo(root: Path) -> Pages:
    """The pages that show a long worksheet, with its mathematics and tables, and a whole class."""
    grader(root, "packs", "dp-workshop", "Tia", "--afresh")
    course, settings = Course(root), Settings()
    with Gradebook.open(course.state) as book:
        site = Site(course, book, settings, Renderers(root, 0))
        head, student = (Visitor(create_app(site), settings.url) for _ in range(2))
        opened = site.open_course("Hana").assignment("dp-workshop")
        marks = [m for m in class_marks(course, book, opened.spec) if m.attempt and m.unmarked]
        mark = min(marks, key=lambda each: each.auto)
        accounts.add_tutor(book, "Hana", head=True)
        head.sign_in(accounts.issue_tutor_link(book, "Hana"))
        student.sign_in(accounts.issue_student_link(book, mark.student))
        opened.set_published(True)
        for what in ("marks", "solutions"):
            opened.decide("release", True, subject=what)
        staff = "/staff/assignments/dp-workshop"
        yield from _pages(head, "demo", staff, "", "review", "marking", "report")
        for name, path in {
            "record": f"students/{mark.student}",
            "notebook": f"attempts/{mark.attempt.id}",
            "answer": f"marking/parts/{mark.unmarked[0]}/{mark.attempt.id}",
        }.items():
            yield f"demo-{name}", head.get(f"{staff}/{path}").text
        yield from _pages(student, "demo", "/assignments/dp-workshop", "worksheet", "feedback")
    yield "demo-pack", min(root.glob("build/*/marking/*/tia/*.html")).read_text("utf-8")
