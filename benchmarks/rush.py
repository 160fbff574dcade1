"""The deadline rush: a simulated class uploads to a real `grader serve` while it grades.

    python -m benchmarks.rush [--students 500] [--seconds 60] [--assignment dp-workshop|tiny]

Three rounds, on one course:

    idle   uploads one at a time, each after the queue has emptied
    rush   everyone uploads at a random moment, and their page polls for the checks as a browser's
           does; a tutor reloads the class page every five seconds
    kill   the same, but the server gets SIGKILL halfway and is started again; a student with no
           receipt tries again every second

A receipt's time runs from the moment that the student was due to send until the receipt page has
arrived. The simulated students run on the server's own cores. Exits 1 on a missed goal.
"""

import argparse
import hashlib
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random

import requests

from benchmarks.harness import Goals, SimulatedClass, grader
from grader.course.folder import Course
from grader.documents.handouts.notebook import notebook_text
from grader.gradebook import accounts
from grader.gradebook.attempts import attempt_files, get_attempt
from grader.gradebook.book import Gradebook
from grader.gradebook.marks.derive import student_mark
from tests.web.serving import Client, Server, wait_for

IDLE_UPLOADS = 40
DRAIN_SECONDS = 7200
RETRIES = 120


@dataclass
class Upload:
    student: str
    content: bytes
    attempt: int | None = None
    """The receipt's number."""
    receipt_seconds: float = 0.0
    checks_seconds: float | None = None
    refusals: int = 0


class Rush:
    def __init__(self, course: Course, book: Gradebook, name: str, server: Server) -> None:
        self.course, self.book, self.name, self.server = course, book, name, server
        self.clients: dict[str, Client] = {}
        accounts.add_tutor(book, "Tutor")
        self.tutor = Client(server.url, accounts.issue_tutor_link(book, "Tutor"))

    def sign_in(self, student: str) -> None:
        token = accounts.issue_student_link(self.book, student)
        client = self.clients[student] = Client(self.server.url, token)
        client.session.close()  # Nobody's connection is still open when they come back to upload.

    def send(self, upload: Upload, at: float, tries: int = 1) -> None:
        client = self.clients[upload.student]
        time.sleep(max(0, at - time.perf_counter()))
        for _ in range(tries):
            with suppress(requests.RequestException):
                page = client.upload(self.name, upload.content)
                if page.ok and hashlib.sha256(upload.content).hexdigest() in page.text:
                    upload.receipt_seconds = time.perf_counter() - at
                    upload.attempt = int(page.url.rpartition("/")[2])
                    break
            upload.refusals += 1
            time.sleep(1)
        else:
            return
        pause = 0.5
        while "data-pending" in page.text:
            time.sleep(pause)
            pause = min(pause * 1.4, 8)
            with suppress(requests.RequestException):
                page = client.session.get(page.url, timeout=120)
        if "every answer has the right form" in page.text:
            upload.checks_seconds = time.perf_counter() - at

    def one_at_a_time(self, uploads: list[Upload]) -> None:
        for upload in uploads:
            self.drain()
            self.send(upload, time.perf_counter())

    def all_at_once(self, uploads: list[Upload], seconds: float, kill: bool = False) -> None:
        rng, start, before = Random(1), time.perf_counter() + 2, self.finished()
        over = threading.Event()
        with ThreadPoolExecutor(len(uploads) + 1) as people:
            watching = people.submit(self.watch, over)
            sending = [
                people.submit(
                    self.send, each, start + rng.uniform(0, seconds), RETRIES if kill else 1
                )
                for each in uploads
            ]
            if kill:
                time.sleep(2 + seconds / 2)
                self.restart(sum(each.attempt is not None for each in uploads))
            time.sleep(max(0, start + seconds - time.perf_counter()))
            over.set()
            checks, gradings = (
                now - then for now, then in zip(self.finished(), before, strict=True)
            )
            print(f"  finished in the sandbox meanwhile: {checks} checks, {gradings} gradings")
            for future in (*sending, watching):
                future.result()
        self.drain()
        print(f"  everything was graded {time.perf_counter() - start:.0f} s after the start")

    def watch(self, over: threading.Event) -> None:
        while not over.wait(5):
            with suppress(requests.RequestException):
                self.tutor.get(f"/staff/assignments/{self.name}")

    def restart(self, receipts: int) -> None:
        self.server.kill()
        print(f"  killed after {receipts} receipts, with {self.pending()} jobs in the queue")
        self.server = Server(self.course.root, self.server.log, port=self.server.port)

    def pending(self) -> int:
        sql = "SELECT count(*) FROM web_jobs WHERE state IN ('waiting', 'running')"
        return self.book.query(sql)[0][0]

    def finished(self) -> list[int]:
        sql = "SELECT count(*) FROM web_jobs WHERE state = 'done' AND kind = ?"
        return [self.book.query(sql, (kind,))[0][0] for kind in ("check", "grade")]

    def drain(self) -> None:
        wait_for(lambda: not self.pending(), DRAIN_SECONDS)

    def audit(self, uploads: list[Upload], goals: Goals) -> None:
        """The work is right, so each receipt's own attempt must end with full autograded marks."""
        assignment, stored, graded = self.course.assignment(self.name), 0, 0
        for upload in uploads:
            if upload.attempt is not None:
                files = attempt_files(self.book, get_attempt(self.book, upload.attempt))
                stored += list(files.values()) == [upload.content]
                mark = student_mark(self.course, self.book, assignment, upload.student)
                counts = mark.attempt is not None and mark.attempt.id == upload.attempt
                graded += counts and mark.status == "graded" and mark.auto == mark.auto_possible
        checked = sum(upload.checks_seconds is not None for upload in uploads)
        goals.at_least("receipts whose file is there, byte for byte", stored, len(uploads))
        goals.at_least("receipts that showed their checks passed", checked, len(uploads))
        goals.at_least("receipts graded to full marks", graded, len(uploads))


def spread(label: str, seconds: list[float]) -> float:
    high = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    middle, worst = statistics.median(seconds), max(seconds)
    print(f"  {label}: median {middle:.3f} s, 95th percentile {high:.3f} s, worst {worst:.3f} s")
    return high


def show_times(uploads: list[Upload]) -> float:
    high = spread("receipt", [each.receipt_seconds for each in uploads if each.attempt])
    spread("checks on screen", [each.checks_seconds for each in uploads if each.checks_seconds])
    return high


def play(rush: Rush, work: dict[str, bytes], seconds: float, goals: Goals) -> None:
    def uploads(round_number: int) -> list[Upload]:
        # Blank lines make each round's file a new one, which must be written.
        return [Upload(student, text + b"\n" * round_number) for student, text in work.items()]

    for student in work:
        rush.sign_in(student)
    rush.all_at_once(uploads(0)[:6], 1)
    print("Warmed up. Idle:", flush=True)
    rush.one_at_a_time(quiet := uploads(1)[:IDLE_UPLOADS])
    idle = show_times(quiet)
    rush.drain()

    print(f"Rush of {len(work)} in {seconds:g} s:", flush=True)
    rush.all_at_once(crowd := uploads(2), seconds)
    print(f"  the receipts' 95th percentile is {show_times(crowd) / idle:.1f} times the idle one")
    goals.at_most("uploads refused", sum(each.refusals for each in crowd), 0)
    rush.audit(crowd, goals)

    print("The same, killed halfway:", flush=True)
    rush.all_at_once(crowd := uploads(3), seconds, kill=True)
    print(f"  {sum(each.refusals > 0 for each in crowd)} students had to send again")
    rush.audit(crowd, goals)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--students", type=int, default=500)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--assignment", default="dp-workshop")
    options, goals = parser.parse_args(), Goals()
    with tempfile.TemporaryDirectory() as scratch:
        root, name = Path(scratch, "course"), options.assignment
        simulated = SimulatedClass.enrol(root, name, options.students)
        grader(root, "build", name)
        grader(root, "publish", name)
        work = {
            paper.owner: notebook_text(sheet, solved=True).encode()
            for paper, sheet in simulated.papers()
        }
        print(f"{name}: {statistics.mean(map(len, work.values())) / 1024:.0f} kB a notebook")
        course = Course(root)
        with Gradebook.open(course.state) as book:
            rush = Rush(course, book, name, Server(root, Path(scratch, "server.log")))
            try:
                play(rush, work, options.seconds, goals)
            finally:
                rush.server.stop()
    goals.exit()


if __name__ == "__main__":
    main()
