"""What a runner's settings say: which files are tests, and which files the runner loads on their account."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from swestream_tui.ecosystems.node import globs, layout, packages, syntax
from swestream_tui.ecosystems.node.imports import Imports
from swestream_tui.ecosystems.node.invocation import Invocation
from swestream_tui.ecosystems.node.packages import Package

_STRING = r"""(?:"[^"\n]*"|'[^'\n]*')"""
_VALUE = rf"""["']?(?::\s*(?=[^-\s])| |:)(\[(?:{_STRING}|[^]"'])*\]|(?:\s+- \S+)+|{_STRING}|[^\s,]+)"""
"""What follows a key in JavaScript, JSON, YAML or mocha.opts: one value or a list."""
_LOADED = re.compile(rf"\b(?:setup\w+|helpers|global(?:Setup|Teardown)|testEnvironment|require|file){_VALUE}")
_ABOUT_THE_PRODUCT = re.compile(
    r"""\b(?:\w*[cC]overage\w*|alias|moduleNameMapper|paths|entry|input|files|\w*[iI]nclude\w*|exclude)["']?:\s*"""
    rf"(?:\{{[^}}]*\}}|\[(?:{_STRING}|[^]\"'])*\]|.*?(?:,\s|$))",
    re.MULTILINE,
)
_FOLDERS = ("test", "spec/support")
_TEST_KEYS = {"jest": "testMatch", "vitest": "include", "ava": "files", "tap": "include", "jasmine": "spec_files"}


class Settings:
    """The settings of one runner in one folder, read as text."""

    def __init__(self, root: Package, job: Invocation) -> None:
        self._snapshot, self._job, self._imports = root.snapshot, job, Imports(root)

    @cached_property
    def texts(self) -> dict[str, str]:
        """The runner's and the compilers' settings files, in the runner's folder and those above it."""
        folders = {*packages.upwards(self._job.folder), *(packages.join(self._job.folder, name) for name in _FOLDERS)}
        pattern = re.compile(f"{layout.RUNNER_SETTINGS}|{layout.COMPILER_SETTINGS}")
        paths = [path for path in self._snapshot.paths if (posixpath.dirname(path) or ".") in folders]
        given = [path for path in self._on_command_line if not layout.is_code(path) or "conf" in path]
        usual = (path for path in paths if pattern.search(path) and not re.search(layout.KARMA_SETTINGS, path))
        texts = {path: self._snapshot.read(path) for path in [*usual, *given]}
        manifest = Package(self._snapshot, self._job.folder).manifest
        own = json.dumps([manifest.get(key) for key in (self._job.runner, "babel")])
        return texts | {packages.join(self._job.folder, "package.json"): own}

    def preloaded(self) -> set[str]:
        """The files that the settings or the test script tell the runner to load before the tests."""
        values = (value for text in self.texts.values() for value in _LOADED.findall(text))
        return {*self._on_command_line, *self._files(self._job.folder, _words(" ".join(values)))}

    def named_by(self, path: str) -> set[str]:
        """The files that a settings file imports or names, such as a transformer, or that any other file imports."""
        folder = posixpath.dirname(path) or "."
        if path not in self.texts:
            imported = syntax.imports(self._snapshot.read(path)) if layout.is_code(path) else ()
            return self._files(folder, (name for name in imported if name.startswith(".")))
        words = _words(" ".join(re.findall(_STRING, _ABOUT_THE_PRODUCT.sub("", self.texts[path]))))
        names = [word for word in words if "/" in word or layout.is_code(word)]
        return self._files(folder, names) | self._files(self._job.folder, names)

    def tests(self) -> list[str]:
        """The files that the settings or the test script call tests, and that declare some."""
        patterns = self._test_patterns
        if self._job.runner == "jest":
            patterns = [*patterns, globs.pattern(self._job.folder, "**/@(test|spec).[jt]s?(x)")]
        compiled = list(filter(None, map(globs.compiled, patterns)))
        paths = filter(layout.is_code, filter(Package(self._snapshot, self._job.folder).holds, self._snapshot.paths))
        matched = (path for path in paths if any(pattern.search(f"/{path}") for pattern in compiled))
        return [path for path in matched if layout.only_declares_tests(path, self._snapshot.read(path))]

    def takes(self, path: str) -> bool:
        """Whether the runner, started as the script starts it, is likely to run this test file."""
        if self._job.places:
            return self._job.covers(path)
        patterns = self._test_patterns
        if not patterns and self._job.runner == "mocha":
            is_deep = any("recursive" in text for text in self.texts.values())
            patterns = [globs.pattern(self._job.folder, "test" if is_deep else "test/*.*")]
        return not patterns or any(each and each.search(f"/{path}") for each in map(globs.compiled, patterns))

    @cached_property
    def _test_patterns(self) -> list[str]:
        texts = [text for path, text in self.texts.items() if not re.search(r"[tj]sconfig[^/]*$", path)]
        named = list(_values(_TEST_KEYS.get(self._job.runner, "spec"), texts))
        if folder := next(_values("spec_dir", texts), ""):
            named = [f"{folder}/{glob}" for glob in named]
        patterns = [globs.pattern(self._job.folder, glob) for glob in (*self._job.places, *named) if glob[:1] != "!"]
        return patterns + [text.replace("\\\\", "\\") for text in _values("testRegex", texts)]

    @cached_property
    def _on_command_line(self) -> set[str]:
        words = _words(" ".join((*self._job.node, *self._job.flags)))
        return self._files(self._job.folder, words)

    def _files(self, folder: str, names: Iterable[str]) -> set[str]:
        start = packages.join(folder, "package.json")
        return {found for name in names if (found := self._imports.resolve(start, name))}


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"[\w./-]+", text.replace("<rootDir>/", "./")) if word.strip("./")]


def _values(key: str, texts: list[str]) -> Iterator[str]:
    for text in texts:
        for value in re.findall(rf"\b{key}{_VALUE}", text):
            yield from [each[1:-1] for each in re.findall(_STRING, value)] or re.findall(r"[^\s,\[\]-]\S*", value)
