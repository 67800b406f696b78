"""Publishes a database as a static site."""

import json
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import datasette

from .. import links
from ..errors import WrongUsage
from ..sqlfiles import identifier, statements
from ..store import database
from . import addresses, configuration, markup, output_folder, packages, plan, ready_made, runtime
from .choosing import Choice
from .contents import PublicRuns, copy_public_runs
from .files import PART_BYTES, SiteFiles
from .left_out import LeftOut

_SQL = statements(__file__, "publish.sql")

ReadyFiles = dict[str, dict[str, str]]  # By folder, then by query string.


@dataclass(frozen=True)
class SiteOptions:
    source: Path
    output: Path
    choice: Choice
    metadata: Path | None = None
    template_dir: Path | None = None
    title: str | None = None
    runtime: Path | None = None


@dataclass(frozen=True)
class Published:
    contents: PublicRuns
    templates: list[str]
    ready_made: int


def publish(options: SiteOptions) -> Published:
    _refuse_datasette_1()
    name, output = options.source.stem, options.output.resolve()
    _check_places(options, output)
    metadata = configuration.public_metadata(options.metadata, name, options.title)
    templates = configuration.templates(options.template_dir)
    runtime_files = runtime.checked_files(options.runtime) if options.runtime else None
    with output_folder.replacing(output) as draft, ready_made.only_shipped_plugins():
        copy = draft.scratch / f"{name}.db"
        contents = copy_public_runs(options.source, copy, options.choice)
        description = _describe(copy, metadata, templates)
        description["left_out"] = asdict(contents.left_out)
        files = SiteFiles(draft.site)
        runtime_url = files.write_runtime(runtime_files) if runtime_files else runtime.CDN_URL
        pages = _write_site(files, copy, description, runtime_url)
        _write_left_out(files, description, contents.known_keys, output)
        # A page of the user's own stays.
        if contents.left_out.any_runs and "404.html" not in output_folder.added_files(output):
            files.write("404.html", markup.render("not_found.html", "").encode())
    return Published(contents, list(templates), pages)


def _refuse_datasette_1() -> None:
    if int(datasette.__version_info__[0]) >= 1:
        raise WrongUsage(
            "Datasette 1.0 needs compiled packages, which a static site cannot ship. "
            'Publish from an environment with Datasette 0.65: pip install "datasette<1". The same '
            "database works with both."
        )


def _check_places(options: SiteOptions, output: Path) -> None:
    if (
        not addresses.portable([plan.database_path(options.source.stem)])
        or options.source.stem == "-"
    ):
        raise WrongUsage(
            f"Not every static host can serve a folder named {options.source.stem!r}. "
            "Give the database another name, such as results.db."
        )
    for path in filter(None, (options.source, options.metadata, options.template_dir)):
        if path.resolve().is_relative_to(output):
            raise WrongUsage(f"{path} is inside {output}, where it would be public. Move it out.")
    if options.template_dir and output.is_relative_to(options.template_dir.resolve()):
        raise WrongUsage(
            f"{output} is inside --template-dir, so the old site would be published as templates. "
            "Keep the templates in a folder of their own."
        )


def _describe(copy: Path, metadata: dict[str, Any], templates: dict[str, str]) -> dict[str, Any]:
    """All that `Viewer` needs besides the database. The counts spare a browser from scanning it."""
    with database.reading(copy) as conn:
        known_paths = plan.known_paths(conn, copy.stem, metadata, templates)
        tables = {
            table: {"count": conn.execute(_SQL["count"].format(identifier(table))).fetchone()[0]}
            for (table,) in conn.execute(_SQL["stored_tables"]).fetchall()
        }
    return {
        "name": copy.stem,
        "metadata": metadata,
        "templates": templates,
        "known_paths": known_paths,
        "inspected": {"hash": None, "size": copy.stat().st_size, "tables": tables},
    }


def _write_site(files: SiteFiles, copy: Path, description: dict[str, Any], runtime_url: str) -> int:
    # Compression releases the interpreter's lock, so it goes on while the pages are drawn.
    with ThreadPoolExecutor(2) as pool:
        packed_packages = pool.submit(lambda: files.pack(packages.zipped()))
        packed_parts = files.pack_in_parts(copy, pool)
        with database.reading(copy) as conn:
            urls = plan.ready_made(conn, copy.stem, LeftOut(**description["left_out"]))
        pages = ready_made.draw(urls, description, copy.parent, files)
    ready: ReadyFiles = defaultdict(dict)
    for page in pages:
        ready[page.folder][page.query] = page.file
    parts = [part.result() for part in packed_parts]
    engine = {
        "runtime": {"url": runtime_url, "integrity": runtime.INTEGRITY},
        "packages": packed_packages.result(),
        "database": {
            "name": copy.name,
            "size": copy.stat().st_size,
            "partSize": PART_BYTES,
            "parts": parts,
        },
        "description": description,
    }
    build = files.pack(json.dumps(engine).encode())
    files.write_manifest({"build": build, "ready": ready})
    files.write_assets()
    _write_index_pages(files, description, ready, build)
    return len(pages)


def _write_index_pages(
    files: SiteFiles, description: dict[str, Any], ready: ReadyFiles, build: str
) -> None:
    title = description["metadata"].get("title") or description["name"]
    questions = {plan.database_path(description["name"]) + path for path in plan.QUESTIONS}
    for path in description["known_paths"]:
        folder = addresses.folder_of(path)
        pages = ready.get(folder, {})
        file = pages.get("") or next(iter(pages.values()), None)
        page = files.unpack(file).decode() if file else ""
        if "" in pages and path not in questions:
            files.write_index_page(folder, page, build)
        else:
            files.write_index_page(folder, markup.blank_like(page, folder, title))


def _write_left_out(
    files: SiteFiles, description: dict[str, Any], known_keys: set[str], old_site: Path
) -> None:
    """A host with no page for missing files needs an index.html even to say that a run is gone."""
    runs = plan.database_path(description["name"]) + links.run("")
    old_pages = (old_site / addresses.folder_of(runs)).glob("*/index.html")
    published_before = {page.parent.name for page in old_pages}
    paths = {runs + key for key in known_keys | published_before} - set(description["known_paths"])
    for folder in map(addresses.folder_of, paths):
        files.write(
            f"{folder}index.html", markup.render("left_out.html", folder, thing="run").encode()
        )
