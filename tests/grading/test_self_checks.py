import pytest

from grader.gradebook.papers import stored_paper
from grader.grading.self_checks import run_self_checks
from tests.grading.accidents import BODY, FENCE, FIELD, TWO
from tests.grading.classes import Class


@pytest.fixture(scope="module")
def group(tmp_path_factory):
    made = Class(tmp_path_factory.mktemp("self-checks"), "[limits]\npart_seconds = 0.5")
    with made.book:
        yield made


def check(group, runner, files):
    group.draft("ann")
    paper = stored_paper(group.book, group.assignment, "ann")
    return run_self_checks(group.course, paper, files, runner)


def failed(checks):
    return {row.part: row.message for row in checks.rows if not row.ok}


@pytest.mark.parametrize("form", ["notebook", "percent"])
def test_a_wrong_number_in_the_right_form_is_not_given_away(group, runner, form):
    checks = check(group, runner, group.draft("ann").put(FENCE, "cost = 1").files(form))
    assert [row.part for row in checks.rows] == list(group.assignment.parts)
    assert (failed(checks), checks.problems, checks.fault) == ({}, (), "")


def test_a_stub_is_told_that_it_is_empty(group, runner):
    checks = check(group, runner, group.draft("ann", solved=False).files("notebook"))
    assert failed(checks) == dict.fromkeys(group.assignment.parts, "not answered yet")
    assert "has no answers in it" in checks.problems[0]


def test_failures_name_their_cause(group, runner):
    draft = group.draft("ann").swap(TWO, BODY, "return 0").put(FENCE, "cost = 1 / 0")
    found = failed(check(group, runner, draft.files("notebook")))
    assert found.keys() == {"spread", "cost"}
    assert found["spread"].startswith("fails the example")
    assert "ZeroDivisionError: division by zero (cell 11, line 1)" in found["cost"]


def test_answers_count_where_grading_counts_them(group, runner):
    draft = group.draft("ann").stub(FENCE).last("cost = 5\narea = 'reused'")
    assert failed(check(group, runner, draft.files("notebook"))) == {}


def test_an_endless_loop_costs_only_its_question(group, runner):
    draft = group.draft("ann").swap(TWO, BODY, "while True: pass")
    found = failed(check(group, runner, draft.files("percent")))
    assert found.keys() == {"spread", "total_size"}
    assert "did not finish in time" in found["spread"]


def test_a_wrong_or_broken_file_is_named(group, runner):
    pdf = check(group, runner, {"work.pdf": b"%PDF-1.4"})
    assert pdf.rows == ()
    assert "work.pdf (a PDF)" in pdf.problems[0]
    borrowed = check(group, runner, group.draft("bob").files("notebook"))
    assert "stamped for another student, bob" in borrowed.problems[0]
    as_text = check(group, runner, group.draft("ann").retype(FIELD, "markdown").files("notebook"))
    assert "area, perimeter seems to be in a text cell" in as_text.problems[0]
