# grader-stamp: assignment=shop-till for=original revision=2c72c75f
"""Amounts of money, as whole cents."""


def parse_price(text):
    """The cents in "3.50", "3.5" or "3". Raises ValueError for anything else, such as "-1"."""
    raise NotImplementedError


def format_price(cents):
    """350 as "3.50"."""
    raise NotImplementedError


def percent_of(cents, percent):
    """To the nearest cent. Half a cent rounds up."""
    raise NotImplementedError
