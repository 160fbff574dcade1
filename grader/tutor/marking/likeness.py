"""How alike texts are: the cosine of their TF-IDF vectors over runs of four characters."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

MAX_COMPARED = 3000
"""Characters of each text."""
NEAR_IDENTICAL = 0.8
RELATED = 0.2
"""Below this, two real answers share a mark hardly more often than any two do."""
_EQUAL = 0.999
_RUN = 4
_MAX_TIDIED = 800
"""Turning the tree's branches to face each other takes cubic time, and gains little."""
_WORD = re.compile(r"\w+|[-+*/^<>=≤≥≠]")

Matrix = NDArray[np.float32]


def likeness(texts: Sequence[str]) -> Matrix:
    """From 0 to 1, for each pair. A text with no words is like none, not even itself."""
    columns: dict[str, int] = {}
    counted = [_runs(text) for text in texts]
    row = np.repeat(np.arange(len(texts)), [len(runs) for runs in counted])
    column = np.array([columns.setdefault(r, len(columns)) for runs in counted for r in runs], int)
    often = np.array([count for runs in counted for count in runs.values()], float)
    rarity = 1 + np.log((1 + len(texts)) / (1 + np.bincount(column)))
    weight = (1 + np.log(often)) * rarity[column]
    weight /= np.sqrt(np.bincount(row, weight**2))[row]
    vectors = sparse.csr_array((weight, (row, column)), (len(texts), len(columns)), np.float32)
    return np.minimum((vectors @ vectors.T).toarray(), 1)


def like_after_like(alike: Matrix) -> list[int]:
    """An order in which like texts are neighbours. It is the leaves of a tree of clusters, so a
    marker's share of it keeps the clusters together too. Equal texts keep their order, and those
    with no words come last."""
    equal: dict[int, list[int]] = {}
    for at in np.flatnonzero(alike.diagonal()).tolist():
        equal.setdefault(int((alike[at] > _EQUAL).argmax()), []).append(at)
    firsts = list(equal)
    if len(firsts) > 2:
        distances = squareform(1 - alike[firsts][:, firsts], checks=False)
        tree = hierarchy.linkage(distances, "average", optimal_ordering=len(firsts) <= _MAX_TIDIED)
        firsts = [firsts[leaf] for leaf in hierarchy.leaves_list(tree)]
        # A marker finds their standard on usual answers, so start from the more usual end.
        usual = alike[firsts].sum(axis=1)
        end = len(firsts) // 3
        if usual[-end:].sum() > usual[:end].sum():
            firsts.reverse()
    wordless = np.flatnonzero(alike.diagonal() == 0).tolist()
    return [at for first in firsts for at in equal[first]] + wordless


def odd_groups(alike: Matrix, scores: Sequence[float]) -> list[list[int]]:
    """Groups in which each text is near-identical to one that has another score."""
    given = np.array(scores)
    odd = (alike >= NEAR_IDENTICAL) & (given[:, None] != given)
    _, labels = sparse.csgraph.connected_components(sparse.csr_array(odd), directed=False)
    groups: dict[int, list[int]] = {}
    for at in np.flatnonzero(odd.any(axis=1)).tolist():
        groups.setdefault(labels[at], []).append(at)
    return list(groups.values())


def _runs(text: str) -> Counter[str]:
    plain = unicodedata.normalize("NFKC", text[:MAX_COMPARED]).casefold()
    # Each student has their own numbers, which would hide that two say the same.
    words = " ".join(_WORD.findall(re.sub(r"\d+(?:[.,]\d+)*", "0", plain)))
    padded = f" {words} ".ljust(_RUN) if words else ""
    return Counter(padded[at : at + _RUN] for at in range(len(padded) - _RUN + 1))
