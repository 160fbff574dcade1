import json

from grader.course.folder import Course
from grader.course.variants.drawing import draw_paper
from grader.documents.handouts.key import key_text
from tests.authors import PLAIN_QUESTION, enrol, read, replace_in, write_question
from tests.conftest import make_course

SOLUTION = "# %%\nn = {{ n }}\n\n# %%\ndouble = 2 * n  # SOLUTION\n"


def built(cli, root, *options, assignment="tiny"):
    result = cli("build", assignment, "--staff", *options, cwd=root)
    assert result.exit_code == 0, result.stderr
    folder = root / "build" / assignment
    return {f.relative_to(folder).as_posix(): f.read_bytes() for f in folder.rglob("*.*")}


def key(files, student):
    return json.loads(files[f"staff/{student}/key.json"])


def test_a_thousand_students_get_a_thousand_keys(course_dir, no_sandbox):
    tiny = Course(course_dir).assignment("tiny")
    assert len({key_text(draw_paper(tiny, b"fixed", f"s{n}")) for n in range(1000)}) == 1000


def test_building_twice_gives_the_same_bytes_and_another_course_does_not(cli, course_dir, tmp_path):
    enrol(course_dir, "s1", "s2")
    first = built(cli, course_dir)
    assert built(cli, course_dir) == first
    assert built(cli, course_dir, "--redraw") == first
    other = make_course(tmp_path / "other")
    enrol(other, "s1", "s2")
    assert key(built(cli, other), "s1") != key(first, "s1")


def test_a_new_student_or_question_moves_nobody(cli, course_dir):
    enrol(course_dir, "s1", "s2")
    before = built(cli, course_dir)
    enrol(course_dir, "a0", "s1", "s2")
    write_question(course_dir, "q", SOLUTION)
    replace_in(
        course_dir / "assignments/tiny/assignment.toml", "questions = [", 'questions = ["q",'
    )
    for options in ((), ("--redraw",)):
        after = key(built(cli, course_dir, *options), "s2")
        assert after.pop("q")
        assert after == key(before, "s2")


def test_stored_numbers_outlast_the_draw_while_a_mended_solution_applies(cli, course_dir):
    folder = write_question(course_dir, "q", SOLUTION)
    enrol(course_dir, "s1")
    n = key(built(cli, course_dir, assignment="q"), "s1")["q"]["params"]["n"]
    replace_in(folder / "question.py", "100, 10**6", "20, 30")
    replace_in(folder / "solution.py.j2", "2 * n", "3 * n")
    after = key(built(cli, course_dir, assignment="q"), "s1")["q"]
    assert after == {"params": {"n": n}, "answers": {"double": 3 * n}}
    assert key(built(cli, course_dir, "--redraw", assignment="q"), "s1")["q"]["params"]["n"] < 30


def test_numbers_with_work_on_them_are_never_drawn_again(cli, course_dir):
    from grader.gradebook.attempts import add_attempt
    from grader.gradebook.book import Gradebook

    enrol(course_dir, "s1")
    built(cli, course_dir)
    with Gradebook.open(course_dir / ".grader") as book:
        add_attempt(book, "tiny", "s1", {"a.py": b"area = 1"})
    result = cli("build", "tiny", "--redraw", cwd=course_dir)
    assert result.exit_code == 1 and "already submitted" in result.stderr


def coinciding(low, high):
    """A question whose named mistake is the right answer when n is 20."""
    return (
        PLAIN_QUESTION.replace("100, 10**6", f"{low}, {high}")
        .replace("Question, number", "Mistake, Question, number")
        .replace('"double"', '"double", mistakes=[Mistake(lambda v: v.n + 20, feedback="Add?")]')
    )


def test_a_variant_that_fails_its_checks_is_drawn_again(cli, course_dir):
    write_question(course_dir, "q", SOLUTION, coinciding(20, 26))
    students = [f"s{n}" for n in range(40)]
    enrol(course_dir, *students)
    files = built(cli, course_dir, assignment="q")
    assert 20 not in {key(files, student)["q"]["params"]["n"] for student in students}


def test_build_stops_when_no_draw_passes(cli, course_dir):
    write_question(course_dir, "q", SOLUTION, coinciding(20, 21))
    enrol(course_dir, "s1")
    result = cli("build", "q", cwd=course_dir)
    assert result.exit_code == 1 and "variant s1" in result.stderr
    assert not (course_dir / "build").exists()


def test_a_draw_reads_the_answers_of_a_used_question(cli, course_dir):
    question = """
    from grader import Question, number

    question = Question(
        uses=["rectangle"], draw=lambda rng, v: {"n": v.area + v.width}, parts=[number("double")]
    )
    """
    write_question(course_dir, "q", SOLUTION, question, listed=["rectangle", "q"])
    files = built(cli, course_dir, "--original", assignment="q")
    assert key(files, "original")["q"]["answers"] == {"double": 2 * (2100 + 30)}
    assert "n = 2130" in read(course_dir / "build/q/students/original/q.py")
