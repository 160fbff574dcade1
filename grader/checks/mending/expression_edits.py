"""The edits that change one expression."""

import ast
import copy
import difflib
from collections.abc import Iterator
from typing import Any

from grader.checks.mending.edits import Edit, Scope, text
from grader.checks.mending.hint import Kind

Option = tuple[Kind, float, str]

_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
_NEAREST = ({ast.Lt, ast.LtE}, {ast.Gt, ast.GtE}, {ast.Eq, ast.NotEq})
ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod)
_FUNCTIONS = (
    ("min", "max", "sum", "len"),
    ("any", "all"),
    ("sorted", "reversed", "list", "tuple", "set"),
    ("int", "float", "round", "str", "abs"),
    ("range", "enumerate"),
    ("map", "filter"),
)
_METHODS = (
    ("append", "extend", "add", "remove", "pop"),
    ("sort", "reverse"),
    ("count", "index", "find"),
    ("keys", "values", "items"),
    ("lower", "upper", "title", "strip"),
    ("strip", "lstrip", "rstrip", "split"),
    ("startswith", "endswith"),
    ("isalpha", "isdigit", "isalnum", "isupper", "islower"),
    ("floor", "ceil", "round"),
    ("min", "max", "sum", "mean", "median", "count", "size", "nunique"),
    ("minimum", "maximum"),
    ("argmin", "argmax", "idxmin", "idxmax"),
    ("std", "var"),
    ("any", "all"),
    ("log", "log2", "log10", "log1p", "exp", "expm1", "sqrt"),
    ("sin", "cos", "tan"),
    ("head", "tail"),
    ("zeros", "ones"),
    ("loc", "iloc"),
)
EMPTY = ("0", "[]", "False", "True", "None", "()", "''", "1", "-1")
_SCALING = (ast.Mult, ast.Div)
_TESTS = (ast.If, ast.While, ast.IfExp)


def expression_edits(scope: Scope) -> Iterator[Edit]:
    for node in expressions_of(scope):
        for kind, cost, source in _options(node, scope):
            yield Edit(kind, cost, node, [(node, source)])
    for name in scope.unknown:
        uses = [node for node in expressions_of(scope) if getattr(node, "id", "") == name]
        likely = difflib.get_close_matches(name, [*scope.variables, *sorted(scope.known)])
        for other in dict.fromkeys([*likely, *scope.variables]) if len(uses) > 1 else ():
            yield Edit("name", 1 if other in likely else 2, uses[0], [(u, other) for u in uses])


def expressions_of(scope: Scope) -> Iterator[ast.expr]:
    """Those that are read, and in whose place any other could stand."""
    for node in scope.nodes:
        if not isinstance(node, ast.expr) or isinstance(node, ast.Slice | ast.Starred):
            continue
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        has_slice = any(isinstance(each, ast.Slice) for each in getattr(node, "elts", ()))
        is_note = isinstance(node, ast.Constant) and isinstance(scope.parents[node], ast.Expr)
        if is_read and not (has_slice or is_note or node is getattr(scope.top, "value", None)):
            yield node


def role_of(node: ast.expr, scope: Scope) -> str:
    """What its value is for: test, returned, items, called, owner, unused, or just value."""
    parent: Any = scope.parents[node]
    if isinstance(parent, _TESTS) and node is parent.test:
        return "test"
    if isinstance(parent, ast.For | ast.comprehension):
        return "items" if node is parent.iter else "test"
    if isinstance(parent, ast.BoolOp) or isinstance(getattr(parent, "op", None), ast.Not):
        return "test"
    if isinstance(parent, ast.Call) and node is parent.func:
        return "called"
    if isinstance(parent, ast.Attribute | ast.Subscript) and node is parent.value:
        return "owner"
    return {ast.Return: "returned", ast.Expr: "unused"}.get(type(parent), "value")


def but(node: Any, **fields: Any) -> Any:
    edited = copy.copy(node)
    vars(edited).update(fields)
    return edited


def _options(node: ast.expr, scope: Scope) -> Iterator[Option]:
    role = role_of(node, scope)
    if role == "called":
        yield from _other_callables(node, scope)
        return
    for kind, cost, edited in _reshaped(node):
        yield kind, cost, text(edited)
    yield from _rewritten(node, scope)
    if role == "test":
        yield from _conditions(node, scope)
    elif role == "owner":
        yield from _other_names(node, scope)
    elif role != "unused":
        yield from _other_names(node, scope)
        yield from _wrapped(node, role, scope)
        yield from _replaced(node, role, scope)
        yield from _with_terms(node, role, scope)
    if role != "unused" and not isinstance(node, ast.Lambda):
        for child in (*getattr(node, "args", ()), *_operands(node)):
            if not isinstance(child, ast.Starred | ast.Constant):
                yield "extra", 2.5, text(child)


def _operands(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.BinOp(left, _, right):
            return [left, right]
        case ast.Subscript(inner) | ast.UnaryOp(_, inner) | ast.Call(ast.Attribute(inner)):
            return [inner]
        case ast.List([inner]) | ast.Tuple([inner]):
            return [inner]
    return []


def _reshaped(node: ast.expr) -> Iterator[tuple[Kind, float, ast.expr]]:
    """The same pieces, joined in another way."""
    match node:
        case ast.Compare(left, ops, rights):
            for at, op in enumerate(ops):
                others = _ORDERINGS
                if isinstance(op, ast.In | ast.NotIn):
                    others = (ast.In, ast.NotIn, ast.Eq, ast.NotEq)  # type: ignore[assignment]
                for other in others:
                    cost = 1 if {type(op), other} in _NEAREST else 1.5
                    edited = but(node, ops=[*ops[:at], other(), *ops[at + 1 :]])
                    if other is not type(op):
                        yield "comparison", cost, edited
            for one, two in _both_indexed(left, rights[0]) if len(ops) == 1 else ():
                yield "index", 2.5, ast.Compare(one, ops, [two])
            if len(ops) > 1:
                yield "extra", 2, ast.Compare(left, ops[:-1], rights[:-1])
                yield "extra", 2, ast.Compare(rights[0], ops[1:], rights[1:])
            elif isinstance(ops[0], ast.In | ast.NotIn):
                yield "order", 2.5, ast.Compare(rights[0], ops, [left])
            elif isinstance(ops[0], ast.Eq | ast.NotEq):
                within = ast.In() if isinstance(ops[0], ast.Eq) else ast.NotIn()
                yield "comparison", 2.5, but(node, ops=[within])
        case ast.BinOp(left, op, right):
            if isinstance(op, ast.Add | ast.Sub) and getattr(right, "value", 0) == 1:
                yield "off-by-one", 1.4, left
            for operator in ARITHMETIC:
                if operator is not type(op):
                    yield "operator", 2, but(node, op=operator())
            yield "order", 2, but(node, left=right, right=left)
            if isinstance(op, ast.BitXor) or (isinstance(op, ast.Mult) and _is_small(right)):
                yield "operator", 2, but(node, op=ast.Pow())
            if isinstance(left, ast.BinOp) and not isinstance(left.op, ast.Pow):
                yield "brackets", 2, but(left, right=but(node, left=left.right))
            if isinstance(right, ast.BinOp) and not isinstance(op, ast.Pow):
                yield "brackets", 2, but(right, left=but(node, right=right.left))
        case ast.BoolOp(op, values):
            yield "logic", 1.5, but(node, op=ast.Or() if isinstance(op, ast.And) else ast.And())
            yield "order", 2, but(node, values=values[::-1])
            for at in range(len(values)):
                rest = [*values[:at], *values[at + 1 :]]
                yield "condition", 2, but(node, values=rest) if rest[1:] else rest[0]
            if isinstance(first := values[0], ast.Compare):  # x == 1 or 2
                spelt = (
                    v if isinstance(v, ast.Compare) else ast.Compare(first.left, first.ops[:1], [v])
                    for v in values
                )
                yield "condition", 2, but(node, values=list(spelt))
        case ast.Call(_, args, keywords):
            for at in range(len(args)):
                yield "arguments", 2.5, but(node, args=[*args[:at], *args[at + 1 :]])
                if at:
                    swapped = [*args[: at - 1], args[at], args[at - 1], *args[at + 1 :]]
                    yield "order", 2, but(node, args=swapped)
            for keyword in keywords:
                yield "arguments", 2, but(node, keywords=[k for k in keywords if k is not keyword])
        case ast.Tuple(items) | ast.List(items):
            other_kind = ast.List if isinstance(node, ast.Tuple) else ast.Tuple
            yield "type", 2, other_kind(items, ast.Load())
            if len(items) == 2:
                yield "order", 2, but(node, elts=items[::-1])
        case ast.IfExp(_, body, orelse):
            yield "order", 2, but(node, body=orelse, orelse=body)
        case ast.Subscript(_, ast.Slice(lower, upper, step) as cut):
            yield "range", 2.5, but(node, slice=ast.Slice(upper, lower, step))
            for end in ("lower", "upper", "step"):
                for bound in (None,) if getattr(cut, end) else (ast.Constant(1), ast.Constant(-1)):
                    yield "range", 2.5, but(node, slice=but(cut, **{end: bound}))
            for edge in filter(None, (lower, upper)):
                yield "index", 3, but(node, slice=edge)
        case ast.Subscript(owner, index) if not isinstance(index, ast.Tuple):
            yield "index", 3, but(node, slice=ast.Slice(index, None, None))
            yield "index", 3, but(node, slice=ast.Slice(None, index, None))
            yield "brackets", 3, ast.Call(owner, [index], [])


def _both_indexed(left: ast.expr, right: ast.expr) -> Iterator[list[ast.expr]]:
    """The two sides of a comparison, each with the same other index, or with none."""
    sides = [left, right]
    match left, right:
        case ast.Subscript(one, ast.Constant(at)), ast.Subscript(other, ast.Constant(to)):
            if at == to:
                yield (sides := [one, other])
    if all(isinstance(each, ast.Name | ast.Subscript) for each in sides):
        for index in (0, 1):
            yield [ast.Subscript(each, ast.Constant(index), ast.Load()) for each in sides]


def _is_small(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value in (2, 3, 0.5)


def _rewritten(node: ast.expr, scope: Scope) -> Iterator[Option]:
    """What beginners write, and what they usually mean by it."""
    match node:
        case ast.Compare(left, [ast.Eq() | ast.NotEq() | ast.Is() | ast.IsNot() as op], [right]):
            if ast.unparse(right) in (*EMPTY, "{}"):
                is_equal = isinstance(op, ast.Eq | ast.Is)
                yield "condition", 1.5, f"(len({text(left)}) {'==' if is_equal else '>'} 0)"
                yield "condition", 2, f"(not {text(left)})" if is_equal else text(left)
        case ast.Constant(bool() as value):
            yield "value", 1.5, str(not value)
        case ast.Constant(int() | float() as value):
            for other in (value + 1, value - 1):
                yield "off-by-one", 1.5, f"({other})"
            yield from (("value", 2.5, f"({other})") for other in (-value, 0, 1, -1))
        case ast.Constant(str() as value):
            for word in (value.lower(), value.upper(), value.title(), value.strip(), "", " "):
                yield "value", 2.5, repr(word)
        case ast.Attribute():
            yield "brackets", 2, f"{text(node)}()"
        case ast.Call(ast.Name("range"), [*ends]) if 0 < len(ends) < 3:
            start, end = ("0", *map(text, ends))[-2:]
            yield "range", 2, f"range(1, {end})"
            yield "range", 3, f"range({start} + 1, {end} + 1)"
            yield "range", 3, f"range({end} - 1, {start} - 1, -1)"
            yield "range", 2.5, f"range({start}, {end}, -1)"
            for name in scope.singles:
                yield "range", 3, f"range({name} + 1, {end})"
                yield "range", 3, f"range({name}, {end})"
        case ast.Call(ast.Name("sorted") | ast.Attribute(_, "sort"), _, keywords):
            if all(each.arg != "reverse" for each in keywords):
                yield "arguments", 2, _with_argument(node, "reverse=True")
            for at in ("0", "1", "-1") if all(each.arg != "key" for each in keywords) else ():
                yield "arguments", 3.5, _with_argument(node, f"key=lambda item: item[{at}]")
        case ast.Call(ast.Name("set"), [items]):
            yield "type", 3.2, f"dict.fromkeys({text(items)})"
        case ast.Call(ast.Name(name), [index]) if name in scope.variables:
            yield "brackets", 2, f"{name}[{text(index)}]"
    match node:
        case ast.Call(ast.Attribute(owner, "sort"), [], keywords):
            yield "call", 2.5, text(ast.Call(ast.Name("sorted"), [owner], keywords))
        case ast.Call(ast.Attribute(owner, "reverse"), []):
            yield "call", 2.5, f"{text(owner)}[::-1]"
        case ast.Call(ast.Attribute(owner, "append"), [item]):
            yield "call", 2.5, f"({text(owner)} + [{text(item)}])"
            yield "call", 3, f"{text(owner)}.insert(0, {text(item)})"
        case ast.Call(ast.Attribute(_, "pop"), []):
            yield "arguments", 2, _with_argument(node, "0")
        case ast.Call(ast.Name(name), _, []) if name in scope.known:
            for each in scope.variables:
                yield "arguments", 3, _with_argument(node, each)


def _with_argument(call: ast.Call, argument: str) -> str:
    return f"{text(call)[:-1]}{', ' if call.args or call.keywords else ''}{argument})"


def _other_callables(node: ast.expr, scope: Scope) -> Iterator[Option]:
    if isinstance(node, ast.Name):
        others = [name for family in _FUNCTIONS if node.id in family for name in family]
        for other in others:
            yield "call", 1.5 if {node.id, other} == {"min", "max"} else 3.5, other
        if node.id in scope.unknown or node.id in scope.known:
            usual = [name for family in _FUNCTIONS for name in family]
            for other in difflib.get_close_matches(node.id, [*sorted(scope.known), *usual], 4, 0.4):
                yield "name", 2, other
    elif isinstance(node, ast.Attribute):
        every = [name for family in _METHODS for name in family]
        others = [name for family in _METHODS if node.attr in family for name in family]
        for other in others or difflib.get_close_matches(node.attr, every):
            is_opposite = {node.attr[-3:], other[-3:]} == {"min", "max"}
            yield "call", 1.5 if is_opposite else 2, f"{text(node.value)}.{other}"


def _other_names(node: ast.expr, scope: Scope) -> Iterator[Option]:
    if isinstance(node, ast.Name):
        is_unknown = node.id not in scope.variables and node.id not in scope.known
        likely = difflib.get_close_matches(node.id, scope.variables) if is_unknown else ()
        for name in scope.variables:
            is_alike = (name in scope.sequences) == (node.id in scope.sequences)
            yield "name", 1 if name in likely else 2 if is_alike or is_unknown else 2.8, name
    if scope.fields and (isinstance(node, ast.Name) or ast.unparse(node) in scope.fields):
        own = ast.unparse(node)
        for name in scope.fields if own != "self" else ():
            yield "name", 1 if name == f"self.{own}" else 2.5, name


def _with_terms(node: ast.expr, role: str, scope: Scope) -> Iterator[Option]:
    """For a formula that lacks something."""
    parent, own = scope.parents[node], text(node)
    is_whole = role == "returned" or isinstance(parent, ast.Assign | ast.AugAssign)
    if isinstance(parent, ast.BinOp) or (is_whole and isinstance(node, ast.BinOp)):
        for form in ("({} ** 2)", "({} ** 0.5)", "({} * 2)", "({} / 2)", "(1 - {})", "abs({})"):
            yield "term", 3.4, form.format(own)
        is_product = isinstance(getattr(node, "op", getattr(parent, "op", 0)), _SCALING)
        for name in scope.singles if is_whole or isinstance(node, ast.Name) else ():
            for sign in "*/+-" if is_whole else "*/" * is_product:
                yield "term", 3.6 if is_whole else 4.2, f"({own} {sign} {name})"


def _wrapped(node: ast.expr, role: str, scope: Scope) -> Iterator[Option]:
    if isinstance(node, ast.Constant | ast.Compare | ast.BoolOp | ast.Lambda):
        if role == "returned" and not isinstance(node, ast.Constant):
            yield "logic", 2, f"(not {text(node)})"
        return
    own, parent = text(node), scope.parents[node]
    is_many = getattr(node, "id", "") in scope.sequences or isinstance(node, ast.List | ast.Tuple)
    if role == "items":
        for form in ("range({})", "range(len({}))", "enumerate({})", "list({})", "{}.items()"):
            yield "items", 2.5, form.format(own)
        for form in ("reversed({})", "{}[1:]", "{}[:-1]", "sorted({})"):
            yield "items", 3.2, form.format(own)
        return
    if not is_many:
        yield "off-by-one", 1.8, f"({own} + 1)"
        yield "off-by-one", 1.8, f"({own} - 1)"
        yield "operator", 4, f"(-{own})"
        for name in scope.sequences:
            yield "index", 3, f"{name}[{own}]"
    is_joined = isinstance(parent, ast.AugAssign | ast.BinOp) or hasattr(parent, "func")
    yield "type", 2 if is_joined else 4, f"[{own}]"
    yield "type", 2.2 if is_joined else 4.5, f"({own},)"
    yield "call", 3.2, f"len({own})"
    for at in ("0", "1", "-1"):
        yield "index", 3 if at != "-1" else 3.5, f"{own}[{at}]"
    if role == "returned" or isinstance(parent, ast.Assign):
        yield "type", 3, f"list({own})"
        for name in ("tuple", "int", "float", "str", "abs", "round", "sorted"):
            yield "call", 4, f"{name}({own})"
        for cut in ("::-1", "1:", ":-1", *(f":{name}" for name in scope.parameters)):
            yield "range", 3.5, f"{own}[{cut}]"
    elif not is_many:
        for name in ("int", "str", "abs"):
            yield "type", 4.5, f"{name}({own})"
    elif isinstance(node, ast.Name):
        for name in scope.singles:
            yield "range", 4.5, f"{own}[:{name}]"
            yield "range", 4.5, f"{own}[{name} + 1:]"
            yield "index", 3.5, f"{own}[{name}]"
        yield "range", 4, f"{own}[1:]"


def _replaced(node: ast.expr, role: str, scope: Scope) -> Iterator[Option]:
    is_whole = role == "returned" or isinstance(scope.parents[node], ast.Assign)
    is_constant = ast.unparse(node) in (*EMPTY, "{}") or isinstance(node, ast.Constant)
    if role != "items":
        for constant in EMPTY if is_whole else ("0", "1", "-1"):
            is_start = role != "returned" and is_whole and constant in EMPTY[:2]
            yield "value", 2.5 if is_constant else 2.9 if is_start else 4, f"({constant})"
    for name in scope.variables if not isinstance(node, ast.Name) else ():
        yield "value", 3.5, name
    for name in scope.sequences:
        if role == "items":
            yield "items", 3.5, f"range(len({name}))"
            continue
        yield "value", 3.5, f"len({name})"
        if is_whole or is_constant:
            yield "value", 4, f"(len({name}) - 1)"
            yield "value", 4, f"{name}[0]"


def _conditions(node: ast.expr, scope: Scope) -> Iterator[Option]:
    own = text(node)
    yield "logic", 2, f"(not {own})"
    if isinstance(scope.parents[node], ast.BoolOp | ast.UnaryOp):
        yield from _other_names(node, scope)
        return
    for name in scope.sequences:
        yield "condition", 3, f"(len({name}) > 0 and {own})"
        yield "condition", 3, f"(len({name}) == 0 or {own})"
        yield "condition", 3.5, f"(len({name}) > 0)"
        yield "condition", 3.5, f"(len({name}) == 0)"
        for item in scope.singles:
            for test in (f"{item} in {name}", f"{item} not in {name}", f"{item} < len({name})"):
                yield "condition", 4.5, f"({test})"
                yield "condition", 5, f"({test} and {own})"
    for name in scope.parameters:
        if name not in (*scope.sequences, "self"):
            for test in (
                f"{name} < 0 or",
                f"{name} == 0 or",
                f"{name} > 0 and",
                f"{name} >= 0 and",
            ):
                yield "condition", 3.4, f"({test} {own})"
    yield "condition", 4, "True"
