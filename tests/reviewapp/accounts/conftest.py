import pytest

from tests.reviewapp.conftest import make_user


@pytest.fixture
def owner(app):
    return make_user("owner")
