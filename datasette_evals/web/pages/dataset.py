"""A run's list, or a review queue, as a file of test cases."""

import io
from sqlite3 import Connection

from ...export.datasets import SHAPES, write_dataset
from . import queues
from .visit import PageVisit, run_or_problem

PARAMETERS = ("for", *queues.PARAMETERS)


def dataset(conn: Connection, visit: PageVisit) -> tuple[bytes, str, dict[str, str]]:
    run = run_or_problem(conn, visit.required("run"))
    tool = visit.choice("for", SHAPES) or visit.required("for")
    runs = queues.covered_runs(conn, visit, run)
    items = queues.queued(conn, visit, runs, queues.all_results(conn, visit, runs))
    # The random queue is the whole run. Its sample is the part that has been read.
    ids = [item.result_id for item in items if item.is_sampled or not visit.get("queue")]
    write_dataset(conn, ids, tool, file := io.BytesIO(), as_lines=False)
    headers = {"content-disposition": f'attachment; filename="{tool}-cases-{run.key}.json"'}
    return file.getvalue(), "application/octet-stream", headers
