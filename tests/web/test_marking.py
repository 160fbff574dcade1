import base64
import json
import re

import pytest

from grader.gradebook.shares import shares
from tests.web.campus import STAFF, words

PART = f"{STAFF}/marking/parts/why"
RUBRIC = f"{STAFF}/rubrics/why"
PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n a sketch").decode()
PLOT = base64.b64encode(b"\x89PNG\r\n\x1a\n a plot").decode()


def test_a_marker_sees_the_numbers_the_answer_its_pictures_and_the_model(campus):
    notebook = json.loads(campus.solved("ada", why="See ![it](attachment:a.png) for my reason."))
    for cell in notebook["cells"]:
        if cell["id"] == "fence-written-1":
            cell["attachments"] = {"a.png": {"image/png": PNG}}
        if cell["id"] == "fence-answer-1":
            cell["outputs"] = [{"output_type": "display_data", "data": {"image/png": PLOT}}]
    campus["ada"].upload(json.dumps(notebook).encode())
    campus.work()
    page = campus["tutor"].get(PART, follow_redirects=True)

    price = campus.paper("ada").params["fence"]["price"]
    for text in ("Ada Quill", "for my reason", f"costs {price} a metre", "for a fixed product"):
        assert text in words(page)
    whole = campus["tutor"].get(f"{STAFF}/attempts/1")
    for picture in (PNG, PLOT):
        assert picture in page.text and picture in whole.text
    assert "total_size" in words(whole)


def test_hidden_names_are_in_no_page_address_or_download_of_the_marking(campus):
    campus["ada"].upload(campus.solved("ada"), name="ada-quill.ipynb")
    campus.work()
    tutor = campus["tutor"]
    page = tutor.post(f"{STAFF}/marking/names", hide="1", part="why", attempt="1")
    assert page.request.path == f"{PART}/1"
    for text in (page.text, tutor.get(f"{STAFF}/attempts/1").text):
        assert not {"ada", "Ada", "Quill"} & set(re.findall(r"\w+", text))
    assert "ada" not in tutor.get(f"{STAFF}/attempts/1/files/1").headers["Content-Disposition"]
    assert "Ada Quill" in campus["head"].get(f"{PART}/1").text


def test_saving_leads_on_and_changing_an_item_remarks_all_who_got_it(campus):
    campus.hand_in("ada", "bob", "cyd")
    first, second = campus.items
    assert campus.give("ada", [first, second]).request.path == campus.answer_page("bob")
    campus.give("bob", [first])
    assert "Nothing is left to mark" in words(campus.give("cyd", [second]))
    assert [campus.mark(each).total for each in ("ada", "bob", "cyd")] == [10, 9, 9]

    tutor, head = campus["tutor"], campus["head"]
    mine, theirs = tutor.get(RUBRIC), head.get(RUBRIC)
    saved = tutor.send(mine, RUBRIC, key=first, text="Names the square", points="0,5")
    assert "2 marks moved" in words(saved)
    assert head.send(theirs, RUBRIC, key=first, text="Square", points="2").status_code == 409
    assert [campus.mark(each).total for each in ("ada", "bob", "cyd")] == [9.5, 8.5, 9]
    assert "Tom Tutor bob mark: why from 1 to 0.5" in words(head.get(f"{STAFF}/history"))


def test_no_slip_of_a_key_gives_a_mark(campus):
    campus.hand_in("ada")
    for items, fields in [
        ([], {}),
        (campus.items, {"nothing": "on"}),
        ([], {"score": "3"}),
        ([], {"score": "nan"}),
        (["no-such-item"], {}),
    ]:
        refusal = campus.give("ada", items, comment="Kept.", **fields)
        assert (refusal.status_code, "Kept." in words(refusal)) == (400, True)
    assert campus.mark("ada").total is None
    campus.give("ada", [], nothing="on")
    assert campus.mark("ada").total == 8
    campus.give("ada", campus.items, score="1.25")
    assert 'value="1.25"' in campus["tutor"].get(f"{PART}/1").text


def test_two_tutors_never_overwrite_each_other_silently(campus):
    campus.hand_in("ada", "bob")
    tutor, head, path = campus["tutor"], campus["head"], campus.answer_page("ada")
    mine = tutor.get(path)
    assert head.get(PART).location == campus.answer_page("bob")
    theirs = head.get(path)
    assert "Tom Tutor has this answer open too" in words(theirs)

    tutor.send(mine, path, item=campus.items, comment="Tom's words")
    clash = head.send(theirs, path, item=campus.items[:1], comment="Hana's words")
    assert clash.status_code == 409
    assert all(text in words(clash) for text in ("by Tom Tutor", "Tom's words", "Hana's words"))
    assert campus.mark("ada").total == 10
    head.send(clash, path, item=campus.items[:1])
    assert campus.mark("ada").total == 9


def test_a_mark_on_an_attempt_that_was_replaced_meanwhile_is_refused(campus):
    campus.hand_in("ada")
    tutor, path = campus["tutor"], campus.answer_page("ada")
    page = tutor.get(path)
    campus.hand_in("ada", why="Another thought.")
    refusal = tutor.send(page, path, item=campus.items)
    assert (refusal.status_code, "Another attempt counts" in words(refusal)) == (400, True)
    assert campus.mark("ada").unmarked == ["why"]


@pytest.mark.parametrize("by", ["section", "evenly"])
def test_each_marker_is_led_through_their_share_and_the_class_page_counts_it(campus, by):
    campus.hand_in("ada", "bob", "cyd")
    campus["head"].post(f"{STAFF}/marking/deal", marker=["Hana Head", "Tom Tutor"], by=by)
    dealt = {owner: marker for (owner, _), marker in shares(campus.book, "tiny").items()}
    [own] = [owner for owner, marker in dealt.items() if marker == "Tom Tutor"]
    assert by == "evenly" or own == "cyd"

    assert campus["tutor"].get(PART).location == campus.answer_page(own)
    assert "in your share" in words(campus.give(own, campus.items[:1]))
    assert "Hana Head 0 of 2 - Tom Tutor 1 of 1 50%" in words(campus["head"].get(STAFF))
    assert campus["tutor"].get(f"{PART}?helping=1").location.startswith(PART)
