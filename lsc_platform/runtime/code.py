"""Version our own code by its content, so that no change to a stage can go unnoticed."""

import ast
import hashlib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from lsc_platform.runtime.files import digest

_PACKAGE = "lsc_platform"
_ROOT = Path(__file__).parents[2]
# These decide where and when work runs, never what comes out. Settings are versioned by value.
_NO_EFFECT_ON_RESULTS = tuple(
    f"{_PACKAGE}.{name}"
    for name in (
        "errors",
        "pipeline.stage",
        "runtime.artefacts",
        "runtime.cache",
        "runtime.code",
        "runtime.files",
        "runtime.watching",
        "runtime.workers",
        "study.folder",
        "study.schema",
    )
)


def module_version(*modules: str) -> str:
    """A digest of the modules and all they import from this package, comments and docstrings aside."""
    reached: set[str] = set()
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in reached and module not in _NO_EFFECT_ON_RESULTS:
            reached.add(module)
            waiting.extend(_summary(module)[1])
    return digest(sorted(_summary(module)[0] for module in reached))


@cache
def function_version(function: Callable[..., Any]) -> str:
    """A digest of a function, the definitions it uses in its file, and the modules that those use."""
    named: dict[str, ast.stmt] = {}
    imported: dict[str, str] = {}
    for statement in _tree(function.__module__).body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            named[statement.name] = statement
        elif isinstance(statement, ast.Assign):
            named[ast.unparse(statement.targets[0])] = statement
        imported.update(_imports(statement) if isinstance(statement, ast.ImportFrom) else ())
    sources: dict[str, str] = {}
    modules: set[str] = set()
    waiting = [function.__name__]
    while waiting:
        name = waiting.pop()
        if name in imported:
            modules.add(imported[name])
        elif name in named and name not in sources:
            sources[name] = ast.unparse(named[name])
            modules.update(module for _, module in _imports(named[name]))
            waiting.extend(node.id for node in ast.walk(named[name]) if isinstance(node, ast.Name))
    return digest(sources, module_version(*modules))


def _source_file(module: str) -> Path | None:
    base = _ROOT.joinpath(*module.split("."))
    return next((path for path in (base.with_suffix(".py"), base / "__init__.py") if path.is_file()), None)


@cache
def _tree(module: str) -> ast.Module:
    path = _source_file(module)
    assert path is not None, module
    tree = ast.parse(path.read_bytes())
    for node in _statements(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            node.body = node.body[1:] or [ast.Pass()]
    return tree


@cache
def _summary(module: str) -> tuple[str, frozenset[str]]:
    tree = _tree(module)
    imports = frozenset(name for _, name in _imports(tree))
    return hashlib.sha256(ast.unparse(tree).encode()).hexdigest(), imports


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, but without entering expressions, which are most of a tree."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _statements(child)


def _imports(tree: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name imported from this package, with the module that defines it."""
    for node in _statements(tree):
        if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith(_PACKAGE):
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                is_module = alias.name.islower() and _source_file(submodule)
                yield alias.asname or alias.name, submodule if is_module else node.module
