import pytest

from grader.gradebook.attempts import get_attempt
from tests.gradebook.marks.staged import DUE, UNMARKED

WHY = ("--reason", "agreed")


@pytest.fixture
def pair(term):
    term.run("groups", "tiny", term.sheet("student,team\nann,Group 1\nbob,group  1\ncat,\n"))
    return term


def totals(term):
    return [term.mark(student).total for student in ("ann", "bob", "cat")]


def test_a_group_has_one_submission_and_one_mark_with_single_exceptions(pair):
    pair.hand_in("ann", area=0, cost=0)
    pair.hand_in("bob", area=0)
    assert totals(pair) == [6, 6, None]
    pair.run("override", "tiny", "bob", "area", 0.5, "--alone", *WHY)
    pair.run("override", "tiny", "ann", "area", 2, *WHY)
    assert totals(pair) == [8, 6.5, None]
    pair.run("override", "tiny", "bob", "area", 1, *WHY)
    assert totals(pair) == [7, 7, None]
    pair.run("excuse", "tiny", "ann", *WHY)
    assert totals(pair) == [None, 7, None]


def test_one_members_extension_holds_for_the_group(pair):
    pair.set_policy(f"{DUE}penalty = 10")
    pair.hand_in("ann", "2026-03-07T09:00Z")
    assert "Marks moved: 2" in pair.run("extend", "tiny", "bob", "1d", *WHY)
    assert totals(pair) == [8, 8, None]


def test_nobody_leaves_a_group_with_work_unless_forced(pair):
    pair.hand_in("ann")
    sheet = pair.sheet("student,group\nann,\n")
    assert "--force" in pair.run("groups", "tiny", sheet, code=1)
    assert totals(pair) == [8, 8, None]
    pair.run("groups", "tiny", sheet, "--force")
    assert [pair.mark(s).status for s in ("ann", "bob")] == ["needs-review", "missing"]


def test_decisions_go_with_an_attempt_into_its_group(term):
    attempt = term.hand_in("ann", why=UNMARKED)
    term.run("override", "tiny", "ann", "area", 1, *WHY)
    term.opened("tia").mark_written("ann", "why", score=2)
    term.run("groups", "tiny", term.sheet("student,group\nann,1\nbob,1\n"))
    term.grade(get_attempt(term.book, attempt.id), why=UNMARKED)
    assert totals(term) == [9, 9, None]
    term.run("override", "tiny", "bob", "area", 0, *WHY)
    assert totals(term) == [8, 8, None]


def test_two_names_never_become_one_group_unnoticed(term):
    sheet = term.sheet("student,group\nann,A+\nbob,A-\n")
    assert "would both be group-a" in term.run("groups", "tiny", sheet, code=1)
