import logging
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from grader.errors import GraderError
from grader.lms.systems.canvas import transport
from grader.lms.systems.canvas.link import Link
from tests.lms import school
from tests.lms.delivery.canvas_server import TOKEN, FakeCanvas, serving, utc
from tests.lms.office import POLICY, Office
from tests.lms.school import ABSENT, ACCENTED, LATE, NAMESAKE, RESUBMITTER, Work

MARKS = {ACCENTED.id: 20, LATE.id: 20, RESUBMITTER.id: 15, NAMESAKE.id: 17.5}


@pytest.fixture
def canvas(monkeypatch):
    fake = FakeCanvas()
    fake.pauses = []
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(transport, "time", SimpleNamespace(sleep=fake.pauses.append))
    with serving(fake.api()) as fake.site, serving(fake.storage()) as fake.storage_site:
        fake.url = ("--url", f"{fake.site}/courses/12/assignments/71")
        yield fake
    assert not fake.tokens_seen_by_storage


def push(office, canvas, *options, status=0):
    return office.run("canvas", "push", "tiny", *canvas.url, "--send", *options, status=status)


def test_a_whole_week(course_dir, canvas, caplog):
    caplog.set_level(logging.DEBUG)
    office = Office(course_dir)
    office.set_policy()
    said = office.run("canvas", "roster", *canvas.url)
    assert "5 joined" in said and "ipena@uni.example   Lab A" in office.run("roster")

    said += office.run("canvas", "hand-out", "tiny", *canvas.url)
    assert canvas.writes == 0 and "5 to send" in said
    said += office.run("canvas", "hand-out", "tiny", "--send")
    assert all(canvas.received(pupil) == [office.handout(pupil.id)] for pupil in school.CLASS)
    canvas.enrol(joiner := school.Pupil("8870006", "New", "Comer", "ncomer", 6))
    said += office.run("canvas", "roster") + office.run("canvas", "hand-out", "tiny", "--send")
    assert canvas.writes == 6 and canvas.received(joiner) == [office.handout(joiner.id)]

    works = office.works()
    extended = Work(NAMESAKE, school.DUE + timedelta(days=2), works[3].content)
    canvas.record(NAMESAKE)["cached_due_date"] = utc(school.DUE + timedelta(days=3))
    for work in [works[-1], *works[:3], extended]:
        canvas.submit(work)
    said += office.run("canvas", "pull", "tiny")
    assert "0 new attempts, 5 already" in office.run("canvas", "pull", "tiny")
    assert canvas.downloads == 5
    assert office.attempts()[RESUBMITTER.id][0] == (
        {"tiny.py": works[-1].content},
        datetime(2027, 2, 4, 8, 5, 10, tzinfo=UTC),
        False,
    )

    office.run("grade", "tiny")
    assert "preview" in office.run("canvas", "push", "tiny") and not canvas.scores()
    said += office.run("canvas", "push", "tiny", "--send")
    assert canvas.scores() == MARKS | {LATE.id: 17.5}
    assert LATE.id.encode() in canvas.received(LATE)[1]["tiny-feedback.html"]
    assert len(canvas.received(ABSENT)) == 1
    writes = canvas.writes
    assert "0 to send, 4 up to date" in office.run("canvas", "push", "tiny", "--send")
    assert canvas.writes == writes

    stored = b"".join(file.read_bytes() for file in office.root.rglob("*") if file.is_file())
    assert TOKEN[-8:].encode() not in stored
    assert TOKEN[-4:] not in said + "".join(
        r.message for r in caplog.records if "canvasapi" in r.name
    )
    assert TOKEN not in caplog.text


def test_throttling_of_both_kinds_is_waited_out_but_not_for_ever(course_dir, canvas):
    office = Office(course_dir)
    canvas.throttles = [429, 403, 429]
    assert "5 joined" in office.run("canvas", "roster", *canvas.url)
    assert canvas.pauses == [0.5, 1, 2]
    canvas.throttles = [403] * 100
    assert "still throttling" in office.run("canvas", "roster", status=1)


def test_a_push_that_breaks_off_is_finished_without_repeating_a_comment(graded, canvas):
    canvas.fail_after_writes = 4
    assert "Run the command again" in push(graded, canvas, status=1)
    push(graded, canvas)
    assert canvas.scores() == MARKS and canvas.writes == 8
    graded.run("override", "tiny", LATE.id, "area", "0", "--reason", "appeal")
    push(graded, canvas)
    assert [len(canvas.received(pupil)) for pupil in school.CLASS] == [1, 2, 1, 1, 0]
    assert canvas.scores() == MARKS | {LATE.id: 15}


def test_only_one_side_deducts_for_lateness(graded, canvas):
    canvas.late_percent, canvas.record(LATE)["late"] = 20, True
    graded.set_policy()
    assert "Both Canvas's late policy" in push(graded, canvas, status=1) and not canvas.writes
    graded.set_policy(POLICY.replace("penalty = 10", 'deducted_by = "lms"'))
    push(graded, canvas, "--no-feedback")
    assert canvas.scores() == MARKS | {LATE.id: 15}
    assert "0 to send" in push(graded, canvas, "--no-feedback")


def test_excusals_on_either_side_stand(graded, canvas):
    canvas.record(LATE)["excused"] = True
    graded.run("excuse", "tiny", ABSENT.id, "--reason", "ill")
    assert f"left so: {LATE.id}" in push(graded, canvas, "--no-feedback")
    assert canvas.record(LATE)["excused"] and canvas.record(ABSENT)["excused"]


def test_work_that_was_not_pulled_holds_its_mark_back(graded, canvas):
    for pupil in (LATE, ABSENT):
        canvas.submit(Work(pupil, datetime.now() + timedelta(days=2), b"newer"))
    said = push(graded, canvas, "--missing-as-zero", status=1)
    assert f"newer work from {LATE.id}, {ABSENT.id}" in said
    push(graded, canvas, "--partial", "--no-feedback")
    assert set(canvas.scores()) == set(MARKS) - {LATE.id}


def test_marks_that_canvas_spreads_over_a_group_are_noticed(graded, canvas):
    canvas.shared_grades = [603, 604]
    assert f"{RESUBMITTER.id} (17.5, not 15)" in push(graded, canvas, "--no-feedback", status=1)


def test_a_file_that_canvas_fails_to_send_is_not_held_against_its_author(course_dir, canvas):
    office = Office(course_dir, school.canvas_export())
    lost = canvas.submit(Work(ACCENTED, school.DUE, b"first"))
    canvas.submit(Work(LATE, school.DUE, b"second"))
    file = canvas.files.pop(lost)
    assert ACCENTED.id in office.run("canvas", "pull", "tiny", *canvas.url, status=1)
    assert list(office.attempts()) == [LATE.id]
    canvas.files[lost] = file
    assert "1 new attempt," in office.run("canvas", "pull", "tiny", *canvas.url)


def test_a_wrong_token_or_address_gets_a_message(graded, canvas, monkeypatch):
    def roster(*options):
        return graded.run("canvas", "roster", *options, status=1)

    assert "--url" in roster()
    assert "not a Canvas address" in roster("--url", "canvas")
    assert "does not have it" in roster("--url", f"{canvas.site}/courses/13")
    canvas.assignment["published"] = False
    assert "not published" in push(graded, canvas, status=1)
    monkeypatch.setenv("CANVAS_TOKEN", "another")
    assert "refused the token" in roster(*canvas.url)
    monkeypatch.delenv("CANVAS_TOKEN")
    assert "Set CANVAS_TOKEN" in roster(*canvas.url)


def test_a_token_never_travels_unencrypted():
    with pytest.raises(GraderError, match="unencrypted"):
        Link.parse("http://canvas.invalid/courses/12")
