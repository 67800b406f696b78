"""What several pages say about runs and results."""

import json
from collections.abc import Iterable, Sequence
from sqlite3 import Connection

from ...analysis.pairing import Folded, fold_results
from ...analysis.runs import StoredRun
from ...sqlfiles import statements
from .filters import Filter
from .rows import Row, grouped, rows, rows_for

_SQL = statements(__file__, "sql/summaries.sql")


def metric_totals(conn: Connection, run_ids: Iterable[int], variants: Filter) -> list[Row]:
    """Each metric in each run, over the variants that the filter leaves."""
    return rows_for(conn, _SQL["metrics"].format(variants=variants.sql), run_ids, **variants.values)


def folded(repeats: Sequence[Row], passes_needed: int | None = None) -> Folded:
    """One case on one variant in one run, from rows that are in the order of their repeats."""
    results = (
        (r.id, (r.key, r.input_key), r.variant, r.case_id, r.flaky, r.status) for r in repeats
    )
    (case,) = fold_results(results, passes_needed)
    return case


def results_of_cases(conn: Connection, run: StoredRun, case_keys: Iterable[str]) -> list[Row]:
    """Every variant and repeat of these cases."""
    return rows(conn, _SQL["of_cases"], {"run": run.id, "keys": json.dumps(list(case_keys))})


def listed_results(conn: Connection, result_ids: Iterable[int]) -> dict[int, Row]:
    """What a list shows of each result, by id: `evidence.Shown`'s fields, and its scores."""
    found = {row.id: row for row in rows_for(conn, _SQL["results"], result_ids)}
    scores = grouped(rows_for(conn, _SQL["scores"], found), "result_id")
    for row in found.values():
        row.scores = scores[row.id]
    return found
