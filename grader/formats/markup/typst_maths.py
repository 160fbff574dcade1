"""LaTeX as Typst maths, by way of MathML."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from grader.formats.markup.maths import maths_tree

_ACCENTS = {"^": "hat", "~": "tilde", "\u00af": "overline", "\u2015": "overline"}
_ACCENTS |= {"\u02d9": "dot", "\u2192": "arrow", "\u23de": "overbrace", "\u23df": "underbrace"}
_SCRIPTS = {"msub": "b", "msup": "t", "msubsup": "bt"}
_LIMITS = {"munder": "b", "mover": "t", "munderover": "bt"}
_LENGTH = re.compile(r"-?\d+(\.\d+)?(em|pt)")


def quoted(text: str) -> str:
    """A Typst string, inside which nothing is markup."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'


def to_typst_maths(latex: str, block: bool) -> str:
    tree = maths_tree(latex, block)
    if tree is None:
        return f"#raw({quoted(latex)});"
    return f"$ {_row(tree)} $" if block else f"${_row(tree)}$"


def _row(elements: Iterable[Element]) -> str:
    return " ".join(filter(None, map(_element, elements))) or '""'


def _element(element: Element) -> str:
    tag, children = element.tag, [_row([child]) for child in element]
    if tag in ("mi", "mo", "mn", "mtext"):
        return _token(element)
    if tag == "mspace":
        width = element.get("width", "")
        return f"#h({width})" if _LENGTH.fullmatch(width) else ""
    if tag == "mfrac" and element.get("linethickness") == "0":
        return f"vec(delim: #none, {', '.join(children)})"
    if tag == "mfrac":
        return f"frac({', '.join(children)})"
    if tag == "msqrt":
        return f"sqrt({_row(element)})"
    if tag == "mroot":
        return f"root({', '.join(reversed(children))})"
    if tag in ("mover", "munder") and element[-1].text in _ACCENTS:
        return f"{_ACCENTS[element[-1].text or '']}({children[0]})"
    if tag == "msup" and element[-1].text == "\u2032":
        return f"attach({children[0]}, tr: primes(#1))"
    if places := _SCRIPTS.get(tag) or _LIMITS.get(tag):
        base = f"limits({children[0]})" if tag in _LIMITS else children[0]
        scripts = (
            f"{place}: {script}" for place, script in zip(places, children[1:], strict=False)
        )
        return f"attach({base}, {', '.join(scripts)})"
    if tag == "mtable":
        return _table(element)
    if len(element) > 1 and element[0].get("fence") == "true":
        return f"lr({_row(element)})"
    return _row(element) if len(element) else ""


def _token(element: Element) -> str:
    text = element.text or ""
    if not text:
        return ""
    if element.tag == "mi" and len(text) > 1:
        return f"op({quoted(text)})"
    if element.tag == "mtext" or len(text) > 1:
        return f'class("normal", {quoted(text)})'
    symbol = text if text.isalnum() and text.isascii() else f"\\u{{{ord(text):x}}}"
    return f"upright({symbol})" if element.get("mathvariant") == "normal" else symbol


def _table(table: Element) -> str:
    if table.get("displaystyle") == "true":
        return " \\ ".join(" & ".join(map(_row, row)) for row in table)
    rows = "; ".join(", ".join(map(_row, row)) for row in table)
    return f"mat(delim: #none, align: #left, column-gap: #1em, {rows})"
