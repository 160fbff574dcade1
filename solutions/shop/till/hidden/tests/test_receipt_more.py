from types import SimpleNamespace

import receipt


def test_a_long_label_is_cut(params):
    assert receipt.row("x" * 50, 1205) == "x" * (params.width - 6) + " 12.05"


def test_items_are_in_order_above_the_total():
    # A stand-in, so that a fault in basket.py is not paid for twice.
    lines = {"tea": 500, "jam": 200}
    basket = SimpleNamespace(
        quantities={"tea": 2, "jam": 1}, line_total=lines.get, total=lambda: 840
    )
    rows = [" ".join(row.split()) for row in receipt.receipt(basket)]
    assert rows == ["1 jam 2.00", "2 tea 5.00", "TOTAL 8.40"]
