"""What a student's pages say of their own position, held against the gradebook and the export."""

import csv
import html
import io
import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from grader.gradebook.attempts import add_attempt, attempts_of
from grader.gradebook.groups import set_group
from grader.gradebook.marks.model import points
from grader.gradebook.result import PartResult, Result
from grader.gradebook.results import save_result
from grader.gradebook.students import Student, save_students
from grader.lms.delivery.export import ExportOptions
from grader.tutor.appeals import appeals_in
from grader.tutor.regrading import one_step
from tests.web.campus import STAFF, TINY, Campus, words

CLASS = [f"s{number}" for number in range(12)]
COUNTS = ("last", "best", "first", "last-on-time")
PENALTIES = (
    "",
    "penalty = 10",
    'penalty = 15\npenalty_every = "12h"\npenalty_cap = 40\npenalty_of = "earned"',
    'penalty_steps = [{after = "0m", percent = 5}, {after = "1d", percent = 50}]',
)


def store(campus, student, at, share, writing="unmarked", repairs=None):
    """An attempt with a result made up for it, which earns about `share` of each part."""
    files = {"work.py": f"{student} {at} {share}".encode()}
    attempt = add_attempt(campus.book, "tiny", student, files, at, repairs=repairs)
    parts = []
    for name, part in campus.assignment.parts.items():
        manual = part.type.marked_by_hand
        given = (writing, 0 if writing == "blank" else None)
        given = given if manual else ("partial", share * part.points)
        parts.append(PartResult(name, "", *given, part.points, manual))
    save_result(campus.book, attempt, "tests", Result(tuple(parts)))
    return attempt


def live(campus, rng, student, now):
    """A random term's worth of uploads and of tutors' decisions."""
    tutor = campus.opened()
    for _ in range(rng.choice([0, 1, 2, 3, 4])):
        at = now - timedelta(hours=rng.randrange(1, 150), minutes=20)
        writing = rng.choice(["blank", "blank", "unmarked"])
        attempt = store(campus, student, at, rng.choice([0, 0.25, 0.5, 1]), writing)
        if rng.random() < 0.15:
            store(campus, student, None, 0.75, writing, repairs=attempt.id)
    own = attempts_of(campus.book, "tiny", tutor.checked_owner(student))
    if own and rng.random() < 0.25:
        tutor.choose_attempt(student, rng.choice(own).id, reason="asked")
    if rng.random() < 0.35:
        tutor.extend(student, rng.choice(["6h", "2d", "9d"]), reason="ill")
    if rng.random() < 0.2:
        tutor.waive(student, reason="outage")


def said(page, name):
    found = re.search(rf'id="{name}">(.*?)</p>', page.text, re.DOTALL)
    return " ".join(html.unescape(re.sub("<.*?>", "", found[1])).split()) if found else ""


def badges(page):
    """For each receipt on the assignment's page, what it says of counting."""
    rows = r'<li>\s*<div><a href="[^"]*/receipts/(\d+)".*?>(Counts|May count|Does not count)<'
    return {int(number): badge for number, badge in re.findall(rows, page.text, re.DOTALL)}


def cost_in(text):
    return 100 if "earns nothing" in text else float((re.findall(r"([\d.]+)% off", text) or [0])[0])


def check_receipts(visitor, page, mark, released):
    shown = badges(page)
    counted = mark.attempt and not mark.excused and (mark.attempt.repairs or mark.attempt.id)
    in_play = {number: badge for number, badge in shown.items() if badge != "Does not count"}
    if len(in_play) > 1:
        assert counted in in_play and set(in_play.values()) == {"May count"} and not released
    else:
        assert in_play == ({counted: "Counts"} if counted else {})
    for number, badge in shown.items():
        receipt = visitor.get(f"{TINY}/receipts/{number}")
        assert ("does not count" in words(receipt)) == (badge == "Does not count")
        if number == counted:
            assert cost_in(said(receipt, "fate")) == mark.lateness.percent
        if badge == "Does not count" or (number == counted and mark.lateness.percent):
            assert "accent good" not in receipt.text
    return set(shown.values())


def check_forecast(campus, student, effect):
    """Hand in the worst and the best work, take each back, and see what the gradebook did."""
    counted = []
    for share in (0, 1000):
        with one_step(campus.book, preview=True):
            new = store(campus, student, datetime.now(UTC), share)
            mark = campus.mark(student)
        counted.append(mark.attempt == new and not mark.excused)
    if "would not count" in effect:
        assert counted == [False, False]
        return "ignored"
    if counted[1]:
        assert cost_in(effect) == mark.lateness.percent
    if "would count if it scored" in effect:
        assert counted[1] or cost_in(effect) == 100
        return "competes"
    assert counted == [True, True]
    assert ("in place of your earlier" in effect) == bool(campus.mark(student).attempt)
    return "counts"


def check_marks(visitor, page, mark, exported):
    feedback, listed = words(visitor.get(f"{TINY}/feedback")), words(visitor.get("/assignments"))
    totals = [re.findall(r"([\d.]+) / 10", text) for text in (words(page), listed)]
    totals.append(re.findall(r"([\d.]+) out of 10", feedback))
    assert totals == [[] if exported in (None, "EX") else [exported]] * 3
    assert (exported == "EX") == ("You are excused" in feedback) == ("Excused" in listed)
    if mark.unmarked and not mark.excused:
        so_far = float(re.search(r"([\d.]+) out of 8 so far", feedback)[1])
        assert so_far == pytest.approx(mark.auto - mark.penalty, abs=1e-4)
    if mark.penalty and not mark.excused:
        assert f"Lateness cost {points(mark.penalty)} point" in feedback
    return "excused" if mark.excused else "total" if exported else "no total"


@pytest.mark.parametrize("seed", range(2))
def test_what_the_pages_say_agrees_with_the_gradebook(tmp_path, seed):
    rng, now, met = Random(seed), datetime.now(UTC), Counter()
    with Campus(tmp_path / "course") as campus:
        campus.book.stop_waiting_for_disk()
        campus.configure(due_in=-70)
        save_students(campus.book, [Student(each, each) for each in CLASS])
        set_group(campus.book, "tiny", CLASS[:2], "group-1")
        for student in CLASS:
            live(campus, rng, student, now)
        for student in rng.sample(CLASS, 2):
            campus.opened().excuse(student, reason="away")
        for counts in COUNTS * 2:
            rules = [f'counts = "{counts}"', rng.choice(PENALTIES)]
            rules += [rng.choice(["", 'grace = "3h"']), rng.choice(["", 'cutoff = "2d"'])]
            campus.configure(rng.choice([-100, -70, -30, -1, 20]), False, "\n".join(rules))
            tutor, released = campus.opened(), rng.random() < 0.5
            tutor.release("marks", force=True) if released else tutor.withdraw("marks")
            file = tutor.export_marks("csv", ExportOptions(partial=True)).data.decode("utf-8-sig")
            export = {row["id"]: row["total"] for row in csv.DictReader(file.splitlines())}
            for student in CLASS:
                visitor, mark = campus[student], campus.mark(student)
                page = visitor.get(TINY)
                out = "Read your feedback" in page.text
                met.update(check_receipts(visitor, page, mark, out))
                assert ("You are excused" in page.text) == mark.excused
                if out:
                    met[check_marks(visitor, page, mark, export.get(student))] += 1
                else:
                    met[check_forecast(campus, student, said(page, "effect"))] += 1
                    assert not re.search(r"[\d.]+ / 10", words(page))
    assert len(met) == 9, met


@pytest.mark.parametrize(
    ("policy", "terms"),
    [
        ("", "Late work loses no marks."),
        (
            'penalty = 10\npenalty_cap = 30\ngrace = "15m"',
            "with 15 minutes of grace. Late work loses 10% of the 10 points for each day, or part "
            "of one, after your due time, up to 30%.",
        ),
        (PENALTIES[2], "15% of what it earns for each 12 hours"),
        (PENALTIES[3], "5% at once; 50% once it is more than 1 day late."),
        ('deducted_by = "lms"', "taken in your learning platform"),
        ('cutoff = "1d"', "no marks before the cut-off. Work after the cut-off, "),
    ],
)
def test_the_cost_of_lateness_is_stated_before_the_due_time(campus, policy, terms):
    campus.configure(due_in=5, policy=policy)
    assert terms in said(campus["ada"].get(TINY), "terms")
    campus.opened().waive("ada", reason="outage")
    assert said(campus["ada"].get(TINY), "terms").endswith("lateness costs you nothing.")


def test_the_best_attempt_is_not_given_away_before_marks_are_out(campus):
    campus.configure(policy='counts = "best"')
    at = datetime.now(UTC) - timedelta(hours=2)
    for student, shares in (("ada", (1, 0)), ("bob", (0, 1))):
        for minutes, share in enumerate(shares):
            store(campus, student, at + timedelta(minutes=minutes), share)
    assert words(campus["ada"].get(TINY)) == words(campus["bob"].get(TINY))


def test_an_upload_that_would_displace_good_work_is_asked_about(campus):
    campus.hand_in("ada")
    ada = campus["ada"]
    asked = ada.upload(b"%PDF-1.7", "essay.pdf")
    assert "essay.pdf is a PDF" in words(asked) and "in place of your earlier" in words(asked)
    assert campus.mark("ada").auto == 8
    unchecked = ada.confirm(asked)
    path = unchecked.request.path
    assert "accent good" not in unchecked.text and "Your work is in" not in unchecked.text
    campus.work()
    receipt = words(ada.get(path))
    assert "This file cannot be marked" in receipt and "Your work is in" not in receipt
    assert "It has taken the place of your earlier upload" in receipt
    assert "Problem with your file" in words(ada.get("/assignments"))
    assert "The upload that counts has a problem" in words(ada.get(TINY))
    assert "Choose an attempt" in words(campus["tutor"].get(f"{STAFF}/review"))


def test_an_upload_that_has_become_late_since_the_page_was_opened_is_asked_about(campus):
    ada, uploads = campus["ada"], f"{TINY}/uploads"
    store(campus, "ada", datetime.now(UTC) - timedelta(hours=9), 1)
    campus.configure(due_in=1, policy="penalty = 10")
    before = ada.get(TINY)
    campus.configure(due_in=-1, policy="penalty = 10")
    assert "late, 10% off. It would count in place" in words(ada.send(before, uploads, work=work()))
    assert "Your work is in" in words(ada.send(ada.get(TINY), uploads, work=work()))
    assert len(attempts_of(campus.book, "tiny", "ada")) == 2


def work():
    return io.BytesIO(b"area = 1"), "work.py"


def test_a_practice_file_says_what_it_is_and_so_does_a_mix_up(campus):
    ada = campus["ada"]
    practice = ada.post(f"{TINY}/practice").request.path
    other = ada.post(f"{TINY}/practice", again="1").request.path
    campus.work()
    file = ada.get(f"{practice}/handout/notebook").data
    assert b"# Practice: Three" in file and b"does not count" in file
    assert b"Hand in this one file" not in file

    receipt = ada.upload(file).request.path
    ada.upload(campus.solved("ada"), to=f"{practice}/uploads")
    ada.upload(file, to=f"{other}/uploads")
    campus.work()
    assert "is a practice file" in words(ada.get(receipt))
    assert "is a practice file" in words(campus["tutor"].get(f"{STAFF}/review"))
    assert "not a practice file. It was not handed in" in words(ada.get(practice))
    assert "from another practice variant" in words(ada.get(other))
    assert "is a practice file" in words(ada.upload(file, "again.ipynb"))
    assert len(attempts_of(campus.book, "tiny", "ada")) == 1


def test_a_check_that_failed_under_a_typo_runs_once_that_is_mended(campus):
    ada, file = campus["ada"], campus.course.root / "assignments/tiny/assignment.toml"
    solved, sound = campus.solved("ada"), file.read_bytes()
    ada.get(TINY)
    file.write_bytes(sound + b"\npenalty = =\n")
    receipt = ada.upload(solved).request.path
    campus.work()
    campus.work()
    assert "could not be run" in words(ada.get(receipt))
    file.write_bytes(sound)
    campus.work()
    assert "every answer has the right form" in words(ada.get(receipt))
    assert campus.mark("ada").auto == 8


def test_an_extension_after_release_says_why_the_results_are_gone(campus):
    campus.configure(due_in=-1)
    campus.release()
    campus.opened().extend("ada", "3d", reason="ill")
    refusal = words(campus["ada"].get(f"{TINY}/feedback"))
    assert "still have time to hand in" in refusal and "not been released" not in refusal


def test_a_written_zero_has_a_reason_and_a_reply_is_signalled_with_its_score(campus):
    campus.hand_in("ada")
    ada, tutor = campus["ada"], campus.opened("Tom")
    campus.give("ada", [], nothing="on")
    campus.release()
    assert "found none of the points" in words(ada.get(f"{TINY}/feedback"))
    for part in ("why", "area"):
        ada.post(f"{TINY}/requests", part=part, text="Please look again.")
    assert "answered" not in words(ada.get("/assignments"))
    for appeal, score in zip(appeals_in(campus.book, "tiny"), (1.5, None), strict=True):
        tutor.reply(appeal, "I have looked.", score)
    tutor.override("ada", "why", 2, reason="later still")

    assert "Regrade request answered" in words(ada.get("/assignments"))
    for path in (TINY, f"{TINY}/feedback"):
        page = words(ada.get(path))
        assert "went up from 0 to 1.5" in page and "stayed at 2" in page
