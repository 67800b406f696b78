import shutil

import pytest

from tests.readers.support import (
    SECRET,
    TOOLS,
    lines_of,
    load,
    means,
    public,
    read_runs,
    rejection,
    save,
    totals,
)
from tests.support import column, imported, query, run_import

FOLDER = TOOLS / "lm-eval/v2"
(SUMMARY,), (GENERATED,), (CHOSEN,) = map(FOLDER.glob, ("results_*", "*_gen_*", "*_mc_*"))


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_the_means_are_the_tools_own(version, db):
    (summary,) = (TOOLS / "lm-eval" / version).glob("results_*")
    expected = {
        (task, name.removesuffix(",none")): mean
        for task, figures in load(summary)["results"].items()
        for name, mean in figures.items()
        if name.endswith(",none") and "stderr" not in name
    }
    imported(db, summary.parent)
    rows = query(db, "select suite, metric, mean from run_metrics join runs on runs.id = run_id")
    assert {(row["suite"], row["metric"]): row["mean"] for row in rows} == expected
    assert column(db, "select tool || total || model from runs") == ["lm-eval8dummy"] * 2


def test_an_extension_in_capitals_keeps_the_task(tmp_path):
    (run,) = read_runs(shutil.copy(GENERATED, tmp_path / f"{GENERATED.stem}.JSONL"))
    assert run.suite == "support_gen"


def test_a_public_file(db):
    assert totals(imported(db, public("lm-eval-math.jsonl"))) == ("lm-eval", 10, 0, 0, 0)
    assert means(db) == {"exact_match": 0}


def test_a_choice_is_shown_as_its_text():
    result = read_runs(CHOSEN)[0].results[0]
    assert (result.case.input, result.case.expected) == ("Can I return it?", "30 days")
    assert result.output == "no idea"  # -0.46, against -0.90 and -0.57.
    assert result.scores[0].reason == 'Expected "30 days", got "no idea"'


def test_two_filters_are_two_scores_of_one_result(tmp_path, db):
    samples = [
        sample | {"filter": name, "exact_match": mark}
        for name, mark in (("strict", 0), ("flexible", 1))
        for sample in lines_of(GENERATED)
    ]
    assert totals(imported(db, save(tmp_path / "samples.json", samples)))[1] == 8
    assert means(db) == {"exact_match,strict": 0, "exact_match,flexible": 1}


def test_an_older_file_with_a_metric_of_the_whole_task(tmp_path, db):
    sample = {
        "doc_id": 0,
        "doc": {"text": "Hi there"},
        "target": " there",
        "arguments": [["Hi", " there"]],
        "filtered_resps": [[-2.5, False]],
        "perplexity": -2.5,
        "acc": False,
        "bleu": ["a", "b"],
    }
    assert "details: bleu" in run_import(save(tmp_path / "old.json", [sample]), db).output
    assert means(db) == {"loglikelihood": -2.5, "acc": 0}


def test_the_summary_gives_the_model_and_the_directions_but_no_secret(tmp_path):
    summary = load(SUMMARY)
    summary["config"]["model_args"] = f"model=acme/small,token={SECRET},gateway={SECRET}"
    summary["higher_is_better"]["support_gen"]["exact_match"] = False
    save(tmp_path / SUMMARY.name, summary)
    shutil.copy(GENERATED, tmp_path)
    (run,) = read_runs(tmp_path / GENERATED.name)
    assert (run.results[0].variant, run.lower_is_better) == ("acme/small", {"exact_match"})
    assert SECRET not in repr(run)


def test_means_alone_get_advice(tmp_path, db):
    assert "--log_samples" in rejection(save(tmp_path / SUMMARY.name, load(SUMMARY)), db)
