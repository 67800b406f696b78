import csv
import io
import json
import sys
import tracemalloc

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from datasette_evals.export.rows import ExportedRows
from datasette_evals.export.writers import write_csv
from datasette_evals.text import spreadsheet_safe
from tests.support import (
    CORE,
    deepeval_case,
    imported,
    key_of,
    query,
    run_datasette,
    value,
    write_deepeval_run,
)

HISTORY = CORE / "deepeval" / "history"


def export(db, *options):
    result = run_datasette("evals", "export", db, *options)
    assert result.exit_code == 0, result.output
    return result.stdout_bytes


def records(db, *options):
    return [json.loads(line) for line in export(db, "--format", "jsonl", *options).splitlines()]


def test_every_result_is_exported_with_unpacked_keys(core_db):
    rows = records(core_db)
    assert (len(rows), sum(row["status"] == "passed" for row in rows)) == (261, 181)
    (row,) = [r for r in rows if r["suite"] == "support-tools" and r["case"] == "order_tracking"]
    assert (row["meta_customer_tier"], row["meta_customer_orders"]) == ("gold", 14)
    assert (row["param_temperature"], row["tags"]) == (0.2, ["orders", "smoke"])
    assert row["retrieved"][0].startswith("A tracking link is emailed")


def test_filters(db):
    imported(db, HISTORY, CORE / "regtrace" / "runs")
    assert len(records(db, "--suite", "support-bot")) == 97
    assert len(records(db, "--run", key_of(db, "test_run_20261113_142720.json"))) == 17
    assert (
        len(records(db, "--suite", "support-bot", "--since", "2026-11-05", "--until", "2026-11-13"))
        == 49
    )
    assert len(records(db, "scores", "--suite", "ticket-summaries")) == 16
    assert records(db, "--since", "2030-01-01") == []
    assert run_datasette("evals", "export", db, "--run", "nope").exit_code == 2


def test_csv_cannot_start_a_formula_and_jsonl_is_exact(tmp_path, db):
    outputs = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", 'plain, "quoted"\r\nline', "日本語"]
    cases = [
        deepeval_case(f"c{n}", actualOutput=text, metadata={"n": -n})
        for n, text in enumerate(outputs)
    ]
    imported(db, write_deepeval_run(tmp_path, 0, cases))
    rows = list(csv.DictReader(io.StringIO(export(db).decode("utf-8-sig"), newline="")))
    assert [row["output"] for row in rows] == [f"'{text}" for text in outputs[:6]] + outputs[6:]
    assert rows[1]["meta_n"] == "-1"
    assert [row["output"] for row in records(db)] == outputs


def test_parquet_has_typed_columns(core_db, tmp_path):
    export(core_db, "-o", tmp_path / "results.parquet")
    export(core_db, "scores", "--since", "2030-01-01", "-o", tmp_path / "none.parquet")
    table = parquet.read_table(tmp_path / "results.parquet")
    assert (table.num_rows, parquet.read_table(tmp_path / "none.parquet").num_rows) == (261, 0)
    assert {
        name: table.schema.field(name).type
        for name in ("started_at", "repeat", "cost_usd", "meta_priority", "tags")
    } == {
        "started_at": pa.timestamp("ms", "UTC"),
        "repeat": pa.int64(),
        "cost_usd": pa.float64(),
        "meta_priority": pa.float64(),
        "tags": pa.list_(pa.string()),
    }


def test_parquet_scores_are_numbers(core_db, tmp_path):
    export(core_db, "scores", "--suite", "ticket-summaries", "-o", tmp_path / "scores.parquet")
    values = parquet.read_table(tmp_path / "scores.parquet")["value"]
    assert (values.type, len(values), values.null_count) == (pa.float64(), 16, 0)


def test_a_failed_export_leaves_the_old_file(core_db, tmp_path, monkeypatch):
    old = tmp_path / "results.parquet"
    old.write_text("old")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    result = run_datasette("evals", "export", core_db, "-o", old)
    assert (result.exit_code, "pip install pyarrow" in result.stderr) == (2, True)
    assert (old.read_text(), list(tmp_path.iterdir())) == ("old", [old])


@pytest.mark.parametrize("name", ["results.db", "results.xlsx"])
def test_the_database_itself_and_an_unknown_suffix_are_refused(db, name):
    result = run_datasette("evals", "export", imported(db, HISTORY), "-o", db.parent / name)
    assert result.exit_code == 2
    assert len(records(db)) == 97


def test_memory_does_not_grow_with_the_history(history, tmp_path, monkeypatch):
    monkeypatch.setattr("datasette_evals.export.rows._BATCH_ROWS", 100)

    def peak(*options):
        tracemalloc.start()
        export(history[1], "-o", tmp_path / "out.csv", *options)
        _, highest = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return highest

    assert peak() < 1.5 * peak("--until", "2026-01-05")


_CELLS = st.none() | st.integers() | st.floats(0.1, 0.9) | st.text('a ,"\r\n\té')


@given(st.lists(st.tuples(_CELLS, _CELLS), min_size=1))
def test_csv_is_what_the_csv_module_writes(table):
    rows = ExportedRows({"a,": "text", "b": "text"}, iter([list(zip(*table, strict=True))]), 0)
    write_csv(rows, ours := io.BytesIO())
    safe = [map(spreadsheet_safe, row) for row in table]
    csv.writer(theirs := io.StringIO()).writerows([rows.columns, *safe])
    assert ours.getvalue() == theirs.getvalue().encode("utf-8-sig")


@pytest.mark.parametrize("what", ["results", "scores"])
def test_rows_are_those_of_the_view_across_batches(core_db, monkeypatch, what):
    monkeypatch.setattr("datasette_evals.export.rows._BATCH_ROWS", 7)
    in_view = {row["id"]: row for row in query(core_db, f"select * from flat_{what}")}
    for row in records(core_db, what):
        wanted = in_view.pop(row["id"])
        for name in wanted.keys() - {"run_id", "case_id"}:
            is_list = isinstance(row[name], list)
            assert row[name] == (json.loads(wanted[name]) if is_list else wanted[name])
    assert in_view == {}


def test_a_run_named_with_a_variant_gives_only_that_variant(tmp_path, db):
    (tmp_path / "t.csv").write_text("input,output,model,passed\nQ,A,small,0\nQ,B,large,1\n")
    key = value(imported(db, tmp_path / "t.csv"), "select key from runs")

    def outputs(*names):
        options = [f"--run={key}{name}" for name in names]
        lines = run_datasette("evals", "export", db, "--format=jsonl", *options).stdout
        return [json.loads(line)["output"] for line in lines.splitlines()]

    assert outputs(":large") == ["B"]
    assert outputs(":large", ":large", "") == ["A", "B"]
