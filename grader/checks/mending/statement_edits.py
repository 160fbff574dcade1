"""The edits that change, move, add or remove a statement."""

import ast
import difflib
from collections.abc import Iterator

from grader.checks.mending.edits import (
    JUMPS,
    LOOPS,
    Edit,
    Gap,
    Lines,
    Scope,
    names_in,
    parameters_of,
    text,
)
from grader.checks.mending.expression_edits import ARITHMETIC, EMPTY, but
from grader.checks.mending.hint import Kind

Option = tuple[Kind, float, Lines]
_IN_PLACE = ("append", "extend", "sort", "reverse", "remove", "insert", "add", "update")
_FIXED = (ast.FunctionDef, ast.ClassDef, ast.Global, ast.Nonlocal, ast.Import, ast.ImportFrom)


def statement_edits(scope: Scope) -> Iterator[Edit]:
    for owner, name, body in scope.blocks():
        in_loop = scope.loop_around(owner, name) is not None
        for at, node in enumerate(body):
            if does_something(node) and not isinstance(node, _FIXED):
                for kind, cost, lines in _options(node, scope, in_loop):
                    yield Edit(kind, cost, node, [(node, lines)])
                yield from _moves(node, (owner, name, at), scope)
    for gap, near in gaps_of(scope):
        for kind, cost, lines in _additions(gap, scope):
            yield Edit(kind, cost, near, [(gap, lines)])


def does_something(node: ast.stmt) -> bool:
    is_note = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return not (is_note or isinstance(node, ast.Pass))


def gaps_of(scope: Scope) -> Iterator[tuple[Gap, ast.stmt]]:
    """Each place where a new line could run, with the statement that it would stand next to."""
    for owner, name, body in scope.blocks():
        last = None
        for at, node in enumerate(body):
            if does_something(node):
                if not isinstance(node, ast.Global | ast.Nonlocal):
                    yield (owner, name, at), node
                last = node
            if isinstance(node, JUMPS):
                break
        else:
            inner = (each for each in ast.walk(last or body[-1]) if isinstance(each, ast.stmt))
            yield (owner, name, len(body)), max(inner, key=lambda each: each.lineno)


def _options(node: ast.stmt, scope: Scope, in_loop: bool) -> Iterator[Option]:
    yield "remove", 3.5 if hasattr(node, "body") else 2.2, []
    match node:
        case ast.Return(None):
            yield from (("return", 2.5, [f"return {each}"]) for each in (*scope.variables, *EMPTY))
        case ast.Return(ast.Call(ast.Name("print"), [shown])):
            yield "return", 1, [f"return {text(shown)}"]
        case ast.Return(ast.Call(ast.Attribute(owner, method)) as call) if method in _IN_PLACE:
            yield "in-place", 1.5, [text(call), f"return {text(owner)}"]
            yield "in-place", 2, [text(call)]
        case ast.Return(ast.expr() as value):
            yield "return", 3, [f"print({text(value)})"]
            yield from (("return", 4, [f"{name} = {text(value)}"]) for name in scope.variables)
        case ast.Expr(value):
            yield from _unused(value, scope)
        case ast.Assign([target], value):
            yield from _assignments(node, target, value, scope)
        case ast.AugAssign(target, op, value):
            for other in ARITHMETIC:
                if other is not type(op):
                    yield "operator", 2, [but(node, op=other())]
            yield "operator", 2, [f"{ast.unparse(target)} = {text(value)}"]
            yield "order", 2.5, [f"{ast.unparse(target)} = {text(value)} + {text(target)}"]
            yield "type", 2.1, [f"{text(target)}.append({text(value)})"]
            for cost, name in _other_targets(target, scope):
                yield "name", cost, [but(node, target=ast.Name(name))]
        case ast.If(test, body, orelse):
            yield from _branches(node, scope)
            if not orelse:
                yield "keyword", 3, [ast.While(test, body, [])]
        case ast.While(test, body, orelse) if not any(map(_has_own_jump, body)):
            yield "keyword", 3, [ast.If(test, body, orelse)]
        case ast.For(target=ast.Tuple([one, other])):
            yield "order", 2, [but(node, target=ast.Tuple([other, one]))]
        case ast.For(target=ast.Name() as target):
            for name in scope.unknown:
                yield "name", 2, [but(node, target=ast.Name(name))]
            if "enumerate" in names_in(node.iter):
                yield "items", 3, [but(node, target=ast.Tuple([target, ast.Name("_")]))]
    if in_loop and isinstance(node, JUMPS):
        yield from (("keyword", 2.5, [word]) for word in ("break", "continue"))
    if isinstance(node, ast.Break | ast.Continue):
        yield from (("return", 3.5, [f"return {name}"]) for name in scope.variables)


def _has_own_jump(node: ast.AST) -> bool:
    """Whether it has a `break` or a `continue` that needs a loop around it."""
    inner = node.orelse if isinstance(node, LOOPS) else ast.iter_child_nodes(node)
    return isinstance(node, ast.Break | ast.Continue) or any(map(_has_own_jump, inner))


def _unused(value: ast.expr, scope: Scope) -> Iterator[Option]:
    match value:
        case ast.Call(ast.Name("print"), [shown]):
            yield "return", 1, [f"return {text(shown)}"]
        case ast.Call(ast.Name("print")):
            pass
        case ast.Compare(ast.Name() | ast.Subscript() as target, [ast.Eq()], [right]):
            yield "operator", 1, [f"{text(target)} = {text(right)}"]
        case ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"), [item]):
            yield "type", 3, [f"{name} += ({text(item)},)"] if name in scope.variables else []
        case _:
            yield "return", 1.5, [f"return {text(value)}"]
            for name in scope.variables:
                cost = 1.5 if name in names_in(value) else 3
                yield "unused", cost, [f"{name} = {text(value)}"]
                yield "unused", 3, [f"{name} += {text(value)}"]


def _assignments(
    node: ast.Assign, target: ast.expr, value: ast.expr, scope: Scope
) -> Iterator[Option]:
    if isinstance(value, ast.Call) and getattr(value.func, "attr", "") in _IN_PLACE:
        yield "in-place", 1, [text(value)]
    if isinstance(target, ast.Name | ast.Subscript):
        yield "operator", 2, [f"{text(target)} += {text(value)}"]
        yield "call", 3.5, [f"{text(target)}.append({text(value)})"]
        yield "return", 3.5, [f"return {text(value)}"]
    if isinstance(target, ast.Name) and isinstance(value, ast.Name) and value.id in scope.variables:
        yield "order", 2, [f"{value.id} = {target.id}"]
    for cost, name in _other_targets(target, scope):
        yield "name", cost, [but(node, targets=[ast.Name(name)])]


def _other_targets(target: ast.expr, scope: Scope) -> Iterator[tuple[float, str]]:
    if isinstance(target, ast.Name):
        others = [name for name in (*scope.variables, *scope.unknown) if name != target.id]
        likely = difflib.get_close_matches(target.id, others, cutoff=0.75)
        yield from ((1.2 if name in likely else 2.8, name) for name in others)
        if scope.parameters[:1] == ["self"]:
            yield 1.2, f"self.{target.id}"


def _branches(node: ast.If, scope: Scope) -> Iterator[Option]:
    yield "remove", 3.2, node.body
    if node.orelse:
        yield "remove", 2.5, node.orelse
        yield "keyword", 2.5, [but(node, orelse=[]), *node.orelse]
    if len(node.orelse) == 1 and isinstance(second := node.orelse[0], ast.If):
        yield "order", 2.5, [but(second, orelse=[but(node, orelse=second.orelse)])]


def _moves(node: ast.stmt, gap: Gap, scope: Scope) -> Iterator[Edit]:
    owner, name, at = gap
    body: list[ast.stmt] = getattr(owner, name)
    rest = [each for each in body[at:] if does_something(each)]
    before = next((each for each in body[:at][::-1] if does_something(each)), None)
    is_movable = not any(map(_has_own_jump, rest))

    def move(kind: Kind, cost: float, moved: list[ast.stmt], to: Gap) -> Edit:
        return Edit(kind, cost, node, [*((each, []) for each in moved), (to, moved)])

    outer = [each for each in scope.above(node) if isinstance(each, ast.stmt)]
    for depth, holder in enumerate(outer):
        if isinstance(holder, ast.FunctionDef | ast.ClassDef):
            break
        home, field, index = scope.block_of(holder)
        if is_movable or scope.loop_around(home, field):
            is_last = (rest[-1].end_lineno or 0) >= _last_line(holder)
            cost = 1.5 + depth / 4 if is_last else 3 + depth / 4
            yield move("indent" if is_last else "move", cost, rest, (home, field, index + 1))
            if rest[1:]:
                yield move("move", 3 + depth / 4, [node], (home, field, index + 1))
            if isinstance(holder, LOOPS) and not isinstance(node, JUMPS):
                yield move("move", 2.5, [node], (home, field, index))
    if before and not isinstance(before, _FIXED):
        yield move("move", 2.5, [node], (owner, name, body.index(before)))
        for depth, end in enumerate(_ends(before)):
            yield move("indent", 2 + depth / 4, [node], end)
            if len(rest) > 2:
                yield move("indent", 2.5 + depth / 4, rest[:2], end)
        if isinstance(node, ast.If) and body.index(before) and owner is scope.top:
            first = next(each for each in body if does_something(each))
            yield move("move", 2.8, [node], (owner, name, body.index(first)))
        if isinstance(node, ast.If) and isinstance(before, ast.If) and not before.orelse:
            yield Edit("keyword", 2, node, [(before, [but(before, orelse=[node])]), (node, [])])
    if isinstance(node, ast.Assign) and isinstance(before, ast.Assign):
        one, other = ast.unparse(before.targets[0]), ast.unparse(node.targets[0])
        if one == ast.unparse(node.value):  # The first line lost what the second needs.
            both = f"{one}, {other} = {text(before.value)}, {one}"
            yield Edit("swap", 2, before, [(before, [both]), (node, [])])
    if isinstance(node, ast.Assign):
        for loop in (each for each in rest if isinstance(each, LOOPS)):
            yield move("move", 2.5, [node], (loop, "body", 0))


def _last_line(node: ast.stmt) -> int:
    inner = (each for each in ast.walk(node) if isinstance(each, ast.stmt))
    return max(each.lineno for each in inner if does_something(each))


def _ends(node: ast.stmt) -> Iterator[Gap]:
    """The ends of the blocks that the next line could be indented into."""
    if isinstance(node, ast.If | ast.For | ast.While):
        name = "orelse" if node.orelse else "body"
        body = getattr(node, name)
        yield node, name, len(body)
        yield from _ends(body[-1])


def _additions(gap: Gap, scope: Scope) -> Iterator[Option]:
    owner, name, at = gap
    body = getattr(owner, name)
    is_first = not any(map(does_something, body[:at]))
    is_last, is_top = at == len(body), isinstance(owner, ast.FunctionDef)
    if is_last:
        extra = 0 if is_top else 1.5
        yield from (("no-return", 1.5 + extra, [f"return {each}"]) for each in scope.variables)
        yield from (("no-return", 2.5 + extra, [f"return {each}"]) for each in EMPTY[:4])
        yield from (("no-return", 2.5 + extra, [f"return len({s})"]) for s in scope.sequences)
    if is_top and is_first:
        yield from _openings(scope, parameters_of(owner))
    if loop := scope.loop_around(owner, name):
        if is_last:
            yield "missing", 2.5, ["break"]
        if is_last and isinstance(loop, ast.While):
            for each in scope.singles:
                cost = 2 if each in names_in(loop.test) else 4
                yield from (("missing", cost, [f"{each} {sign}= 1"]) for sign in "+-")
            for each in names_in(loop.test):
                steps = ("{0} = {0}[1:]", "{0}.pop()", "{0} //= 2", "{0} //= 10")
                if each in scope.variables:
                    yield from (("missing", 3, [step.format(each)]) for step in steps)
    if not is_last and isinstance(body[at], LOOPS):
        for each in names_in(body[at]):
            if each in (*scope.singles, *scope.unknown) and each not in scope.parameters:
                yield "missing", 3, [f"{each} = 0"]
    if is_last or isinstance(body[at], ast.Return):
        for each in scope.sequences if is_top else ():
            yield from (("missing", 4, [f"{each}.{word}()"]) for word in ("reverse", "sort"))
    for field in scope.fields if is_last or isinstance(body[at], ast.Return) else ():
        for each in scope.variables[1:]:
            for form in ("{}.append({})", "{} = {}", "{} += {}", "{} -= {}"):
                yield "missing", 3.3, [form.format(field, each)]
    if is_last and not is_top:
        for each in scope.sequences:
            for item in scope.singles:
                for word in ("append", "remove"):
                    yield "missing", 4.5, [f"{each}.{word}({item})"]


def _openings(scope: Scope, parameters: list[str]) -> Iterator[Option]:
    for name in parameters:
        test = f"len({name}) == 0" if name in scope.sequences else f"{name} <= 0"
        for value in (*EMPTY[:5], "1", "''", name):
            yield "case", 2.6, [f"if {test}: return {value}"]
        if name in scope.sequences:
            yield "missing", 2.9, [f"{name} = {name}.copy()"]
            yield "missing", 3, [f"{name} = list({name})"]
    for name in (*scope.variables, *scope.unknown):
        if name not in parameters:
            yield from (("missing", 2.8, [f"{name} = {value}"]) for value in ("0", "1", "[]", "''"))
