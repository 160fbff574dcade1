"""A tutor's action does what its page says, and what cannot be taken back is asked about."""

import base64
import csv
import io
import re

import pytest

from grader.formats.wording import finds
from grader.gradebook.decisions import decision_log
from grader.gradebook.groups import set_group
from grader.gradebook.students import Student, save_students
from tests.web.campus import STAFF, TINY, words
from tests.web.test_position import store

ADA = f"{STAFF}/students/ada"


def act(campus, action, student="ada", **fields):
    tutor, record = campus["tutor"], f"{STAFF}/students/{student}"
    return tutor.send(tutor.get(record), f"{record}/{action}", reason="a reason", **fields)


def notice(page):
    tone, text = re.search(r'class="note (\w+)" role="status">(.*?)</p>', page.text).groups()
    return f"{tone}: {text}"


def test_a_second_extension_says_that_it_replaces_the_first(campus, cli):
    campus.configure(due_in=1)
    assert "good: Saved." in notice(act(campus, "extend", until="3d"))
    first = campus.mark("ada").due
    asked = act(campus, "extend", until="1d")
    assert "replaces their extension" in words(asked) and "moves earlier" in words(asked)
    assert campus.mark("ada").due == first
    assert "Their due time is now" in notice(campus["tutor"].confirm(asked))
    assert (first - campus.mark("ada").due).days == 2
    told = cli("extend", "tiny", "ada", "2h", "--reason", "x", cwd=campus.course.root)
    assert "moves earlier" in told.output


def test_an_extension_that_reopens_uploads_after_the_solutions_is_asked_about(campus):
    campus.configure(due_in=-1)
    campus.release("solutions")
    assert "may have read the solutions" in words(act(campus, "extend", until="2d"))
    assert not campus.opened().availability("ada").uploads


def test_what_is_saved_and_does_not_count_is_not_green(campus):
    campus.configure(due_in=-100, policy='cutoff = "1h"')
    store(campus, "ada", campus.mark("ada").due.replace(year=2100), 1)
    late = notice(act(campus, "override", part="area", score="1"))
    assert late.startswith("warn") and "earns nothing" in late
    act(campus, "excuse")
    assert "warn" in notice(act(campus, "override", part="area", score="2"))


@pytest.mark.parametrize("chosen", [False, True])
def test_a_repair_with_the_wrong_file_says_so_and_is_taken_back_whole(campus, chosen):
    campus.hand_in("ada")
    if chosen:
        campus.opened().choose_attempt("ada", 1, reason="asked")
    before, tutor, path = campus.mark("ada"), campus["tutor"], f"{STAFF}/attempts/1/repair"
    refused = tutor.post(path, form="repair", work=(io.BytesIO(campus.solved("bob")), "bob.ipynb"))
    assert "bob.ipynb will be used" in words(refused)
    told = notice(tutor.send(refused, path, reason="a colon"))
    assert told.startswith("warn") and "another student" in told and "take the repair back" in told
    act(campus, "unrepair")
    assert campus.mark("ada") == before
    assert campus.opened().position("ada").upload.in_play != chosen


def test_a_copied_file_can_be_given_0_and_a_cleared_review_reopened(campus, cli):
    campus["ada"].upload(campus.solved("bob"))
    campus.work()
    campus.opened().override("ada", "area", 1, reason="a reason")
    held = campus.mark("ada")
    for fields, total in (({"zero": "all"}, 0), ({}, None)):
        act(campus, "resolve", **fields)
        assert (campus.mark("ada").status, campus.mark("ada").total) == ("graded", total)
        act(campus, "reopen")
        mark = campus.mark("ada")
        assert (mark.causes, mark.auto, mark.unmarked) == (held.causes, held.auto, ["why"])
    for option, status in (("--zero-all", "graded"), ("--undo", "needs-review")):
        cli("resolve", "tiny", "ada", option, "--reason", "x", cwd=campus.course.root)
        assert campus.mark("ada").status == status


def test_work_that_we_have_not_graded_cannot_be_given_0(campus):
    campus["ada"].upload(b"area = 1")
    assert "no 0 was given" in words(
        campus["tutor"].post(f"{ADA}/resolve", reason="x", zero="all", seen=99, counted=1)
    )


def test_each_finding_has_a_button_that_opens_its_mend(campus):
    campus.paper("ada"), campus.paper("bob")
    files = {student: campus.solved(student) for student in ("ada", "bob")}
    set_group(campus.book, "tiny", ["ada", "bob"], "group-1")
    campus["ada"].upload(files["bob"])
    campus["cyd"].upload(b"%PDF")
    campus.work()
    tutor = campus["tutor"]
    review = tutor.get(f"{STAFF}/review")
    link = re.search(r'href="([^"#]*)#repair">Grade a repaired copy', review.text)[1]
    assert '<details id="repair" open' in tutor.get(link).text
    tutor.confirm(tutor.send(review, f"{STAFF}/students/bob/numbers"))
    campus.work()
    assert (campus.mark("ada").status, campus.mark("ada").auto) == ("graded", 8)


def test_a_release_and_a_reopening_say_their_effect_and_ask(campus):
    head, tutor = campus["head"], campus.opened()
    head.post(f"{STAFF}/release/published", undo="1")
    asked = head.post(f"{STAFF}/release/solutions")
    assert "3 students can read the solutions" in words(asked) and "not published" in words(asked)
    assert not tutor.is_released("solutions")
    head.confirm(asked)
    assert "cannot see" not in words(head.get(STAFF))
    assert "uploads stay closed" in notice(head.post(f"{STAFF}/release/published"))
    campus.release("marks")
    assert "Nobody can hand in" in notice(head.post(f"{STAFF}/release/solutions", undo="1"))
    asked = head.post(f"{STAFF}/release/marks", undo="1")
    assert "open again for 3 students, who may have read the solutions" in words(asked)
    assert not tutor.availability("ada").uploads
    assert "3 students can hand in" in notice(head.confirm(asked))


@pytest.mark.parametrize("changed", ["", "on"])
def test_a_download_never_has_marks_from_before_a_change(campus, changed):
    store(campus, "ada", None, 1, "blank")
    head, file = campus["head"], f"{STAFF}/export/file"
    made = head.post(f"{STAFF}/export", lms="csv", changed=changed)
    assert head.send(made, file).data == head.send(made, file).data
    assert [each.kind for each in decision_log(campus.book, "tiny")].count("export") == 1
    campus.opened().override("ada", "area", 0, reason="copied")
    stale = head.send(made, file)
    assert "Nothing was downloaded" in notice(stale) and ": ada." in notice(stale)
    [row] = csv.DictReader(head.send(stale, file).data.decode("utf-8-sig").splitlines())
    assert row["total"] == "6"


def test_a_refused_export_keeps_its_file_and_early_zeros_are_asked_about(campus):
    store(campus, "ada", None, 1)
    campus.configure(due_in=5)
    head, path = campus["head"], f"{STAFF}/export"
    listed = b"Student,ID,SIS User ID,Section,Three small questions (7)\nPoints Possible,,,,10\n"
    listed += b'"Quill, Ada",1,ada,Mon,\n"Marsh, Bob",2,bob,Mon,\n'
    refused = head.post(path, form="export", lms="canvas", into=(io.BytesIO(listed), "week3.csv"))
    assert "Leave out students who are unfinished”" in words(refused)
    asked = head.send(refused, path, lms="canvas", auto_only="on", missing_as_zero="on")
    assert "before the due time of 2 students: bob, cyd" in words(asked)
    assert "of week3.csv" in words(head.confirm(asked))


def test_replacing_links_asks_and_a_reload_ends_none(campus):
    ada, head = campus["ada"], campus["head"]
    asked = head.post("/staff/people/students/ada/renew")
    assert "signed out everywhere" in words(asked) and ada.get(TINY).status_code == 200
    shown = [re.search(r"#(\w{48})", head.confirm(asked).text)[1] for _ in range(2)]
    assert campus.stranger().sign_in(shown[0]).status_code == 200 and shown[0] == shown[1]
    done = head.confirm(head.post("/staff/people/links", renew="1"))
    sheet = base64.b64decode(re.search(r'base64,([^"]*)', done.text)[1]).decode("utf-8-sig")
    links = [row["link"] for row in csv.DictReader(sheet.splitlines())]
    assert [campus.stranger().sign_in(link).status_code for link in links] == [200] * 3


def test_someone_locked_out_is_told_whom_to_ask(campus):
    assert "ask Hana Head." in words(campus.stranger().sign_in("old"))
    campus["head"].post("/staff/people/contact", contact="<b>the office</b>, room 4")
    assert "ask <b>the office</b>, room 4." in words(campus.stranger().get(TINY))


def test_the_class_has_no_mean_from_blank_work_alone_and_the_report_leads_back(campus):
    store(campus, "ada", None, 0, "blank")
    store(campus, "bob", None, 1)
    save_students(campus.book, [Student("s7", "José Núñez")])
    tutor = campus["tutor"]
    page = words(tutor.get(f"{STAFF}?find=nunez+jose"))
    assert "autograded parts: mean 4, with writing still to mark" in page and "mean 0" not in page
    assert "José" in page and "Ada" not in page
    assert f'href="{STAFF}"' in tutor.get(f"{STAFF}/report").text


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("soren", "Søren"),
        ("obrien", "O’Brien"),
        ("ŁUK", "Lukasz"),
        ("yildiz", "Yıldız"),
        ("明", "李明"),
    ],
)
def test_a_name_is_found_however_it_is_typed(typed, name):
    assert finds(typed, name) and not finds(typed, "Ada")


def test_marks_that_a_worksheet_puts_in_doubt_are_not_released(campus, monkeypatch):
    from grader.lms.intake import stated_times

    monkeypatch.setattr(stated_times, "marks_in_doubt", lambda *_: ["In doubt: ada."])
    refused = campus["head"].post(f"{STAFF}/release/marks", force="on")
    assert "The marks were not released. In doubt: ada." in words(refused)
    assert not campus.opened().is_released("marks")
