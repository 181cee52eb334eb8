"""Python's region finder. A region is a docstring with doctest examples, on lines of its own.

It is named after its function or class, such as `Shelf.total`. The module's own docstring has an empty name.
This file runs both on the host and in the grader, so it uses only the standard library.
"""

import ast
import re
import warnings

EXAMPLE = re.compile(r"^\s*>>> ", re.MULTILINE)


def find(text):
    """The lines of each region by name, counted from 0."""
    lines, found = split(text), {}
    for name, node in definitions(text):
        place = docstring_lines(node, lines)
        if place and has_examples(node):
            found.setdefault(name, place)
    return found


def restore(text, regions):
    """Makes each region the docstring of its definition. One whose definition is not in the text is left out."""
    lines, nodes = split(text), {}
    for name, node in definitions(text):
        # A name can be defined twice, as a property and its setter are.
        if name in regions and not (name in nodes and has_examples(nodes[name])):
            nodes[name] = node
    places = {name: docstring_lines(node, lines) for name, node in nodes.items()}
    for name in sorted((name for name in places if places[name] is not None), key=lambda name: -places[name].start):
        place, region = places[name], regions[name]
        indent = re.match(r"[ \t]*", lines[place.start])[0]
        lines[place.start : place.stop] = [indent + region.lstrip(" \t").removesuffix("\n") + "\n"]
    return "".join(lines)


def split(text):
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def definitions(text):
    """The module, its classes and functions, and their methods. Code that cannot be parsed has none."""
    if re.search(r"\r(?!\n)", text):  # The parser would count lines otherwise than git does.
        return []
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            module = ast.parse(text.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    return [("", module), *members(module, "")] if module.body else []


def members(scope, prefix):
    for node in scope.body:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield prefix + node.name, node
        if isinstance(node, ast.ClassDef):
            yield from members(node, prefix + node.name + ".")


def has_examples(node):
    return bool(EXAMPLE.search(ast.get_docstring(node, clean=False) or ""))


def docstring_lines(node, lines):
    """The docstring's lines, or an empty range where one would go. None if it would share a line with code."""
    first = node.body[0]
    start = min(each.lineno for each in (first, *getattr(first, "decorator_list", ()))) - 1
    if lines[start].encode(errors="replace")[: first.col_offset].strip() or lines[start].startswith("\ufeff"):
        return None
    if ast.get_docstring(node, clean=False) is None:
        return range(start, start)
    after = lines[first.end_lineno - 1].encode(errors="replace")[first.end_col_offset :].strip()
    return None if after and not after.startswith(b"#") else range(start, first.end_lineno)
