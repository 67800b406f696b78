"""The order of a run's results, which the run's list and a result's previous and next share."""

from sqlite3 import Connection

from ...analysis.runs import Run
from ...sqlfiles import statements
from .filters import Filter

_SQL = statements(__file__, "sql/listing.sql")

BY_SCORE = "score:"  # Then a metric's name.


def ordered_results(
    conn: Connection,
    run: Run,
    only: Filter,
    sort: str | None = None,
    *,
    lower_is_better: bool = False,
    by_directory: bool = False,
) -> list[tuple[int, str | None]]:
    """Each result's id and, if that is what they are grouped by, its directory."""
    name, _, metric = (sort or "status").partition(":")
    sql = _SQL["results"].format(
        condition=only.sql,
        directory="cases.directory" if by_directory else "null",
        order=_SQL[f"by_{name}"],
    )
    values = {"id": run.id, "sorted_metric": metric, "sign": -1 if lower_is_better else 1}
    return list(map(tuple, conn.execute(sql, only.values | values)))
