"""The Pyodide runtime that sites use. `runtime.json` holds its version and its files' hashes."""

import base64
import hashlib
import json
from pathlib import Path

from ..errors import WrongUsage

_DESCRIBED = json.loads(Path(__file__).with_suffix(".json").read_bytes())

VERSION: str = _DESCRIBED["version"]
PYTHON: str = _DESCRIBED["python"]
INTEGRITY: dict[str, str] = _DESCRIBED["integrity"]
CDN_URL = f"https://cdn.jsdelivr.net/npm/pyodide@{VERSION}/"


def checked_files(folder: Path) -> dict[str, bytes]:
    """The runtime's files from a local copy of the npm package."""
    files = {}
    for name, integrity in INTEGRITY.items():
        path = folder / name
        files[name] = path.read_bytes() if path.is_file() else b""
        digest = base64.b64encode(hashlib.sha256(files[name]).digest()).decode()
        if f"sha256-{digest}" != integrity:
            raise WrongUsage(
                f"{path} is missing, or is not from Pyodide {VERSION}. Run `npm install "
                f"pyodide@{VERSION}`, then pass --runtime node_modules/pyodide"
            )
    return files
