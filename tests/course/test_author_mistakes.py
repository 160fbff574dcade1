import pytest

from tests.authors import PLAIN_QUESTION, enrol, read, write_question

GOOD = "# %%\nn = {{ n }}\n\n# %%\ndouble = 2 * n  # SOLUTION\n"


def refusal(cli, root, *args):
    result = cli(*args, cwd=root)
    assert result.exit_code == 1
    return result.stderr


@pytest.mark.parametrize(
    ("solution", "words"),
    [
        ("# %%\nn = 1\nm = {{ nn }}\n", ["line 3, variant s1", "'nn' is undefined", "are: n"]),
        ("# %%\nn = {{ nn | py }}\n", ["line 2, variant s1", "'nn' is undefined"]),
        ("# %%\n\n# BEGIN SOLUTION\ndouble = 2\n", ["line 3, variant s1", "never closed"]),
        (
            "# %%\n{% for i in range(3) %}\nn = {{ i }}\n{% endfor %}\ndef f():\n    return 1 / 0\n"
            "# %%\ndouble = f()  # SOLUTION\n",
            ["line 6, variant s1", "ZeroDivisionError"],
        ),
        ("# %%\nx = 1\nn = {{ n +}}\n", ["line 3", "Template syntax"]),
        ("# %%\ndoubel = 2  # SOLUTION\n", ["variant s1", "never sets double"]),
        ("# %% [markdown]\n# # BEGIN SOLUTION\n" + GOOD, ["line 2", "hide nothing"]),
        ('# %% [markdown] tags=["workd"]\n# Secret\n' + GOOD, ["line 1", "no other options"]),
        ('# %% [markdown] answer="why"\n# Secret\n' + GOOD, ["line 1", "written('why')"]),
    ],
)
def test_a_mistake_in_a_solution_is_placed(cli, course_dir, solution, words):
    write_question(course_dir, "q", solution)
    enrol(course_dir, "s1")
    message = refusal(cli, course_dir, "build", "q")
    assert all(each in message for each in ["solution.py.j2", *words]), message
    assert not (course_dir / "build").exists()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("int(rng.integers(100, 10**6))", "1 / 0", "line 4, variant s1: The draw raised ZeroDiv"),
        ("int(rng.integers(100, 10**6))", "print", "parameter n cannot be stored"),
        ('number("double")', 'number("double", points=-1)', "line 6: double: points must be 0 or"),
        ('number("double")', 'number("double", follows=["x"])', "double follows x"),
        ('number("double")', 'number("double"), number("double")', "Two parts are named"),
        ("question = ", "quesion = ", "must set `question"),
        ("original=", "original==", "SyntaxError"),
        ("original=", 'uses=["q"], original=', "circle"),
        ("original=", 'uses=["absent"], original=', "no question absent"),
    ],
)
def test_a_mistake_in_question_py_is_placed(cli, course_dir, old, new, words):
    write_question(course_dir, "q", GOOD, PLAIN_QUESTION.replace(old, new))
    enrol(course_dir, "s1")
    message = refusal(cli, course_dir, "build", "q")
    assert "question.py" in message and words in message


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ('questions = ["rectangle"', "not valid TOML"),
        ("title = 'x'", "List at least one question"),
        ('questions = ["rectangle"]\ntitel = "x"', "no setting titel"),
        ('questions = ["rectangle"]\n[limits]\nmemory = 3', "no setting limits.memory"),
        ('questions = ["rectangle"]\n[limits]\nmemory_mb = 0', "above 0"),
        ('format = 2\nquestions = ["rectangle"]', "Upgrade grader"),
        ('format = "1"\nquestions = ["rectangle"]', "Write format = 1, without quotes"),
        ('questions = ["fence", "rectangle"]', "list rectangle above it"),
        ('questions = ["rectangle", "basics/rectangle"]', "List it once"),
        ('questions = ["../outside"]', "cannot name a question"),
    ],
)
def test_a_broken_assignment_toml_names_the_cause(cli, course_dir, toml, words):
    (course_dir / "assignments/tiny/assignment.toml").write_text(toml, encoding="utf-8")
    message = refusal(cli, course_dir, "build", "tiny", "--original")
    assert "assignment.toml" in message and words in message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(cli, course_dir, encoding):
    handout = course_dir / "build/tiny/students/original/tiny.py"
    cli("build", "tiny", "--original", cwd=course_dir)
    before = read(handout)
    handout.unlink()
    for name in ("assignments/tiny/assignment.toml", "solutions/basics/fence/solution.py.j2"):
        (course_dir / name).write_text(read(course_dir / name), encoding=encoding, newline="\r\n")
    cli("build", "tiny", "--original", cwd=course_dir)
    assert read(handout) == before


def test_commands_say_what_is_missing(cli, course_dir, tmp_path):
    assert "This course has: tiny" in refusal(cli, course_dir, "build", "tinny")
    assert "grader roster" in refusal(cli, course_dir, "build", "tiny")
    assert "grader init" in refusal(cli, tmp_path, "build", "tiny")
    assert "already has" in refusal(cli, tmp_path, "init", course_dir)
    assert cli("build", cwd=course_dir).exit_code == 2


def test_a_course_overrides_a_template(cli, course_dir):
    (course_dir / "templates/handout").mkdir(parents=True)
    (course_dir / "templates/handout/title.md.j2").write_text("# Ours: {{ assignment.title }}")
    cli("build", "tiny", "--original", cwd=course_dir)
    assert "# Ours: Three small" in read(course_dir / "build/tiny/students/original/tiny.py")
