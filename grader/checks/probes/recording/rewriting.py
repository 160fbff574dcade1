"""A test's source, changed so that each operation asks the recorder to carry it out."""

import ast
import copy
import inspect
import linecache
from types import CodeType
from typing import Any

RECORDER = "_recorder_"
_HELD = "_held_"
_PLAIN_STATEMENTS = (ast.Assert, ast.Raise, ast.Pass, ast.Expr, ast.Return)


def rewritten(code: CodeType) -> CodeType | None:
    """A definition of the function, with no decorators or defaults. None if it has no source."""
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
    source = "".join(inspect.getblock(lines)) if lines else ""
    is_indented = source[:1].isspace()
    try:
        top: Any = ast.parse(f"if 1:\n{source}" if is_indented else source).body[0]
    except (SyntaxError, IndexError):
        return None
    node = top.body[0] if is_indented else top
    if not isinstance(node, ast.FunctionDef) or node.name != code.co_name:
        return None
    ast.increment_lineno(node, code.co_firstlineno - 1 - is_indented)
    node.decorator_list, node.returns, node.args.defaults = [], None, []
    node.args.kw_defaults = [None] * len(node.args.kwonlyargs)
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    tree = ast.fix_missing_locations(ast.Module([_Rewriter().visit(node)], []))
    return compile(tree, code.co_filename, "exec", dont_inherit=True)


def _ask(node: Any, what: str, *arguments: Any) -> Any:
    method = ast.Attribute(ast.Name(RECORDER, ast.Load()), what, ast.Load())
    given = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in arguments]
    return ast.copy_location(ast.Call(method, given, []), node)


def _later(value: ast.expr, *names: str) -> ast.Lambda:
    return ast.Lambda(ast.arguments([], [ast.arg(n) for n in names], None, [], [], None, []), value)


def _list(items: list[Any]) -> ast.List:
    return ast.List(items, ast.Load())


def _name(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _set(node: Any, name: str, value: Any) -> ast.Assign:
    return ast.copy_location(ast.Assign([ast.Name(name, ast.Store())], value), node)


def _statement(node: Any, what: str, *arguments: Any) -> ast.Expr:
    return ast.copy_location(ast.Expr(_ask(node, what, *arguments)), node)


def _within(node: Any, context: Any, body: list[Any]) -> ast.With:
    return ast.copy_location(ast.With([ast.withitem(context, None)], body or [ast.Pass()]), node)


def _parts(node: Any) -> list[list[ast.stmt]]:
    handlers = [each.body for each in getattr(node, "handlers", ())]
    return [getattr(node, "body", []), *handlers, getattr(node, "orelse", [])]


def _names_set(node: Any) -> set[str] | None:
    """What a statement sets. None where it cannot be recorded without knowing if it will run."""
    match node:
        case ast.Assign([ast.Name(name)]) | ast.AugAssign(ast.Name(name)):
            return {name}
        case ast.If() | ast.For(orelse=[]) | ast.With() | ast.Try(handlers=[_], finalbody=[]):
            inner: list[Any] = [_names_set(each) for part in _parts(node) for each in part]
            return None if None in inner else set().union(*inner)
    return set() if isinstance(node, _PLAIN_STATEMENTS) else None


class _Rewriter(ast.NodeTransformer):
    def __init__(self, variables: set[str] | None = None) -> None:
        self._variables = variables
        """Inside a block that may not run, the names whose values the judge keeps."""

    def visit(self, node: Any) -> Any:
        match node:
            case ast.pattern():
                return node
            case ast.Try():
                return self._try(node)
            case ast.If() | ast.For() if _names_set(node) is not None:
                return self._branch(node)
            case ast.Raise():
                return _statement(node, "claim", False)
            case ast.Call(ast.Name("print"), args):
                shown = (x for each in args for x in getattr(each, "values", [each]))
                values = (x.value if isinstance(x, ast.FormattedValue) else x for x in shown)
                return ast.copy_location(_list([self.visit(each) for each in values]), node)
            case ast.Assert():
                node.msg = None
        return self._changed_statement(self._changed_expression(self.generic_visit(node)))

    def _changed_statement(self, node: Any) -> Any:
        is_unsure = self._variables is not None
        match node:
            case ast.Assert(test):
                return _within(node, _ask(node, "claiming"), [_statement(node, "claim", test)])
            case ast.Return(value) if is_unsure:
                return _statement(node, "stop", value)
            case ast.Assign([ast.Name(name)], value) if is_unsure:
                return _statement(node, "assign", _name(name), value)
            case ast.AugAssign(ast.Name(name), op, value) if is_unsure:
                result = _ask(node, "operate", type(op).__name__, _name(name), value)
                return _statement(node, "assign", _name(name), result)
            case ast.Assign([ast.Tuple(targets) | ast.List(targets)], value):
                if not any(isinstance(each, ast.Starred) for each in targets):
                    node.value = _ask(node, "unpack", value, len(targets))
        return node

    def _changed_expression(self, node: Any) -> Any:
        match node:
            case ast.Compare(left, ops, rest):
                names = _list([ast.Constant(type(op).__name__) for op in ops])
                return _ask(node, "compare", names, left, *rest)
            case ast.BinOp(left, op, right):
                return _ask(node, "operate", type(op).__name__, left, right)
            case ast.UnaryOp(op, operand):
                return _ask(node, "operate", type(op).__name__, operand)
            case ast.BoolOp(op, values):
                return _ask(node, "join", type(op).__name__, *map(_later, values))
            case ast.Subscript(value, index, ast.Load()):
                return _ask(node, "operate", "Item", value, index)
            case ast.Slice(lower, upper, step):
                return _ask(node, "operate", "slice", lower, upper, step)
            case ast.Attribute(value, name, ast.Load()):
                return _ask(node, "attribute", value, name)
            case ast.Call(function, args, keywords):
                call = _ask(node, "call", function, *args)
                call.keywords = keywords
                return call
            case ast.ListComp(_, [loop]) | ast.GeneratorExp(_, [loop]) | ast.SetComp(_, [loop]):
                return self._comprehension(node, loop)
        return node

    def _comprehension(self, node: Any, loop: ast.comprehension) -> Any:
        if not (names := _targets(loop.target)):
            return node
        items, loop.iter = loop.iter, _name(_HELD)
        kept = _ask(node, "join", "And", *map(_later, loop.ifs or [ast.Constant(True)]))
        kind = {ast.ListComp: "list", ast.SetComp: "set"}.get(type(node), "iter")
        work = _later(kept, *names), _later(node.elt, *names)
        unknown = _ask(node, "collect", kind, loop.iter, _width(loop.target), *work)
        either = ast.IfExp(_ask(node, "is_known", loop.iter), node, copy.deepcopy(unknown))
        return ast.copy_location(ast.Call(_later(either, _HELD), [items], []), node)

    def _branch(self, node: Any) -> Any:
        """As it was written where its subject is known, and otherwise as blocks of steps."""
        field, held = "test" if isinstance(node, ast.If) else "iter", _name(_HELD)
        subject = self.visit(getattr(node, field))
        setattr(node, field, held)
        opening, blocks = self._blocks(copy.deepcopy(node))
        if isinstance(node, ast.If):
            recorded = _within(node, _ask(node, "branching", held), blocks)
        elif names := _targets(node.target):
            recorded = _within(node, _ask(node, "looping", held, _width(node.target)), blocks[:1])
            stored: list[Any] = [ast.Name(name, ast.Store()) for name in names]
            recorded.items[0].optional_vars = ast.Tuple(stored, ast.Store())
        else:
            opening, recorded = [], _within(node, held, [])  # A pending value refuses this.
        known: Any = self.generic_visit(node)
        choice = ast.If(_ask(node, "is_known", held), [known], [*opening, recorded])
        return [_set(node, _HELD, subject), ast.copy_location(choice, node)]

    def _try(self, node: ast.Try) -> Any:
        if _names_set(node) is None:
            self.generic_visit(node)
            node.body = [_within(node, _ask(node, "unrecorded"), node.body)]
            return node
        (handler,) = node.handlers
        opening, blocks = self._blocks(node)
        if handler.name:
            blocks[1].body.insert(0, _set(handler, handler.name, _ask(handler, "error")))
        return [*opening, _within(node, _ask(node, "trying", handler.type), blocks)]

    def _blocks(self, node: Any) -> tuple[list[Any], list[ast.With]]:
        """Statements that hand the judge the names that `node` sets, and a block for each part."""
        names = _names_set(node) or set()
        new = sorted(names - (self._variables or set()))
        opening = [_set(node, name, _ask(node, "variable", _later(_name(name)))) for name in new]
        inner = _Rewriter(names | (self._variables or set()))
        modules: list[Any] = [inner.generic_visit(ast.Module(part, [])) for part in _parts(node)]
        return opening, [_within(node, _ask(node, "block"), each.body) for each in modules]


def _targets(target: Any) -> list[str]:
    names = [getattr(each, "id", "") for each in getattr(target, "elts", [target])]
    return names if all(names) and len(set(names)) == len(names) else []


def _width(target: Any) -> int:
    """How many names each item is unpacked into, or 0."""
    return len(getattr(target, "elts", ()))
