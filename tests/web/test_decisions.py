"""The class page, the review queue, overrides, extensions, requests, release and export."""

import csv
import io

from grader.gradebook.decisions import is_released
from grader.gradebook.delivery import last_exported
from tests.web.campus import STAFF, TINY, words

ADA = f"{STAFF}/students/ada"


def test_the_class_is_shown_by_section_and_status(campus):
    campus.hand_in("ada")
    campus.give("ada", campus.items)
    campus["bob"].upload(campus.solved("bob"))
    tutor = campus["tutor"]

    page = words(tutor.get(STAFF))
    assert "1 Marked 0 To mark 0 Needs review 1 Being graded 1 Missing" in page
    assert "Mon 1 1 0 10 8 Tue 0 0 1 - -" in page
    for query, name in (("section=Tue", "Cyd"), ("stage=done", "Ada"), ("find=MARSH", "Bob")):
        listed = words(tutor.get(f"{STAFF}?{query}"))
        assert [each for each in ("Ada", "Bob", "Cyd") if each in listed] == [name]


def test_the_review_queue_gives_each_cause_and_its_mend(campus):
    for student, work in (("ada", b"%PDF-1.7"), ("bob", campus.solved("cyd")), ("cyd", b"%PDF")):
        campus[student].upload(work)
    campus.work()
    tutor = campus["tutor"]
    queue = tutor.get(f"{STAFF}/review")
    assert "a PDF" in words(queue) and "stamped for another student" in words(queue)

    assert tutor.send(queue, f"{ADA}/resolve", reason="no code").status_code == 400
    tutor.send(queue, f"{ADA}/resolve", reason="no code", zero="1")
    tutor.send(queue, f"{STAFF}/students/bob/resolve", reason="they swapped files")
    copy = (io.BytesIO(campus.solved("cyd")), "mended.ipynb")
    tutor.post(f"{STAFF}/attempts/3/repair", work=copy, reason="sent by mail in time")
    assert "Nothing needs review" in words(tutor.get(f"{STAFF}/review"))
    assert (campus.mark("ada").total, campus.mark("cyd").auto) == (0, 8)


def test_an_override_needs_a_reason_and_a_current_page(campus):
    campus.hand_in("ada")
    tutor, head, path = campus["tutor"], campus["head"], f"{ADA}/override"
    mine, theirs = tutor.get(ADA), head.get(ADA)
    for fields in ({"score": "1"}, {"score": "9", "reason": "x"}, {"reason": "x"}):
        assert tutor.send(mine, path, part="area", **fields).status_code == 400

    saved = tutor.send(mine, path, part="area", score="1", reason="copied from the board")
    assert "Tom Tutor mark: area from 2 to 1 override: copied from the board" in words(saved)
    clash = head.send(theirs, path, part="area", score="0", reason="my own reason")
    assert (clash.status_code, 'value="my own reason"' in clash.text) == (409, True)
    assert campus.mark("ada").auto == 7
    head.send(clash, path, part="area", undo="1", reason="it was their own")
    assert campus.mark("ada").auto == 8

    stale = tutor.get(ADA)
    campus.hand_in("ada", why="A later thought.")
    refusal = tutor.send(stale, path, part="area", score="0", reason="x")
    assert "Another attempt has come to count" in words(refusal)


def test_an_extension_a_waiver_and_a_corrected_time_each_lift_the_penalty(campus):
    campus.configure(due_in=-1, policy="penalty = 10")
    campus.hand_in("ada")
    tutor = campus["tutor"]

    def penalty_after(action, **fields):
        response = tutor.send(tutor.get(ADA), f"{ADA}/{action}", reason="a reason", **fields)
        assert response.status_code == 200
        return campus.mark("ada").penalty

    assert tutor.send(tutor.get(ADA), f"{ADA}/extend", until="soon", reason="x").status_code == 400
    assert [penalty_after("extend", until="2d"), penalty_after("extend", undo="1")] == [0, 1]
    assert [penalty_after("waive"), penalty_after("waive", undo="1")] == [0, 1]
    assert penalty_after("time", attempt="1", time="2020-01-01 09:00") == 0
    penalty_after("excuse")
    assert campus.mark("ada").excused
    assert "extension: 2d more" in words(tutor.get(f"{STAFF}/history"))


def test_a_regrade_request_gets_one_reply_and_both_enter_the_history(campus):
    campus.hand_in("ada")
    campus.give("ada", campus.items[:1])
    campus.release()
    ada, tutor, head, asking = campus["ada"], campus["tutor"], campus["head"], f"{TINY}/requests"
    for fields in (
        {"part": "why"},
        {"part": "no", "text": "x"},
        {"part": "why", "text": "x" * 3001},
    ):
        assert ada.post(asking, **fields).status_code == 400
    assert "Waiting for a reply" in words(ada.post(asking, part="why", text="I gave a reason."))
    assert "already asked" in words(ada.post(asking, part="why", text="Hello?"))
    assert "I gave a reason" not in words(campus["bob"].get(f"{TINY}/feedback"))

    mine, theirs = tutor.get(f"{STAFF}/requests"), head.get(f"{STAFF}/requests")
    path = f"{STAFF}/requests/" + mine.text.split(f'action="{STAFF}/requests/')[1].partition('"')[0]
    assert tutor.send(mine, path, text="So you did.", score="5").status_code == 400
    tutor.send(mine, path, text="So you did.", score="2")
    assert head.send(theirs, path, text="No.").status_code == 409
    feedback = words(ada.get(f"{TINY}/feedback"))
    assert "10 out of 10" in feedback and "Tom Tutor replied So you did." in feedback
    history = words(head.get(f"{STAFF}/history"))
    assert all(text in history for text in ("I gave a reason.", "So you did.", "marks released"))


def test_a_release_before_the_due_time_must_be_confirmed(campus):
    campus.configure(due_in=5)
    for what in ("marks", "solutions"):
        assert "is not due until" in words(campus["head"].post(f"{STAFF}/release/{what}"))
        assert not is_released(campus.book, "tiny", what)


def test_the_export_is_the_command_lines_and_is_recorded_when_it_is_downloaded(campus, cli):
    campus.hand_in("ada")
    head = campus["head"]
    assert head.post(f"{STAFF}/export", lms="csv").status_code == 400
    assert head.post(f"{STAFF}/export", lms="canvas", partial="on").status_code == 400
    campus.give("ada", campus.items[:1])

    made = head.post(f"{STAFF}/export", lms="csv")
    assert "1 mark out of 10" in words(made) and "bob, cyd" in words(made)
    assert not last_exported(campus.book, "tiny", "csv")
    file = head.send(made, f"{STAFF}/export/file")
    [row] = csv.DictReader(file.data.decode("utf-8-sig").splitlines())
    assert (row["id"], row["total"]) == ("ada", "9")
    assert last_exported(campus.book, "tiny", "csv") == {"ada": "9"}
    assert "Hana Head everyone 1 mark exported" in words(head.get(f"{STAFF}/history"))
    cli("export", "tiny", "--lms", "csv", "-o", "marks.csv", cwd=campus.course.root)
    assert file.data == (campus.course.root / "marks.csv").read_bytes()


def test_an_attempt_that_comes_to_count_is_graded_without_being_asked(campus):
    campus["ada"].upload(campus.solved("ada"))
    campus.hand_in("ada", swap=("width * height", "0"))
    tutor = campus["tutor"]
    assert campus.mark("ada").auto == 6
    tutor.send(tutor.get(ADA), f"{ADA}/count", attempt="1", reason="the second was a slip")
    campus.work()
    assert (campus.mark("ada").status, campus.mark("ada").auto) == ("graded", 8)
