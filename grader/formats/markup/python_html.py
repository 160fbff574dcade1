"""Python source as HTML, with the five colours that the style sheet has.

One pass of one pattern: pygments took 40% of the time of a class's feedback.
"""

import keyword
import re

_TOKEN = re.compile(
    r"(?P<c1>#[^\n]*)"
    r"|(?P<s>(?:\b[rRbBfFuU]{1,2})?"
    r'(?:"""(?:\\.|[^\\])*?(?:"""|\\?\Z)'
    r"|'''(?:\\.|[^\\])*?(?:'''|\\?\Z)"
    r'|"(?:\\.|[^\\"\n])*+"?'
    r"|'(?:\\.|[^\\'\n])*+'?))"
    r"|\b(?P<opener>def|class)(?P<nf> +\w+)"
    rf"|\b(?P<k>{'|'.join(keyword.kwlist)})\b"
    r"|(?P<mi>\b\d[\w.]*(?:(?<=[eE])[-+]\d+)?)",
    re.DOTALL,
)


def python_html(source: str) -> str:
    """No element spans two lines, so the result may be split into lines."""
    text = source.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _TOKEN.sub(_coloured, text)


def _coloured(token: re.Match[str]) -> str:
    kind, text = token.lastgroup, token[0]
    if kind == "nf":
        return f'<span class="k">{token["opener"]}</span><span class="nf">{token["nf"]}</span>'
    if "\n" in text:
        text = text.replace("\n", '</span>\n<span class="s">')
    return f'<span class="{kind}">{text}</span>'
