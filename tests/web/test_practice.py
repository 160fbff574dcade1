from grader.course.variants.drawing import sound_paper
from grader.gradebook.attempts import attempts_of
from grader.gradebook.history import history_of
from grader.gradebook.practice import find_practice
from grader.tutor.practice import draw_apart, withheld
from tests.web.campus import TINY, solved_notebook, words

FIRST = f"{TINY}/practice/1"


def practise(campus, **changes):
    ada = campus["ada"]
    assert "Drawing fresh numbers" in words(ada.post(f"{TINY}/practice"))
    campus.work()
    paper = campus.opened().practice_paper(find_practice(campus.book, 1))
    ada.upload(solved_notebook(campus.course, paper, **changes), to=f"{FIRST}/uploads")
    campus.work()
    return paper, words(ada.get(FIRST))


def test_practice_gives_feedback_on_other_numbers_and_moves_no_mark(campus):
    paper, page = practise(campus, swap=("2 * (width + height)", "width + height"))

    assert paper.params["rectangle"] != campus.paper("ada").params["rectangle"]
    assert "area Correct 2 / 2" in page and "A rectangle has four sides" in page
    assert "width * height" not in page and "The solution" not in page
    assert f"Expected {paper.key('rectangle').answers['perimeter']}" not in page
    # These two functions are the same for everyone, so feedback on them would be on the real work.
    assert "no feedback on spread , total_size" in page and "spread Correct" not in page
    assert not attempts_of(campus.book, "tiny", "ada") and not history_of(campus.book, "tiny")
    assert not campus.book.query("SELECT 1 FROM web_job_files")


def test_after_release_practice_holds_nothing_back(campus):
    campus.release("solutions")
    _, page = practise(campus)
    assert "spread Correct" in page and "area = width * height" in page


def test_assessed_work_cannot_be_tried_out_as_practice(campus):
    campus["ada"].post(f"{TINY}/practice")
    campus.work()
    campus["ada"].upload(campus.solved("ada"), to=f"{FIRST}/uploads")
    campus.work()
    page = words(campus["ada"].get(FIRST))
    assert "this practice variant's own file" in page and "/ 2" not in page


def test_practice_is_offered_only_where_the_assignment_allows_it(campus):
    campus.configure(practice=False)
    assert "Practise" not in words(campus["ada"].get(TINY))
    assert campus["ada"].post(f"{TINY}/practice").status_code == 403


def test_a_question_that_shares_an_answer_with_the_assessed_one_is_drawn_again(campus):
    question = campus.course.root / "solutions/basics/rectangle/question.py"
    narrow = question.read_text("utf-8").replace("11, 500", "11, 13").replace("501, 1000", "30, 32")
    question.write_text(narrow, "utf-8")
    secret, labels = bytes(32), [f"practice-{n}" for n in range(8)]
    assessed = sound_paper(campus.assignment, secret, "ada")

    def shared_answers(paper):
        return paper.key("rectangle").answers.items() & assessed.key("rectangle").answers.items()

    firsts = [sound_paper(campus.assignment, secret, label) for label in labels]
    assert any(map(shared_answers, firsts))
    for first in firsts:
        assert {name for name, _ in shared_answers(first)} <= withheld(first, assessed)
    for label in labels:
        paper = draw_apart(assessed, secret, label)
        assert not shared_answers(paper)
        assert withheld(paper, assessed) == {"spread", "total_size"}


def test_a_choice_among_few_gets_no_feedback_even_when_it_differs(campus):
    folder = campus.course.root / "solutions/basics/spread"
    (folder / "question.py").write_text(
        "from grader import Question, choice\n"
        "question = Question(draw=lambda rng: {'n': int(rng.integers(100))},\n"
        "                    parts=[choice('parity', among=['even', 'odd'])])\n",
        "utf-8",
    )
    solution = "# %%\nn = {{ n }}\n\n# %%\nparity = ['even', 'odd'][n % 2]  # SOLUTION\n"
    (folder / "solution.py.j2").write_text(solution, "utf-8")
    assessed = sound_paper(campus.assignment, bytes(32), "ada")
    papers = [draw_apart(assessed, bytes(32), f"practice-{n}") for n in range(8)]
    assert {paper.key("spread").answers["parity"] for paper in papers} == {"even", "odd"}
    assert all(withheld(paper, assessed) == {"parity"} for paper in papers)
