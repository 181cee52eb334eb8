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
_MOST_MODULES = 20
_MOST_REQUIREMENTS = 150
"""For the guard's sake an image holds this many more modules of the repository, and downloads this many more."""
_SHOWS = re.compile(r"(^|/)(examples?|samples?|docs?)(/|$)")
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
    """The other tested packages whose requirements the image holds."""
    homes = {module.folder for module in (*(one.module for one in affected), *further_modules(subject, affected))}
    tests = _test_files(subject.merged)
    return [
        Package(folder, module, (), _sleepers(subject.merged, tests[folder]))
        for folder, module in _unaffected(subject, affected).items()
        if module.folder in homes
    ]


def further_modules(subject: ChangeInRepo, affected: list[Package]) -> list[modules.Module]:
    """The other tested modules that are worth their downloads: first those that are built with the changed code."""
    homes = {package.module.folder: package.module for package in affected}
    rest = {one.folder: one for one in _unaffected(subject, affected).values() if one.folder not in homes}
    local = {folder: modules.with_local(subject.merged, module) for folder, module in (homes | rest).items()}
    needs = {folder: {item for one in local[folder] for item in one.requires.items()} for folder in local}
    newest = modules.versions([one for folder in homes for one in local[folder]], subject.date.date())[0]
    held, chosen = set[tuple[str, str]]().union(*(needs[folder] for folder in homes)), list[modules.Module]()
    most = len(held) + _MOST_REQUIREMENTS

    def rank(folder: str) -> tuple[bool, int, str]:
        return homes.keys().isdisjoint(one.folder for one in local[folder]), len(needs[folder] - held), folder

    for folder in sorted(rest, key=rank):
        can_build = subject.base.read(rest[folder].file("go.mod")) and modules.least_go(local[folder]) <= newest
        if can_build and len(chosen) < _MOST_MODULES and len(held | needs[folder]) <= most:
            chosen.append(rest[folder])
            held |= needs[folder]
    return chosen


def suite(subject: ChangeInRepo) -> list[str]:
    """Every tested package of the repository. A plan can run only the affected ones and the `others`."""
    affected = packages(subject)
    rest = (module.package(folder) for folder, module in _unaffected(subject, affected).items())
    return sorted({*(package.name for package in affected), *rest})


def _unaffected(subject: ChangeInRepo, affected: list[Package]) -> dict[str, modules.Module]:
    """The module of each other folder with tests. A module that only holds examples is left out."""
    homes, taken = {package.module.folder for package in affected}, {package.folder for package in affected}
    folders = sorted(_test_files(subject.merged).keys() - taken)
    owners = {folder: modules.owner(subject.merged, folder) for folder in folders}
    return {folder: one for folder, one in owners.items() if one.folder in homes or not _SHOWS.search(one.folder)}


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
