"""Maps Datasette's URLs to addresses that a static host can answer, and back.

A host finds a file by path alone. So each path that is known in advance gets a folder with an
index.html, and all other paths share one folder and travel in its query string.
Addresses are relative to the root of the site.
"""

import html
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from urllib.parse import quote, unquote, urljoin, urlsplit, urlunsplit

# Datasette writes some links in full. No link in users' text can be taken for one to this host.
HOST = "static-site.invalid"
ORIGIN = f"http://{HOST}"
SHARED_PATH = "/-/page"

_PATH_PARAMETER = "_path"
_ASSETS = ("/-/static/", "/-/static-plugins/")
# Jekyll drops names that start with _ or a dot, and Windows refuses the names of its devices.
_PORTABLE_NAME = re.compile(
    r"(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$)|index\.html$)[a-z0-9~-][\w~.+-]{0,200}(?<![.~])",
    re.IGNORECASE | re.ASCII,
)
_LINKING_TAG = re.compile(r"<[a-zA-Z][^<>]*?(?:href|src|action)=[^<>]*>")
_PLAIN_LINK = re.compile(r"(/[\w~-]+)+(\?[\w%=&.~-]+)?", re.ASCII)
_IMAGE = re.compile(r'<img\b|<link rel="icon"')
_URL_ATTRIBUTE = re.compile(r"""(?<=\s)((?:xlink:)?href|src|action)=(["'])(.*?)\2""", re.DOTALL)


def portable(paths: Iterable[str]) -> list[str]:
    """The paths that can be folders on every host and file system."""
    unique = list(dict.fromkeys(paths))
    spellings = Counter(path.lower() for path in unique)
    return [
        path
        for path in unique
        if spellings[path.lower()] == 1
        and all(map(_PORTABLE_NAME.fullmatch, filter(None, path.split("/"))))
    ]


def is_asset(path: str) -> bool:
    return path.startswith(_ASSETS)


def folder_of(path: str) -> str:
    return f"{path.rstrip('/')}/"[1:]


def to_address(url: str, known_paths: Collection[str]) -> str:
    *_, path, query, fragment = urlsplit(url)
    if is_asset(path):
        path = path[1:]
    elif path in known_paths:
        path = folder_of(path)
    else:
        query = f"{_PATH_PARAMETER}={quote(path)}&{query}".rstrip("&")
        path = folder_of(SHARED_PATH)
    return urlunsplit(("", "", path, query, fragment))


def to_url(address: str) -> str:
    path, _, query = address.partition("?")
    path = f"/{path.strip('/')}"
    if path == SHARED_PATH:
        pairs = [pair.partition("=") for pair in query.split("&")]
        path = next((unquote(value) for name, _, value in pairs if name == _PATH_PARAMETER), "")
        path = quote(f"/{path.lstrip('/')}", safe="/%+,~")
        query = "&".join("".join(pair) for pair in pairs if pair[0] != _PATH_PARAMETER)
    return f"{path}?{query}" if query else path


def way_to_root(address: str) -> str:
    return "../" * address.partition("?")[0].count("/") or "./"


def own_url(link: str, page_url: str) -> str | None:
    """The URL in the site that a link on a page leads to; None if it leads elsewhere."""
    if _PLAIN_LINK.fullmatch(link):  # Most are, and resolving them is a tenth of a publish.
        return link
    try:
        target = urljoin(ORIGIN + page_url, link)
    except ValueError:
        return None
    is_ours = target.startswith(f"{ORIGIN}/") and not link.startswith("#")
    return target.removeprefix(ORIGIN) if is_ours else None


def replace_links(page: str, page_url: str, replacement: Callable[[str, bool], str]) -> str:
    """`replacement` is given the URL of each link within the site, and whether it is an image."""

    def in_tag(tag: re.Match[str]) -> str:
        def in_attribute(found: re.Match[str]) -> str:
            if not (url := own_url(html.unescape(found[3]), page_url)):
                return found[0]
            return f'{found[1]}="{html.escape(replacement(url, bool(_IMAGE.match(tag[0]))))}"'

        # With `download`, a browser would save index.html, and not the file that it fetches.
        return _URL_ATTRIBUTE.sub(in_attribute, tag[0]).replace(" download>", ">")

    return _LINKING_TAG.sub(in_tag, page)
