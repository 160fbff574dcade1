"""Finding all that an author's function needs, and nothing else, to send it to a sandbox."""

import ast
import copyreg
import dis
import inspect
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import reduce
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from grader.checks.probes.definitions import definition_of
from grader.checks.probes.objects import is_library, items_of
from grader.checks.probes.shipped import Shipped, compile_hidden
from grader.checks.probes.values import encode
from grader.errors import AuthorError

_CONTAINERS = (list, tuple, set, frozenset, dict)
_SCALARS = (type(None), bool, int, float, complex, str, bytes)
_DATA_LIBRARIES = ("numpy", "pandas", "datetime", "decimal", "fractions")


def holds_function(value: Any) -> bool:
    if _is_container(value):
        return any(map(holds_function, items_of(value)))
    return callable(value) and type(value).__module__.partition(".")[0] != "sympy"


def ship(value: Any) -> Shipped:
    return Packer().ship(value)


class Packer:
    def __init__(self) -> None:
        self.trees: list[ast.AST] = []
        """All the code that goes."""
        self._entries: list[list[Any]] = []
        self._places: dict[int, tuple[int, Any]] = {}
        self._holders: list[tuple[Mapping[str, Any], dict[str, int]]] = []

    def ship(self, value: Any) -> Shipped:
        self._add(value)
        while self._add_mentioned():
            pass
        return Shipped(self._entries, _text(value))

    def _add_mentioned(self) -> bool:
        """Of parameters and of the author's modules, only the names in the code are sent."""
        nodes = [node for tree in self.trees for node in ast.walk(tree)]
        owners = {node.arg for node in nodes if isinstance(node, ast.arg)} - {"work", "self"}
        for entry in self._entries:
            needs = entry[3] if entry[0] == "code" else entry[1] if entry[0] == "names" else {}
            owners |= {name for name, at in needs.items() if self._entries[at][0] == "names"}
        words = {word for owner, word in map(_look_up_in, nodes) if owner in owners}
        new = [
            (names, needs, name)
            for names, needs in self._holders
            for name in sorted(names.keys() & words - needs.keys())
            if not name.startswith("__")
        ]
        for names, needs, name in new:
            needs[name] = self._add(names[name])
        return bool(new)

    def _add(self, value: Any) -> int:
        if id(value) not in self._places:
            at = len(self._entries)
            self._places[id(value)] = at, value  # Kept alive, so that its id stays its own.
            self._entries.append([])
            self._entries[at] = self._entry(value)
        return self._places[id(value)][0]

    def _entry(self, value: Any) -> list[Any]:
        if _is_data(value):
            return ["value", encode(value)]
        if _is_container(value):
            return ["container", type(value).__name__, [self._add(x) for x in items_of(value)]]
        if isinstance(value, ModuleType) and _may_import(value.__name__):
            return ["library", value.__name__, ""]
        if (names := _names_held(value)) is not None:
            self._holders.append((names, {}))
            return ["names", self._holders[-1][1]]
        if place := _place_in_library(value):
            return ["library", *place]
        inner = inspect.unwrap(value) if hasattr(value, "__wrapped__") else value
        if isinstance(inner, FunctionType | type):
            return self._code(inner, is_decorated=inner is not value)
        return ["made", self._add(_recipe(value))]

    def _code(self, thing: Any, is_decorated: bool) -> list[Any]:
        tree, name = definition_of(thing, is_decorated)
        self.trees.append(tree)
        source, visible = ast.unparse(tree), _visible_from(thing)
        read = set(_globals_read(compile_hidden(source)))
        # Its own name is bound by its definition.
        needs = {each: self._add(visible[each]) for each in sorted(read & visible.keys() - {name})}
        if isinstance(thing, type):
            return ["code", source, name, needs, None]
        return ["code", source, name, needs, self._add((thing.__defaults__, thing.__kwdefaults__))]


def _look_up_in(node: ast.AST) -> tuple[str, str]:
    """`v.size` and `v["size"]` both give ("v", "size")."""
    match node:
        case ast.Attribute(owner, word) | ast.Subscript(owner, ast.Constant(str() as word)):
            return getattr(owner, "id", None) or getattr(owner, "attr", ""), word
    return "", ""


def _is_container(value: Any) -> bool:
    return type(value) in _CONTAINERS


def _is_data(value: Any) -> bool:
    if _is_container(value):
        return all(map(_is_data, items_of(value)))
    if type(value).__module__.partition(".")[0] in _DATA_LIBRARIES:
        data = encode(value)
        return not (isinstance(data, dict) and "opaque" in data)
    return type(value) in _SCALARS


def _may_import(module: str) -> bool:
    return is_library(module) and module.partition(".")[0] != "grader"


def _names_held(value: Any) -> Mapping[str, Any] | None:
    if isinstance(value, ModuleType) and not is_library(value.__name__):
        return vars(value)
    shown = getattr(type(value), "_public_parameters", None)
    return shown(value) if shown else None


def _place_in_library(value: Any) -> tuple[str, str] | None:
    module = getattr(value, "__module__", None)
    path = getattr(value, "__qualname__", None) or getattr(value, "__name__", None)
    if isinstance(module, str) and isinstance(path, str) and _may_import(module):
        with suppress(AttributeError, KeyError):
            if reduce(getattr, path.split("."), sys.modules[module]) is value:
                return module, path
    return None


def _recipe(value: Any) -> tuple[Any, ...]:
    """How to make it again, as for `operator.itemgetter(1)` or an object of the author's class."""
    try:
        special: Any = copyreg.dispatch_table.get(type(value))
        recipe = special(value) if special else value.__reduce_ex__(2)
        if isinstance(recipe, str):
            raise TypeError(recipe)
        make, args, state, items, pairs = (*recipe, None, None, None)[:5]
        return make, args, state, list(items or ()), list(pairs or ())
    except (TypeError, AttributeError) as error:
        raise AuthorError(
            f"Hidden code uses a {type(value).__name__}, which cannot be sent to a student's "
            "sandbox. Make it inside the function that uses it."
        ) from error


def _visible_from(thing: Any) -> dict[str, Any]:
    members = vars(thing).values() if isinstance(thing, type) else [thing]
    visible = dict(getattr(thing, "__globals__", None) or vars(sys.modules[thing.__module__]))
    for each in members:
        if isinstance(each, FunctionType) and each.__module__ == thing.__module__:
            cells = zip(each.__code__.co_freevars, each.__closure__ or (), strict=True)
            visible |= {name: c.cell_contents for name, c in cells if _is_filled(c)}
    return visible


def _is_filled(cell: CellType) -> bool:
    return cell != CellType()


def _globals_read(code: CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and not step.argval.startswith("__"):
            yield step.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_read(constant)


def _text(value: Any) -> str:
    if type(value) in (list, tuple):
        return f"[{', '.join(map(_text, value))}]"
    if type(value) is dict:
        return f"{{{', '.join(f'{_text(k)}: {_text(x)}' for k, x in value.items())}}}"
    if isinstance(value, FunctionType) and value.__name__ == "<lambda>":
        return _lambda_text(value)
    if _is_data(value):
        return repr(value)
    return str(getattr(value, "__name__", f"<{type(value).__name__}>"))


def _lambda_text(function: FunctionType) -> str:
    """With the numbers that it closes over written in, so that a student can try it."""
    tree, _ = definition_of(function, False)
    visible = _visible_from(function)
    read = set(_globals_read(compile_hidden(ast.unparse(tree))))
    arguments = tree.value.args.args
    defaults = function.__defaults__ or ()
    fixed = dict(zip((each.arg for each in arguments[::-1]), defaults[::-1], strict=False))
    del arguments[len(arguments) - len(fixed) :]
    known = {name: visible[name] for name in read & visible.keys()} | fixed

    class Filled(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> Any:
            value: Any = node
            match node:
                case ast.Name(name) if name in known:
                    value = known[name]
                case ast.Attribute(ast.Name(name), attribute) if name in known:
                    value = (_names_held(known[name]) or {}).get(attribute, node)
            return ast.Constant(value) if type(value) in _SCALARS else self.generic_visit(node)

    return ast.unparse(Filled().visit(tree.value))
