import hashlib

from grader.gradebook.attempts import attempt_files, attempts_of
from tests.web.campus import Campus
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
