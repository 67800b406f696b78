"""A damaged file gets a message. A mistake in our own code gets a traceback."""

import pytest

from datasette_evals.model import Case
from datasette_evals.readers import deepeval
from datasette_evals.store.stage import Stage
from tests.readers.support import rejection, write
from tests.support import run_import, write_deepeval_run


@pytest.fixture
def run(tmp_path):
    return write_deepeval_run(tmp_path / "runs", 1, {"a": True})


def raising(error):
    def fail(*_):
        raise error

    return fail


@pytest.mark.parametrize("error", [KeyError, TypeError, ValueError, AttributeError, IndexError])
def test_a_mistake_in_the_store(error, run, db, monkeypatch):
    monkeypatch.setattr(Stage, "add", raising(error("ours")))
    with pytest.raises(error, match="ours"):
        run_import(run, db)


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        (lambda case, *_: case.gett("name"), AttributeError),
        (lambda *_: Case("a", "b").question, AttributeError),
        (lambda *_: Case("a", question="b"), TypeError),
        (lambda *_: Case("a"), TypeError),
        (lambda *_: 1 / 0, ZeroDivisionError),
    ],
)
def test_a_mistake_in_a_reader(mistake, error, run, db, monkeypatch):
    monkeypatch.setattr(deepeval, "_result", mistake)
    with pytest.raises(error):
        run_import(run, db)


def test_what_may_be_either_says_where_reading_stopped(run, db):
    run.write_text('{"testCases": [{"trace": 7}], "testPassed": 1}')
    assert "fault of its reader, at deepeval/__init__.py, line" in rejection(run, db)


def test_a_run_that_does_not_fit_in_memory(run, db, monkeypatch):
    monkeypatch.setattr(Stage, "add", raising(MemoryError()))
    assert "memory" in rejection(run, db)


def test_a_time_that_the_store_cannot_hold(tmp_path, db):
    table = write(tmp_path / "a.csv", "input,output,passed,date\na,b,1,0001-01-01T00:00:00+14:00\n")
    assert "outside the years" in rejection(table, db)
