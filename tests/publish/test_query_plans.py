"""The browser's SQLite is older than most servers', and plans some queries differently."""

import json
import shutil
import subprocess
from pathlib import Path

from datasette_evals.analysis import evidence
from datasette_evals.queries import canned_queries
from datasette_evals.sqlfiles import statements
from tests.publish.support import give_up, pyodide_folder


def test_no_query_works_out_a_view_for_every_stored_result(small_db):
    node = shutil.which("node") or give_up("Node.js is not installed")
    asked = {name: query.sql for name, query in canned_queries().items()}
    asked["evidence"] = statements(evidence.__file__, "sql/evidence.sql")["shown"]
    asked["slow"] = "select * from results join _reasons on result_id = id where id = 1"
    command = [node, Path(__file__).with_name("query_plans.mjs"), pyodide_folder(), small_db]

    done = subprocess.run(command, input=json.dumps(asked), capture_output=True, text=True)

    assert not done.returncode, done.stderr[-2000:]
    plans = json.loads(done.stdout).items()
    views = {"MATERIALIZE _reasons", "MATERIALIZE _themed"}
    assert [name for name, steps in plans if views & set(steps)] == ["slow"]
