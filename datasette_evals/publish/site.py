"""Publishes a database as a static site."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from datasette.plugins import pm
from packaging.utils import canonicalize_name

from .. import links
from ..errors import EvalsError, WrongUsage
from ..sqlfiles import identifier, statements
from ..store import database
from . import addresses, configuration, folder, markup, packages, plan, runtime
from .contents import Choice, Contents, copy_public_runs
from .files import PART_BYTES, SiteFiles
from .viewer import Viewer

_SQL = statements(__file__, "publish.sql")


@dataclass(frozen=True)
class Request:
    source: Path
    output: Path
    choice: Choice
    metadata: Path | None = None
    template_dir: Path | None = None
    title: str | None = None
    runtime: Path | None = None


@dataclass(frozen=True)
class Published:
    contents: Contents
    templates: list[str]
    ready_made: int


def publish(request: Request) -> Published:
    name, output = request.source.stem, request.output.resolve()
    _check_places(request, output)
    metadata = configuration.public_metadata(request.metadata, name, request.title)
    templates = configuration.templates(request.template_dir)
    runtime_files = runtime.checked_files(request.runtime) if request.runtime else None
    with folder.replacing(output) as draft, _only_shipped_plugins():
        copy = draft.scratch / f"{name}.db"
        contents = copy_public_runs(request.source, copy, request.choice)
        description = _describe(copy, metadata, templates)
        files = SiteFiles(draft.site)
        runtime_url = files.write_runtime(runtime_files) if runtime_files else runtime.CDN_URL
        ready_made = _write_site(files, copy, description, runtime_url)
        _write_left_out(files, description, contents.earlier_keys, output)
    return Published(contents, list(templates), ready_made)


def _check_places(request: Request, output: Path) -> None:
    if (
        not addresses.portable([plan.database_path(request.source.stem)])
        or request.source.stem == "-"
    ):
        raise WrongUsage(
            f"Not every static host can serve a folder named {request.source.stem!r}. "
            "Give the database another name, such as results.db."
        )
    for path in filter(None, (request.source, request.metadata, request.template_dir)):
        if path.resolve().is_relative_to(output):
            raise WrongUsage(f"{path} is inside {output}, where it would be public. Move it out.")
    if request.template_dir and output.is_relative_to(request.template_dir.resolve()):
        raise WrongUsage(
            f"{output} is inside --template-dir, so the old site would be published as templates. "
            "Keep the templates in a folder of their own."
        )


@contextmanager
def _only_shipped_plugins() -> Iterator[None]:
    """Other installed plugins do not run in the browser, so they must not draw pages here."""
    shipped = packages.distributions()
    others = {
        pm.get_name(plugin): plugin
        for plugin, distribution in pm.list_plugin_distinfo()
        if canonicalize_name(distribution.project_name) not in shipped
    }
    for name in others:
        pm.unregister(name=name)
    try:
        yield
    finally:
        for name, plugin in others.items():
            pm.register(plugin, name)


def _describe(copy: Path, metadata: dict[str, Any], templates: dict[str, str]) -> dict[str, Any]:
    """All that `Viewer` needs besides the database. The counts spare a browser from scanning it."""
    with database.reading(copy) as conn:
        doors = plan.doors(conn, copy.stem, metadata, templates)
        tables = {
            table: {"count": conn.execute(_SQL["count"].format(identifier(table))).fetchone()[0]}
            for (table,) in conn.execute(_SQL["stored_tables"]).fetchall()
        }
    return {
        "name": copy.stem,
        "metadata": metadata,
        "templates": templates,
        "doors": doors,
        "inspected": {"hash": None, "size": copy.stat().st_size, "tables": tables},
    }


def _write_site(files: SiteFiles, copy: Path, description: dict[str, Any], runtime_url: str) -> int:
    # Compression releases the interpreter's lock, so it goes on while the pages are drawn.
    with ThreadPoolExecutor(2) as pool:
        packed_packages = pool.submit(lambda: files.pack(packages.zipped()))
        packed_parts = files.pack_in_parts(copy, pool)
        ready, door_pages = asyncio.run(_draw_ready_made(files, copy, description))
    parts = [part.result() for part in packed_parts]
    engine = {
        "runtime": {"url": runtime_url, "integrity": runtime.INTEGRITY},
        "packages": packed_packages.result(),
        "database": {
            "name": copy.name,
            "size": copy.stat().st_size,
            "packedSize": sum(map(files.size, parts)),
            "partSize": PART_BYTES,
            "parts": parts,
        },
        "description": description,
    }
    build = files.pack(json.dumps(engine).encode())
    files.write_manifest({"build": build, "ready": ready})
    files.write_assets()
    title = description["metadata"].get("title") or description["name"]
    for door in map(addresses.door_of, description["doors"]):
        if "" in ready.get(door, ()):
            files.write_door(door, door_pages[door], build)
        else:
            files.write_door(door, markup.blank_like(door_pages.get(door, ""), door, title))
    return sum(map(len, ready.values()))


async def _draw_ready_made(
    files: SiteFiles, copy: Path, description: dict[str, Any]
) -> tuple[dict[str, dict[str, str]], dict[str, str]]:
    """Each page's file by door and query string, and one page a door, if possible the bare one."""
    with database.reading(copy) as conn:
        urls = plan.ready_made(conn, copy.stem)
    ready: dict[str, dict[str, str]] = defaultdict(dict)
    door_pages = {}
    doors = frozenset(description["doors"])
    with closing(Viewer(description, copy.parent)) as viewer:
        for url in urls:
            answer = await viewer.visit(address := addresses.to_address(url, doors))
            if answer.status != 200:
                raise EvalsError(
                    f"{url} could not be drawn (status {answer.status}), so nothing was published. "
                    "To see why, serve the database with the same metadata and templates, and "
                    "open that page."
                )
            door, _, query = address.partition("?")
            ready[door][query] = files.pack(answer.body)
            if not query or door not in door_pages:
                door_pages[door] = answer.body.decode()
    return ready, door_pages


def _write_left_out(
    files: SiteFiles, description: dict[str, Any], earlier_keys: set[str], old_site: Path
) -> None:
    """A host with no page for missing files needs a door even to say that a run is gone."""
    runs = plan.database_path(description["name"]) + links.run("")
    old_doors = (old_site / addresses.door_of(runs)).glob("*/index.html")
    published_before = {door.parent.name for door in old_doors}
    paths = {runs + key for key in earlier_keys | published_before} - set(description["doors"])
    for door in map(addresses.door_of, paths):
        files.write(f"{door}index.html", markup.render("left_out.html", door).encode())
