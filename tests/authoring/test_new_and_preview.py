from tests.authors import read


def test_a_new_question_passes_as_it_stands_and_is_short(cli, course_dir):
    assert cli("new", "shop/2-tickets", cwd=course_dir).exit_code == 0
    result = cli("verify", "2-tickets", "--variants", 5, cwd=course_dir)
    assert result.exit_code == 0, result.output
    files = (course_dir / "solutions/shop/2-tickets").iterdir()
    assert sum(bool(line.strip()) for file in files for line in read(file).splitlines()) <= 20


def test_new_overwrites_nothing(cli, course_dir):
    assert "is taken" in cli("new", "basics/fence", cwd=course_dir).stderr
    assert cli("new", "../outside", cwd=course_dir).exit_code == 1
    before = read(course_dir / "assignments/tiny/assignment.toml")
    assert cli("new", "tiny", cwd=course_dir).exit_code == 0
    assert read(course_dir / "assignments/tiny/assignment.toml") == before


def test_preview_shows_stub_solution_and_tests_for_each_variant(cli, course_dir):
    assert cli("preview", "rectangle", "-o", "p.html", cwd=course_dir).exit_code == 0
    page = read(course_dir / "p.html")
    assert page.count("What the student gets") == 3
    assert "area = 2100" in page and "two sides (25%): <code>100</code>" in page
    assert "tests/perimeter.py" in page
