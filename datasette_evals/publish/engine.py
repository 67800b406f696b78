"""Writes what a browser needs to run Datasette: Python packages, Pyodide and a snapshot of both."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from . import packages, runtime, translated
from .files import SiteFiles

_BROWSER = Path(__file__).with_name("browser")
_LONGEST_SNAPSHOT_S = 600


def write(
    files: SiteFiles,
    zipped: bytes,
    runtime_files: dict[str, bytes] | None,
    earlier: dict[str, Any],
    scratch: Path,
) -> dict[str, Any]:
    """Says where it all is. `earlier` is what this gave for the same packages the last time."""
    archive = packages.with_files(zipped, translated.IN_BROWSER, translated.translations())
    where: dict[str, Any] = {"packages": files.pack(archive), "snapshot": None}
    if not runtime_files:
        return where | {"runtime": {"url": runtime.CDN_URL, "integrity": runtime.INTEGRITY}}
    packed = {name: files.pack(content) for name, content in runtime_files.items()}
    if earlier.get("snapshot") and files.keep(earlier["snapshot"]):
        where["snapshot"] = earlier["snapshot"]
    elif snapshot := _snapshot({**runtime_files, "packages.zip": archive}, scratch / "snapshot"):
        where["snapshot"] = files.pack(snapshot)
    return where | {"runtime": {"files": packed, "integrity": runtime.INTEGRITY}}


def _snapshot(inputs: dict[str, bytes], folder: Path) -> bytes | None:
    """Starts Pyodide under Node.js, and gives its memory. Without it, a browser starts afresh."""
    if not (node := shutil.which("node")):
        return None
    folder.mkdir()
    for name, content in {**inputs, "package.json": b'{"type": "module"}'}.items():
        (folder / name).write_bytes(content)
    for name in ("make_snapshot.js", "start_pyodide.js"):
        shutil.copyfile(_BROWSER / name, folder / name)
    try:
        subprocess.run(
            [node, "make_snapshot.js"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_LONGEST_SNAPSHOT_S,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return (folder / "snapshot").read_bytes()
