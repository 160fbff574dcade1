import math

import numpy as np
import pandas as pd

from grader import Mistake, Question, Rubric, call, collection, function, witness, written

from ..applicants import EMPLOYMENTS
from ..forms import keyed
from .release import EXTRACT_ROWS, QUASI, RELEASE_FORM, K, check_release


def scheme_loss(people, digits, width):
    """The loss of generalising every row alike and suppressing the small classes."""
    keys = [people["zip"] // 10 ** (5 - digits), people["age"] // width, "gender", "employment"]
    kept = (people.groupby(keys)["age"].transform("size") >= K).mean()
    return kept * ((5 - digits) / 5 + (width - 1) / 50) / 4 + 1 - kept


def draw(rng, v):
    people = v.people.head(EXTRACT_ROWS)
    losses = {(d, w): scheme_loss(people, d, w) for d in (2, 3) for w in (5, 10, 20)}
    digits, width = min(losses, key=losses.get)
    limit = math.ceil(100 * losses[digits, width] + 1.5) / 100
    return {"best_digits": digits, "best_width": width, "loss_limit": limit}


def small_table(rng, rows):
    return pd.DataFrame(
        {
            "id": rng.permutation(rows) + 1,
            "zip": rng.choice([75011, 75018, 75116, 13001, 13090], rows),
            "age": rng.integers(20, 70, rows),
            "gender": rng.choice(["F", "M"], rows),
        }
    )


def generalise_calls(v, rng):
    table = small_table(rng, 8)
    table.loc[:3, "age"] = [20, 39, 40, 66]
    return [call(table, 3, 10), call(table, 1, 5), call(table, 4, 20), call(table, 5, 2)]


def suppress_calls(v, rng):
    sizes = {("a", "F"): 2, ("a", "M"): 3, ("b", "F"): 4, ("b", "M"): 1, ("c", "M"): 7}
    rows = [key for key, size in sizes.items() for _ in range(size)]
    table = pd.DataFrame(rng.permutation(rows).tolist(), columns=["town", "sex"])
    table.insert(0, "id", rng.permutation(len(table)) + 1)
    both = ["town", "sex"]
    return [call(table, both, 3), call(table, both, 4), call(table, ["town"], 6)]


def overlapping_bands(table, digits, width):
    start = table["age"] // width * width
    zips = table["zip"].astype(str).str[:digits] + "x" * (5 - digits)
    return table.assign(zip=zips, age=start.astype(str) + "-" + (start + width).astype(str))


def more_than_k(table, columns, k):
    return table[table.groupby(columns)[columns[0]].transform("size") > k]


def each_column_alone(table, columns, k):
    common = [table.groupby(column)[column].transform("size") >= k for column in columns]
    return table[np.all(common, axis=0)]


question = Question(
    title="A k-anonymous extract",
    uses=["linkage"],
    draw=draw,
    parts=[
        function(
            "generalise",
            calls=generalise_calls,
            arguments="unchanged",
            any_order=True,
            points=3,
            example='list(generalise(TOY, 3, 10)["zip"])[0] == "750xx"'
            ' and list(generalise(TOY, 3, 10)["age"])[0] == "30-39"',
            mistakes=[
                Mistake(
                    lambda v: overlapping_bands,
                    name="overlapping bands",
                    credit=0.5,
                    feedback="Both ends of a band are included, so a band of width 10 is 30-39. "
                    "With 30-40 and 40-50, an age of 40 would belong to two bands.",
                )
            ],
        ),
        function(
            "suppress",
            calls=suppress_calls,
            any_order=True,
            points=2,
            example='sorted(suppress(CLINIC, ["town"], 3)["id"]) == [1, 2, 3]'
            ' and sorted(suppress(CLINIC, ["town", "year"], 2)["id"]) == [1, 2]',
            mistakes=[
                Mistake(
                    lambda v: more_than_k,
                    name="more than k",
                    credit=0.5,
                    feedback="A class of exactly k rows is large enough. Keep it.",
                ),
                Mistake(
                    lambda v: each_column_alone,
                    name="each column alone",
                    feedback="Values that are common one by one can be rare together. Count "
                    "the rows that agree on all the columns at once.",
                ),
            ],
        ),
        witness(
            "release",
            check=check_release,
            partial_credits=[0.5],
            looks_like="a DataFrame with the columns of extract",
            points=4,
            form=RELEASE_FORM,
            example="information_loss(release) <= LOSS_LIMIT",
            follows=["generalise", "suppress"],
        ),
        collection(
            "kept_by_employment",
            absolute=0.00051,
            points=2,
            form=keyed(*EMPLOYMENTS.tolist(), shares=True),
            follows=["generalise", "suppress"],
            mistakes=[
                Mistake(
                    lambda v: {job: 1 - kept for job, kept in v.kept_by_employment.items()},
                    name="share suppressed",
                    credit=0.5,
                    feedback="These are the shares that are suppressed. Give the shares kept.",
                ),
                Mistake(
                    lambda v: dict(
                        v.suppress(v.coarse, QUASI, K)["employment"].value_counts(normalize=True)
                    ),
                    name="share of the release",
                    applies=lambda v: min(v.kept_by_employment.values()) > 0,
                    feedback="This is each category's share of the release. Divide by the "
                    "number of rows that the category had before suppression.",
                ),
            ],
        ),
        collection(
            "auc_by_k",
            absolute=0.00051,
            points=2,
            form=keyed(1, 10, 25, shares=True),
            follows=["generalise", "suppress"],
        ),
        written(
            "extract_finding",
            rubric=[
                Rubric("Reads the cost of a larger k from the student's own AUC figures", 1),
                Rubric("Says that suppression falls on small groups, and why that matters", 1),
            ],
        ),
    ],
    equivalent={
        "release: `generalise(extract, 2, 10)` -> `generalise(extract, 2, 11)`": (
            "Bands of 11 years also give a valid release within the limit."
        ),
        "release: `suppress(generalise(extract, 2, 10), QUASI, 10)` "
        "-> `suppress(generalise(extract, 2, 10), QUASI, 11)`": (
            "An 11-anonymous release within the limit is valid too."
        ),
    },
)
