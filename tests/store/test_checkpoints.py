from pathlib import Path

from datasette_evals.store import checkpoints, database
from tests.support import value

MB = 1_000_000


def test_the_log_stays_short_and_every_row_arrives(db, monkeypatch):
    monkeypatch.setattr(checkpoints, "_LONGEST_LOG_BYTES", 3 * MB)
    sizes = []
    with database.writing(db) as conn:
        conn.execute("create table mine (content)")
        with checkpoints.checkpoints_in_background(conn) as checkpoint:
            for _ in range(20):
                conn.execute("insert into mine values (randomblob(?))", [MB])
                sizes.append(Path(f"{db}-wal").stat().st_size)
                checkpoint()
        assert conn.execute("pragma wal_autocheckpoint").fetchone()[0] == 1000
    assert max(sizes) < 5 * MB
    assert value(db, "select sum(length(content)) from mine") == 20 * MB
