"""Suites whose cases are data files, which one parametrized test finds in a folder."""

import posixpath
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from swestream_tui.domain.snapshot import Snapshot

_PARAMETRIZED = re.compile(r"parametri[sz]e|parameterized|subTest\(|fixture\([^)]*params=|load_tests|setattr\(")
_COMMON_FOLDERS = {"data", "testdata", "test_data", "fixtures", "files", "resources"}


def runners(snapshot: Snapshot, path: str, tests: Iterable[str]) -> set[str]:
    """The parametrized test files that lie above a data file, and name the folder that leads to it.

    If some of them are named after that folder, the others most likely only borrow a file from it.
    """
    found, namesakes = set(), set()
    for test in tests:
        if not path.startswith(f"{posixpath.dirname(test)}/".lstrip("/")):
            continue
        folders = PurePosixPath(path).relative_to(posixpath.dirname(test)).parts[:-1]
        folder = next((name for name in folders if name not in _COMMON_FOLDERS), "".join(folders[-1:]))
        text = snapshot.read(test) if folder else ""
        if re.search(rf"""["'/]{re.escape(folder)}["'/]""", text) and _PARAMETRIZED.search(text):
            found.add(test)
            if folder in posixpath.basename(test):
                namesakes.add(test)
    return namesakes or found


def pattern(snapshot: Snapshot, data: Iterable[str], tests: Iterable[str]) -> str:
    """A regular expression for the ids of the cases that are named after these data files, or an empty string."""
    tests, patterns = list(tests), set()
    for path in data:
        if name := posixpath.basename(path).partition(".")[0].removeprefix("__init__"):
            case = rf"::[^\[]*\[(.*[/-])?{re.escape(name)}(\.\w+)*[]-]"
            patterns |= {re.escape(test) + case for test in runners(snapshot, path, tests)}
    return "|".join(sorted(patterns))
