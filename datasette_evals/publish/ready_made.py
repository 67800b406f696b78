"""Draws the ready-made pages, on every core if there are many."""

import asyncio
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from datasette.plugins import pm
from packaging.utils import canonicalize_name

from .. import processes
from ..errors import EvalsError
from . import addresses, packages, translated
from .files import SiteFiles
from .viewer import Viewer

PAGES_A_PROCESS = 60  # Fewer are drawn in the time that it takes to start one.
_MOST_PROCESSES = 8
_PAGES_A_TASK = 6
_TRANSLATIONS = "translations"

_Task = Sequence[tuple[str, str | None]]  # URLs, each with its earlier file if that is still right.


@dataclass(frozen=True)
class ReadyMade:
    folder: str
    query: str
    file: str
    is_reused: bool


def draw(
    urls: Mapping[str, str | None], description: dict[str, Any], folder: Path, files: SiteFiles
) -> list[ReadyMade]:
    """Gives the pages in the order of `urls`, which holds the previous site's file for each page
    that has not changed. `description` and `folder` are as `Viewer` takes them.

    Call it inside `only_shipped_plugins`.
    """
    (folder / _TRANSLATIONS).mkdir()
    for name, content in translated.translations().items():
        (folder / _TRANSLATIONS / name).write_bytes(content)
    pages = list(urls.items())
    tasks = [pages[at : at + _PAGES_A_TASK] for at in range(0, len(pages), _PAGES_A_TASK)]
    to_draw = list(urls.values()).count(None)
    count = min(os.cpu_count() or 1, _MOST_PROCESSES, to_draw // PAGES_A_PROCESS)
    with closing(_Drawer(description, folder, files)) as drawer:
        if count < 2:
            return drawer.draw(pages)
        advice = "Nothing was published; try fewer runs, with --last."
        with processes.workers(count - 1, advice) as pool:
            # The workers start at the end of the list, and this process works towards them.
            arguments = (description, folder, files)
            futures = [pool.submit(_draw_in_worker, task, *arguments) for task in reversed(tasks)]
            return [
                page
                for task, future in zip(tasks, reversed(futures), strict=True)
                for page in (drawer.draw(task) if future.cancel() else future.result())
            ]


class _Drawer:
    def __init__(self, description: dict[str, Any], folder: Path, files: SiteFiles) -> None:
        self._viewer, self._files = Viewer(description, folder, folder / _TRANSLATIONS), files
        self._known_paths = frozenset(description["known_paths"])

    def close(self) -> None:
        self._viewer.close()

    def draw(self, task: _Task) -> list[ReadyMade]:
        async def draw_all() -> list[ReadyMade]:
            return [await self._draw_page(url, earlier_file) for url, earlier_file in task]

        return asyncio.run(draw_all())

    async def _draw_page(self, url: str, earlier_file: str | None) -> ReadyMade:
        address = addresses.to_address(url, self._known_paths)
        if earlier := earlier_file and self._files.previous(earlier_file):
            page = (await self._viewer.with_new_choices(earlier.decode(), address)).encode()
        else:
            reply = await self._viewer.navigate(address)
            if reply.status != 200:
                raise EvalsError(
                    f"{url} could not be drawn (status {reply.status}), so nothing was published. "
                    "To see why, serve the database with the same metadata and templates, and "
                    "open that page."
                )
            page = reply.body
        folder, _, query = address.partition("?")
        return ReadyMade(folder, query, self._files.pack(page), bool(earlier))


_in_worker = ExitStack()  # Never closed: it lasts as long as its process.
_workers_drawer: list[_Drawer] = []


def _draw_in_worker(task: _Task, *arguments: Any) -> list[ReadyMade]:
    if not _workers_drawer:
        _in_worker.enter_context(only_shipped_plugins())  # A new process has loaded every plugin.
        _workers_drawer.append(_Drawer(*arguments))
    return _workers_drawer[0].draw(task)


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
