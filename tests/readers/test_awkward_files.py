"""Files as people really have them, in every format."""

import base64
import copy
import gzip
import json
import random

import pytest

from tests.readers.support import FORMAT_NAMED, FORMATS, put, rejection
from tests.support import assert_sound, column, imported, query, value

every_format = pytest.mark.parametrize("form", FORMATS, ids=lambda form: form.name)
_EVERYTHING = """
select runs.key, cases.key as case_key, name, input, status, output, latency_s_of_result, value
from runs
join (select *, latency_s as latency_s_of_result from results) as results on run_id = runs.id
join cases on cases.id = case_id
left join scores on result_id = results.id
order by scores.id
"""


def first_result_only(form):
    document = form.load()
    del form.rows(document)[1:]
    return document, form.rows(document)[0]


@every_format
@pytest.mark.parametrize(
    "written", [float("nan"), float("inf"), [True, False], "algebra", "B"], ids=str
)
def test_a_score_that_is_no_number_is_kept_as_written(form, written, tmp_path, db):
    document, row = first_result_only(form)
    raw = written if isinstance(written, str) else json.dumps(written)
    put(row, form.score, raw if form.name == "csv" else written)
    imported(db, form.write(tmp_path, document))
    assert column(db, "select value from scores where raw_value = ?", raw) == [None]
    assert value(db, "select sum(left_out) from run_metrics") == 1
    assert_sound(db)


@every_format
def test_an_object_as_a_score_gives_no_zero_and_valid_json(form, tmp_path, db):
    document, row = first_result_only(form)
    written = {"a": float("nan"), "b": 1}
    put(row, form.score, json.dumps(written) if form.name == "csv" else written)
    imported(db, form.write(tmp_path, document))
    assert column(db, "select value from scores where raw_value like '%NaN%'") == [None]
    for table in ("runs", "results", "scores"):
        assert (
            column(db, f"select details from {table} where not json_valid(coalesce(details, 1))")
            == []
        )


@every_format
@pytest.mark.parametrize(
    "resave",
    [
        pytest.param(lambda text: text.encode("utf-8-sig"), id="BOM"),
        pytest.param(lambda text: text.encode("utf-16"), id="UTF-16"),
        pytest.param(lambda text: ("\ufeff" + text).encode("utf-16-be"), id="UTF-16-BE"),
        pytest.param(lambda text: text.replace("\n", "\r\n").encode(), id="CRLF"),
        pytest.param(lambda text: f"\n\n{text}\n\n".encode(), id="blank-lines"),
        pytest.param(lambda text: gzip.compress(text.encode("utf-16")), id="gzip"),
    ],
)
def test_saving_a_file_again_changes_nothing(form, resave, tmp_path, db):
    path = form.write(tmp_path, form.load())
    clean = query(imported(tmp_path / "clean.db", path), _EVERYTHING)
    path.write_bytes(resave(path.read_text(encoding="utf-8")))
    assert query(imported(db, path), _EVERYTHING) == clean != []


@every_format
def test_a_legacy_encoding_is_named(form, tmp_path, db):
    document, row = first_result_only(form)
    put(row, form.output, "caf@")
    path = form.write(tmp_path, document)
    path.write_bytes(path.read_bytes().replace(b"caf@", "café".encode("cp1252")))
    message = rejection(path, db)
    assert "not UTF-8 or UTF-16" in message
    assert "0xE9" in message


@every_format
def test_a_long_cell_loads_whole(form, tmp_path, db):
    document, row = first_result_only(form)
    long = 'A "long", long\nreply' * 10_000
    put(row, form.output, long)
    assert value(imported(db, form.write(tmp_path, document)), "select output from results") == long
    assert len(long) == 200_000


@every_format
def test_an_image_is_stored_once_and_kept_out_of_the_text(form, tmp_path, db):
    image = random.Random(1).randbytes(1_500_000)
    document, row = first_result_only(form)
    put(row, form.output, f"Look: data:image/png;base64,{base64.b64encode(image).decode()}")
    form.rows(document).extend([row] * 3)
    imported(db, form.write(tmp_path, document))
    assert column(db, "select content from attachments") == [image]
    assert [output[:18] for output in column(db, "select output from results")] == [
        "Look: [attachment:"
    ] * 4
    assert db.stat().st_size < 2 * len(image)


@every_format
def test_two_results_with_one_id_are_both_kept(form, tmp_path, db):
    document, row = first_result_only(form)
    twin = copy.deepcopy(row)
    put(row, form.output, "first")
    put(twin, form.output, "second")
    form.rows(document).append(twin)
    imported(db, form.write(tmp_path, document))
    assert query(db, "select output, repeat from results order by repeat") == [
        {"output": "first", "repeat": 1},
        {"output": "second", "repeat": 2},
    ]


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("deepeval", {"success": False, "metricsData/0/error": "It broke."}),
        ("judge-llm", {"overall_success": False, "provider_result/error": "It broke."}),
        ("promptfoo", {"success": False, "failureReason": 2, "error": "It broke."}),
        ("inspect", {"error": {"message": "It broke."}}),
        ("json-list", {"error": "It broke."}),
        ("csv", {"error": "It broke."}),
    ],
)
def test_a_result_with_an_error_and_a_score_is_errored_once(name, changes, tmp_path, db):
    form = FORMAT_NAMED[name]
    document, row = first_result_only(form)
    for path, change in (changes | {form.score: 0.625}).items():
        put(row, path, change)
    imported(db, form.write(tmp_path, document))
    assert query(db, "select total, errored from runs") == [{"total": 1, "errored": 1}]
    assert value(db, "select error from results").endswith("It broke.")
    assert 0.625 in column(db, "select value from scores")


@pytest.mark.parametrize(
    "form", [form for form in FORMATS if form.time], ids=lambda form: form.name
)
def test_runs_are_ordered_by_the_real_instant(form, tmp_path, db):
    for stem, time in (("a", "2026-03-01T23:00:00-05:00"), ("b", "2026-03-02T01:00:00+0000")):
        document, row = first_result_only(form)
        row["id"] = stem
        put(document, form.time, time)
        if form.id:
            put(document, form.id, stem)
        imported(db, form.write(tmp_path, document, stem))
    times = column(db, "select started_at from runs order by sort_key")
    assert [time[:16] for time in times] == ["2026-03-02T01:00", "2026-03-02T04:00"]


@every_format
def test_a_file_that_was_cut_short_is_rejected(form, tmp_path, db):
    path = form.write(tmp_path, form.load())
    path.write_bytes(path.read_bytes()[:-40])
    assert "line" in rejection(path, db).lower()
