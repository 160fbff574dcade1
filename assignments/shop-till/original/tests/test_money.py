import money


def test_a_price_is_read_as_cents():
    assert money.parse_price("3.50") == 350


def test_cents_are_written_as_a_price():
    assert money.format_price(350) == "3.50"
