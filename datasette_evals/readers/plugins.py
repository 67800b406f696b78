"""Readers that other packages add through the entry point group `datasette_evals.readers`."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from ..errors import EvalsError, Unreadable
from ..model import Run
from .faults import explained
from .source import Source

GROUP = "datasette_evals.readers"


def recognises(source: Source) -> bool:
    return _claimant(source) is not None


def read(source: Source) -> Iterator[Run]:
    if plugin := _claimant(source):
        with _blamed(plugin):
            yield from plugin.load().read(source)


def _claimant(source: Source) -> EntryPoint | None:
    for plugin in _installed():
        with _blamed(plugin):
            if plugin.load().recognises(source):
                return plugin
    return None


@cache
def _installed() -> list[EntryPoint]:
    return sorted(entry_points(group=GROUP), key=lambda plugin: plugin.name)


@contextmanager
def _blamed(plugin: EntryPoint) -> Iterator[None]:
    """Says which plugin failed, so that the user knows whose fault it is."""
    try:
        with explained():
            yield
    except Unreadable as error:
        raise type(error)(f"{error} (Read by the plugin {plugin.name}.)") from error
    except EvalsError:
        raise
    except Exception as error:
        raise Unreadable(
            f"The reader plugin {plugin.name} failed ({error!r}). Upgrade or uninstall it."
        ) from error
