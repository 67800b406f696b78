"""The Datasette plugin. Only reviewing.py writes, and only for those who may.

Datasette loads this package, not its parent, so that `evals-import` can do without Datasette.
"""

from . import access, canned, compat, metadata
from .canned import prepare_connection
from .cells import render_cell
from .charts import extra_body_script, extra_js_urls
from .commands import publish_subcommand, register_commands
from .facets import register_facet_classes
from .internals import actor_from_request
from .key_filters import filter_on_keys
from .look import extra_css_urls, prepare_jinja2_environment
from .middleware import asgi_wrapper
from .navigation import database_actions, extra_template_vars
from .pages import register_routes
from .review_permission import read_review_rule, register_actions
from .reviewing import print_invitations, register_review_routes
from .search_box import replace_search
from .sorting import check_sort
from .stand_ins import startup

canned_queries = compat.query_hook(canned.offered)
get_metadata = compat.metadata_hook(metadata.settings_in_request)
permission_allowed, permission_resources_sql = compat.permission_hooks(access.withheld)

__all__ = [
    "actor_from_request",
    "asgi_wrapper",
    "canned_queries",
    "check_sort",
    "database_actions",
    "extra_body_script",
    "extra_css_urls",
    "extra_js_urls",
    "extra_template_vars",
    "filter_on_keys",
    "get_metadata",
    "permission_allowed",
    "permission_resources_sql",
    "prepare_connection",
    "prepare_jinja2_environment",
    "print_invitations",
    "publish_subcommand",
    "read_review_rule",
    "register_actions",
    "register_commands",
    "register_facet_classes",
    "register_review_routes",
    "register_routes",
    "render_cell",
    "replace_search",
    "startup",
]
