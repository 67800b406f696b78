"""No credential is stored, and one that an older release stored goes no further."""

import dataclasses
import gzip
import re
from contextlib import closing
from datetime import datetime, timezone
from pathlib import Path

import pytest

from datasette_evals import model
from datasette_evals.store import database, format
from datasette_evals.store.redacted_columns import OWN_DIGESTS, columns_of
from datasette_evals.store.stage import Provenance, Stage, TimeQuality
from tests.formats import leaky
from tests.formats.leaky import KEY, leaks
from tests.support import (
    ask,
    assert_sound,
    column,
    compare,
    contents,
    deepeval_case,
    imported,
    query,
    run_datasette,
    run_import,
    write_deepeval_run,
)
from tests.web.site import Site


@pytest.fixture
def runs(tmp_path):
    return leaky.write_runs(tmp_path / "runs")


@pytest.fixture(params=["stored by 0.2.0", "edited by hand"])
def leaky_db(request, db, runs):
    if request.param == "edited by hand":
        query(imported(db, runs), "update scores set reason = ?", f"401 for {KEY}")
    else:
        db.write_bytes(gzip.decompress(Path(leaky.__file__).with_name("1.db.gz").read_bytes()))
    assert leaks(db)
    return db


only_older = pytest.mark.parametrize("leaky_db", ["stored by 0.2.0"], indirect=True)


def filled(kind, **given):
    """A record with a credential in every field that can hold text, a new one included."""
    texts = {
        "str": KEY,
        "str | None": KEY,
        "Sequence[str]": [KEY],
        "dict[str, Any] | None": {"note": KEY, KEY: "note"},
        "dict[str, str] | None": {"note": KEY},
        "list[dict[str, Any]] | None": [{"name": KEY}],
    }
    types = {
        field.name: re.sub(r"<class '|'>|\w+\.", "", str(field.type))
        for field in dataclasses.fields(kind)
    }
    return kind(**{name: texts[of] for name, of in types.items() if of in texts} | given)


def test_every_text_of_a_run_is_redacted_on_its_way_in(tmp_path):
    scores = [filled(model.Score)]
    parts = {"spans": [filled(model.Span, scores=scores)], "turns": [filled(model.Turn)]}
    result = filled(model.Result, case=filled(model.Case), status="failed", scores=scores, **parts)
    provenance = Provenance(f"{KEY}.json", "", 0, datetime.now(timezone.utc), TimeQuality.IMPORT)
    with closing(Stage(path := tmp_path / "stage.db")) as stage:
        stage.add(filled(model.Run, results=[result]), provenance)
        stage.finish()
    assert leaks(path) == []
    for cell in ("tool_calls from turns", "details from cases", "content from passages"):
        assert "[redacted:" in column(path, f"select {cell}")[0]


def test_every_column_that_can_hold_text_is_redacted_or_holds_only_our_digests(core_db):
    for table in format.tables():
        not_text = "type not in ('INTEGER', 'REAL', 'BLOB')"
        texts = column(core_db, f"select name from pragma_table_info(?) where {not_text}", table)
        assert set(texts) == {*columns_of(table), *OWN_DIGESTS.get(table, ())}, table
        for name in OWN_DIGESTS.get(table, ()):
            for cell in column(core_db, f"select distinct {name} from {table}"):
                assert re.fullmatch(r'[0-9a-f\[\]", :.+-]*', cell or ""), (table, name)


def test_an_import_stores_none_and_says_how_many_it_removed(db, runs):
    assert "Redacted 2 credentials." in run_import(runs, "--label", KEY, db).stdout
    assert leaks(db) == []
    assert_sound(db)


@only_older
def test_an_upgrade_leaves_what_a_new_import_would(leaky_db, runs, tmp_path):
    keys = "select key, input_key from cases union select key, null from runs"
    before = query(leaky_db, keys)
    result = run_import(runs, leaky_db)
    assert f"to format {format.VERSION}, and redacted 2 credentials" in result.stderr
    assert "Added 0 runs" in result.stdout
    assert leaks(*tmp_path.glob("results.db*")) == []
    assert query(leaky_db, keys) == before
    assert contents(leaky_db) == contents(imported(tmp_path / "new.db", runs))
    assert [row["case"] for row in ask(leaky_db, "search", q="401")] == ["named", "named"]
    assert_sound(leaky_db)


@only_older
def test_an_upgrade_erases_what_was_deleted_before(leaky_db):
    query(leaky_db, "delete from runs")
    with database.writing(leaky_db):
        pass
    assert leaks(leaky_db) == []


@only_older
def test_cases_pair_across_the_upgrade(leaky_db, runs):
    query(leaky_db, "delete from runs where started_at > '2026-01-01T00:30'")
    (comparison,) = compare(imported(leaky_db, runs))
    counts = {group: n for group, n in comparison["counts"].items() if n}
    assert counts == {"regressed": 1, "still_passing": 4}
    assert not comparison["regressed"][0]["edited"]


@only_older
def test_an_older_database_is_served_without_them(leaky_db):
    site = Site(leaky_db)
    for table in ("flat_results", "flat_scores", "cases", "spans", "passages"):
        served = site.get(f"/results/{table}.json").text
        assert "[redacted:" in served and "zq" not in served


@only_older
def test_an_older_database_cannot_be_downloaded_until_it_is_upgraded(leaky_db, tmp_path):
    refused = Site(immutables=[str(leaky_db)]).get("/results.db")
    assert (refused.status_code, "older format" in refused.text) == (400, True)
    upgraded = imported(tmp_path / "new.db", leaky_db)
    assert Site(immutables=[str(upgraded)]).get("/new.db").content.startswith(b"SQLite")


def test_a_merge_takes_none_along(leaky_db, tmp_path):
    before = leaky_db.read_bytes()
    merged = tmp_path / "merged.db"
    assert "Redacted " in run_import(leaky_db, merged).stdout
    assert leaks(merged) == [] and leaky_db.read_bytes() == before
    assert_sound(merged)


def test_naming_only_the_database_cleans_it_in_place(leaky_db, tmp_path):
    result = run_import(leaky_db)
    assert result.exit_code == 0 and re.search(r"(?i)redacted [12] credential", result.output)
    assert leaks(*tmp_path.glob("results.db*")) == []
    assert_sound(leaky_db)
    again = run_import(leaky_db)
    assert again.exit_code == 2 and "is up to date" in again.stderr


def test_a_comment_quotes_none(leaky_db):
    comment = run_datasette("evals", "comment", leaky_db).stdout
    assert "401 for [redacted:" in comment and "zq" not in comment


def test_a_site_holds_none(leaky_db, tmp_path):
    site = tmp_path / "site"
    assert run_datasette("publish", "static", leaky_db, "-o", site).exit_code == 0
    files = [path.read_bytes() for path in site.rglob("*") if path.is_file()]
    unpacked = [gzip.decompress(file) if file[:2] == b"\x1f\x8b" else file for file in files]
    assert any(file.startswith(b"SQLite format 3") for file in unpacked)
    assert any(b"401 for [redacted:" in file for file in files)
    (everything := tmp_path / "everything").write_bytes(b"".join(unpacked))
    assert leaks(everything) == []


@pytest.mark.parametrize(
    "template", [f"{KEY}{{}}", "pg://app:hunter{}@db", "/home/ana/prompts/v{}/system.txt"]
)
def test_redaction_hides_no_difference(db, tmp_path, template):
    for hour, number in enumerate([1, 1, 2]):
        settings = {"setting": template.format(number)}
        write_deepeval_run(tmp_path / "runs", hour, [deepeval_case("a")], hyperparameters=settings)
        (comparison,) = compare(imported(db, tmp_path / "runs"))
        assert [found["name"] for found in comparison["differences"]] == ["setting"] * (hour == 2)
    assert template.format(1).encode() not in db.read_bytes()
