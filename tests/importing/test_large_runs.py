"""A large run is read and stored in parts. Where it is cut must change nothing."""

import base64
import codecs
import gzip
import hashlib
import json
import random
import tracemalloc

import pytest

from datasette_evals import model, readers
from datasette_evals.readers import limits, long_lists
from tests.support import (
    CORE,
    assert_sound,
    column,
    contents,
    deepeval_case,
    imported,
    query,
    run_import,
    write_deepeval_run,
)

IMAGE = "data:image/png;base64," + base64.b64encode(bytes(range(256)) * 4).decode()


def use_tiny_parts(monkeypatch):
    monkeypatch.setattr(model, "_RESULTS_A_PART", 2)
    monkeypatch.setattr(long_lists, "_PART_BYTES", 300)
    monkeypatch.setattr(long_lists, "_IN_MEMORY_BYTES", 200)


@pytest.fixture
def tiny_parts(monkeypatch):
    use_tiny_parts(monkeypatch)


def stored(database):
    assert_sound(database)
    return contents(database), sorted(column(database, "select digest from _run_facts"))


def cases(how_many, **last):
    return [*(deepeval_case(f"c{n}") for n in range(how_many - 1)), deepeval_case("last") | last]


def varied_case(rng):
    """Drawn from few values, so that names, inputs and passages recur in different parts."""
    case = deepeval_case(rng.choice("abcd"), rng.random() < 0.7)
    choices = {
        "name": ["test_case_1", "a", None],
        "input": ["Summarise", f"Describe {IMAGE}"],
        "expectedOutput": ["yes", "no"],
        "retrievalContext": [["one"], ["one", "two"], [IMAGE], []],
        "context": [["three"]],
        "metadata": [{"n": 1}, {"n": True}],
        "actualOutput": [IMAGE, None],
        "completionTime": [0.5, 2],
        "turns": [[{"role": "user", "content": "Hi"}]],
        "expectationsData": [None] * 20 + [{"score": 1, "success": True, "reason": "Met."}],
    }
    return case | {key: rng.choice(values) for key, values in choices.items() if rng.random() < 0.4}


def test_the_size_of_a_part_changes_nothing(tmp_path, monkeypatch):
    rng = random.Random(1)
    for hour in range(25):
        write_deepeval_run(tmp_path / "runs", hour, [varied_case(rng) for _ in range(hour + 1)])
    paths = [
        tmp_path / "runs",
        CORE / "deepeval" / "features",
        "--started-at=2026-01-01",
    ]
    whole = stored(imported(tmp_path / "whole.db", *paths))
    use_tiny_parts(monkeypatch)
    assert stored(imported(tmp_path / "parts.db", *paths)) == whole


def test_cases_with_one_input_are_told_apart_across_parts(db, tmp_path, tiny_parts):
    asked = [
        deepeval_case("x") | {"name": None, "input": question, "retrievalContext": [document]}
        for question, document in [("Sum up", "A"), *[(f"q{n}", "A") for n in range(9)]]
    ]
    asked += [asked[0] | {"retrievalContext": ["B"]}, asked[1]]
    imported(db, write_deepeval_run(tmp_path, 0, asked))
    rows = query(db, "select case_key, repeat from flat_results order by id")

    def expected(text, repeat):
        return {"case_key": hashlib.sha256(text.encode()).hexdigest()[:16], "repeat": repeat}

    assert [rows[0], rows[-2]] == [expected(f"input\0Sum up\0\0\0{name}", 1) for name in "AB"]
    assert [rows[1], rows[-1]] == [expected("input\0q0", 1), expected("input\0q0", 2)]


def test_a_verdict_from_an_option_reaches_every_part(db, tmp_path, tiny_parts):
    unjudged = {"success": None, "metricsData": [{"name": "Quality", "score": 0.4}]}
    run = write_deepeval_run(tmp_path, 0, [case | unjudged for case in cases(9)])
    imported(db, run, "--pass-at=Quality=0.5")
    assert column(db, "select status from results") == ["failed"] * 9
    keys = "select key from runs"
    assert column(db, keys) == column(imported(tmp_path / "plain.db", run), keys)


def test_a_fault_in_the_last_part_leaves_nothing_of_the_run(db, tmp_path, tiny_parts):
    shared = [case | {"retrievalContext": [case["name"]]} for case in cases(9)]
    damaged = write_deepeval_run(tmp_path / "runs", 0, [*shared, {"metricsData": [7]}])
    write_deepeval_run(tmp_path / "runs", 1, shared)
    result = run_import(tmp_path / "runs", db)
    assert result.exit_code == 1 and damaged.name in result.output
    assert column(db, "select retrieved from flat_results") == [
        json.dumps([case["name"]]) for case in shared
    ]
    assert column(db, "select count(*) from scores") == [9]
    assert_sound(db)


@pytest.mark.parametrize(
    ("saved", "is_lazy"),
    [
        (lambda content: content, True),
        (lambda content: codecs.BOM_UTF8 + content, True),
        (gzip.compress, True),
        (lambda content: json.dumps(json.loads(content), indent=2).encode(), True),
        (lambda content: b'{"testRunData": %b}' % content, True),
        (lambda content: content.decode().encode("utf-16"), False),
        (lambda content: content.replace(b"0.5", b"NaN", 1), False),
    ],
)
def test_however_it_was_saved(saved, is_lazy, tmp_path, tiny_parts):
    path = write_deepeval_run(tmp_path, 0, cases(9))
    path.write_bytes(saved(path.read_bytes()))
    (run,) = readers.read(readers.Source(path))
    assert isinstance(run.results, model.LazyResults) == is_lazy
    assert [result.case.name for result in run.results] == [case["name"] for case in cases(9)]


def test_a_byte_that_is_not_text_in_a_late_part(db, tmp_path, tiny_parts):
    path = write_deepeval_run(tmp_path, 0, cases(9, actualOutput="caf?"))
    path.write_bytes(path.read_bytes().replace(b"caf?", b"caf\xe9"))
    assert "byte 0xE9 follows" in run_import(path, db).output


@pytest.mark.parametrize("excess", [0, 1])
def test_the_limit_on_nesting_counts_from_the_top_of_the_file(excess, db, tmp_path, tiny_parts):
    value = 1
    for _ in range(limits.MAX_NESTING - 3 + excess):  # The run, its list and the case are three.
        value = [value]
    result = run_import(write_deepeval_run(tmp_path, 0, cases(9, extra=value)), db)
    assert ("nested more deeply" in result.output) == bool(excess) == bool(result.exit_code)


def test_memory_stays_near_the_size_of_the_file(db, tmp_path, monkeypatch):
    monkeypatch.setattr(long_lists, "_PART_BYTES", 50_000)
    monkeypatch.setattr(long_lists, "_IN_MEMORY_BYTES", 1)
    metrics = [{"name": f"m{n}", "score": 0.5, "reason": "Why. " * 20} for n in range(20)]
    imported(tmp_path / "first.db", write_deepeval_run(tmp_path, 0, cases(1)))  # Loads the code.
    run = write_deepeval_run(tmp_path, 1, [case | {"metricsData": metrics} for case in cases(800)])
    tracemalloc.start()
    try:
        imported(db, run)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 2 * run.stat().st_size
