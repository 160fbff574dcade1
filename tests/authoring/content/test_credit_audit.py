import re
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from grader.checks.judge.verdicts import judge_part, observe_mistake
from grader.checks.probes.observation import Observation
from grader.checks.probes.observe import observe
from grader.checks.probes.values import plain
from grader.course.folder import Course
from grader.course.variants.drawing import draw_paper
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.script import script_text
from grader.grading.runners import course_runner
from grader.grading.stages import grade_files
from tests.authoring.content.careless import guesses, unseen_by_examples, unwarned
from tests.authoring.content.credit_work import (
    NAME,
    handed_in,
    lost_marks,
    second_solution,
    with_answers,
    with_edits,
)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return Course.create(tmp_path_factory.mktemp("credit") / "course")


@pytest.fixture(scope="module")
def paper(course):
    return draw_paper(course.assignment(NAME), b"credit", "s1")


@pytest.fixture(scope="module")
def worksheet(course, paper):
    return make_worksheet(course, paper)


@pytest.fixture(scope="module")
def grade(course, paper):
    with course_runner(course, ["numpy", "pandas", "scipy.special"], jobs=1, unsafe=True) as runner:
        yield lambda files: grade_files(course, paper, files, runner)


def judge(paper, name, value, **earlier):
    key = paper.key(paper.assignment.question_of(name))
    seen = {each: Observation("ok", plain(given)) for each, given in earlier.items()}
    return judge_part(key, key.parts[name], Observation("ok", plain(value)), seen)


def test_a_second_solution_by_other_methods_earns_every_mark(grade, worksheet):
    result = grade(with_answers(worksheet, second_solution()))
    assert not lost_marks(result)
    assert not result.review
    assert sum(part.possible for part in result.parts) == 100


def test_the_untouched_handout_earns_nothing(grade, worksheet):
    assert {part.status for part in grade(handed_in(worksheet)).parts} == {"blank"}


def test_a_slip_is_named_and_the_card_follows_the_students_own_results(grade, worksheet):
    slips = {
        "table.duplicated(columns, keep=False)": "table.duplicated(columns)",
        "(INCOME_HIGH - INCOME_LOW) / len": "INCOME_HIGH / len",
        "np.log((a - 1) / a) - (np.log(delta) + np.log(a))": "-np.log(delta)",
        "class_sizes >= k": "class_sizes > k",
        "-np.log(1.001": "-np.log10(1.001",
        ".abs().sum(axis=1) / 2": ".abs().sum(axis=1)",
    }
    lost = lost_marks(grade(with_edits(worksheet, slips)))
    assert {name: part.mistake for name, part in lost.items()} == {
        "unique_share": "distinct combinations",
        "income_sensitivity": "add or remove",
        "epsilon_spent": "the classic conversion",
        "suppress": "more than k",
        "attack_features": "",
        "t_closeness": "not halved",
    }


def test_slips_that_no_mistake_names_cost_their_own_parts(grade, worksheet):
    slips = {
        ".nunique() >= 3": ".nunique() > 4",
        "(INCOME_HIGH - INCOME_LOW) / len": "(INCOME_HIGH + INCOME_LOW) / len",
        "k = np.arange(alpha + 1)": "k = np.arange(alpha)",
        "return np.clip(values, low, high).mean() + rng.laplace(0, sensitivity / epsilon)": "...",
        "sensitivity = (high - low) / len(values)": "",
    }
    lost = lost_marks(grade(with_edits(worksheet, slips)))
    assert list(lost) == ["undiverse_classes", "private_mean", "income_sensitivity", "rdp_step"]


def test_invented_numbers_earn_no_follow_through(grade, worksheet):
    invented = {
        "linkage": "unique_on_birth, voters_linked = 0.5, 100",
        "diversity": "bank_l, bank_t = 9, 0.05",
        "dp-sgd": """
noise_multipliers = {e: 1.0 for e in EPSILONS}
private_accuracy = {e: 0.5 for e in EPSILONS}
accuracy_lost = 100 * (plain_accuracy - private_accuracy[4])
""",
        "shadow-attack": """
def attack_accuracy(scores, labels): return 0.7
memorising_attack = attack_accuracy(MEMORISING_SCORES, LABELS)
attack_advantage, ruled_out_below = 0.4, np.log(0.7 / 0.3)
defended_attack = {"regularised": 0.5, "dp": 0.7, "rounded": 0.7, "labels": 0.7}
defences_that_work = ["regularised"]
""",
        "model-card": """
card_data = dict(source="synthetic", unique_share=0.5, named_from_roll=100, l=9, t=0.05)
card_training = dict(epsilon=4, delta=1e-6, neighbours="add or remove", noise_multiplier=1.0)
card_results = dict(points_lost=accuracy_lost, undefended_accuracy=0.7, dp_advantage=0.4)
""",
    }
    result = grade(with_answers(worksheet, dict.fromkeys(worksheet.parts, "") | invented))
    assert [part.name for part in result.parts if part.score] == []


def test_guesses_earn_only_the_choices_that_they_hit(grade, paper, worksheet):
    code, lucky = guesses(paper)
    result = grade(with_answers(worksheet, code))
    assert {part.name for part in result.parts if part.score} == lucky


def test_the_self_check_warns_of_every_answer_that_is_refused_for_its_form(paper, worksheet):
    release = paper.key("anonymous-extract").answers["release"]
    card = paper.key("model-card").answers["card_training"]
    own = {
        "release": [release.assign(age=release["age"].str.replace("-", "–")), release.assign(x=1)],
        "card_training": [card | {"neighbours": "unbounded"}],
        "unique_on_birth": [99.12],
    }
    assert unwarned(paper, worksheet, own) == []


def test_the_examples_fail_for_the_main_slips(paper, worksheet):
    in_its_helper = ["the raw score", "confidence in the prediction"]
    assert unseen_by_examples(paper, worksheet) == {"attack_accuracy": in_its_helper}


def test_form_alone_costs_nothing(paper):
    answers = {name: x for key in paper.keys.values() for name, x in key.answers.items()}
    for name, value in {
        "card_training": answers["card_training"] | {"neighbours": "add/remove"},
        "defences_that_work": ["Regularized", "DP"],
        "unique_on_work": f"{answers['unique_on_work']:.2%}",
        "auc_by_k": {str(k): auc for k, auc in answers["auc_by_k"].items()},
    }.items():
        assert judge(paper, name, value).status == "correct", name


def test_a_right_function_keeps_most_marks_around_a_slip_in_its_helper(paper):
    attack, budget = paper.key("shadow-attack"), paper.key("query-budget")
    for key, helpers, name in [
        (attack, ["attack_features"], "attack_accuracy"),
        (budget, ["private_count", "private_mean"], "private_summary"),
    ]:
        for helper in helpers:
            for slip in key.parts[helper].mistakes:
                right = key.variant[name]
                scope = {**right.__globals__, helper: slip.answer(key.variant)}
                seen = observe(key.probe(name), {name: type(right)(right.__code__, scope)})
                verdict = judge_part(key, key.parts[name], seen, {})
                assert (verdict.mistake, verdict.credit) == (slip.label, 0.75)


def test_a_card_that_agrees_with_nobodys_results_is_wrong(paper):
    card = paper.key("model-card").answers["card_results"] | {"undefended_accuracy": 0.75}
    assert judge(paper, "card_results", card, memorising_attack=0.75).status == "correct"
    assert judge(paper, "card_results", card, memorising_attack=0.6).status == "wrong"


def test_every_named_mistake_is_caught_by_its_name(paper):
    for key in paper.keys.values():
        for part in key.parts.values():
            for mistake in part.mistakes:
                if seen := observe_mistake(key, part, mistake):
                    verdict = judge_part(key, part, seen, {})
                    assert (verdict.mistake, verdict.credit) == (mistake.label, mistake.credit)


def test_the_lessons_hold(paper):
    attack = paper.key("shadow-attack").answers
    assert attack["memorising_attack"] >= 0.7
    assert attack["defences_that_work"] == ["regularised", "dp"]
    auc = paper.key("anonymous-extract").answers["auc_by_k"]
    assert auc[25] < auc[1]
    accuracy = paper.key("dp-sgd").answers["private_accuracy"]
    assert accuracy[0.1] < accuracy[4]


def test_the_defended_model_spends_the_epsilon_that_the_text_claims(course, paper):
    settings = {}
    exec((course.solutions / "credit/private_training.py").read_text(encoding="utf-8"), settings)
    spent = paper.key("dp-sgd").variant.epsilon_spent(
        settings["SAMPLING_RATE"], settings["SIGMA"], settings["STEPS"], 1e-6
    )
    assert 3.9 < spent <= 4


@pytest.mark.parametrize(
    ("spoil", "credit", "says"),
    [
        (lambda r: r.sample(frac=1, random_state=0).set_index("id"), 1, ""),
        (lambda r: r.assign(gender="*"), 0.5, "over the limit"),
        (lambda r: r.assign(zip="*", age="*", gender="*"), 0, "over the limit"),
        (lambda r: r.head(300), 0, "not 10-anonymous"),
        (lambda r: r.head(0), 0, "no rows"),
        (lambda r: r.assign(age="30-39"), 0, "do not cover"),
        (lambda r: r.assign(zip="00xxx"), 0, "do not cover"),
        (lambda r: r.assign(gender="F"), 0, "do not cover"),
        (lambda r: r.assign(age="thirties"), 0, "such as 30-39"),
        (lambda r: r.assign(zip=np.nan), 0, "such as 750xx"),
        (lambda r: r.assign(default=0), 0, "left as it is"),
        (lambda r: r.assign(income=1), 0, "no others"),
        (lambda r: r.assign(id=r["id"] - 1000), 0, "the id of an applicant"),
        (lambda r: pd.concat([r] * 2), 0, "no id may repeat"),
        (lambda r: r.to_dict("list"), 0, "DataFrame"),
    ],
)
def test_a_release_is_judged_by_the_rules_alone(paper, spoil, credit, says):
    verdict = judge(paper, "release", spoil(paper.key("anonymous-extract").answers["release"]))
    assert verdict.credit == credit
    assert says in verdict.feedback


def test_the_handouts_loss_is_the_loss_that_is_marked(paper):
    v = paper.key("anonymous-extract").variant
    release = v.suppress(v.generalise(v.extract, 1, 25).assign(gender="*"), v.QUASI, 10)
    assert f"loses {v.information_loss(release):.3f}," in judge(paper, "release", release).feedback


def test_each_task_states_its_points(paper, worksheet):
    text = "\n".join(cell.source for cell in worksheet.cells)
    stated = re.findall(r"\*\*Task: `(\w+)` \(([\d.]+) points?\)", text)
    parts = paper.assignment.parts.values()
    assert [(name, float(n)) for name, n in stated] == [(p.name, p.points) for p in parts]


def test_the_opendp_text_runs_and_agrees_with_the_solution(paper, worksheet):
    (text,) = (cell.source for cell in worksheet.cells if "import opendp" in cell.source)
    names = dict(paper.key("query-budget").namespace())
    exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], names)
    spent = names["noisy_count"].map(2) + names["noisy_mean"].map(2)
    assert spent == pytest.approx(names["QUERY_EPSILON"])
    assert names["count"].map(2) == 1
    assert names["mean"].map(2) == pytest.approx(names["income_sensitivity"])


def run_script(worksheet, solved, folder, monkeypatch):
    monkeypatch.chdir(folder)
    names = {"__name__": "__main__"}
    (folder / "work.py").write_text(text := script_text(worksheet, solved), encoding="utf-8")
    exec(compile(text, folder / "work.py", "exec"), names)
    figures = [plt.figure(number) for number in plt.get_fignums()]
    plt.close("all")
    return names, figures


def test_the_solved_handout_passes_its_examples_and_draws_labelled_labs(
    worksheet, tmp_path, monkeypatch
):
    assert not worksheet.beside
    names, figures = run_script(worksheet, True, tmp_path, monkeypatch)
    rows = [row for question in worksheet.parts for row in names["self_check_results"](question)]
    assert rows and [row for row in rows if not row[1]] == []
    assert len(figures) == 6
    for figure in figures:
        assert all(axes.get_xlabel() for axes in figure.axes)
        assert figure.axes[0].get_ylabel()


def test_labs_show_nothing_until_the_student_has_answered(worksheet, tmp_path, monkeypatch, capsys):
    unchecked = replace(worksheet, cells=tuple(c for c in worksheet.cells if c.role != "check"))
    _, figures = run_script(unchecked, False, tmp_path, monkeypatch)
    assert not figures
    assert capsys.readouterr().out.count("Finish that") == 6
