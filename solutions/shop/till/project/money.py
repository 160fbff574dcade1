"""Amounts of money, as whole cents."""


def parse_price(text):
    """The cents in "3.50", "3.5" or "3". Raises ValueError for anything else, such as "-1"."""
    # BEGIN SOLUTION
    whole, point, cents = text.partition(".")
    if not whole.isdecimal() or (point and not cents.isdecimal()) or len(cents) > 2:
        raise ValueError(text)
    return int(whole) * 100 + int(cents.ljust(2, "0"))
    # END SOLUTION


def format_price(cents):
    """350 as "3.50"."""
    return f"{cents // 100}.{cents % 100:02}"  # SOLUTION


def percent_of(cents, percent):
    """To the nearest cent. Half a cent rounds up."""
    return (cents * percent + 50) // 100  # SOLUTION
