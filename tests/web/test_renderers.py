"""The processes that make the slow pages, for real."""

import os
from contextlib import closing

import pytest
from werkzeug.exceptions import ServiceUnavailable

from grader.errors import GraderError
from grader.tutor.facade import OpenAssignment
from grader.web.work.renderers import Renderers


def die(assignment):
    os._exit(1)


def test_a_process_acts_in_the_tutors_name_passes_refusals_on_and_is_replaced(campus):
    campus.hand_in("ada", swap=("width * height", "1"))
    attempt, files = campus.mark("ada").attempt, {"tiny.ipynb": campus.solved("ada")}
    repair = (OpenAssignment.repair, campus.opened("Tom Tutor"), attempt, files)
    with closing(Renderers(campus.course.root, 1)) as renderers:
        with pytest.raises(ServiceUnavailable):
            renderers.call(die, campus.opened())
        with pytest.raises(GraderError, match="Give a reason"):
            renderers.call(*repair, reason="")
        [move] = renderers.call(*repair, reason="a slip").moves
    assert move.change.who == "Tom Tutor" and campus.mark("ada").parts["area"].score == 2
