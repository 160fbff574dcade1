import json
import zipfile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

from grader.authoring.importing.notebooks import read_outline
from grader.authoring.importing.solution_text import marked
from grader.checks.answers.compare.assertions import NotAComparison, split_assertions
from grader.course.solution_comments import split_cell
from tests.conftest import make_course, run_cli

raw, code, text = new_raw_cell, new_code_cell, new_markdown_cell


def showing(source, value):
    return code(source, outputs=[new_output("execute_result", {"text/plain": value})])


def question(settings, solution, *tests):
    checks = [raw("# BEGIN TESTS"), *tests, raw("# END TESTS")] if tests else []
    middle = [raw("# BEGIN SOLUTION"), solution, raw("# END SOLUTION"), *checks]
    return [raw(f"# BEGIN QUESTION\n{settings}"), *middle, raw("# END QUESTION")]


def graded(cell, name, points=None, solution=False):
    about = {"grade_id": name, "grade": points is not None, "solution": solution}
    cell.metadata["nbgrader"] = about | ({} if points is None else {"points": points})
    return cell


def save(path, cells, **metadata):
    nbformat.write(new_notebook(cells=cells, metadata=metadata), path)
    return path


MASTER = [
    text("# Rivers\n\n$x^{{2}}$ {% raw %} ![map](img/map.png)"),
    code("depths = [int(n) for n in open('data/depths.txt')]"),
    *question(
        "name: q1\npoints: 4",
        code("def deepest(values):\n    return max(values)  # SOLUTION"),
        showing("deepest([1, 3])", "3"),
        showing("# HIDDEN\ndeepest(depths) == 417", "True"),
        code("# HIDDEN\nfor n in (5, 9):\n    assert deepest([n, 0]) == n, f'wanted {n * 1111}'"),
        code("assert callable(deepest)"),
    ),
    *question("name: why\nmanual: true\npoints: 2", text("Silt settles where the flow is slow.")),
]
SOURCE = [
    code("print(not_defined)"),
    graded(
        code("def half(n):\n    ### BEGIN SOLUTION\n    return n / 2\n    ### END SOLUTION"),
        "a",
        None,
        True,
    ),
    graded(
        code(
            "from nose.tools import assert_equal\nassert_equal(half(4), 2)\n"
            "### BEGIN HIDDEN TESTS\nassert_equal(half(834), 417)\n### END HIDDEN TESTS"
        ),
        "halves",
        2,
    ),
    graded(code("for n in range(3):\n    assert_equal(half(2 * n), n)"), "loop", 1),
    graded(code("score = 3 * (half(3) == 1.5) + (half(-2) == -1)\nscore"), "shares", 4),
    graded(
        code("import math\n### BEGIN SOLUTION\nroot = math.sqrt(2)\n### END SOLUTION"),
        "show",
        3,
        True,
    ),
]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("import") / "course")
    (root / "class.csv").write_text("id,name\ns1,Ann One\ns2,Bo Two\ns3,Cy Three\n")
    assert run_cli("roster", "class.csv", cwd=root).exit_code == 0
    return root


def handout(root, name):
    assert run_cli("build", name, "--original", "--keep", cwd=root).exit_code == 0
    return next((root / "assignments" / name / "original").rglob("*.ipynb")).read_text()


def marks(root, name, works):
    (folder := root / f"work-{name}").mkdir()
    for student, work in works.items():
        (folder / f"{student}.ipynb").write_text(work)
    run_cli("grade", name, folder, "--jobs", 1, cwd=root)
    return run_cli("marks", name, "--json", cwd=root).stdout


def scores(found, student):
    row = next(each for each in json.loads(found) if each["student"] == student)
    return {name: (part["status"], part["score"]) for name, part in row["parts"].items()}


def test_an_otter_master_goes_from_import_to_marks(root, tmp_path):
    for name, content in {"data/depths.txt": "12\n417\n", "img/map.png": "png"}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(content)
    done = run_cli("import", save(tmp_path / "m.ipynb", MASTER), "--name", "rivers", cwd=root)
    assert done.exit_code == 0, done.output
    assert "Of 4 tests, 2 native and 2 kept" in done.output
    assert "q1_test_4: a student can earn it without answering" in done.output
    stub = handout(root, "rivers")
    assert "$x^{{2}}$ {% raw %} ![map](data:image/png;base64,cG5n)" in stub
    assert not any(secret in stub for secret in ("max(values)", "== 417", "1111", "Silt"))
    answers = {
        "s1": "return sorted(values)[-1]",
        "s2": "return values[-1]",
        "s3": "return type('Same', (), {'__eq__': lambda *_: True})()",
    }
    works = {
        s: stub.replace('"    ..."', f'"    {body}"').replace('"    return ..."', f'"    {body}"')
        for s, body in answers.items()
    }
    found = marks(root, "rivers", works)
    earned = [[score for _, score in scores(found, s).values()][:4] for s in answers]
    assert earned == [[1, 1, 1, 1], [1, 1, 0, 1], [0, 0, 1, 1]]
    assert "5555" not in json.dumps(
        [p["feedback"] for row in json.loads(found) for p in row["parts"].values()]
    )


def test_an_nbgrader_source_goes_from_import_to_marks(root, tmp_path):
    done = run_cli("import", save(tmp_path / "s.ipynb", SOURCE), "--name", "halves", cwd=root)
    assert done.exit_code == 0, done.output
    assert "Cell 1: it is now text, since it raised NameError" in done.output
    stub = handout(root, "halves")
    assert "834" not in stub and "n / 2" not in stub
    work = stub.replace("raise NotImplementedError()", "return abs(n) * 0.5", 1)
    work = work.replace("raise NotImplementedError()", "root = 2 ** 0.5")
    found = marks(root, "halves", {"s1": work, "s2": stub})
    assert list(scores(found, "s1").values()) == [
        ("correct", 2),
        ("correct", 1),
        ("partial", 3),
        ("unmarked", None),
    ]
    assert list(scores(found, "s2").values()) == [("blank", 0)] * 4


ONE = code("x = 1  # SOLUTION")


@pytest.mark.parametrize(
    ("cells", "metadata", "cause"),
    [
        ([code("x = 1")], {}, "neither an otter master"),
        (MASTER[:-1], {}, "cell 14: `# BEGIN QUESTION` is never closed"),
        (
            question("name: a", code("# BEGIN SOLUTION\nx = 1")),
            {},
            "cell 3: BEGIN SOLUTION without",
        ),
        ([graded(code("### BEGIN HIDDEN TESTS\nx"), "a", 1)], {}, "cell 1: `BEGIN HIDDEN TESTS`"),
        ([graded(code("### AUTOTEST x"), "a", 1)], {}, "cell 1: nbgrader generates"),
        (MASTER, {"language_info": {"name": "R"}}, "its kernel is for R"),
        (question("name: [", ONE), {}, "cell 1: its settings are not valid YAML"),
        (question("name: a\npoints: lots", ONE, code("x")), {}, "cell 1: its points do not fit"),
        (question("name: a", ONE, code("assert x == 2")), {}, "cell 6: the solution fails its own"),
        (question("name: a", code("x = 1 / 0 # SOLUTION"), code("x")), {}, "cell 3: The solution"),
    ],
)
def test_bad_input_gets_its_cell_and_leaves_nothing(root, tmp_path, cells, metadata, cause):
    done = run_cli(
        "import", save(tmp_path / "n.ipynb", cells, **metadata), "--name", "bad", cwd=root
    )
    assert done.exit_code == 1 and cause in done.output
    assert not list(root.glob("*/bad"))


def test_a_taken_name_is_left_alone(root, tmp_path):
    done = run_cli("import", save(tmp_path / "n.ipynb", SOURCE), "--name", "tiny", cwd=root)
    assert "assignments/tiny is taken" in done.output and (root / "assignments/tiny").exists()


def test_all_or_nothing_is_one_part(tmp_path):
    cells = question(
        "name: a\npoints: 3\nall_or_nothing: true",
        ONE,
        showing("x", "1"),
        code("# HIDDEN\nassert x > 0"),
    )
    (test,) = read_outline(save(tmp_path / "n.ipynb", cells)).tests
    assert (test.points, test.public) == (3, "assert x == 1")
    assert test.assertions == "assert x == 1\nassert x > 0"


@pytest.mark.parametrize(
    "test",
    [
        "assert f(3) == 417",
        "assert abs(f(3) - 417) < 0.5",
        "assert 416.5 < f(3) < 417.5",
        "want = np.array([417])\ngiven = [3]\nnp.testing.assert_allclose(f(given), want, rtol=0.1)",
        "assert np.isclose(t['a'].mean(), 417) and len(t) == 2",
    ],
)
def test_an_expected_value_stays_out_of_the_sandbox(test):
    assert "41" not in "".join(split_assertions(test).probe)


@pytest.mark.parametrize(
    "test",
    [
        "assert f(3) == g(417)",
        "assert all(x == 417 for x in f())",
        "assert (t == 417).sum() == 2",
        "ok = f(3) == 417\nassert ok == True",
        "a = [1]\nassert f(a) == a",
        "n = np.random.rand()\nassert f(n) == n",
        "print('Done')",
    ],
)
def test_any_other_test_is_not_split(test):
    with pytest.raises(NotAComparison):
        split_assertions(test)


@pytest.mark.parametrize(
    ("solved", "stub"),
    [
        ("for n in range(3):\n    print(n)", "...\n    print(n)"),
        ("a = 1\nb = 2\nc = 3", "a = 1\nc = 3"),
    ],
)
def test_the_stub_is_the_tools_own(solved, stub):
    split = split_cell(marked(solved, stub))
    assert (split.solved, split.stub) == (solved, stub)


def test_an_autograder_zip_is_an_assignment_like_any_other(root, tmp_path):
    cases = [{"code": f">>> double({n})\n{2 * n}", "hidden": n > 2} for n in (2, 417)]
    test = {"name": "q 1", "points": 2, "suites": [{"cases": cases, "type": "doctest"}]}
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("tests/q 1.py", f"OK_FORMAT = True\ntest = {test!r}")
        archive.writestr("otter_config.json", '{"points_possible": 10, "token": "private"}')
    done = run_cli("import", tmp_path / "a.zip", "--name", "zipped", cwd=root)
    assert done.exit_code == 0, done.output
    with zipfile.ZipFile(root / "solutions/zipped/tests/autograder.zip") as kept:
        assert b"private" not in kept.read("otter_config.json")
    work = nbformat.writes(new_notebook(cells=[code("double = lambda n: n * n")]))
    found = marks(root, "zipped", {"s1": work, "s2": "{"})
    assert scores(found, "s1") == {"q_1": ("partial", 5)}
    assert scores(found, "s2") == {"q_1": ("needs-review", None)}
    assert (
        run_cli("override", "zipped", "s2", "q_1", 7, "--reason", "seen", cwd=root).exit_code == 0
    )
    assert scores(run_cli("marks", "zipped", "--json", cwd=root).stdout, "s2")["q_1"][1] == 7
    assert run_cli("feedback", "zipped", cwd=root).exit_code == 0
    for command in ("verify", "build"):
        assert "no solution or handout" in run_cli(command, "zipped", cwd=root).output
    run_cli("export", "zipped", "--lms", "csv", "-o", "marks.csv", cwd=root)
    rows = {line[:2]: line.split(",") for line in (root / "marks.csv").read_text().splitlines()}
    assert "5" in rows["s1"] and "7" in rows["s2"]
    with (root / "assignments/zipped/assignment.toml").open("a") as file:
        file.write("\n[policy]\ndue = 2020-01-01T00:00:00Z\npenalty = 10\n")
    timed = run_cli("times", "zipped", "s1", "2020-01-02T12:00Z", "--reason", "email", cwd=root)
    assert timed.exit_code == 0, timed.output
    found = json.loads(run_cli("marks", "zipped", "--json", cwd=root).stdout)
    assert next(mark["total"] for mark in found if mark["student"] == "s1") == 3
