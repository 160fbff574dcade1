from tests.gradebook.marks.conftest import term

__all__ = ["term"]
