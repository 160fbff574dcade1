"""What changes under an open marking or rubric page is never saved over, or lost, in silence."""

import html
import re

import pytest

from grader.gradebook.decisions import decision_log
from grader.gradebook.marks.rubrics import rubric_of
from tests.authors import replace_in
from tests.web.campus import STAFF, TINY, words

RUBRIC = f"{STAFF}/rubrics/why"


def headline(page):
    return re.search(r"<strong data-sum[^>]*>([^<]*)", page.text)[1]


def rows(page):
    """The rubric form's rows, as a browser would send them untouched."""
    found = {"key": [], "text": [], "points": []}
    for name, value in re.findall(r'name="(key|text|points)"[^>]*? value="([^"]*)"', page.text):
        found[name].append(html.unescape(value))
    return found


def rubric(campus):
    return [(item.text, item.points) for item in rubric_of(campus.book, campus.assignment, "why")]


def test_a_mark_is_not_saved_over_a_change_that_its_marker_has_not_seen(campus):
    campus.hand_in("ada")
    tutor, path, (first, second) = campus["tutor"], campus.answer_page("ada"), campus.items
    opened, question = campus.opened, campus.course.solutions / "basics/fence/question.py"
    for change, said in [
        (lambda: opened().set_rubric_item("why", first, points=0.5), "rubric changed"),
        (lambda: opened().set_rubric_item("why", first, text="Not a square"), "rubric changed"),
        (lambda: opened().set_rubric_item("why", None, text="Neat", points=1), "rubric changed"),
        (lambda: opened().set_rubric_item("why", second, remove=True), "rubric changed"),
        (lambda: replace_in(question, "1)]", '1), Rubric("Short", 0)]'), "rubric changed"),
        (lambda: opened().override("ada", "why", 2, reason="oral"), "overridden the score to 2"),
        (lambda: opened().override("ada", "why", 1, reason="oral"), "overridden the score to 1"),
        (lambda: opened().override("ada", "why", None, reason="slip"), "an override"),
        (lambda: opened().decide("ruling", "credited", subject="why"), "given full marks"),
        (lambda: opened().decide("ruling", "dropped", subject="why"), "has been dropped"),
    ]:
        page = tutor.get(path)
        change()
        refusal = tutor.send(page, path, item=[first], comment="My own words.")
        assert refusal.status_code == 409, said
        assert said in words(refusal) and "My own words." in words(refusal)
        assert re.search(rf'value="{first}"[^>]* checked', refusal.text)
    assert "written" not in [each.kind for each in decision_log(campus.book, "tiny")]


def test_under_an_override_the_pages_agree_with_the_score_and_a_mark_can_replace_it(campus):
    campus.hand_in("ada")
    campus.give("ada", campus.items, comment="Well put.")
    campus.opened().override("ada", "why", 0.5, reason="copied from the board")
    page = campus["tutor"].get(campus.answer_page("ada"))
    assert headline(page) == "0.5" and "Marked 2" not in words(page)
    campus.release()
    feedback = words(campus["ada"].get(f"{TINY}/feedback"))
    assert "A tutor set this score. Well put." in feedback and "+1" not in feedback

    kept = campus.give("ada", campus.items[:1])
    assert '<p class="note warn" role="status">Your mark is kept, but does not count' in kept.text
    assert campus.mark("ada").parts["why"].score == 0.5
    assert "You gave 1 of 2" in words(campus.give("ada", campus.items[:1], lift="on"))
    assert campus.mark("ada").parts["why"].score == 1

    campus.opened().excuse("ada", reason="ill")
    assert "does not count: this student is excused" in words(campus.give("ada", campus.items))


def test_feedback_explains_a_typed_score_and_a_bare_zero(campus):
    campus.hand_in("ada")
    campus.give("ada", campus.items, score="1.5")
    assert campus.mark("ada").parts["why"].feedback.endswith("1.5 in place of the sum of these.")
    campus.give("ada", [], nothing="on")
    assert "none of the points" in campus.mark("ada").parts["why"].feedback


def test_a_double_enter_saves_once_and_k_returns_to_the_answer_just_saved(campus):
    campus.hand_in("ada", "bob", "cyd")
    tutor, (ada, bob, cyd) = campus["tutor"], map(campus.answer_page, ("ada", "bob", "cyd"))

    def previous(page):
        return re.search(r'data-key="k" href="([^"]*)"', page.text)[1]

    campus.give("bob", campus.items, by="head")
    page = tutor.get(cyd)
    for token in ({}, {}, {"csrf": tutor.get(cyd) and tutor.csrf}):
        onward = tutor.send(page, cyd, item=campus.items, **token)
        assert (onward.status_code, onward.request.path, previous(onward)) == (200, ada, cyd)
    assert [each.kind for each in decision_log(campus.book, "tiny", ["cyd"])] == ["written"]
    assert previous(campus.give("ada", campus.items)) == ada
    assert previous(tutor.get(ada)) == cyd
    assert previous(campus["head"].get(bob)) == ada


def test_every_rubric_row_is_saved_together_or_comes_back_as_typed(campus):
    tutor = campus["tutor"]
    page = tutor.get(RUBRIC)
    assert "Nothing had changed" in words(tutor.send(page, RUBRIC, **rows(page)))
    typed = rows(page) | {"text": ["Square", "Why <so>", "Neat"], "points": ["1", "x", "-0,5"]}
    refusal = tutor.send(page, RUBRIC, **typed)
    assert (refusal.status_code, rows(refusal)) == (400, typed)
    assert rubric(campus) == [("Names the square", 1), ("Gives a reason", 1)]

    campus.opened().set_rubric_item("why", campus.items[0], points=1 / 3)
    typed["points"][1] = "0.5"
    clash = tutor.send(refusal, RUBRIC, **typed)
    assert (clash.status_code, rows(clash)) == (409, typed)
    assert "stands as “Names the square”, 0.3333" in words(clash)
    typed["points"][0] = "0.3333"
    tutor.send(clash, RUBRIC, **typed)
    assert rubric(campus) == [("Square", 1 / 3), ("Why <so>", 0.5), ("Neat", -0.5)]


@pytest.mark.parametrize("row", [("Neat", ""), ("", "1"), ("Neat", "1e9")])
def test_half_a_rubric_row_is_refused(campus, row):
    page = campus["tutor"].get(RUBRIC)
    typed = rows(page)
    typed["text"][-1], typed["points"][-1] = row
    refusal = campus["tutor"].send(page, RUBRIC, **typed)
    assert (refusal.status_code, rows(refusal), len(rubric(campus))) == (400, typed, 2)


def test_removing_an_item_that_was_given_asks_first(campus):
    campus.hand_in("ada")
    campus.give("ada", campus.items)
    tutor = campus["tutor"]
    page = tutor.get(RUBRIC)
    asked = tutor.send(page, RUBRIC, **rows(page), remove=campus.items[1])
    assert "“Gives a reason” is taken from the 1 answer that got it" in words(asked)
    assert campus.mark("ada").total == 10
    assert "1 mark moved" in words(tutor.confirm(asked))
    assert (rubric(campus), campus.mark("ada").total) == ([("Names the square", 1)], 9)
