"""Makes Python start sooner in the browser, mainly by putting off modules that few pages need.

A browser compiles each module from its source, and that is most of a first visit's wait.
"""

import gc
import importlib
import sys
import zipimport
from types import ModuleType
from typing import Any


class _LateModule(ModuleType):
    """Stands in for a module, and loads it when it is first asked for a name that it lacks."""

    def __getattr__(self, name: str) -> Any:
        # Tools that walk over every module ask for such names. Only an import asks for __path__.
        if name.startswith("__") and name not in ("__path__", "__version__"):
            raise AttributeError(name)
        return getattr(_loaded(self.__name__), name)


class _LateUnits:
    """Datasette makes a registry of units at once, but uses it only where metadata names units."""

    _registry: Any = None

    def __getattr__(self, name: str) -> Any:
        if self._registry is None:
            self._registry = _loaded("datasette.vendored.pint").UnitRegistry()
        return getattr(self._registry, name)

    def __call__(self, text: str) -> Any:
        return self.parse_expression(text)


def _loaded(name: str) -> ModuleType:
    if isinstance(sys.modules.get(name), _LateModule):
        del sys.modules[name]
    return importlib.import_module(name)


def _put_off(name: str, **needed_at_once: object) -> None:
    sys.modules[name] = _LateModule(name)
    vars(sys.modules[name]).update(needed_at_once)


def _compile_once(path: str, source: bytes) -> Any:
    """zipimport compiles each module of the standard library twice: first just to find its name."""
    if path not in _just_compiled:
        _just_compiled.clear()
        _just_compiled[path] = _compile(path, source)
    return _just_compiled[path]


gc.disable()  # Starting makes many objects and little garbage. warm_up.py switches it on again.
_just_compiled: dict[str, Any] = {}
_compile = vars(zipimport)["_compile_source"]
vars(zipimport)["_compile_source"] = _compile_once

for _name in ("httpx", "ipaddress", "janus", "pdb", "yaml"):
    _put_off(_name)
for _name in ("cloudrun", "heroku"):  # Their only hook is for the command line.
    _put_off(f"datasette.publish.{_name}")
_put_off("click", ParamType=object)  # The base of two classes of Datasette's command line.
_put_off("datasette.vendored.pint", UnitRegistry=_LateUnits)
_put_off("pickle", dumps=importlib.import_module("_pickle").dumps)  # For Jinja.
_put_off("subprocess", PIPE=-1, STDOUT=-2, DEVNULL=-3)  # For asyncio.
