"""Each way of installing gives commands that import, serve and publish, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support import ROOT

SCRIPTS = "Scripts" if os.name == "nt" else "bin"
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, cwd=None, **variables):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT | variables, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout.decode()


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """A wheel built from the sdist, the sdist, and a git repository, all from a copy."""
    copy = tmp_path_factory.mktemp("source")
    junk = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "datasette_evals", copy / "datasette_evals", ignore=junk)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
        "commit",
        "-m",
        "Copy",
        cwd=copy,
    )
    run(sys.executable, "-m", "build", cwd=copy)
    (wheel,), (sdist,) = copy.glob("dist/*.whl"), copy.glob("dist/*.tar.gz")
    return {"wheel": str(wheel), "sdist": str(sdist), "git": f"git+{copy.as_uri()}"}


def with_pip(source, place):
    run(sys.executable, "-m", "venv", "--without-pip", place / "env")
    run(sys.executable, "-m", "pip", "--python", place / "env", "install", "--no-compile", source)
    return place / "env" / SCRIPTS


def with_uv_tool(source, place):
    folders = {"UV_TOOL_DIR": str(place / "tools"), "UV_TOOL_BIN_DIR": str(place / "bin")}
    options = ["--python", sys.executable, "--with-executables-from", "datasette"]
    run(sys.executable, "-m", "uv", "tool", "install", source, *options, **folders)
    return place / "bin"


def test_the_wheel_holds_every_file_of_the_package(sources):
    package = (ROOT / "datasette_evals").rglob("*")
    files = {p.relative_to(ROOT).as_posix() for p in package if p.is_file() and p.suffix != ".pyc"}
    with zipfile.ZipFile(sources["wheel"]) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == files


@pytest.mark.parametrize("install", [with_pip, with_uv_tool])
@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_it_imports_serves_and_publishes(sources, tmp_path, kind, install):
    commands = install(sources[kind], tmp_path)

    def datasette(*arguments):
        return run(commands / "datasette", *arguments, cwd=tmp_path)

    run(commands / "evals-import", ROOT / "examples" / "runs", "results.db", cwd=tmp_path)
    rows = datasette(
        "results.db", "--get", "/results/flaky_cases.json?suite=support-bot&_shape=array"
    )
    assert [row["case"] for row in json.loads(rows)] == ["descale_kettle"]
    assert "support-bot" in datasette("results.db", "--get", "/results/-/evals")
    datasette("publish", "static", "results.db", "-o", "site", "--last", "1")
    overview = tmp_path / "site" / "results" / "-" / "evals" / "index.html"
    assert "support-bot" in overview.read_text(encoding="utf-8")
