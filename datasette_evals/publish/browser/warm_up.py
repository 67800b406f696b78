"""Does the work of a first page that needs no results, so that a snapshot of Python holds it."""

import gc
import sys
from importlib import metadata
from typing import Any

from datasette.app import Datasette
from jinja2 import Environment

import datasette_evals.publish.viewer  # noqa: F401

_SEARCH_PAGE = ("search", "base", "_header", "_parts", "_forms")
_compile = Environment.compile
_compiled: dict[tuple[object, ...], Any] = {}


def _compile_once(self: Environment, source: Any, *names: Any, **options: Any) -> Any:
    """Each `Datasette` has environments of its own, which would compile every template again."""
    key = (self.is_async, self.trim_blocks, source, *names, *options.items())
    if key not in _compiled:
        _compiled[key] = _compile(self, source, *names, **options)
    return _compiled[key]


def _name_and_version(self: metadata.Distribution) -> dict[str, str]:
    """packages.py writes only these two lines. Parsing them as usual loads the email package."""
    fields = dict(line.split(": ") for line in (self.read_text("METADATA") or "").splitlines())
    return fields | {name.lower(): value for name, value in fields.items()}


def warm_up(*, is_visitor_waiting: bool) -> None:
    """For a visitor who is waiting, it prepares only what the search page needs."""
    Environment.compile = _compile_once  # type: ignore[method-assign]
    metadata.Distribution.metadata = property(_name_and_version)  # type: ignore[method-assign, assignment]
    of_datasette = Datasette().jinja_env
    drawing = sys.modules["datasette_evals.web.pages.drawing"]  # Datasette has loaded the plugin.
    of_plugin = drawing.environment(of_datasette.loader)
    names = [f"evals/{name}.html" for name in _SEARCH_PAGE]
    for name in names if is_visitor_waiting else of_datasette.list_templates(extensions=["html"]):
        (of_plugin if name.startswith("evals/") else of_datasette).get_template(name)
    gc.freeze()  # All of this lives for good, so the collector need not look at it again.
    gc.enable()
