# grader-stamp: assignment=shop-till for=original revision=2c72c75f
"""One customer's purchases."""

from money import percent_of

TAX_PERCENT = 20
BULK_QUANTITY = 6
BULK_DISCOUNT_PERCENT = 10


class Basket:
    def __init__(self, prices):
        """`prices` has the cents for one of each item that the shop sells."""
        self.prices = prices
        self.quantities = {}

    def add(self, item, quantity=1):
        """Raises KeyError for an item that is not sold, and ValueError for a quantity below 1."""
        raise NotImplementedError

    def line_total(self, item):
        """The cents for all of `item` in the basket, less any bulk discount."""
        raise NotImplementedError

    def total(self):
        """The sum of the lines, with tax on that sum."""
        raise NotImplementedError
