"""Following `mod` declarations, which decide what a file is in Rust."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.rust import items
from swestream_tui.ecosystems.rust.cargo import Target
from swestream_tui.ecosystems.rust.items import Item
from swestream_tui.ecosystems.rust.layout import join

_INDEXES = ("mod.rs", "lib.rs", "main.rs")
_LIKE_TESTS = re.compile(r"(?i)test|mock|fixture")
_DEEPEST = 30


@dataclass(frozen=True)
class Module:
    path: tuple[str, ...]
    """Its name in its crate, after those of the modules above it."""
    file: str
    inline: tuple[str, ...]
    """The end of `path` that lies inside the file. It is empty for the file's own module."""
    item: Item
    is_test_only: bool
    attributes: tuple[str, ...]
    """Its own, and those of all that is around it."""

    def members(self) -> Iterator[tuple[Item, ...]]:
        """Its items, each after the macros and blocks around it, without what its own modules hold."""
        return (chain for chain in items.descendants(self.item) if all(each.kind != "mod" for each in chain[:-1]))

    @property
    def holds_tests(self) -> bool:
        """Among tests, any macro may declare more."""
        return any(chain[-1].is_test or (self.is_test_only and chain[-1].kind == "macro") for chain in self.members())


def tree(snapshot: Snapshot, target: Target) -> list[Module]:
    """All the modules of a target, each after the one that declares it."""
    root = items.parse(snapshot.read(target.root))
    top = Module((), target.root, (), root, target.is_integration, tuple(root.attributes))
    return list(_with_children(snapshot, top, posixpath.dirname(target.root)))


def _with_children(snapshot: Snapshot, module: Module, folder: str) -> Iterator[Module]:
    """`folder` is where the files of its modules lie."""
    yield module
    for chain in module.members() if len(module.path) < _DEEPEST else ():
        if (item := chain[-1]).kind not in ("mod", "macro"):
            continue
        attributes = (*module.attributes, *(each for link in chain for each in link.attributes))
        is_test_only = module.is_test_only or any(link.is_test_only for link in chain)
        if item.kind == "macro":
            for name, file in _files_of_automod(snapshot, item, folder):
                child = Module((*module.path, name), file, (), item, is_test_only, attributes)
                yield from _in_file(snapshot, child, file.removesuffix(".rs"))
            continue
        child = Module(
            (*module.path, item.name), module.file, (*module.inline, item.name), item, is_test_only, attributes
        )
        stem = item.name.removeprefix("r#")
        if item.body:
            yield from _with_children(snapshot, child, join(folder, stem))
            continue
        named = [found[1] for each in item.attributes if (found := re.search(r'\bpath="([^"]+)"', each))]
        start = folder if module.inline else posixpath.dirname(module.file)
        places = [join(start, path) for path in named] or [join(folder, stem + end) for end in (".rs", "/mod.rs")]
        for file in [place for place in places if snapshot.read(place)][:1]:
            inside = posixpath.dirname(file) if named else join(folder, stem)
            yield from _in_file(snapshot, replace(child, file=file, inline=()), inside)


def _in_file(snapshot: Snapshot, module: Module, folder: str) -> Iterator[Module]:
    """Like `_with_children`, for a module whose file has yet to be read."""
    root = items.parse(snapshot.read(module.file))
    module = replace(module, item=root, attributes=(*module.attributes, *root.attributes))
    return _with_children(snapshot, replace(module, is_test_only=module.is_test_only or root.is_test_only), folder)


def _files_of_automod(snapshot: Snapshot, macro: Item, folder: str) -> Iterator[tuple[str, str]]:
    """The name and file of each module that `automod::dir!` declares: one for each file beside the declared ones."""
    for path in snapshot.paths if "".join(macro.code).startswith("automod::dir!") else ():
        home, name = posixpath.split(path)
        if home == folder and name.endswith(".rs") and name not in _INDEXES:
            yield re.sub(r"^(?=\d)|\W", "_", name.removesuffix(".rs")), path


def is_test_file(snapshot: Snapshot, path: str) -> bool:
    """Whether a file among the source is compiled only for tests. One is looked into only if its path hints at that."""
    return bool(_LIKE_TESTS.search(path)) and _is_test_only(snapshot, path) is True


def product_files(snapshot: Snapshot) -> frozenset[str]:
    """The modules that lie in a folder such as `src/test`, and that the product is compiled with."""
    doubtful = (path for path in snapshot.paths if re.search(r"(^|/)src/(.*/)?tests?/.*\.rs$", path))
    return frozenset(path for path in doubtful if _is_test_only(snapshot, path) is False)


def _is_test_only(snapshot: Snapshot, path: str) -> bool | None:
    """None if no module is seen to declare the file."""
    folder, name = posixpath.split(path)
    if items.parse(snapshot.read(path)).is_test_only:
        return True
    if name in ("lib.rs", "main.rs"):
        return None if "tests" in folder.split("/") else False
    folder, name = posixpath.split(folder) if name == "mod.rs" else (folder, name.removesuffix(".rs"))
    for parent in (f"{folder}.rs", *(join(folder, index) for index in _INDEXES)):
        if chains := list(_declaring(snapshot.read(parent), name)):
            return all(any(link.is_test_only for link in chain) for chain in chains) or _is_test_only(snapshot, parent)
    return None


def _declaring(text: str, name: str) -> Iterable[tuple[Item, ...]]:
    chains = items.descendants(items.parse(text))
    return (chain for chain in chains if (chain[-1].kind, chain[-1].name, chain[-1].body) == ("mod", name, ()))
