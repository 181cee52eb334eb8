"""The build that a change belongs to, and the tests to run in it."""

import posixpath
import re
from collections import Counter
from functools import cached_property
from pathlib import PurePosixPath

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import ChangeInRepo, Snapshot
from swestream_tui.ecosystems.affected import Affected
from swestream_tui.ecosystems.java import syntax
from swestream_tui.ecosystems.java.gradle import Gradle
from swestream_tui.ecosystems.java.maven import Maven
from swestream_tui.ecosystems.java.tool import BuildFiles, Tool
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.ecosystems.roles import role_of

_HOLDS_TESTS = (
    r"@([a-z0-9.]+\.)?(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Theory|Property)([^[:alnum:]]|$)"
    r"|class [[:alnum:]_]*Test[[:alnum:]_]*[[:space:]]+extends |extends ([a-z.]+\.)?TestCase"
)
_ABSTRACT = r"^(public )?(abstract class|interface|@interface) "
_ENOUGH_TEXT = 60_000
_MOST_FURTHER_MODULES = 12
_MOST_FURTHER_FILES = 2500
"""For the guard's sake an image builds this many more modules, with this many more Java files."""


class Project:
    def __init__(self, subject: ChangeInRepo) -> None:
        self.subject = subject
        self.sources = [file.path for file in subject.change.files if file.role is Role.SOURCE]
        self.tool, self.root = self._build()

    def _build(self) -> tuple[Tool, str]:
        changed = [path for path in self.sources or self.subject.change.paths(Role.TEST) if path.endswith(".java")]
        for tool in (Maven(), Gradle()):
            roots = Counter(root for path in changed if (root := tool.root(self.subject.base, path)) is not None)
            if roots:
                return tool, roots.most_common(1)[0][0]
        raise Unsupported("found no pom.xml or build.gradle above the changed Java files")

    def build_files(self, side: Snapshot) -> BuildFiles:
        return self.tool.files(side, self.root)

    @cached_property
    def tests(self) -> list[str]:
        """The test classes that the change affects."""
        return Affected(self.subject, self._runnable, _ENOUGH_TEXT).files()

    @cached_property
    def suite(self) -> list[str]:
        """Those, and every class that the build tool would run. A plan can run only those of built modules."""
        files, homes = self.build_files(self.subject.merged), {path: self.module_of(path) for path in self._runnable}
        runs = {module: self.tool.runs(files, module) for module in set(homes.values()) if module is not None}
        usual = (path for path, module in homes.items() if module is not None and runs[module](path))
        return sorted({*self.tests, *usual})

    @cached_property
    def _runnable(self) -> frozenset[str]:
        merged = self.subject.merged
        holding = set(merged.search(_HOLDS_TESTS)) - set(merged.search(_ABSTRACT))
        ours = (path for path in holding if path.endswith(".java") and self.module_of(path) is not None)
        return frozenset(path for path in ours if role_of(path) is Role.TEST and not _is_input(path))

    @cached_property
    def namesakes(self) -> dict[str, str]:
        """The test classes whose full name another one has too, as in a second module, by path."""
        files = Counter(map(posixpath.basename, self._runnable))
        alike = sorted(path for path in self._runnable if files[posixpath.basename(path)] > 1)
        names = {path: syntax.class_name(path, self.subject.merged.read(path)) for path in alike}
        counts = Counter(names.values())
        return {path: name for path, name in names.items() if counts[name] > 1}

    @cached_property
    def modules(self) -> list[str]:
        """The folders, from the root, of the modules that hold the chosen tests, or else the changed source."""
        found = {self.module_of(path) for path in self.tests or self.sources}
        return sorted(module for module in found if module is not None)

    @cached_property
    def further_modules(self) -> list[str]:
        """The other tested modules that the image builds, for the guard: first those that use the changed code."""
        uses = self.tool.uses(self.build_files(self.subject.base))
        tested = {self.module_of(path) for path in self.suite}.intersection(uses).difference(self.modules)
        if not tested:
            return []
        code = (path for path in self.subject.base.paths if path.endswith(".java") and not _is_data(path))
        sizes, changed = Counter(map(self.module_of, code)), set(map(self.module_of, self.sources))
        needs = {module: _with_used([module], uses) for module in tested if module is not None}
        built, chosen = _with_used(self.modules, uses), list[str]()
        most = sum(sizes[module] for module in built) + _MOST_FURTHER_FILES
        for module in sorted(needs, key=lambda module: (changed.isdisjoint(needs[module]), sizes[module], module)):
            if len(chosen) < _MOST_FURTHER_MODULES and sum(sizes[each] for each in built | needs[module]) <= most:
                chosen.append(module)
                built |= needs[module]
        return sorted(chosen)

    def module_of(self, path: str) -> str | None:
        inside = PurePosixPath(posixpath.relpath(path, self.root or "."))
        if inside.parts[0] == "..":
            return None
        module, within, _ = f"./{inside}".partition("/src/")
        if within and self.tool.name == "gradle":  # A module needs no script of its own.
            return posixpath.normpath(module)
        nearest = next((str(folder) for folder in inside.parents if str(folder) in self._folders), None)
        return nearest if not within or nearest == posixpath.normpath(module) else None

    @cached_property
    def _folders(self) -> set[str]:
        return {posixpath.dirname(name) or "." for name in self.build_files(self.subject.merged)}


def _with_used(modules: list[str], uses: dict[str, set[str]]) -> set[str]:
    found = list(modules)
    for module in found:
        found += uses.get(module, set()).difference(found)
    return set(found)


def _is_input(path: str) -> bool:
    return "/src/main/" in f"/{path}" or _is_data(path)


def _is_data(path: str) -> bool:
    return bool(re.search(r"(^|/)src/(it|test/resources)/", path))
