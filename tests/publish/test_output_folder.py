"""A site is replaced whole or not at all."""

import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from datasette_evals.publish import output_folder
from tests.publish.support import files_of, published, run_publish


def replace_in_a_process(site, moment, text):
    script = Path(__file__).with_name("killed.py")
    return subprocess.run([sys.executable, script, site, str(moment), text]).returncode


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot swap two folders in one step")
def test_a_kill_at_any_moment_leaves_a_whole_site_and_the_next_publish_cleans_up(site):
    replace_in_a_process(site, -1, "old")
    survivors = []
    for moment in count():
        if replace_in_a_process(site, moment, "new") == 0:
            break
        files = files_of(site)
        assert files["index.html"] == files["-/site/data"] and len(files) == 3
        survivors.append(files["index.html"])
        with output_folder.replacing(site) as draft:
            (draft.site / "-" / "site").mkdir(parents=True)
            for name in ("index.html", "-/site/data"):
                (draft.site / name).write_text("old")
        assert list(site.parent.iterdir()) == [site]
    assert set(survivors) == {b"old", b"new"}


def test_without_an_atomic_swap_a_failed_rename_puts_the_old_site_back(small_db, site, monkeypatch):
    before = files_of(published(small_db, site))
    rename = Path.rename

    def fail_for_the_draft(path, target):
        if path.name == "site" and target == site:
            raise PermissionError("in use")
        return rename(path, target)

    monkeypatch.setattr(output_folder, "_exchange", lambda *_: False)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", fail_for_the_draft)
        assert run_publish(small_db, site, "--last", 1).exit_code == 1

    assert files_of(site) == before
    assert files_of(published(small_db, site, "--last", 1)) != before
    assert list(site.parent.iterdir()) == [site]


def test_a_page_that_cannot_be_drawn_leaves_the_old_site(small_db, site, tmp_path):
    before = files_of(published(small_db, site))
    (tmp_path / "templates").mkdir()
    (tmp_path / "templates" / "query.html").write_text("{% if %}")

    result = run_publish(small_db, site, "--template-dir", tmp_path / "templates")

    assert result.exit_code == 1 and "could not be drawn" in result.output
    assert files_of(site) == before and list(site.parent.iterdir()) == [site]


def test_a_folder_that_it_did_not_write_is_left_alone(small_db, site):
    site.mkdir(parents=True)
    (site / "index.html").write_text("mine")
    result = run_publish(small_db, site)
    assert result.exit_code == 2 and "did not write" in result.output
    assert files_of(site.parent) == {"site/index.html": b"mine"}


def test_files_added_to_a_site_survive_a_republish(small_db, site):
    published(small_db, site)
    added = {"CNAME": b"example.com", ".git/HEAD": b"ref", "results/logo.svg": b"<svg/>"}
    (site / ".git" / "refs").mkdir(parents=True)
    for name, content in added.items():
        (site / name).write_bytes(content)

    result = run_publish(small_db, site)

    assert "added to the folder: .git, CNAME, results" in result.output
    assert added.items() <= files_of(site).items() and (site / ".git" / "refs").is_dir()


def test_two_publishes_cannot_write_one_folder(small_db, site):
    with output_folder.replacing(site) as draft:
        (draft.site / "-" / "site").mkdir(parents=True)
        result = run_publish(small_db, site)
        assert draft.site.is_dir()
    assert result.exit_code == 2 and "Another publish" in result.output


def test_the_site_and_its_sources_cannot_lie_inside_each_other(small_db, site, tmp_path):
    inside_templates = run_publish(small_db, site, "--template-dir", tmp_path)
    assert inside_templates.exit_code == 2 and "inside --template-dir" in inside_templates.output
    inside_site = run_publish(small_db.rename(published(small_db, site) / "results.db"), site)
    assert inside_site.exit_code == 2 and "would be public" in inside_site.output
