"""Helper notebooks, debugger calls and magics, through the real sandbox."""

import json

from grader.grading.batch import grade_class
from tests.grading.accidents import BODY, FENCE, TWO, in_spread
from tests.grading.classes import Class
from tests.grading.test_our_trouble import causes, lost

GAP = "def gap(values):\n    return max(values) - min(values)"


def notebook(*sources):
    cells = [{"cell_type": "code", "source": source, "metadata": {}} for source in sources]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "Notes ("}, *cells]}).encode()


def graded(folder, cases):
    """Each case is an edit, a form and the other files."""
    group = Class(folder)
    for number, (edit, form, others) in enumerate(cases.values()):
        group.hand_in(f"s{number}", edit(group.draft(f"s{number}")).files(form) | others)
    with group.book:
        grade_class(group.course, group.book, group.assignment, jobs=2)
        marks = group.marks()
    return {name: marks[f"s{number}"] for number, name in enumerate(cases)}


def not_full(marks):
    return {
        name: (lost(mark), causes(mark))
        for name, mark in marks.items()
        if lost(mark) or mark.review
    }


def loads(line, call="gap"):
    return lambda d: d.swap(TWO, BODY, f"return {call}(values)").after("fence-check", line)


def test_a_file_that_the_work_loads_is_part_of_it(tmp_path):
    helpers = {"helpers.ipynb": notebook("%matplotlib inline\nprint(scratch)", "def (", GAP)}
    script = {"helpers.py": GAP.encode()}
    whole = {"mine.ipynb": notebook(f"def spread(values):\n    {BODY}")}
    cases = {
        line: (loads(line, call), "notebook", files)
        for line, call, files in [
            ("%run helpers.ipynb", "gap", helpers),
            ("%run helpers", "gap", helpers),
            ("%%capture\n%run ./helpers.ipynb", "gap", helpers),
            ('%run "my helpers.ipynb"', "gap", {"my helpers.ipynb": notebook(GAP)}),
            ("%run lib/a.ipynb", "gap", {"lib/a.ipynb": notebook("%run helpers.ipynb"), **helpers}),
            ("%run helpers.py", "gap", script),
            ("%run  helpers", "gap", script),
            ("%run -i x.py", "gap", {"x.py": f"price\nif price:\n  exec({GAP!r})".encode()}),
            ("import import_ipynb\nimport helpers", "helpers.gap", helpers),
            ("import nbimporter\nfrom helpers import *", "gap", helpers),
            ("from ipynb.fs.full.helpers import gap", "gap", helpers),
            ("import importnb\nwith importnb.Notebook():\n  import helpers as h", "h.gap", helpers),
        ]
    }
    for form in ("percent", "jupyter_export", "colab_export"):
        cases[form] = (loads("%run helpers.ipynb"), form, helpers)
    cases["the answer itself"] = (lambda d: d.append(TWO, "%run mine.ipynb"), "notebook", whole)
    assert not_full(graded(tmp_path, cases)) == {}


def test_a_debugger_call_has_no_effect(tmp_path):
    stops = [
        "breakpoint()",
        "import pdb; pdb.set_trace()",
        "import pdb; pdb.Pdb().set_trace()",
        "import ipdb; ipdb.set_trace(context=5)",
        "from IPython.core.debugger import set_trace; set_trace()",
        "from IPython.core.debugger import Pdb; Pdb().set_trace()",
        "from IPython import embed; embed()",
        "import code; code.interact(local=locals())",
        "%debug",
    ]
    edits = {
        stop: lambda d, stop=stop: in_spread(f"{stop}\n    {BODY}")(d).put(
            FENCE, f"for n in [1]:\n    {stop}\n    cost = perimeter * price"
        )
        for stop in stops
    }
    cases = {name: (edit, "notebook", {}) for name, edit in edits.items()}
    for form in ("notebook", "jupyter_export"):
        cases[f"cell, {form}"] = (lambda d: d.prepend(TWO, "%%debug"), form, {})
        cases[f"line, {form}"] = (
            lambda d: d.put(FENCE, "%debug cost = perimeter * price"),
            form,
            {},
        )
    assert not_full(graded(tmp_path, cases)) == {}


def cost(*cells):
    def edit(draft):
        for source in reversed(cells[1:]):
            draft.after(FENCE, source)
        return draft.put(FENCE, cells[0])

    return edit


MADE_BY = {
    "%%sql": cost("%%sql cost <<\nSELECT 1"),
    "%%sql, bare": cost("%%sql\nSELECT 12 AS total"),
    "%%sql, last value": cost("%%sql\nSELECT 1", "cost = _[0][0]"),
    "%sql": cost("%load_ext sql\nrows = %sql SELECT 1\ncost = rows[0][0]"),
    "%%bash": cost("%%bash --out text\necho 1", "cost = int(text)"),
    "%%bash, above the gap": cost("%%bash --out cost\necho 1", "cost = ..."),
    "%%bash, a file": cost("%%bash\necho 1 > n.txt", "cost = int(open('n.txt').read())"),
    "%%R": cost("%%R -i price -o cost\ncost <- price"),
    "%%cython": cost("%%cython\ncpdef int twice(int a):\n    return 2 * a", "cost = twice(1)"),
    "%%capture": cost("%%capture shown\nprint(1)", "cost = int(shown.stdout)"),
    "%sx": cost("cost = %sx echo 1"),
    "%store": cost("%store -r cost"),
    "!echo": cost("lines = !echo 1\ncost = len(lines)"),
    "!echo, in a function": cost("def f():\n    out = !echo 1\n    return len(out)\ncost = f()"),
    "!wget": cost("!wget -q $place/n.txt\ncost = int(open('n.txt').read())"),
}
BESIDE = {
    "habits": cost("%matplotlib inline\n!pip install price\n%timeit cost\ncost = -price"),
    "another value": cost("files = !ls\ncost = -price"),
    "another cell": cost("%%bash\nls", "cost = -price"),
    "set again": cost("cost = !echo 1\ncost = -price"),
    "in a string": cost("note = '''\nprice = !echo\n'''\ncost = (-price\n% 1 - 1)"),
}


def test_an_answer_made_by_a_skipped_magic_goes_to_review_with_its_name(tmp_path):
    forms = ("notebook", "jupyter_export")
    cases = {(n, f): (edit, f, {}) for n, edit in (MADE_BY | BESIDE).items() for f in forms}
    marks = graded(tmp_path, cases)
    assert {case: lost(mark) for case, mark in marks.items()} == {
        case: {"cost": "needs-review" if case[0] in MADE_BY else "wrong"} for case in cases
    }
    for (name, _), mark in marks.items():
        if name in MADE_BY:
            magic = f"`{name.partition(',')[0]}`"
            assert magic in mark.parts["cost"].feedback and magic in causes(mark)
            assert mark.status == "needs-review"
