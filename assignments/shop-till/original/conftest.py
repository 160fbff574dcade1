import pytest


class _Parameters(dict):
    def __getattribute__(self, name):
        return self[name] if name in self else super().__getattribute__(name)


@pytest.fixture(scope="session")
def params():
    """Your own numbers. Grading uses its own copy of this file."""
    return _Parameters({'tax': 20, 'width': 28})
