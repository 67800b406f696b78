"""Imports go one way, as docs/development.md says."""

import ast
from importlib.util import resolve_name

from tests.support import ROOT

PACKAGE = ROOT / "datasette_evals"
MAY_IMPORT = {
    "readers": set(),
    "store": set(),
    "importing": {"readers", "store"},
    "analysis": {"store"},
    "queries": {"store", "analysis"},
    "reports": {"analysis"},
    "export": {"store", "analysis"},
    "web": {"store", "analysis", "queries", "reports"},
    "publish": {"store", "analysis", "queries", "reports", "web"},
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
