"""What a fix changes, for people to read."""

import ast
import difflib
import re
from collections.abc import Collection

from grader.checks.mending.edits import Edit, variables_of
from grader.checks.mending.rewriting import edited

_NAME = re.compile(r"(?<![\w.])\w+")
_WORD = re.compile(r"\w+")
_SIGN = re.compile(r"(?<= )(?:[<>=!+\-*/%^]+|not in|is not|in|is)(?= )")
_LONGEST = 80
_NO_GIST = ("indent", "keyword", "move", "name", "off-by-one", "order", "remove")


def diff_of(top: ast.stmt, edits: Collection[Edit]) -> str:
    """The changed lines, marked - and +, each with the line above and below."""
    before, after = (edited(top, each).split("\n") for each in ((), edits))
    lines = list(difflib.unified_diff(before, after, n=1, lineterm=""))[3:]
    return "\n".join("..." if line.startswith("@@") else line for line in lines)


def is_rewrite(top: ast.stmt, edits: Collection[Edit]) -> bool:
    """Whether several edits together leave more of the solution's code than of the student's."""
    if sum(edit.is_borrowed for edit in edits) < 2:
        return False
    before, after = (_WORD.findall(edited(top, each).partition("\n")[2]) for each in ((), edits))
    blocks = difflib.SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    return 2 * sum(block.size for block in blocks) < max(len(before), len(after))


def gist_of(top: ast.stmt, edit: Edit) -> str:
    """Such as "< → <=", alike for students who chose other names. Empty if the kind says it."""
    site, new = edit.changes[0]
    if edit.kind in _NO_GIST or len(edit.changes) > 1 or not new:
        return ""
    names = variables_of(top)

    def plain(code: str | ast.AST) -> str:
        source = ast.unparse(ast.parse(code if isinstance(code, str) else ast.unparse(code)))
        return " ".join(_NAME.sub(lambda m: "x" if m[0] in names else m[0], source).split())

    now = plain(new) if isinstance(new, str) else "; ".join(map(plain, new))
    was = plain(site) if isinstance(site, ast.AST) else ""
    if edit.kind in ("comparison", "operator"):
        signs = zip(_SIGN.findall(was), _SIGN.findall(now), strict=False)
        was, now = next((pair for pair in signs if pair[0] != pair[1]), (was, now))
    gist = f"{was} → {now}" if was else f"add {now}"
    return gist if was != now and len(gist) <= _LONGEST else ""
