"""Reading Python source without running it.

Versions of a file are compared with Python's own parser, which knows what indentation, brackets and quotes mean.
Nothing here recurses, since each `elif` nests one level deeper.
"""

import ast
import warnings
from collections.abc import Iterator
from pathlib import Path

from swestream_tui.ecosystems.grammar import Grammar, Snippets, Traits

PYTHON = Grammar(
    name="python",
    loader="tree_sitter_python:language",
    suffixes=(".py", ".pyi", ".pyx"),
    outline=(Path(__file__).with_name("outline.scm"),),
    traits=Traits(index_stem="__init__", constructors=("__init__", "__new__"), indentation_matters=True),
    mutations=(Path(__file__).with_name("mutations.scm"),),
    snippets=Snippets(
        declares="def +(NAMES) *[[(]",
        leave=lambda result: "return",
        agree="return True",
        fail="raise RuntimeError",
        skip="pass",
        negate="not (CODE)",
        nothing="None",
    ),
)
GRAMMARS = (PYTHON,)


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
    return first is not None and second is not None and _flattened(first) == _flattened(second)


def changed_functions(old: str, new: str) -> list[tuple[str, ...]]:
    """The functions and methods that are new or differ, each as its classes' names and its own."""
    before = dict(_functions(old))
    return [name for name, code in _functions(new) if before.get(name) != code]


def _functions(text: str) -> Iterator[tuple[tuple[str, ...], list[object]]]:
    """Each function's name and code, in the file's order. A method's code includes its classes' decorators."""
    tree = parse(text)
    pending: list[tuple[ast.AST, tuple[ast.ClassDef, ...]]] = [(tree, ())] if tree else []
    while pending:
        node, classes = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            decorators = [decorator for each in classes for decorator in each.decorator_list]
            yield (*(each.name for each in classes), node.name), _flattened(*decorators, node)
        elif isinstance(node, ast.Module | ast.stmt | ast.ExceptHandler):
            if isinstance(node, ast.ClassDef):
                classes = (*classes, node)
            pending += reversed([(child, classes) for child in ast.iter_child_nodes(node)])


def _flattened(*nodes: ast.AST) -> list[object]:
    """Trees as one flat list that can be compared, without docstrings or the `u` before a string."""
    flat: list[object] = []
    pending: list[object] = list(nodes)
    while pending:
        item = pending.pop()
        flat.append(type(item))
        if isinstance(item, ast.AST):
            pending += (value for field, value in ast.iter_fields(item) if field != "kind")
        elif isinstance(item, list):
            kept = [each for each in item if not _is_docstring(each)]
            flat.append(len(kept))
            pending += kept
        else:
            flat.append(item)
    return flat


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
