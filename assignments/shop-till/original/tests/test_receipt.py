import receipt


def test_a_row_fills_the_width(params):
    assert receipt.row("2 tea", 500) == "2 tea" + " " * (params.width - 9) + "5.00"
