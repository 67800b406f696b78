"""Chart facets for our tables and flat views."""

from collections.abc import Generator
from typing import Any

from datasette import hookimpl


@hookimpl(hookwrapper=True)
def register_facet_classes() -> Generator[None, Any, None]:
    """The hook is not told the table, so each class decides for itself whether it is ours."""
    from .kinds import (  # Datasette's facets can load the plugins.
        STAND_INS,
        HistogramFacet,
        TimelineFacet,
    )

    outcome = yield
    classes = [STAND_INS.get(known, known) for group in outcome.get_result() for known in group]
    outcome.force_result([[*classes, HistogramFacet, TimelineFacet]])
