"""`datasette evals themes`, with the real model. Skipped where that cannot be fetched."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError

from benchmarks import themes as benchmark
from datasette_evals import themes
from datasette_evals.store.merge import copy_runs
from datasette_evals.themes import clustering
from tests.support import ROOT, ask, column, imported, key_of, query, run_datasette, value

ANNOTATED = ROOT.parent / "shared" / "reasons" / "annotated.zip"
RETAIL = benchmark.model_labelled()["retail_support"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """The default model, as a folder."""
    folder = tmp_path_factory.mktemp("model")
    try:
        for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
            shutil.copy(hf_hub_download(themes.DEFAULT_MODEL, name), folder)
    except EntryNotFoundError:
        if os.environ.get("CI"):
            raise
        pytest.skip("The model cannot be fetched.")
    return folder


def grouped(database, model):
    result = run_datasette("evals", "themes", database, "--model", model)
    assert result.exit_code == 0, result.output
    return result.output


def assert_reaches(sets, target):
    quality = benchmark.together(list(map(benchmark.measure, sets.values())))
    assert quality.index >= target
    assert quality.right_pairs >= 0.9 * quality.pairs > 0
    assert quality.one_offs_alone >= 0.7 * quality.one_offs > 0
    assert quality.others_alone <= 0.25 * quality.others


def test_the_index_is_that_of_a_worked_example():
    assert benchmark.adjusted_rand_index("aaabbb", "xxyyzz") == pytest.approx(0.8 / 3.3)


def test_model_labelled_causes_are_found(model):
    assert_reaches(benchmark.model_labelled(), 0.55)


@pytest.mark.skipif(not ANNOTATED.exists(), reason="These sets may not be copied.")
def test_annotated_causes_are_found(model):
    assert_reaches(benchmark.annotated(ANNOTATED), 0.60)


def test_only_new_reasons_are_read_and_themes_keep_their_identity(tmp_path, db, model):
    first = benchmark.write_run(tmp_path, RETAIL[:50])
    assert "(50 newly read)" in grouped(imported(db, first), model)
    before = {row["theme_key"]: row["theme"] for row in ask(db, "failure_themes")[:3]}
    imported(db, benchmark.write_run(tmp_path, RETAIL, hour=1))
    assert {row["change"] for row in ask(db, "failure_themes")} == {None}
    assert "(20 newly read)" in grouped(db, model)
    after = ask(db, "failure_themes")
    assert before.items() <= {row["theme_key"]: row["theme"] for row in after}.items()
    assert after[0]["change"]
    assert "(0 newly read)" in grouped(db, model)
    assert ask(db, "failure_themes") == after


def test_the_order_of_import_does_not_matter(tmp_path, model):
    files = [benchmark.write_run(tmp_path, RETAIL[hour::2], hour) for hour in range(2)]
    found = []
    for step in (1, -1):
        for file in files[::step]:
            database = imported(tmp_path / f"{step}.db", file)
        grouped(database, model)
        found.append(query(database, 'select "case", theme from flat_scores order by 1'))
    assert found[0] == found[1]


@pytest.mark.parametrize("metric", ["contains", RETAIL[0]["metric"], RETAIL[1]["metric"]])
def test_many_failures_with_one_reason_do_not_split_a_judges_themes(tmp_path, db, model, metric):
    reason = 'Expected the output to contain "{}"'
    assertions = [
        {"case": f"a{n}", "input": "", "metric": metric, "reason": reason.format(n)}
        for n in range(200)
    ]
    grouped(imported(db, benchmark.write_run(tmp_path, RETAIL + assertions)), model)
    found = benchmark.themes_of(db)[: len(RETAIL)]
    assert benchmark.adjusted_rand_index([row["cause"] for row in RETAIL], found) >= 0.55


def test_one_case_that_keeps_failing_is_a_one_off(tmp_path, db, model):
    reasons = ["The reply is sarcastic.", "The reply is very sarcastic.", "It is sarcastic again."]
    for hour, reason in enumerate(reasons):
        imported(db, benchmark.write_run(tmp_path, [RETAIL[0] | {"reason": reason}], hour))
    assert "0 themes and 3 one-offs" in grouped(db, model)


def test_a_copy_has_the_themes_but_no_vectors_and_no_name_from_another_run(tmp_path, db, model):
    old = benchmark.write_run(tmp_path, RETAIL[:35])
    grouped(imported(db, old), model)
    new = benchmark.write_run(tmp_path, RETAIL[35:], hour=1)
    grouped(imported(db, new), model)
    copy, key = tmp_path / "copy.db", key_of(db, new)
    copy_runs(db, copy, column(db, "select id from runs where key = ?", key))
    whole, part = (ask(database, "failure_themes", run=key) for database in (db, copy))
    assert {r["theme_key"]: r["failures"] for r in part} == {
        r["theme_key"]: r["failures"] for r in whole
    }
    assert value(copy, "select count(*) from _patterns") == 35
    assert {row["theme"] for row in part} <= set(column(copy, "select name from _patterns"))
    assert value(copy, "select count(*) from _pattern_vectors") == 0
    assert "(0 newly read)" in grouped(imported(tmp_path / "merged.db", db), model)


def test_themes_last_in_a_history_that_is_kept_as_one_database_a_job(tmp_path, model):
    jobs = []
    for hour, failures in enumerate((RETAIL[:50], RETAIL[50:])):
        jobs.append(
            imported(tmp_path / f"{hour}.db", benchmark.write_run(tmp_path, failures, hour))
        )
        merged = imported(tmp_path / f"merged-{hour}.db", *jobs)
        assert f"({len(failures)} newly read)" in grouped(merged, model)
        themes.copy_themes(merged, jobs[-1])
    again = imported(tmp_path / "again.db", *jobs)
    assert "(0 newly read)" in grouped(again, model)
    assert ask(again, "failure_themes") == ask(merged, "failure_themes")


@pytest.mark.parametrize("files", [None, [], ["tokenizer.json", "model.onnx"]])
def test_a_model_that_cannot_be_loaded_changes_nothing(tmp_path, db, files):
    before = imported(db, benchmark.write_run(tmp_path, RETAIL)).read_bytes()
    folder = Path(tmp_path, "model")
    if files is not None:
        folder.mkdir()
        for name in files:
            (folder / name).write_text("{}")
    result = run_datasette("evals", "themes", db, "--model", folder)
    assert result.exit_code == 1
    assert f"{folder} could not be loaded, so nothing was changed" in result.output
    assert db.read_bytes() == before


def test_without_the_extra_it_says_what_to_install(tmp_path, db, monkeypatch):
    monkeypatch.setattr(themes, "find_spec", lambda name: None)
    result = run_datasette("evals", "themes", imported(db, benchmark.write_run(tmp_path, RETAIL)))
    assert result.exit_code == 1
    assert "pip install '.[themes]'" in result.output


def test_one_offs_that_fail_in_many_runs_do_not_make_each_other_a_theme():
    """Two cases are slightly alike, and each has twenty wordings of its own reason."""
    chance = np.random.default_rng(1)
    own = chance.normal(size=(30, 384))
    own[1] += 0.35 * own[0]
    for runs in (1, 20):
        cases = np.repeat(np.arange(30), runs)
        vectors = own[cases] + 0.3 * chance.normal(size=(len(cases), 384))
        found = clustering.clusters(vectors, cases, np.ones(len(cases)), np.zeros_like(cases))
        assert all(len(set(cases[rows])) == 1 for rows in found)


def test_more_rows_than_are_clustered_at_once(monkeypatch):
    """The last cause occurs only past the first batch."""
    monkeypatch.setattr(clustering, "_AT_ONCE", 50)
    chance = np.random.default_rng(1)
    causes = np.array([*chance.integers(0, 3, 200), *[3] * 10])
    vectors = chance.normal(size=(4, 384))[causes] + chance.normal(size=(210, 384))
    found = clustering.clusters(vectors, np.arange(210), np.ones(210), np.zeros(210, int))
    assert sorted(map(sorted, found)) == sorted(list(np.flatnonzero(causes == n)) for n in range(4))
