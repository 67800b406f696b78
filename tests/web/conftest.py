import pytest

from tests.support import deepeval_case, imported, query, write_deepeval_run
from tests.web.site import Site


@pytest.fixture(scope="session")
def shop_db(tmp_path_factory):
    """Three runs, small enough to count by hand.

    Run 1 (model small, 1 January) and run 2 (small, 3 January) are of suite shop; run 3 (large,
    3 January) is of suite help. In each, case i of 0 to 9 has the score i / 10, a latency of i
    seconds, and the tag even or odd; cases 0 and 1 also have the tag smoke. Cases below 5 fail,
    and in run 2 so does case 5.
    """
    folder = tmp_path_factory.mktemp("shop")
    runs = [(0, "shop", "small", 5), (48, "shop", "small", 6), (50, "help", "large", 5)]
    for hour, suite, model, first_pass in runs:
        cases = [
            deepeval_case(
                f"case-{i}",
                i >= first_pass,
                score=i / 10,
                reason="Mentions a refund." if i in (2, 7) else "Plain.",
                completionTime=i,
                tags=["odd" if i % 2 else "even", *["smoke"] * (i < 2)],
                retrievalContext=[f"Passage for {i}", "Shared passage"],
                metadata={"level": i % 3},
            )
            for i in range(10)
        ]
        write_deepeval_run(folder / "runs", hour, cases, suite, hyperparameters={"model": model})
    return imported(folder / "results.db", folder / "runs")


@pytest.fixture(scope="session")
def shop(shop_db):
    return Site(shop_db)


@pytest.fixture
def other_db(tmp_path):
    """Someone else's database, with names like ours."""
    path = tmp_path / "other.db"
    query(path, "create table results (id integer primary key, status, value, output, tags)")
    for status in ("passed", "passed", "failed"):
        values = (status, 0.5, "https://example.com/a", '["=1"]')
        query(path, "insert into results values (null, ?, ?, ?, ?)", *values)
    return path


@pytest.fixture
def site_of(tmp_path, db):
    """Serves one run of these deepeval cases."""

    def make(cases, **fields):
        write_deepeval_run(tmp_path / "runs", 0, cases, **fields)
        return Site(imported(db, tmp_path / "runs"))

    return make
