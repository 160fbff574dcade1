import ast
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.formats.archives import REFUSED_NOTE
from grader.gradebook.findings import Finding
from grader.grading.submissions.decoding import decode
from grader.grading.submissions.plan import plan_run
from grader.grading.submissions.statements import describe, split
from grader.grading.submissions.work import read_work
from tests.grading.submissions.drafts import FORMS, Draft, zipped

FENCE = "fence-answer-1"
seeded = settings(derandomize=True, deadline=None, max_examples=100)


def read(worksheet, **files):
    named = {name.replace("_", "."): text for name, text in files.items()}
    return read_work({name: text.encode() for name, text in named.items()}, worksheet)


def steps(draft, form):
    work = read_work(draft.files(form), draft.worksheet)
    plan = plan_run(work.reading, work.handout)
    lines = (f"<{s}>" if isinstance(s, str) else s.source for s in plan.steps)
    return [line for line in "\n".join(lines).split("\n") if line.strip()]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("lost", [(), ("heading",), ("heading", "check", "given-1", "setup")])
def test_every_form_gives_the_same_run(worksheet, form, lost):
    assert steps(Draft(worksheet).delete(*lost), form) == [
        "width, height = 30, 70",
        "area = width * height",
        "perimeter = 2 * (width + height)",
        "<area>",
        "<perimeter>",
        "price = 12",
        "cost = perimeter * price",
        "<cost>",
        "def spread(values):",
        "    return max(values) - min(values)",
        "def total_size(values):",
        "    return sum(abs(value) for value in values)",
        "<spread>",
        "<total_size>",
    ]


def test_an_answer_built_up_in_bare_code_is_read_when_it_is_whole(worksheet):
    built = "cost = 0\nfor _ in range(price):\n    cost += perimeter"
    run = steps(Draft(worksheet).put(FENCE, built).keep("answer"), "unmarked")
    assert run[run.index("<cost>") - 1] == "    cost += perimeter"


def test_a_labs_function_runs_only_if_the_work_uses_it(worksheet):
    assert "def plot_spread(count):" in steps(Draft(worksheet).last("plot_spread(3)"), "notebook")


def test_the_newer_of_a_notebook_and_its_export_counts(worksheet):
    done, half = Draft(worksheet), Draft(worksheet).stub(FENCE)
    for notebook, script, chosen in [(done, half, "a.ipynb"), (half, done, "a.py")]:
        work = read(worksheet, a_ipynb=notebook.notebook(), a_py=script.jupyter_export())
        assert (work.file, work.problems) == (chosen, ())
    work = read(worksheet, a_ipynb=done.notebook(), a_py=half.put(FENCE, "cost = 2").percent())
    assert "different candidates" in work.problems[0].what


def test_copies_that_differ_only_in_writing_are_two_candidates(worksheet):
    other = Draft(worksheet).swap("fence-written-1", "A square", "A circle")
    work = read(worksheet, a_ipynb=Draft(worksheet).notebook(), b_ipynb=other.notebook())
    assert "different candidates" in work.problems[0].what


def test_other_work_beside_the_worksheet_is_no_rival(worksheet):
    last_week = Draft(worksheet).put(FENCE, "cost = 2").percent().replace("=tiny", "=week1")
    work = read(
        worksheet, z_py=Draft(worksheet).percent(), old_py=last_week, tools_py="import os\nx = 1"
    )
    assert (work.file, work.problems, sorted(work.support)) == ("z.py", (), ["old.py", "tools.py"])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("real.ipynb", b'{"cells": [{"cell_ty', "cut short"),
        ("real.docx", zipped({"word/document.xml": ""}), "may be in real.docx"),
        ("real.zip", b"PK\3\4 and no more", "cannot be opened"),
        (REFUSED_NOTE, b"real.ipynb is over the limit", "Not taken in: real.ipynb"),
    ],
)
def test_a_stub_beside_unreadable_work_is_not_a_silent_zero(worksheet, name, content, cause):
    work = read_work({**Draft(worksheet, solved=False).files("notebook"), name: content}, worksheet)
    assert cause in work.problems[0].what


@pytest.mark.parametrize("form", FORMS)
def test_a_file_cut_anywhere_before_its_last_answer_ends_needs_review(worksheet, form):
    ((name, content),) = Draft(worksheet).files(form).items()
    end = content.index(b"for value in values)")
    every_byte_from = content.index(b"Question 1") if name.endswith(".py") else end - 300
    for length in (*range(0, every_byte_from, 211), *range(every_byte_from, end)):
        assert read_work({name: content[:length]}, worksheet).problems, length


def test_the_stamp_outlives_the_set_up_cell(worksheet):
    draft = Draft(worksheet).delete("setup")
    draft.json["metadata"]["grader"]["owner"] = "bob"
    assert read_work(draft.files("notebook"), worksheet).flags == (
        Finding("borrowed", owners=["bob"]),
    )
    assert read_work(draft.files("notebook"), worksheet, ["bob"]).problems == ()


@pytest.mark.parametrize(
    "content",
    [
        "x = 'é€'\n".encode("cp1252"),
        "x = 'é€'\r".encode("utf-16-le"),
        "x = 'é€'\r\n".encode("utf-32"),
    ],
)
def test_encodings(content):
    assert decode(content) == "x = 'é€'\n"


def test_a_stray_byte_leaves_the_code_readable():
    code = "def mean(values):\n    return sum(values) / len(values)\n"
    for stray in (b"\x80", b"\x81", b"\x81 "):
        assert decode(b"x = '\xc3\xa9" + stray + b"'\n" + code.encode()).endswith(f"'\n{code}")


@pytest.mark.parametrize(
    "start", ["# coding: cp1252", "# coding: nonsense", "f(encoding='cp1252')"]
)
def test_utf8_is_read_as_utf8_whatever_it_mentions(start):
    assert decode(f"{start}\nx = 'é'".encode()).endswith("'é'")


def test_a_declared_encoding_is_honoured():
    assert decode("# coding: cp1251\nx = 'да'".encode("cp1251")).endswith("'да'")


VALID = [
    "x = f(\na = 1,\n)",
    's = """\ndef not_code():\n# nor this"""',
    "@first\n@second(\n  1)\ndef f():\n# a comment\n\n    pass",
    "if a:\n    pass\nelse:\n    b = ')'",
    "try:\n    pass\nexcept E:\n    pass\nfinally:\n    pass",
    "y = 1 + \\\n2",
    "z = '#' + \"it's\"  # don't (",
    "t = ('''\n#''', 1)",
    "a = 1; b = 2",
]


@seeded
@given(st.lists(st.tuples(st.sampled_from(VALID), st.sampled_from(["\n", "\n\n", "\n# '(\n"]))))
def test_valid_code_splits_where_python_splits_it(pieces):
    source = "".join(code + gap for code, gap in pieces)
    found = list(split(source))
    assert [text for _, text in found] == [code for code, _ in pieces]
    starts = {
        min(n.lineno for n in ast.walk(top) if hasattr(n, "lineno"))
        for top in ast.parse(source).body
    }
    assert {line + 1 for line, _ in found} == starts


def test_names_in_functions_and_comprehensions_are_their_own():
    statement = describe("def f(a):\n    b = [c for c in a if d]\n    return b + e")
    assert (statement.binds, statement.reads) == ({"f"}, {"d", "e"})


JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["code", "area = 1", "\ud800", "fence-written-1"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["grader", "id", "data", "image/png"]), inner, max_size=2)
    ),
    max_leaves=4,
)
KEYS = st.sampled_from(["cell_type", "source", "id", "metadata", "outputs", "attachments"])
PIECES = st.sampled_from(
    ["\n", "\n", "# %%", " [markdown]", "area", " = ", "...", '"""', "(", "# ", "%%time", "\\", "@"]
    + ["## Question 2: Its fence", "**Your answer (`why`):**", 'self_check("fence")', "    ", "\f"]
)


def planned(files, worksheet):
    work = read_work(files, worksheet)
    if work.reading is None:
        assert work.problems
        return
    plan = plan_run(work.reading, work.handout)
    assert sorted(s for s in plan.steps if isinstance(s, str)) == sorted(work.handout.coded)
    work.whole_file()
    work.cells("fence")


@seeded
@given(cells=st.lists(st.dictionaries(KEYS, JSON) | JSON, max_size=4))
def test_any_notebook_is_planned_or_has_a_cause(worksheet, cells):
    planned(
        {"w.ipynb": json.dumps({"cells": [{"source": "cost = 1"}, *cells]}).encode()}, worksheet
    )


@seeded
@given(pieces=st.lists(PIECES, max_size=40))
def test_any_script_is_planned_or_has_a_cause(worksheet, pieces):
    planned({"w.py": "".join(pieces).encode()}, worksheet)
