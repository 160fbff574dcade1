import json
import shutil

import nbformat
import pytest

from grader.course.bank import question_folders
from grader.course.bundled import bundled_dir
from grader.course.folder import Course
from tests.authors import PLAIN_QUESTION, read, replace_in, write_question

TEMPLATE = """\
{% set twice = 2 * n %}
# %% [markdown]
# Double ${{ n }}$, that is $\\frac{{{ twice }}}{2}$.{## a note ##}
# {% for step in range(2) %}
# - step {{ step }}
# {% endfor %}
#
# The end.


# %%
n = {{ n }}
spare = 1

# %%
double = 2 * n  # SOLUTION
"""


@pytest.fixture
def trip(cli, course_dir):
    question = PLAIN_QUESTION.replace('"n": 7', '"n": 37')
    template = write_question(course_dir, "q", TEMPLATE, question) / "solution.py.j2"
    path = course_dir / "build/_edit/t/q/q.ipynb"
    assert cli("edit", "q", cwd=course_dir).exit_code == 0

    def save(*changes, options=(), add=None):
        notebook = nbformat.read(path, as_version=4)
        for old, new in changes:
            (cell,) = [cell for cell in notebook.cells[1:] if old in cell.source]
            cell.source = cell.source.replace(old, new)
        notebook.cells += [add] if add else []
        nbformat.write(notebook, path)
        return cli("edit", "q", "--save", *options, cwd=course_dir)

    return save, template, path


def test_the_notebook_runs_with_one_variants_numbers(trip):
    namespace = {}
    for cell in json.loads(read(trip[2]))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), namespace)
    assert namespace["double"] == 74


def test_edits_around_values_keep_the_placeholders(trip):
    save, template, _ = trip
    assert save(("Double $37$", "Now, twice $37$"), ("2 * n", "n + n")).exit_code == 0
    edited = TEMPLATE.replace("Double $", "Now, twice $").replace("= 2 * n  #", "= n + n  #")
    assert read(template) == edited
    assert save(("The end.", "More\n\ntext.")).exit_code == 0
    assert read(template) == edited.replace("The end.", "More\n#\n# text.")


def test_a_moved_line_and_a_new_cell(trip):
    save, template, _ = trip
    cell = nbformat.v4.new_markdown_cell("Twice {{ n }}.", metadata={"tags": ["worked"]})
    assert save(("n = 37\nspare = 1", "spare = 1"), ("double =", "n = 37\ndouble ="), add=cell)
    assert read(template).endswith(
        "# %%\nspare = 1\n\n# %%\nn = {{ n }}\ndouble = 2 * n  # SOLUTION\n\n"
        '# %% [markdown] tags=["worked"]\n# Twice {{ n }}.\n'
    )


@pytest.mark.parametrize("change", [("n = 37", "n = 378"), ("step 1", "stage 1")])
def test_editing_a_filled_in_value_is_refused_until_forced(trip, change):
    save, template, _ = trip
    result = save(change)
    assert result.exit_code == 1 and "Nothing was saved" in result.stderr
    assert read(template) == TEMPLATE
    assert save(options=["--force"]).exit_code == 0
    assert change[1] in read(template)


def test_a_copied_number_is_pointed_out(trip):
    assert "same number as {{ n }}" in trip[0](("spare = 1", "spare = 37")).stderr


def test_neither_side_overwrites_the_others_edits(cli, course_dir, trip):
    save, template, _ = trip
    replace_in(template, "The end", "Edited by hand")
    assert "has changed since" in save(("spare = 1", "spare = 2")).stderr
    assert "edits that are not in" in cli("edit", "q", cwd=course_dir).stderr
    assert "Edited by hand" in read(template)


def test_a_broken_marker_is_not_saved(trip):
    save, template, _ = trip
    assert "never closed" in save(("spare = 1", "# BEGIN SOLUTION")).stderr
    assert read(template) == TEMPLATE


BANK = bundled_dir("solutions")


@pytest.mark.parametrize(
    "question", [f.relative_to(BANK).as_posix() for f in question_folders(BANK)]
)
def test_every_bundled_question_survives_the_trip(cli, tmp_path, question):
    (tmp_path / "assignments").mkdir()
    shutil.copytree(BANK, Course(tmp_path).solutions)
    assert cli("edit", question, "--variant", 1, cwd=tmp_path).exit_code == 0
    (path,) = tmp_path.glob("build/**/*.ipynb")
    nbformat.write(nbformat.read(path, as_version=4), path)  # as Jupyter saves it
    assert cli("edit", question, "--save", cwd=tmp_path).exit_code == 0
    file = f"{question}/solution.py.j2"
    assert (tmp_path / "solutions" / file).read_bytes() == (BANK / file).read_bytes()
