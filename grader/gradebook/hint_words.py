"""A hint in words. None of them tells what the code should be."""

from grader.checks.mending.hint import Change, Hint, Kind

KINDS: dict[Kind, str] = {
    "arguments": "check the arguments of a call",
    "brackets": "check the brackets",
    "call": "a function or method is wrong or missing",
    "case": "a special case is not handled",
    "comparison": "check the comparison",
    "condition": "the condition is not the right one",
    "expression": "an expression should be another",
    "extra": "part of this line is not needed",
    "in-place": "a method that works in place returns nothing",
    "indent": "check the indentation",
    "index": "an index is wrong or missing",
    "items": "check what the loop goes through",
    "keyword": "check the keyword",
    "logic": "check the logic of the condition",
    "missing": "a step is missing next to this line",
    "move": "this line is in the wrong place",
    "name": "check which name is used",
    "no-return": "a return is missing after this line",
    "off-by-one": "something is off by one",
    "operator": "check the operator",
    "order": "two things are the wrong way round",
    "range": "check where a range or a slice starts and ends",
    "remove": "something here should go",
    "return": "check what is returned, and whether it is",
    "statement": "this line should do something else",
    "swap": "a value is overwritten while it is still needed",
    "term": "the formula lacks something",
    "type": "a value is of the wrong type",
    "unused": "a result is worked out and then lost",
    "value": "check a value",
}
_COUNTS = ("One change makes", "Two changes make", "Three changes make")


def place_of(change: Change) -> str:
    cell = f"Cell {change.cell}" if change.cell.isdigit() else change.cell
    return f"{cell}, line {change.line}"


def opening(hint: Hint) -> str:
    names = " and ".join(hint.after)
    if hint.is_inherited:
        return f"Mending your {names} makes this pass every test too."
    condition = f"Once your {names} {'are' if hint.after[1:] else 'is'} right, " * bool(names)
    count = _COUNTS[len(hint.changes) - 1]
    return f"{condition}{count.lower() if names else count} this pass every test."


def hint_text(hint: Hint) -> str:
    each = (f"{place_of(change)}: {KINDS[change.kind]}." for change in hint.changes)
    return " ".join(["Hint:", opening(hint), *each])
