"""Choosing the packages to test for a change."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import ChangeInRepo, Snapshot
from swestream_tui.ecosystems.go import layout, modules, syntax

_MOST_IMPORTERS = 2
"""Each package is compiled and linked in every run."""
_NOT_CUSTOM = re.compile(
    r"go1.*|ignore|race|cgo|gc|gccgo|unix|linux|windows|darwin|js|wasm|wasip1|plan9|solaris|aix|android|ios|\w+bsd"
    r"|386|amd64|arm|arm64|appengine|tinygo"
)


@dataclass(frozen=True)
class Package:
    folder: str
    module: modules.Module
    tags: tuple[str, ...]
    left_out: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.module.package(self.folder)


def packages(subject: ChangeInRepo) -> list[Package]:
    """The packages that the change affects."""
    merged = subject.merged
    tests, old = _test_files(merged), _test_files(subject.base)
    built = {layout.folder_of(path) for path in merged.paths if layout.is_built(path)}
    changed = (file.path for file in subject.change.files if file.role in (Role.SOURCE, Role.TEST))
    # Data belongs to the nearest package above it.
    homes = {next((str(up) for up in PurePosixPath(path).parents if str(up) in built), ".") for path in changed}
    chosen = homes & tests.keys()
    chosen.update(_importers(merged, homes - old.keys(), tests.keys() - chosen))
    if chosen.isdisjoint(old):
        chosen.update(sorted(old.keys() & tests.keys(), key=lambda folder: (len(tests[folder]), folder))[:1])
    return [_package(subject, folder, tests[folder]) for folder in sorted(chosen)]


def others(subject: ChangeInRepo, affected: list[Package]) -> list[Package]:
    """The other tested packages of the same modules, which are those whose requirements the image holds."""
    homes, taken = {package.module.folder for package in affected}, {package.folder for package in affected}
    tests = _test_files(subject.merged)
    owners = {folder: modules.owner(subject.merged, folder) for folder in sorted(tests.keys() - taken)}
    return [
        Package(folder, module, (), _sleepers(subject.merged, tests[folder]))
        for folder, module in owners.items()
        if module.folder in homes
    ]


def suite(subject: ChangeInRepo) -> list[str]:
    affected = packages(subject)
    return sorted(package.name for package in affected + others(subject, affected))


def _test_files(snapshot: Snapshot) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in snapshot.paths:
        if path.endswith("_test.go") and layout.is_built(path):
            found[layout.folder_of(path)].append(path)
    return dict(found)


def _importers(snapshot: Snapshot, folders: Iterable[str], among: set[str]) -> list[str]:
    names = "|".join(sorted(modules.owner(snapshot, folder).package(folder) for folder in folders))
    users = snapshot.search(f'"({re.sub(r"[^A-Za-z0-9|/_-]", ".", names)})"') if names else []
    found = among.intersection(layout.folder_of(path) for path in users if layout.is_built(path))
    return sorted(found, key=lambda folder: (folder.count("/"), folder))[:_MOST_IMPORTERS]


def _package(subject: ChangeInRepo, folder: str, files: list[str]) -> Package:
    read, changed = subject.merged.read, {file.path for file in subject.change.files}
    near = {path for path in files if path in changed or path.removesuffix("_test.go") + ".go" in changed}
    tags = {tag for path in near & changed for tag in re.findall(r"(?m)^//go:build (\w+)\s*$", read(path))}
    sleepers = _sleepers(subject.merged, [path for path in files if near and path not in near])
    custom = sorted(tag for tag in tags if not _NOT_CUSTOM.fullmatch(tag))
    return Package(folder, modules.owner(subject.merged, folder), tuple(custom), sleepers)


def _sleepers(snapshot: Snapshot, files: list[str]) -> tuple[str, ...]:
    """Tests that sleep are slow, and fail on a busy machine. They run only beside the files that a change is about."""
    texts = (text for text in map(snapshot.read, files) if "Sleep" in text)
    return tuple(name for text in texts for name, body in syntax.tests(text).items() if "Sleep" in body)
