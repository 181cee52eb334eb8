"""Reading Python source without running it."""

import ast
import warnings
from collections.abc import Iterator

from swestream_tui.ecosystems.grammar import Grammar

GRAMMARS = (Grammar("tree_sitter_python:language", (".py", ".pyi", ".pyx")),)


def parse(text: str) -> ast.Module | None:
    """None for code that our own interpreter cannot read."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def same_code(path: str, old: str, new: str) -> bool:
    """Docstrings count as comments."""
    first, second = parse(old), parse(new)
    if first is None or second is None:
        return False
    return ast.dump(_without_prose(first)) == ast.dump(_without_prose(second))


def _without_prose(tree: ast.Module) -> ast.Module:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            node.body = [statement for statement in node.body if not _is_prose(statement)]
        elif isinstance(node, ast.Constant):
            node.kind = None
    return tree


def _is_prose(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def changed_functions(old: str, new: str) -> list[tuple[str, ...]]:
    """The functions and methods that are new or differ, each as its classes' names and its own."""
    before = dict(_functions(old))
    return [name for name, code in _functions(new) if before.get(name) != code]


def _functions(text: str) -> Iterator[tuple[tuple[str, ...], str]]:
    tree = parse(text)
    if tree is not None:
        yield from _within(_without_prose(tree), (), "")


def _within(scope: ast.AST, classes: tuple[str, ...], decorators: str) -> Iterator[tuple[tuple[str, ...], str]]:
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield (*classes, node.name), decorators + ast.dump(node)
        elif isinstance(node, ast.ClassDef):
            yield from _within(node, (*classes, node.name), decorators + "".join(map(ast.dump, node.decorator_list)))
        elif isinstance(node, ast.stmt | ast.ExceptHandler):
            yield from _within(node, classes, decorators)
