"""Times publishing again after one new run, against the first publish.

python -m benchmarks.republishing results.db
"""

import os
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.timing import DATASETTE, met, print_table, run

LAST = "50"
HISTORIES = {
    "no commits": "select 1",
    "every run on main": "update runs set git_branch = 'main', git_commit = key || key",
}
DELETE_NEWEST = "delete from runs where sort_key = (select max(sort_key) from runs)"


def measure(database: Path, scratch: Path) -> None:
    rows = []
    for history, describing in HISTORIES.items():
        with tempfile.TemporaryDirectory(dir=scratch) as name:
            site = Path(name, "site")
            after = _changed_copy(database, Path(name, "after"), describing)
            before = _changed_copy(after, Path(name, "before"), DELETE_NEWEST)
            first = _publish(before, site)
            old_files = _files(site)
            again = _publish(after, site)
            files = _files(site)
        changed = sum(
            len(content) for path, content in files.items() if old_files.get(path) != content
        )
        figures = [
            ("Seconds", first[0], again[0], 0.3),
            ("Seconds of CPU", first[1], again[1], None),
            ("MB written", sum(map(len, old_files.values())) / 1e6, changed / 1e6, 0.15),
        ]
        for what, one, other, target in figures:
            verdict = [f"{target}x", met(other / one <= target)] if target else ["", ""]
            rows.append(
                [history, what, f"{one:.1f}", f"{other:.1f}", f"{other / one:.2f}x", *verdict]
            )
    headers = ["History", "What", "First", "Again", "Ratio", "At most", "Met"]
    print_table(f"Publishing again after one new run, --last {LAST}", headers, rows)


def _publish(database: Path, site: Path) -> tuple[float, float]:
    """The seconds that it takes, on the clock and of CPU."""
    before = os.times()
    cost = run(DATASETTE, "publish", "static", database, "-o", site, "--last", LAST)
    after = os.times()
    used = after.children_user + after.children_system
    return cost.seconds, used - before.children_user - before.children_system


def _changed_copy(database: Path, folder: Path, statement: str) -> Path:
    folder.mkdir()
    copy = Path(shutil.copyfile(database, folder / "results.db"))
    with closing(sqlite3.connect(copy)) as conn, conn:
        conn.execute(statement)
    return copy


def _files(site: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in site.rglob("*") if path.is_file()}


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    measure(Path(sys.argv[1]), Path(tempfile.gettempdir()))
