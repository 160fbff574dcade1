import money
import pytest


@pytest.mark.parametrize(("text", "cents"), [("3", 300), ("3.5", 350), ("0.29", 29)])
def test_other_spellings_are_read(text, cents):
    assert money.parse_price(text) == cents


@pytest.mark.parametrize("text", ["", "-1", "1.234", "tea", "1.-2"])
def test_what_is_no_price_is_refused(text):
    with pytest.raises(ValueError):
        money.parse_price(text)


def test_small_amounts_keep_their_zeros():
    assert [money.format_price(cents) for cents in (0, 7, 1205)] == ["0.00", "0.07", "12.05"]
