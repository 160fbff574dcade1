import html
import random
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.formats.markup.python_html import python_html
from grader.formats.markup.render import code_html, markdown_parser, to_html
from grader.formats.markup.typst_text import to_typst

PIXEL = "data:image/png;base64,iVBORw0KGgo="
HOSTILE = [
    "<script>alert(1)</script>",
    '<img src=x onerror="alert(1)">',
    "[a](javascript:alert(1))",
    "[a](data:image/svg+xml;base64,AAAA)",
    "![a](https://example.org/track.png)",
    r"$\href{javascript:alert(1)}{a}$",
    r"$\text{<script>alert(1)</script>}$",
    r"$\text{&#x3C;script&#x3E;}$",
    r'$\color{red" onclick="x}{a}$',
    r"$\style{background:url(//example.org)}{a}$",
    '```"><script>\nx\n```',
    "|a|\n|:-:|\n|b|",
    "$", "$$", "\n\n", "`", "\\", "{", '"', "#panic()", "]",
]  # fmt: skip


def elements(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(HOSTILE), min_size=1, max_size=4).map(" ".join))
def test_text_stays_text(markdown):
    for tag, attributes in elements(to_html(markdown)) + elements(code_html(markdown)):
        assert tag not in ("script", "img", "style")
        assert not [n for n in attributes if n in ("href", "src", "style") or n.startswith("on")]


def test_maths_and_attached_images_render():
    html = to_html(r"$\frac{1}{2}$ ![plot](attachment:a%20b.png)", {"a b.png": PIXEL})
    assert "<mfrac>" in html and ("img", {"src": PIXEL, "alt": "plot"}) in elements(html)


def test_maths_that_does_not_parse_is_shown_as_typed():
    assert "<code>&lt; x^</code>" in to_html("$< x^$")


@pytest.mark.parametrize(
    "markdown",
    [
        *HOSTILE,
        r"$$\Pr[M(D) \in S] \le e^{\varepsilon} \sum_{i=1}^n \hat p \left(\frac{a}{b}\right)$$",
        r"$\mathrm{Lap}(b), D', \|x\|_2, \binom{n}{k}, \sqrt[3]{x}, \bar{x}, [0, 1), {}^a, f(;)$",
        r"$$\begin{aligned} a &= b \\ c &= d \end{aligned} \begin{cases} 1 & x \end{cases}$$",
        "3. one\n4. *two* **b**\n\n> quote\n\n---\n\n# H\n[x](https://example.org)",
    ],
)
def test_typst_sets_it_and_runs_none_of_it(markdown):
    import typst

    assert typst.compile(to_typst(markdown).encode(), ignore_system_fonts=True).startswith(b"%PDF")


def test_text_rendered_block_by_block_is_as_if_rendered_whole():
    rng = random.Random(2)
    bits = [
        "Text",
        "- a",
        "1. b",
        "  c",
        "    d",
        "> q",
        "$$",
        "$x$",
        "$$y$$",
        "| a |\n|---|",
        "```",
    ]
    bits += ["# H", "**b** c", "`c`", "[x]: https://example.edu", "[x]", "===", "$5", "* * *", "\\"]
    bits += [
        "- *a* <b>",
        "| &amp; |",
        "![i](attachment:x)",
        "a  ",
        "~~s~~",
        "\0",
        "<https://a.edu>",
    ]
    gaps = ["\n", "\n\n", "\n\n", "\n\n\n", " "]
    for _ in range(1500):
        text = "".join(rng.choice(bits) + rng.choice(gaps) for _ in range(rng.randrange(2, 7)))
        assert to_html(text) == markdown_parser().render(text, {"attachments": {}}), repr(text)


def test_coloured_code_is_the_same_text_and_no_element_spans_lines():
    rng = random.Random(3)
    bits = ['"', "'", '"""', "\\", "\n", "#", "<b>", "&lt;", "def f", "1e-3", " if ", "f'", "é"]
    for _ in range(500):
        source = "".join(rng.choices(bits, k=8))
        coloured = python_html(source)
        assert html.unescape(re.sub(r'<span class="\w+">|</span>', "", coloured)) == source
        assert "<b>" not in coloured
        assert all(x.count("<span") == x.count("</span>") for x in coloured.split("\n"))
    found = re.findall(r'"(\w+)">([^<]*)', python_html("def f(x1): return 'if#' or 2.5 # if"))
    assert found == [
        *[("k", "def"), ("nf", " f"), ("k", "return"), ("s", "'if#'")],
        *[("k", "or"), ("mi", "2.5"), ("c1", "# if")],
    ]
