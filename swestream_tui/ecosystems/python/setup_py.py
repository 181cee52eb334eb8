"""The arguments of `setup()`, as far as they can be read without running the file.

Nothing here recurses, since each `elif`, `+` or chained call nests one level deeper.
"""

import ast
import re

from swestream_tui.ecosystems.python import syntax
from swestream_tui.ecosystems.python.files import Table, table

Values = dict[ast.AST | None, object]


def arguments(text: str) -> Table:
    """An argument that is computed has the value None."""
    tree = syntax.parse(text)
    if tree is None:
        return {"install_requires": None}
    known: Table = {}
    found: Table = {}
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.Assign | ast.Call)]
    for node in sorted(nodes, key=lambda node: node.lineno):
        match node:
            case ast.Assign():
                _assign(node, known)
            case ast.Call(func=ast.Name(id="setup") | ast.Attribute(attr="setup")):
                found |= _keywords(node, _evaluate(node, known))
    return found


def _assign(node: ast.Assign, known: Table) -> None:
    match node.targets[0]:
        case ast.Name(id=name):
            known[name] = _evaluate(node, known)[node.value]
        case ast.Subscript(value=ast.Name(id=name), slice=ast.Constant(value=str(key))):
            table(known, name)[key] = _evaluate(node, known)[node.value]


def _evaluate(tree: ast.AST, known: Table) -> Values:
    """The value of each node of a tree. The deepest come first, so each finds those of its parts."""
    values: Values = {}
    for node in reversed(list(ast.walk(tree))):
        values[node] = _value(node, values, known)
    return values


def _keywords(call: ast.Call, values: Values) -> Table:
    found: Table = {}
    for keyword in call.keywords:
        value = values[keyword.value]
        found |= {keyword.arg: value} if keyword.arg else table(value) or {"install_requires": None, **found}
    return found


def _value(node: ast.AST, values: Values, known: Table) -> object:
    match node:
        case ast.Constant(value=value):
            return value
        case ast.Name(id=name):
            return known.get(name)
        case ast.List(elts=elements) | ast.Tuple(elts=elements):
            return [values[element] for element in elements]
        case ast.Dict():
            pairs = zip(map(values.get, node.keys), map(values.get, node.values), strict=True)
            return {key: value for key, value in pairs if isinstance(key, str)}
        case (
            ast.Call(func=ast.Attribute(value=ast.Constant(value=str(text)), attr="format"))
            | ast.BinOp(left=ast.Constant(value=str(text)), op=ast.Mod() | ast.Add())
            | ast.JoinedStr(values=[ast.Constant(value=str(text)), *_])
        ):
            # Of a requirement whose version is computed, the name is known.
            return named[1] if (named := re.match(r"([\w.-]+) *[>~]=", text)) else None
        case ast.Call(func=ast.Name(id="dict")):
            return _keywords(node, values)
        case ast.Subscript(value=value, slice=ast.Constant(value=str(key))):
            return table(values[value]).get(key)
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            first, second = values[left], values[right]
            # Capped, since a few doubling assignments would otherwise fill the memory.
            return (first + second)[:1000] if isinstance(first, list) and isinstance(second, list) else None
    return None
