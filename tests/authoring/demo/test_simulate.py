from random import Random

from grader.authoring.demo.simulate import simulated_work
from grader.course.folder import Course
from grader.course.variants.drawing import original_paper
from grader.course.worksheet import make_worksheet
from tests.conftest import make_course


def test_a_slip_leaves_the_later_questions_running(tmp_path, no_sandbox):
    course = Course.open(make_course(tmp_path))
    paper = original_paper(course.assignment("tiny"))
    worksheet, perimeters = make_worksheet(course, paper), set()
    for seed in range(150):
        names = {}
        for cell in simulated_work(worksheet, paper, Random(seed), slips=1).cells:
            if cell.role in ("given", "answer"):
                exec(cell.solved, names)
        perimeters.add(names["perimeter"])
    assert len(perimeters) > 1
