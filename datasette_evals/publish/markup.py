"""The little HTML that a static site adds to Datasette's pages."""

import base64
import re
from pathlib import Path

from datasette.app import FAVICON_PATH
from jinja2 import Environment, FileSystemLoader

from .addresses import way_to_root

_HERE = Path(__file__).parent
_TEMPLATES = Environment(
    loader=FileSystemLoader([_HERE / "templates", _HERE / "browser"]), autoescape=True
)
_TEMPLATES.globals["icon"] = base64.b64encode(FAVICON_PATH.read_bytes()).decode()
_STYLE_SHEET = re.compile(r'<link rel="stylesheet"[^>]*>')
_START = re.compile(r"(\s*(<!doctype[^>]*>|<!--.*?-->|<(html|head)\b[^>]*>))*", re.I | re.DOTALL)
_CONTENT = re.compile(r'<main\b[^>]*>|<section class="content">')


def render(template: str, address: str, **context: object) -> str:
    return _TEMPLATES.get_template(template).render(root=way_to_root(address), **context)


def at_start_of_head(page: str, addition: str) -> str:
    return _START.sub(lambda start: start[0] + addition, page, count=1)


def at_start_of_content(page: str, addition: str) -> str:
    return _CONTENT.sub(lambda start: start[0] + addition, page, count=1)


def blank_like(page: str, folder: str, title: str) -> str:
    """A page with no content, which fetches the style sheets of `page` while its answer comes."""
    return render("blank.html", folder, title=title, style_sheets=_STYLE_SHEET.findall(page))
