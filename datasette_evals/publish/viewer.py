"""Answers a site's addresses by asking Datasette.

Publishing uses this to draw the ready-made pages, and the visitor's browser to draw all others.
"""

import base64
import html
import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from datasette.app import Datasette

from .. import links
from . import addresses, asgi_client, markup, translated
from .left_out import LeftOut, missing_thing

_SETTINGS = {
    "num_sql_threads": 0,  # Pyodide has no threads.
    # SQLite is several times slower in a browser, where a slow query holds up nobody else.
    "sql_time_limit_ms": 60_000,
    "facet_time_limit_ms": 10_000,
    "max_csv_mb": 0,
    "allow_download": False,
}
_FILE_NAME = re.compile(r'filename="([^"]+)"')
_CHOICES = re.compile(r'<form id="choices".*?</form>', re.DOTALL)
_SAVE = "_dl=1"


@dataclass(frozen=True)
class Reply:
    address: str  # After any redirect.
    status: int
    media_type: str
    body: bytes
    save_as: str | None = None


class Viewer:
    """`description` is JSON, and `folder` holds the database under the name that it gives."""

    def __init__(
        self, description: dict[str, Any], folder: Path, translations: Path = translated.IN_BROWSER
    ) -> None:
        self._templates = tempfile.TemporaryDirectory(dir=folder)
        for name, text in description["templates"].items():
            path = Path(self._templates.name, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        name = description["name"]
        self._known_paths = frozenset(description["known_paths"])
        self._left_out = LeftOut(**description["left_out"])
        datasette = Datasette(
            immutables=[str(folder / f"{name}.db")],
            inspect_data={name: description["inspected"]},
            metadata=description["metadata"],
            template_dir=self._templates.name,
            settings=_SETTINGS,
        )
        translated.use(translations, datasette)
        self._database = datasette.get_database(name)
        # Datasette puts the path in a URI as it is, where # ? and % would mean something else.
        self._database.path = quote(Path(self._database.path).as_posix())
        self._app = datasette.app()

    def close(self) -> None:
        self._database.close()
        self._templates.cleanup()

    async def fetch(self, address: str, root: str) -> Reply:
        """What a script on a page gets. `root` is the site's URL."""
        url = addresses.to_url(address)
        if thing := await self._database.execute_fn(lambda c: self._left_out.asked_by(c, url)):
            return _left_out(address, thing)
        response = await asgi_client.get(self._app, url)
        if response.status == 404 and self._left_out.any_runs:
            return _left_out(address, missing_thing(url))
        location = response.headers.get("location")
        if target := location and addresses.own_url(location, url):
            return await self.fetch(addresses.to_address(target, self._known_paths), root)
        media_type = response.headers.get("content-type", "").split(";")[0]
        body = bytes(response.body)
        if media_type == "text/html":
            page = body.decode(errors="replace")
            if self._left_out.cuts_short(url):
                page = markup.at_start_of_content(page, markup.render("cut_short.html", address))
            body = (await self._relinked(page, url, address)).encode()
        elif media_type == "application/json":
            body = body.replace(f"{addresses.ORIGIN}/".encode(), root.encode())
        named = _FILE_NAME.search(response.headers.get("content-disposition", ""))
        return Reply(address, response.status, media_type, body, named and named[1])

    async def navigate(self, address: str, root: str = "") -> Reply:
        """What a visitor gets: a page, or a file to save."""
        answer = await self.fetch(address, root)
        if answer.media_type == "text/html":
            return answer
        if answer.media_type == "application/json" and not address.endswith(_SAVE):
            link = f"{answer.address}{'&' if '?' in answer.address else '?'}{_SAVE}"
            page = markup.render("json.html", answer.address, text=answer.body.decode(), save=link)
            return replace(answer, media_type="text/html", body=page.encode())
        name = urlsplit(addresses.to_url(answer.address)).path.rpartition("/")[2]
        return replace(answer, save_as=answer.save_as or name)

    async def with_new_choices(self, page: str, address: str) -> str:
        """A page that was drawn earlier, with the runs that there are to compare now."""
        if not _CHOICES.search(page):
            return page
        url = addresses.to_url(address)
        of_form = url.replace(links.compare(None, None), links.COMPARE_CHOICES, 1)
        drawn = (await asgi_client.get(self._app, of_form)).body.decode()
        (form,) = _CHOICES.findall(await self._relinked(drawn, url, address))
        return _CHOICES.sub(lambda _: form, page, count=1)

    async def _relinked(self, page: str, page_url: str, address: str) -> str:
        """Makes links relative, and embeds images, which a browser would ask the host for."""
        to_root = addresses.way_to_root(address)
        images: list[str] = []

        def replacement(url: str, is_image: bool) -> str:
            if not is_image:
                return to_root + addresses.to_address(url, self._known_paths)
            images.append(url)
            return f"{addresses.ORIGIN}/{len(images)}"

        if 'rel="icon"' not in page:
            page = markup.at_start_of_head(page, markup.render("icon.html", address))
        page = addresses.replace_links(page, page_url, replacement)
        for number, url in enumerate(images, 1):
            image = await asgi_client.get(self._app, url)
            media_type = html.escape(image.headers.get("content-type", ""))
            embedded = f"data:{media_type};base64,{base64.b64encode(image.body).decode()}"
            page = page.replace(f'"{addresses.ORIGIN}/{number}"', f'"{embedded}"')
        return page


def _left_out(address: str, thing: str) -> Reply:
    page = markup.render("left_out.html", address, thing=thing)
    return Reply(address, 404, "text/html", page.encode())
