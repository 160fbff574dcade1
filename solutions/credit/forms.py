"""What the self-check asks of an answer's form, where the task states it."""

from typing import Any

from grader import Form

SHARE = Form("a number from 0 to 1, not a percentage", "0 <= x <= 1")

CLASSES = Form(
    'a list or a set of tuples of labels, such as ("750xx", "30-39", "F")',
    "all(z.endswith('x') and '-' in age and gender in ('F', 'M') for z, age, gender in "
    "(x.values if hasattr(x, 'columns') else x))",
)


def keyed(*keys: Any, shares: bool = False, **words: tuple[str, ...]) -> Form:
    """A dictionary with these keys. Each value is a number, or else one of its key's `words`."""
    listed = ", ".join(repr(key) for key in (*keys, *words))
    number = "0 <= x[key] <= 1" if shares else "hasattr(x[key], '__float__')"
    return Form(
        f"a dictionary with the keys {listed}"
        + "".join(f", where {key!r} is {' or '.join(map(repr, w))}" for key, w in words.items())
        + (", and values from 0 to 1" if shares else ", and numbers as values" * (not words)),
        f"set(x.keys()) == {{{listed}}} and all({number} for key in {list(keys)})"
        + "".join(f" and x[{key!r}].lower() in {w}" for key, w in words.items()),
    )
