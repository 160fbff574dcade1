import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course.solution_comments import split_cell
from grader.errors import AuthorError


@pytest.mark.parametrize(
    ("source", "stub"),
    [
        ("x = 41 + 1  # SOLUTION", "x = ..."),
        ("x: int = 42  #SOLUTION", "x: int = ..."),
        ("a, b = 4, 2  # SOLUTION", "a, b = ..., ..."),
        ("x = (\n    40\n    + 2\n)  # SOLUTION", "x = ..."),
        ("x = (  # SOLUTION\n    42\n)", "x = ..."),
        ("x = 4; y = 2  # SOLUTION", "x = ...; y = ..."),
        ("def f():\n    return 42  # SOLUTION", "def f():\n    return ..."),
        ("def f(): return 42  # SOLUTION", "def f(): return ..."),
        ("x = 1\nx += 42  # SOLUTION", "x = 1\n..."),
        ("x = 1\ny = 42  # SOLUTION NO PROMPT", "x = 1"),
        ("def f():\n    # BEGIN SOLUTION\n    return 42\n    # END SOLUTION", "def f():\n    ..."),
        ("# BEGIN SOLUTION NO PROMPT\nx = 42\n# END SOLUTION\ny = 1", "y = 1"),
        (
            '# BEGIN SOLUTION NO PROMPT\nx = 42\n# END SOLUTION\n""" # BEGIN PROMPT\n'
            'x = ...  # hint\n""" # END PROMPT',
            "x = ...  # hint",
        ),
    ],
)
def test_the_stub_hides_what_is_marked(source, stub):
    split = split_cell(source)
    assert split.stub == stub
    assert "SOLUTION" not in split.solved
    compile(split.solved, "solved", "exec")


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        ("a = 1\n# BEGIN SOLUTION\nx = 1", 2, "never closed"),
        ("# BEGIN SOLUTION\nx = 1\n# BEGIN SOLUTION\ny = 2\n# END SOLUTION", 1, "never closed"),
        ("x = 1\n# END SOLUTION", 2, "no `BEGIN SOLUTION`"),
        ("x = 42  # SOLUTON", 1, "looks like a solution comment"),
        ("# SOLUTION\nx = 42", 1, "looks like a solution comment"),
        ("x = 42  # SOLUTION: by the formula", 1, "looks like a solution comment"),
        ("if True:  # SOLUTION\n    x = 42", 1, "simple statement"),
        ("# BEGIN SOLUTION\nx = 1\ny = = 2\n# END SOLUTION", 3, "SyntaxError"),
    ],
)
def test_a_slip_in_a_marker_is_refused_at_its_line(source, line, words):
    with pytest.raises(AuthorError, match=words) as caught:
        split_cell(source)
    assert caught.value.line == line


PIECES = [
    "shown = 1",
    "a = 'SECRET'  # SOLUTION",
    "b = [\n    'SECRET',\n]  # SOLUTION",
    "# BEGIN SOLUTION\nc = 'SECRET'\n# END SOLUTION",
    "def f():\n    'doc'\n    # BEGIN SOLUTION\n    return 'SECRET'\n    # END SOLUTION",
    "print('SECRET')  # SOLUTION NO PROMPT",
    "",
]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6))
def test_no_mix_of_markers_leaks_or_loses_a_line(pieces):
    source = "\n".join(pieces)
    split = split_cell(source)
    assert "SECRET" not in split.stub
    assert split.solved.count("SECRET") == source.count("SECRET")
    assert split.stub.count("shown") == source.count("shown")
    compile(split.stub, "stub", "exec")
