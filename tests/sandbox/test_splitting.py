"""Properties of cutting source into statements."""

import ast

from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.inputtransformer2 import TransformerManager

from grader.sandbox.inside.splitting import Broken, split

TRANSFORM = TransformerManager().transform_cell
GOOD = [
    "a = 1",
    "b = [\n1,\n2,\n]",
    "c = 1 + \\\n2",
    'd = """\ndef not_code(:\nx = 1\n"""',
    "e = (7\n% 2)",
    "s = 'a # ( b'  # it's",
    "@decorate\n@again(\n1)\ndef f(x):\n    '''Doc.'''\n\n# aside\n    return x",
    "try:\n    g = 1\nexcept E:\n    pass\nfinally:\n    pass",
    "if a:\n    h = 1\nelif b:\n    pass\nelse:\n    h = 2",
    "class K:\n    def m(self):\n        return {\n    }",
    "elsewhere = dict(\nk=1,\nj=2\n)",
]
BAD = ["def p(x)\n    return x", "q = 1 +", "class R:\n  def m(:)\n    pass", "t = 'open", "u = 1)"]
UNCLOSED = ["v = f(1,\n    2", "def w():\n    return [1, (2", "def y():\n    '''open\n    return 1"]
steady = settings(derandomize=True, deadline=None, max_examples=150)


def survivors(pieces):
    return [ast.dump(n) for n in split("\n".join(pieces), TRANSFORM) if not isinstance(n, Broken)]


def expected(pieces):
    return [ast.dump(ast.parse(piece).body[0]) for piece in pieces if piece in GOOD]


@steady
@given(st.lists(st.sampled_from(GOOD + BAD), max_size=8))
def test_broken_statements_never_take_a_neighbour(pieces):
    assert survivors(pieces) == expected(pieces)


@steady
@given(
    st.lists(st.sampled_from(GOOD), max_size=3),
    st.sampled_from(UNCLOSED),
    st.lists(st.sampled_from(GOOD), max_size=4),
)
def test_nor_does_an_unclosed_bracket_or_quote(before, broken, after):
    pieces = [*before, broken, *after]
    assert survivors(pieces) == expected(pieces)


@steady
@given(
    st.lists(
        st.sampled_from([*"()[]'\"\\\n\n\t #%!?:=@,\0\x0c", "'''", "def f", "x", "%%time", ">>> "])
    )
)
def test_any_text_can_be_split(tokens):
    source = "".join(tokens)
    for node in split(source, TRANSFORM):
        assert (
            1 <= (node.line if isinstance(node, Broken) else node.lineno) <= source.count("\n") + 2
        )


def test_thousands_of_unclosed_brackets_take_no_neighbour():
    assert survivors(["v = f(1,"] * 3_000 + GOOD[:2]) == expected(GOOD[:2])
