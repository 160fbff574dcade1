"""The worksheet's answers against the printed ones, a brute-force search and OpenDP."""

import itertools
import math

import numpy as np
import opendp.prelude as dp
import pandas as pd
import pytest

from grader.checks.probes.values import dumps
from grader.course.folder import Course
from grader.course.variants.drawing import draw_paper, original_paper
from tests.authoring.content.dp_work import NAME

COLUMNS = ["postcode", "age", "income"]
TOP_LEVELS = {"postcode": 2, "age": 2, "income": 1}
NODES = list(itertools.product(range(3), range(3), range(2)))


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    return Course.create(tmp_path_factory.mktemp("dp") / "course").assignment(NAME)


@pytest.fixture(scope="module")
def original(assignment):
    return original_paper(assignment)


@pytest.fixture(scope="module")
def papers(assignment):
    return [draw_paper(assignment, b"facts", f"s{i}") for i in range(20)]


def solved(paper, question):
    return paper.key(question).variant


def test_the_original_has_the_printed_answers(original):
    answers = {name: x for key in original.keys.values() for name, x in key.answers.items()}
    printed = {
        "guess_bound": 1 / 3,
        "p_truth": 3 / 4,
        "sum_scale": 325,
        "mean_scale": 1.3,
        "wide_sensitivity": 260,
        "wide_scale": 650,
        "ratio_bound": 5.1847e21,
        "clipped_mean": 76.667,
        "clipping_bias": -70,
        "advantage": 0.46,
        "total_epsilon": 0.5,
    }
    assert {name: answers[name] for name in printed} == pytest.approx(printed, rel=1e-5)
    assert round(answers["vacuous_epsilon"], 3) == 0.693
    assert round(answers["ruled_out_epsilon"], 3) == 0.378
    assert answers["minimal_releases"] == {(0, 2, 1), (2, 0, 1)}
    assert answers["homogeneous_class"] == {0, 2, 3, 8, 11}


def test_the_original_lattice_has_the_printed_sizes_and_takes_fourteen_tests(original):
    v = solved(original, "k-anonymity")
    asked = []

    def smallest(levels):
        return v.min_class_size(v.generalise(pd.DataFrame(v.customers), levels), list(levels))

    def is_anonymous(levels):
        asked.append(levels)
        return smallest(levels) >= 3

    passing = v.incognito(TOP_LEVELS, is_anonymous)
    sizes = {node: smallest(dict(zip(COLUMNS, node, strict=True))) for node in passing}
    assert sizes == {(0, 2, 1): 3, (1, 2, 1): 4, (2, 0, 1): 3, (2, 1, 1): 5, (2, 2, 1): 12}
    assert smallest({"income": 0}) == 2
    assert len(asked) == 14


@pytest.mark.parametrize(("coin", "ratio", "p"), [(1 / 4, 9, 2 / 3), (2 / 3, 5, 4 / 7)])
def test_other_printed_coins(assignment, coin, ratio, p):
    paper = original_paper(assignment)
    question = paper.question("randomised-response")
    drawn = paper.draws["question:randomised-response"]
    params = {**drawn.params, "coin": coin, "ratio": ratio}
    paper.assign(question, type(drawn)(dumps(params), drawn.seed))
    assert solved(paper, question.id).p_truth == pytest.approx(p)


def brute_force_classes(table, node):
    """The hierarchy again, as arithmetic on the raw values."""
    classes = {}
    for row, (code, age, income) in enumerate(zip(*(table[c] for c in COLUMNS), strict=True)):
        levels = (
            [min(code // 100, 32), code >= 3200, 0],
            [(age > 30) + (age > 40), age > 30, 0],
            [min(income // 50, 2), 0],
        )
        labels = tuple(each[level] for each, level in zip(levels, node, strict=True))
        classes.setdefault(labels, set()).add(row)
    return list(classes.values())


def test_incognito_agrees_with_brute_force_and_every_table_teaches_the_lesson(papers):
    for paper in papers:
        v = solved(paper, "k-anonymity")
        classes = {node: brute_force_classes(v.customers, node) for node in NODES}
        passing = {node for node in NODES if min(map(len, classes[node])) >= 3}
        minimal = {a for a in passing if sum(all(np.less_equal(b, a)) for b in passing) == 1}
        homogeneous = [
            rows
            for node in minimal
            for rows in classes[node]
            if len({v.customers["loan"][row] for row in rows}) == 1
        ]
        assert v.passing == passing
        assert v.minimal_releases == minimal
        assert len(minimal) >= 2
        assert homogeneous == [v.homogeneous_class]
        assert v.near_miss not in passing


def test_every_variant_meets_the_trap_of_looking_only_at_yes(papers):
    assert all(solved(paper, "randomised-response").coin > 0.5 for paper in papers)


def laplace_after(transformation, scale):
    return transformation >> dp.m.then_laplace(float(scale))


def bounded_sum(low, high):
    """OpenDP's sum under add-or-remove neighbours, in integers, which have no rounding slack."""
    dp.enable_features("contrib")
    space = dp.vector_domain(dp.atom_domain(bounds=(low, high))), dp.symmetric_distance()
    return space >> dp.t.then_sum()


def laplace_on_a_number(scale):
    dp.enable_features("contrib")
    space = dp.atom_domain(T=float, nan=False), dp.absolute_distance(T=float)
    return dp.m.make_laplace(*space, float(scale))


def test_noise_scales_cost_exactly_epsilon_in_opendp(papers):
    for paper in papers:
        v = solved(paper, "wider-value")
        total, wide = bounded_sum(v.l, v.h), bounded_sum(10 * v.l, round(10 * v.c * v.h))
        costs = [
            laplace_after(total, v.sum_scale).map(1),
            laplace_after(total, v.mean_scale * v.n).map(1),  # dividing by n is post-processing
            laplace_after(wide, 10 * v.wide_scale).map(1),
        ]
        assert costs == pytest.approx([v.epsilon] * 3)
        assert wide.map(1) == pytest.approx(10 * v.wide_sensitivity)
        assert bounded_sum(-v.h, v.l).map(1) == v.signed_sensitivity(-v.h, v.l)


def test_the_private_means_scale_costs_exactly_epsilon_in_opendp(papers):
    class Scale:
        def laplace(self, centre, scale):
            return scale

    for paper in papers:
        v = solved(paper, "unbounded-income")
        scale = v.private_mean(np.zeros(1), v.income_cap, 7, v.survey_epsilon, Scale())
        cost = laplace_after(bounded_sum(0, v.income_cap), 7 * scale).map(1)
        assert cost == pytest.approx(v.survey_epsilon)


def test_composed_budgets_agree_with_opendp(papers):
    for repeats, paper in enumerate(papers, 1):
        v = solved(paper, "composition")
        both = [laplace_on_a_number(1 / each) for each in (v.first_epsilon, v.second_epsilon)]
        assert dp.c.make_composition(both).map(1.0) == pytest.approx(v.total_epsilon)
        again = [laplace_on_a_number(v.repeat_scale(3, v.total_epsilon, repeats))] * repeats
        assert dp.c.make_composition(again).map(3.0) == pytest.approx(v.total_epsilon)


def test_p_truth_gives_the_stated_ratio(papers):
    for paper in papers:
        v = solved(paper, "randomised-response")
        yes = np.array([v.p_truth, 0]) + (1 - v.p_truth) * v.coin
        losses = [abs(math.log(a / b)) for a, b in (yes, 1 - yes)]
        assert max(losses) == pytest.approx(math.log(v.ratio))


@pytest.mark.parametrize(
    ("question", "inputs"),
    [
        ("randomised-response", ("coin", "ratio")),
        ("laplace-noise", ("h", "epsilon")),
        ("large-epsilon", ("large_epsilon",)),
        ("unbounded-income", ("incomes", "income_cap")),
        ("membership-inference", ("attack_accuracy",)),
        ("composition", ("first_epsilon", "second_epsilon")),
    ],
)
def test_numeric_questions_have_hundreds_of_variants(assignment, question, inputs):
    (draw,) = (each.spec.draw for each in assignment.questions if each.id == question)
    rng = np.random.default_rng(0)
    drawn = [draw(rng) for _ in range(600)]
    assert len({repr([params[name] for name in inputs]) for params in drawn}) >= 200


def test_no_one_guess_at_the_size_after_suppression_is_usually_right(papers):
    sizes = [solved(paper, "k-anonymity").size_after_suppression for paper in papers]
    assert max(map(sizes.count, sizes)) <= len(sizes) / 2


def menus(paper):
    return [
        (key, part, part.type.among(key.variant_without_solution))
        for key in paper.keys.values()
        for part in key.parts.values()
        if f"{part.name}_options" in key.params
    ]


def test_each_student_has_the_options_in_an_order_of_their_own(assignment):
    places = {}
    for paper in (draw_paper(assignment, b"order", f"s{i}") for i in range(40)):
        for key, part, options in menus(paper):
            text = "\n".join(cell.stub for cell in paper.cells(key.question_id))
            assert "\n".join(f"- **{x}.** {options[x]}" for x in sorted(options)) in text
            wrong = {mistake.label for mistake in part.mistakes}
            (right,) = (letter for letter in options if options[letter] not in wrong)
            assert f'{part.name} = "{right}"' in "".join(cell.source for cell in key.code())
            places.setdefault((part.name, len(options)), []).append(sorted(options).index(right))
    assert all(len(set(seen)) == count for (_, count), seen in places.items())
    chance = sum(len(seen) / count for (_, count), seen in places.items())
    for place in range(3):
        assert sum(seen.count(place) for seen in places.values()) == pytest.approx(chance, rel=0.2)


def test_an_option_is_read_with_its_text_and_named_by_it(papers):
    for paper in papers:
        for key, part, options in menus(paper):
            for letter, text in options.items():
                for said in (letter, text, f"{letter}. {text}", f"{letter}) {text}"):
                    assert part.type.option_text(said, key.variant_without_solution) == text


def test_the_core_is_a_selection_that_stands_alone(tmp_path):
    course = Course.create(tmp_path / "course")
    core, full = course.assignment(f"{NAME}-core"), course.assignment(NAME)
    assert core.parts.keys() < full.parts.keys()
    assert sum(question.points for question in core.questions) == 41
    text = "".join(question.template.source for question in core.questions)
    assert not any(word in text for word in ("anonym", "pandas", "next question"))
