"""Formulas: parsed by allow-list and evaluated here, never by `eval` or `sympify`.

All arithmetic is in floats or in decimals of bounded size, so `9**9**9` overflows at once.
"""

import ast
import decimal
import keyword
import math
import operator
import re
import unicodedata
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce
from typing import Any

import numpy as np

MAX_LENGTH = 500
MAX_DEPTH = 60


def _via_float(function: Callable[[float], float]) -> Callable[[Decimal], Decimal]:
    return lambda x: Decimal(function(float(x)))


# Each entry: the function on arrays of floats, and on one decimal.
_FUNCTIONS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "exp": (np.exp, Decimal.exp),
    "log": (np.log, Decimal.ln),
    "log2": (np.log2, lambda x: x.ln() / Decimal(2).ln()),
    "log10": (np.log10, Decimal.log10),
    "sqrt": (np.sqrt, Decimal.sqrt),
    "abs": (np.abs, abs),
    "sin": (np.sin, _via_float(math.sin)),
    "cos": (np.cos, _via_float(math.cos)),
    "tan": (np.tan, _via_float(math.tan)),
    "floor": (np.floor, lambda x: x.to_integral_value(decimal.ROUND_FLOOR)),
    "ceil": (np.ceil, lambda x: x.to_integral_value(decimal.ROUND_CEILING)),
    "min": (lambda *xs: reduce(np.minimum, xs), min),
    "max": (lambda *xs: reduce(np.maximum, xs), max),
}
_CONSTANTS = {
    "e": Decimal("2.71828182845904523536028747135266249775724709369995957496697"),
    "pi": Decimal("3.14159265358979323846264338327950288419716939937510582097494"),
    "inf": Decimal("Infinity"),
}
_SYNONYMS = {
    "ln": "log",
    "ceiling": "ceil",
    "oo": "inf",
    "infinity": "inf",
    "eps": "epsilon",
    "varepsilon": "epsilon",
    "lamda": "lambda",
}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_SIGNS = str.maketrans(
    {"^": "**", "×": "*", "·": "*", "⋅": "*", "÷": "/", "−": "-", "–": "-", "∞": "inf"}
    | {"²": "**2", "³": "**3", "\n": " "}
)
_NAME = re.compile(r"(?<![\w.])(?:(?:np|numpy|math|sp|sympy)\.)?([^\W\d]\w*)")
_GREEK = re.compile(r"GREEK (CAPITAL|SMALL) LETTER (\w+)")
_PRECISE = decimal.Context(prec=60, Emax=9999, Emin=-9999)


class BadFormula(ValueError):
    """Text that is not a formula. The message is written for the student."""


@dataclass(frozen=True)
class Expression:
    tree: ast.expr
    symbols: Collection[str]

    def __str__(self) -> str:
        return ast.unparse(self.tree)

    def at(self, points: Mapping[str, Any]) -> Any:
        """The value at floats or arrays of floats; NaN where it has none."""
        with np.errstate(all="ignore"):
            return self._evaluate(self.tree, points, precise=False)

    def precisely_at(self, point: Mapping[str, float]) -> float:
        """The value worked to 60 digits, which settles what rounding error leaves in doubt."""
        try:
            with decimal.localcontext(_PRECISE):
                values = {name: Decimal(value) for name, value in point.items()}
                return float(self._evaluate(self.tree, values, precise=True))
        except (ArithmeticError, ValueError):
            return math.nan

    def _evaluate(self, node: Any, values: Mapping[str, Any], precise: bool) -> Any:
        if isinstance(node, ast.Name) and _unescaped(node.id) in self.symbols:
            return values[_unescaped(node.id)]
        if isinstance(node, ast.Name | ast.Constant):
            exact = _CONSTANTS[node.id] if isinstance(node, ast.Name) else Decimal(repr(node.value))
            return exact if precise else np.float64(float(exact))
        if isinstance(node, ast.Call):
            function = _FUNCTIONS[getattr(node.func, "id", "")][precise]
        else:
            function = _OPERATORS[type(node.op)]
        return function(*(self._evaluate(each, values, precise) for each in _operands(node)))


def parse(text: str, symbols: Collection[str] = ()) -> Expression:
    """Read `text` as a formula in `symbols`. Raises `BadFormula`."""
    if len(text) > MAX_LENGTH:
        raise BadFormula(f"it is longer than {MAX_LENGTH} characters")
    text = unicodedata.normalize("NFKC", text.translate(_SIGNS)).strip().strip("$")
    text = re.sub(r"^[\w\s]+=(?!=)", "", text)  # "scale = h / epsilon"
    text = re.sub(r"\|([^|]+)\|", r"abs(\1)", text)
    if "\\" in text:
        raise BadFormula("write it as Python would, such as a / (b * c), and not in LaTeX")
    unclear = "it does not parse; check the brackets, and write * for every multiplication"
    # Python's parser would take these for a comment or a string, or warn about them.
    if re.search(r"""[#"']|(?<![\w.])[\d.]+(?![eE][-+]?\d)[^\W\d]""", text):
        raise BadFormula(unclear)
    try:
        named = _NAME.sub(lambda found: _known(found[1], symbols), text)
        tree = ast.parse(named.strip(), mode="eval").body
    except BadFormula:
        raise
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise BadFormula(unclear) from None
    _allow(tree, symbols, 0)
    return Expression(tree, symbols)


def spellings(symbols: Collection[str]) -> list[str]:
    """The lower-case Latin names that `parse` may accept, for a self-check to test against."""
    known = {*_FUNCTIONS, *_CONSTANTS, *(symbol.lower() for symbol in symbols)}
    synonyms = {other for other, name in _SYNONYMS.items() if name in known}
    return sorted(known | synonyms | {"np", "numpy", "math"})


def _known(name: str, symbols: Collection[str]) -> str:
    greek = len(name) == 1 and _GREEK.fullmatch(unicodedata.name(name, ""))
    if greek and name not in symbols:
        name = greek[2].title() if greek[1] == "CAPITAL" else greek[2].lower()
    if name not in symbols:
        folded = _SYNONYMS.get(name.lower(), name.lower())
        alike = [symbol for symbol in symbols if symbol.lower() in (folded, name.lower())]
        if folded in _FUNCTIONS or (folded in _CONSTANTS and not alike):
            return folded
        if len(alike) != 1 and _unescaped(name) not in symbols:
            allowed = f"use only {', '.join(symbols)}" if symbols else "use only numbers"
            raise BadFormula(f"it names {name[:30]}; {allowed}")
        name = alike[0] if alike else name
    return f"{name}_" if keyword.iskeyword(name) else name


def _unescaped(name: str) -> str:
    return name[:-1] if name.endswith("_") and keyword.iskeyword(name[:-1]) else name


def _operands(node: Any) -> list[ast.expr]:
    if isinstance(node, ast.Call):
        return node.args
    return [node.left, node.right] if isinstance(node, ast.BinOp) else [node.operand]


def _allow(node: ast.expr, symbols: Collection[str], depth: int) -> None:
    if depth > MAX_DEPTH:
        raise BadFormula(f"it is nested more than {MAX_DEPTH} deep")
    match node:
        case ast.Constant(value) if type(value) in (int, float):
            return
        case ast.Name(name) if _unescaped(name) in symbols or name in _CONSTANTS:
            return
        case ast.BinOp(op=op) | ast.UnaryOp(op=op) if type(op) in _OPERATORS:
            pass
        case ast.Call(ast.Name(name), args, []) if name in _FUNCTIONS:
            several = name in ("min", "max")
            if len(args) < 2 if several else len(args) != 1:
                raise BadFormula(f"{name} takes {'two or more values' if several else 'one value'}")
        case ast.Call():
            raise BadFormula("write * for every multiplication, as in a * (b + c)")
        case _:
            raise BadFormula("use only + - * / **, round brackets and functions such as exp(x)")
    for operand in _operands(node):
        _allow(operand, symbols, depth + 1)
