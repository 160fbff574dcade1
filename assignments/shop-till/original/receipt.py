# grader-stamp: assignment=shop-till for=original revision=2c72c75f
"""What the till prints."""

from money import format_price

WIDTH = 28


def row(label, cents):
    """WIDTH characters: the label, at least one space, and the price. A long label is cut."""
    raise NotImplementedError


def receipt(basket):
    """A list of rows: one such as "2 tea" for each item, in alphabetical order, then "TOTAL"."""
    raise NotImplementedError
