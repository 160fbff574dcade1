from itertools import product

import numpy as np
import pandas as pd

from grader import Mistake, Question, Rubric, call, function, number, written

from ..applicants import APPLICANTS, SCALING, applicant_table, frozen_stream
from ..forms import SHARE

BIRTH = ["zip", "birth_date", "gender"]
WORK = ["employer", "income_band", "birth_month"]

GIVEN_NAMES = ["Alex", "Ari", "Casey", "Dana", "Eden", "Jo", "Kai", "Kim", "Lee", "Noor", "Sam"]
FAMILY_NAMES = ["Alder", "Ash", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Oak", "Rowan", "Yew"]
NAMES = [f"{a} {b}. {c}" for a, b, c in product(GIVEN_NAMES, "ABCDEFGHJKLMNPRSTW", FAMILY_NAMES)]


def public_list(state, table, columns, applicants, strangers):
    """Named people: applicants, strangers, and both kinds of ambiguous match."""
    shared = table.duplicated(columns, keep=False)
    alone = table[~shared].sample(applicants, random_state=state)[columns]
    twins = table[shared].drop_duplicates(columns).head(state.randint(8, 30))[columns]
    doubles = alone.tail(state.randint(8, 30))
    others = pd.DataFrame({c: state.choice(table[c].to_numpy(), strangers) for c in columns})
    people = pd.concat([alone, twins, doubles, others], ignore_index=True)
    people.insert(0, "name", [NAMES[i] for i in state.permutation(len(NAMES))[: len(people)]])
    return people


def draw(rng, v):
    state = frozen_stream(rng)
    table = applicant_table(v.people)
    table["income_band"] = table["income"] // 5000 * 5000
    table["birth_month"] = table["birth_date"].str[5:7].astype(int)
    roll = public_list(state, table, BIRTH, state.randint(450, 750), 400)
    staff = table[table["employer"] != "none"]
    profiles = public_list(state, staff, WORK, state.randint(200, 400), 150)
    # The roll starts with applicants who are unique in the table.
    neighbour = roll[~roll.duplicated(BIRTH, keep=False)]["name"].iloc[0]
    return {
        "roll": roll.sort_values("name", ignore_index=True),
        "profiles": profiles.sort_values("name", ignore_index=True),
        "neighbour": neighbour,
        "scaling": SCALING,
    }


def small_table(rng, rows):
    return pd.DataFrame(
        {
            "id": rng.permutation(rows) + 100,
            "town": rng.choice(["Ayr", "Bray", "Cork", "Derry"], rows),
            "year": rng.integers(1980, 1988, rows),
            "sex": rng.choice(["F", "M"], rows),
        }
    )


def share_calls(v, rng):
    table = small_table(rng, 40)
    return [
        call(table, ["town", "year", "sex"]),
        call(table, ["year", "town"]),
        call(small_table(rng, 9), ["year"]),
        call(table, ["sex"]),
    ]


def link_calls(v, rng):
    calls = []
    for columns in (["town", "year", "sex"], ["year", "town"]):
        table, public = small_table(rng, 30), small_table(rng, 24).drop(columns="id")
        # Three planted towns: a clean link, two applicants alike, and two public people alike.
        table.loc[:3, "town"], table.loc[:3, ["year", "sex"]] = list("PQQR"), [1990, "F"]
        public.loc[:3, "town"], public.loc[:3, ["year", "sex"]] = list("RRQP"), [1990, "F"]
        public.insert(0, "name", rng.choice(NAMES, 24, replace=False))
        calls.append(call(table, public, columns))
    return calls


def distinct_share(table, columns):
    return len(table.drop_duplicates(columns)) / len(table)


def careless_link(keep):
    """`link`, with `keep` passed to `drop_duplicates` for the table and for the public list."""

    def link(table, public, columns):
        left, right = (
            t if k is None else t.drop_duplicates(columns, keep=k)
            for t, k in zip((table, public), keep, strict=True)
        )
        both = left.merge(right, on=columns)
        return dict(zip(both["name"], both["id"], strict=True))

    return link


DISTINCT = (
    "This counts distinct combinations. A combination that two people share makes neither of "
    "them unique: count the rows whose combination occurs exactly once."
)


def share_part(name, table, columns, points, follows):
    return number(
        name,
        decimals=4,
        rounded=0.75,
        points=points,
        form=SHARE,
        follows=follows,
        valid=lambda x, v: 0 <= x <= 100,
        mistakes=[
            Mistake(
                lambda v: distinct_share(v[table], columns),
                name="distinct combinations",
                feedback=DISTINCT,
            ),
            Mistake(
                lambda v: np.round(100 * v[name], 2),
                name="a percentage",
                credit=0.5,
                feedback="Give a share between 0 and 1, not a percentage.",
            ),
        ],
    )


question = Question(
    title="Re-identification",
    uses=[APPLICANTS],
    draw=draw,
    files=lambda v: {
        "applicants.csv": applicant_table(v.people),
        "roll.csv": v.roll,
        "profiles.csv": v.profiles,
    },
    parts=[
        function(
            "unique_share",
            calls=share_calls,
            points=2,
            example='close(unique_share(CLINIC, ["town", "year"]), 0.6)',
            mistakes=[
                Mistake(lambda v: distinct_share, name="distinct combinations", feedback=DISTINCT)
            ],
        ),
        share_part("unique_on_birth", "applicants", BIRTH, points=1, follows=["unique_share"]),
        function(
            "link",
            calls=link_calls,
            points=3,
            example='link(CLINIC, CLUB, ["town", "year"]) == {"Ana": 3}',
            mistakes=[
                Mistake(
                    lambda v: careless_link((None, None)),
                    name="every match",
                    credit=0.25,
                    feedback="A plain merge keeps ambiguous matches. Link a combination only "
                    "when it occurs exactly once in each table.",
                ),
                Mistake(
                    lambda v: careless_link(("first", "first")),
                    name="first of each",
                    credit=0.25,
                    feedback="drop_duplicates keeps the first of each repeated combination "
                    "unless you pass keep=False. Every repeated row has to go.",
                ),
                Mistake(
                    lambda v: careless_link((False, None)),
                    name="unique in the table only",
                    credit=0.5,
                    feedback="Two people on the public list can match one applicant, and at "
                    "most one of them is that applicant. Require uniqueness in both tables.",
                ),
                Mistake(
                    lambda v: careless_link((None, False)),
                    name="unique on the list only",
                    credit=0.5,
                    feedback="One named person can match two applicants, and you cannot tell "
                    "which row is theirs. Require uniqueness in both tables.",
                ),
            ],
        ),
        number("voters_linked", points=1, follows=["link"]),
        number("neighbour_income", points=1, follows=["link"]),
        share_part("unique_on_work", "with_work_columns", WORK, points=1, follows=["unique_share"]),
        number("profiles_linked", points=1, follows=["link"]),
        written(
            "linkage_finding",
            rubric=[
                Rubric("Uses the second attack to show that other columns identify people too", 1),
                Rubric("Explains that a one-to-one link can be wrong when a list is partial", 1),
            ],
        ),
    ],
)
