"""Times every page, canned query and facet of one database, as peer_pages.py times the peer's.

    python -m benchmarks.time_pages results.db

Prints JSON: for each, the median milliseconds of three requests, the bytes, and any fault. The
database is written to before the three, so no page gains from another's work. `first_ms` is the
time of the first request after a write. Datasette keeps its default settings, so a query past its
time limit shows as a fault.
"""

import asyncio
import json
import sqlite3
import statistics
import sys
import time
from contextlib import closing
from pathlib import Path

from datasette.app import Datasette

from datasette_evals import links
from datasette_evals.analysis.comparison import Comparison
from datasette_evals.analysis.history import History
from datasette_evals.analysis.selection import select
from datasette_evals.queries import canned_queries
from datasette_evals.store.database import reading


def paths(database):
    with reading(database) as conn:
        comparison = Comparison(select(History(conn)).pairs[0])
        case = (comparison.evidence("regressed", 1) or comparison.evidence("still_passing", 1))[
            0
        ].latest
    head = comparison.head
    return {
        "database page": "",
        "overview": links.OVERVIEW,
        "run": links.run(head.key),
        "compare": links.compare(None, None),
        "leaderboard page": links.leaderboard(),
        "case": links.case(case.case_key, head.suite),
        "result": links.result(case.run_key, case.case_key, case.variant, case.repeat),
        "search, common word": links.search("ba"),
        "search, rare word": links.search("zugzwang"),
        "search, prefix and exclusion": links.search("dokos* -ko"),
        "review page": links.review(run=head.key),
        "judges page": links.judges(),
        **{f"{name} table": f"/{name}" for name in ("runs", "results", "scores")},
        **{name: f"/{name}" for name in ("flat_results", "flat_scores")},
        "scores facets": "/scores?_facet=metric&_facet=passed",
        "results of a run, faceted": f"/flat_results?run={head.key}",
        "histogram of all scores": "/scores?_facet_histogram=value",
        "results, sorted": "/flat_results?_sort_desc=judge_cost_usd",
        "scores, newest first": "/flat_scores?_sort_desc=started_at",
        "results, searched": "/flat_results?_search=ba",
        "results JSON": "/results.json",
        "failures CSV": "/failures.csv",
        **{name: links.query(name) for name in canned_queries()},
        "case_history of one case": links.query("case_history", case="case-000007"),
    }


def write_to(database):
    """Changes nothing, but readers have to assume that it did."""
    with closing(sqlite3.connect(database, isolation_level=None)) as conn:
        ((version,),) = conn.execute("pragma user_version").fetchall()
        conn.execute(f"pragma user_version = {version}")


async def main(database):
    datasette = Datasette([str(database)])
    figures = {}
    for name, path in paths(database).items():
        samples = []
        for is_after_write in (True, False, False, True):
            if is_after_write:
                write_to(database)
            started = time.perf_counter()
            response = await datasette.client.get(f"/{database.stem}{path}")
            samples.append(time.perf_counter() - started)
        fault = response.status_code != 200 or "facets timed out" in response.text
        figures[name] = {
            "ms": 1000 * statistics.median(samples[:3]),
            "first_ms": 1000 * samples[3],  # The very first request also compiles the templates.
            "bytes": len(response.content),
            "fault": fault and (response.status_code if response.is_error else "facet"),
        }
    print(json.dumps(figures))


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
