"""Reviews of an answer that holds a credential which an earlier release did not know."""

import pytest

from datasette_evals import credentials
from datasette_evals.store import reviews
from tests.formats.leaky import KEY, leaks
from tests.reviews.support import add, outcomes, run_keys, run_review, saved
from tests.support import column, deepeval_case, imported, write_deepeval_run


@pytest.fixture
def earlier(tmp_path, db, monkeypatch):
    case = deepeval_case(f"Uses {KEY}", False, actualOutput=f"It is {KEY}")
    write_deepeval_run(tmp_path / "runs", 0, [case])
    with monkeypatch.context() as patch:
        patch.setattr(credentials, "may_hold_any", lambda text: False)
        (run,) = run_keys(imported(db, tmp_path / "runs"))
        add(db, [(run, f"Uses {KEY}", "", "pass", "", "ana")])
        file = saved(db)
    reviews._redacted.cache_clear()
    assert leaks(db) and KEY in column(db, "select output from reviews")[0]
    return db, file


@pytest.mark.parametrize("way", ["merged", "added from its file"])
def test_a_review_stays_with_its_answer_and_brings_no_credential(earlier, tmp_path, way):
    (old, file), new = earlier, tmp_path / "new.db"
    if way == "merged":
        imported(new, old)
    else:
        assert run_review(imported(new, tmp_path / "runs"), "--add", file).exit_code == 0
    assert list(outcomes(new, *run_keys(new)).values()) == ["overruled"]
    assert leaks(new) == []
