"""Imports go one way, as docs/development.md says."""

import ast
import re
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name

import pytest

from tests.support import ROOT

PACKAGE = ROOT / "datasette_evals"
MAY_IMPORT = {
    "readers": set(),
    "store": set(),
    "importing": {"readers", "store"},
    "analysis": {"store"},
    "themes": {"store"},
    "queries": {"store", "analysis"},
    "reports": {"analysis"},
    "export": {"store", "analysis"},
    "publish": {"store", "analysis", "queries", "reports"},
    "reviews": {"readers", "store", "analysis"},
    "web": {"store", "analysis", "queries", "reports", "export", "reviews"},
    "ci": {"store", "importing", "analysis", "themes", "reports", "publish", "reviews"},
}
OUTSIDE_THE_RULES = {"click", "datasette", "jinja2"}


def imports_of(path):
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_a_package_imports_only_those_before_it():
    wrong = []
    for layer, allowed in MAY_IMPORT.items():
        forbidden = {f"datasette_evals.{name}" for name in {"cli", *MAY_IMPORT} - allowed - {layer}}
        if layer not in ("web", "publish"):
            forbidden |= OUTSIDE_THE_RULES
        for path in (PACKAGE / layer).rglob("*.py"):
            names = [
                name
                for name in imports_of(path)
                for no in forbidden
                if f"{name}.".startswith(f"{no}.")
            ]
            wrong += [(path.relative_to(PACKAGE).as_posix(), name) for name in names]
    assert {path for path, _ in wrong} == {"web/commands.py"}, wrong


def imported_modules(files):
    """What each module imports, also inside functions and for type checking."""
    paths = {".".join(path.with_suffix("").parts).removesuffix(".__init__"): path for path in files}

    def module_of(name):
        return name if name in paths or not name else module_of(name.rpartition(".")[0])

    return {
        name: set(map(module_of, imports_of(ROOT / path))) - {""} for name, path in paths.items()
    }


def circle_in(imports):
    """A circle among modules, or among packages, which no two modules need close."""
    for depth in range(2, max(name.count(".") for name in imports) + 2):
        graph = TopologicalSorter()
        for name, targets in imports.items():
            source = tuple(name.split(".")[:depth])
            graph.add(source, *{tuple(target.split(".")[:depth]) for target in targets} - {source})
        try:
            graph.prepare()
        except CycleError as error:
            return [".".join(name) for name in error.args[1]]
    return None


def test_no_import_goes_in_a_circle():
    files = [path.relative_to(ROOT) for path in PACKAGE.rglob("*.py")]
    assert circle_in(imported_modules(files)) is None


@pytest.mark.parametrize(
    "imports",
    [
        {"p.a.x": {"p.a.y"}, "p.a.y": {"p.a.z"}, "p.a.z": {"p.a.x"}},
        {"p.a.x": {"p.b.x"}, "p.b.y": {"p.a.y"}},
        {"p.a": {"p.a.x"}, "p.a.x": {"p.a"}},
    ],
)
def test_a_circle_is_found(imports):
    assert circle_in(imports)
    assert not circle_in(dict(list(imports.items())[1:]))


def test_no_two_classes_share_a_name():
    files = PACKAGE.rglob("*.py")
    sources = (file.read_text(encoding="utf-8") for file in files)
    names = Counter(name for source in sources for name in re.findall(r"(?m)^class (\w+)", source))
    assert [name for name, times in names.items() if times > 1] == []
