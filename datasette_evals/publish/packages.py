"""Zips the Python packages that the browser needs, from the installed environment."""

import io
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path, PurePath

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ..distribution import NAME as PLUGIN
from ..errors import WrongUsage
from . import runtime

_OUR_FOLDER = Path(__file__).parent.parent
_STARTUP = Path(__file__).parent / "browser" / "sitecustomize.py"
# The browser does not serve on a port, make requests, install plugins, import or publish.
_NOT_NEEDED = {
    "defusedxml",
    "filelock",
    "httpx",
    "hupper",
    "msgspec",
    "openpyxl",
    "packaging",
    "pip",
    "python-dateutil",
    "ruamel-yaml",
    "setuptools",
    "sqlite-utils",
    "tabulate",
    "uvicorn",
}
_BROWSER = {
    "python_version": runtime.PYTHON,
    "python_full_version": f"{runtime.PYTHON}.0",
    "sys_platform": "emscripten",
    "platform_system": "Emscripten",
    "os_name": "posix",
}
_UNUSED_SUFFIXES = {".c", ".dll", ".map", ".pth", ".pyc", ".pyd", ".pyi", ".so"}


def distributions() -> dict[str, metadata.Distribution]:
    found: dict[str, metadata.Distribution] = {}
    wanted = [PLUGIN]
    while wanted:
        name = canonicalize_name(wanted.pop())
        if name not in found and name not in _NOT_NEEDED:
            found[name] = metadata.distribution(name)
            requirements = map(Requirement, found[name].requires or [])
            wanted += [r.name for r in requirements if not r.marker or r.marker.evaluate(_BROWSER)]
    return found


def zipped() -> bytes:
    """The same packages give the same bytes, so a republish leaves them in visitors' caches.

    browser/python.js needs the zip not to be compressed, and to start with sitecustomize.py.
    """
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_STARTUP.name), _STARTUP.read_bytes())
        for name, distribution in sorted(distributions().items()):
            for path, content in sorted(_files(name, distribution)):
                archive.writestr(zipfile.ZipInfo(path), content)
    return buffer.getvalue()


def with_files(zipped: bytes, folder: Path, files: dict[str, bytes]) -> bytes:
    """Adds files to the zip, as if they were in this folder of our package."""
    buffer, place = io.BytesIO(zipped), folder.relative_to(_OUR_FOLDER.parent).as_posix()
    with zipfile.ZipFile(buffer, "a") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(f"{place}/{name}"), content)
    return buffer.getvalue()


def _files(name: str, distribution: metadata.Distribution) -> Iterator[tuple[str, bytes]]:
    # The rest of an installed package's record names paths on this machine.
    info = f"{name.replace('-', '_')}-{distribution.version}.dist-info"
    yield f"{info}/METADATA", f"Name: {name}\nVersion: {distribution.version}\n".encode()
    yield f"{info}/entry_points.txt", (distribution.read_text("entry_points.txt") or "").encode()
    listed = distribution.files or []
    licences = {path.name: path for path in listed if _is_licence(path)}
    yield from ((f"{info}/{file}", path.read_binary()) for file, path in licences.items())
    if name == PLUGIN:  # An editable install does not list its files.
        root = _OUR_FOLDER.parent
        paths = [path.relative_to(root) for path in _OUR_FOLDER.rglob("*") if path.is_file()]
    else:
        root, paths = Path(str(distribution.locate_file(""))), list(map(Path, listed))
    used = list(filter(_is_used, paths))
    if not any(path.suffix == ".py" for path in used):
        raise WrongUsage(
            f"The installed package {name} does not list its files, so it cannot go in the site. "
            f"Install it again with pip, and not as editable: pip install --force-reinstall {name}"
        )
    yield from ((path.as_posix(), (root / path).read_bytes()) for path in used)


def _is_licence(path: PurePath) -> bool:
    return path.parts[0].endswith(".dist-info") and path.name.upper().startswith("LICEN")


def _is_used(path: PurePath) -> bool:
    return not (
        path.suffix in _UNUSED_SUFFIXES
        or path.parts[0].endswith(("-info", "tests"))
        or any(part.startswith((".", "__editable__")) for part in path.parts)
    )
