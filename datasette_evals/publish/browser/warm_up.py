"""Does the work of a first page that needs no results, so that a snapshot of Python holds it."""

import gc
import sys
from importlib import metadata

_SEARCH_PAGE = ("search", "base", "_header", "_parts", "_reviews", "_forms")


def _name_and_version(self: metadata.Distribution) -> dict[str, str]:
    """packages.py writes only these two lines. Parsing them as usual loads the email package."""
    fields = dict(line.split(": ") for line in (self.read_text("METADATA") or "").splitlines())
    return fields | {name.lower(): value for name, value in fields.items()}


def warm_up(*, is_visitor_waiting: bool) -> None:
    """For a visitor who is waiting, it prepares only what the search page needs."""
    metadata.Distribution.metadata = property(_name_and_version)  # type: ignore[method-assign, assignment]
    # No package lies in a zip, and searching the standard library's would load zipfile.
    vars(metadata)["FastPath"].zip_children = lambda _: []
    from datasette.app import Datasette

    from datasette_evals.publish import translated, viewer  # noqa: F401

    datasette = Datasette()
    datasette.app()  # Compiles the routes' patterns.
    of_datasette, of_plugin = translated.use(translated.IN_BROWSER, datasette)
    startup = sys.modules["sitecustomize"]
    for module in () if is_visitor_waiting else startup.NOT_FOR_SEARCH:
        startup.load(module)
    names = [f"evals/{name}.html" for name in _SEARCH_PAGE]
    for name in names if is_visitor_waiting else of_datasette.list_templates(extensions=["html"]):
        (of_plugin if name.startswith("evals/") else of_datasette).get_template(name)
    gc.freeze()  # All of this lives for good, so the collector need not look at it again.
    gc.enable()
