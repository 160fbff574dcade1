from basket import Basket


def test_quantities_add_up():
    basket = Basket({"tea": 250})
    basket.add("tea")
    basket.add("tea", 2)
    assert basket.quantities == {"tea": 3}


def test_tax_is_added(params):
    basket = Basket({"tea": 100})
    basket.add("tea")
    assert basket.total() == 100 + params.tax
