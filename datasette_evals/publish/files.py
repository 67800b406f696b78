"""Writes the files of a site. A file that the previous site has too is linked, and not written."""

import gzip
import hashlib
import json
import os
import shutil
import zlib
from pathlib import Path
from typing import Any

import datasette
from datasette.plugins import get_plugins

from . import markup

_BROWSER = Path(__file__).with_name("browser")
_PAGE_SCRIPTS = ("site", "notice", "engine")  # index.js is part of every page instead.
_WORKER_SCRIPTS = ("worker", "python", "start_pyodide", "storage", "database", "downloads")
_RECORD = "-/site/reusable.bin"


class SiteFiles:
    def __init__(self, root: Path, previous: Path) -> None:
        self._root, self._previous = root, previous
        self._checked: set[str] = set()  # The previous site's packed files that are undamaged.

    def write(self, address: str, content: bytes) -> None:
        old = self._previous / address
        if old.is_file() and not old.is_symlink() and old.read_bytes() == content:
            self._link(address)
        else:
            path = self._place(address)
            path.unlink(missing_ok=True)  # Writing through a link would change the previous site.
            path.write_bytes(content)

    def pack(self, content: bytes, level: int = 6) -> str:
        """Stores content under its digest, so that no cache can give a stale copy.

        The name hides that it is gzip, which some hosts would unpack on the way and others not.
        """
        address = address_of(content)
        if not self.keep(address):
            self.write(address, gzip.compress(content, level, mtime=0))
        return address

    def unpack(self, address: str) -> bytes:
        return gzip.decompress((self._root / address).read_bytes())

    def previous(self, address: str) -> bytes | None:
        """What the previous site packed at this address, unless that is missing or damaged."""
        content = _unpacked(self._previous / address)
        if content is None or address_of(content) != address:
            return None
        self._checked.add(address)
        return content

    def keep(self, address: str) -> bool:
        """Takes a packed file over from the previous site, and says whether that was possible."""
        if is_there := address in self._checked or self.previous(address) is not None:
            self._link(address)
        return is_there

    def previous_record(self, version: str) -> dict[str, Any]:
        """What the previous publish left for this one. Another version's notes are of no use."""
        record = json.loads(_unpacked(self._previous / _RECORD) or "{}")
        return record if record.get("version") == version else {}

    def write_record(self, version: str, record: dict[str, Any]) -> None:
        self._write_json(_RECORD, {"version": version, **record})

    def write_manifest(self, manifest: dict[str, Any]) -> None:
        self._write_json("-/site/manifest.bin", manifest)

    def write_index_page(self, folder: str, page: str, file: str = "") -> None:
        """With its packed `file`, the page answers the bare path. Without, it is a blank."""
        start = markup.render("index_head.html", folder, folder=folder, file=file)
        self.write(f"{folder}index.html", markup.at_start_of_head(page, start).encode())

    def write_worker(self) -> str:
        """Gives its address, which changes with its scripts, so that no cache gives stale ones."""
        scripts = _scripts(_WORKER_SCRIPTS)
        folder = f"-/site/worker-{hashlib.sha256(b''.join(scripts.values())).hexdigest()[:12]}"
        for name, content in scripts.items():
            self.write(f"{folder}/{name}", content)
        return f"{folder}/worker.js"

    def write_assets(self) -> None:
        self.write(".nojekyll", b"")
        for name, content in _scripts(_PAGE_SCRIPTS).items():
            self.write(f"-/site/{name}", content)
        folders = {"-/static": Path(datasette.__file__).with_name("static")}
        for plugin in get_plugins():
            if plugin["static_path"]:
                # Datasette serves a plugin's files under both spellings of its name.
                for name in (plugin["name"], plugin["name"].replace("-", "_")):
                    folders[f"-/static-plugins/{name}"] = Path(plugin["static_path"])
        for address, folder in folders.items():
            for path in folder.rglob("*"):
                if path.is_file() and path.suffix != ".map":
                    self.write(
                        f"{address}/{path.relative_to(folder).as_posix()}", path.read_bytes()
                    )

    def _write_json(self, address: str, value: object) -> None:
        self.write(address, gzip.compress(json.dumps(value).encode(), 6, mtime=0))

    def _link(self, address: str) -> None:
        """The file keeps its time too, by which browsers and `aws s3 sync` know it is unchanged."""
        old, new = self._previous / address, self._place(address)
        try:
            os.link(old, new)
        except FileExistsError:
            pass
        except OSError:  # Some file systems have no hard links.
            shutil.copy2(old, new)

    def _place(self, address: str) -> Path:
        path = self._root / address
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def address_of(content: bytes) -> str:
    return f"-/site/data/{hashlib.sha256(content).hexdigest()[:20]}.bin"


def _scripts(names: tuple[str, ...]) -> dict[str, bytes]:
    return {f"{name}.js": (_BROWSER / f"{name}.js").read_bytes() for name in names}


def _unpacked(path: Path) -> bytes | None:
    try:
        return gzip.decompress(path.read_bytes())
    except (OSError, EOFError, zlib.error):
        return None
