from itertools import product

import numpy as np
import pandas as pd

from grader import Mistake, Question, Rubric, call, choice, collection, function, number, written

from ..applicants import PURPOSES, frozen_stream
from ..forms import CLASSES, SHARE

COLUMNS = ["zip", "age", "gender"]
T_LIMIT = 0.5


def mixed(state, purposes):
    """The purposes of one class of 10 to 16 rows, each of `purposes` at least twice."""
    twice = np.repeat(purposes, 2)
    return [*twice, *state.choice(purposes, max(state.randint(10, 17) - len(twice), 0))]


def table_of(state, classes):
    rows = [(*key, str(purpose)) for key, purposes in classes.items() for purpose in purposes]
    table = pd.DataFrame(rows, columns=[*COLUMNS, "purpose"])
    return table.sample(frac=1, random_state=state, ignore_index=True)


def distances(table, columns, sensitive):
    shares = pd.crosstab([table[c] for c in columns], table[sensitive], normalize="index")
    return (shares - table[sensitive].value_counts(normalize=True)).abs().sum(axis=1) / 2


def draw(rng):
    state = frozen_stream(rng)
    while True:
        params = draw_releases(state)
        gaps = distances(params["bank"], COLUMNS, "purpose")
        # No class sits on the threshold, and some diverse class is over it.
        diverse = params["bank"].groupby(COLUMNS)["purpose"].nunique() >= 3
        if (abs(gaps - T_LIMIT) > 0.02).all() and (diverse & (gaps > T_LIMIT)).any():
            return params


def draw_releases(state):
    def some(count):
        return state.choice(PURPOSES, count, replace=False)

    region, districts = state.randint(10, 99), state.choice(10, 2, replace=False)
    age, gender = state.randint(20, 60), str(state.choice(["F", "M"]))
    decades, fives = ([f"{a}-{a + w - 1}" for a in range(20, 60, w)] for w in (10, 5))
    bank_keys = list(product([f"{region}{d}xx" for d in districts], decades, "FM"))
    bank = {key: mixed(state, some(state.randint(5, 7))) for key in bank_keys}
    broker = {key: mixed(state, some(4)) for key in product([f"{region}xxx"], fives, "FM")}

    # The target's two classes are diverse, and have one purpose in common.
    order, target = some(6), (f"{region}{districts[0]}xx", decades[age // 10 - 2], gender)
    bank[target] = mixed(state, order[:4])
    broker[f"{region}xxx", fives[age // 5 - 4], gender] = mixed(state, order[3:])

    others = [bank_keys[i] for i in state.permutation(len(bank_keys)) if bank_keys[i] != target]
    bank[others.pop()] = mixed(state, some(state.randint(1, 3)))
    bank[others.pop()] = mixed(state, some(2))
    for _ in range(2):
        common, *rare = some(state.randint(3, 5))
        bank[others.pop()] = [common] * state.randint(11, 16) + rare
    person = {"zip": region * 1000 + districts[0] * 100 + state.randint(100), "age": age}
    return {
        "bank": table_of(state, bank),
        "broker": table_of(state, broker),
        "target": {**{name: int(value) for name, value in person.items()}, "gender": gender},
    }


def measure_calls(v, rng):
    """Classes of unequal size, in which some values are missing altogether."""
    classes = {("A", "F"): "xxy", ("A", "M"): "xyzzw", ("B", "F"): "yzwwww", ("B", "M"): "xyzwv"}
    rows = [
        (*key, value)
        for key, values in classes.items()
        for value in [*values, *rng.choice(list(values), rng.integers(1, 5)).tolist()]
    ]
    table = pd.DataFrame(rng.permutation(rows).tolist(), columns=["town", "sex", "illness"])
    return [
        call(table, ["town", "sex"], "illness"),
        call(table, ["town"], "illness"),
        call(table, ["sex"], "illness"),
        call(table, ["illness", "town"], "sex"),
    ]


def distances_without_absent_values(table, columns, sensitive):
    overall = table[sensitive].value_counts(normalize=True)
    shares = table.groupby(columns)[sensitive].value_counts(normalize=True)
    return shares.sub(overall, level=sensitive).abs().groupby(columns).sum() / 2


def skewed_by(measure, name):
    """The classes found with a distance that has already lost marks in t_closeness."""

    def classes(v):
        gaps = measure(v.bank, COLUMNS, "purpose")
        return [each for each in gaps.index[gaps > T_LIMIT] if each not in v.undiverse_classes]

    return Mistake(
        classes,
        name=name,
        once=True,
        applies=lambda v: set(classes(v)) not in (set(), set(v.skewed_classes)),
        feedback="Check each class's distance against the worked example.",
    )


question = Question(
    title="l-diversity and t-closeness",
    draw=draw,
    files=lambda v: {"bank_release.csv": v.bank, "broker_release.csv": v.broker},
    parts=[
        function(
            "l_diversity",
            calls=measure_calls,
            points=2,
            example='l_diversity(WARD, ["town"], "illness") == 2',
            mistakes=[
                Mistake(
                    lambda v: lambda t, columns, s: t.groupby(columns)[s].nunique().max(),
                    name="the best class",
                    feedback="A table is only as diverse as its least diverse class.",
                ),
                Mistake(
                    lambda v: lambda t, columns, s: t.groupby(columns).size().min(),
                    name="k for l",
                    feedback="This counts rows, which gives k. Count distinct sensitive values.",
                ),
            ],
        ),
        function(
            "t_closeness",
            calls=measure_calls,
            points=3,
            example='close(t_closeness(WARD, ["town"], "illness"), 0.35)',
            mistakes=[
                Mistake(
                    lambda v: lambda *args: 2 * distances(*args).max(),
                    name="not halved",
                    credit=0.5,
                    feedback="Halve the sum: each share that moves is counted where it leaves "
                    "and again where it arrives.",
                ),
                Mistake(
                    lambda v: lambda *args: distances_without_absent_values(*args).max(),
                    name="absent values skipped",
                    credit=0.5,
                    feedback="A value that is missing from a class has the share 0 there, and "
                    "still adds to the distance. Sum over every value in the whole table.",
                ),
                Mistake(
                    lambda v: lambda *args: distances(*args).mean(),
                    name="the average class",
                    credit=0.25,
                    feedback="t is the largest distance of any class, not the average.",
                ),
            ],
        ),
        number("bank_l", points=0.5, follows=["l_diversity"]),
        number("bank_t", decimals=3, rounded=0.75, points=0.5, form=SHARE, follows=["t_closeness"]),
        collection("undiverse_classes", points=1, form=CLASSES, follows=["l_diversity"]),
        collection(
            "skewed_classes",
            points=2,
            form=CLASSES,
            follows=["l_diversity", "t_closeness", "undiverse_classes"],
            mistakes=[
                Mistake(
                    lambda v: [*v.skewed_classes, *v.undiverse_classes],
                    name="undiverse classes too",
                    credit=0.5,
                    feedback="Leave out the classes with fewer than 3 purposes. The task asks "
                    "for the leaks that 3-diversity misses.",
                ),
                skewed_by(lambda *args: 2 * distances(*args), "not halved"),
                skewed_by(distances_without_absent_values, "absent values skipped"),
            ],
        ),
        choice("exposed_purpose", among=PURPOSES.tolist(), points=2),
        written(
            "diversity_finding",
            rubric=[
                Rubric("Says what an attacker learns from a skewed class, with its figures", 1),
                Rubric("Explains that checks on single releases do not hold for two together", 1),
            ],
        ),
    ],
    equivalent={
        "distant: `class_distances(bank_release, RELEASE_QUASI, 'purpose') > 0.5` "
        "-> `class_distances(bank_release, RELEASE_QUASI, 'purpose') >= 0.5`": (
            "The draw keeps every class away from the threshold."
        ),
    },
)
