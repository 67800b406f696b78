"""The order of a run's results, which the run's list and a result's previous and next share."""

from sqlite3 import Connection
from typing import NamedTuple

from ...analysis.runs import Run
from ...sqlfiles import statements
from .filters import Filter

_SQL = statements(__file__, "sql/listing.sql")

BY_SCORE = "score:"  # Then a metric's name.


class Place(NamedTuple):
    result_id: int
    case_key: str
    variant: str | None
    heading: str | None  # The directory, if results are grouped by it.


def ordered_results(
    conn: Connection,
    run: Run,
    only: Filter,
    sort: str | None = None,
    *,
    lower_is_better: bool = False,
    by_directory: bool = False,
) -> list[Place]:
    name, _, metric = (sort or "status").partition(":")
    sql = _SQL["results"].format(
        condition=only.sql,
        directory="cases.directory" if by_directory else "null",
        order=_SQL[f"by_{name}"],
    )
    values = {"id": run.id, "sorted_metric": metric, "sign": -1 if lower_is_better else 1}
    return list(map(Place._make, conn.execute(sql, only.values | values)))
