"""A site that is published again equals a fresh one, and keeps what did not change."""

import html
import random
import re
import sqlite3
from contextlib import closing

import pytest

from datasette_evals.publish import database_parts, plan, search_index
from datasette_evals.publish.files import SiteFiles
from datasette_evals.publish.site_database import LARGE_TABLES
from datasette_evals.store import format, searched
from tests.histories.building import History
from tests.publish.support import (
    build_of,
    database_of,
    every_byte,
    files_of,
    published,
    ready_made,
    run_keys,
    run_publish,
    visit,
)
from tests.support import (
    assert_sound,
    column,
    deepeval_case,
    imported,
    query,
    run_datasette,
    write_deepeval_run,
)


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    """So that a small history has many segments, and the time goes to pages that can be kept."""
    monkeypatch.setattr(search_index, "SMALLEST_SEGMENT", 300)
    monkeypatch.setattr(plan, "COMMENTED_RUNS", 3)
    monkeypatch.setattr(plan, "QUESTIONS", ())
    monkeypatch.setattr("datasette_evals.publish.packages.zipped", lambda: b"The packages")
    monkeypatch.setattr("datasette_evals.publish.ready_made.PAGES_A_PROCESS", 10_000)


@pytest.fixture(autouse=True)
def deleted_text_stays_in_files(monkeypatch):
    """As it does in most builds of SQLite, though not in Debian's."""

    def connect(*arguments, usual=sqlite3.connect, **options):
        conn = usual(*arguments, **options)
        conn.execute("pragma secure_delete = off")
        return conn

    monkeypatch.setattr(sqlite3, "connect", connect)


def rows_of(database):
    """A passage's id is only its place in the search index."""
    tables = {table: query(database, f'select * from "{table}"') for table in format.tables()}
    tables["passages"] = sorted((row | {"id": 0} for row in tables["passages"]), key=repr)
    tables["attachments"].sort(key=repr)
    return tables, sorted(column(database, "select sql from sqlite_master where sql is not null"))


def pages_of(site):
    pages = ready_made(site) | {
        name: re.sub(r'data-file="[^"]*"', "", content.decode())
        for name, content in files_of(site).items()
        if name.endswith(".html") and b"This run was left out" not in content
    }
    # The hidden tables include those of the search index, whose segments may be cut otherwise.
    varying = r"took [\d.]+ms|[\d,]+ rows in\s+(<a[^>]*>)?\d+ hidden"
    return {name: re.sub(varying, "", page) for name, page in pages.items()}


def assert_as_if_fresh(database, site, *options):
    """Publishes over `site` and into a new folder. Gives how many pages the first one kept."""
    done = run_publish(database, site, *options)
    assert done.exit_code == 0, done.output
    fresh = published(
        database, site.with_name(f"fresh-{len(list(site.parent.iterdir()))}"), *options
    )
    ours, theirs = pages_of(site), pages_of(fresh)
    assert ours.keys() == theirs.keys()
    for name in ours:
        assert ours[name] == theirs[name], name
    copies = [database_of(one, site.parent.parent / one.name) for one in (site, fresh)]
    assert rows_of(copies[0]) == rows_of(copies[1])
    assert_sound(copies[0])  # Also compares the search indexes with the text.
    kept = re.search(r"(\d+) kept from the last publish", done.output)
    return int(kept[1]) if kept else 0


class Team:
    """Writes jobs of every kind. Only the text of run N holds the word `onlyinNx`."""

    def __init__(self, folder, seed, has_commits):
        self.history, self.random = History(folder, is_merged=False), random.Random(seed)
        self.runs, self.main, self.broken = 0, [], set()
        self.kinds, self.policy = "mmmpprsa" if has_commits else "l", folder / "policy.yaml"
        self.history.load = lambda *arguments: imported(
            arguments[1],
            arguments[0],
            *arguments[2:],
            *(["--policy", self.policy] * self.policy.exists()),
        )

    def run(self, suite="bot", cases=range(6)):
        self.runs += 1
        word, chance = f"onlyin{self.runs}x", self.random.random
        failing = {n for n in cases if n in self.broken or (n < 2 and chance() < 0.3)}
        reasons = [
            f"Cause {word}",
            "It ignores the policy on refunds",
            "It makes up a date of birth",
        ]
        written = [
            deepeval_case(
                f"case {n}",
                n not in failing,
                reason=self.random.choice(reasons),
                actualOutput=f"{word} " * self.random.randint(1, 200),
                retrievalContext=["A shared passage", f"A passage {word}"],
            )
            for n in cases
        ]
        if chance() < 0.08:  # An outage.
            for case in written:
                case["metricsData"][0] |= {"error": "429 Too Many Requests", "score": None}
                case["success"] = False
        hour = self.runs
        return lambda folder, time: write_deepeval_run(folder, hour, written, suite)

    def job(self):
        history, kind = self.history, self.random.choice(self.kinds if self.main else self.kinds[0])
        self.broken ^= {self.random.randrange(2, 6)} if self.random.random() < 0.3 else set()
        if kind == "l":
            history.local(self.run())
        elif (
            kind == "a"
        ):  # A pull request breaks a case on purpose, and later jobs carry that note.
            self.broken = {self.random.randrange(2, 6)}
            history.pr(self.run(), branch="purpose", base=self.main[-1])
            self.policy.touch()
            history.evals("accept", "--reason", "On purpose", "--policy", self.policy)
        elif kind == "p":
            base = self.random.choice(self.main[-5:])
            history.pr(self.run(), branch=self.random.choice(["one", "two"]), base=base)
        elif kind == "r":  # An older commit is run again.
            history.main(self.run(), commit=self.random.choice(self.main[-6:]))
        else:
            runs = [self.run(cases=range(3)), self.run(cases=range(3, 6)), self.run("other")]
            own = runs if kind == "s" else [self.run()]
            self.main.append(history.main(*own, base=self.main[-1] if self.main else None))

    def review(self):
        file, key = self.history.folder / "reviews.csv", self.random.choice(run_keys(self.db)[-6:])
        case = query(self.db, 'select "case" from flat_results where run = ?', key)[0]["case"]
        file.write_text(f"run,case,verdict,note,reviewer\n{key},{case},fail,A remark,rev7\n")
        assert not run_datasette("evals", "review", self.db, "--add", file).exit_code

    def edit(self):
        newer = "where id = (select id from {} order by id desc limit 1 offset ?)"
        table, change = self.random.choice(
            [("results", "output"), ("scores", "reason"), ("cases", "input"), ("runs", "label")]
        )
        sql = f"update {table} set {change} = 'Edited' {newer.format(table)}"
        query(self.db, sql, self.random.randrange(1, 6) * (5 if table != "runs" else 1) % 31)

    @property
    def db(self):
        return self.history.db


@pytest.mark.parametrize("seed, jobs, has_commits", [(0, 5, True), (1, 45, True), (2, 30, False)])
def test_a_republished_site_equals_a_fresh_one(tmp_path, site, seed, jobs, has_commits):
    team, kept = Team(tmp_path, seed, has_commits), 0
    for _ in range(jobs):
        team.job()
    options = ["--last", 7 if has_commits else 25]
    published(team.db, site, *options)
    for change in team.random.sample([team.job, team.job, team.job, team.review, team.edit], 5):
        change()
        kept += assert_as_if_fresh(team.db, site, *options)
        copy = database_of(site, tmp_path / "copy")
        held = set(re.findall(r"onlyin\d+x", repr(rows_of(copy))))
        assert set(re.findall(r"onlyin\d+x", every_byte(site).decode("latin-1"))) == held
    assert kept


@pytest.fixture
def long_db(db, tmp_path):
    for hour in range(8):
        cases = [
            deepeval_case(
                "a", hour % 3 > 0, reason=f"Only run {'x' * hour} gives this long reason"
            ),
            deepeval_case("b", actualOutput=f"onlyin{hour}x", retrievalContext=[f"source{hour}x"]),
        ]
        write_deepeval_run(tmp_path / "runs", hour, cases)
    return imported(db, tmp_path / "runs")


@pytest.mark.parametrize(
    "gone, sql",
    [
        ("onlyin3x", "update results set output = null where output = 'onlyin3x'"),
        ("source3x", "update passages set content = 'Removed' where content = 'source3x'"),
        ("Question about a", "update cases set input = 'Removed'"),
        ("onlyin3x", "delete from runs where id = 4"),
    ],
)
def test_text_that_is_removed_from_the_database_leaves_the_site(long_db, site, gone, sql):
    assert gone.encode() in every_byte(published(long_db, site))
    query(long_db, sql)

    assert gone.encode() not in every_byte(published(long_db, site))


def test_an_old_failure_joins_the_theme_that_a_new_run_gives_it(long_db, site, tmp_path):
    published(long_db, site)
    again = deepeval_case("c", False, reason="Only run xxx gives this long reason")
    imported(long_db, write_deepeval_run(tmp_path, 9, [again, deepeval_case("b")]))

    assert assert_as_if_fresh(long_db, site)


def test_search_lists_a_new_runs_passages_in_the_order_that_they_were_imported(
    long_db, site, tmp_path
):
    published(long_db, site)
    passages = [f"A heron on post{n}x" for n in range(6)]
    case = deepeval_case("b", retrievalContext=passages)
    imported(long_db, write_deepeval_run(tmp_path, 9, [case]))

    (page,) = visit(published(long_db, site), tmp_path / "copy", "results/-/evals/search/?q=heron")

    stored = column(
        long_db, "select content from passages where content like '%heron%' order by id"
    )
    assert len(stored) == 6
    assert re.findall(r"post\dx", page.body.decode()) == [text.split()[-1] for text in stored]


def test_other_options_and_another_version_draw_every_page_again(
    long_db, site, tmp_path, monkeypatch
):
    file = tmp_path / "reviews.csv"
    key = run_keys(long_db)[3]
    file.write_text(f"run,case,verdict,note,reviewer\n{key},a,pass,A private note,rev7\n")
    run_datasette("evals", "review", long_db, "--add", file)
    assert b"A private note" in every_byte(published(long_db, site, "--with-notes"))

    assert assert_as_if_fresh(long_db, site) == 0
    assert b"A private note" not in every_byte(site) and b"rev7" not in every_byte(site)
    assert "kept from" not in run_publish(long_db, site, "--title", "New").output
    assert "kept from" in run_publish(long_db, site, "--title", "New").output
    monkeypatch.setattr("datasette_evals.publish.packages.zipped", lambda: b"Newer packages")
    assert "kept from" not in run_publish(long_db, site, "--title", "New").output


def test_a_kept_comparison_offers_the_runs_that_the_site_holds_now(long_db, site, tmp_path):
    published(long_db, site)
    imported(long_db, write_deepeval_run(tmp_path, 9, {"a": True, "b": True}))
    first, second, *_, newest = run_keys(long_db)

    assert "kept from" in run_publish(long_db, site).output

    page = ready_made(site)[f"results/-/evals/compare/?base={first}&head={second}"]
    assert f'<option value="{newest}"' in html.unescape(page)


def test_an_sqlite_that_guards_its_search_index_gets_a_whole_new_one(long_db, site, monkeypatch):
    published(long_db, site)
    query(long_db, "delete from runs where id = 4")
    with monkeypatch.context() as patch:
        patch.setattr(search_index, "_may_write_segments", lambda conn: False)
        assert b"onlyin3x" not in every_byte(published(long_db, site))
    assert_sound(database_of(site, site.parent / "copy"))
    query(long_db, "delete from runs where id = 6")

    assert b"onlyin5x" not in every_byte(published(long_db, site))
    assert_sound(database_of(site, site.parent / "copy"))


def test_damaged_files_of_the_previous_site_are_made_again(long_db, site):
    published(long_db, site)
    for place, path in enumerate(sorted((site / "-/site/data").iterdir())):
        path.unlink() if place % 2 else path.write_bytes(path.read_bytes()[:-9])

    assert assert_as_if_fresh(long_db, site) == 0


def test_one_new_run_changes_a_small_share_of_the_database(db, site, tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "DRAWN_RUNS", 0)
    words = random.Random(1)

    def add_run(hour):
        texts = (" ".join(f"w{words.randrange(5000)}" for _ in range(4000)) for _ in range(10))
        cases = [deepeval_case(f"c{n}", actualOutput=text) for n, text in enumerate(texts)]
        return write_deepeval_run(tmp_path, hour, cases)

    def parts():
        layout = build_of(published(db, site, "--last", 30))["database"]
        return {(site / address).stat() for address, _ in layout["parts"]}

    imported(db, *map(add_run, range(30)))
    before = {part.st_ino for part in parts()}
    imported(db, add_run(30))

    after = parts()

    written = sum(part.st_size for part in after if part.st_ino not in before)
    assert 0 < written < 0.15 * sum(part.st_size for part in after)


def test_a_deleted_row_stays_in_no_unused_space_of_a_page(tmp_path, monkeypatch):
    path, rows, chance = tmp_path / "any.db", {}, random.Random(2)
    monkeypatch.setattr("datasette_evals.store.database._version", lambda *_: format.VERSION)
    with closing(sqlite3.connect(path)) as conn, conn:
        conn.executescript("pragma secure_delete = on; create table t (id integer primary key, x)")
        conn.execute("create index by_x on t (x)")
        for row_id in chance.sample(range(10**5), 4000):
            rows[row_id] = f"<{row_id}>" * chance.choice([2, 9, 40, 900])
            conn.execute("insert into t values (?, ?)", [row_id, rows[row_id]])
        for row_id in chance.sample(sorted(rows), 3000):
            conn.execute("delete from t where id = ?", [row_id])
            del rows[row_id]
    files, copy = SiteFiles(tmp_path / "site", tmp_path / "none"), tmp_path / "copy.db"

    database_parts.assemble(database_parts.cut(path, files, None), files.unpack, copy)

    def ids_in(file):
        return set(map(int, re.findall(rb"<(\d+)>", file.read_bytes())))

    assert ids_in(copy) == rows.keys() < ids_in(path)
    assert column(copy, "pragma integrity_check") == ["ok"]
    assert {row["id"]: row["x"] for row in query(copy, "select * from t")} == rows


def test_changes_are_followed_in_every_table_that_is_searched():
    assert {source.table for source in searched.SOURCES} <= LARGE_TABLES.keys()
