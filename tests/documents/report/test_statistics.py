from random import Random

import numpy as np
import pytest
from scipy import stats

from grader.documents.report.fairness import check_fairness
from grader.documents.report.items import (
    compare_sections,
    cronbach_alpha,
    item_statistics,
    score_table,
)
from grader.documents.report.records import Cohort, Entry, Item, Numbers, Topic

ITEMS = [Item(name, name, 2) for name in "abcd"]
TOPICS = [Topic(name, name, (name,)) for name in "abcd"]


def cohort_of(size, seed=0, hurt=lambda features, section: 0):
    """Pass or fail by ability. `hurt` lowers the chance of passing question `b`."""
    rng, entries = Random(seed), []
    for number in range(size):
        features = {}
        for topic in "abcd":
            features[topic, "n"] = float(rng.randrange(200))
            features[topic, "m"] = float(rng.randrange(4))
            features[topic, "unit"] = rng.choice(["kg", "g", "lb"])
        ability, section = rng.uniform(0.55, 1), "AB"[number % 2]
        chances = dict.fromkeys("abcd", ability) | {"b": ability - hurt(features, section)}
        scores = {name: 2.0 * (rng.random() < chance) for name, chance in chances.items()}
        entries.append(Entry(Numbers(f"s{number}", features, {}, {}), "", section, scores))
    return Cohort(TOPICS, ITEMS, entries)


def unfair(cohort):
    found = check_fairness(cohort, score_table(cohort))
    return {each.topic.id: each.parameters for each in found if each.verdict == "unfair"}


def test_alpha_and_its_interval_agree_with_the_example_of_shrout_and_fleiss():
    # Alpha is their ICC(3,k), printed as .91; the digits are those that statistics packages give.
    ratings = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    alpha = cronbach_alpha(np.array(ratings, float))
    assert (alpha.value, alpha.low, alpha.high) == pytest.approx((0.9093155, 0.6756747, 0.9858917))


def test_difficulty_and_discrimination_agree_with_scipy():
    cohort = cohort_of(90)
    table = score_table(cohort)
    for at, each in enumerate(item_statistics(cohort, table)):
        own, rest = table.scores[:, at], np.delete(table.scores, at, axis=1).sum(axis=1)
        theirs, ours = stats.pearsonr(own, rest), each.discrimination
        assert each.facility == pytest.approx(stats.tmean(own) / 2)
        assert (ours.value, ours.low, ours.high) == pytest.approx(
            (theirs.statistic, *theirs.confidence_interval()), abs=1e-6
        )


def test_a_part_that_is_still_being_marked_is_in_no_statistic():
    cohort = cohort_of(60)
    for entry in cohort.entries:
        if entry.scores["d"]:
            del entry.scores["d"]
    table = score_table(cohort)
    assert table.possible == 6
    assert item_statistics(cohort, table)[3].facility is None


def test_a_small_class_gets_no_noise():
    cohort = cohort_of(12)
    table = score_table(cohort)
    assert {each.discrimination for each in item_statistics(cohort, table)} == {None}
    assert {each.verdict for each in check_fairness(cohort, table)} == {"too-few"}
    sections, chance = compare_sections(cohort, table)
    assert chance is None and [each.mean for each in sections] == [None, None]


def test_a_weaker_section_shows():
    cohort = cohort_of(400, hurt=lambda features, section: 0.6 * (section == "B"))
    (first, second), chance = compare_sections(cohort, score_table(cohort))
    assert chance < 0.001 and second.mean.high < first.mean.low


@pytest.mark.parametrize(
    ("parameter", "is_hard"),
    [
        ("n", lambda n: n > 140),
        ("n", lambda n: 70 < n < 130),
        ("m", lambda m: m == 2),
        ("unit", lambda unit: unit == "lb"),
    ],
)
def test_a_planted_unfair_parameter_is_named(parameter, is_hard):
    cohort = cohort_of(400, hurt=lambda features, _: 0.35 * is_hard(features["b", parameter]))
    assert unfair(cohort) == {"b": (parameter,)}


def test_fair_classes_are_seldom_called_unfair():
    # Uncorrected, the 12 parameters would give a finding in about half of them.
    assert sum(bool(unfair(cohort_of(60, seed))) for seed in range(40)) <= 5


def test_sections_are_compared_as_scipy_would():
    from scipy import stats

    from grader.documents.report.items import _kruskal_wallis

    rng = np.random.default_rng(5)
    for _ in range(20):
        groups = [rng.integers(0, 8 + at, rng.integers(5, 30)).tolist() for at in range(3)]
        assert _kruskal_wallis(groups) == pytest.approx(stats.kruskal(*groups).pvalue)
