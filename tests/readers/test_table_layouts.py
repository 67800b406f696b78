"""The same results, laid out as people lay them out, read the same."""

import json
import random
from collections import defaultdict
from contextlib import suppress
from itertools import product

import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from datasette_evals.errors import EvalsError
from datasette_evals.readers import ReadOptions, Source, table
from tests.readers.support import TABLE, rejection, save, save_csv, settled, write
from tests.support import column, imported, query, run_import, value

_READ = """
select name, variant, status, value from results
join cases on cases.id = case_id join scores on result_id = results.id where metric = 'tone'
"""


def results(seed, variants=(None,), trials=(None,)):
    rng = random.Random(seed)
    return [
        {
            "id": f"q{case}",
            "question": f"What is the answer to question {case}?",
            "variant": variant,
            "trial": trial,
            "answer": f"It is {rng.random()}",
            "passed": rng.random() < 0.6,
            "tone": rng.choice([0.0, 0.25, 0.5, 1.0]),
        }
        for case, variant, trial in product(range(rng.randint(4, 7)), variants, trials)
    ]


def only(row, *keys):
    return {key: row[key] for key in keys}


def outcome(row):
    return only(row, "answer", "passed", "tone")


def case(row):
    return only(row, "id", "question") | outcome(row)


def by(key, rows):
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return groups


def asked(rows):
    return [(only(group[0], "id", "question"), group) for group in by("id", rows).values()]


def frame(rows, orient):
    return json.loads(pandas.DataFrame(map(case, rows)).to_json(orient=orient))


def summary(rows):
    return {"total": len(rows), "passed": sum(row["passed"] for row in rows)}


ONE_VARIANT = {
    "a list": lambda rows: list(map(case, rows)),
    "under any key": lambda rows: {"summary": summary(rows), "zeilen": list(map(case, rows))},
    "deep down": lambda rows: {"report": {"eval": {"items": list(map(case, rows))}}},
    "keyed by case": lambda rows: {row["id"]: outcome(row) for row in rows},
    "keyed, beside a summary": lambda rows: (
        {"summary": summary(rows)} | {row["id"]: outcome(row) for row in rows}
    ),
    "beside figures by category": lambda rows: {
        "by_topic": {topic: {"n": 2, "tone": 0.5} for topic in "abcdefghij"},
        "per_topic": [{"name": topic, "count": 2, "accuracy": 0.5} for topic in "abcdefghij"],
        "gates": [{"name": "tone", "threshold": 0.5, "passed": True}],
        "details": list(map(case, rows)),
    },
    "failures listed again": lambda rows: {
        "failures": [case(row) for row in rows if not row["passed"]],
        "results": list(map(case, rows)),
    },
    "some shown again": lambda rows: {
        "examples": list(map(case, rows[:2])),
        "results": list(map(case, rows)),
    },
    "some shown again, under any name": lambda rows: {
        "all": list(map(case, rows)),
        "odd": list(map(case, rows[:2])),
    },
    "failures in a report of their own": lambda rows: {
        "report": {"failures": [{"test": r["id"], "output": "So"} for r in rows[:2]]},
        "results": [{"case": only(row, "id", "question")} | outcome(row) for row in rows],
    },
    "with turns": lambda rows: [
        only(row, "id", "passed", "tone") | {"turns": [{"input": "Hi", "passed": True}] * 2}
        for row in rows
    ],
    "as Jest has them": lambda rows: {
        "testResults": [
            {
                "name": "bot.test.js",
                "status": "failed",
                "assertionResults": [
                    {
                        "title": r["id"],
                        "status": "passed" if r["passed"] else "failed",
                        "tone": r["tone"],
                    }
                    for r in rows
                ],
            }
        ]
    },
    "passes and failures apart": lambda rows: {
        key: [only(r, "id", "question", "answer", "tone") for r in rows if r["passed"] == verdict]
        for key, verdict in (("passed", True), ("failed", False))
    },
    "under each category": lambda rows: {
        "categories": {"easy": list(map(case, rows[:2])), "hard": list(map(case, rows[2:]))}
    },
    "under each suite": lambda rows: {
        "suites": [
            {"name": name, "passed": False, "tests": list(map(case, some))}
            for name, some in (("easy", rows[:2]), ("hard", rows[2:]))
        ]
    },
    "nested fields": lambda rows: [
        {
            "test_case": only(row, "id", "question"),
            "result": {"answer": row["answer"]},
            "evaluation": {"passed": row["passed"]},
            "scores": {"tone": {"value": row["tone"], "reason": "Because"}},
        }
        for row in rows
    ],
    "a list of scores": lambda rows: [
        only(row, "id", "question", "passed")
        | {
            "metrics": [{"name": "tone", "score": row["tone"]}],
            "sources": [{"id": "a", "score": 0.3}, {"id": "b", "score": 0.2}],
        }
        for row in rows
    ],
    "a row a metric": lambda rows: [
        only(row, "id", "question", "passed") | {"metric": metric, "score": score}
        for row in rows
        for metric, score in (("tone", row["tone"]), ("brevity", 1))
    ],
    "a last line of totals": lambda rows: [*map(case, rows), {"summary": summary(rows)}],
    "a last line of totals with an id": lambda rows: [
        *map(case, rows),
        {"id": "ALL", "total_cases": len(rows), "verdict": "PASS", "means": {}, "by": "us"},
    ],
    "a first line of settings": lambda rows: [{"seed": 1, "run_id": "r"}, *map(case, rows)],
    "lists of cells": lambda rows: pandas.DataFrame(map(case, rows)).to_dict("list"),
} | {
    f"pandas' {orient}": lambda rows, orient=orient: frame(rows, orient)
    for orient in ("split", "columns", "index", "table")
}
TWO_VARIANTS = {
    "a column of any name": lambda rows: [case(row) | {"zweig": row["variant"]} for row in rows],
    "cases under each key": lambda rows: {
        variant: list(map(case, some)) for variant, some in by("variant", rows).items()
    },
    "cases under each key, by any name": lambda rows: {
        variant: [{"ort": row["id"]} | outcome(row) for row in some]
        for variant, some in by("variant", rows).items()
    },
    "cases beside each one's summary": lambda rows: {
        variant: {"accuracy": 0.5, "passed": 3, "cases": list(map(case, some))}
        for variant, some in by("variant", rows).items()
    },
    "cases under each item": lambda rows: [
        {"name": variant, "accuracy": 0.5, "per_case": list(map(case, some))}
        for variant, some in by("variant", rows).items()
    ],
    "keyed by variant, then case": lambda rows: {
        variant: {row["id"]: outcome(row) for row in some}
        for variant, some in by("variant", rows).items()
    },
    "keyed by case, then variant": lambda rows: {
        name: {row["variant"]: outcome(row) for row in some}
        for name, some in by("id", rows).items()
    },
    "a list under each case": lambda rows: [
        question | {"replies": [outcome(row) | {"model": row["variant"]} for row in some]}
        for question, some in asked(rows)
    ],
    "objects in each case": lambda rows: [
        question | {row["variant"]: outcome(row) for row in some} for question, some in asked(rows)
    ],
    "an object of them in each case": lambda rows: [
        question | {"results": {row["variant"]: outcome(row) for row in some}}
        for question, some in asked(rows)
    ],
    "prefixes": lambda rows: [
        question | {f"{r['variant']}_{key}": cell for r in some for key, cell in outcome(r).items()}
        for question, some in asked(rows)
    ],
    "prefixes, with the scores in an object": lambda rows: [
        question
        | {f"{r['variant']}_answer": r["answer"] for r in some}
        | {
            f"{r['variant']}_metrics": only(r, "passed", "tone") | {"expected_facts_found": n}
            for n, r in enumerate(some)
        }
        for question, some in asked(rows)
    ],
    "suffixes": lambda rows: [
        question | {f"{key}_{r['variant']}": cell for r in some for key, cell in outcome(r).items()}
        for question, some in asked(rows)
    ],
}
TWO_TRIALS = {
    "a column of any name": lambda rows: [case(row) | {"lauf": row["trial"]} for row in rows],
    "under each case": lambda rows: [
        question | {"pass_rate": 0.5, "trials": list(map(outcome, some))}
        for question, some in asked(rows)
    ],
    "under each key": lambda rows: {
        name: list(map(outcome, some)) for name, some in by("id", rows).items()
    },
}
LAYOUTS = [
    pytest.param(lay_out, how, id=f"{kind}: {name}")
    for kind, layouts, how in (
        ("one", ONE_VARIANT, {}),
        ("variants", TWO_VARIANTS, {"variants": ("red", "blue")}),
        ("trials", TWO_TRIALS, {"trials": (1, 2)}),
    )
    for name, lay_out in layouts.items()
]


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(("lay_out", "how"), LAYOUTS)
def test_every_layout_gives_the_same_results(lay_out, how, seed, tmp_path, db):
    rows = results(seed, **how)
    if seed == 2:  # A perfect run is read as any other.
        rows = [row | {"passed": True, "tone": 1.0} for row in rows]
    imported(db, save(tmp_path / "run.json", lay_out(rows)))
    assert column(db, "select total from runs") == [len(rows)]
    assert sorted(tuple(row.values()) for row in query(db, _READ)) == sorted(
        (row["id"], row["variant"], "passed" if row["passed"] else "failed", row["tone"])
        for row in rows
    )


@pytest.mark.parametrize("name", ["prefixes", "suffixes"])
def test_variants_side_by_side_in_a_sheet(name, tmp_path, db):
    rows = results(1, variants=("red", "blue"))
    imported(db, save_csv(tmp_path / "run.csv", TWO_VARIANTS[name](rows)))
    assert sorted(column(db, "select variant || output from results")) == sorted(
        row["variant"] + row["answer"] for row in rows
    )


def test_variants_that_only_two_settings_tell_apart(tmp_path, db):
    cases = list(map(case, results(1)))
    tried = [{"k": k, "rerank": on, "cases": cases} for k, on in ((5, False), (5, True), (8, True))]
    imported(db, save(tmp_path / "run.json", tried))
    assert column(db, "select distinct variant from results order by 1") == [
        "5 / rerank=False",
        "5 / rerank=True",
        "8 / rerank=True",
    ]


def test_a_variant_that_did_not_answer_a_case_has_no_result(tmp_path, db):
    imported(db, write(tmp_path / "run.csv", "question,old_f1,new_f1\nWhy?,1,\nHow?,0,1\n"))
    assert column(db, "select variant from results order by 1") == ["new", "old", "old"]


@pytest.mark.parametrize(
    "scores",
    [
        {"tone_score": 4, "tone_reason": "Kind", "depth_score": 2, "depth_reason": "Thin"},
        {"tone": {"score": 4, "passed": True}, "depth": {"score": 2, "passed": False}},
        {f"{part}_eval": {"correct": True, "score": 1.0, "reason": "So"} for part in ("a", "b")},
        {"page_precision": 0.5, "page_recall": 1, "chunk_precision": 0.5, "chunk_recall": 0.5},
        {"rouge1": {"precision": 0.5, "recall": 1}, "rouge2": {"precision": 0.5, "recall": 1}},
        {"checks": {"passed": True}, "judges": {"gpt-4o": {"score": 4}, "claude": {"score": 2}}},
        {"predicted_city": "Rome", "predicted_land": "Italy", "accuracy": 1},
        {"recall_at_1": 0.5, "mrr_at_1": 1, "recall_at_5": 0.5, "mrr_at_5": 0.5},
        {
            field: {"expected": field, "actual": "x", "correct": False}
            for field in ("date", "amount")
        },
    ],
)
def test_metrics_side_by_side_are_no_variants(scores, tmp_path, db):
    imported(db, save(tmp_path / "run.json", [{"question": q} | scores for q in ("Why?", "How?")]))
    assert column(db, "select variant from results") == [None, None]


@pytest.mark.parametrize(
    "document",
    [
        {name: {"passed": True} for name in ("refund", "summary", "total")},
        {"per_talk": [{"talk_id": name, "n": 4, "mean_f1": 0.5} for name in "abc"]},
        {"tasks": [{"id": name, "success": name < "c"} for name in "abc"]},
        {"cases": {"add": {"f1": 1}, "sum": {"f1": 0.5}, "mean": {"f1": 0.25}}},
        {"results": [{"task": name, "num_tests": 4, "f1": 0.5} for name in "abc"]},
        [{"problem_id": name, "num_tests": 4, "f1": 0.5} for name in "abc"],
        [{"id": n, "f1": 0.5, "iterations": [{"f1": 0.1}, {"f1": 0.5}]} for n in "abc"],
        {"refund": "PASS", "cancel": "FAIL", "hello": "PASS"},
        {"per_query": {name: {"mrr": 0.5} for name in ("refund", "cancel", "hello")}},
        {name: [{"passed": True}] for name in ("refund", "permissions", "error_handling")},
        {
            "a": {"passed": True},
            "b": {"passed": False},
            "c": {"error": "Timeout"},
            "env": {"os": 1},
        },
        [
            {"task": "a", "skipped": True},
            *({"task": t, "passed": True, "f1": 1, "em": 1} for t in "bc"),
        ],
        {
            "old": [{"id": "a", "f1": 1}, {"id": "b", "f1": 1}],
            "new": [{"id": "a", "error": "Down"}],
        },
    ],
)
def test_no_row_that_could_be_a_case_is_dropped(document, tmp_path, db):
    imported(db, save(tmp_path / "run.json", document))
    assert value(db, "select sum(total) from runs") == 3


_WORDS = """id question answer passed score status results cases trials old new old_f1 new_f1 error
metric model total columns data checks name * a.b"""
_KEYS = st.sampled_from([*_WORDS.split(), "", " "])
_CELLS = st.sampled_from([None, True, False, 0, 1, 0.5, 7, "", "a", "pass", "ok", "Why is it so?"])
_VALUES = st.recursive(
    _CELLS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=5)
)
_OBJECTS = st.dictionaries(_KEYS, _VALUES, min_size=1, max_size=5)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    _OBJECTS | st.lists(_OBJECTS, min_size=1, max_size=4), st.sampled_from([None, "*", "cases.*"])
)
def test_any_document_is_read_or_refused_in_words(tmp_path_factory, document, cases):
    path = save(tmp_path_factory.getbasetemp() / "any.json", document)
    with suppress(EvalsError):
        for run in table.read(Source(path, ReadOptions({"cases": cases} if cases else {}))):
            assert all(result.case.name or result.case.input for result in run.results)


def test_two_kinds_of_results_in_one_file_are_two_suites(tmp_path, db):
    document = {
        "retrieval": [{"query": "Why?", "recall": 0.5}],
        "generation": [{"question": q, "answer": "So", "passed": True} for q in ("Why?", "How?")],
    }
    imported(db, save(tmp_path / "run.json", document))
    assert column(db, "select suite || total from runs order by 1") == ["generation2", "retrieval1"]


def test_a_run_takes_its_time_and_model_from_around_its_rows(tmp_path, db):
    for day in (1, 2):
        about = {"timestamp": f"2026-03-0{day}T09:00:00Z", "model": "small", "key": "private"}
        rows = [{"id": "a", "passed": True}]
        imported(db, save(tmp_path / f"{day}.json", {"metadata": about, "cases": rows}))
    assert column(db, "select substr(started_at, 9, 2) from runs order by 1") == ["01", "02"]
    assert column(db, "select distinct model from results") == ["small"]
    assert b"private" not in db.read_bytes()


def test_a_workbook_is_the_run_that_its_sheet_is_as_csv(tmp_path, db):
    with pandas.ExcelWriter(tmp_path / "run.xlsx") as book:
        pandas.DataFrame({"Metric": ["accuracy"], "Mean": [0.7]}).to_excel(book, sheet_name="Sum")
        pandas.read_csv(TABLE, parse_dates=["Date"]).to_excel(book, sheet_name="All", startrow=2)
    assert "'Sum' was left out" in run_import(tmp_path / "run.xlsx", db).output
    assert column(imported(db, TABLE), "select total from runs") == [3]


def test_a_workbook_that_was_cut_short(tmp_path, db):
    path = tmp_path / "run.xlsx"
    pandas.read_csv(TABLE).to_excel(path)
    path.write_bytes(path.read_bytes()[:-200])
    assert "cannot be unpacked" in rejection(path, db)


ROWS = [{"id": "a", "passed": True}, {"id": "b", "passed": False}]


@pytest.mark.parametrize(
    ("document", "words"),
    [
        ({"total": 9, "passed": 7, "cases": ROWS}, "states a total of 9, but lists 2"),
        ({"summary": {"total": 2, "passed": 2}, "cases": ROWS}, "states that 2 passed"),
        ({"accuracy": 0.5, "failures": ROWS}, "cases that passed may be missing"),
        ([{"id": q, "answer": "So", "passed": q} for q in ("yes", "maybe")], "not a verdict"),
        (
            [{"topic": t, "turns": [{"query": t, "response": "So", "score": 4}]} for t in "ab"],
            "may be parts of cases",
        ),
        ({k: {"details": [{"id": "a", "recall": 1}]} for k in ("red", "blue")}, "'*.details'"),
        ([{"at": f"2026-03-01T09:00:0{n}Z", "passed": True} for n in (1, 2)], "a case's name"),
        (
            {
                "routing": {"n": 9, "failures": [{"no": 1}]},
                "cases": [ROWS[0], ROWS[0] | {"id": "c"}],
            },
            "lists failures under 'routing.failures'",
        ),
        ([{"answer": "So", "passed": True}] * 2, "a case's name or input"),
        ([{"question": q, "passed": True, "correct": False} for q in "ab"], "could be the status"),
    ],
)
def test_results_in_doubt_are_rejected_even_in_a_folder(document, words, tmp_path, db):
    (tmp_path / "my runs").mkdir()
    save(tmp_path / "my runs" / "run.json", document)
    refused = run_import(tmp_path / "my runs", db)
    assert refused.exit_code == 1
    assert words in refused.stderr
    assert "Its columns are" in refused.stderr
    assert value(settled(refused.stderr, db), "select total from runs") == 2


@pytest.mark.parametrize(
    "document",
    [
        {"accuracy": 0.9, "total": 20, "name": "nightly"},
        {"easy": {"accuracy": 0.9, "f1": 0.8}, "hard": {"accuracy": 0.5, "f1": 0.4}},
        {"gpt-4o": {"accuracy": 0.9}, "llama-3": {"accuracy": 0.5}},
        [{"model": "a", "accuracy": 0.9}, {"model": "b", "accuracy": 0.5}],
        [{"name": "easy", "n": 10, "accuracy": 0.9}, {"name": "hard", "n": 5, "accuracy": 0.5}],
        [{"id": "a", "question": "Why is it so?", "expected": "So", "should_refuse": False}],
        [{"question": "Why is it so?", "answer": "Because", "gold_answer_span": "as it is"}],
        {"operations": {n: {"input": {"a": 1}, "output": {"a": 1}} for n in "ab"}},
        {"at": {k: {"recall": 0.5, "num_queries": 9} for k in ("3", "5")}},
        {size: {"search": {"recall": 0.5, "num_queries": 9}} for size in ("s-250", "s-450")},
        {"recall@1": 0.5, "recall@5": 0.9},
        [{"id": "a", "question": "Why?", "criteria": [{"type": "contains", "value": "so"}]}],
        {"packages": {"a": {"version": "1", "dev": True}, "b": {"version": "2", "dev": True}}},
    ],
)
def test_a_summary_or_a_data_set_is_no_run(document, tmp_path, db):
    (tmp_path / "runs").mkdir()
    save(tmp_path / "runs" / "other.json", document)
    write(tmp_path / "runs" / "run.csv", "input,passed\na,yes\n")
    assert "skipped 1 file" in run_import(tmp_path / "runs", db).output
    assert column(db, "select total from runs") == [1]
