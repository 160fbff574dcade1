"""Spreading work over the cores."""

import pytest

from grader.errors import GraderError
from grader.formats.parallel import map_in_order


def test_results_before_an_item_that_cannot_be_read_still_come():
    def items():
        yield from range(5)
        raise GraderError("The download broke off.")

    found = []
    with pytest.raises(GraderError, match="broke off"):
        for each in map_in_order(str, items(), 4):
            found.append(each)
    assert found == ["0", "1", "2", "3", "4"]
