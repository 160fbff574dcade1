"""Markdown as HTML. The Markdown may be a student's, so raw HTML stays text."""

import functools
import html
import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from markupsafe import Markup

from grader.formats.markup.maths import to_mathml
from grader.formats.markup.python_html import python_html

MAX_LENGTH = 5_000_000
DATA_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=\s]*")
_LINK = re.compile(r"https?://|mailto:|#|attachment:|data:image/", re.IGNORECASE)
# After a blank line, these end any list or quote.
_NEW_BLOCK = re.compile(r"(?<=\n\n)(?=[A-Za-z#$|`]|\*\*[A-Za-z`])")
_REACHES_FAR = re.compile(r"```|~~~|\]:|\r")
_MATHS_CLOSED = re.compile(r"(?:[^$]*\n)?\$\$[^$]+\$\$\n*")


def to_html(markdown: str, attachments: Mapping[str, str] | None = None) -> Markup:
    """`attachments` gives the data URI of each `attachment:NAME` image. No other is fetched."""
    if attachments or len(markdown) > 20_000:
        return Markup(
            markdown_parser().render(markdown[:MAX_LENGTH], {"attachments": attachments or {}})
        )
    return _remembered(markdown)


def code_html(source: str) -> Markup:
    """Python source in a `<pre class="code">`."""
    return Markup('<pre class="code"><code>{}</code></pre>').format(_highlighted(source))


def highlighted_lines(lines: Sequence[str]) -> list[Markup]:
    """Each line of Python as HTML, to stand inside an element of the class `code`."""
    # The lexer drops blank lines at either end, so a comment stands at each.
    whole = _highlighted("\n".join(["#", *lines, "#"]))
    return list(whole.split("\n")[1:-1])


@functools.lru_cache(maxsize=1024)
def _highlighted(source: str) -> Markup:
    if len(source) > 50_000:
        return Markup.escape(source)
    return Markup(python_html(re.sub(r"\r\n?", "\n", source).strip("\n")))


@functools.lru_cache(maxsize=1024)
def _remembered(markdown: str) -> Markup:
    """Most of a worksheet's text is the same for the whole class, and most of the rest's blocks."""
    return Markup("".join(map(_block_html, _blocks(markdown))))


def _blocks(markdown: str) -> list[str]:
    """Pieces that give the same HTML one by one as they do together."""
    pieces = _NEW_BLOCK.split(markdown)
    if _REACHES_FAR.search(markdown):
        return [markdown]
    for piece in pieces:
        if "$$" in piece and not _MATHS_CLOSED.fullmatch(piece):
            return [markdown]
    return pieces


@functools.lru_cache(maxsize=4096)
def _block_html(markdown: str) -> str:
    return markdown_parser().render(markdown, {"attachments": {}, "remember": True})


@functools.lru_cache(maxsize=16384)
def _inline_html(markdown: str) -> str:
    return markdown_parser().renderInline(markdown, {"attachments": {}})


def _read_inline(state: Any) -> None:
    """Where a list or a table differs between students, most of its items do not."""
    from markdown_it.rules_core import inline
    from markdown_it.token import Token

    if not state.env.get("remember") or state.env.get("references"):
        inline(state)
        return
    for token in state.tokens:
        if token.type == "inline":
            token.children = [Token("html_inline", "", 0, content=_inline_html(token.content))]


@functools.cache
def markdown_parser() -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser: Any = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True)
    parser.core.ruler.at("inline", _read_inline)
    parser.validateLink = lambda url: bool(_LINK.match(url))
    parser.add_render_rule("image", _image)
    parser.add_render_rule("link_open", _link)
    parser.add_render_rule("table_open", lambda *_: '<table tabindex="0">\n')  # It may scroll.
    parser.add_render_rule("th_open", _table_cell)
    parser.add_render_rule("td_open", _table_cell)
    for rule in ("math_inline", "math_inline_double", "math_block"):
        parser.add_render_rule(rule, _maths)
    return parser


def _maths(renderer: Any, tokens: Sequence[Any], index: int, options: Any, env: Any) -> str:
    maths = to_mathml(tokens[index].content.strip(), block=tokens[index].type != "math_inline")
    return maths.replace('<math display="block"', '<math display="block" tabindex="0"', 1)


def _image(renderer: Any, tokens: Sequence[Any], index: int, options: Any, env: Any) -> str:
    source, label = str(tokens[index].attrs["src"]), html.escape(tokens[index].content)
    if source.startswith("attachment:"):
        source = env["attachments"].get(unquote(source.removeprefix("attachment:")), source)
    if DATA_IMAGE.fullmatch(source):
        return f'<img src="{source}" alt="{label}">'
    return f"<em>[image that is not in the file: {label or html.escape(source[:200])}]</em>"


def _link(renderer: Any, tokens: Sequence[Any], index: int, options: Any, env: Any) -> str:
    target = str(tokens[index].attrs["href"])
    if target.lower().startswith(("data:", "attachment:")):
        return "<a>"
    return f'<a href="{html.escape(target)}" rel="noopener noreferrer">'


def _table_cell(renderer: Any, tokens: Sequence[Any], index: int, options: Any, env: Any) -> str:
    """Alignment without `style`, which a content security policy would refuse."""
    side = str(tokens[index].attrs.get("style", "")).removeprefix("text-align:")
    return f'<{tokens[index].tag} align="{side}">' if side else f"<{tokens[index].tag}>"
