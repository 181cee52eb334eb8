"""Choosing the test files for a change."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from swestream_tui.domain.change import Role
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.snapshot import ChangeInRepo, Snapshot
from swestream_tui.ecosystems.python import cases, layout
from swestream_tui.ecosystems.python.files import Folder
from swestream_tui.ecosystems.python.pytest_settings import PytestSettings
from swestream_tui.ecosystems.python.suite import has_test_name, test_files

_MOST_FILES = 4
_ENOUGH_TEXT = 80_000
"""Files that merely use a changed module are added within these bounds, since each is run six times or more."""
_MOST_READERS = 6
"""A word that more test files than this hold says nothing about who reads a file."""
_TEST_CASE = re.compile(r"^class [^\n]*TestCase.*?def test", re.MULTILINE | re.DOTALL)
_COMMON_WORDS = {"test", "tests", "testing", "fixtures", "data", "testdata", "files", "conftest", "__init__", "src"}


class PythonTests:
    def __init__(self, subject: ChangeInRepo, folder: Folder, settings: PytestSettings) -> None:
        self._subject = subject
        self._changed = subject.change.paths(Role.TEST)
        patterns = settings.words("python_files")
        self._own = {path for path in self._changed if _holds_tests(path, patterns, subject.merged)}
        self._tests = self._own | set(test_files(folder))
        self._found: dict[str, set[str]] = {}

    def files(self) -> list[str]:
        sources = layout.changed_source(self._subject)
        chosen = self._own | self._named_after(map(_module_name, sources))
        for path in self._changed:
            if path not in self._own:
                chosen |= self._readers(path)
        return sorted(chosen.union(self._likeliest(sources, chosen)))

    def _readers(self, path: str) -> set[str]:
        """The tests that use a changed helper or data file."""
        if 0 < len(runners := cases.runners(self._subject.merged, path, self._tests)) <= _MOST_READERS:
            named = self._search(f"[\"'/]{_escape(PurePosixPath(path).stem)}[\"'/.]") | self._helper_users(path)
            return runners | (named if len(named) <= _MOST_READERS else set())
        if path.endswith(".py") and (importers := self._importers([path])):
            # A helper that many files share was most likely changed for those that changed with it.
            return importers if len(importers) <= _MOST_READERS or not self._own else set()
        file = PurePosixPath(path)
        words = [word for word in (file.stem, *file.parent.parts) if word not in _COMMON_WORDS]
        found = self._named_after(words)
        for word in words:
            mentions = self._search(f"[\"'/]{_escape(word)}[\"'/.]")
            found |= mentions if len(mentions) <= _MOST_READERS else set()
        return found

    def _helper_users(self, path: str) -> set[str]:
        """The tests that import a module through its package. A data file may have the name of any module."""
        file = PurePosixPath(path)
        return self._search(f"{_escape(file.parent.name)}(\\.| import .*){_escape(file.stem)}")

    def _named_after(self, words: Iterable[str]) -> set[str]:
        wanted = {word.strip("_").lower() for word in words}
        stems = {path: re.sub(r"^(unit)?test_?|_tests?$", "", PurePosixPath(path).stem) for path in self._tests}
        return {path for path, stem in stems.items() if stem and stem.strip("_").lower() in wanted}

    def _importers(self, paths: list[str]) -> set[str]:
        modules = "|".join(sorted({_escape(_module_name(path)) for path in paths}))
        pattern = f"^[[:space:]]*(from|import) (.*[ .,(])?({modules})([ .,)]|[[:space:]]*$)"
        if any(path.endswith("/__init__.py") and path in self._changed for path in paths):
            pattern += r"|^from \.+ import"
        return self._search(pattern) if paths else set()

    def _search(self, pattern: str) -> set[str]:
        if pattern not in self._found:
            self._found[pattern] = self._tests.intersection(self._subject.merged.search(pattern))
        return self._found[pattern]

    def _likeliest(self, sources: list[str], chosen: set[str]) -> list[str]:
        """More files, to catch what a solution breaks. P2P needs at least one from before the change."""
        read = self._subject.merged.read
        anchored = not chosen.isdisjoint(self._subject.base.paths)
        room = _ENOUGH_TEXT - sum(len(read(path)) for path in chosen)
        if anchored and room <= 0:
            return []
        users = (self._importers(sources) or self._tests) - chosen
        more: list[str] = []
        for path in self._naming(users) or ([] if anchored else sorted(users)[:_MOST_FILES]):
            if len(read(path)) <= room or not (more or anchored):
                more.append(path)
                room -= len(read(path))
        return more[:_MOST_FILES]

    def _naming(self, tests: set[str]) -> list[str]:
        """Those that name the definitions around the fix's lines, the densest first."""
        hunks = "".join(hunk for file in files_of(self._subject.change.fix) for hunk in file.hunks)
        pattern = "|".join(sorted(set(re.findall(r"\b(?:def|class) (?!__)(\w+)", hunks, re.ASCII)))[:100])
        naming = sorted(tests & self._search(pattern))[:50] if pattern else []
        texts = {path: self._subject.merged.read(path) for path in naming}
        return sorted(naming, key=lambda path: -len(re.findall(pattern, texts[path])) / (len(texts[path]) + 2000))


def _module_name(path: str) -> str:
    file = PurePosixPath(path)
    return file.parent.name if file.stem == "__init__" else file.stem


def _holds_tests(path: str, patterns: list[str], merged: Snapshot) -> bool:
    """Suites written for unittest name their files freely."""
    return has_test_name(path, patterns) or (has_test_name(path, ["*"]) and bool(_TEST_CASE.search(merged.read(path))))


def _escape(word: str) -> str:
    """For a POSIX expression, in which a backslash before an ordinary character is undefined."""
    return re.sub(r"[][.^$*+?(){}|\\\n]", ".", word)
