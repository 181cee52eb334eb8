"""The CMake project that a change belongs to, and the tests to run in it."""

import posixpath
import re
from collections import Counter
from functools import cached_property
from pathlib import PurePosixPath

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import ChangeInRepo, Snapshot
from swestream_tui.ecosystems.affected import Affected
from swestream_tui.ecosystems.cpp import layout, syntax
from swestream_tui.ecosystems.cpp.cmake import CMakeLists
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.ecosystems.roles import role_of

_ENOUGH_TEXT = 12_000
_NO_TEST = re.compile(r"(?i)bench|fuzz|(^|/)(cmake|data|fixtures|examples?)/|(^|[/_-])main\.\w+$")


class Project:
    def __init__(self, subject: ChangeInRepo) -> None:
        self.subject = subject
        changed = [file.path for file in subject.change.files if file.role in (Role.SOURCE, Role.TEST)]
        roots = Counter(root for path in changed if (root := self._root_of(path)) is not None)
        if not roots:
            raise Unsupported("found no CMakeLists.txt above the changed C++ files")
        self.root = roots.most_common(1)[0][0]

    def _root_of(self, path: str) -> str | None:
        lists = (str(folder / "CMakeLists.txt") for folder in reversed(PurePosixPath(path).parents))
        return next((posixpath.dirname(file) for file in lists if self.subject.base.read(file)), None)

    def lists(self, side: Snapshot, tests: bool = True) -> CMakeLists:
        roles = (Role.MANIFEST, Role.TEST) if tests else (Role.MANIFEST,)
        files = (path for path in side.paths if re.search(layout.CMAKE_FILE, path) and self._owns(path))
        return CMakeLists([side.read(path) for path in files if role_of(path) in roles])

    def _owns(self, path: str) -> bool:
        inside = path.removeprefix(self.root and self.root + "/")
        return path.startswith(self.root and self.root + "/") and not re.search(layout.FRAMEWORK, inside)

    def _test_files(self, side: Snapshot, pattern: str) -> set[str]:
        found = (path for path in side.search(pattern) if path.endswith(tuple(layout.LANGUAGES)) and self._owns(path))
        return {path for path in found if role_of(path) is Role.TEST}

    @cached_property
    def tests(self) -> list[str]:
        """The test files that the change affects."""
        return Affected(self.subject, frozenset(self.suite), _ENOUGH_TEXT).files()

    @cached_property
    def suite(self) -> list[str]:
        """Files of test cases, and test programs that use no framework."""
        cases = self._test_files(self.subject.merged, syntax.HOLDS_CASES)
        programs = {path for path in self._programs if path.endswith(layout.UNITS) and not _NO_TEST.search(path)}
        if cases:  # Beside a framework's cases, a program is a test only if it says so.
            programs = {path for path in programs if re.search(layout.TEST_FILE, path) and not self._gathers(path)}
        return sorted(cases | programs)

    @cached_property
    def _programs(self) -> set[str]:
        return self._test_files(self.subject.merged, syntax.HOLDS_MAIN)

    def _gathers(self, path: str) -> bool:
        return bool(re.search(r"(?i)gtest|doctest|catch[2_.]", self.subject.merged.read(path)))

    def left_out(self, side: Snapshot) -> list[str]:
        """Files of other cases. They are built as empty, which spares most of a test program's build."""
        return sorted(self._test_files(side, syntax.HOLDS_CASES) - self._programs - set(self.tests))
