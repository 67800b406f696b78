import pytest

from tests.support import deepeval_case, imported, write_deepeval_run


@pytest.fixture
def small_db(db, tmp_path):
    """Three runs of `suite` and one of `other`. Only run N holds the word `onlyinN`."""
    for hour, suite in enumerate(["suite", "suite", "suite", "other"]):
        cases = [
            deepeval_case(f"{suite}-steady", actualOutput=f"onlyin{hour}"),
            deepeval_case(f"{suite}-breaks", hour < 2),
            deepeval_case(f"{suite}-third"),
            deepeval_case(f"case onlyin{hour}", retrievalContext=[f"passage onlyin{hour}"]),
        ]
        write_deepeval_run(tmp_path / "runs", hour, cases, suite)
    return imported(db, tmp_path / "runs")


@pytest.fixture
def site(tmp_path):
    """The path of a site that does not exist yet."""
    return tmp_path / "www" / "site"
