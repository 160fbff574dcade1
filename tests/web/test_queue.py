import socket
import threading
from datetime import UTC, datetime

import pytest
from waitress import wasyncore

from grader.errors import GraderError
from grader.gradebook import jobs
from grader.gradebook.attempts import attempts_of
from grader.grading import batch
from grader.web import uploads
from grader.web.server import listen, make_server
from grader.web.work import renderers, worker
from tests.web.campus import STAFF, TINY, words


def test_checks_go_first_and_no_student_holds_two_workers(campus):
    campus.work()
    for student in ("ada", "ada", "bob"):
        campus[student].upload(b"area = 1")
    book, quick = campus.book, jobs.RANKS["practice-mark"]

    taken = [jobs.claim(book, number) for number in (1, 2)]
    assert [(job.kind, job.attempt) for job in taken] == [("check", 1), ("check", 3)]
    assert jobs.claim(book, 3) is None
    jobs.finish(book, taken[1], None)
    assert jobs.claim(book, 2, quick) is None
    job = jobs.claim(book, 2)
    assert (job.kind, job.student) == ("grade", "bob")


def test_the_public_checks_run_no_solution(campus, monkeypatch):
    receipt = campus["ada"].upload(campus.solved("ada"))
    monkeypatch.setattr("grader.course.variants.paper.in_sandbox", None)
    campus.work()
    assert "every answer has the right form" in campus["ada"].get(receipt.request.path).text


def test_there_is_no_receipt_and_no_attempt_without_its_jobs(campus, monkeypatch):
    def full_disk(*args, **kwargs):
        raise GraderError("The disk is full.")

    monkeypatch.setattr(jobs, "enqueue", full_disk)
    response = campus["ada"].upload(b"area = 1")
    assert (response.status_code, "upload it again" in words(response)) == (500, True)
    assert not attempts_of(campus.book, "tiny", "ada")


def test_a_job_that_keeps_failing_is_shown_to_tutors_and_is_never_a_zero(campus, monkeypatch):
    def broken(*args, **kwargs):
        raise GraderError("numpy is not installed. Install it.")

    with monkeypatch.context() as patch:
        patch.setattr(batch, "grade_class", broken)
        patch.setattr(worker, "run_self_checks", broken)
        campus.hand_in("ada")
    assert "your work is safely in" in words(campus["ada"].get(f"{TINY}/receipts/1"))
    assert "numpy is not installed. Install it. (2)" in words(campus["tutor"].get(STAFF))
    assert (campus.mark("ada").status, campus.mark("ada").total) == ("needs-review", None)

    campus["tutor"].post(f"{STAFF}/retry")
    campus.work()
    assert (campus.mark("ada").status, campus.mark("ada").auto) == ("graded", 8)


def test_uploads_go_through_while_slow_pages_fill_the_waiting_room(campus):
    ada, bob, work = campus["ada"], campus["bob"], campus.solved("bob")
    entered, leave = threading.Semaphore(0), threading.Event()

    def slow_page(*args):
        entered.release()
        leave.wait(60)

    call = (campus.site.renderers.call, slow_page, campus.opened())
    for _ in range(renderers.WAITING_ROOM):
        threading.Thread(target=call[0], args=call[1:]).start()
        entered.acquire()
    try:
        assert ada.get(f"{TINY}/worksheet").status_code == 503
        assert bob.upload(work).status_code == 200
    finally:
        leave.set()


def test_a_request_has_the_time_of_its_last_byte_however_long_it_waits(campus):
    seen = []

    def note_times(environ, start_response):
        seen.append((environ[uploads.ARRIVED], datetime.now(UTC)))
        start_response("204 No Content", [])
        return []

    with listen("127.0.0.1", 0) as listener:
        server = make_server(campus.site, listener)
        waiting = []
        server.application, server.add_task = note_times, waiting.append

        def turn_until(condition):
            while not condition():
                wasyncore.loop(0.05, map=server._map, count=1)

        with socket.create_connection(listener.getsockname()) as client:
            client.sendall(b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\na")
            turn_until(lambda: any(each.request for each in server.active_channels.values()))
            before_last_byte = datetime.now(UTC)
            client.sendall(b"b")
            turn_until(lambda: waiting)
            before_its_turn = datetime.now(UTC)
            waiting[0].service()
        server.task_dispatcher.shutdown()
        wasyncore.close_all(server._map)

    [(arrived, handled)] = seen
    assert before_last_byte <= arrived <= before_its_turn <= handled


def test_an_upload_takes_the_time_that_the_server_noted(campus):
    arrived = datetime(2030, 1, 1, 16, 59, 59, tzinfo=UTC)
    campus["ada"].client.environ_base[uploads.ARRIVED] = arrived
    assert "16:59:59" in words(campus["ada"].upload(b"area = 1"))


@pytest.mark.parametrize(
    ("options", "told"),
    [(("--host", "192.0.2.1"), "--url"), (("--url", "grader.example.edu"), "is not an address")],
)
def test_serve_refuses_an_address_that_links_could_not_use(cli, course_dir, options, told):
    result = cli("serve", *options, cwd=course_dir)
    assert (result.exit_code, told in result.stderr) == (1, True)


def test_serve_names_a_port_that_is_taken(cli, course_dir):
    with listen("127.0.0.1", 0) as taken:
        result = cli("serve", "--port", taken.getsockname()[1], cwd=course_dir)
    assert (result.exit_code, "Choose another with --port" in result.stderr) == (1, True)
