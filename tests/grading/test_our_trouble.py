"""What this machine refuses or lacks is a fault of ours. What a student asks for is theirs."""

import pytest

from grader.grading.batch import grade_class
from grader.grading.otter.engine import OtterEngine
from tests.grading.accidents import BODY, FENCE, FIELD, PARTS, TWO, between, in_spread
from tests.grading.classes import Class
from tests.grading.toolkit import installed

REFUSED, SPREAD, COST = "sandbox refused something that toolkit needs", ["spread"], ["cost"]


def calls(code):
    return in_spread(f"import toolkit; {code}; {BODY}")


def cost(before, factor):
    source = f"import toolkit\n{before}\ncost = perimeter * price * {factor}"
    return lambda d: d.put(FENCE, source)


OURS = {
    "path": (calls("toolkit.setting()"), SPREAD, "secret.txt"),
    "wrapped": (calls("toolkit.wrapped()"), SPREAD, REFUSED),
    "in words": (calls("toolkit.in_words()"), SPREAD, REFUSED),
    "socket": (calls("toolkit.connect()"), SPREAD, REFUSED),
    "system call": (calls("toolkit.call()"), SPREAD, REFUSED),
    "thread": (calls("toolkit.threads()"), SPREAD, "thread"),
    "optional dependency": (calls("toolkit.optional()"), SPREAD, "the module its_extra"),
    "in the answer": (cost("", "toolkit.setting()"), COST, REFUSED),
    "two statements up": (cost("a = toolkit.setting()\nb = a / a", "b"), COST, REFUSED),
    "silently wrong": (cost("m = toolkit.Model()\nm.fit()", "m.scale"), COST, REFUSED),
    "through a helper": (
        cost("m = toolkit.Model()\ndef train(): m.fit()\ntrain()", "m.scale"),
        COST,
        REFUSED,
    ),
    "stale value": (cost("a = 0\na = toolkit.setting()", "a"), COST, REFUSED),
    "import": (cost("import eager", "eager.ONE"), COST, "that eager needs"),
    "star import": (cost("from eager import *", "ONE"), COST, "that eager needs"),
    "file never written": (
        cost("open('n.txt', 'w' * toolkit.setting())", "int(open('n.txt').read())"),
        COST,
        REFUSED,
    ),
    "global of a helper": (
        lambda d: d.prepend(TWO, "import eager\ndef one(): return eager.ONE").swap(
            TWO, BODY, f"{BODY} * one()"
        ),
        SPREAD,
        "that eager needs",
    ),
    "earlier question": (
        lambda d: d.put(FIELD, "from eager import ONE\narea = width * height\nperimeter = ONE"),
        ["perimeter", "cost"],
        "that eager needs",
    ),
}
THEIRS = {
    "open": (in_spread("open(SECRET)"), {"spread": "error"}),
    "pathlib": (in_spread("import pathlib; pathlib.Path(SECRET).read_text()"), {"spread": "error"}),
    "their path": (calls("toolkit.read(SECRET)"), {"spread": "error"}),
    "their path, by name": (cost("p = SECRET", "toolkit.read(p)"), {"cost": "error"}),
    "their callback": (calls("toolkit.each(lambda: open(SECRET))"), {"spread": "error"}),
    "their socket": (in_spread("import socket; socket.socket()"), {"spread": "error"}),
    "their package": (in_spread("import not_a_package"), {"spread": "error"}),
    "their package, above": (cost("import not_a_package", "not_a_package.a"), {"cost": "error"}),
    "misspelt submodule": (in_spread("import numpy.linalgg"), {"spread": "error"}),
    "ordinary error": (calls("toolkit.fails()"), {"spread": "error"}),
    "not needed": (cost("import eager\nunused = toolkit.setting()", "-1"), {"cost": "wrong"}),
    "set again": (cost("a = toolkit.setting()\na = -1", "a"), {"cost": "wrong"}),
    "only shown by it": (
        lambda d: in_spread("return 0")(d).append(
            TWO, "import toolkit\ntoolkit.connect(*[spread][1:])"
        ),
        {"spread": "wrong"},
    ),
    "harmless": (between("import toolkit\ntoolkit.setting()"), {}),
    "blank": (lambda d: between("from eager import *")(d).stub(FENCE), {"cost": "blank"}),
}


@pytest.fixture(scope="module")
def secret(tmp_path_factory):
    with installed(tmp_path_factory.mktemp("machine")) as path:
        yield path


def graded(group, edits, secret="", engine=None):
    for number, edit in enumerate(edits.values()):
        text = edit(group.draft(f"s{number}")).notebook().replace("SECRET", secret)
        group.hand_in(f"s{number}", {"work.ipynb": text.encode()})
    with group.book:
        grade_class(group.course, group.book, group.assignment, jobs=2, engine=engine)
        marks = group.marks()
    return {name: marks[f"s{number}"] for number, name in enumerate(edits)}


def lost(mark):
    return {n: mark.parts[n].status for n in PARTS if mark.parts[n].status != "correct"}


def causes(mark):
    return " ".join(map(str, mark.review))


def test_a_refusal_inside_a_library_is_our_fault_and_a_students_own_is_not(tmp_path, secret):
    edits = {name: case[0] for name, case in (OURS | THEIRS).items()}
    marks = graded(Class(tmp_path), edits, secret)
    assert {name: lost(mark) for name, mark in marks.items()} == {
        **{name: dict.fromkeys(case[1], "grader-fault") for name, case in OURS.items()},
        **{name: case[1] for name, case in THEIRS.items()},
    }
    for name, (_, _, cause) in OURS.items():
        assert marks[name].status == "needs-review" and cause in causes(marks[name]), name
    assert {marks[name].status for name in THEIRS} == {"graded"}


def test_a_module_that_the_solution_imports_is_ours_to_install(tmp_path):
    group = Class(tmp_path)
    solution = group.course.solutions / "basics/spread/solution.py.j2"
    solution.write_text(
        solution.read_text().replace(BODY, f"if not values: import os, lacking as a\n    {BODY}")
    )
    edits = {
        "in the function": in_spread(f"from lacking import b; {BODY}"),
        "at the top": lambda d: in_spread("return b(values)")(d).prepend(TWO, "import lacking.b"),
    }
    for mark in graded(group, edits).values():
        assert lost(mark) == {"spread": "grader-fault"} and "module lacking" in causes(mark)


def test_stock_otter_tells_them_apart_too(tmp_path, secret):
    edits = {
        "ours": lambda d: calls("toolkit.wrapped()")(cost("import eager", "1")(d)),
        "theirs": lambda d: calls("toolkit.read(SECRET)")(cost("import not_a_package", "1")(d)),
    }
    group = Class(tmp_path)
    marks = graded(group, edits, secret, OtterEngine(group.course, 2))
    assert lost(marks["ours"]) == {"cost": "grader-fault", "spread": "grader-fault"}
    assert REFUSED in causes(marks["ours"]) and "eager" in causes(marks["ours"])
    assert (lost(marks["theirs"]).keys(), marks["theirs"].status) == ({"cost", "spread"}, "graded")
