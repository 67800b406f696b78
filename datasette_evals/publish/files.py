"""Writes the files of a site."""

import gzip
import hashlib
import json
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import Any

import datasette
from datasette.plugins import get_plugins

from . import markup, runtime

# A browser fetches a whole part to read one page of it, but smaller parts make for more files.
PART_BYTES = 256 * 2**10

# index.js is part of every page instead.
_SCRIPTS = ("site", "notice", "engine", "worker", "python", "snapshots", "database", "downloads")


class SiteFiles:
    def __init__(self, root: Path) -> None:
        self._root = root

    def write(self, address: str, content: bytes) -> None:
        path = self._root / address
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    def pack(self, content: bytes, level: int = 6) -> str:
        """Stores content under its digest, so that no cache can give a stale copy.

        The name hides that it is gzip, which some hosts would unpack on the way and others not.
        """
        packed = gzip.compress(content, level, mtime=0)
        address = f"-/site/data/{hashlib.sha256(packed).hexdigest()[:20]}.bin"
        self.write(address, packed)
        return address

    def unpack(self, address: str) -> bytes:
        return gzip.decompress((self._root / address).read_bytes())

    def pack_in_parts(self, path: Path, pool: Executor) -> list[Future[str]]:
        def pack_part(offset: int) -> str:
            with path.open("rb") as file:
                file.seek(offset)
                return self.pack(file.read(PART_BYTES), level=4)

        offsets = range(0, path.stat().st_size, PART_BYTES)
        return [pool.submit(pack_part, offset) for offset in offsets]

    def write_manifest(self, manifest: dict[str, Any]) -> None:
        self.write("-/site/manifest.bin", gzip.compress(json.dumps(manifest).encode(), mtime=0))

    def write_index_page(self, folder: str, page: str, build: str = "") -> None:
        """With a build, the page is the answer for the bare path; without, it is a blank."""
        start = markup.render("index_head.html", folder, folder=folder, build=build)
        self.write(f"{folder}index.html", markup.at_start_of_head(page, start).encode())

    def write_runtime(self, files: dict[str, bytes]) -> str:
        folder = f"-/site/pyodide-{runtime.VERSION}/"
        for name, content in files.items():
            self.write(folder + name, content)
        return folder

    def write_assets(self) -> None:
        self.write(".nojekyll", b"")
        for name in map("{}.js".format, _SCRIPTS):
            self.write(f"-/site/{name}", (Path(__file__).parent / "browser" / name).read_bytes())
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
