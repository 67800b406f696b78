"""Publishing, reading and hosting a static site in tests."""

import asyncio
import gzip
import json
import os
import re
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from datasette_evals.publish.database_parts import assemble
from datasette_evals.publish.viewer import Viewer
from tests.support import ROOT, column, run_datasette


def give_up(reason):
    (pytest.fail if os.environ.get("EVALS_REQUIRE_BROWSER") == "1" else pytest.skip)(reason)


def pyodide_folder():
    folder = Path(os.environ.get("EVALS_PYODIDE_DIR") or ROOT / ".tools/node_modules/pyodide")
    if not folder.is_dir():
        give_up(f"The npm package pyodide is not in {folder}")
    return folder


def run_publish(database, site, *options):
    return run_datasette("publish", "static", database, "-o", site, *options)


def published(database, site, *options):
    result = run_publish(database, site, *options)
    assert result.exit_code == 0, result.output
    return site


def run_keys(database):
    """Oldest first."""
    return column(database, "select key from runs order by sort_key")


def files_of(site):
    return {p.relative_to(site).as_posix(): p.read_bytes() for p in site.rglob("*") if p.is_file()}


def unpacked(site, address):
    return gzip.decompress((site / address).read_bytes())


def every_byte(site):
    files = files_of(site).items()
    return b"\0".join(gzip.decompress(c) if name.endswith(".bin") else c for name, c in files)


def manifest_of(site):
    return json.loads(unpacked(site, "-/site/manifest.bin"))


def build_of(site):
    return json.loads(unpacked(site, manifest_of(site)["build"]))


def ready_made(site):
    """Each ready-made page, by its address."""
    return {
        f"{folder}?{query}".rstrip("?"): unpacked(site, file).decode()
        for folder, pages in manifest_of(site)["ready"].items()
        for query, file in pages.items()
    }


def database_of(site, folder):
    """Puts the site's database together, as a browser does."""
    database = build_of(site)["database"]
    folder.mkdir(exist_ok=True)
    path = folder / database["name"]
    assemble(database, partial(unpacked, site), path)
    return path


def visit(site, folder, *addresses):
    """What the site's own Datasette answers, without a browser."""

    async def visit_all(viewer):
        return [await viewer.navigate(address, "https://host/site/") for address in addresses]

    database_of(site, folder)
    with closing(Viewer(build_of(site)["description"], folder)) as viewer:
        return asyncio.run(visit_all(viewer))


def comment_links(database, url, *options):
    comment = run_datasette("evals", "comment", database, "--url", url, *options).stdout
    return list(dict.fromkeys(re.findall(rf"\]\(({re.escape(url)}[^)]+)\)", comment)))
