"""The pages of an assignment in which students have different questions."""

from tests.web.campus import STAFF, TINY, words
from tests.web.test_practice import practise

SETTINGS = """
questions = ["rectangle"]
practice = true
[policy]
due = 2020-03-02T17:00:00Z
[sections.Mon]
questions = ["fence"]
[sections.Tue]
due = 2099-03-04T17:00:00Z
questions = ["spread"]
"""


def test_each_page_shows_the_students_own_questions(campus):
    (campus.assignment.folder / "assignment.toml").write_text(SETTINGS, encoding="utf-8")
    campus.work()
    campus.hand_in("ada", "cyd")
    paper, _ = practise(campus)
    assert list(paper.keys) == ["rectangle", "fence"]
    assert "total_size" not in words(campus["ada"].get(f"{TINY}/worksheet"))
    assert "2099" in words(campus["cyd"].get(TINY)) and "2099" in words(campus["head"].get(STAFF))
    for page in ("marking", "marking/parts/why", "rubrics/why", "students/cyd", "release"):
        assert campus["head"].get(f"{STAFF}/{page}").status_code in (200, 303), page
    assert campus["tutor"].get(campus.answer_page("cyd")).status_code == 404
    campus.give("ada", campus.items)
    assert [(m.total, m.possible) for m in map(campus.mark, ("ada", "cyd"))] == [(7, 7), (7, 7)]

    assert "not due in Tue" in campus.opened().release_warnings()[0]
    campus.release()
    feedback = words(campus["ada"].get(f"{TINY}/feedback"))
    assert "cost" in feedback and "total_size" not in feedback
    waiting = campus.opened().availability("cyd")
    assert waiting.uploads and not waiting.marks
