"""Choosing the targets to test for a change."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.ecosystems.rust import cargo, modules
from swestream_tui.ecosystems.rust.cargo import Manifest, Target
from swestream_tui.ecosystems.rust.items import Item
from swestream_tui.ecosystems.rust.modules import Module

_MOST_EXTRAS = 4
"""Each integration test that the change leaves alone is compiled and linked in every run."""


@dataclass(frozen=True, eq=False)
class Crate:
    """One target after the change, with the tests in it that a solution can be held to."""

    subject: ChangeInRepo
    package: Manifest
    target: Target

    @cached_property
    def modules(self) -> list[Module]:
        return modules.tree(self.subject.merged, self.target)

    @cached_property
    def homes(self) -> list[Module]:
        """The modules with tests. A solver cannot know where the fix puts a new module, so its tests are left out."""
        old = {(each.path, each.file) for each in self.old_modules}
        new = [each.path for each in self.modules if not each.is_test_only and (each.path, each.file) not in old]
        holders = (each for each in self.modules if each.holds_tests)
        return [each for each in holders if not any(each.path[: len(path)] == path for path in new)]

    @cached_property
    def files(self) -> set[str]:
        """Those that hold its tests."""
        return {home.file for home in self.homes}

    @cached_property
    def touched(self) -> dict[str, tuple[str, ...]]:
        """The id of each test that the change adds or alters, with its code and all the attributes that govern it."""
        old = {(home.path, *_text(chain)) for home in self.old_modules for _, chain in _tests(home)}
        return {
            f"{home.file}::{'::'.join((*home.path, name))}": (*home.attributes, *_text(chain))
            for home in self.homes
            for name, chain in _tests(home)
            if (home.path, *_text(chain)) not in old
        }

    @property
    def is_old(self) -> bool:
        return any(module.holds_tests for module in self.old_modules)

    @cached_property
    def old_modules(self) -> list[Module]:
        is_there = self.subject.base.read(self.target.root)
        return modules.tree(self.subject.base, self.target) if is_there else []


def _tests(module: Module) -> Iterator[tuple[str, tuple[Item, ...]]]:
    """Each test by name, after the items around it. A macro's first argument is taken to name its test."""
    for chain in module.members():
        item = chain[-1]
        if item.is_test:
            yield item.name, chain
        elif module.is_test_only and item.kind == "macro" and not item.holds_tests:
            arguments = item.code[item.code.index("!") + 2 :]
            if arguments and arguments[0].isidentifier():
                yield arguments[0], chain


def _text(chain: tuple[Item, ...]) -> tuple[str, ...]:
    return (*(each for link in chain for each in link.attributes), "".join(chain[-1].code))


class Selection:
    """The workspace that a change is tested in, and its crates."""

    def __init__(self, subject: ChangeInRepo) -> None:
        self.subject = subject
        changed = [file for file in subject.change.files if file.role in (Role.SOURCE, Role.TEST)]
        owners = {file: package for file in changed if (package := cargo.owner(subject.merged, file.path))}
        if not owners:
            raise Unsupported("found no Cargo.toml with a [package] above the changed files")
        votes = Counter[str]()
        for file, package in owners.items():
            votes[package.root.folder] += 100 if file.role is Role.TEST or file.holds_tests else 1
        self.workspace = Manifest(subject.merged, max(sorted(votes), key=votes.__getitem__))
        self.packages = self.workspace.members
        self._owners = {file.path: package.folder for file, package in owners.items()}
        self._crates = [Crate(subject, package, target) for package in self.packages for target in package.targets]

    @property
    def changed_packages(self) -> list[Manifest]:
        return [package for package in self.packages if package.folder in self._owners.values()]

    def crates(self, package: Manifest) -> list[Crate]:
        return [crate for crate in self._crates if crate.package is package]

    @cached_property
    def tested(self) -> list[Crate]:
        return [crate for crate in self._crates if crate.homes]

    @cached_property
    def affected(self) -> list[Crate]:
        """In the changed packages: the unit tests, the integration tests that change, and a few that do not."""
        near = [crate for package in self.changed_packages for crate in self.crates(package) if crate.homes]
        changed = set(self.subject.change.paths(Role.TEST))
        chosen = [crate for crate in near if crate.touched or not crate.target.is_integration]
        has_own_tests = any(crate.touched for crate in near)
        others = [crate for crate in near if crate not in chosen]
        # Where only a helper or data changes, any test of the package may be the one that it was changed for.
        data = changed.difference(module.file for crate in near for module in crate.modules)
        if data or not has_own_tests:
            chosen += [each for each in others if any(module.file in changed for module in each.modules)]
            chosen += [each for each in others if each not in chosen and self._names(each, data)]
        chosen += [crate for crate in others if crate not in chosen][:_MOST_EXTRAS]
        if not any(crate.is_old for crate in chosen):
            chosen += [crate for crate in self.tested if crate.is_old][:1]
        return chosen

    def _names(self, crate: Crate, data: set[str]) -> bool:
        """Whether a crate's code holds the name of one of the files, or of its folder."""
        names = {part for path in data for part in path.split("/")[-2:]} - {"tests"}
        return any(name in self.subject.merged.read(module.file) for module in crate.modules for name in names)

    def chosen(self, more: set[str]) -> list[Crate]:
        """The affected crates, and those with tests in any of these files."""
        others = [crate for crate in self.tested if crate not in self.affected and crate.files & more] if more else []
        return self.affected + others


def suite(subject: ChangeInRepo) -> list[str]:
    return sorted({file for crate in Selection(subject).tested for file in crate.files})
