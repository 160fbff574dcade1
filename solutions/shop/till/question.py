from grader import Question, call, function, pytests


def draw(rng):
    return {
        "tax": int(rng.integers(5, 24)),
        "bulk": int(rng.integers(3, 9)),
        "discount": int(rng.integers(2, 7)) * 5,
        "width": int(rng.integers(24, 40)),
    }


def amounts(v, rng):
    halves = [call(50, 1), call(250, 1), call(49, 1), call(0, v.tax)]
    return halves + [call(int(cents), v.tax) for cents in rng.integers(1, 10_000, 20)]


question = Question(
    title="The till",
    project=True,
    draw=draw,
    original={"tax": 20, "bulk": 6, "discount": 10, "width": 28},
    parts=[
        pytests("money", "tests/test_money.py", "tests/test_money_more.py", points=3),
        function("percent_of", calls=amounts, tolerance=0),
        pytests(
            "basket",
            "tests/test_basket.py",
            "tests/test_basket_more.py",
            points=4,
            weights={"test_the_discount_starts_at_the_bulk_quantity": 3},
        ),
        pytests("receipt", "tests/test_receipt.py", "tests/test_receipt_more.py", points=2),
    ],
)
