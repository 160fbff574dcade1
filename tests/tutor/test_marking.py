import json
from collections import Counter

import pytest

from grader.course.cells import PLACEHOLDER
from grader.documents.handouts.build import handout_files
from grader.formats.tables import read_table, write_table
from grader.gradebook.attempts import add_attempt
from grader.gradebook.decisions import Conflict
from grader.gradebook.papers import drawn_paper
from grader.gradebook.students import Student, save_students
from tests.gradebook.marks.staged import UNMARKED
from tests.tutor.work import fill_sheet

ROUND = "build/tiny/marking/round-{}/tia/marks-tia.csv"
PASTED, PLOTTED = "cGFzdGVk", "cGxvdHRlZA=="


@pytest.fixture
def dealt(term):
    """Tia holds a sheet for Ann and Bob. Cat left the part blank."""
    for student in ("ann", "bob"):
        term.hand_in(student, why=UNMARKED)
    term.hand_in("cat")
    term.run("packs", "tiny", "tia", "--sheet", "csv")
    return term


def sheet(term, name, marker=None, round=1, **entries):
    return fill_sheet(term.root / ROUND.format(round), term.root / f"{name}.csv", marker, entries)


def scores(term):
    return [term.mark(student).parts["why"].score for student in ("ann", "bob", "cat")]


def test_a_pack_shows_their_numbers_and_all_that_they_put_under_the_question(term):
    notebook = json.loads(handout_files(*term.facts, "ann")["tiny.ipynb"])
    at, cell = next(
        c for c in enumerate(notebook["cells"]) if PLACEHOLDER in "".join(c[1]["source"])
    )
    answer = "A <script>square</script>. ![sketch](attachment:image.png)"
    cell["source"] = "".join(cell["source"]).replace(PLACEHOLDER, answer)
    cell["attachments"] = {"image.png": {"image/png": PASTED}}
    plot = {"output_type": "display_data", "data": {"image/png": PLOTTED}, "metadata": {}}
    added = {"cell_type": "code", "source": "draw_fences()", "metadata": {}, "outputs": [plot]}
    notebook["cells"].insert(at - 1, added)
    files = {"tiny.ipynb": json.dumps(notebook).encode(), "photo.jpg": b"a photo"}
    term.grade(add_attempt(term.book, "tiny", "ann", files), why=UNMARKED)

    term.run("packs", "tiny", "Tia Maria")
    folder = term.root / "build/tiny/marking/round-1/tia-maria"
    page = (folder / "why.html").read_text(encoding="utf-8")
    params = drawn_paper(term.book, term.assignment, "ann").params["fence"]
    for shown in (f"costs {params['price']} a metre", str(params["height"]), "draw_fences"):
        assert shown in page
    assert all(text in page for text in ("for a fixed product", "Names the square", "&lt;script"))
    assert (page.count(PASTED), page.count(PLOTTED), page.count("<script")) == (1, 1, 0)
    assert (folder / "files/1-1.jpg").read_bytes() == b"a photo"

    table = read_table(folder / "marks-tia-maria.xlsx", "ref")
    filled = [[*row.raw[:2], "B", None, "=why not", *row.raw[5:]] for row in table.rows]
    write_table(folder / "marks-tia-maria.xlsx", table.header, filled)
    term.run("merge", "tiny", folder)
    part = term.mark("ann").parts["why"]
    assert (part.score, part.marker, part.feedback) == (
        1,
        "Tia Maria",
        "+1 Gives a reason\n=why not",
    )


def test_dealing_is_even_and_a_latecomer_reshuffles_nothing(term):
    students = [Student(f"s{n}", section="AAAABBCC"[n]) for n in range(8)]
    save_students(term.book, students)
    for student in students:
        term.hand_in(student.id, why=UNMARKED)
    markers = {"tia": [], "uli": []}
    by_section = term.opened().share_out(markers, "section")
    assert list(by_section.values()) == ["tia"] * 4 + ["uli"] * 4
    assert set(term.opened().share_out({"tia": [], "uli": ["fence"]}, "question").values()) == {
        "uli"
    }
    first = term.opened().share_out({**markers, "val": []}, afresh=True)
    assert Counter(first.values()) == {"tia": 3, "uli": 3, "val": 2}
    term.hand_in("ann", why=UNMARKED)
    assert term.opened().share_out({**markers, "val": []}) == {**first, ("ann", "why"): "val"}
    assert "No section 'Z'" in term.run("packs", "tiny", "tia=Z", "--by", "section", code=1)


def test_an_anonymous_pack_names_nobody(dealt):
    dealt.run("packs", "tiny", "--anonymous", "--sheet", "csv")
    for file in (dealt.root / ROUND.format(2)).parent.iterdir():
        assert "bob" not in file.read_text(encoding="utf-8").lower()
    dealt.run("merge", "tiny", sheet(dealt, "a", round=2, **{"attempt 2": "a"}))
    assert scores(dealt) == [None, 1, 0]


def test_a_marker_can_send_a_sheet_again_and_an_old_one_undoes_nothing(dealt):
    old, new = sheet(dealt, "old", ann="a"), sheet(dealt, "new", ann="a, b", bob="none")
    for each in (old, new, new):
        dealt.run("merge", "tiny", each)
    assert "since been replaced" in dealt.run("merge", "tiny", old)
    assert scores(dealt) == [2, 0, 0]


@pytest.mark.parametrize("together", [True, False])
def test_a_conflict_counts_for_neither_in_whichever_order_sheets_come(dealt, together):
    tia, uli = sheet(dealt, "t", ann="a", bob="a"), sheet(dealt, "u", "uli", ann="all", bob="b")
    if not together:
        dealt.run("merge", "tiny", tia)
    output = dealt.run("merge", "tiny", *([tia] if together else []), uli, code=1)
    assert "ann, why: tia gave 1, uli gave 2" in output
    dealt.run("merge", "tiny", tia, code=1)
    assert scores(dealt) == [None, 1, 0]
    dealt.run("merge", "tiny", tia, uli, "--prefer", "uli")
    dealt.run("merge", "tiny", tia, uli)
    assert scores(dealt) == [2, 1, 0]


def test_a_third_marker_or_a_change_of_mind_settles_a_conflict(dealt):
    tia, uli = sheet(dealt, "t", ann="a", bob="a"), sheet(dealt, "u", "uli", ann="ab", bob="ab")
    dealt.run("merge", "tiny", tia, uli, code=1)
    dealt.run("merge", "tiny", sheet(dealt, "u2", "uli", bob="a"))
    dealt.run("packs", "tiny", "--sheet", "csv")
    dealt.run("merge", "tiny", sheet(dealt, "v", "val", round=2, ann={"score": "1,5"}))
    assert scores(dealt) == [1.5, 1, 0]


def test_a_sheet_does_not_overwrite_a_mark_made_meanwhile(dealt):
    seen = dealt.mark("ann").parts["why"].seen
    dealt.opened("uli").mark_written("ann", "why", score=2, seen=seen)
    with pytest.raises(Conflict, match="uli"):
        dealt.opened("val").mark_written("ann", "why", score=0, seen=seen)
    assert "uli gave 2, tia gave 1" in dealt.run(
        "merge", "tiny", sheet(dealt, "t", ann="a"), code=1
    )


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"score": "3"}, "from 0 to 2"),
        ({"score": "good"}, "not a number"),
        ({"items": "c"}, "It takes a, b"),
        ({"items": "1"}, "It takes a, b"),
        ({"comment": "nice"}, "neither items nor a score"),
        ({"items": "a", "student": "cat"}, "not for cat"),
        ({"items": "a", "ref": "v1-3-0-000000-00000000"}, "its ref is not one"),
    ],
)
def test_a_bad_row_is_named_and_the_rest_are_merged(dealt, cells, cause):
    output = dealt.run("merge", "tiny", sheet(dealt, "t", ann=cells, bob="a"), code=1)
    assert cause in output and "t.csv, line 2" in output
    assert scores(dealt) == [None, 1, 0]


def test_a_mark_for_work_that_was_since_replaced_does_not_count(dealt):
    dealt.hand_in("ann", why=UNMARKED)
    assert "another counts now" in dealt.run("merge", "tiny", sheet(dealt, "t", ann="a"))
    assert scores(dealt)[0] is None


def test_changing_a_rubric_item_re_marks_everyone_who_got_it(dealt):
    dealt.run("merge", "tiny", sheet(dealt, "t", ann="ab"))
    dealt.run("rubric", "tiny", "why", "--text", "Rambles", "--points", -0.5)
    dealt.run("merge", "tiny", sheet(dealt, "t", bob="a"))
    assert "Marks moved: 1" in dealt.run("rubric", "tiny", "why", "b", "--points", 0.25)
    assert scores(dealt) == [1.25, 1, 0]
    dealt.run("rubric", "tiny", "why", "a", "--remove")
    assert scores(dealt) == [0.25, 0, 0]


def test_an_item_that_the_author_rewrote_is_marked_again_and_not_dropped(dealt):
    filled = sheet(dealt, "t", ann="a", bob="b")
    dealt.run("merge", "tiny", filled)
    file = dealt.root / "solutions/basics/fence/question.py"
    file.write_text(file.read_text("utf-8").replace("Names the square", "Draws it"), "utf-8")
    assert scores(dealt) == [None, 1, 0]
    assert "rubric was rewritten" in dealt.run("merge", "tiny", filled, code=1)
