"""Each answer type's `Example`, as the two files of a question that an author can build on."""

import ast
from collections.abc import Iterator
from importlib import import_module

import grader
from grader.checks.questions.example import Example
from grader.checks.questions.model import Question


def examples_by_type() -> dict[str, Example]:
    """For each public function that declares a part, the first example that calls it."""
    found: dict[str, Example] = {}
    for name, home in grader._HOMES.items():
        if home.startswith("checks.answers.") and name.islower():
            held = vars(import_module(f"grader.{home}")).values()
            examples = (each for each in held if isinstance(each, Example))
            if example := next((each for each in examples if name in _names_in(each.part)), None):
                found[name] = example
    return found


def question_source(example: Example, title: str) -> str:
    last = ast.parse(example.part).body[-1]
    assert isinstance(last, ast.Expr) and isinstance(last.value, ast.Call)
    lines = example.part.split("\n")
    declared = ast.get_source_segment(example.part, last) or ""
    arguments = [f"parts=[{_indented(example.part, last.value)}]"]
    if declared.startswith("Question("):
        given = [each for each in last.value.keywords if each.arg != "title"]
        arguments = [_indented(example.part, each) for each in given]
    public = sorted({"Question"} | (_names_in(example.part) & set(grader.__all__)))
    body = "".join(f"    {each},\n" for each in (f'title="{title}"', *arguments))
    pieces = [
        f"from grader import {', '.join(public)}",
        "\n".join(lines[: last.lineno - 1]).strip("\n"),
        f"question = Question(\n{body})\n",
    ]
    return "\n\n".join(filter(None, pieces))


def declared_question(source: str) -> Question:
    """Only for the source that `question_source` gives, which is grader's own."""
    names: dict[str, Question] = {}
    exec(source, names)
    return names["question"]


def with_solution_comments(code: str) -> str:
    """The stub keeps imports, each `def` line and the name of each value to be set."""
    lines = code.strip("\n").split("\n")
    tree = ast.parse("\n".join(lines))
    kept = (ast.Assign, ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
    gaps = list(_gaps(tree.body)) if all(isinstance(s, kept) for s in tree.body) else [tree.body]
    for gap in reversed(gaps):
        first, last = gap[0].lineno - 1, gap[-1].end_lineno or 0
        shares_line = lines[first][: gap[0].col_offset].strip()  # with its `def`
        if shares_line or (len(gap) == 1 and isinstance(gap[0], ast.Assign | ast.Return)):
            lines[last - 1] += "  # SOLUTION"
        else:
            indent = " " * gap[0].col_offset
            lines[first:last] = [
                f"{indent}# BEGIN SOLUTION",
                *lines[first:last],
                f"{indent}# END SOLUTION",
            ]
    return "\n".join(lines)


def as_literal(text: str) -> str:
    """`text` for a template, in which its braces must not be read as placeholders."""
    return f"{{% raw %}}{text}{{% endraw %}}" if "{{" in text or "{%" in text else text


def _gaps(statements: list[ast.stmt]) -> Iterator[list[ast.stmt]]:
    for statement in statements:
        if isinstance(statement, ast.ClassDef):
            yield from _gaps(statement.body)
        elif isinstance(statement, ast.FunctionDef):
            yield statement.body
        elif isinstance(statement, ast.Assign):
            yield [statement]


def _names_in(source: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}


def _indented(source: str, node: ast.AST) -> str:
    """One level deeper, unless that would change a text of several lines."""
    text = ast.get_source_segment(source, node) or ""
    return text if "'''" in text or '"""' in text else text.replace("\n", "\n    ")
