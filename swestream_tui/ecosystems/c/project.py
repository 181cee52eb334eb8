"""The C project that a change belongs to, and the tests to run in it."""

import re
from functools import cached_property
from pathlib import PurePosixPath

from swestream_tui.domain.change import FileStatus, Role
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.c import layout
from swestream_tui.ecosystems.c.programs import Programs
from swestream_tui.ecosystems.c.scripts import Scripts, names
from swestream_tui.ecosystems.c.systems import System, systems_in
from swestream_tui.ecosystems.protocol import Unsupported

_MOST_READERS = 4
_GUARDS = 2
_GATHERS = re.compile(r"(?i)\bGLOB|wildcard|\*\.c\b")


class Project:
    def __init__(self, subject: ChangeInRepo) -> None:
        self.subject = subject
        self.programs, self.old_programs = Programs(subject.merged), Programs(subject.base)
        files = subject.change.files
        self.changed_tests = [
            each.path for each in files if each.role is Role.TEST and each.status != FileStatus.DELETED
        ]
        paths = [*subject.change.paths(Role.SOURCE), *self.changed_tests]
        folders = (str(folder).removeprefix(".") for path in paths for folder in reversed(PurePosixPath(path).parents))
        if not (
            systems := next(filter(None, (systems_in(each, subject.base) for each in dict.fromkeys(folders))), None)
        ):
            raise Unsupported("found no Makefile, Makefile.am, CMakeLists.txt or meson.build above the changed files")
        self.systems = sorted(systems, key=lambda system: not self._knows_the_tests(system))
        """At base, the likeliest first."""

    def after(self, system: System) -> System:
        return System(system.name, system.root, self.subject.merged)

    @cached_property
    def scripts(self) -> Scripts:
        return Scripts(self.subject.merged, self.after(self.systems[0]).listed_tests)

    @cached_property
    def suite(self) -> list[str]:
        return sorted({*self.programs.files, *self.scripts.starts})

    @cached_property
    def own_tests(self) -> list[str]:
        """The change's test files, and those that use a helper or a data file that it changes."""
        chosen = set(self.changed_tests).intersection(self.suite)
        for path in sorted(set(self.changed_tests) - chosen):
            readers = [] if re.search(layout.BUILD_FILE, path) else self._readers(path)
            # A helper that many files share was most likely changed for those that changed with it.
            if len(readers) <= _MOST_READERS or not chosen:
                chosen.update(readers[:_MOST_READERS])
        return sorted(chosen)

    @cached_property
    def tests(self) -> list[str]:
        """`own_tests`, with some old files if those might have no test that passes before the fix."""
        old = [path for path in self._by_size(self.suite) if path in self.subject.base.paths]
        if any(map(self._has_cases, set(old).intersection(self.own_tests))):
            return self.own_tests
        stems = {PurePosixPath(path).stem for path in self.subject.change.paths(Role.SOURCE)}
        others = sorted(
            (path for path in old if path not in self.own_tests), key=lambda path: not _has_any(path, stems)
        )
        return sorted([*self.own_tests, *others[: _GUARDS if self.own_tests else _MOST_READERS]])

    def _has_cases(self, path: str) -> bool:
        return path.endswith(".tcl") or any(path in cases.values() for cases in self.old_programs.cases.values())

    def _readers(self, path: str) -> list[str]:
        """The test files that name a file, or else its stem, or else its folder."""
        file = PurePosixPath(path)
        for name in (file.name, file.stem, *file.parent.parts[1:][-1:]):
            if found := [test for test in self.suite if names(self.subject.merged.read(test), name)]:
                return self._by_size(found)
        return []

    def _by_size(self, paths: list[str]) -> list[str]:
        return sorted(paths, key=lambda path: len(self.subject.merged.read(path)))

    def _knows_the_tests(self, system: System) -> bool:
        """A project with several build systems often keeps its tests in only one."""
        text, stems = self.after(system).text, {PurePosixPath(path).stem for path in self.changed_tests}
        has_test_files = any(re.search(layout.TEST_FOLDER, path) for path in system.files)
        return _has_any(text, stems) or (has_test_files and bool(_GATHERS.search(text)))


def _has_any(text: str, stems: set[str]) -> bool:
    return any(re.search(rf"(?<![A-Za-z0-9]){re.escape(stem)}(?![A-Za-z0-9])", text) for stem in stems)
