"""Like answers together, saved comments, the second look, and comments on lines of code."""

import html
import re

from grader.formats.tables import read_table
from grader.gradebook.line_comments import line_comments
from grader.gradebook.personal import delete_rows_about, rows_about
from tests.web.campus import STAFF, TINY, words

PART = f"{STAFF}/marking/parts/why"
SQUARE, STRIP = "A square has the least edge for its area.", "A long thin strip, I would guess."


def hand_in_two_ideas(campus):
    for student, why in {"ada": SQUARE, "bob": STRIP, "cyd": f"a {SQUARE[2:-1]}!"}.items():
        campus.hand_in(student, why=why)


def offered(page):
    return [html.unescape(t) for t in re.findall(r'name="reuse" value="([^"]*)"', page.text)]


def line_field(page, code):
    lines = re.findall(
        r'<details class="line".*?<code>(.*?)</code>.*?name="(.*?)"', page.text, re.S
    )
    return next(name for shown, name in lines if code in re.sub("<.*?>", "", shown))


def test_like_answers_follow_each_other_and_lend_their_comments_but_never_their_marks(campus):
    hand_in_two_ideas(campus)
    opened, tutor = campus.opened(), campus["tutor"]
    folder = opened.write_packs(opened.share_out({"Tom Tutor": ()}), sheet_format="csv")
    sheet = read_table(folder / "tom-tutor/marks-tom-tutor.csv", "ref")
    assert [row[0] for row in sheet.rows] == ["ada", "cyd", "bob"]
    pack = (folder / "tom-tutor/why.html").read_text("utf-8")
    assert re.findall(r"Quill|Rowan|Marsh", pack) == ["Quill", "Rowan", "Marsh"]

    page = campus.give("ada", campus.items, comment='Say "why" <b>.\r\n\r\nGood.')
    assert page.request.path == campus.answer_page("cyd")
    campus.give("bob", [], nothing="on", comment="Try some numbers.")
    page = tutor.get(campus.answer_page("cyd"))
    assert offered(page) == ['Say "why" <b>.', "Good.", "Try some numbers."]
    assert not re.search(r'name="(item|nothing|reuse)"[^>]* checked', page.text)
    assert campus.mark("cyd").unmarked == ["why"]
    assert campus.give("cyd", [], reuse="Good.").status_code == 400
    campus.give("cyd", campus.items, reuse="Good.", comment="Mostly.")
    assert campus.mark("cyd").parts["why"].comment == "Good.\n\nMostly."


def test_near_identical_answers_with_different_marks_are_listed_until_settled(campus):
    hand_in_two_ideas(campus)
    tutor, look = campus["tutor"], f"{PART}/second-look"
    campus.give("ada", campus.items)
    campus.give("bob", [], nothing="on")
    assert "second look at 1 group" in words(campus.give("cyd", campus.items[:1]))
    page = tutor.get(look)
    assert re.findall(r"Quill|Rowan|Marsh", page.text) == ["Quill", "Rowan"]
    assert "Nothing needs a second look" in words(tutor.send(page, look))

    campus.opened().override("cyd", "why", 0, reason="late thought")
    page = tutor.get(look)
    assert "overridden by Hana Head" in words(page)
    campus.give("ada", campus.items[:1], by="head")
    assert tutor.send(page, look).status_code == 409
    tutor.post(f"{STAFF}/marking/names", hide="1")
    assert not re.search(r"\b(Quill|Rowan|ada|cyd)\b", tutor.get(look).text)
    mended = campus.give("cyd", campus.items[:1], lift="on", back="second-look")
    assert "Nothing needs a second look" in words(mended)


def test_a_comment_on_a_line_reaches_its_student_and_no_other_work(campus):
    campus.hand_in("ada", "bob")
    tutor, path = campus["tutor"], campus.answer_page("ada")
    line = {line_field(tutor.get(path), "cost = "): "Name the <unit>."}
    refusal = campus.give("ada", [], **line)
    assert (refusal.status_code, 'value="Name the &lt;unit&gt;."' in refusal.text) == (400, True)
    assert line_comments(campus.book, campus.mark("ada").attempt) == []
    campus.give("ada", campus.items, **line)
    assert '<option value="Name the &lt;unit&gt;.">' in tutor.get(campus.answer_page("bob")).text
    assert "of fence: Name the <unit>." in words(tutor.get(f"{STAFF}/history"))

    campus.release()
    page = campus["ada"].get(f"{TINY}/feedback")
    assert "cost = perimeter * price Name the <unit>." in words(page)
    assert "unit" not in words(campus["bob"].get(f"{TINY}/feedback"))
    for text in ("Name the &lt;unit&gt;.", "Second thoughts."):  # A page on disk is made again.
        campus.give("ada", campus.items, **dict.fromkeys(line, html.unescape(text)))
        folder, _ = campus.opened().write_feedback(["ada"])
        assert text in (folder / "ada.html").read_text("utf-8")
    assert "unit" in str(rows_about(campus.book, "ada"))
    delete_rows_about(campus.book, "ada")
    assert "Second thoughts" not in tutor.get(campus.answer_page("bob")).text


def test_two_tutors_comments_on_one_attempt_join_and_never_overwrite_silently(campus):
    long = "perimeter * price\n" + "pass\n" * 590, "width * height\n" + "pass\n" * 590
    work = campus.solved("ada", swap=("perimeter * price", long[0]))
    campus["ada"].upload(work.replace(b"width * height", long[1].replace("\n", "\\n").encode()))
    campus.work()
    tutor, head, path = campus["tutor"], campus["head"], f"{STAFF}/attempts/1/code"
    mine, theirs = tutor.get(path), head.get(path)
    blank = dict.fromkeys(re.findall(r'name="(line-\w+)"', mine.text), "")
    area, cost = line_field(mine, "area = "), line_field(mine, "cost = ")
    assert len(blank) > 1100

    def texts():
        return [each.text for each in line_comments(campus.book, campus.mark("ada").attempt)]

    assert "Saved 1 change" in words(tutor.send(mine, path, **blank | {area: "Tom's"}))
    head.send(theirs, path, **blank | {cost: "Hana's"})
    assert texts() == ["Hana's", "Tom's"]
    clash = head.send(theirs, path, **blank | {area: "Hana's too", cost: "Hana's"})
    assert clash.status_code == 409 and "“Tom's”, which yours would replace" in words(clash)
    head.send(clash, path, **blank | {area: "Hana's too"})
    assert texts() == ["Hana's too"]
    assert head.send(clash, path, **{"line-unknown": "Lost?"}).status_code == 400

    campus.hand_in("ada")
    assert texts() == [] and "This attempt does not count" in words(head.get(path))
