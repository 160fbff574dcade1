"""A whole assignment in Chromium, from a fresh course to the exported mark."""

import csv
import json
import shutil

import pytest

from tests.web.serving import Server

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="There is no chromium on PATH.")
playwright = pytest.importorskip("playwright.sync_api")

PHONE, DESK = {"width": 360, "height": 740}, {"width": 1280, "height": 800}
UNFIT = """() => [
  ...[...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
    .filter((field) => !field.labels.length).map((field) => `no label on ${field.name}`),
  ...(document.querySelectorAll("h1").length ? [] : ["no heading"]),
  ...(document.documentElement.scrollWidth > innerWidth ? ["wider than the screen"] : []),
].map((fault) => `${location.pathname}: ${fault}`)"""


class Person:
    def __init__(self, browser, link, screen, first="Sign out"):
        self.page = browser.new_context(viewport=screen).new_page()
        self.page.set_default_timeout(120_000)
        self.faults, self.asked = [], []
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", lambda message: self.faults.append(message.text))
        self.page.on("request", lambda request: self.asked.append(request.url))
        self.page.goto(link)
        self.sees(first)

    def sees(self, text):
        self.page.get_by_text(text).first.wait_for()
        self.page.wait_for_load_state()
        self.faults += self.page.evaluate(UNFIT)

    def follows(self, name, role="link"):
        with self.page.expect_navigation():
            self.page.get_by_role(role, name=name, exact=True).click()
        self.sees("Sign out")

    def downloads(self, name, role="link"):
        with self.page.expect_download() as download:
            self.page.get_by_role(role, name=name).click()
        return download.value.path().read_text("utf-8-sig")


def with_answers(handout):
    """As a student would fill it in, with one slip."""
    answers = {
        "rectangle-answer-1": "area = width * height\nperimeter = width + height",
        "fence-answer-1": "cost = perimeter * price",
        "fence-written-1": "A square, since $w + h \\ge 2\\sqrt{wh}$.",
    }
    notebook = json.loads(handout)
    for cell in notebook["cells"]:
        cell["source"] = answers.get(cell["id"], cell["source"])
    return json.dumps(notebook).encode()


def test_from_signing_in_to_the_exported_mark(cli, course_dir, tmp_path):
    (tmp_path / "class.csv").write_text("id,name,email\nada,Ada Quill,ada@example.edu\n", "utf-8")
    cli("roster", tmp_path / "class.csv", cwd=course_dir)
    with (
        Server(course_dir, tmp_path / "server.log", "--jobs", "1") as server,
        playwright.sync_playwright() as driver,
        driver.chromium.launch(executable_path=CHROMIUM) as browser,
    ):
        head_link = cli("tutors", "add", "Hana", "--head", cwd=course_dir).stdout.strip()
        head = Person(browser, head_link, DESK)
        head.follows("People")
        [row] = csv.DictReader(head.downloads("Download 1 new link", "button").splitlines())
        head.follows("course")
        head.follows("Three small questions")
        head.follows("Release")
        head.follows("Publish", "button")

        ada = Person(browser, row["link"], PHONE)
        ada.follows("Three small questions")
        work = with_answers(ada.downloads("Download the notebook"))
        file = {"name": "mine.ipynb", "mimeType": "application/json", "buffer": work}
        ada.page.get_by_label("Your notebook or script").set_input_files(file)
        ada.follows("Hand in", "button")
        ada.sees("2 of 6 parts need another look")

        head.follows("Marking")
        while not head.page.get_by_role("link", name="Mark 1 answer").count():
            head.page.wait_for_timeout(300)
            head.page.reload()
        head.follows("Mark 1 answer")
        head.page.keyboard.type("02c")
        head.page.keyboard.type("Name 1 shape.")
        assert head.page.locator("[data-sum]").inner_text() == "1"
        head.page.keyboard.press("Escape")
        head.page.keyboard.press("Enter")
        head.sees("Nothing is left to mark")
        head.follows("Release")
        head.follows("Release the marks", "button")
        head.follows("Release them", "button")

        ada.follows("Three small questions")
        ada.follows("Read your feedback")
        for text in ("4.5 out of 10", "A rectangle has four sides", "Name 1 shape."):
            ada.sees(text)
        ada.page.get_by_label("Part").select_option("why")
        ada.page.get_by_label("What was missed?").fill("I did name the square.")
        ada.follows("Send the request", "button")

        head.page.set_viewport_size(PHONE)
        head.follows("Requests")
        head.page.get_by_label("Your reply").fill("You did. Sorry.")
        head.page.get_by_label("New score").fill("2")
        head.follows("Send the reply", "button")
        for name in ("Class", "Ada Quill", "Attempt 1", "Review", "History", "Release"):
            head.follows(name)
        head.follows("Make the file", "button")
        [exported] = csv.DictReader(head.downloads("Download it", "button").splitlines())
        ada.page.reload()
        ada.sees("You did. Sorry.")

    assert (exported["id"], exported["total"]) == ("ada", "5.5")
    assert ada.faults == head.faults == []
    assert "/welcome#" in server.output
    for person, link in ((ada, row["link"]), (head, head_link)):
        token = link.partition("#")[2]
        assert all(url.startswith(server.url) for url in person.asked)
        assert token not in server.output + " ".join(url.partition("#")[0] for url in person.asked)
