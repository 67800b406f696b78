import json

import pandas
import pytest

from tests.readers.support import (
    TABLE,
    picked,
    rejection,
    result_named,
    save,
    save_csv,
    scores_of,
    table_rows,
    write,
)
from tests.support import column, imported, query, run_import, value

_EVERYTHING = """
select runs.key as run_key, started_at, results.*, cases.*, metric, value, reason
from runs join results on run_id = runs.id join cases on cases.id = case_id
left join scores on result_id = results.id
"""


@pytest.fixture
def table(tmp_path):
    """Writes a CSV file from its lines."""
    return lambda *lines, name="results.csv": write(tmp_path / name, "\n".join(lines) + "\n")


def test_usual_headers(db):
    summary = run_import(TABLE, db).output
    for words in ("Question as input", "Faithfulness as a score", "Team as metadata"):
        assert words in summary
    assert value(db, "select started_at from runs").startswith("2026-11-25T09:14:00")
    result = result_named(db, "warranty")
    assert picked(result, "input", "output", "expected", "status", "variant") == (
        'Is the "Aria" kettle covered, and for how long?',
        "Yes.\nIt is covered for one year.",
        "two years",
        "failed",
        "acme-small",
    )
    assert picked(result, "latency_s", "cost_usd", "total_tokens") == (0.83, 0.0009, 912)
    assert json.loads(result["metadata"]) == {"Team": "care"}
    assert json.loads(result_named(db, "refund_window")["tags"]) == ["returns", "policy"]
    assert picked(scores_of(db, "warranty")["Faithfulness"], "value", "passed", "reason") == (
        0.25,
        None,
        "The policy says two years; the answer says one.",
    )


def german_excel(path):
    rows = table_rows()
    for row in rows:
        for header in ("Faithfulness", "Cost"):
            row[header] = row[header].replace(".", ",")
        for header in ("Latency (ms)", "Tokens"):
            row[header] = f"{int(row[header]):,}".replace(",", ".")
        row["Passed"] = {"true": "WAHR", "false": "FALSCH"}[row["Passed"]]
        row["Date"] = row["Date"].replace("2026-11-25", "25.11.2026")
    return save_csv(path, rows, delimiter=";")


def formatted(path):
    rows = table_rows()
    for row in rows:
        row["Faithfulness"] = f"{float(row['Faithfulness']):.1%}"
        row["Cost"], row["Latency (ms)"] = f"${row['Cost']}", f"{int(row['Latency (ms)']):,} ms"
        row["Date"] = row["Date"].replace("2026-11-25", "11/25/2026")
    return save_csv(path, rows)


def with_title_and_total(path):
    rows = TABLE.read_text(encoding="utf-8").replace("care\n", "care\n" + "," * 13 + "\n\n")
    return write(path, f"Support results, November\n\n{rows}Average,,,,,0.69{',' * 8}\n")


def from_pandas(method, **options):
    return lambda path: getattr(pandas.read_csv(TABLE, parse_dates=["Date"]), method)(
        path, **options
    )


@pytest.mark.filterwarnings("ignore:The default.*epoch")
@pytest.mark.parametrize(
    "resave",
    [
        german_excel,
        formatted,
        with_title_and_total,
        pytest.param(lambda path: save_csv(path, table_rows(), delimiter="\t"), id="tabs"),
        pytest.param(
            lambda path: save_csv(path, [dict(reversed(row.items())) for row in table_rows()]),
            id="column-order",
        ),
        pytest.param(from_pandas("to_csv"), id="pandas-index"),
        pytest.param(from_pandas("to_json", orient="records", date_format="iso"), id="pandas-list"),
        pytest.param(from_pandas("to_json", orient="records", lines=True), id="pandas-lines"),
    ],
)
def test_the_same_table_saved_another_way(resave, tmp_path, db):
    resave(tmp_path / "saved")
    clean = query(imported(tmp_path / "clean.db", TABLE), _EVERYTHING)
    assert query(imported(db, tmp_path / "saved"), _EVERYTHING) == clean


def test_ragas(tmp_path, db):
    passages = ["Returns take 30 days.", 'It\'s free, with a "label".']
    frame = pandas.DataFrame(
        {
            "user_input": ["Returns?", "Warranty?"],
            "retrieved_contexts": [passages, []],
            "response": ["30 days", "2 years"],
            "reference": ["30 days", "2 years"],
            "context_recall": [1.0, 0.0],
            "tone": [0.5, 0.75],
        }
    )
    frame.to_csv(tmp_path / "ragas.csv", index=False)
    imported(db, tmp_path / "ragas.csv")
    assert sorted(column(db, "select content from passages")) == sorted(passages)
    assert column(db, "select status from results") == ["unscored"] * 2
    assert {name: row["value"] for name, row in scores_of(db, "Warranty?").items()} == {
        "context_recall": 0,
        "tone": 0.75,
    }


def test_column_settles_what_the_headers_do_not(table, db):
    path = table("Frage,Antwort,Ergebnis,Note,Länge", "Wie?,So.,pass,4,3")
    told = ["input=frage", "output=Antwort", "status=Ergebnis", "score=Note,Länge"]
    imported(db, path, *(f"--column={each}" for each in told))
    assert picked(result_named(db, "Wie?"), "output", "status") == ("So.", "passed")
    assert {name: row["value"] for name, row in scores_of(db, "Wie?").items()} == {
        "Note": 4,
        "Länge": 3,
    }


def test_a_column_that_could_be_two_things(table, db):
    path = table("question,query,response", "2+2?,Add two and two,5")
    assert "Both 'question' and 'query' could be the input" in rejection(path, db)
    imported(db, path, "--column", "input=question")
    assert result_named(db, "2+2?")["output"] == "5"


def test_a_second_answer_is_kept_and_is_no_score(table, db):
    path = table("question,answer,response", "2+2?,4,5")
    assert "response as output, answer as metadata" in run_import(path, db).output
    assert value(db, "select count(*) from scores") == 0
    imported(db, path, "--column", "expected=answer", "--replace")
    assert picked(result_named(db, "2+2?"), "expected", "output") == ("4", "5")


def test_a_latency_without_a_unit_is_not_guessed(table, tmp_path, db):
    path = table("input,output,latency", "a,b,250")
    assert "seconds or milliseconds" in run_import(path, db).output
    assert value(db, "select latency_s from results") is None
    told = imported(tmp_path / "told.db", path, "--column", "latency_ms=latency")
    assert value(told, "select latency_s from results") == 0.25
    assert value(told, "select key from runs") == value(db, "select key from runs")


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (
            ["input,output,passed", "a,b,yes", "c,d,maybe"],
            "Line 3 has 'maybe' in the column 'passed'",
        ),
        (["input,output,cost", "a,b,cheap"], "Line 2 has 'cheap' in the column 'cost'"),
        (["input,output,latency_ms", 'a,b,"1,250"'], "a decimal or a number of thousands"),
        (["input,output,date", "a,b,03/04/2026"], "day first or month first"),
        (["input,output,date", "a,b,09:14"], "not a time with a date"),
        (["input,output,date", "a,b,2026-03-04 09:14 CST"], "not a time with a date"),
        (["input,output", "a,b", "Hello, world,d"], "Line 3 has 3 cells, and the header has 2"),
        (["input,output", 'a,"b', "c,d"], "The row on line 2 is not valid CSV"),
        (["input,output,output", "a,b,c"], "Two columns are headed 'output'"),
        (["input,output", "a,b", ",d"], "Line 3 has nothing in the column 'input'"),
        (
            [
                "input,output,date",
                "a,b,2026-03-04T09:00",
                "c,d,2026-03-04T09:01",
                "a,b,2026-03-05T09:00",
            ],
            "several runs",
        ),
    ],
)
def test_a_doubt_gets_a_message(lines, words, table, db):
    assert words in rejection(table(*lines), db)


@pytest.mark.parametrize(
    ("told", "words"),
    [("input=Frage", "--column names 'Frage'"), ("imput=Question", "no field 'imput'")],
)
def test_a_mistaken_column_option(told, words, db):
    assert words in rejection(TABLE, db, "--column", told)


def test_verdict_words(table, db):
    words = ["PASS", "Yes", "✅", "1", "Failed", "no", "0", "error", "skipped", "", "n/a"]
    imported(db, table("input,verdict", *(f"q{n},{word}" for n, word in enumerate(words))))
    assert column(db, "select status from results order by id") == (
        ["passed"] * 4 + ["failed"] * 3 + ["errored", "skipped", "unscored", "unscored"]
    )


@pytest.mark.parametrize(
    ("header", "cell", "status"),
    [
        ("result", "FAIL", "failed"),
        ("result", "yes", "unscored"),
        ("score", "1", "unscored"),
        ("grade", "C", "unscored"),
        ("status", "200", "unscored"),
        ("hallucination", "true", "unscored"),
        ("correctness", "fail", "failed"),
    ],
)
def test_no_verdict_is_invented(header, cell, status, table, db):
    imported(db, table(f"input,output,{header}", f"a,b,{cell}"))
    assert value(db, "select status from results") == status


def test_a_reason_is_searchable_without_a_score(table, db):
    imported(db, table("input,passed,reason", "a,false,Too curt"))
    assert picked(scores_of(db, "a")["verdict"], "passed", "reason") == (0, "Too curt")


def test_nested_scores_under_a_wrapper(tmp_path, db):
    scores = {
        "tone": {"score": 0.4, "passed": False, "reason": "Curt", "threshold": 0.5},
        "words": 12,
    }
    row = {"input": "a", "output": {"answer": 1}, "scores": scores, "metadata": {"locale": "fr"}}
    imported(
        db, save(tmp_path / "run.json", {"model": "m", "gateway": "private", "results": [row]})
    )
    result = result_named(db, "a")
    assert picked(result, "status", "model", "output", "metadata") == (
        "failed",
        "m",
        '{"answer": 1}',
        '{"locale": "fr"}',
    )
    stored = scores_of(db, "a")
    assert picked(stored["tone"], "value", "passed", "reason", "threshold") == (0.4, 0, "Curt", 0.5)
    assert stored["words"]["value"] == 12


def test_row_numbers_are_no_names(table, db):
    imported(db, table("id,input,output", "1,Why?,a", "2,How?,b"))
    assert column(db, "select name from cases order by name") == ["How?", "Why?"]


@pytest.mark.parametrize("header", ["run", "commit", "suite", "date"])
def test_one_file_of_several_runs(header, table, db):
    rows = [f"{case},pass,2026-03-0{day}" for day in (1, 2) for case in "abc"]
    imported(db, table(f"input,status,{header}", *rows[:-1]))
    assert column(db, "select total from runs order by total") == [2, 3]


def test_a_history_that_grows_keeps_its_runs(table, db):
    rows = [f"{case},pass,{run},2026-03-0{run}" for run in (1, 2) for case in "abc"]
    imported(db, table("input,status,run,date", *rows[:4]))
    imported(db, table("input,status,run,date", *rows))
    assert column(db, "select total from runs") == [3, 3]


def test_equal_answers_on_two_days_are_two_runs(table, db):
    paths = [table("input,passed", "a,yes", name=f"results-2026-03-0{day}.csv") for day in (1, 2)]
    assert value(imported(db, *paths), "select count(*) from runs") == 2


def test_one_date_settles_the_order_of_day_and_month(table, db):
    imported(db, table("input,passed,date", "a,yes,03/04/2026", "a,no,25/04/2026"))
    assert column(db, "select substr(started_at, 1, 10) from runs order by 1") == [
        "2026-04-03",
        "2026-04-25",
    ]


def test_a_date_that_excel_saved_as_a_number(table, db):
    imported(db, table("input,passed,date", "a,yes,46023.5"))  # 46023 days after 30 December 1899.
    assert value(db, "select started_at from runs").startswith("2026-01-01T12:00:00")


def test_a_trimmed_tab_is_an_empty_last_cell(table, db):
    rows = ["input\tpassed\tnote", "a\tyes\tFine", "b\tno"]
    assert "Line 3 has 2 cells" in rejection(table(*rows), db)
    assert value(imported(db, table(*rows, "c\tno\t")), "select failed from runs") == 2


def test_metadata_is_typed_only_where_nothing_is_lost(table, db):
    imported(db, table("input,passed,turns,cached,version,zip", "a,yes,3,TRUE,1.10,02139"))
    assert json.loads(value(db, "select metadata from results")) == {
        "turns": 3,
        "cached": True,
        "version": "1.10",
        "zip": "02139",
    }


def test_an_error_does_not_overrule_a_skip(table, db):
    rows = ["b,skip,No GPU", "c,fail,Timeout", "d,,Timeout"]
    imported(db, table("input,verdict,error", *rows))
    statuses = column(db, "select status from results order by id")
    assert statuses == ["skipped", "errored", "errored"]


@pytest.mark.parametrize(("error", "status"), [("2.5", "unscored"), ("429.0", "errored")])
def test_an_error_column_may_be_a_measure(error, status, table, db):
    imported(db, table("input,output,error", f"a,7.5,{error}", "b,5,0"))
    assert column(db, "select status from results order by id") == [status, "unscored"]
