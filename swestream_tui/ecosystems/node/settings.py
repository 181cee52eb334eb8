"""What a runner's settings say: which files are tests, and which files the runner loads on their account."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from swestream_tui.ecosystems.node import layout, packages, syntax
from swestream_tui.ecosystems.node.imports import Imports
from swestream_tui.ecosystems.node.packages import Package
from swestream_tui.ecosystems.node.runners import Invocation

_STRING = r"""(?:"[^"\n]*"|'[^'\n]*')"""
_VALUE = rf"""["']?(?::\s*(?=[^-\s])| |:)(\[(?:{_STRING}|[^]"'])*\]|(?:\s+- \S+)+|{_STRING}|[^\s,]+)"""
"""What follows a key in JavaScript, JSON, YAML or mocha.opts: one value or a list."""
_LOADED = re.compile(rf"\b(?:setup\w+|global(?:Setup|Teardown)|testEnvironment|require|file){_VALUE}")
_ABOUT_THE_PRODUCT = re.compile(
    r"""\b(?:\w*[cC]overage\w*|alias|moduleNameMapper|paths|entry|input|files|\w*[iI]nclude\w*|exclude)["']?:\s*"""
    rf"(?:\{{[^}}]*\}}|\[(?:{_STRING}|[^]\"'])*\]|.*?(?:,\s|$))",
    re.MULTILINE,
)
_TEST_KEYS = {"jest": "testMatch", "vitest": "include", "mocha": "spec", "ava": "files", "tap": "include"}
_GLOB_PART = re.compile(r"\*\*/?|[?*+@]\([^)]*\)|\{[^}]*\}|\[[^]]+\]|.")


class Settings:
    """The settings of one runner in one folder, read as text."""

    def __init__(self, root: Package, job: Invocation) -> None:
        self._snapshot, self._job, self._imports = root.snapshot, job, Imports(root)

    @cached_property
    def texts(self) -> dict[str, str]:
        """The runner's and the compilers' settings files, in the runner's folder and those above it."""
        folders = {*packages.upwards(self._job.folder), packages.join(self._job.folder, "test")}
        pattern = re.compile(f"{layout.RUNNER_SETTINGS}|{layout.COMPILER_SETTINGS}")
        paths = [path for path in self._snapshot.paths if (posixpath.dirname(path) or ".") in folders]
        given = [path for path in self._on_command_line if not layout.is_code(path) or "config" in path]
        texts = {path: self._snapshot.read(path) for path in [*filter(pattern.search, paths), *given]}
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
        texts = [text for path, text in self.texts.items() if not re.search(r"[tj]sconfig[^/]*$", path)]
        globs = [*self._job.places, *_values(_TEST_KEYS.get(self._job.runner, "spec"), texts)]
        if self._job.runner == "jest":
            globs.append("**/@(test|spec).[jt]s?(x)")
        patterns = [_glob_pattern(self._job.folder, glob) for glob in globs if not glob.startswith("!")]
        patterns += [text.replace("\\\\", "\\") for text in _values("testRegex", texts)]
        compiled = list(filter(None, map(_compiled, patterns)))
        paths = filter(layout.is_code, filter(Package(self._snapshot, self._job.folder).holds, self._snapshot.paths))
        matched = (path for path in paths if any(pattern.search(f"/{path}") for pattern in compiled))
        return [path for path in matched if layout.only_declares_tests(path, self._snapshot.read(path))]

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


def _glob_pattern(folder: str, glob: str) -> str:
    """A regular expression for the paths, with a slash in front, that a glob matches or holds."""
    return f"^/{_translated(packages.join(folder, glob.removeprefix('<rootDir>/')))}(/|$)"


def _translated(glob: str) -> str:
    def translate(found: re.Match[str]) -> str:
        part = found[0]
        if part.endswith(")") and len(part) > 1:
            return f"(?:{'|'.join(map(_translated, part[2:-1].split('|')))}){part[0].strip('@')}"
        if part.endswith("}") and len(part) > 1:
            return f"(?:{'|'.join(map(_translated, part[1:-1].split(',')))})"
        if part.endswith("]") and len(part) > 1:
            return part
        return {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}.get(part) or re.escape(part)

    return _GLOB_PART.sub(translate, glob)


def _compiled(pattern: str) -> re.Pattern[str] | None:
    """None for one of JavaScript's patterns that Python cannot read."""
    try:
        return re.compile(pattern)
    except re.error:
        return None
