from collections import Counter
from collections.abc import Iterator
from typing import Any

from numpy.random import Generator

from grader import Form, Mistake, Question, Variant, call, collection, function, number

from ..conventions import RIGHT, SHARE, Menu, Option, letters, numeric
from .pruning import WITHOUT_PRUNING, check_search, lattice_calls
from .tables import BANDS, PRINTED, K, classes_by_node, draw_table, minimal

OTHER_COLUMNS = {
    "identifier": ["full_name", "email_address", "passport_number", "mobile_number", "tax_number"],
    "quasi-identifier": ["gender", "occupation", "birth_month", "marital_status", "car_make"],
    "sensitive": ["credit_score", "missed_payments", "savings", "gambling_spend", "card_debt"],
}

EMPTY_CLASS = (
    "A combination of values that no row has is not a class. With categorical columns pandas may "
    "list these with a count of 0: leave them out."
)

smallest_class = Menu(
    "smallest_class",
    Option(
        "Coarsening a column can, and deleting rows cannot.",
        "Coarsening only merges classes. Can a merged class be smaller than its pieces?",
    ),
    Option("Neither can.", "Think of a class of exactly k rows, one of which is deleted."),
    Option("Deleting rows can, and coarsening a column cannot.", RIGHT),
    Option(
        "Both can.",
        "Try each on a class of exactly k rows: merge it with another, or delete one of its rows.",
    ),
)
missed_column = Menu(
    "missed_column",
    Option(
        f"At least {K}: the guarantee holds whatever an attacker knows.",
        "The test was run on three columns. The attacker is free to match on four.",
    ),
    Option(
        "Perhaps only one: the guarantee is only as good as the guess of what attackers know.",
        RIGHT,
    ),
    Option(
        f"At least {K - 1}: each column that was missed costs one row.",
        "Nothing limits how finely a fourth column splits a class.",
    ),
)
MENUS = [smallest_class, missed_column]


def draw(rng: Generator) -> dict[str, Any]:
    customers, near_miss = draw_table(rng)
    others = [(str(rng.choice(names)), role) for role, names in OTHER_COLUMNS.items()]
    return {
        "customers": customers,
        "k": K,
        "bands": BANDS,
        "near_miss": near_miss,
        "other_columns": dict(sorted(others)),
        "crowd": int(rng.choice([size for size in range(6, 300) if 10**9 % size])),
        **letters(MENUS, rng),
    }


def class_size_calls(v: Variant, rng: Generator) -> list[Any]:
    import pandas as pd

    pairs = [("north", 0), ("north", 1), ("south", 0), ("south", 1), ("west", 1)]
    sizes = [*rng.permutation([2, 3, 4, 5]), 6]  # No single column has a class as small as 2.
    rows = [(*pair, i) for pair, size in zip(pairs, sizes, strict=True) for i in range(size)]
    table = pd.DataFrame(rows, columns=["zone", "pets", "ticket"]).iloc[rng.permutation(len(rows))]
    table = table.reset_index(drop=True)
    wanted = (["zone", "pets"], ["pets"], ["ticket", "zone", "pets"])
    return [*(call(table, columns) for columns in wanted), call(table.head(1), ["zone"])]


def generalise_calls(v: Variant, rng: Generator) -> list[Any]:
    import pandas as pd

    edges = {
        "postcode": [3000, 3099, 3100, 3199, 3200, 3599],
        "age": [21, 30, 31, 40, 41, 77],
        "income": [0, 49, 50, 99, 100, 250],
        "loan": list("YNYNNY"),
    }
    table = pd.DataFrame({name: rng.permutation(cells).tolist() for name, cells in edges.items()})
    return [
        call(table, {"postcode": 0, "age": 0, "income": 0}),
        call(table, {"age": 2, "income": 1, "postcode": 1}),
        call(table, {"age": 1}),
    ]


def class_sizes(table: Any, columns: list[str]) -> list[int]:
    return list(Counter(zip(*(table[column] for column in columns), strict=True)).values())


def lowest_nodes(v: Variant) -> set[tuple[int, ...]]:
    height = min(map(sum, v.minimal_releases))
    return {node for node in v.minimal_releases if sum(node) == height}


def rows_in_classes_of_at_most_k(v: Variant) -> set[int]:
    classes = classes_by_node(v.customers)[v.near_miss]
    return {row for rows in classes if len(rows) <= v.k for row in rows}


def releases_by_single_columns(v: Variant) -> set[tuple[int, ...]]:
    """The minimal nodes, for a test that looks at one column at a time."""
    classes = classes_by_node(v.customers)
    top = max(classes)

    def passes_alone(column: int, level: int) -> bool:
        return min(map(len, classes[(*top[:column], level, *top[column + 1 :])])) >= v.k

    return set(minimal([node for node in classes if all(map(passes_alone, range(3), node))]))


def homogeneous_classes(v: Variant) -> Iterator[set[int]]:
    """Wrong releases may have several, and the student cannot know which one is meant."""
    classes, loans = classes_by_node(v.customers), v.customers["loan"]
    for node in v.minimal_releases:
        yield from (set(rows) for rows in classes[node] if len({loans[i] for i in rows}) == 1)


def roles_form(v: Variant) -> Form:
    columns, roles = sorted([*v.customers, *v.other_columns]), list(OTHER_COLUMNS)
    return Form(
        f"a dictionary from each of {', '.join(columns)} to one of {', '.join(roles)}",
        f"sorted(x.keys()) == {columns} and all(x[c].lower() in {roles} for c in x.keys())",
    )


def rows_form(v: Variant) -> Form:
    rows = len(v.customers["loan"])
    return Form(
        f"a list or a set of row numbers from 0 to {rows - 1}, each once",
        f"len(set(x)) == len(x) and set(x) <= set(range({rows}))",
    )


NODES_FORM = Form(
    "a list or a set of tuples of levels (postcode, age, income), each once",
    "len({(a, b, c) for a, b, c in x if {a, b, c} <= {0, 1, 2} and c < 2}) == len(x)",
)

question = Question(
    title="k-anonymity with Incognito",
    draw=draw,
    original={
        "customers": PRINTED,
        "k": K,
        "bands": BANDS,
        "near_miss": (1, 2, 0),
        "other_columns": {
            "credit_score": "sensitive",
            "full_name": "identifier",
            "gender": "quasi-identifier",
        },
        "crowd": K,
        **letters(MENUS),
    },
    parts=[
        collection(
            "column_roles",
            ignore_case=True,
            form=roles_form,
        ),
        function(
            "min_class_size",
            points=2,
            calls=class_size_calls,
            example='min_class_size(pd.DataFrame({"a": list("xxxxxyyy"), "b": list("pppqqqqq")}), '
            '["a", "b"]) == 2',
            mistakes=[
                Mistake(
                    lambda v: lambda table, columns: len(class_sizes(table, columns)),
                    name="counts the classes",
                    feedback="This counts the classes. Count the rows in the smallest one.",
                ),
                Mistake(
                    lambda v: lambda t, columns: min(min(class_sizes(t, [c])) for c in columns),
                    name="one column at a time",
                    feedback="This looks at each column alone. A class agrees on all at once.",
                ),
            ],
        ),
        function(
            "generalise",
            points=2,
            calls=generalise_calls,
            arguments="unchanged",
            example='generalise(pd.DataFrame({"age": [30, 58], "loan": ["Y", "N"]}), {"age": 1})'
            '.to_dict("list") == {"age": ["21-30", "31+"], "loan": ["Y", "N"]}',
        ),
        collection(
            "suppressed_rows",
            points=2,
            form=rows_form,
            follows=["min_class_size", "generalise"],
            mistakes=[
                Mistake(
                    rows_in_classes_of_at_most_k,
                    applies=lambda v: rows_in_classes_of_at_most_k(v) != set(v.suppressed_rows),
                    credit=0.5,
                    name="suppresses classes of exactly k",
                    feedback="A class of exactly k rows is large enough, and stays.",
                )
            ],
        ),
        number(
            "size_after_suppression",
            follows=["min_class_size", "generalise", "suppressed_rows"],
            mistakes=[
                Mistake(
                    lambda v: min(map(len, classes_by_node(v.customers)[v.near_miss])),
                    name="before suppression",
                    feedback="That class has fewer than k rows, so suppression has deleted it.",
                ),
                Mistake(lambda v: 0, name="an empty class", feedback=EMPTY_CLASS),
            ],
        ),
        function(
            "incognito",
            points=4,
            calls=lattice_calls,
            check=check_search,
            partial_credits=[WITHOUT_PRUNING],
            example='sorted(map(tuple, incognito({"x": 1, "y": 2}, lambda node: '
            'node.get("x", 1) + node.get("y", 2) >= 2))) == [(0, 2), (1, 1), (1, 2)]',
        ),
        collection(
            "minimal_releases",
            points=3,
            form=NODES_FORM,
            follows=["min_class_size", "generalise", "incognito"],
            mistakes=[
                Mistake(
                    releases_by_single_columns,
                    name="one column at a time",
                    once=True,
                    feedback="Each column passes alone at these levels. Test them all at once.",
                ),
                Mistake(
                    lambda v: v.passing,
                    credit=0.25,
                    name="every passing node",
                    feedback="These all pass, but some are coarsenings of others in your list.",
                ),
                Mistake(
                    lowest_nodes,
                    applies=lambda v: lowest_nodes(v) != set(v.minimal_releases),
                    credit=0.25,
                    name="smallest total of levels",
                    feedback="Minimal does not mean the smallest total of levels. Compare nodes "
                    "column by column.",
                ),
            ],
        ),
        collection(
            "homogeneous_class",
            points=2,
            form=rows_form,
            follows=["minimal_releases"],
            follow_with=homogeneous_classes,
        ),
        numeric(
            "guess_bound",
            form=SHARE,
            mistakes=[
                Mistake(
                    lambda v: 1 / (v.crowd - 1),
                    name="k - 1 candidates",
                    feedback="The target's own row is one of the k in the class.",
                )
            ],
        ),
        smallest_class.part(),
        missed_column.part(),
    ],
    equivalent={
        "passing: `len(levels) - 1` -> `len(levels) + 1`": "Levels above the top pass by roll-up, "
        "so they are never tested and never minimal.",
    },
)
