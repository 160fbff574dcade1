"""LaTeX as MathML, which browsers draw with no script and no network."""

import functools
import html
import re
from xml.etree.ElementTree import Element

MAX_LENGTH = 5000

_TAGS = frozenset(
    ["math", "menclose", "merror", "mfrac", "mi", "mmultiscripts", "mn", "mo", "mover", "mpadded", "mphantom", "mroot", "mrow", "ms", "mspace", "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover"]
)
# No href, style or class: the LaTeX may be a student's.
_ATTRIBUTES = frozenset(
    ["accent", "accentunder", "columnalign", "columnspacing", "display", "displaystyle", "fence", "form", "largeop", "linethickness", "lspace", "mathvariant", "maxsize", "minsize", "movablelimits", "notation", "rowspacing", "rspace", "scriptlevel", "separator", "stretchy", "width"]
)
_ENTITY = re.compile(r"&#x[0-9A-Fa-f]{1,6};")


@functools.lru_cache(maxsize=4096)
def to_mathml(latex: str, block: bool = False) -> str:
    """What cannot be converted is shown as it was typed."""
    from latex2mathml.converter import convert_to_element

    try:
        if len(latex) <= MAX_LENGTH:
            return _written(
                convert_to_element(_plain(latex), display="block" if block else "inline")
            )
    except Exception:  # the converter has no common base class for its errors
        pass
    return f"<code>{html.escape(latex)}</code>"


def _plain(latex: str) -> str:
    """The converter knows `aligned` only by its numbered cousin's starred name."""
    return latex.replace("{aligned}", "{align*}")


def _written(element: Element) -> str:
    text = _ENTITY.sub(lambda found: html.unescape(found[0]), element.text or "")
    inside = html.escape(text) + "".join(map(_written, element))
    tag = element.tag if element.tag in _TAGS else "mrow"
    kept = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in kept.items())
    return f"<{tag}{attributes}>{inside}</{tag}>"
