"""Checks from the source that tui/ uses no private name of Textual's, which any release of it may change."""

import ast
import inspect
import sys
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest

TUI = Path(__file__).parents[3] / "tui"
NAMED_TUPLE_API = {"_replace", "_asdict", "_fields", "_make"}


def is_private(name):
    return name.startswith("_") and not name.endswith("__") and name != "_"


def names_in(node):
    """Give the attributes that a class's code touches or defines, its methods included."""
    for child in ast.walk(node):
        if isinstance(child, ast.Attribute):
            yield child.attr
    for child in node.body:
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            yield child.name
        elif isinstance(child, ast.Assign | ast.AnnAssign):
            yield from (name.id for name in ast.walk(child) if isinstance(name, ast.Name))


def classes_in(tree):
    return [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]


@cache
def private_names(base):
    tree = ast.parse(inspect.getsource(sys.modules[base.__module__]))
    node = next(node for node in classes_in(tree) if node.name == base.__name__)
    return set(filter(is_private, names_in(node)))


def private_uses(source, namespace):
    """Give private imports, private attributes of other objects, and names shared with a Textual base."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                parts = [*filter(None, [getattr(node, "module", None)]), alias.name]
                path = ".".join(parts).split(".")
                yield from filter(is_private, path if path[0] == "textual" else [])
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) not in ("self", "cls"):
            yield from filter(is_private, {node.attr} - NAMED_TUPLE_API)
    for node in classes_in(tree):
        for base in getattr(namespace.get(node.name), "__mro__", []):
            if base.__module__.startswith("textual."):
                yield from private_names(base).intersection(names_in(node))


def test_no_private_name_of_textuals_is_used():
    sources = {path: path.read_text(encoding="utf-8") for path in TUI.rglob("*.py")}
    found = {}
    for path, source in sources.items():
        if "textual" in source or "trendtop.tui.console" in source:
            name = ".".join(path.relative_to(TUI).with_suffix("").parts)
            found[name] = sorted(private_uses(source, vars(import_module(f"trendtop.tui.{name}"))))
    assert "console.app" in found
    assert {name: uses for name, uses in found.items() if uses} == {}


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("import textual._context", "_context"),
        ("from textual._context import active_app", "_context"),
        ("from textual.keys import _character_to_key", "_character_to_key"),
        ("def strips(app): return app.screen._compositor", "_compositor"),
        ("class Mine(App):\n def _fatal_error(self): pass", "_fatal_error"),
        ("class Mine(App):\n def stop(self): self._close_messages_no_wait()", "_close_messages_no_wait"),
        ("class Mine(App):\n def start(self): self._running = True", "_running"),
    ],
)
def test_the_check_finds_each_kind(code, name):
    source, namespace = f"from textual.app import App\n{code}", {"__name__": __name__}
    exec(source, namespace)
    assert set(private_uses(source, namespace)) == {name}
