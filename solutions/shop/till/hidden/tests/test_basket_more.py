import pytest
from basket import Basket


def test_the_discount_starts_at_the_bulk_quantity(params):
    basket = Basket({"jam": 200})
    basket.add("jam", params.bulk - 1)
    assert basket.line_total("jam") == 200 * (params.bulk - 1)
    basket.add("jam")
    assert basket.line_total("jam") == 2 * params.bulk * (100 - params.discount)


def test_tax_is_rounded_once(params):
    basket = Basket({f"sweet {number}": 1 for number in range(100)})
    for item in basket.prices:
        basket.add(item)
    assert basket.total() == 100 + params.tax


@pytest.mark.parametrize(("item", "count", "error"), [("ink", 1, KeyError), ("jam", 0, ValueError)])
def test_a_bad_sale_is_refused(item, count, error):
    basket = Basket({"jam": 200})
    with pytest.raises(error):
        basket.add(item, count)
    assert basket.quantities == {}
