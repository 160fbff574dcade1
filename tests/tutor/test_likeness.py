from itertools import groupby
from random import Random

import numpy as np
import pytest

from grader.tutor.marking.code_lines import MAX_LINES, listing
from grader.tutor.marking.differences import with_differences
from grader.tutor.marking.likeness import NEAR_IDENTICAL, like_after_like, likeness, odd_groups

IDEAS = [
    "a square has the least perimeter for its area",
    "long thin fields need very little wire",
    "no sé, quizá un círculo sería más barato",
    "正方形的周长最小所以最便宜",
]


@pytest.mark.parametrize("seed", range(5))
def test_answers_with_one_idea_follow_each_other_whatever_the_typing(seed):
    rng = Random(seed)
    ideas = [rng.randrange(len(IDEAS)) for _ in range(40)]
    texts = []
    for idea in ideas:
        text, slip = IDEAS[idea], rng.randrange(10)
        texts.append(rng.choice([str.upper, str.title])(text[:slip] + text[slip + 1 :]))
    order = like_after_like(likeness(texts))
    assert sorted(order) == list(range(40))
    assert len(list(groupby(ideas[at] for at in order))) == len(set(ideas))


@pytest.mark.parametrize(
    ("texts", "order"),
    [
        ([], []),
        (["", "?"], [0, 1]),
        (["", "a", "..."], [1, 0, 2]),
        (["Same.", "other", "same", "SAME"], [0, 2, 3, 1]),
    ],
)
def test_equal_answers_keep_their_order_and_wordless_ones_come_last(texts, order):
    assert like_after_like(likeness(texts)) == order


def test_each_students_own_numbers_hide_no_likeness_and_signs_count():
    alike = likeness(["It costs 12.5, so x < y", "it costs 300 so x<y", "It costs 1, so x > y"])
    assert alike[0, 1] == pytest.approx(1)
    assert alike[0, 2] < NEAR_IDENTICAL


def test_only_like_answers_with_different_scores_are_odd():
    texts = [IDEAS[0], IDEAS[1], f"{IDEAS[0]}!", IDEAS[1], IDEAS[2], "", ""]
    assert odd_groups(likeness(texts), [2, 1, 0, 1, 0, 1, 2]) == [[0, 2]]
    assert odd_groups(np.zeros((0, 0), np.float32), []) == []


def test_differences_are_marked_and_stay_text():
    shown = with_differences("It is not <b> a Square", "it is <b> a square")
    assert shown == "It is <mark>not</mark> &lt;b&gt; a Square"


@pytest.mark.parametrize("seed", range(20))
def test_each_line_of_any_code_is_shown_as_itself_under_its_own_key(seed):
    pieces = ["x = 1", '"""', "'", "\\", "# <i>", "\n", "\n", "\r\n", "\r", "\t", "\f", "f'{", "é"]
    source = "".join(Random(seed).choices([*pieces, "\u2028", "\x85", "\0"], k=60))
    lines = listing("q", "", [source]).lines
    assert [line.html.striptags().split() for line in lines] == [x.code.split() for x in lines]
    keys = [line.key for line in lines if line.code.strip()]
    assert all(keys) and len(set(keys)) == len(keys)


def test_a_long_listing_says_how_much_is_left_out():
    shown = listing("q", "", ["x = 1\n" * (MAX_LINES + 7)])
    assert (len(shown.lines), shown.left_out) == (MAX_LINES, 7)
