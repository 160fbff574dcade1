"""LaTeX as MathML, which browsers draw with no script and no network."""

import functools
import html
import re
from xml.etree.ElementTree import Element

MAX_LENGTH = 5000

_TAGS = {
    "math", "menclose", "merror", "mfrac", "mi", "mmultiscripts", "mn", "mo", "mover", "mpadded",
    "mphantom", "mroot", "mrow", "ms", "mspace", "msqrt", "mstyle", "msub", "msubsup", "msup",
    "mtable", "mtd", "mtext", "mtr", "munder", "munderover",
}  # fmt: skip
# No href, style or class: the LaTeX may be a student's.
_ATTRIBUTES = {
    "accent", "accentunder", "columnalign", "columnspacing", "display", "displaystyle", "fence",
    "form", "largeop", "linethickness", "lspace", "mathvariant", "maxsize", "minsize",
    "movablelimits", "notation", "rowspacing", "rspace", "scriptlevel", "separator", "stretchy",
    "width",
}  # fmt: skip
_ENTITY = re.compile(r"&#x[0-9A-Fa-f]{1,6};")
_THIN_SPACE = {"width": "0.167em"}
_SIGNS = ("\u2212", "+", "\u00b1")


@functools.lru_cache(maxsize=4096)
def to_mathml(latex: str, block: bool = False) -> str:
    """What cannot be converted is shown as it was typed."""
    tree = maths_tree(latex, block)
    return f"<code>{html.escape(latex)}</code>" if tree is None else _written(tree)


def maths_tree(latex: str, block: bool) -> Element | None:
    from latex2mathml.converter import convert_to_element

    if len(latex) > MAX_LENGTH:
        return None
    # The converter knows `aligned` only as `align*`, and spaces `{,}` as it would a comma.
    latex = latex.replace("{aligned}", "{align*}").replace("{,}", r"\text{,}")
    try:
        tree = convert_to_element(latex, display="block" if block else "inline")
        _tidy(tree)
    except Exception:  # the converter has no common base class for its errors
        return None
    return tree


def _tidy(parent: Element) -> None:
    """Space function names, bars and signs as TeX does."""
    for child in parent:
        child.text = _ENTITY.sub(lambda found: html.unescape(found[0]), child.text or "")
        if child.tag == "mo" and child.text.isalpha() and child.text.isascii():
            child.tag, child.attrib = "mi", {"mathvariant": "normal"}
        if child.tag == "mo" and child.text in ("|", "/", "\u2016"):
            child.attrib |= {"lspace": "0", "rspace": "0"}
        _tidy(child)
    if parent.tag not in ("mrow", "mtd"):
        return
    for position in range(len(parent) - 1, 0, -1):
        before, child = parent[position - 1], parent[position]
        if child.text in _SIGNS and before.tag == "mo" and before.text not in tuple(")]}|!\u2016"):
            child.set("form", "prefix")
        if "mo" not in (before.tag, child.tag) and (_is_name(before) or _is_name(child)):
            parent.insert(position, Element("mspace", _THIN_SPACE))


def _is_name(element: Element) -> bool:
    """Whether this is `ln` or `max`, with or without a subscript."""
    base = element[0] if element.tag in ("msub", "msup") and len(element) else element
    return base.tag == "mi" and len(base.text or "") > 1


def _written(element: Element) -> str:
    inside = html.escape(element.text or "") + "".join(map(_written, element))
    tag = element.tag if element.tag in _TAGS else "mrow"
    kept = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in kept.items())
    return f"<{tag}{attributes}>{inside}</{tag}>"
