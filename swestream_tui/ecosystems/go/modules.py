"""Reading go.mod files, and finding the module that a path belongs to."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import ChangeInRepo, Snapshot
from swestream_tui.ecosystems.go import layout, syntax

_OLDEST = 20
"""The first release whose test binaries can skip tests by name. It builds nearly all older code too."""
_OLDEST_EXACT = 18
"""The first release with all the functions of `testing` that the grader records."""


@dataclass(frozen=True)
class Module:
    folder: str
    path: str
    go: str
    toolchain: str
    requires: dict[str, str]
    replaces: dict[str, str]
    """Each side is a path, with `@version` if it has one."""

    def file(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, name))

    def package(self, folder: str) -> str:
        return posixpath.normpath(posixpath.join(self.path, posixpath.relpath(folder, self.folder)))


def owner(snapshot: Snapshot, folder: str) -> Module:
    """A repository from before modules counts as one module at its top."""
    places = map(str, (PurePosixPath(folder), *PurePosixPath(folder).parents))
    return read(snapshot, next((place for place in places if snapshot.read(_join(place, "go.mod"))), "."))


def read(snapshot: Snapshot, folder: str) -> Module:
    text = snapshot.read(_join(folder, "go.mod"))
    lines = list(_directives(text))
    single = {verb: words[0] for verb, words in lines}
    return Module(
        folder=folder,
        path=single.get("module") or _guess_path(snapshot),
        go=single.get("go", ""),
        toolchain=single.get("toolchain", "").removeprefix("go"),
        requires={words[0]: words[-1] for verb, words in lines if verb == "require"},
        replaces=replacements(text),
    )


def replacements(text: str) -> dict[str, str]:
    """The `replace` lines of a go.mod or go.work."""
    sides = ("@".join(words).partition("@=>@") for verb, words in _directives(text) if verb == "replace")
    return {old: new for old, _, new in sides}


def uses(text: str) -> list[str]:
    """The folders that a go.work names, from its own."""
    return [posixpath.normpath(words[0]) for verb, words in _directives(text) if verb == "use"]


def workspace(snapshot: Snapshot, module: Module) -> list[Module]:
    """The modules of the go.work file that governs a module, if one does."""
    for place in map(str, (PurePosixPath(module.folder), *PurePosixPath(module.folder).parents)):
        if text := snapshot.read(_join(place, "go.work")):
            folders = [_join(place, used) for used in uses(text)]
            return [read(snapshot, folder) for folder in folders] if module.folder in folders else []
    return []


def with_local(snapshot: Snapshot, module: Module) -> list[Module]:
    """A module, and those of the same repository that it is built with."""
    replaced = (read(snapshot, module.file(new)) for new in module.replaces.values() if new.startswith("."))
    return list({found.folder: found for found in (module, *replaced, *workspace(snapshot, module))}.values())


def versions(local: list[Module], day: date) -> tuple[int, int]:
    """First February's release, so that one toolchain serves a year of commits. Then the one that go.mod asks for."""
    needed = least_go(local)
    named = max([_OLDEST_EXACT, *(_minor(each) for module in local for each in (module.go, module.toolchain))])
    february = 2 * (day.year - 2013 - (day.month < 3))
    return max(february, needed), named


def least_go(local: list[Module]) -> int:
    return max([_OLDEST, *(_minor(module.go) for module in local)])


def _minor(version: str) -> int:
    found = re.match(r"1\.(\d+)", version)
    return int(found[1]) if found else 0


def is_vendored(subject: ChangeInRepo, module: Module) -> bool:
    """A solver cannot vendor anything offline, so a change to the vendored code is served from the module cache."""
    changed = any(
        file.path.startswith((module.file("vendor") + "/", module.file("go.mod"))) for file in subject.change.files
    )
    return bool(subject.base.read(module.file("vendor/modules.txt"))) and not changed


def added(subject: ChangeInRepo) -> tuple[str, ...]:
    """The modules that the changed packages import and that are new, or newer. A solver must put them in go.mod."""
    new: set[str] = set()
    for folder in set(map(layout.folder_of, filter(layout.is_built, subject.change.paths(Role.SOURCE)))):
        before, after = (owner(side, folder).requires for side in (subject.base, subject.merged))
        files = [path for path in subject.merged.paths if layout.folder_of(path) == folder and _is_source(path)]
        for name, version in after.items() - before.items():
            if any(provides(name, one) for path in files for one in syntax.imports(subject.merged.read(path))):
                new.add(f"{name}@{version}" if name in before else name)
    return tuple(sorted(new))


def provides(module: str, package: str) -> bool:
    return f"{package}/".startswith(f"{module}/")


def _is_source(path: str) -> bool:
    return layout.is_built(path) and not path.endswith("_test.go")


def _directives(text: str) -> Iterator[tuple[str, list[str]]]:
    block = ""
    for line in text.splitlines():
        words = re.findall(r'=>|[()]|[^\s()"`]+', line.partition("//")[0])
        if words[-1:] == ["("]:
            block = words[0]
        elif words == [")"]:
            block = ""
        elif block and words:
            yield block, words
        elif len(words) > 1 and "(" not in words:
            yield words[0], words[1:]


def _guess_path(snapshot: Snapshot) -> str:
    """Without a go.mod, the path by which the repository imports its own packages."""
    files = list(filter(layout.is_built, snapshot.paths))
    folders = set(map(layout.folder_of, files))
    votes: Counter[str] = Counter()
    for file in sorted(files, key=lambda path: not path.endswith("_test.go"))[:100]:
        text = snapshot.read(file)
        tested = re.search(r"^package (\w+)_test\b", text, re.MULTILINE) if "/" not in file else None
        for path in syntax.imports(text):
            if "." in path.partition("/")[0]:
                votes.update(path.removesuffix(f"/{folder}") for folder in folders if path.endswith(f"/{folder}"))
                votes.update([path] if tested and tested[1] in path.rpartition("/")[2] else [])
    return max(sorted(votes), key=votes.__getitem__, default="project")


def _join(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))
