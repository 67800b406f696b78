"""The files of a site, read without a browser."""

import html
import io
import json
import random
import re
import sys
import zipfile
from urllib.parse import parse_qs, unquote, urljoin, urlsplit

import pytest
from datasette import hookimpl
from datasette.plugins import pm

from datasette_evals.publish import contents, plan, runtime
from tests.publish.support import (
    build_of,
    comment_links,
    database_of,
    every_byte,
    files_of,
    published,
    ready_made,
    run_keys,
    run_publish,
    unpacked,
    visit,
)
from tests.support import ROOT, assert_sound, deepeval_case, imported, query, write_deepeval_run

URL = "https://host/a/b"


@pytest.fixture(scope="module")
def core_site(core_db, tmp_path_factory):
    return published(core_db, tmp_path_factory.mktemp("site"))


def test_a_crawl_of_the_ready_made_pages_finds_no_dead_link(core_site, tmp_path):
    targets = {
        urljoin(f"{URL}/{address}", html.unescape(link)).partition("#")[0]
        for address, page in ready_made(core_site).items()
        for link in re.findall(r'\s(?:href|src|action)="([^"]*)"', page)
        if not re.match("https://|data:", link)
    }
    kinds = {}
    for target in targets:
        assert target.startswith(f"{URL}/")
        address = target.removeprefix(f"{URL}/")
        path = core_site / unquote(urlsplit(address).path)
        assert path.is_file() or (path / "index.html").is_file(), target
        if path.is_dir():
            folder = re.sub("[0-9a-f]{12}", "KEY", urlsplit(address).path)
            kinds[folder, frozenset(parse_qs(urlsplit(address).query))] = address
    assert len(kinds) > 50
    answers = visit(core_site, tmp_path, *kinds.values())
    assert [answer.address for answer in answers if answer.status != 200] == []


def test_each_run_and_every_link_in_a_comment_is_ready_made(core_db, core_site):
    pages = ready_made(core_site)
    keys = run_keys(core_db)
    links = [link for key in keys[-10:] for link in comment_links(core_db, URL, "--head", key)]
    assert len(links) > 20
    for link in (*links, *(f"{URL}/results/-/evals/run/{key}" for key in keys)):
        path, _, query_string = link.removeprefix(f"{URL}/").partition("?")
        assert f"{path}/?{query_string}".rstrip("?") in pages


def test_the_tabs_and_the_front_pages_questions_are_ready_made(core_site):
    questions = ("-/evals/compare", "-/evals/search", "regressions", "failures", "flaky_cases")
    assert {f"results/{path}/" for path in questions} <= ready_made(core_site).keys()


def test_ready_made_pages_load_no_heavy_script(core_site):
    for address, page in ready_made(core_site).items():
        assert not re.search(r"<script[^>]*datasette_vega", page), address
        assert address == "results/" or not re.search(r"<script[^>]*codemirror", page), address


def test_the_index_html_of_a_canned_query_holds_no_answer(core_site):
    assert "<table" not in (core_site / "results/regressions/index.html").read_text("utf-8")
    assert "<table" in (core_site / "results/-/evals/index.html").read_text("utf-8")


def test_every_name_survives_jekyll_and_a_file_system_that_ignores_case(core_site):
    names = set(files_of(core_site)) - {".nojekyll"}
    assert not [name for name in names if re.search(r'(^|/)[_.]|[<>:"|?*\\]', name)]
    assert len({name.lower() for name in names}) == len(names)


def test_no_path_of_the_publishing_machine_is_in_the_site(core_db, core_site):
    everything = every_byte(core_site)
    for path in (core_db.parent, core_site, ROOT, sys.prefix + "/"):
        assert str(path).encode() not in everything


def test_the_packages_are_pure_python_and_only_what_a_browser_needs(core_site):
    names = zipfile.ZipFile(io.BytesIO(unpacked(core_site, build_of(core_site)["packages"])))
    tops = {name.split("/")[0] for name in names.namelist()}
    assert {"datasette", "datasette_evals", "datasette_vega", "jinja2"} <= tops
    assert not tops & {"pip", "pytest", "sqlite_utils", "tests", "uvicorn"}
    assert not [name for name in names.namelist() if name.endswith((".so", ".pyc", "url.json"))]


def test_old_runs_cost_one_file_each(small_db, site, monkeypatch):
    monkeypatch.setattr(plan, "DRAWN_RUNS", 2)
    monkeypatch.setattr(plan, "COMMENTED_RUNS", 1)
    before = len(files_of(published(small_db, site)))
    for hour in range(-5, 0):
        imported(small_db, write_deepeval_run(site.parent / "old", hour, {"a": True}, "old"))

    assert len(files_of(published(small_db, site))) == before + 5


def test_a_database_that_does_not_compress_is_split_under_20_mb(small_db, site, tmp_path):
    noise = random.Random(1).randbytes(25_000_000)
    query(small_db, "insert into attachments values ('k', 1, 'image/png', ?)", noise)
    query(small_db, "update results set attachments = '[\"k\"]' where id = 1")

    sizes = sorted(map(len, files_of(published(small_db, site)).values()))

    assert sizes[-1] < 20_000_000 < sum(sizes)
    copy = database_of(site, tmp_path / "copy")
    assert query(copy, "select content from attachments") == [{"content": noise}]


@pytest.mark.parametrize("options", [[], ["--last", 2]])
def test_past_the_size_limit_it_refuses_and_names_last(small_db, site, monkeypatch, options):
    monkeypatch.setattr(contents, "MOST_BYTES", 100_000)
    result = run_publish(small_db, site, *options)
    assert result.exit_code == 2 and "--last 1" in result.output
    assert not site.exists()


def test_the_site_holds_a_sound_database(core_site, tmp_path):
    assert_sound(database_of(core_site, tmp_path))


def test_rows_json_and_csv_have_addresses(core_site, tmp_path):
    row, page, saved, csv = visit(
        core_site,
        tmp_path,
        "-/page/?_path=/results/runs/1",
        "results/runs.json/?_size=1",
        "results/runs.json/?_size=1&_dl=1",
        "results/recent_runs.csv/",
    )
    assert row.status == 200 and b'href="../../results/runs/"' in row.body
    assert (page.media_type, page.save_as) == ("text/html", None)
    assert json.loads(saved.body)["next_url"].startswith("https://host/site/results/runs.json?")
    assert (saved.save_as, csv.save_as) == ("runs.json", "recent_runs.csv")


def test_an_image_from_the_database_is_embedded(db, site, tmp_path):
    image = "data:image/png;base64," + "iVBORw0K" * 200
    imported(db, write_deepeval_run(tmp_path, 0, {"a": True}))
    imported(db, write_deepeval_run(tmp_path, 1, [deepeval_case("a", False, actualOutput=image)]))
    pages = ready_made(published(db, site))
    assert any(f'src="{image}"' in page for page in pages.values())


def test_metadata_templates_and_title_reach_both_layers(small_db, site, tmp_path):
    metadata = tmp_path / "metadata.yaml"
    metadata.write_text("databases: {results: {queries: {mine: select 6 * 7 as answer}}}")
    templates = tmp_path / "templates"
    (templates / "pages").mkdir(parents=True)
    (templates / "_footer.html").write_text("Pied de page é", encoding="utf-8")
    (templates / "pages" / "about.html").write_text('<a href="/results/mine">mine</a>')
    (templates / "notes.txt").write_text("not a template")

    published(small_db, site, "-m", metadata, "--template-dir", templates, "--title", "<Ours>")

    database_page = (site / "results" / "index.html").read_text(encoding="utf-8")
    assert "Pied de page é" in database_page
    assert "&lt;Ours&gt;" in (site / "index.html").read_text(encoding="utf-8")
    mine, about = visit(site, tmp_path / "copy", "results/mine/", "about/")
    assert b">42<" in mine.body and "Pied de page é".encode() in mine.body
    assert b'href="../results/mine/"' in about.body and (site / "about/index.html").is_file()
    assert b"not a template" not in every_byte(site)


def test_a_plugin_that_does_not_ship_draws_nothing(small_db, site, monkeypatch):
    class Stranger:
        __name__ = project_name = "stranger"
        version = "1"

        @hookimpl
        def extra_body_script(self):
            return "strangerWasHere()"

    stranger = Stranger()
    listed = [*pm.list_plugin_distinfo(), (stranger, stranger)]
    monkeypatch.setattr(pm, "list_plugin_distinfo", lambda: listed)
    pm.register(stranger, "stranger")
    try:
        assert b"strangerWasHere" not in every_byte(published(small_db, site))
        assert pm.is_registered(stranger)
    finally:
        pm.unregister(name="stranger")


def test_several_processes_draw_the_site_that_one_does(small_db, site, tmp_path, monkeypatch):
    options = ["-m", ROOT / "metadata.yaml", "--template-dir", ROOT / "templates"]
    alone = ready_made(published(small_db, tmp_path / "alone", *options))
    monkeypatch.setattr("datasette_evals.publish.ready_made.PAGES_A_PROCESS", 1)
    monkeypatch.setattr("os.cpu_count", lambda: 3)

    together = ready_made(published(small_db, site, *options))

    def untimed(pages):
        return {address: re.sub(r"took [\d.]+ms", "", page) for address, page in pages.items()}

    assert untimed(together) == untimed(alone)


def test_a_republish_keeps_the_packages_at_their_address(small_db, site):
    before = build_of(published(small_db, site))
    after = build_of(published(small_db, site, "--last", 1))
    assert after["packages"] == before["packages"] and after["database"] != before["database"]


def test_a_runtime_with_other_hashes_is_refused(small_db, site, tmp_path):
    for name in runtime.INTEGRITY:
        (tmp_path / name).write_text("something else")
    result = run_publish(small_db, site, "--runtime", tmp_path)
    assert result.exit_code == 2 and f"npm install pyodide@{runtime.VERSION}" in result.output


@pytest.mark.parametrize("name", ["my évals.v2", "C# 100%25"])
def test_the_database_and_the_folder_can_have_any_name(small_db, tmp_path, name):
    site = tmp_path / name
    database = small_db.rename(small_db.with_name(f"{name}.db"))
    published(database, site)
    for link in comment_links(database, URL, "--suite", "suite"):
        assert (site / urlsplit(link.removeprefix(f"{URL}/")).path / "index.html").is_file()


def test_a_database_without_runs_is_published(small_db, site):
    query(small_db, "delete from runs")
    assert "no run" in run_publish(small_db, site).output
    assert "results/-/evals/" in ready_made(site)
