import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support", "tests.publish.support", "tests.reviews.support")

from tests.support import CORE, imported, make_history  # noqa: E402

pytest_plugins = ["tests.browser", "tests.slow", "tests.templates"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def db(tmp_path):
    """The path of a database that does not exist yet."""
    return tmp_path / "results.db"


@pytest.fixture(scope="session")
def core_db(tmp_path_factory):
    """Every deepeval, judge-llm and regtrace sample. Tests must not change it."""
    return imported(tmp_path_factory.mktemp("core") / "results.db", CORE)


@pytest.fixture(scope="session")
def history(tmp_path_factory):
    """A folder of 24 runs of 150 cases, its database, and each run's known answers."""
    folder = tmp_path_factory.mktemp("history") / "runs"
    truth = make_history(folder, runs=24, cases=150)
    return folder, imported(folder.parent / "results.db", folder), truth
