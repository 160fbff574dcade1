"""Marking by keyboard alone in Chromium. `benchmarks.pages` checks the look of every page."""

import threading

import pytest
from werkzeug.serving import make_server

from grader.gradebook.decisions import decision_log
from grader.gradebook.line_comments import line_comments
from grader.web.settings import Settings
from tests.web import looks
from tests.web.campus import STAFF, Campus
from tests.web.test_browser import CHROMIUM, DESK, Person, playwright, pytestmark  # noqa: F401


@pytest.fixture
def campus(tmp_path, runner):
    server = make_server("127.0.0.1", 0, None, threaded=True)
    with Campus(tmp_path / "course", runner, Settings(f"http://127.0.0.1:{server.port}")) as made:
        server.app = made.app
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield made
        server.shutdown()


def test_marking_by_keyboard_on_a_page_with_no_accessibility_fault(campus):
    campus.hand_in("ada", "bob")
    url, (ada, bob) = campus.site.settings.url, map(campus.answer_page, ("ada", "bob"))
    with (
        playwright.sync_playwright() as driver,
        driver.chromium.launch(executable_path=CHROMIUM) as browser,
    ):
        tutor = Person(browser, f"{url}/sign-in#{campus.link('tutor')}", DESK)
        page, keys = tutor.page, tutor.page.keyboard

        def press(*names, to=None):
            for name in names:
                keys.press(name)
            if to:
                page.wait_for_url(url + to)

        page.goto(url + ada)
        keys.type("1cSay why.")
        press("Escape", "l", "ArrowDown", "Enter")
        keys.type("Units? 12")
        press("Enter", "Escape", "Enter", to=bob)
        press("Enter")  # One too many.
        assert campus.mark("bob").unmarked == ["why"]
        press("k", to=ada)
        assert page.locator("[data-sum]").inner_text() == "1"
        press("j", to=bob)
        keys.type("qq")
        assert page.locator("[name=comment]").input_value() == ""
        keys.type("12q")

        for view in (("desk", "light"), ("phone", "dark")):
            looks.set_view(page, *view)
            assert looks.faults(page) == [], view
        page.locator("h1").evaluate("heading => heading.style.color = 'black'")
        assert [fault.split(",")[0] for fault in looks.faults(page)] == ["color-contrast"]
        press("Enter", to=f"{STAFF}/marking")

    given = [campus.mark(each).parts["why"] for each in ("ada", "bob")]
    assert [(each.score, each.comment) for each in given] == [(1, "Say why."), (2, "Say why.")]
    [comment] = line_comments(campus.book, campus.mark("ada").attempt)
    assert (comment.code, comment.text) == ("cost = perimeter * price", "Units? 12")
    assert [each.kind for each in decision_log(campus.book, "tiny")].count("written") == 2
    assert tutor.faults == []
