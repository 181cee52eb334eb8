"""Telling product code with a test-like path, such as `ab_test.py` or Django's `test` package, from tests."""

import posixpath
from functools import cache
from pathlib import PurePosixPath

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.python import layout, pytest_settings
from swestream_tui.ecosystems.python.files import Folder
from swestream_tui.ecosystems.roles import role_of

_DEFINES_TESTS = r"^[[:space:]]*((async )?def test|(import|from) (pytest|unittest))"


def product_files(snapshot: Snapshot) -> frozenset[str]:
    """The modules of a package that have a test-like path, but lie outside pytest's `testpaths` and test nothing."""
    paths = set(snapshot.paths)

    @cache
    def testpaths(folder: str) -> list[str]:
        """Those of the nearest settings. Like pytest, it ignores them if they name nothing."""
        project = Folder(snapshot, folder)
        if not (settings := pytest_settings.read(project)).file:
            return testpaths(posixpath.dirname(folder)) if folder else []
        places = [project.path(place) for place in settings.words("testpaths")]
        return places if places and any(layout.is_within(path, places) for path in paths) else []

    def is_outside(path: str) -> bool:
        package = layout.outermost_package(path, paths)
        if not package or role_of(f"{package}/__init__.py") is not Role.SOURCE:
            return False
        places = testpaths(posixpath.dirname(path))
        return bool(places) and not layout.is_within(path, places)

    outside = [path for path in paths if _only_looks_like_a_test(path) and is_outside(path)]
    if not outside:
        return frozenset()
    tests, asserting = set(snapshot.search(_DEFINES_TESTS)), set(snapshot.search("[aA]ssert"))
    suites = {test_package(path) for path in tests if layout.TEST_FILE.fullmatch(posixpath.basename(path))}

    def serves_tests(path: str) -> bool:
        # A solution must not be able to empty an assertion helper.
        package = test_package(path)
        return path in tests or (bool(package) and (package in suites or path in asserting))

    return frozenset(path for path in outside if not serves_tests(path))


def test_package(path: str) -> str:
    """The folder named `test` that holds a file, with its final slash, or an empty string."""
    before, found, _ = path.partition("/test/")
    return before + found if found else ""


def _only_looks_like_a_test(path: str) -> bool:
    """Whether a module counts as a test only through its own name, or through a folder named `test`."""
    file = PurePosixPath(path)
    if file.suffix != ".py" or file.name == "conftest.py" or role_of(path) is not Role.TEST:
        return False
    renamed = PurePosixPath(*(part for part in file.parent.parts if part != "test"), "module.py")
    return role_of(str(renamed)) is Role.SOURCE and not {"fixtures", "data", "resources"}.intersection(file.parts)
