"""What becomes public, and what does not."""

import json

import pytest

import datasette_evals
from datasette_evals.publish import site_database
from datasette_evals.publish.choosing import Choice
from datasette_evals.publish.contents import copy_public_runs
from tests.publish.support import database_of, every_byte, published, run_keys, run_publish, visit
from tests.support import column, imported, query, run_datasette, write_deepeval_run

LEFT_OUT = b"was left out of the site"


def test_runs_left_out_are_in_no_byte(small_db, site, tmp_path):
    first, second, third, other = run_keys(small_db)
    everything = every_byte(published(small_db, site))
    assert all(f"onlyin{n}".encode() in everything for n in range(4))

    result = run_publish(small_db, site, "--suite", "suite", "--last", 2)

    assert "suite: 2 runs, 8 results" in result.output and "Left out: 2 runs." in result.output
    assert run_keys(database_of(site, tmp_path / "copy")) == [second, third]
    everything = every_byte(site)
    for gone in ("onlyin0", "onlyin3", "other-steady", first, other):
        assert gone.encode() not in everything


def test_deleted_rows_and_own_tables_are_not_published(small_db, site):
    query(small_db, "delete from runs where suite = 'other'")
    query(small_db, "create table notes as select 'private note' as note")

    result = run_publish(small_db, site)

    assert "not part of a run: notes" in result.output
    assert b"onlyin3" not in every_byte(site) and b"private note" not in every_byte(site)


def test_old_links_say_that_their_run_was_left_out(small_db, site, tmp_path):
    first, second, third, other = run_keys(small_db)
    published(small_db, site)
    published(small_db, site, "--suite", "suite", "--last", 1)
    run_datasette("evals", "prune", small_db, "--run", first, "--yes")
    fresh = published(small_db, tmp_path / "fresh", "--suite", "suite", "--last", 1)

    for folder in site, fresh:
        pages = (folder / "results/-/evals/run").iterdir()
        gone = [page.name for page in pages if LEFT_OUT in (page / "index.html").read_bytes()]
        assert sorted(gone) == sorted([first, second, other])
    answers = visit(
        site,
        tmp_path / "copy",
        f"results/regressions/?base={second}&head={third}",
        f"results/regressions.csv/?head={third}",
        "results/regressions/",
        f"results/-/evals/compare/?base={first}&head={second}",
        f"results/-/evals/result/?run={first}&case=x",
        f"results/-/evals/run/{first}/?status=failed",
    )
    assert [LEFT_OUT in answer.body for answer in answers] == [True] * 6


def verdicts(path, keys):
    return [datasette_evals.open(path).check(head=key).passed for key in keys]


def test_without_a_main_branch_a_verdict_is_the_same_or_is_not_given(history, tmp_path):
    _, whole, _ = history
    bare = copy_public_runs(whole, tmp_path / "bare.db", Choice(last=4))
    full = copy_public_runs(whole, tmp_path / "full.db", Choice(last=4, with_baselines=True))
    oldest, *_ = keys = run_keys(whole)[-4:]

    assert run_keys(tmp_path / "bare.db") == keys and oldest in bare.left_out.unjudged
    judged = [key for key in keys if key not in bare.left_out.unjudged]
    assert verdicts(tmp_path / "bare.db", judged) == verdicts(whole, judged)
    assert not set(keys) & set(full.left_out.unjudged)
    assert verdicts(tmp_path / "full.db", keys) == verdicts(whole, keys)


def test_a_pull_request_is_never_compared_with_its_own_earlier_push(db, site, tmp_path):
    for hour, (branch, passes) in enumerate([("main", True), ("pr", False), ("pr", False)]):
        run = write_deepeval_run(tmp_path, hour, {"a": passes, "b": True})
        imported(db, run, "--branch", branch, "--commit", str(hour) * 40)
    main, *pushes = run_keys(db)

    copy_public_runs(db, tmp_path / "copy.db", Choice(last=1))

    assert run_keys(tmp_path / "copy.db") == [main, pushes[1]]
    assert verdicts(tmp_path / "copy.db", pushes[1:]) == [False]


def test_shards_stay_together(db, tmp_path):
    shards = ["abc", "def", "abc", "def", "abcd", "ef"]
    for hour, names in enumerate(shards):
        run = write_deepeval_run(tmp_path, hour, {name: hour < 4 or name != "d" for name in names})
        imported(db, run, "--commit", str(hour // 2) * 40)

    copy_public_runs(db, tmp_path / "copy.db", Choice(last=2))

    kept = run_keys(tmp_path / "copy.db")
    assert kept == run_keys(db)[2:]
    assert not datasette_evals.open(tmp_path / "copy.db").check().passed


def test_an_import_between_choosing_and_copying_cannot_mix_two_moments(
    small_db, tmp_path, monkeypatch
):
    create = site_database.create_without_search

    def import_first(*arguments, **options):
        monkeypatch.undo()
        write_deepeval_run(tmp_path / "runs", 0, {"changed": True})
        write_deepeval_run(tmp_path / "runs", 7, {"added": True})
        imported(small_db, tmp_path / "runs")
        create(*arguments, **options)

    monkeypatch.setattr(site_database, "create_without_search", import_first)
    contents = copy_public_runs(small_db, tmp_path / "copy.db", Choice())

    assert {"changed", "added"} <= set(column(tmp_path / "copy.db", "select name from cases"))
    assert sorted(run.key for run in contents.runs) == sorted(run_keys(small_db))


@pytest.mark.parametrize(
    "metadata",
    [
        {"allow": {"id": "root"}},
        {"allow": False},
        {"allow_sql": {}},
        {"databases": {"results": {"allow": {"id": "*"}}}},
        {"databases": {"results": {"tables": {"scores": {"allow": False}}}}},
        {"databases": {"results": {"queries": {"q": {"sql": "select 1", "allow": False}}}}},
        {"tables": {"scores": {"allow": False}}},
        {"permissions": {"view-instance": {"id": "root"}}},
        {"databases": {"results": {"tables": {"turns": {"permissions": {"view-table": False}}}}}},
    ],
)
def test_a_database_under_allow_rules_is_refused(small_db, site, tmp_path, metadata):
    (tmp_path / "m.json").write_text(json.dumps(metadata))
    result = run_publish(small_db, site, "-m", tmp_path / "m.json")
    assert result.exit_code == 2 and "cannot enforce" in result.output
    assert not site.exists()


def test_plugin_secrets_and_other_databases_are_not_copied(small_db, site, tmp_path):
    plugins = {"plugins": {"auth": {"key": "hunter2"}, "datasette-evals": {"clip_text_at": 77}}}
    ours = {"allow": True, "tables": {"runs": plugins}, "description": "Ours", **plugins}
    theirs = {"allow": False, "description": "hunter2"}
    metadata = {**plugins, "databases": {"results": ours, "payroll": theirs}}
    (tmp_path / "m.json").write_text(json.dumps(metadata))

    everything = every_byte(published(small_db, site, "-m", tmp_path / "m.json"))

    assert b'"clip_text_at": 77' in everything
    assert b"Ours" in everything and b"hunter2" not in everything and b"payroll" not in everything


@pytest.mark.parametrize("text", [b"a: [", b"- a list", b"databases: 3", b"title: \xe9"])
def test_bad_metadata_gets_a_message(small_db, site, tmp_path, text):
    (tmp_path / "m.yaml").write_bytes(text)
    assert run_publish(small_db, site, "-m", tmp_path / "m.yaml").exit_code == 2


def test_an_unknown_suite_gets_the_known_ones(small_db, site):
    result = run_publish(small_db, site, "--suite", "nope")
    assert result.exit_code == 2 and "other, suite" in result.output
