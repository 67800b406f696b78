"""`datasette evals ci --publish` and `--site`."""

import pytest

from datasette_evals.ci import site as site_branch
from datasette_evals.ci.git import Scratch
from datasette_evals.ci.hosts import github
from datasette_evals.publish import site as publishing
from tests.ci.stand_in import SITE
from tests.ci.team import BROKEN, PASSING
from tests.publish.support import database_of, every_byte, ready_made, run_keys
from tests.support import query

BUILDS = ("POST", "/repos/team/app/pages/builds")


@pytest.fixture
def quick_site(monkeypatch):
    """For tests of what happens around publishing."""

    def publish(request):
        (request.output / "index.html").write_text("A site")

    monkeypatch.setattr("datasette_evals.publish.site.publish", publish)
    monkeypatch.setattr(site_branch, "is_foreign", lambda folder: False)


def test_the_last_site_holds_the_runs_of_jobs_that_overtook_each_other(team, monkeypatch):
    team.github_push(PASSING).run()
    breaking, push = team.github_pull(BROKEN), Scratch.push
    late = team.job(team.commit("late"), PASSING, {"GITHUB_ACTIONS": None})

    def overtaken(self, commits, *options):
        if "gh-pages" in commits:
            monkeypatch.setattr(Scratch, "push", push)
            late.run("--branch=late", "--publish")
        push(self, commits, *options)

    monkeypatch.setattr(Scratch, "push", overtaken)
    assert breaking.run("--publish").exit_code == 1

    site = team.clone("gh-pages")
    base, head, _ = run_keys(database_of(site, team.folder / "database"))
    (comment,) = team.host.bodies(5)
    assert f"({SITE}/results/regressions?base={base}&head={head})" in comment
    assert f"results/regressions/?base={base}&head={head}" in ready_made(site)
    assert team.git("rev-list", "--count", "gh-pages") == "1" and BUILDS in team.host.calls


def test_a_site_in_a_folder_is_linked_at_the_address_that_is_given(team):
    team.on_main(PASSING)

    done = team.change(BROKEN, "--site", team.folder / "public", "--url", SITE)

    assert f"({SITE}/results/" in done.stdout and "gh-pages" not in team.branches()
    assert len(run_keys(database_of(team.folder / "public", team.folder / "database"))) == 2


def test_another_site_on_the_branch_is_not_replaced(team):
    team.edit_history({"index.html": b"Our manual"})
    team.git("branch", "--move", "eval-history", "gh-pages")
    before = team.branches()["gh-pages"]
    team.on_main(PASSING)

    done = team.change(BROKEN, "--publish", "--url", SITE)

    assert done.exit_code == 1 and "`b`" in done.stdout and "holds another site" in done.stdout
    assert SITE not in done.stdout and team.branches()["gh-pages"] == before


@pytest.mark.parametrize(
    "fault, said",
    [
        (lambda team: setattr(team.host, "pages", None), "switched off"),
        (lambda team: team.host.pages["source"].update(branch="main"), "serves another site"),
        (lambda team: team.host.refusals.update({BUILDS: 403}), "pages: write"),
        (
            lambda team: team.host.build.update(status="errored", error={"message": "Too large"}),
            "Too large",
        ),
        (lambda team: team.refuse_pushes("Protected.", "gh-pages"), "Protected."),
    ],
)
def test_a_site_that_is_not_served_is_named_and_not_linked(team, quick_site, fault, said):
    fault(team)

    done = team.github_pull(PASSING).run("--publish")

    (comment,) = team.host.bodies(5)
    assert done.exit_code == 0 and said in comment and SITE not in comment
    assert "::warning::The site was not published" in done.stderr


def test_a_slow_build_keeps_the_links_and_says_so(team, quick_site, monkeypatch):
    monkeypatch.setattr(github, "BUILD_WAIT_S", 0)
    team.host.build["status"] = "building"

    team.github_pull(PASSING).run("--publish")

    (comment,) = team.host.bodies(5)
    assert SITE in comment and "once GitHub Pages has built" in comment


@pytest.mark.parametrize(("earlier", "own"), [("built", "errored"), ("errored", "built")])
def test_an_earlier_build_is_not_taken_for_this_jobs(team, quick_site, monkeypatch, earlier, own):
    monkeypatch.setattr(github, "_BUILD_POLL_S", 0)
    team.host.earlier_builds = [{"url": "old", "status": earlier, "error": {"message": "Old"}}] * 3
    team.host.build["status"] = own

    team.github_pull(PASSING).run("--publish")

    (comment,) = team.host.bodies(5)
    assert (SITE in comment) == (own == "built")


def test_a_row_keeps_its_id_from_one_site_to_the_next(team):
    def rows(*options):
        team.change(BROKEN, "--site", team.folder / "public", *options)
        database = database_of(team.folder / "public", team.folder / "database")
        tables = ("runs", "cases", "results", "scores")
        found = ((table, query(database, f"select * from {table}")) for table in tables)
        return {(table, row["id"]): row for table, of_table in found for row in of_table}

    team.job(team.commit("early"), {"gone": True} | PASSING).run("--branch=early")
    team.on_main(PASSING)
    before, after = rows(), rows("--last=2")

    shared = before.keys() & after.keys()
    assert sum(table == "runs" for table, _ in shared) == 2 and shared != before.keys()
    assert {key: before[key] for key in shared} == {key: after[key] for key in shared}


def test_a_job_keeps_and_does_not_push_what_the_site_on_the_branch_has(team, monkeypatch):
    def remote_bytes():
        return sum(path.stat().st_size for path in team.remote.rglob("*.pack"))

    team.git("config", "receive.unpackLimit", "1")
    published, publish = [], publishing.publish
    monkeypatch.setattr(publishing, "publish", lambda options: published.append(publish(options)))
    for cases in (PASSING, BROKEN, PASSING):
        team.on_main(cases)
    team.change(BROKEN, "--publish", "--url", SITE)
    first = remote_bytes()

    team.change(PASSING, "--publish", "--url", SITE)

    assert [any(page.is_reused for page in one.ready_made) for one in published] == [False, True]
    assert remote_bytes() - first < 0.15 * first
    assert len(run_keys(database_of(team.clone("gh-pages"), team.folder / "database"))) == 5


def test_the_reviews_file_reaches_the_site_without_its_notes(team):
    team.on_main(BROKEN)
    (run,) = team.saved_runs()
    job, site = team.job(team.commit(), BROKEN), team.folder / "public"
    file = job.checkout / "datasette-evals-reviews.csv"
    header = "run,case,metric,verdict,note,reviewer"
    file.write_text(f"{header}\n{run['key']},b,Quality,pass,A private note,reviewer1\n")

    done = job.run("--branch=main", "--site", site)

    assert "review" not in done.stdout
    assert len(query(database_of(site, team.folder / "database"), "select * from reviews")) == 1
    assert b"A private note" not in every_byte(site)
    file.write_text("Not the reviews")
    assert "The reviews were not read" in job.run("--branch=main").stdout
