"""A history that holds credentials, as 0.2.0 saved it."""

import gzip
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.ci.team import BROKEN, PASSING, git
from tests.formats import leaky
from tests.formats.leaky import leaks
from tests.publish.support import every_byte
from tests.support import ROOT, query

OLD_FILE = "2026-01-01-old.db"


@pytest.fixture
def old_history(team):
    old = team.folder / OLD_FILE
    old.write_bytes(gzip.decompress(Path(leaky.__file__).with_name("1.db.gz").read_bytes()))
    query(old, "update runs set git_branch = 'main', git_commit = ?", team.main)
    assert leaks(old)
    team.edit_history({OLD_FILE: old.read_bytes()})


def test_none_reaches_a_new_comment_site_or_file(team, old_history):
    done = team.change(BROKEN, "--publish")

    site = every_byte(team.clone("gh-pages"))
    assert "[redacted:" in done.stdout and b"401 for [redacted:" in site
    (said := team.folder / "said").write_bytes(done.output.encode() + site)
    (new_file,) = [
        file for file in team.clone("eval-history").glob("*.db") if file.name != OLD_FILE
    ]
    assert leaks(said, new_file, team.clone("eval-history-index") / "index-1.json") == []


def test_the_manuals_commands_rid_the_branch_of_them(team, old_history):
    team.on_main(PASSING)
    before = [run["key"] for run in team.saved_runs()]
    page = (ROOT / "docs" / "redaction.md").read_text(encoding="utf-8")
    (commands,) = re.findall(r"```sh\n(git clone.*?)```", page, re.DOTALL)
    author = {
        f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
    }
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    subprocess.run(
        ["sh", "-ec", commands], cwd=team.clone("main"), env=os.environ | author | path, check=True
    )

    clone = team.clone("eval-history")
    assert git("-C", clone, "rev-list", "--count", "HEAD") == "1"
    assert leaks(*clone.glob("*.db")) == []
    assert [run["key"] for run in team.saved_runs()] == before
    broken = team.change(BROKEN)
    assert broken.exit_code == 1 and "`b`" in broken.stdout
    assert team.git("rev-list", "--count", "eval-history") == "2"
