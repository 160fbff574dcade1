"""Judging a release by the rules alone, so that any way of building one passes."""

import re

import numpy as np
import pandas as pd

from grader import Form

from ..applicants import EMPLOYMENTS, GENDERS

K = 10
EXTRACT_ROWS = 2_000
QUASI = ["zip", "age", "gender", "employment"]
COLUMNS = ["id", *QUASI, "default"]

_ZIP = re.compile(r"(\d{0,5})(x{0,5})")
_AGE = re.compile(r"(\d{1,3})(?:-(\d{1,3}))?")

RELEASE_FORM = Form(
    f"a DataFrame with the columns {', '.join(COLUMNS)}, and labels such as 750xx, 30-39 or *",
    f"sorted(x.columns) == {sorted(COLUMNS)}"
    r" and all(__import__('re').fullmatch(r'\*|' + pattern, str(label)) for column, pattern in "
    f"{[('zip', '(?=.{5}$)' + _ZIP.pattern), ('age', _AGE.pattern)]} for label in set(x[column]))"
    f" and set(x['gender']) <= {{'*', *{GENDERS.tolist()}}}"
    f" and set(x['employment']) <= {{'*', *{EMPLOYMENTS.tolist()}}}",
)


def _zip_range(label):
    """The lowest and highest value that a label covers, and its loss; None if it is no label."""
    found = _ZIP.fullmatch(label)
    if not found or len(label) != 5:
        return None
    return int(label.replace("x", "0")), int(label.replace("x", "9")), len(found[2]) / 5


def _age_range(label):
    found = _AGE.fullmatch(label)
    if not found:
        return None
    low, high = int(found[1]), int(found[2] or found[1])
    return low, high, min((high - low) / 50, 1)


def _category_range(names):
    return {name: (code, code, 0) for code, name in enumerate(names)}.get


_READERS = {
    "zip": (_zip_range, "five characters such as 750xx"),
    "age": (_age_range, "an age, or a band such as 30-39"),
    "gender": (_category_range(GENDERS), "F or M"),
    "employment": (_category_range(EMPLOYMENTS), "a category from the extract"),
}


def check_release(release, v):
    if not isinstance(release, pd.DataFrame):
        return "The release should be a DataFrame."
    if "id" not in release.columns and release.index.name == "id":
        release = release.reset_index()
    if sorted(map(str, release.columns)) != sorted(COLUMNS):
        return f"The release should have these columns and no others: {', '.join(COLUMNS)}."
    if release.empty:
        return "The release has no rows left. Generalise further before you suppress."
    text = {name: np.array([str(cell) for cell in release[name]]) for name in QUASI}
    ids, labels = (pd.to_numeric(release[name], errors="coerce") for name in ("id", "default"))
    if not ids.isin(range(1, EXTRACT_ROWS + 1)).all() or ids.duplicated().any():
        return "Each row should have the id of an applicant in the extract, and no id may repeat."
    truth = v.people.iloc[ids.to_numpy(int) - 1]
    if not np.array_equal(labels.to_numpy(float), truth["default"].to_numpy()):
        return "The default column should be left as it is."

    lost = EXTRACT_ROWS - len(release)
    for name, (read, form) in _READERS.items():
        distinct, position = np.unique(text[name], return_inverse=True)
        ranges = [(-np.inf, np.inf, 1) if label == "*" else read(label) for label in distinct]
        if None in ranges:
            label = str(distinct[ranges.index(None)])[:30]
            return f"The {name} label {label!r} should be {form}, or *."
        low, high, loss = np.array(ranges, float)[position].T
        if not ((low <= truth[name]) & (truth[name] <= high)).all():
            return f"Some {name} labels do not cover the applicant's true value."
        lost += loss.sum() / len(QUASI)

    smallest = pd.DataFrame(text).value_counts().min()
    if smallest < K:
        return f"The release is not {K}-anonymous: its smallest class has size {smallest}."
    if lost / EXTRACT_ROWS > v.loss_limit + 1e-9:
        problem = (
            f"The release is truthful and {K}-anonymous, but it loses "
            f"{lost / EXTRACT_ROWS:.3f}, which is over the limit. Try other generalisations."
        )
        return (0.5, problem) if lost / EXTRACT_ROWS <= 0.5 else problem
    return True
