"""Markdown as Typst markup. Every piece of text is quoted, so none of it can be a command."""

import base64
import functools
from typing import Any

from grader.formats.markup.render import DATA_IMAGE, markdown_parser
from grader.formats.markup.typst_maths import quoted, to_typst_maths

_WRAPPERS = {"strong": "strong", "em": "emph", "s": "strike", "blockquote": "quote(block: true)"}


@functools.lru_cache(maxsize=1024)
def to_typst(markdown: str) -> str:
    from markdown_it.tree import SyntaxTreeNode

    return _inside(SyntaxTreeNode(markdown_parser().parse(markdown)))


def _inside(node: Any) -> str:
    return "".join(map(_node, node.children))


def _node(node: Any) -> str:
    match node.type:
        case "text":
            return f"#{quoted(node.content)};"
        case "softbreak":
            return " "
        case "hardbreak":
            return "#linebreak();"
        case "paragraph":
            return _inside(node) + ("" if node.hidden else "\n\n")
        case "heading":
            return f"#heading(level: {node.tag[1]})[{_inside(node)}]\n\n"
        case "code_inline":
            return f"#raw({quoted(node.content)});"
        case "fence" | "code_block":
            language = quoted(node.info.strip()) if node.info.strip() else "none"
            return f"#raw({quoted(node.content.rstrip())}, block: true, lang: {language})\n\n"
        case "math_inline" | "math_inline_double" | "math_block":
            return to_typst_maths(node.content.strip(), block=node.type != "math_inline")
        case "bullet_list" | "ordered_list":
            start = f"enum(start: {int(node.attrs.get('start', 1))}, "
            items = ", ".join(f"[{_inside(item)}]" for item in node.children)
            return f"#{'list(' if node.type == 'bullet_list' else start}{items})\n\n"
        case "table":
            return _table(node)
        case "link":
            return f"#link({quoted(node.attrs['href'])})[{_inside(node)}];"
        case "image":
            return _image(node)
        case "hr":
            return "#line(length: 100%)\n\n"
    wrapper = _WRAPPERS.get(node.type)
    return f"#{wrapper}[{_inside(node)}];" if wrapper else _inside(node)


def _table(node: Any) -> str:
    head, *body = [row.children for section in node.children for row in section.children]
    header = ", ".join(f"strong[{_inside(cell)}]" for cell in head)
    cells = "".join(f"[{_inside(cell)}], " for row in body for cell in row)
    return f"#table(columns: {len(head)}, table.header({header}), {cells})\n\n"


def _image(node: Any) -> str:
    source = node.attrs["src"]
    if not DATA_IMAGE.fullmatch(source):
        return f"#emph({quoted(node.content)});"
    content = ",".join(map(str, base64.b64decode(source.partition(",")[2])))
    return f"#fitted(image(bytes(({content},)), alt: {quoted(node.content)}));"
