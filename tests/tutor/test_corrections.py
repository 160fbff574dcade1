"""Mending questions after release, with real grading."""

import copy
import json
import shutil

import pytest

from tests.tutor.work import Tutor

RECTANGLE = "solutions/basics/rectangle/solution.py.j2"
WHY = ("--reason", "agreed")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """The model area is wrong. Ann and Bob are right, Cat shares the slip, Dan is just wrong."""
    tutor = Tutor(
        tmp_path_factory.mktemp("graded") / "c", dict.fromkeys(["ann", "bob", "cat", "dan"], "A")
    )
    areas = {"ann": "width * height", "bob": "height * width", "cat": "width**2", "dan": "1"}
    work = {s: tutor.work(s, ("width * height", area)) for s, area in areas.items()}
    tutor.edit(RECTANGLE, "width * height", "width**2")
    tutor.grade("download", work)
    tutor.run("override", "tiny", "bob", "area", 1, *WHY)
    return tutor


@pytest.fixture
def tutor(graded, tmp_path):
    fresh = copy.copy(graded)
    fresh.root = shutil.copytree(graded.root, tmp_path / "c")
    return fresh


def test_a_regrade_moves_just_the_affected_marks_and_overrides_stay(tutor):
    before, history = tutor.marks("auto"), tutor.run("history", "tiny")
    assert before == {"ann": 6, "bob": 7, "cat": 8, "dan": 6}
    tutor.edit(RECTANGLE, "width**2", "width * height")
    assert all("outdated" in " ".join(flags) for flags in tutor.marks("flags").values())

    preview = tutor.run("regrade", "tiny", "--preview", "--jobs", 1)
    for line in ("ann: area 0 -> 2", "cat: area 2 -> 0", "area is now wrong", "bob: area stays 1"):
        assert line in preview
    assert "dan" not in preview
    assert (tutor.marks("auto"), tutor.run("history", "tiny")) == (before, history)

    assert "Marks moved: 2" in tutor.run("regrade", "tiny", *WHY)
    assert tutor.marks("auto") == {"ann": 8, "bob": 7, "cat": 6, "dan": 6}
    assert tutor.run("history", "tiny").count("regrade: agreed") == 2
    assert "Marks moved: 0" in tutor.run("regrade", "tiny")


def test_accepting_another_answer_uses_each_students_numbers(tutor):
    for bad, cause in (
        ("widht * height", "NameError"),
        ("[width, height]", "a number"),
        ("(", "SyntaxError"),
    ):
        assert cause in tutor.run("amend", "tiny", "area", "--accept", bad, *WHY, code=1)
    tutor.run("amend", "tiny", "area", "--accept", "width * height", *WHY, "--jobs", 1)
    assert tutor.marks("auto") == {"ann": 8, "bob": 7, "cat": 8, "dan": 6}
    assert "needs-review" not in tutor.run("history", "tiny")
    tutor.run("amend", "tiny", "area", "--undo", *WHY)
    assert tutor.marks("auto") == {"ann": 6, "bob": 7, "cat": 8, "dan": 6}
    assert set(tutor.marks("status").values()) == {"graded"}


def test_an_amendments_preview_shows_what_it_then_does_and_changes_nothing(tutor):
    for how in (["--accept", "width * height"], ["--drop"], ["--undo"]):
        amend = ("amend", "tiny", "area", *how, *WHY, "--jobs", 1)
        before = tutor.marks("auto"), tutor.run("history", "tiny")
        shown = tutor.run(*amend, "--preview")
        assert (tutor.marks("auto"), tutor.run("history", "tiny")) == before
        moves = [
            [line for line in each.splitlines() if " -> " in line]
            for each in (shown, tutor.run(*amend))
        ]
        assert moves[0] and moves[0] == moves[1]


def test_a_reissue_changes_the_text_and_not_the_numbers(tutor):
    handout = tutor.root / "build/tiny/students/ann/tiny.py"
    key = tutor.root / "build/tiny/staff/ann/key.json"
    numbers = json.loads(key.read_text(encoding="utf-8"))["rectangle"]["params"]
    tutor.edit(RECTANGLE, "width**2", "width * height")
    tutor.edit(RECTANGLE, "A field is", "A meadow is")
    tutor.edit("solutions/basics/rectangle/question.py", "11, 500", "12, 400")
    assert "Out of date: 4" in tutor.run("reissue", "tiny", "--list")
    tutor.run("reissue", "tiny")
    assert "Out of date: 0" in tutor.run("reissue", "tiny", "--list")
    assert f"A meadow is ${numbers['width']} \\times {numbers['height']}$" in handout.read_text(
        "utf-8"
    )
    story = tutor.run("explain", "tiny", "ann")
    assert "(since changed)" in story and "(current)" in story


def test_explain_shows_the_variant_and_the_failing_input_and_a_repair_keeps_the_original(tutor):
    broken = tutor.work("cat", ("abs(value)", "value"), ("width * height", "width**2"))
    tutor.grade("second", {"cat": broken})
    story = tutor.run("explain", "tiny", "cat", "--save", "mend")
    for shown in (
        "rectangle: width = ",
        "Attempt 5 (counts)",
        "Answer: total_size([",
        "Expected: ",
    ):
        assert shown in story
    assert "unchanged" in tutor.run("repair", "tiny", "cat", "mend", *WHY, code=1)
    tutor.edit("mend/cat.ipynb", "sum(value ", "sum(abs(value) ")
    tutor.run("repair", "tiny", "cat", "mend/cat.ipynb", *WHY)
    assert tutor.marks("auto")["cat"] == 8
    tutor.run("count", "tiny", "cat", 5, *WHY)
    tutor.run("explain", "tiny", "cat", "--save", "original")
    assert (tutor.root / "original/cat.ipynb").read_text(encoding="utf-8") == broken
    assert tutor.marks("auto")["cat"] == 7


def test_a_pair_formed_late_is_graded_on_the_handout_that_it_used(tutor):
    anns = (tutor.root / "download/ann.ipynb").read_text(encoding="utf-8")
    tutor.run("groups", "tiny", tutor.write("g.csv", "student,group\nann,1\ncat,1\n"))
    assert tutor.marks("status")["ann"] == "needs-review"
    tutor.run("regrade", "tiny", "--jobs", 1)
    assert [tutor.marks("auto")[s] for s in ("ann", "cat")] == [8, 8]

    tutor.grade("second", {"cat": anns})
    assert tutor.marks("status")["cat"] == "needs-review"
    assert not any("borrowed" in flag for flag in tutor.marks("flags")["cat"])
    tutor.run("groups", "tiny", "--numbers-of", "ann")
    tutor.run("regrade", "tiny", "--jobs", 1)
    assert [(tutor.marks("status")[s], tutor.marks("auto")[s]) for s in ("ann", "cat")] == [
        ("graded", 6)
    ] * 2
