"""What is kept between requests must never outlast the data that it came from."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from datasette_evals.analysis.comparison import Comparison
from datasette_evals.analysis.gate import Check
from datasette_evals.analysis.recent import RecentAnswers
from datasette_evals.analysis.selection import select
from datasette_evals.analysis.snapshot import current_history


@pytest.fixture
def bot(add, db):
    """Two runs, of which the second breaks a case."""
    add()
    add({"a": True, "b": False, "c": True})
    return db


@pytest.fixture
def connect(bot, tmp_path):
    path, opened = shutil.copy(bot, tmp_path / "copy.db"), []

    def connect():
        opened.append(sqlite3.connect(path, isolation_level=None, check_same_thread=False))
        return opened[-1]

    yield connect
    for conn in opened:
        conn.close()


def regressions(conn):
    return Comparison.of(select(current_history(conn)).pairs[0]).counts["regressed"]


def test_connections_share_a_history_and_each_thread_reads_with_its_own(connect):
    first, second = connect(), connect()
    history = current_history(first)
    with ThreadPoolExecutor(1) as other_thread:
        theirs = other_thread.submit(lambda: (h := current_history(second), h.conn)).result()
    assert theirs == (history, second)
    assert history.conn is first


def test_an_edit_that_leaves_the_runs_alone_reaches_old_and_new_connections(connect):
    old = connect()
    assert regressions(old)
    connect().execute("update results set status = 'passed'")
    assert regressions(connect()) == regressions(old) == 0


def test_a_transaction_from_before_a_change_does_not_pass_its_history_on(connect):
    early = connect()
    early.execute("begin")
    ((runs,),) = early.execute("select count(*) from runs")
    connect().execute("delete from runs where id = (select max(id) from runs)")
    seen = (current_history(conn).jobs for conn in (early, connect()))
    assert [sum(len(job.runs) for job in jobs) for jobs in seen] == [runs, runs - 1]


def test_changes_that_are_not_committed_stay_with_their_connection(connect):
    writer = connect()
    writer.execute("begin")
    writer.execute("update results set status = 'passed'")
    assert regressions(writer) == 0
    assert regressions(connect())


def test_a_file_that_takes_the_place_of_another_is_read_anew(bot, tmp_path):
    path, other = (shutil.copy(bot, tmp_path / name) for name in ("served.db", "other.db"))
    with closing(sqlite3.connect(path)) as conn:
        assert regressions(conn)
    with closing(sqlite3.connect(other, isolation_level=None)) as conn:
        conn.execute("update results set status = 'passed'")
    other.replace(path)
    with closing(sqlite3.connect(path)) as conn:
        assert regressions(conn) == 0


def test_threads_that_judge_at_once_agree(connect):
    def findings(conn):
        check = Check(select(current_history(conn)))
        return [(one.kind, one.fails, one.sentence(str)) for one, _ in check.everything_said()]

    with ThreadPoolExecutor(6) as threads:
        first, *others = threads.map(findings, [connect() for _ in range(12)])
    assert any(fails for _, fails, _ in first)
    assert all(other == first for other in others)


def test_recent_answers_make_room_by_number_and_by_size():
    recent, worked_out = RecentAnswers(), []

    def ask(*questions, results=1):
        worked_out.clear()
        for question in questions:
            assert recent.get(question, results, lambda q=question: worked_out.append(q) or q)
        return "".join(worked_out)

    assert ask(*"abcdefgha") == "abcdefgh"
    assert ask(*"iab") == "ib"
    assert ask(*"xxyx", results=1_000_000) == "xyx"
    assert ask("themes of x", results=0) and not ask("x", results=1_000_000)
