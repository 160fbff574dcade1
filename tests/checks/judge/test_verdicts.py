import pytest

from grader.checks.judge.verdicts import judge_part
from grader.checks.probes.observation import Failure, Observation
from tests.authors import answer, original_of, replace_in, write_question


def judged(paper, name, seen, earlier=None, accepted=()):
    key = paper.key(paper.assignment.question_of(name))
    return judge_part(key, key.parts[name], seen, earlier or {}, accepted)


@pytest.fixture
def paper(course_dir):
    return original_of(course_dir, "tiny")  # 30 by 70, at 12 a metre


def test_a_named_mistake_has_its_own_credit_and_feedback(paper):
    verdict = judged(paper, "perimeter", answer(100))
    assert (verdict.status, verdict.credit, verdict.mistake) == ("partial", 0.25, "two sides")
    assert verdict.feedback == "A rectangle has four sides."
    assert judged(paper, "perimeter", answer(101)).credit == 0


@pytest.mark.parametrize(
    ("perimeter", "cost", "credit"),
    [
        (answer(100), 1200, 1),
        (answer(100), 2400, 1),
        (answer(100), 1300, 0),
        (answer(200), 1200, 0),
        (answer(-5), -60, 0),
        (answer(0), 0, 0),
        (answer([100, 5]), 1200, 0),
        (Observation("blank"), 0, 0),
        (Observation("error", failure=Failure("NameError", "x")), 1200, 0),
    ],
)
def test_follow_through_needs_a_readable_answer_in_range(paper, perimeter, cost, credit):
    assert judged(paper, "cost", answer(cost), {"perimeter": perimeter}).credit == credit


def test_an_accepted_answer_earns_everything(paper):
    assert judged(paper, "perimeter", answer(100), accepted=["width + height"]).credit == 1
    assert judged(paper, "perimeter", answer(99), accepted=["width + height"]).credit == 0
    assert judged(paper, "perimeter", answer(99), accepted=["nonsense"]).status == "grader-fault"


@pytest.mark.parametrize(
    ("state", "status"),
    [
        ("undefined", "blank"),
        ("too-large", "unreadable"),
        ("timeout", "timeout"),
        ("out-of-memory", "out-of-memory"),
        ("error", "error"),
    ],
)
def test_each_way_to_have_no_answer_has_its_status(paper, state, status):
    assert judged(paper, "area", Observation(state)).status == status


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("question.py", "v.width + v.height", "v.widht", "'widht' is neither"),
        ("solution.py.j2", "2 * (width + height)", "1 / 0", "ZeroDivisionError"),
        ("solution.py.j2", "2 * (width + height)", "float('nan')", "perimeter"),
    ],
)
def test_our_failure_is_a_grader_fault_not_a_zero(course_dir, file, old, new, cause):
    replace_in(course_dir / "solutions/basics/rectangle" / file, old, new)
    verdict = judged(original_of(course_dir, "tiny"), "perimeter", answer(5))
    assert verdict.status == "grader-fault"
    assert cause in verdict.detail["fault"] and cause not in verdict.feedback


def test_a_mistake_counts_only_where_it_applies(course_dir):
    file = course_dir / "solutions/basics/rectangle/question.py"
    replace_in(file, "credit=0.25,", "credit=0.25, applies=lambda v: v.width > 30,")
    assert judged(original_of(course_dir, "tiny"), "perimeter", answer(100)).credit == 0


def test_an_authors_answer_type_cannot_give_undeclared_credit(course_dir):
    question = """
    from grader import AnswerType, Part, Question, Verdict

    class Half(AnswerType):
        def verdict(self, seen, case):
            return Verdict("correct", 1) if seen.value == 2 else Verdict("partial", 0.5)

    question = Question(parts=[Part("double", Half())])
    """
    write_question(course_dir, "q", "double = 2  # SOLUTION", question)
    verdict = judged(original_of(course_dir, "q"), "double", answer(3))
    assert verdict.status == "grader-fault" and "partial_credits" in verdict.detail["fault"]
