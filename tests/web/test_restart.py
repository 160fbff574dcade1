import hashlib
import io
from http.client import HTTPConnection

from grader.gradebook import tasks
from grader.gradebook.attempts import attempt_files, attempts_of
from grader.web.settings import MB
from tests.lms.school import write_zip
from tests.web.campus import STAFF, Campus, words
from tests.web.serving import Client, Server, is_gone, wait_for

SLOW = ("area = width * height", "import time; time.sleep(1); area = width * height")


def test_a_killed_server_loses_nothing_and_leaves_no_process(tmp_path, cli):
    with Campus(tmp_path / "course") as campus:
        root, book = campus.course.root, campus.book
        work = {student: campus.solved(student, swap=SLOW) for student in ("ada", "bob")}

        def running():
            return book.query("SELECT worker FROM web_jobs WHERE state = 'running' AND rank = 2")

        with Server(root, tmp_path / "first.log", "--jobs", "1") as server:
            assert "already being served" in cli("serve", "--port", "0", cwd=root).stderr
            clients = {student: Client(server.url, campus.link(student)) for student in work}
            receipts = {s: clients[s].upload("tiny", work[s]) for s in work}
            wait_for(running)
            children = server.descendants()
            server.kill()
        wait_for(lambda: all(map(is_gone, children)))
        assert running() and campus.mark("bob").status != "graded"

        with Server(root, tmp_path / "second.log", "--jobs", "1", port=server.port) as server:
            # A worker that dies is replaced, and its job is done again.
            worker = wait_for(running)[0]["worker"]
            next(child for child in server.descendants() if child.pid == worker).kill()
            wait_for(lambda: all(campus.mark(student).status == "graded" for student in work))
            for student, receipt in receipts.items():
                [attempt] = attempts_of(book, "tiny", student)
                assert attempt_files(book, attempt) == {"tiny.ipynb": work[student]}
                assert hashlib.sha256(work[student]).hexdigest() in receipt.text
                assert campus.mark(student).auto == 8
                page = clients[student].session.get(receipt.url, timeout=120)
                assert "every answer has the right form" in page.text
            children = server.descendants()
        assert server.process.returncode == 0
        assert "Traceback" not in server.output
        wait_for(lambda: all(map(is_gone, children)))


def test_a_large_download_is_the_heads_alone_to_send_and_is_graded_across_a_kill(tmp_path):
    with Campus(tmp_path / "course") as campus:
        root, book = campus.course.root, campus.book
        work = {f"{s}.ipynb": campus.solved(s, swap=SLOW) for s in ("ada", "bob")}
        download = write_zip(io.BytesIO(), work | {".DS_Store": bytes(4 * MB)}).getvalue()
        options = ("--jobs", "1", "--max-upload-mb", "1")
        with Server(root, tmp_path / "first.log", *options) as server:
            head, tutor = (Client(server.url, campus.link(who)) for who in ("head", "tutor"))
            connection = HTTPConnection("127.0.0.1", server.port, timeout=120)
            cookie = "=".join(*tutor.session.cookies.items())
            headers = {"Content-Length": len(download), "Cookie": cookie}
            connection.request("POST", f"{STAFF}/work", headers=headers)
            assert connection.getresponse().status == 413  # before any of the body is sent
            connection.close()

            files = {"download": ("work.zip", download)}
            url = head.session.post(
                f"{server.url}{STAFF}/work", {"csrf": head.csrf}, files=files
            ).url
            wait_for(lambda: "Grading: " in words(head.session.get(url)))
            children = server.descendants()
            server.kill()
        wait_for(lambda: all(map(is_gone, children)))
        assert tasks.find_task(book, 1).state == "running"
        assert campus.opened().status().stages["review"] == 0

        with Server(root, tmp_path / "second.log", *options, port=server.port) as server:
            wait_for(lambda: not tasks.find_task(book, 1).pending)
            assert "2 new attempts" in words(head.session.get(url))
        assert [campus.mark(student).auto for student in ("ada", "bob")] == [8, 8]
        assert "Traceback" not in server.output
