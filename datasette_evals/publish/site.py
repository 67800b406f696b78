"""Publishes a database as a static site."""

import json
import sqlite3
import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import datasette

from .. import links
from ..analysis.history import History
from ..errors import WrongUsage
from ..sqlfiles import identifier, statements
from ..store import database, searched
from . import (
    addresses,
    configuration,
    engine,
    markup,
    output_folder,
    packages,
    plan,
    ready_made,
    runtime,
)
from .choosing import Choice
from .contents import PublicRuns, copy_public_runs, refuse_too_large
from .files import SiteFiles, address_of
from .left_out import LeftOut
from .page_inputs import PageInputs
from .site_database import SiteDatabase

_SQL = statements(__file__, "publish.sql")


@dataclass(frozen=True)
class SiteOptions:
    source: Path
    output: Path
    choice: Choice
    metadata: Path | None = None
    template_dir: Path | None = None
    title: str | None = None
    runtime: Path | None = None
    # For a source that is merged anew each time, where a case's id is from its oldest run's file.
    keep_case_ids: bool = False


@dataclass(frozen=True)
class Published:
    contents: PublicRuns
    templates: list[str]
    ready_made: list[ready_made.ReadyMade]
    has_snapshot: bool


def publish(options: SiteOptions) -> Published:
    _refuse_datasette_1()
    name, output = options.source.stem, options.output.resolve()
    _check_places(options, output)
    metadata = configuration.public_metadata(options.metadata, name, options.title)
    templates = configuration.templates(options.template_dir)
    runtime_files = runtime.checked_files(options.runtime) if options.runtime else None
    description: dict[str, Any] = {"name": name, "metadata": metadata, "templates": templates}
    zipped = packages.zipped()  # Holds all the code that decides what a site's files are.
    version = f"{address_of(zipped)} {sys.version_info[:2]} {sqlite3.sqlite_version}"
    with (
        output_folder.replacing(output) as draft,
        ready_made.only_shipped_plugins(),
        _threads() as pool,
    ):
        files = SiteFiles(draft.site, output)
        before = files.previous_record(version)
        served = SiteDatabase(draft.scratch / f"{name}.db", files, before.get("database", {}))
        restoring = pool.submit(served.restore)
        public = draft.scratch / "public.sqlite"
        contents = copy_public_runs(options.source, public, options.choice)
        # This is mostly Python's work, and the next steps are SQLite's.
        engine_files = pool.submit(
            engine.write, files, zipped, runtime_files, before.get("engine", {}), draft.scratch
        )
        restoring.result()
        if options.keep_case_ids:
            served.lend_case_ids(public)
        served.make_equal_to(public)
        indexing = pool.submit(served.update_search)
        page_plan = _plan_pages(public, description, contents.left_out, served, before)
        indexing.result()
        description["inspected"] = _inspected(served.path, contents)

        parts = pool.submit(served.write_parts)
        earlier_files = before.get("pages", {})
        urls = {page.url: earlier_files.get(page.key) for page in page_plan.pages}
        pages = ready_made.draw(urls, description, draft.scratch, files)

        build = {"database": parts.result()["layout"], "description": description}
        _write_pages(files, description, pages, build | engine_files.result())
        _write_left_out(files, description, contents.known_keys, output)
        # A page of the user's own stays.
        if contents.left_out.any_runs and "404.html" not in output_folder.added_files(output):
            files.write("404.html", markup.render("not_found.html", "").encode())
        drawn = zip(page_plan.pages, pages, strict=True)
        record = {
            "database": parts.result(),
            "engine": engine_files.result(),
            "pages": {planned.key: page.file for planned, page in drawn if planned.inputs},
            "comment_links": page_plan.comment_links,
        }
        files.write_record(version, record)
    return Published(contents, list(templates), pages, bool(engine_files.result()["snapshot"]))


@contextmanager
def _threads() -> Iterator[ThreadPoolExecutor]:
    """SQLite and compression release the interpreter's lock, so they go on while Python works.

    After each of their many calls they wait to get it back, by default for 5 ms.
    """
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0005)
    try:
        with ThreadPoolExecutor(3) as pool:
            yield pool
    finally:
        sys.setswitchinterval(interval)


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


def _plan_pages(
    public: Path,
    description: dict[str, Any],
    left_out: LeftOut,
    served: SiteDatabase,
    before: dict[str, Any],
) -> plan.PagePlan:
    """Also adds the site's paths to `description`, which tells `Viewer` about the site."""
    name, metadata, templates = (description[key] for key in ("name", "metadata", "templates"))
    with database.reading(public) as conn:
        history = History(conn)
        description["known_paths"] = plan.known_paths(conn, name, metadata, templates)
        description["left_out"] = asdict(left_out)
        inputs = PageInputs(history, served.run_versions, json.dumps([name, metadata, templates]))
        # A template that replaces one of the plugin's own may show anything.
        is_custom = any(template.startswith("evals/") for template in templates)
        inputs_of = (lambda run: None) if is_custom else inputs.of_run
        return plan.ready_made(history, name, left_out, inputs_of, before.get("comment_links", {}))


def _inspected(served: Path, contents: PublicRuns) -> dict[str, Any]:
    """What `datasette inspect` gives. The counts spare a browser from scanning the tables."""
    refuse_too_large(size := served.stat().st_size, contents.runs)
    with database.reading(served) as conn:
        tables = {}
        for (table,) in conn.execute(_SQL["stored_tables"]).fetchall():
            # A search index has the rows of its table or view, and would read them to count them.
            counted = table.removesuffix("_fts") if table in searched.INDEXES else table
            ((count,),) = conn.execute(f"select count(*) from {identifier(counted)}")
            tables[table] = {"count": count}
    return {"hash": None, "size": size, "tables": tables}


def _write_pages(
    files: SiteFiles,
    description: dict[str, Any],
    drawn: list[ready_made.ReadyMade],
    build: dict[str, Any],
) -> None:
    ready: defaultdict[str, dict[str, str]] = defaultdict(dict)  # By folder, then by query string.
    for one in drawn:
        ready[one.folder][one.query] = one.file
    packed_build = files.pack(json.dumps(build).encode())
    files.write_manifest({"build": packed_build, "worker": files.write_worker(), "ready": ready})
    files.write_assets()
    title = description["metadata"].get("title") or description["name"]
    questions = {plan.database_path(description["name"]) + path for path in plan.QUESTIONS}
    for path in description["known_paths"]:
        folder = addresses.folder_of(path)
        pages = ready.get(folder, {})
        file = pages.get("") or next(iter(pages.values()), None)
        page = files.unpack(file).decode() if file else ""
        if "" in pages and path not in questions:
            files.write_index_page(folder, page, pages[""])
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
