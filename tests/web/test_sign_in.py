"""The manual's rule on `turns`, with datasette-auth-passwords to sign in."""

import json

import pytest

from datasette_evals.web.compat import IS_1

expect = pytest.importorskip("playwright.sync_api").expect
passwords = pytest.importorskip("datasette_auth_passwords.utils")

MESSAGE = "It is QX7K2M"
PATHS = ["turns?_search=QX7K2M", "-/evals/search?q=QX7K2M", "search?q=QX7K2M", "turns.csv"]
COPIES = ["cases", "results", "scores", "spans", "runs", "flat_results", "failures", "-/evals"]


@pytest.fixture(scope="module")
def root(serve, core_db, tmp_path_factory):
    hashed = passwords.hash_password("a password for this test", iterations=1000)
    accounts = {f"{name}_password_hash": hashed for name in ("reviewer", "guest")}
    settings = {
        "plugins": {"datasette-auth-passwords": accounts},
        "databases": {"results": {"tables": {"turns": {"allow": {"id": "reviewer"}}}}},
    }
    path = tmp_path_factory.mktemp("sign-in") / "settings.json"
    path.write_text(json.dumps(settings), encoding="utf-8")
    return serve(core_db, "-c" if IS_1 else "-m", path)


def sign_in(page, root, name):
    page.goto(f"{root}/results")
    page.locator(".nav-menu summary").click()
    page.locator(".nav-menu").get_by_text("Log in").click()
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill("a password for this test")
    page.get_by_role("button", name="Log in").click()
    expect(page.locator(".actor")).to_have_text(name)


def statuses(page, root):
    return {page.request.get(f"{root}/results/{path}").status for path in [*PATHS, *COPIES]}


def test_only_the_reviewer_reads_the_messages_and_only_while_signed_in(new_page, root):
    # On 1.0 the login page fades into the next, and Chromium logs an error if that one declines.
    page = new_page(reduced_motion="reduce")
    sign_in(page, root, "guest")
    assert statuses(page, root) == {403}
    expect(page.locator(".sections")).to_have_count(0)
    page.context.clear_cookies()
    sign_in(page, root, "reviewer")
    assert statuses(page, root) == {200}
    for path in PATHS[:3]:
        page.goto(f"{root}/results/{path}")
        expect(page.locator("body")).to_contain_text(MESSAGE)
    page.locator(".nav-menu summary").click()
    with page.expect_navigation():
        page.locator(".nav-menu").get_by_text("Log out").click()
    assert statuses(page, root) == {403}
