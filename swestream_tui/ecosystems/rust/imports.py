"""The imports that hidden tests inherit from the fix.

Through `use super::*`, unit tests see what the code around them imports. A right solution may import other things.
"""

import re
from collections.abc import Iterator

from swestream_tui.ecosystems.rust import items
from swestream_tui.ecosystems.rust.modules import Module
from swestream_tui.ecosystems.rust.selection import Crate

_STANDARD = ("std", "core", "alloc")
_LOCAL = ("crate", "self", "super")
_Import = tuple[tuple[str, ...], str]
"""A path, and the name that it is given."""


def inherited(crate: Crate, home: Module) -> list[str]:
    """Declarations that import what the fix newly imports for a module of tests, wherever in the crate they stand."""
    words = {word for chain in items.descendants(home.item) if _is_tests(home, chain) for word in chain[-1].code}
    outer = [each for each in crate.modules if not each.is_test_only and home.path[: len(each.path)] == each.path]
    if not outer or (home.is_test_only and "super::*" not in "".join("".join(c[-1].code) for c in home.members())):
        return []
    parent = outer[-1]
    old = {found for each in crate.old_modules if each.path == parent.path for _, found in _imports(each)}
    declarations = []
    for attributes, (path, name) in _imports(parent):
        if (path, name) in old or name == "*":
            continue
        whole = _absolute(parent, path)
        if name in words and (whole[0] != "crate" or _is_in_place(crate, path[-1])):
            declarations.append(f"{attributes}pub(super) use {'::'.join(whole)} as {name};")
        elif path[0] in _STANDARD and any(each[0] == path[0] for each, _ in old):  # A trait is used without its name.
            declarations.append(f"{attributes}pub(super) use {'::'.join(whole)} as _;")
    return declarations


def _is_tests(home: Module, chain: tuple[items.Item, ...]) -> bool:
    return home.is_test_only or chain[-1].is_test


def _imports(module: Module) -> Iterator[tuple[str, _Import]]:
    """Each with the attributes that it is conditional on."""
    for item in module.item.children:
        if item.kind == "use" and not item.is_test_only:
            attributes = "".join(f"#[{each}] " for each in item.attributes if each.startswith("cfg("))
            yield from ((attributes, found) for found in _leaves(item.code[item.code.index("use") + 1 :]))


def _leaves(code: list[str]) -> Iterator[_Import]:
    """What a tree such as `a::{self, b as c};` imports."""
    starts: list[list[str]] = [[]]
    words: list[str] = []
    for word in code:
        if word == "{":
            starts.append(starts[-1] + words)
        elif word not in ",};":
            words += [] if word == ":" else [word]
            continue
        elif words:
            path = starts[-1] + (words[:-2] if "as" in words else words)
            path = path[:-1] if path[1:] and path[-1] == "self" else path
            yield tuple(path), words[-1] if "as" in words else path[-1]
        if word == "}":
            starts.pop()
        words = []


def _absolute(module: Module, path: tuple[str, ...]) -> tuple[str, ...]:
    is_own = any(item.name == path[0] and item.kind in ("mod", "enum") for item in module.item.children)
    if path[0] == "crate" or not (is_own or path[0] in _LOCAL):
        return path
    above = module.path[: len(module.path) - path.count("super")]
    return ("crate", *above, *(part for part in path if part not in _LOCAL))


def _is_in_place(crate: Crate, name: str) -> bool:
    """Whether one of the crate's own items was there before the change. Where a new one goes is the solver's choice."""
    declares = re.compile(rf"\b(struct|enum|trait|type|fn|const|static|mod) +{re.escape(name)}\b")
    old, new = (
        {module.file for module in modules if declares.search(side.read(module.file))}
        for side, modules in ((crate.subject.base, crate.old_modules), (crate.subject.merged, crate.modules))
    )
    return bool(old) and old == new
