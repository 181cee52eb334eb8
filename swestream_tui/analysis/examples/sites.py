"""Finding the code that a test id names."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from swestream_tui.analysis.examples.source import Mark, TestFile, ancestors, unquoted
from swestream_tui.analysis.parsed_change import ParsedChange
from swestream_tui.domain.change import Role
from swestream_tui.domain.excerpts import last_name_of
from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.protocol import Ecosystem
from swestream_tui.ecosystems.roles import is_test_file, role_of

_PLACEHOLDER = re.compile(r"\$\{[^}]*\}|%[sdifjop#]|\$[\w.]+")
_MOST_SEARCHES = 10
_MOST_FOUND = 4


@dataclass(frozen=True)
class Site:
    """One test in a file."""

    file: TestFile
    test: Node

    def part(self, name: str) -> Node | None:
        return next(iter(self.file.parts(self.test, Mark.TEST, f"test.{name}")), None)

    @property
    def whole(self) -> Node:
        """The test with its decorators."""
        parent = self.test.parent
        return parent if parent and parent in self.file[Mark.WRAPPER] else self.test

    @property
    def title(self) -> str:
        """A title that is computed is given as its fixed texts, with a placeholder around each."""
        name = self.part("name")
        if name is None:
            return ""
        text = unquoted(self.file.raw(name))
        if self.generator and name not in self.file[Mark.STRING]:
            fixed = self.file.inside(name, Mark.STRING, self.file.inside(name, Mark.ARGUMENTS))
            text = "${}".join(["", *(unquoted(self.file.raw(each)) for each in fixed), ""])
        return re.sub(r"""\\(["'`])""", r"\1", text)

    @property
    def generator(self) -> Node | None:
        """The loop that declares this test once for each row of a table, if the test stands right in its body."""
        block = next((node for node in ancestors(self.test) if node in self.file[Mark.SCOPE]), None)
        loops = (node for node in ancestors(self.test) if node in self.file[Mark.GENERATOR])
        return next((loop for loop in loops if block in self.file.parts(loop, Mark.GENERATOR, "generator.body")), None)

    @property
    def suites(self) -> list[str]:
        """The names of the classes or groups around it."""
        names = [name for node in ancestors(self.test) for name in self.file.parts(node, Mark.SUITE, "suite.name")]
        fixture = self.part("fixture")
        return [unquoted(self.file.raw(name)) for name in (*names, *filter(None, [fixture]))]

    def span_in(self, test: str) -> tuple[int, int] | None:
        """Where an id holds this test's title. What follows it names a case."""
        fixed = _PLACEHOLDER.split(self.title)
        stem = f"{self.file.path}::" + "".join(f"{suite} > " for suite in reversed(self.suites))
        if self.generator and test.startswith(stem):
            matches = re.fullmatch("(?s)" + ".*".join(map(re.escape, fixed)), test.removeprefix(stem))
            return (len(stem), len(test)) if matches else None
        if not any(part.strip() for part in fixed) or not all(part in test for part in fixed):
            return None
        title = "(?:(?! > ).)*".join(map(re.escape, fixed))
        # A user's own reader may put any words before a function's name, but a title in prose has spaces of its own.
        space = "[>:] " if self.part("name") in self.file[Mark.STRING] else " "
        found = re.search(rf"(?:^|::|[#./]|{space})({title})(?:$|[\[/])", test)
        return found.span(1) if found else None

    def is_home_of(self, test: str) -> bool:
        """Whether the id names this very file and class, as against one that inherits the test."""
        return _names_file(test, self.file.path) and all(suite in test for suite in self.suites)


class TestFiles:
    """The test files of the repository after a change, each parsed when it is first needed."""

    def __init__(self, parsed: ParsedChange, merged: Snapshot, ecosystem: Ecosystem) -> None:
        self._parsed, self._merged, self._ecosystem = parsed, merged, ecosystem
        self._edits = {edit.path: edit for edit in parsed.tests if edit.regions is None}
        self._files: dict[str, TestFile | None] = {}
        self._searched: dict[str, list[str]] = {}

    @property
    def changed(self) -> list[TestFile]:
        return list(self._open_all(self._edits))

    @cached_property
    def data(self) -> dict[str, str]:
        """The new lines of each file that the change adds or alters for its tests, and that is not code."""
        edits = (edit for path, edit in self._edits.items() if edit.added and not self.open(path))
        return {edit.path: "\n".join(edit.added.values()) for edit in edits}

    @property
    def only_adds_data(self) -> bool:
        """Whether the change touches no test's code, and takes no line out of a data file."""
        return not (self.changed or any(edit.patch.lines("-") for edit in self._edits.values()))

    def open(self, path: str) -> TestFile | None:
        """None for a file that is missing, or is not in the repository's language."""
        if path not in self._files:
            edit, syntax = self._edits.get(path), self._ecosystem.examples
            grammar = next((each for each in self._ecosystem.grammars if path.endswith(each.suffixes)), None)
            text = grammar and (edit.new_text if edit else self._merged.read(path))
            changed = edit.added if edit else ()
            self._files[path] = TestFile(path, text, changed, grammar, syntax) if text and grammar and syntax else None
        return self._files[path]

    def matching(self, pattern: str, is_wanted: Callable[[str], bool]) -> Iterator[TestFile]:
        """The test files that hold a match of an extended regular expression, and whose text `is_wanted`."""
        merged = self._merged
        tests = (path for path in merged.search(pattern) if role_of(path) is Role.TEST or is_test_file(merged, path))
        return self._open_all(path for path in tests if is_wanted(merged.read(path)))

    def locate(self, test: str) -> Site | None:
        """The code of a test. It is looked for in the changed files and the id's own, and then in the repository."""
        found = self._best(test, [test.partition("::")[0], *self._edits])
        if found and found.is_home_of(test):
            return found
        return self._best(test, [*([found.file.path] if found else []), *self._search(test)])

    def session(self, test: str) -> str:
        """The examples of a doctest. It is empty for any other test."""
        finder, (path, _, name) = self._ecosystem.regions, test.partition("::")
        if not (finder and finder.as_session and role_of(path) is Role.SOURCE and (file := self.open(path))):
            return ""
        regions, module = finder.texts(file.text), path.removesuffix(".py").removesuffix("/__init__").split("/")[-1]
        found = (text for region, text in regions.items() if f".{name}".endswith(f".{module}.{region}".rstrip(".")))
        return finder.as_session(next(found, ""))

    def fixture_files(self, file: TestFile) -> Iterator[TestFile]:
        """The nearest first."""
        folders = file.path.split("/")[:-1]
        for depth in range(len(folders), -1, -1):
            yield from self._open_all("/".join([*folders[:depth], name]) for name in file.syntax.fixture_files)

    def _open_all(self, paths: Iterable[str]) -> Iterator[TestFile]:
        return filter(None, map(self.open, dict.fromkeys(paths)))

    def _best(self, test: str, paths: list[str]) -> Site | None:
        def fit(site: Site) -> tuple[bool, int, int, bool]:
            suites = sum(1 if suite in test else -1 for suite in site.suites)
            return (
                site.is_home_of(test),
                suites,
                len(_PLACEHOLDER.sub("", site.title)),
                site.file.is_changed(site.whole),
            )

        sites = (Site(file, node) for file in self._open_all(paths) for node in file.inside(file.root, Mark.TEST))
        return max((site for site in sites if site.span_in(test)), key=fit, default=None)

    def _search(self, test: str) -> list[str]:
        """The files that hold the last name in an id."""
        name = last_name_of(test).partition("/")[0]
        if name and name not in self._searched and len(self._searched) < _MOST_SEARCHES:
            rows = self._parsed.git.grep("-l", "-I", "-w", "-F", "-e", name, self._parsed.merge, "--")
            paths = [row.partition(":")[2] for row in rows.splitlines()]
            self._searched[name] = sorted(paths, key=lambda path: not _names_file(test, path))[:_MOST_FOUND]
        return self._searched.get(name, [])


def _names_file(test: str, path: str) -> bool:
    """Whether an id starts with this file, with the class that it is named after, or with its package."""
    start, mark, _ = test.partition("::")
    folder, name = posixpath.split(path)
    stem, suffix = posixpath.splitext(name)
    if not mark:
        return stem in re.split(r"\W", test.partition("#")[0])
    return start == path if start.endswith(suffix) else start.endswith(folder)
