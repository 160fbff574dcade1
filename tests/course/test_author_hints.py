"""Slips that authors make with braces and data files, and a leak that is meant."""

import pytest

from grader.course.solution_template import SolutionTemplate
from grader.course.variants.checks import faults
from grader.errors import AuthorError
from tests.authors import original_of, write_question

MENU = """
# %% [markdown]
# Make a DataFrame `menu` of this table.
#
# | dish | cost |
# |---|---|
# | soup | 4.5 |
# | pie | 7.25 |

# %%
import pandas as pd

menu = pd.DataFrame({"dish": ["soup", "pie"], "cost": [4.5, 7.25]})  # SOLUTION
total = menu.cost.sum()  # SOLUTION
"""


def menu_faults(root, allowed, text=MENU):
    parts = "[frame('menu'), number('total')]"
    question = f"from grader import *\nquestion = Question(parts={parts}, allowed_leaks={allowed})"
    write_question(root, "menu", text, question)
    return faults(original_of(root, "menu"), "menu")


def test_a_leak_says_how_to_allow_it_and_only_that_one_is_allowed(course_dir):
    assert 'allowed_leaks=["menu"]' in menu_faults(course_dir, [])[0].message
    assert menu_faults(course_dir, ["menu"]) == []
    telling = MENU.replace("this table.", "this table. So total = 11.75")
    assert [fault.part for fault in menu_faults(course_dir, ["menu"], telling)] == ["total"]
    with pytest.raises(AuthorError, match="'meny', and the parts are menu, total"):
        menu_faults(course_dir, ["meny"])


def rendered(folder, source):
    return SolutionTemplate(folder / "t.j2", source).render({"n": 3}, "original")[0].text


@pytest.mark.parametrize(
    "source",
    ['f"{{{a}}}"', r"# $\frac{{i}}{2}$", 'f"{{{a:>3}}}"', '"{{}}".format()', "# $x^{{2y}}$"],
)
def test_braces_that_are_no_placeholder_get_a_hint_that_works(tmp_path, source):
    with pytest.raises(AuthorError, match=r"\{ \{i\} \}.*\{% raw %\}"):
        rendered(tmp_path, source)
    marked = "{% raw %}" + source + "{% endraw %} {{{ n }}}"
    assert rendered(tmp_path, marked) == source + " {3}"


def test_a_misspelt_parameter_gets_no_hint_on_braces(tmp_path):
    with pytest.raises(AuthorError, match="parameters are: n") as caught:
        rendered(tmp_path, "{{ m }}")
    assert "raw %" not in str(caught.value)


@pytest.mark.parametrize("path", ["data/words.txt", "../data/words.txt"])
def test_a_data_file_opened_in_its_folder_gets_its_bare_name(course_dir, path):
    folder = write_question(
        course_dir, "w", f"# %%\ndouble = len(open({path!r}).read())  # SOLUTION"
    )
    (folder / "data").mkdir()
    (folder / "data/words.txt").write_text("ant bee", encoding="utf-8")
    with pytest.raises(AuthorError, match="in no folder: open 'words.txt'"):
        faults(original_of(course_dir, "w"), "w")
