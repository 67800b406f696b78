import pytest

from tests.reviews.support import two_runs


@pytest.fixture
def runs_db(tmp_path):
    return two_runs(tmp_path)
