import pytest

from tests.gradebook.marks.staged import Staged


@pytest.fixture
def term(tmp_path):
    staged = Staged(tmp_path / "course")
    yield staged
    staged.book.close()
