import json

import pytest

from grader.gradebook.decisions import decide
from grader.gradebook.findings import Finding
from grader.gradebook.history import history_of
from grader.gradebook.marks.derive import attempts_to_grade
from grader.gradebook.results import latest_result, save_result
from tests.gradebook.marks.staged import DUE, UNMARKED

SET_AGAIN = Finding("set-again", part="area", later=2, score=0)
WHY = ("--reason", "agreed")


def test_json_follows_the_contract(term):
    term.hand_in("ann", area=0, why=UNMARKED)
    term.hand_in("bob", spread=("grader-fault", None))
    ann, bob, cat = json.loads(term.run("marks", "tiny", "--json"))
    brief = [(m["student"], m["status"], m["auto"], m["total"]) for m in (ann, bob, cat)]
    assert brief == [
        ("ann", "graded", 6, None),
        ("bob", "needs-review", 6, None),
        ("cat", "missing", None, None),
    ]
    assert {m["auto_possible"] for m in (ann, bob, cat)} == {8}
    assert (ann["parts"]["why"]["status"], ann["parts"]["why"]["score"]) == UNMARKED
    assert (bob["parts"]["spread"]["status"], bob["parts"]["spread"]["score"]) == (
        "grader-fault",
        None,
    )
    assert all({"score", "possible", "status", "feedback"} <= set(p) for p in cat["parts"].values())


@pytest.mark.parametrize(
    "staging", [{"graded": False}, {"without": ["area"]}, {"area": ("grader-fault", 0)}]
)
def test_a_failure_of_ours_can_never_become_a_zero(term, staging):
    term.hand_in("ann", **staging)
    term.run("resolve", "tiny", "ann", "--zero", *WHY, code=1)
    mark = term.mark("ann")
    assert (mark.status, mark.total, mark.parts["area"].score) == ("needs-review", None, None)
    assert "grader regrade" in mark.review[0]


def test_a_result_from_before_an_answer_was_accepted_waits_for_a_regrade(term):
    attempt = term.hand_in("ann")
    decide(term.book, "tiny", "accepted", ["width"], subject="area", who="tia")
    # A batch that began before the decision saves its result after it.
    save_result(term.book, attempt, "slow", latest_result(term.book, attempt), acceptance=0)
    assert "accepted answers changed" in term.mark("ann").review[0]


def test_a_part_whose_points_changed_waits_for_a_regrade(term):
    term.hand_in("ann")
    file = term.root / "solutions/basics/rectangle/question.py"
    file.write_text(
        file.read_text("utf-8").replace('"area", points=2', '"area", points=12'), "utf-8"
    )
    assert (term.mark("ann").status, term.mark("ann").parts["area"].score) == ("needs-review", None)


def test_overriding_the_part_in_doubt_clears_its_review_and_no_other(term):
    causes = [SET_AGAIN, Finding("other-student", file="a.py", owners=["bob"], owner="ann")]
    attempt = term.hand_in("ann", area=("needs-review", 0), review=causes)
    assert len(term.mark("ann").review) == 2
    term.run("override", "tiny", "ann", "area", 1.5, *WHY)
    assert term.mark("ann").review == (causes[1].text,)
    term.run("resolve", "tiny", "ann", *WHY)
    assert term.mark("ann").total == 7.5
    term.grade(attempt, review=causes)
    assert term.mark("ann").total == 7.5
    term.grade(attempt, review=[Finding("cut-short", file="a.py")])
    assert term.mark("ann").status == "needs-review"


def test_a_cleared_provisional_score_is_asked_about_again_if_it_changes(term):
    attempt = term.hand_in("ann", area=("needs-review", 1), review=[SET_AGAIN])
    term.run("resolve", "tiny", "ann", *WHY)
    assert (term.mark("ann").total, term.mark("ann").parts["area"].status) == (7, "partial")
    term.grade(attempt, area=("needs-review", 0), review=[SET_AGAIN])
    assert term.mark("ann").status == "needs-review"


def test_an_unusable_file_is_zero_only_when_a_tutor_says_so(term):
    nothing = dict.fromkeys(term.assignment.parts, ("needs-review", None))
    term.hand_in("ann", review=[Finding("not-code", file="a.py", detail="a PDF")], **nothing)
    assert "--zero" in term.run("resolve", "tiny", "ann", *WHY, code=1)
    term.run("override", "tiny", "ann", "area", 2, *WHY)
    term.run("resolve", "tiny", "ann", "--zero", *WHY)
    assert (term.mark("ann").status, term.mark("ann").total) == ("graded", 2)


def test_an_override_neither_follows_to_a_later_attempt_nor_vanishes(term):
    term.hand_in("ann", area=0)
    term.run("override", "tiny", "ann", "area", 1, *WHY)
    term.hand_in("ann", area=2)
    mark = term.mark("ann")
    assert (mark.status, mark.parts["area"].score) == ("needs-review", 2)
    assert "overridden to 1 on attempt 1" in mark.review[0]
    term.run("resolve", "tiny", "ann", *WHY)
    assert term.mark("ann").total == 8
    term.run("count", "tiny", "ann", 1, *WHY)
    assert term.mark("ann").total == 7
    term.run("override", "tiny", "ann", "area", "--remove", *WHY)
    assert term.mark("ann").total == 6


def test_a_written_mark_does_not_follow_to_other_work(term):
    term.hand_in("ann", why=UNMARKED)
    term.opened("tia").mark_written("ann", "why", score=2)
    term.hand_in("ann", why=UNMARKED)
    mark = term.mark("ann")
    assert (mark.status, mark.total, mark.flags) == (
        "graded",
        None,
        ("marked-before: why, on attempt 1",),
    )


def test_work_on_paper_can_be_marked_by_overrides(term):
    term.run("override", "tiny", "ann", "area", 2, *WHY)
    assert (term.mark("ann").status, term.mark("ann").total) == ("needs-review", None)
    term.run("resolve", "tiny", "ann", "--zero", *WHY)
    assert term.mark("ann").total == 2
    term.hand_in("ann")
    assert term.mark("ann").status == "needs-review"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (("ann", "area", "2.5"), "from 0 to 2"),
        (("ann", "area", "-1"), "from 0 to 2"),
        (("ann", "area", "nan"), "from 0 to 2"),
        (("ann", "aera", "1"), "Did you mean area"),
        (("zed", "area", "1"), "No student"),
        (("ann", "area", "--remove"), "no override"),
    ],
)
def test_a_bad_override_is_refused_and_leaves_no_trace(term, args, cause):
    term.hand_in("ann")
    assert cause in term.run("override", "tiny", *args, *WHY, code=1)
    assert term.book.query("SELECT * FROM decisions") == []


@pytest.mark.parametrize(
    ("counts", "attempt", "total"),
    [("first", 1, 3), ("last-on-time", 2, 6), ("best", 3, 7), ("last", 4, 5)],
)
def test_the_policy_says_which_attempt_counts(term, counts, attempt, total):
    term.set_policy(f'{DUE}penalty = 10\ncutoff = "3d"\ncounts = "{counts}"')
    term.hand_in("ann", "2026-03-05T12:00Z", area=0, perimeter=0, cost=0)
    term.hand_in("ann", "2026-03-06T17:00Z", area=0)
    term.hand_in("ann", "2026-03-07T17:00Z")
    term.hand_in("ann", "2026-03-09T17:00Z")
    term.hand_in("ann", "2026-03-09T17:01Z")
    assert (term.mark("ann").attempt.id, term.mark("ann").total) == (attempt, total)
    wanted = [a.id for a in attempts_to_grade(*term.facts)]
    assert wanted == ([1, 2, 3, 4] if counts == "best" else [attempt])


def test_the_best_attempt_is_not_known_while_a_rival_is_in_doubt(term):
    term.set_policy('counts = "best"')
    term.hand_in("ann", area=("grader-fault", None), cost=0)
    term.hand_in("ann", cost=0)
    assert "may be the best" in term.mark("ann").review[0]
    term.hand_in("ann")
    assert term.mark("ann").total == 8


def test_after_the_cutoff_work_earns_nothing_until_waived(term):
    term.set_policy(f"{DUE}cutoff = 2026-03-08T17:00:00")
    term.hand_in("ann", "2026-03-08T17:00:01Z")
    assert (term.mark("ann").auto, term.mark("ann").auto_total, term.mark("ann").total) == (8, 0, 0)
    term.run("waive", "tiny", "ann", *WHY)
    assert term.mark("ann").total == 8


@pytest.mark.parametrize(("base", "total"), [("possible", 3), ("earned", 4)])
def test_a_penalty_is_a_share_of_the_possible_or_of_the_earned(term, base, total):
    term.set_policy(f'{DUE}penalty = 20\npenalty_of = "{base}"')
    term.hand_in("ann", "2026-03-07T09:00Z", area=0, cost=0)
    assert (term.mark("ann").auto, term.mark("ann").total) == (5, total)


def test_a_late_mark_is_only_a_flag_until_the_policy_needs_the_time(term):
    term.hand_in("ann", late=True)
    assert (term.mark("ann").total, term.mark("ann").flags) == (
        8,
        ("late: marked late by the LMS",),
    )
    term.set_policy(f'{DUE}deducted_by = "lms"')
    assert term.mark("ann").total == 8
    term.set_policy(f"{DUE}penalty = 10")
    assert (term.mark("ann").status, term.mark("ann").penalty) == ("needs-review", 0)
    term.run("resolve", "tiny", "ann", *WHY, code=1)


def test_a_time_without_a_zone_is_read_in_the_zone_set_later(term):
    term.hand_in("ann", "2026-03-06T16:59")
    term.hand_in("bob", "2026-03-06T17:01")
    term.set_policy('due = 2026-03-06T17:00:00\ntimezone = "Asia/Tokyo"\npenalty = 10')
    assert [term.mark(s).total for s in ("ann", "bob")] == [8, 7]


def test_moving_the_date_moves_the_penalty_and_the_history_says_why(term):
    term.set_policy(f"{DUE}penalty = 10")
    term.hand_in("ann", "2026-03-08T09:00Z")
    term.run("marks", "tiny")
    term.set_policy(f"{DUE.replace('03-06', '03-07')}penalty = 10\n")
    term.run("override", "tiny", "ann", "cost", 0, *WHY, "--as", "tia")
    moves = [(c.who, c.before.total, c.after.total, c.why) for c in history_of(term.book, "tiny")]
    assert moves[1:] == [
        ("grader", 6, 7, "the due time or the late policy changed"),
        ("tia", 7, 6, "override: agreed"),
    ]


def test_dropping_and_crediting(term):
    term.hand_in("ann", area=("grader-fault", None), why=UNMARKED)
    term.hand_in("bob", area=0)
    term.run("override", "tiny", "bob", "area", 1, *WHY)
    term.run("amend", "tiny", "area", "--credit", *WHY)
    term.run("amend", "tiny", "why", "--drop", *WHY)
    marks = [term.mark(s) for s in ("ann", "bob", "cat")]
    assert [(m.total, m.possible) for m in marks] == [(8, 8), (8, 8), (None, 8)]
    assert marks[2].status == "missing"
    term.run("override", "tiny", "ann", "area", 0, *WHY)
    term.run("override", "tiny", "ann", "why", 0, *WHY, code=1)
    assert term.mark("ann").total == 6
    term.run("amend", "tiny", "area", "--undo", *WHY)
    assert term.mark("bob").total == 7
