"""The regressed, fixed, added and removed lists that were counted without our code."""

import json

import pytest

from tests.support import CORE, MORE, ask, compare, imported, key_of, names, query

STEPS = [
    pytest.param(root, history, step, id=step["to"])
    for root in (CORE, MORE)
    for history in json.loads((root / "expected.json").read_text(encoding="utf-8"))["histories"]
    for step in history["steps"]
]


def run_key(database, place):
    """`place` is a file, or DATABASE#ID, where the id ends in the run's place in time."""
    path, _, tool_id = place.partition("#")
    runs = query(database, "select key from runs where suite != 'support-traced' order by sort_key")
    return runs[int(tool_id[-1]) - 1]["key"] if tool_id else key_of(database, path)


def assert_same_cases(found, expected):
    assert names(found) == sorted(e if isinstance(e, str) else e["case"] for e in expected)
    for entry in (entry for entry in expected if isinstance(entry, dict)):
        parts = [entry[part] for part in ("prompt", "provider", "model") if part in entry]
        (row,) = [
            row
            for row in found
            if row["case"] == entry["case"] and all(part in row["variant"] for part in parts)
        ]
        assert row["status"] == entry.get("now", row["status"])


@pytest.mark.parametrize(("root", "history", "step"), STEPS)
def test_sample_histories(db, root, history, step):
    imported(db, root / history["path"])
    base, head = run_key(db, step["from"]), run_key(db, step["to"])
    assert_same_cases(ask(db, "regressions", base=base, head=head), step["regressed"])
    assert_same_cases(ask(db, "fixes", base=base, head=head), step["fixed"])
    (comparison,) = compare(db, "--base", base, "--head", head)
    for group in ("regressed", "fixed", "added", "removed"):
        assert_same_cases(comparison[group], step[group])
    if history.get("suite"):
        assert comparison["suite"] == history["suite"]


def test_generated_history(history):
    _, database, truth = history
    runs = query(database, "select * from runs order by sort_key")
    assert [(run["source_file"], run["passed"], run["failed"]) for run in runs] == [
        (known["file"], known["passed"], known["failed"]) for known in truth
    ]
    assert any(known["regressed"] for known in truth)
    for run, known in zip(runs, truth, strict=True):
        assert names(ask(database, "regressions", head=run["key"])) == known["regressed"]
        assert names(ask(database, "fixes", head=run["key"])) == known["fixed"]
        rare = ask(database, "search", q="zugzwang", run=run["key"])
        assert len(rare) == known["reasons_with_rare_word"]


def test_flaky_cases_of_the_generated_history(history):
    _, database, truth = history
    # Twenty runs have nineteen steps between them.
    flips = [name for known in truth[-19:] for name in known["regressed"] + known["fixed"]]
    expected = {name: flips.count(name) for name in flips if flips.count(name) >= 3}
    assert expected
    assert {row["case"]: row["flips"] for row in ask(database, "flaky_cases")} == expected
