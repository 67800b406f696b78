"""Translates the eval pages' templates to Python once, for every process and browser that draws.

Jinja is slow at that step. Unlike bytecode, the Python that it writes runs on every version.
"""

import sys
from functools import cache
from pathlib import Path
from types import CodeType

from datasette.app import Datasette
from jinja2 import BytecodeCache, Environment
from jinja2.bccache import Bucket

from ..digests import digest

IN_BROWSER = Path(__file__).with_name("translations")  # engine.py adds it to the packages.

_compiled: dict[str, CodeType] = {}  # Outlives each `Datasette`, so that a snapshot holds it.


@cache
def translations() -> dict[str, bytes]:
    """The files of the folder that `use` takes."""
    pages = _pages_environment(Datasette())
    assert pages.loader
    names = [name for name in pages.list_templates() if name.startswith("evals/")]
    sources = {name: pages.loader.get_source(pages, name)[0] for name in names}
    return {
        _file_name(pages, name, source): pages.compile(source, name, raw=True).encode()
        for name, source in sources.items()
    }


def use(folder: Path, datasette: Datasette) -> tuple[Environment, Environment]:
    """Gives Datasette's environment and the eval pages', which now look in this folder first."""
    environments = datasette.jinja_env, _pages_environment(datasette)
    for environment in environments:
        environment.bytecode_cache = _Cache(folder)
    return environments


class _Cache(BytecodeCache):
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get_bucket(
        self, environment: Environment, name: str, filename: str | None, source: str
    ) -> Bucket:
        bucket = Bucket(environment, _file_name(environment, name, source), "")
        bucket.code = _compiled.get(bucket.key)
        if not bucket.code and (path := self._folder / bucket.key).is_file():
            bucket.code = _compiled[bucket.key] = compile(path.read_bytes(), name, "exec")
        return bucket

    def dump_bytecode(self, bucket: Bucket) -> None:
        assert bucket.code
        _compiled[bucket.key] = bucket.code


def _file_name(environment: Environment, name: str, source: str) -> str:
    """A user's own version of a template gets another name, and so is translated when needed."""
    return f"{digest(f'{environment.is_async} {name} {source}')[:20]}.py"


def _pages_environment(datasette: Datasette) -> Environment:
    """The plugin depends on this package, so it is not imported. Datasette has loaded it."""
    found: Environment = sys.modules["datasette_evals.web.pages.drawing"].environment(
        datasette.jinja_env.loader
    )
    return found
