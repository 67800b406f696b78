"""Draws the ready-made pages, on every core if there are many."""

import asyncio
import math
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from datasette.plugins import pm
from packaging.utils import canonicalize_name

from .. import processes
from ..errors import EvalsError
from . import addresses, packages
from .files import SiteFiles
from .viewer import Viewer

PAGES_A_PROCESS = 60  # Fewer are drawn in the time that it takes to start one.
_MOST_PROCESSES = 8


@dataclass(frozen=True)
class ReadyMade:
    folder: str
    query: str
    file: str


def draw(
    urls: Sequence[str], description: dict[str, Any], folder: Path, files: SiteFiles
) -> list[ReadyMade]:
    """In the order of `urls`. `description` and `folder` are as `Viewer` takes them.

    Call it inside `only_shipped_plugins`.
    """
    count = min(os.cpu_count() or 1, _MOST_PROCESSES, len(urls) // PAGES_A_PROCESS)
    if count < 2:
        return _draw_share(urls, description, folder, files)
    # In stretches, not in turns: every other page is a comparison, which takes the longest.
    size = math.ceil(len(urls) / count)
    own, *others = (urls[start : start + size] for start in range(0, len(urls), size))
    with processes.workers(count, "Nothing was published; try fewer runs, with --last.") as pool:
        shares = [
            pool.submit(_draw_in_worker, share, description, folder, files) for share in others
        ]
        pages = _draw_share(own, description, folder, files)
        return pages + [page for share in shares for page in share.result()]


def _draw_share(
    urls: Sequence[str], description: dict[str, Any], folder: Path, files: SiteFiles
) -> list[ReadyMade]:
    known_paths = frozenset(description["known_paths"])

    async def draw_page(viewer: Viewer, url: str) -> ReadyMade:
        answer = await viewer.navigate(address := addresses.to_address(url, known_paths))
        if answer.status != 200:
            raise EvalsError(
                f"{url} could not be drawn (status {answer.status}), so nothing was published. "
                "To see why, serve the database with the same metadata and templates, and "
                "open that page."
            )
        folder, _, query = address.partition("?")
        return ReadyMade(folder, query, files.pack(answer.body))

    async def draw_all() -> list[ReadyMade]:
        with closing(Viewer(description, folder)) as viewer:
            return [await draw_page(viewer, url) for url in urls]

    return asyncio.run(draw_all())


def _draw_in_worker(*arguments: Any) -> list[ReadyMade]:
    with only_shipped_plugins():  # A new process has loaded every plugin again.
        return _draw_share(*arguments)


@contextmanager
def only_shipped_plugins() -> Iterator[None]:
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
