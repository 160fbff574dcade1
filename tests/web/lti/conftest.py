from functools import cache

import pytest

from grader.lms.lti import registration
from tests.web.lti.connected import Connected


@pytest.fixture(scope="package", autouse=True)
def _one_key():
    """Making a key is most of what connecting costs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(registration, "generate_key_pair", cache(registration.generate_key_pair))
        yield


@pytest.fixture
def apart(campus):
    """Not registered yet."""
    made = Connected(campus)
    with made.lms:
        yield made


@pytest.fixture
def both(apart):
    return apart.connect()
