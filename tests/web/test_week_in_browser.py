"""A head tutor's first week in Chromium, with no command but `grader serve`."""

import csv
import io
import json
import re
import zipfile
from datetime import datetime

from tests.authors import replace_in
from tests.lms import school
from tests.lms.school import ABSENT, ACCENTED, LATE, NAMESAKE, RESUBMITTER
from tests.web.serving import Server
from tests.web.test_browser import CHROMIUM, DESK, Person, playwright, pytestmark  # noqa: F401

TIMES = {
    ACCENTED: datetime(2025, 3, 7, 13, 11),
    LATE: datetime(2025, 3, 8, 1, 25),
    RESUBMITTER: datetime(2025, 3, 7, 16, 58),
}
RIGHT = {
    "rectangle-answer-1": "area = width * height\nperimeter = 2 * (width + height)",
    "fence-answer-1": "cost = perimeter * price",
    "fence-written-1": "A square has the least edge.",
    "spread-answer-1": "def spread(values):\n    return max(values) - min(values)\n\n"
    "def total_size(values):\n    return sum(map(abs, values))",
}
TWO_SIDES = {"rectangle-answer-1": "area = width * height\nperimeter = width + height"}
NO_SPREAD = {"spread-answer-1": ""}


class Head(Person):
    def __init__(self, browser, link):
        super().__init__(browser, link, DESK, first="Welcome")

    def gives(self, label, name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.page.get_by_label(label).set_input_files(file)

    def presses(self, name):
        self.follows(name, "button")

    def saves(self, name):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).click()
        return download.value.path().read_bytes()

    def takes_step(self, name):
        """Whatever the page offers next must be this."""
        self.page.get_by_role("heading", name=name).wait_for()
        with self.page.expect_navigation():
            self.page.locator("#next ~ a.primary").click()
        self.sees("Sign out")


def unzipped(data):
    return school.read_zip(io.BytesIO(data))


def zipped(files):
    return school.write_zip(io.BytesIO(), files).getvalue()


def work_of(pupil, handouts, answers=()):
    [name] = (n for n in handouts if f"_{800 + pupil.number}_" in n and n.endswith(".ipynb"))
    notebook = json.loads(handouts[name])
    for cell in notebook["cells"]:
        cell["source"] = (RIGHT | dict(answers)).get(cell["id"], cell["source"])
    return school.Work(pupil, TIMES.get(pupil), json.dumps(notebook).encode(), "tiny.ipynb")


def set_up(head):
    head.page.get_by_label("Your name").fill("Hana Head")
    with head.page.expect_navigation():
        head.page.keyboard.press("Enter")
    head.sees("You are the head tutor")
    head.follows("I have saved it")
    head.follows("Import the class")
    head.gives("The list", "gradebook.csv", school.moodle_gradebook())
    head.presses("See who joins and leaves")
    head.sees("5 would join, 0 would leave")
    head.presses("Import the list")
    head.sees("The class has 5 students")
    head.follows("On to the assignments")
    head.follows("Three small questions")

    head.takes_step("Set the due time")
    head.page.get_by_label("Due").fill("2025-03-07T17:00")
    head.page.get_by_label("Time zone").select_option("Europe/Berlin")
    head.page.get_by_label("Penalty %").fill("10")
    head.presses("Save")
    head.sees("It is due 2025-03-07 17:00 CET")


def hand_out(head):
    head.takes_step("Hand out")
    head.page.get_by_label("Moodle feedback files").check()
    head.page.get_by_text("For feedback files").click()
    head.gives("Grading worksheet unless", "empty.csv", school.moodle_worksheet({}))
    head.presses("Build the handouts")
    head.sees("Handouts for 5 students")
    handouts = unzipped(head.saves("Download tiny-moodle-handouts.zip"))
    head.follows("On to the next step")
    return handouts


def take_in(head, handouts):
    works = [
        work_of(ACCENTED, handouts),
        work_of(LATE, handouts),
        work_of(RESUBMITTER, handouts, TWO_SIDES),
    ]
    files = school.moodle_download(works)
    stray = work_of(NAMESAKE, handouts, NO_SPREAD).content
    files["Library Guest_899_assignsubmission_file/mine.ipynb"] = stray
    late = {LATE: "Submitted for grading - 8 hours 25 mins late"}
    head.takes_step("Take in the work")
    head.gives("Submissions up to", "Week 1.zip", zipped(files))
    head.gives("grading worksheet", "worksheet.csv", school.moodle_worksheet(TIMES, status=late))
    head.presses("Take in and grade")
    head.sees("Graded the work of 3 students")
    head.follows("On to the next step")

    head.takes_step("Match the stray work")
    head.sees(f"It was done on the handout of Sam Lee ({NAMESAKE.id})")
    head.page.get_by_label("Student id, name or email").fill("sam lee")
    head.presses("Give it to them")
    head.sees("Several students are called sam lee")
    head.page.get_by_label("Student id, name or email").fill(NAMESAKE.email)
    head.presses("Give it to them")


def mark(head):
    """Both rubric items for everyone."""
    head.takes_step("Mark the written answers")
    head.follows("Mark 4 answers")
    for _ in range(4):
        head.page.keyboard.type("12")
        with head.page.expect_navigation():
            head.page.keyboard.press("Enter")
        head.sees("Sign out")


def regrade(head, root):
    replace_in(root / "solutions/basics/rectangle/question.py", "credit=0.25", "credit=0.5")
    head.follows("Week")
    head.takes_step("Preview a regrade")
    head.page.get_by_label("Why regrade?").fill("Half is fairer")
    head.presses("Preview the regrade")
    head.sees("1 mark would move")
    head.sees("from 0.5 to 1")
    head.presses("Apply the regrade")
    head.sees("1 mark moved")
    head.follows("On to the next step")


def send_out(head):
    head.takes_step("Export the marks")
    head.page.locator("select[name=lms]").select_option("moodle")
    head.presses("Make the file")
    marks = head.saves("Download it").decode("utf-8-sig")
    head.follows("Week")
    head.takes_step("Return the feedback")
    head.presses("Pack the feedback")
    feedback = unzipped(head.saves("Download tiny-moodle-feedback.zip"))
    head.follows("On to the next step")
    head.takes_step("Take a backup")
    head.presses("Make a backup")
    backup = head.saves("Download course-backup")
    head.follows("On to the assignments")
    head.follows("Three small questions")
    head.sees("Nothing is left to do")
    return list(csv.DictReader(marks.splitlines())), feedback, backup


def test_from_an_empty_course_to_moodles_import_file(course_dir, tmp_path):
    with (
        Server(course_dir, tmp_path / "server.log", "--jobs", "1") as server,
        playwright.sync_playwright() as driver,
        driver.chromium.launch(executable_path=CHROMIUM) as browser,
    ):
        head = Head(browser, re.search(r"http\S+/welcome#\w+", server.output)[0])
        set_up(head)
        take_in(head, hand_out(head))
        mark(head)
        regrade(head, course_dir)
        rows, feedback, backup = send_out(head)

    # Out of 10 here and 25 in Moodle: all right, a day late, half the perimeter, no functions.
    expected = {ACCENTED: 25, LATE: 22.5, RESUBMITTER: 22.5, NAMESAKE: 17.5}
    assert {row["Identifier"]: float(row["Grade"]) for row in rows} == {
        f"Participant {800 + pupil.number}": grade for pupil, grade in expected.items()
    }
    assert len(feedback) == 4 and not any(ABSENT.last in name for name in feedback)
    assert ".grader/secret" in zipfile.ZipFile(io.BytesIO(backup)).namelist()
    assert [fault for fault in head.faults if "status of 400" not in fault] == []
    assert "Traceback" not in server.output
