"""What students' work on dp-workshop earns."""

import itertools
import math
import random
from collections import Counter

import matplotlib.pyplot as plt
import numpy as np
import pytest

from grader.checks.judge.verdicts import judge_part
from grader.checks.probes.observe import observe
from grader.course.folder import Course
from grader.course.variants.drawing import draw_paper, original_paper
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.script import script_text
from grader.grading.runners import course_runner
from grader.grading.stages import grade_files
from tests.authoring.content.careless import guesses, unseen_by_examples, unwarned
from tests.authoring.content.dp_work import (
    NAME,
    PANDAS_MECHANISMS,
    handed_in,
    lost_marks,
    second_solution,
    with_additions,
    with_answers,
)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return Course.create(tmp_path_factory.mktemp("dp") / "course")


@pytest.fixture(scope="module")
def paper(course):
    return draw_paper(course.assignment(NAME), b"marking", "s1")


@pytest.fixture(scope="module")
def worksheet(course, paper):
    return make_worksheet(course, paper)


@pytest.fixture(scope="module")
def grade(course):
    with course_runner(course, ["numpy", "pandas"], jobs=1, unsafe=True) as runner:
        yield lambda paper, files: grade_files(course, paper, files, runner)


def judge(paper, name, answer, **earlier):
    def seen(part, value):
        holder = paper.key(paper.assignment.question_of(part))
        return observe(holder.probe(part), {part: value})

    key = paper.key(paper.assignment.question_of(name))
    before = {part: seen(part, value) for part, value in earlier.items()}
    return judge_part(key, key.parts[name], seen(name, answer), before)


@pytest.mark.parametrize("owner", ["original", "s1", "s2"])
def test_a_second_solution_by_other_methods_earns_every_mark(course, grade, owner):
    paper = draw_paper(course.assignment(NAME), b"marking", owner)
    worksheet = make_worksheet(course, paper)
    result = grade(paper, with_answers(worksheet, second_solution(paper, worksheet)))
    assert not lost_marks(result)
    assert not result.review
    assert sum(part.score for part in result.parts if not part.manual) == 94


def test_mechanisms_written_with_pandas_earn_every_mark(paper):
    for question, name in [("laplace-noise", "private_sum"), ("unbounded-income", "private_mean")]:
        namespace = {}
        exec(f"import numpy as np, pandas as pd\n{PANDAS_MECHANISMS[question]}", namespace)
        assert judge(paper, name, namespace[name]).status == "correct"


def test_the_untouched_handout_earns_nothing(grade, paper, worksheet):
    assert {part.status for part in grade(paper, handed_in(worksheet)).parts} == {"blank"}


def test_the_other_convention_is_named_and_followed_through(grade, paper, worksheet):
    replacing = "sum_scale = (h - l) / epsilon\nmean_scale = sum_scale / n"
    lost = lost_marks(grade(paper, with_additions(worksheet, {"laplace-noise": replacing})))
    assert {name: (p.mistake, p.score) for name, p in lost.items()} == {
        "sum_scale": ("h - l", 1),
    }


SLIPS = {
    "min_class_size": (
        "k-anonymity",
        """
import numpy as np
def min_class_size(table, columns):
    return min(table[column].value_counts().min() for column in columns)
found = incognito(
    {column: len(levels) - 1 for column, levels in bands.items()},
    lambda node: min_class_size(generalise(customers, node), list(node)) >= k,
)
minimal_releases = [a for a in found if sum(all(np.less_equal(b, a)) for b in found) == 1]
for node in minimal_releases:
    for _, rows in generalise(customers, dict(zip(bands, node))).groupby(list(bands)):
        if rows["loan"].nunique() == 1:
            homogeneous_class = list(rows.index)
""",
    ),
    "sum_sensitivity": (
        "laplace-noise",
        """
sum_sensitivity, mean_sensitivity = "h - l", "(h - l) / n"
sum_scale_formula, mean_scale_formula = "sum_sensitivity / epsilon", "(h - l) / (n * epsilon)"
sum_scale, mean_scale = (h - l) / epsilon, (h - l) / (n * epsilon)
def signed_sensitivity(low, high):
    return high - low
""",
    ),
    "private_mean": (
        "unbounded-income",
        """
def private_mean(values, bound, n, epsilon, rng):
    return values.clip(0, bound).mean() + rng.laplace(0, bound / (len(values) * epsilon))
""",
    ),
    "counterexample": (
        "random-record",
        "counterexample = dict(first=[1, 2], second=[1], outputs=[2], p_first=0.5, p_second=0)",
    ),
}


def test_each_slip_costs_its_own_part_and_no_other(grade, paper, worksheet):
    wider = "wide_sensitivity = c * h - l\nwide_scale = wide_sensitivity / epsilon"
    slips = {**dict(SLIPS.values()), "wider-value": wider}
    result = grade(paper, with_additions(worksheet, slips))
    assert {name: part.score for name, part in lost_marks(result).items()} == {
        "min_class_size": 0,
        "sum_sensitivity": 0.5,
        "private_mean": 2,
        "counterexample": 1.5,
    }
    feedback = {part.name: part.feedback for part in result.parts}
    assert "your min_class_size" in feedback["minimal_releases"]


def test_answers_worked_by_hand_from_a_slip_are_not_charged_again(grade, paper, worksheet):
    names = dict(paper.key("k-anonymity").namespace())
    exec(SLIPS["min_class_size"][1], names)
    typed = "\n".join(f"{n} = {names[n]}" for n in ("minimal_releases", "homogeneous_class"))
    slips = {
        "k-anonymity": f"{SLIPS['min_class_size'][1]}\n{typed}",
        "laplace-noise": """
sum_scale_formula, mean_scale_formula = "epsilon / h", "epsilon / mean_sensitivity"
sum_scale, mean_scale = epsilon / h, epsilon * n / h
""",
        "wider-value": "wide_scale = epsilon / wide_sensitivity",
    }
    lost = lost_marks(grade(paper, with_additions(worksheet, slips)))
    assert list(lost) == ["min_class_size", "sum_scale_formula"]


def test_scales_follow_any_formula_of_the_students_own(grade, paper, worksheet):
    slips = {
        "laplace-noise": """
sum_sensitivity, mean_sensitivity = "h + l", "(h + l) / n"
sum_scale_formula, mean_scale_formula = "(h + l) / epsilon", "(h + l) / n / epsilon"
sum_scale, mean_scale = (h + l) / epsilon, (h + l) / n / epsilon
""",
        "wider-value": "wide_sensitivity = c * h + l\nwide_scale = wide_sensitivity / epsilon",
    }
    assert list(lost_marks(grade(paper, with_additions(worksheet, slips)))) == ["sum_sensitivity"]
    assert not any("eval(" in cell.solved for cell in worksheet.cells if cell.role == "answer")


def test_guesses_earn_only_the_choices_that_they_hit(grade, paper, worksheet):
    code, lucky = guesses(paper)
    result = grade(paper, with_answers(worksheet, code))
    assert {part.name for part in result.parts if part.score} == lucky


@pytest.mark.parametrize("guess", [0, 1, 0.7])
def test_a_stub_of_constants_earns_nothing(grade, paper, worksheet, guess):
    code = {
        question: "\n".join(
            f"def {name}(*args): return {guess}"
            if callable(key.variant[name])
            else f"{name} = {guess}"
            for name in key.parts
        )
        for question, key in paper.keys.items()
    }
    result = grade(paper, with_answers(worksheet, code))
    assert [part.name for part in result.parts if part.score] == []


def test_an_unchanged_scale_does_not_follow_through(paper):
    v = paper.key("wider-value").variant
    verdict = judge(paper, "wide_scale", v.sum_scale, sum_scale=v.sum_scale, wide_sensitivity=v.h)
    assert (verdict.credit, verdict.mistake) == (0, "unchanged")


def search(subsets=True, roll_up=True, singles_only=False, asks_twice=False):
    """Incognito with one of its rules weakened."""

    def incognito(top_levels, is_anonymous):
        known = {}
        columns = list(top_levels)
        sizes = range(1, len(columns) + 1) if subsets else [len(columns)]
        for chosen in (each for size in sizes for each in itertools.combinations(columns, size)):
            for levels in itertools.product(*(range(top_levels[c] + 1) for c in chosen)):
                node = frozenset(zip(chosen, levels, strict=True))
                smaller = [frozenset([pair]) if singles_only else node - {pair} for pair in node]
                finer = [node - {(c, level)} | {(c, level - 1)} for c, level in node]
                if any(known.get(each) is False for each in smaller):
                    known[node] = False
                elif roll_up and any(known.get(each) for each in finer):
                    known[node] = True
                else:
                    known[node] = [is_anonymous(dict(node)) for _ in range(1 + asks_twice)][0]
        full = [dict(node) for node in known if known[node] and len(node) == len(columns)]
        return [tuple(node[c] for c in columns) for node in full]

    return incognito


@pytest.mark.parametrize(
    ("weakened", "credit", "reason"),
    [
        ({}, 1, ""),
        ({"subsets": False}, 0.5, "subset property"),
        ({"roll_up": False}, 0.5, "roll-up"),
        ({"subsets": False, "roll_up": False}, 0.5, "subset property"),
        ({"singles_only": True}, 0.5, "had failed"),
        ({"asks_twice": True}, 0.5, "twice"),
    ],
)
def test_a_search_that_prunes_only_one_way_loses_the_pruning_marks(
    course, weakened, credit, reason
):
    for owner in ("original", "s1", "s2"):
        paper = draw_paper(course.assignment(NAME), b"marking", owner)
        verdict = judge(paper, "incognito", search(**weakened))
        assert verdict.credit == credit
        assert reason in verdict.feedback


def test_a_search_that_trusts_the_pairs_is_wrong(paper):
    def trusting(top_levels, is_anonymous):
        return search()(top_levels, lambda node: len(node) > 2 or is_anonymous(node))

    assert judge(paper, "incognito", trusting).status == "wrong"


@pytest.mark.parametrize(
    ("first", "second", "outputs", "probabilities", "credit"),
    [
        ([5, 6, 7], [7, 5], {6}, (1 / 3, 0), 1),
        ([5], [5, 9], 9, (0, 0.5), 1),
        ([5, 6, 7], [5, 7], {6}, (0.5, 0), 0.5),
        ([5, 6], [5, 7], {6}, (0.5, 0), 0.5),  # a replacement
        ([5, 6, 6], [5, 6], {6}, (2 / 3, 0.5), 0),  # a finite ratio
        ([5, 6], [5], {9}, (0, 0), 0),
        ([5, 6, 7], [5], {6}, (1 / 3, 0), 0),
        ([5], [], {5}, (1, 0), 0),
        ([5, 600], [5], {600}, (0.5, 0), 0.5),  # outside the student's range
    ],
)
def test_counterexamples(paper, first, second, outputs, probabilities, credit):
    answer = {"first": first, "second": second, "outputs": outputs}
    answer["p_first"], answer["p_second"] = probabilities
    assert judge(original_paper(paper.assignment), "counterexample", answer).credit == credit


@pytest.mark.parametrize(
    ("name", "mechanism", "mistake"),
    [
        (
            "private_sum",
            lambda x, h, e, rng: np.clip(x, 0, h).sum() + random.Random(7).gauss(0, h / e),
            "a fixed seed",
        ),
        (
            "private_sum",
            lambda x, h, e, rng: (np.clip(x, 0, h) + rng.laplace(0, h / e, len(x))).sum(),
            "noise on every record",
        ),
        (
            "private_sum",
            lambda x, h, e, rng: np.maximum(x, 0).sum() + rng.laplace(0, x.max() / e),
            "a bound from the data",
        ),
        (
            "private_mean",
            lambda x, c, n, e, rng: np.clip(x, 0, c).mean() + rng.laplace(0, c / (len(x) * e)),
            "divides by len(values)",
        ),
    ],
)
def test_mistakes_are_named_however_they_are_written(paper, name, mechanism, mistake):
    assert judge(paper, name, mechanism).mistake == mistake


@pytest.mark.parametrize(
    "mechanism",
    [
        lambda x, h, e, rng: np.minimum(x, h).sum() + rng.laplace(0, h / e),
        lambda x, h, e, rng: np.clip(x, 0, h).sum() + rng.laplace(0, 0.8 * h / e),
        lambda x, h, e, rng: np.clip(x, 0, h).sum() + rng.laplace(0, 1.2 * h / e),
        lambda x, h, e, rng: np.clip(x, 0, h).sum() + rng.laplace(0, h),
        lambda x, h, e, rng: max(0, np.clip(x, 0, h).sum() + rng.laplace(0, h / e)),
    ],
)
def test_near_misses_of_the_private_sum_are_wrong(paper, mechanism):
    assert judge(paper, "private_sum", mechanism).status == "wrong"


def test_a_survey_with_a_fair_coin_or_another_p_is_wrong(paper):
    coin = paper.key("randomised-response").params["coin"]
    for shift, q in [(0, 0.5), (0.1, coin), (-0.1, coin)]:

        def respond(truth, p, rng, shift=shift, q=q):
            return truth if rng.random() < p + shift else rng.random() < q

        assert judge(paper, "respond", respond).status == "wrong"


def run_as_a_script(worksheet, solved, folder):
    namespace = {"__name__": "__main__"}
    (folder / "work.py").write_text(text := script_text(worksheet, solved), encoding="utf-8")
    exec(compile(text, folder / "work.py", "exec"), namespace)
    return namespace


def test_the_solved_handout_passes_its_self_checks_and_draws_every_lab(worksheet, capsys, tmp_path):
    plt.close("all")
    namespace = run_as_a_script(worksheet, True, tmp_path)
    figures = [plt.figure(number) for number in plt.get_fignums()]
    plt.close("all")
    assert "This lab" not in capsys.readouterr().out
    assert all(ok for q in worksheet.parts for _, ok, _ in namespace["self_check_results"](q))
    assert len(figures) == 12
    assert all(axes.get_xlabel() and axes.get_ylabel() for f in figures for axes in f.axes)


def test_the_self_check_warns_of_every_answer_that_is_refused_for_its_form(paper, worksheet):
    outside = {"first": [1, 2], "second": [1], "outputs": {2}, "p_first": 0.5, "p_second": 0}
    own = {"counterexample": [outside], "true_rate": [39.69], "sum_sensitivity": [130]}
    assert unwarned(paper, worksheet, own) == []


def test_the_examples_fail_for_the_main_slips(paper, worksheet):
    assert unseen_by_examples(paper, worksheet) == {
        "private_sum": ["Gaussian, equal variance"],  # Only a large sample tells it apart.
        "signed_sensitivity": ["h - l", "the upper end alone"],  # An example would answer it.
    }


def test_the_untouched_handout_runs_and_its_labs_wait(worksheet, capsys, tmp_path):
    plt.close("all")
    namespace = run_as_a_script(worksheet, False, tmp_path)
    assert capsys.readouterr().out.count("Finish that") == 12
    assert not plt.get_fignums()
    assert not any(ok for q in worksheet.parts for _, ok, _ in namespace["self_check_results"](q))


def test_no_question_rebinds_a_name_that_an_earlier_one_gives(paper):
    def own_names(key):
        inherited = {name for used in key.uses for name in used.namespace()}
        values = {name: x for name, x in key.namespace().items() if name not in inherited}
        shared = ("__name__", "__builtins__", "print", "display")
        return [
            name for name, x in values.items() if name not in shared and type(x) is not type(math)
        ]

    counts = Counter(name for key in paper.keys.values() for name in own_names(key))
    assert [name for name, count in counts.items() if count > 1] == []


def test_a_generalise_that_changes_its_table_is_wrong(grade, paper, worksheet):
    in_place = """
def generalise(table, levels):
    for c, level in levels.items():
        ranges = bands[c][level].items()
        table[c] = [name for x in table[c] for name, (low, high) in ranges if low <= x <= high]
    return table

"""
    lost = lost_marks(grade(paper, with_additions(worksheet, {"k-anonymity": in_place})))
    assert lost["generalise"].score == 0
    assert "changes its first argument" in lost["generalise"].feedback
