"""The commands that docs/publishing.md gives for containers, with docker and gcloud mocked."""

import re
import shlex
import shutil
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.support import ROOT, run_datasette

MANUAL = (ROOT / "docs" / "publishing.md").read_text(encoding="utf-8").replace("\\\n", "")


@pytest.mark.parametrize("command", ["package", "publish cloudrun"])
def test_the_generated_folder_serves_the_bundle(command, small_db, tmp_path, monkeypatch, serve):
    image = tmp_path / "image"

    def program(arguments, **_):
        if Path("Dockerfile").exists():
            shutil.copytree(".", image)
        return "project"

    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setattr("datasette.cli.call", program)
    for name in ("check_call", "check_output"):
        monkeypatch.setattr(f"datasette.publish.cloudrun.{name}", program)
    shutil.copy(ROOT / "metadata.yaml", tmp_path)
    shutil.copytree(ROOT / "templates", tmp_path / "templates")
    monkeypatch.chdir(tmp_path)
    (documented,) = re.findall(f"^datasette ({command} .*)", MANUAL, re.MULTILINE)

    assert run_datasette(*shlex.split(documented)).exit_code == 0

    dockerfile = (image / "Dockerfile").read_text(encoding="utf-8")
    assert re.search(r"RUN pip install -U datasette https://\S+datasette-evals\S*\n", dockerfile)
    monkeypatch.chdir(image)
    (inspect,) = re.findall("RUN datasette (inspect .*)", dockerfile)
    assert run_datasette(*shlex.split(inspect)).exit_code == 0
    (options,) = re.findall(r"CMD datasette serve --host 0\.0\.0\.0 (.*) --port \$PORT", dockerfile)
    url = serve(*shlex.split(options))
    for path, expected in (
        ("/", "What did the last change break?"),
        ("/results/near_misses", "Near misses"),
        ("/results/-/evals", "Latest results"),
        ("/results/failures", "suite-breaks"),
    ):
        with urlopen(url + path) as response:
            assert expected in response.read().decode()
