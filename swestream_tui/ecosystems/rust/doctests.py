"""The doctests that a change is tested with. There are none unless it adds or alters one."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from swestream_tui.domain.change import Role
from swestream_tui.ecosystems.rust import items, modules
from swestream_tui.ecosystems.rust.cargo import Manifest, Target
from swestream_tui.ecosystems.rust.items import Example
from swestream_tui.ecosystems.rust.selection import Selection

_MOST_OLD = 4
"""Each doctest is compiled and linked in every run."""


@dataclass(frozen=True)
class Doctest:
    id: str
    text: str
    is_touched: bool
    attributes: tuple[str, ...]
    """Those of its item, and of all that is around that."""


def chosen(selection: Selection, package: Manifest) -> list[Doctest]:
    """Those that the change adds or alters in a package's library, and a few old ones from the same files."""
    subject = selection.subject
    changed = [path for path in subject.change.paths(Role.SOURCE) if path.endswith(".rs")]
    if package not in selection.changed_packages or not package.library:
        return []
    if not package.table.get("lib", {}).get("doctest", True):
        return []
    old = {_code(each) for file in subject.change.files for each in _examples(subject.base.read(file.path), file.path)}
    library = modules.tree(subject.merged, Target("--lib", package.library))
    found, seen = [], Counter[tuple[str, str]]()
    for module in {each.file: each for each in library if each.file in changed and not each.inline}.values():
        for example in items.examples(subject.merged.read(module.file)):
            name = "::".join(filter(None, map(_short_name, example.items))) or "module"
            seen[module.file, name] += 1
            attributes = (*module.attributes, *(each for item in example.items for each in item.attributes))
            test = f"{module.file}::doctest {seen[module.file, name]}::{name}"
            found.append(Doctest(test, example.text, _code(example) not in old, attributes))
    touched = [each for each in found if each.is_touched]
    return touched and touched + [each for each in found if not each.is_touched][:_MOST_OLD]


def _examples(text: str, path: str) -> Iterator[Example]:
    return items.examples(text if path.endswith(".rs") else "")


def _code(example: Example) -> str:
    return "".join(example.text.split())


def _short_name(item: items.Item) -> str:
    """An `impl` goes by its type."""
    if item.kind != "impl":
        return "" if item.kind in ("macro", "branch") else item.name
    bare = item.name.replace("->", "")
    while (shorter := re.sub(r"<[^<>]*>", " ", bare)) != bare:
        bare = shorter
    return "".join(re.findall(r"\w+", bare.partition(" where ")[0])[-1:])
