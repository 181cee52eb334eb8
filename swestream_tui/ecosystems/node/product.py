"""Telling the product's own code from what only serves the tests."""

import re
from collections.abc import Iterable, Iterator

from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.node import layout, packages
from swestream_tui.ecosystems.node.imports import Imports
from swestream_tui.ecosystems.node.packages import Package

_IN_DOUBT = re.compile(rf"[-_]test{layout.SUFFIX}$|(^|/)tests?([-_][^/]+)?{layout.SUFFIX}$|./tests?/.*{layout.SUFFIX}$")


def product_files(snapshot: Snapshot) -> frozenset[str]:
    """The files with a test-like path, such as `src/ab_test.js`, that a package loads and that check nothing."""
    doubtful = [path for path in snapshot.paths if _IN_DOUBT.search(path) and layout.is_test_path(path)]
    owners = {around[0].folder for path in doubtful if (around := packages.owners(snapshot, path))}
    owners = {folder for folder in owners if not layout.is_test_path(f"{folder}/")}
    loaded = {path for folder in owners for path in loaded_by(Package(snapshot, folder))}
    texts = {path: snapshot.read(path) for path in loaded.intersection(doubtful)}
    return frozenset(
        path
        for path, text in texts.items()
        if not layout.declares_tests(path, text) and not re.search(r"\bassert|\bexpect\(", text)
    )


def loaded_by(root: Package, more: Iterable[str] = ()) -> set[str]:
    """The files that the entry points of a project's packages load, and those that `more` does."""
    imports = Imports(root)
    entries = (
        imports.resolve(packages.join(member.folder, "package.json"), name)
        for member in root.members
        for name in _strings(["index", "src/index", *map(member.manifest.get, ("main", "module", "exports", "bin"))])
    )
    return imports.reach([*more, *filter(None, entries)]).files


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)
