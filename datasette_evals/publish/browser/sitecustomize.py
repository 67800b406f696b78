"""Makes Python start sooner in the browser, mainly by putting off modules that few pages need.

A browser compiles each module from its source, and that is most of a first visit's wait. A module
that is put off is loaded when something in it is first used.
"""

import gc
import importlib
import sys
import zipimport
from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any

# This plugin's modules that a search does not use. Importing a function or a page from one of them
# does not load it. Importing anything else does, so a list that is out of date only costs time.
NOT_FOR_SEARCH = [
    f"datasette_evals.{package}{module}"
    for package, modules in {
        "": "credentials privacy",
        "analysis.": "judges",
        "queries.": "changing choosing judge_agreement over_time",
        "reports.": "inner_wording wording",
        "reviews.": "form",
        "store.": "cleaning migrations",
        "web.pages.": "case compare judges leaderboard overview result review run trends verdicts",
    }.items()
    for module in modules.split()
]


class _Late:
    """Stands in for a value, and makes it when it is first called or asked for an attribute."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._value = cache(make)

    def __getattribute__(self, name: str) -> Any:
        return getattr(_value_of(self), name)  # Includes `__class__`, which `isinstance` asks for.

    def __call__(self, *values: object, **named: object) -> Any:
        return _value_of(self)(*values, **named)


def _value_of(late: _Late) -> Any:
    return object.__getattribute__(late, "_value")()


class _LateModule(ModuleType):
    """Stands in for a module, and loads it when it is first asked for a name that it lacks."""

    def __getattr__(self, name: str) -> Any:
        # Tools that walk over every module ask for such names. Only an import asks for __path__.
        if name.startswith("__") and name not in ("__path__", "__version__"):
            raise AttributeError(name)
        if self.__name__ in NOT_FOR_SEARCH and (name.islower() or name in ("PAGE", "CHOICES")):
            return vars(self).setdefault(name, _late(self.__name__, name))
        return getattr(load(self.__name__), name)


class _LateSubmodule(_LateModule):
    """For a package that takes a submodule's names with `import *`. It gets none of them."""

    @property
    def __all__(self) -> tuple[()]:
        package, _, name = self.__name__.rpartition(".")
        setattr(sys.modules[package], name, self)  # As a real import does.
        return ()


def load(name: str) -> ModuleType:
    if isinstance(sys.modules.get(name), _LateModule):
        del sys.modules[name]
    return importlib.import_module(name)


def _late(module: str, name: str) -> _Late:
    return _Late(lambda: getattr(load(module), name))


def _put_off(name: str, **needed_at_once: object) -> None:
    sys.modules[name] = _LateModule(name)
    vars(sys.modules[name]).update(needed_at_once)


def _put_off_names(module: str, *names: str) -> None:
    """For a module from which others import these names, only to call them later."""
    _put_off(module, __path__=(), **{name: _late(module, name) for name in names})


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

for _name in ("bz2", "csv", "httpx", "ipaddress", "janus", "lzma", "pdb", "uuid", "yaml"):
    _put_off(_name)
# inspect turns these into constants, and needs no more of dis to read a signature.
_FLAGS = ["OPTIMIZED", "NEWLOCALS", "VARARGS", "VARKEYWORDS", "NESTED", "GENERATOR", "NOFREE"]
_FLAGS += ["COROUTINE", "ITERABLE_COROUTINE", "ASYNC_GENERATOR"]
_put_off("dis", COMPILER_FLAG_NAMES={1 << bit: flag for bit, flag in enumerate(_FLAGS)})
_put_off("pickle", dumps=importlib.import_module("_pickle").dumps)  # For Jinja.
_put_off_names("difflib", "SequenceMatcher", "get_close_matches")
_put_off_names("python_multipart", "FormParser")
_put_off_names("statistics", "fmean", "median")
_put_off_names("traceback", "extract_stack", "print_exception")
_put_off_names("zipfile", "ZipFile")

# Much of asyncio is for sockets and processes, and a browser has neither.
for _name in ("asyncio.base_events", "asyncio.streams", "asyncio.subprocess"):
    sys.modules[_name] = _LateSubmodule(_name)
    vars(sys.modules[_name]).update(__path__=())
_put_off("asyncio.base_subprocess", BaseSubprocessTransport=object)
_put_off("asyncio.selector_events", BaseSelectorEventLoop=object)
_put_off("selectors")
_put_off("socket", AF_UNSPEC=0, AI_PASSIVE=1)
_put_off("subprocess", PIPE=-1, STDOUT=-2, DEVNULL=-3)

# The eval pages' templates come translated.
_put_off_names("jinja2.compiler", "CodeGenerator", "generate")
_put_off_names("jinja2.lexer", "Lexer", "TokenStream", "get_lexer")
_put_off_names("jinja2.parser", "Parser")

for _name in ("cloudrun", "heroku"):  # Their only hook is for the command line.
    _put_off(f"datasette.publish.{_name}")
_put_off("click", ParamType=object)  # The base of two classes of Datasette's command line.
# Datasette makes a registry of units at once, but uses it only where metadata names units.
_PINT = "datasette.vendored.pint"
_put_off(_PINT, UnitRegistry=lambda: _Late(lambda: load(_PINT).UnitRegistry()))

for _name in NOT_FOR_SEARCH:
    _put_off_names(_name)
