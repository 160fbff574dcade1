import itertools
import math
from random import Random

import pytest

from grader.course.folder import Course
from grader.documents.report.borrowing import _Search, find_leads
from grader.documents.report.coincidence import Clue, best_match
from grader.documents.report.collect import literals_in
from grader.documents.report.independence import literal_families
from grader.documents.report.page import odds
from grader.documents.report.parameters import datum_of
from grader.documents.report.records import Numbers
from grader.documents.report.reteach import clusters, named_mistakes
from tests.authors import write_question
from tests.documents.report.classes import School, four_questions


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return four_questions(tmp_path_factory.mktemp("report") / "course")


def leads_of(school, decoys=300):
    found = find_leads(
        school.cohort(), lambda count, fewest: school.reader.decoys(decoys, math.inf)
    )
    return {lead.entry.numbers.owner: lead for lead in found}


def test_copied_answers_and_copied_code_are_found_and_nobody_else(course):
    school = School(course, "rest", 60)
    first, second, third, source = school.papers[:4]
    school.hand_in(first, school.copied(source), "")
    school.hand_in(second, {}, school.givens(source))
    school.hand_in(third, school.right(third) | school.copied(source, ["fare"]))
    leads = leads_of(school)
    assert {owner: lead.source for owner, lead in leads.items()} == {"s0": "s3", "s1": "s3"}
    assert {each.where for each in leads["s0"].evidence} == {"fare", "disc", "share", "rest"}
    assert {each.where for each in leads["s1"].evidence} == {"km", "radius", "people", "spent"}


def test_answers_from_one_draw_are_one_coincidence(course_dir):
    school = School(Course(course_dir), "tiny", 30)
    school.hand_in(school.papers[0], school.right(school.papers[1]), "")
    assert leads_of(school) == {}
    find_leads(
        school.cohort(), lambda count, fewest: pytest.fail("no number of decoys could name them")
    )


def test_decoys_are_drawn_only_where_they_could_name_someone(course):
    school, asked = School(course, "rest", 60), []
    first, source = school.papers[:2]
    school.hand_in(first, school.copied(source), "")
    cohort = school.cohort()
    dealt = [*(entry.numbers for entry in cohort.entries), *cohort.bystanders]
    with_decoys = _Search(cohort, [*dealt, *school.reader.decoys(50, math.inf)], len(dealt))
    least = _Search(cohort, dealt, len(dealt)).least_chance(0)
    assert least <= with_decoys.matches(0)["answers"].chance < 1
    find_leads(cohort, lambda count, fewest: asked.append(count) or ())
    assert asked == [1940]


def test_the_chance_is_that_of_dealing_the_numbers_again():
    clues = [Clue("a", "", "", [0, 1]), Clue("b", "", "", [0, 2]), Clue("c", "", "", [3, 4])]
    deals = list(itertools.product(range(10), repeat=3))
    as_good = [sum(at in c.fits for at, c in zip(d, clues, strict=True)) >= 2 for d in deals]
    match = best_match(clues, others=10, classmates=10)
    assert match.variant == 0 and match.chance == pytest.approx(sum(as_good) / len(deals))
    assert best_match([Clue("a", "", "", [9]), Clue("b", "", "", [9])], 10, classmates=5) is None


def test_parameters_that_go_together_count_once():
    rng, variants = Random(0), []
    for _ in range(400):
        low = rng.randrange(200)
        values = {"low": low, "high": low + 99, "mixed": low * 77 % 200, "free": rng.randrange(200)}
        variants.append(Numbers("", {}, {("q", k): float(x) for k, x in values.items()}, {}))
    family = literal_families(variants, {"q": "q"})
    assert family["q", "low"] == family["q", "high"] == family["q", "mixed"] != family["q", "free"]
    assert len(set(literal_families(variants[:50], {"q": "q"}).values())) == 1


def test_planted_mistakes_come_first_among_ordinary_ones(course_dir):
    school = School(Course(course_dir), "tiny", 120)
    for number, paper in enumerate(school.papers[:90]):
        v, right = paper.key("rectangle").variant, school.right(paper)
        wrong = [
            {"perimeter": v.width + v.height},
            {"perimeter": 2 * v.width + v.height, "area": right["area"] + 1},
            {"area": v.width**2},
        ][number % 3]
        school.hand_in(paper, right | wrong)
    cohort = school.cohort()
    assert named_mistakes(cohort)[0].what == "two sides"
    found = {(each.item.name, each.what) for each in clusters(cohort) if len(each.owners) >= 30}
    assert found == {
        ("perimeter", "is the right answer − height"),
        ("area", "is the right answer + 1"),
        ("area", "is width squared"),
    }


def test_an_option_is_named_by_its_text_whatever_its_letter(course):
    question = """
    from grader import Question, choice

    texts = ["It rises.", "It falls.", "Neither."]
    question = Question(
        draw=lambda rng: {"letters": rng.permutation(list("ABC")).tolist()},
        parts=[choice("trend", among=lambda v: dict(zip(v.letters, texts)))],
    )
    """
    solution = """
    # %% [markdown]
    # {{ options("trend") }}
    # %%
    trend = "{{ letters[0] }}"  # SOLUTION
    """
    write_question(course.root, "trend", solution, question)
    school = School(Course(course.root), "trend", 12)
    for paper in school.papers:
        school.hand_in(paper, {"trend": paper.key("trend").params["letters"][1]})
    assert [(each.what, len(each.owners)) for each in clusters(school.cohort())] == [
        ("is “It falls.”", 12)
    ]


def test_unlike_wrong_answers_make_no_cluster(course):
    school = School(course, "rest", 100)
    for paper in school.papers:
        right = school.right(paper)
        school.hand_in(paper, {k: x * school.rng.uniform(1.1, 3) for k, x in right.items()})
    assert clusters(school.cohort()) == []


def test_numbers_are_read_from_code_only():
    code = f"x2 = -1_000 + .5 * 4e-33  # 77\ndata = '{'ab+12/' * 20}'\ny = 3."
    assert set(literals_in(code)) == {1000, 0.5, 4e-33, 3}


def test_equal_answers_are_equal_in_any_container():
    assert datum_of({3, 1}, False) == datum_of([1.0, 3], False) != datum_of([1, 4], False)
    assert datum_of("3/4", True) == 0.75 and datum_of(math.nan, True) is None


def test_odds_never_overstate():
    assert [odds(p) for p in (0.01, 0.00026, 0)] == ["1 in 100", "1 in 3,000", "1 in a billion"]


def test_a_copy_that_the_class_alone_shows_needs_no_decoys(course):
    school = School(course, "dp-workshop", 20)
    for paper in school.papers[1:]:
        school.hand_in(paper, school.right(paper), "")
    school.hand_in(school.papers[0], school.copied(school.papers[1]), "")
    (lead,) = find_leads(school.cohort(), lambda count, fewest: pytest.fail("it is plain already"))
    assert (lead.entry.numbers.owner, lead.source) == ("s0", "s1")


def test_no_fit_of_code_is_rarer_than_its_bound(course):
    school = School(course, "rest", 60)
    school.hand_in(school.papers[0], {}, school.givens(school.papers[1]))
    cohort = school.cohort()
    dealt = [*(entry.numbers for entry in cohort.entries), *cohort.bystanders]
    with_decoys = _Search(cohort, [*dealt, *school.reader.decoys(100, math.inf)], len(dealt))
    least = _Search(cohort, dealt, len(dealt)).least_chance(0)
    assert 0 < least <= with_decoys.matches(0)["code"].chance < 1


def test_the_numbering_of_self_checks_is_no_clue():
    assert set(literals_in('checks = """\n  ["fare", 17, []],\n"""\nfare = 23')) == {23}


def test_drawing_stops_once_time_allows_too_few_to_name_anyone(course):
    school, asked = School(course, "rest", 30), []
    first, source = school.papers[:2]
    school.hand_in(first, school.right(first) | school.copied(source, ["fare", "disc"]), "")
    find_leads(school.cohort(), lambda count, fewest: asked.append(fewest) or ())
    # Two clues among n others have a chance of 1 / n², and there are 2 × 30 × 29 comparisons.
    assert 300 < asked[0] < math.sqrt(2 * 30 * 29 / 0.01) - 29
    assert len(school.reader.decoys(100, 60, fewest=10**9)) == 16
    assert len(school.reader.decoys(100, 60, fewest=90)) == 100
