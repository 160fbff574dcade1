"""Splitting assertions in two: what to ask of the student's code, and what to compare it with."""

import ast
import builtins
import functools
from collections.abc import Iterator
from dataclasses import dataclass, field

MODULES = {"np": "numpy", "numpy": "numpy", "math": "math"}
"""The names that a test may use without importing them."""
BUILT_INS = frozenset({"abs", "all", "float", "list", "range", "round", "set", "tuple"})
"""Taken to be Python's own, and not the student's."""
SEEN = "_seen"
_TRUSTED = ("numpy", "math", "unittest")
_UNSTEADY = ("random", "load", "genfromtxt", "fromfile", "empty")
_COMPARING = {"isclose", "allclose", "array_equal"}
_ASSERTING = {
    "assert_equal", "assert_almost_equal", "assert_allclose", "assert_array_equal",
    "assert_array_almost_equal", "assertEqual", "assertAlmostEqual",
}  # fmt: skip
_ORDERS = (ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_LOGIC = (ast.Compare, ast.BoolOp, ast.Lambda, ast.comprehension, ast.NamedExpr)


class NotAComparison(ValueError):
    """The test does more than compare. The message says what."""


@dataclass(frozen=True)
class Step:
    source: str
    """For the judge. A comparison has the student's value as `SEEN`."""
    asks: str = ""
    """The expression that gives that value."""
    original: str = ""


@dataclass
class Split:
    probe: list[str] = field(default_factory=list)
    """For the student's process: inputs, and the expressions to evaluate."""
    judge: list[Step] = field(default_factory=list)


@functools.lru_cache(maxsize=512)
def split_assertions(code: str) -> Split:
    splitter = _Splitter()
    for statement in ast.parse(code).body:
        splitter.add(statement)
    return splitter.done()


def names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


class _Splitter:
    def __init__(self) -> None:
        self._fixed = dict(MODULES) | {name: name for name in BUILT_INS}
        """The names that do not depend on the student, each with what it stands for."""
        self._values: set[str] = set()
        self._compared: set[str] = set()
        self._probe: list[tuple[ast.AST, set[str] | None]] = []
        self._judge: list[Step] = []

    def add(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case ast.Expr(ast.Call(ast.Name("print"), args)) if all(map(self._is_fixed, args)):
                pass
            case ast.Import(names) if all(n.name.split(".")[0] in _TRUSTED for n in names):
                self._fix(statement, {n.asname or n.name.split(".")[0]: n.name for n in names})
            case ast.ImportFrom(str(module), names) if module.split(".")[0] in _TRUSTED:
                self._fix(statement, {n.asname or n.name: f"{module}.{n.name}" for n in names})
            case ast.Assign([ast.Name(name)], value) if self._is_fixed(value):
                self._fix(statement, {name: ast.unparse(value)})
                self._values.add(name)
            case ast.Assign([ast.Name(name)], value) if not self._has_logic(value):
                self._fixed.pop(name, None)
                self._probe.append((statement, None))
            case ast.Assert(ast.BoolOp(ast.And(), tests)):
                for test in tests:
                    self.add(ast.Assert(test))
            case ast.Assert(test) if self._compares(test):
                self._compare(test, "assert ")
            case ast.Expr(ast.Call() as call) if self._called(call) in _ASSERTING:
                self._compare(call, "")
            case _:
                first = ast.unparse(statement).split("\n")[0][:60]
                raise NotAComparison(f"`{first}` is not a comparison with a fixed value")

    def done(self) -> Split:
        if not any(step.asks for step in self._judge):
            raise NotAComparison("it compares nothing")
        steps: list[str] = []
        wanted: set[str] = set()
        for node, fixes in reversed(self._probe):  # Only the fixed values that are inputs.
            if fixes is None or fixes & wanted:
                steps.insert(0, ast.unparse(node))
                wanted |= names_in(node)
        if both := wanted & self._values & self._compared:
            raise NotAComparison(f"`{min(both)}` is both an input and an expected value")
        return Split(steps, self._judge)

    def _fix(self, statement: ast.stmt, names: dict[str, str]) -> None:
        self._fixed |= names
        self._probe.append((statement, set(names)))
        self._judge.append(Step(ast.unparse(statement)))

    def _is_fixed(self, node: ast.AST) -> bool:
        words = [each.attr for each in ast.walk(node) if isinstance(each, ast.Attribute)]
        words += [word for n in names_in(node) for word in self._fixed.get(n, "").split(".")]
        return names_in(node) <= self._fixed.keys() and not any(
            word.startswith(_UNSTEADY) for word in words
        )

    def _called(self, call: ast.Call) -> str:
        """The last name of a function that does not depend on the student."""
        if not self._is_fixed(call.func):
            return ""
        text = ast.unparse(call.func)
        return self._fixed.get(text, text).rpartition(".")[2]

    def _has_logic(self, node: ast.AST) -> bool:
        return any(
            isinstance(each, _LOGIC)
            or (isinstance(each, ast.Call) and self._called(each) in _COMPARING)
            for each in ast.walk(node)
        )

    def _compares(self, node: ast.expr) -> bool:
        match node:
            case ast.Compare(ops=ops):
                return all(isinstance(op, _ORDERS) for op in ops)
            case ast.Call(ast.Attribute(inner, "all"), []):
                return self._compares(inner)
            case ast.Call(args=[inner]) if self._called(node) == "all":
                return self._compares(inner)
        return isinstance(node, ast.Call) and self._called(node) in _COMPARING

    def _asked(self, node: ast.expr) -> Iterator[ast.expr]:
        """The largest pieces that depend on the student and do no comparing."""
        inner: list[ast.expr] = []
        match node:
            case _ if self._is_fixed(node):
                return
            case ast.Compare(left, _, right) if self._compares(node):
                inner = [left, *right]
            case ast.BinOp(left, ast.Sub() | ast.Div(), right):
                inner = [left, right]
            case ast.Call(ast.Attribute(whole, "all"), []) if self._compares(whole):
                inner = [whole]
            case ast.Call() if self._called(node) in {"abs", "all", *_COMPARING, *_ASSERTING}:
                inner = [*node.args, *(each.value for each in node.keywords)]
        if not inner:
            yield node
        for each in inner:
            yield from self._asked(each)

    def _compare(self, test: ast.expr, prefix: str) -> None:
        original, asked = prefix + ast.unparse(test), list(self._asked(test))
        is_type = any(isinstance(getattr(builtins, ast.unparse(a), None), type) for a in asked)
        if len(asked) != 1 or is_type or self._has_logic(asked[0]):
            raise NotAComparison(f"`{original[:60]}` is not a comparison with a fixed value")
        self._probe.append((ast.Expr(asked[0]), None))
        rest = _Replace(asked[0]).visit(test)
        self._compared |= names_in(rest)
        self._judge.append(Step(prefix + ast.unparse(rest), ast.unparse(asked[0]), original))


@dataclass
class _Replace(ast.NodeTransformer):
    asked: ast.expr

    def visit(self, node: ast.AST) -> ast.AST:
        return ast.Name(SEEN, ast.Load()) if node is self.asked else self.generic_visit(node)
