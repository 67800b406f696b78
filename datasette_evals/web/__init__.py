"""The Datasette plugin. Everything in this package only reads.

Datasette loads this package, not its parent, so that `evals-import` can do without Datasette.
"""

from .canned import canned_queries, prepare_connection
from .commands import publish_subcommand, register_commands
from .pages import register_routes

__all__ = [
    "canned_queries",
    "prepare_connection",
    "publish_subcommand",
    "register_commands",
    "register_routes",
]
