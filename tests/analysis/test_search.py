import pytest
from hypothesis import given
from hypothesis import strategies as st

from datasette_evals.analysis import search as search_module
from datasette_evals.analysis.runs import run_ids
from datasette_evals.store.database import reading
from tests.support import ask, deepeval_case, imported, names, query, write_deepeval_run

OUTPUTS = {
    "apostrophe": "I don't know.",
    "hyphen": "Get an x-ray first.",
    "accents": "Le café est fermé, Größe M.",
    "japanese": "iPhoneの返品は30日以内です。",
    "chinese": "我们的退货政策很简单",
    "category": "このcategoryは不明です",
    "phrase": "The red kettle is hot.",
    "scrambled": "The kettle is red.",
    "operators": "This AND that, NEAR here.",
}


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    cases = [
        deepeval_case(f"n{n}", actualOutput=text) | {"name": name}
        for n, (name, text) in enumerate(OUTPUTS.items())
    ]
    return imported(folder / "results.db", write_deepeval_run(folder, 0, cases))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("don't", ["apostrophe"]),
        ("don’t", ["apostrophe"]),
        ("x-ray", ["hyphen"]),
        ("CAFE ferme", ["accents"]),
        ("größe", ["accents"]),
        ("返品", ["japanese"]),
        ("iphone", ["japanese"]),
        ("返品 iPhone", ["japanese"]),
        ("退货", ["chinese"]),
        ("cat", []),
        ("red kettle", ["phrase", "scrambled"]),
        ('"red kettle"', ["phrase"]),
        ('"red kettle', ["phrase", "scrambled"]),
        ("kettles", ["phrase", "scrambled"]),
        ("ket*", ["phrase", "scrambled"]),
        ("AND NEAR(", ["operators"]),
        ('"', []),
        ("'", []),
        ("*", []),
    ],
)
def test_what_people_type(searched, typed, expected):
    assert names(ask(searched, "search", q=typed)) == expected


@given(st.text() | st.text("\"'*^:(){}[]-+ a返\0"))
def test_no_input_is_an_error(searched, typed):
    assert all(row["case"] in OUTPUTS for row in ask(searched, "search", q=typed))


def test_inputs_reasons_and_turns_are_searched(core_db):
    def fields(typed):
        return {row["field"] for row in ask(core_db, "search", q=typed)}

    assert "input" in fields('"THIRD time I\'m writing"')
    assert fields('"scolds the customer"') == {"reason"}
    assert "turn" in fields('"It is QX7K2M"')


def test_the_snippet_marks_the_match(searched):
    with reading(searched) as conn:
        (latin,) = search_module.search(conn, "cafe", run_ids(conn), limit=5)
        (japanese,) = search_module.search(conn, "返品", run_ids(conn), limit=5)
    assert latin.snippet == ["Le ", "café", " est fermé, Größe M."]
    assert japanese.snippet == ["iPhoneの", "返品", "は30日以内です。"]


def test_a_common_word_gives_the_same_hits_as_a_rare_one_would(history, monkeypatch):
    _, database, _ = history
    with reading(database) as conn:
        as_rare = search_module.search(conn, "bi ko", run_ids(conn), limit=400)
        monkeypatch.setattr(search_module, "_RARE", 0)
        monkeypatch.setattr(search_module, "_PART", 40)
        assert search_module.search(conn, "bi ko", run_ids(conn), limit=400) == as_rare
    assert len(as_rare) == 400


def test_hits_come_newest_run_first_whatever_the_order_of_import(tmp_path, db):
    for hour in (2, 0, 1):
        imported(db, write_deepeval_run(tmp_path, hour, {"a": True}))
    newest_first = [
        run["key"] for run in query(db, "select key from runs order by started_at desc")
    ]
    assert [row["run"] for row in ask(db, "search", q="good")] == newest_first
    assert [row["run"] for row in ask(db, "search", q="question")] == newest_first[:1]
