"""Parts that are bonus, or worth 0."""

import pytest

from tests.gradebook.marks.staged import DUE, UNMARKED


def declare(term, part, options):
    for file in term.course.solutions.rglob("question.py"):
        text = file.read_text(encoding="utf-8")
        if f'"{part}",' in text:
            text += f"\nimport dataclasses\nquestion.parts[:] = [dataclasses.replace(p, {options})"
            text += f" if p.name == {part!r} else p for p in question.parts]\n"
            file.write_text(text, encoding="utf-8")


def test_bonus_adds_to_the_mark_and_not_to_what_it_is_out_of(term):
    declare(term, "spread", "bonus=True")
    term.hand_in("ann", why=("correct", 2))
    term.hand_in("bob", why=("correct", 2), spread=0)
    assert term.assignment.points == 8
    assert [(m.total, m.possible) for m in map(term.mark, ("ann", "bob"))] == [(10, 8), (8, 8)]
    assert term.mark("ann").as_json()["parts"]["spread"]["bonus"]


@pytest.mark.parametrize(("at", "total"), [("2026-03-07T10:00", 9.2), ("2026-03-20T10:00", 0)])
def test_a_penalty_is_a_share_of_the_points_possible_and_a_cutoff_leaves_no_bonus(term, at, total):
    declare(term, "spread", "bonus=True")
    term.set_policy(f'{DUE}penalty = 10\ncutoff = "3d"')
    term.hand_in("ann", at=at, why=("correct", 2))
    assert term.mark("ann").total == total


def test_a_part_worth_0_keeps_its_verdict_and_holds_up_no_total(term):
    declare(term, "spread", "points=0")
    declare(term, "why", "points=0")
    term.hand_in("ann", spread=("wrong", 0), why=UNMARKED)
    mark = term.mark("ann")
    assert (mark.total, mark.possible, mark.unfinished()) == (6, 6, [])
    assert (mark.parts["spread"].status, mark.parts["why"].status) == ("wrong", "unmarked")
