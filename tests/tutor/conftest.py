from tests.marks.conftest import term

__all__ = ["term"]
