"""Choosing the test files for a change."""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.node import layout, syntax
from swestream_tui.ecosystems.node.imports import Imports
from swestream_tui.ecosystems.node.packages import Package

_MOST_FILES = 3
_ENOUGH_TEXT = 60_000
"""Files that merely use a changed module are added within these bounds, since each is run six times or more."""
_MOST_LOOKED_AT = 40
_COMMON_WORDS = {"test", "tests", "spec", "fixtures", "fixture", "data", "index", "src", "lib", "packages", "__tests__"}


class NodeTests:
    def __init__(self, subject: ChangeInRepo, root: Package, imports: Imports) -> None:
        self._subject, self._imports, self._read = subject, imports, subject.merged.read
        self._changed = [path for path in subject.change.paths(Role.TEST) if root.holds(path)]
        self._sources = [path for path in subject.change.paths(Role.SOURCE) if layout.is_code(path)]
        self._places = {
            p for p in subject.merged.paths if root.holds(p) and layout.is_code(p) and layout.is_test_path(p)
        }

    @cached_property
    def own(self) -> list[str]:
        """The changed test files, and those that use a changed helper, fixture or snapshot."""
        changed = self._tests(self._changed)
        # A file whose path is not a test's has the role of one through the runner's settings.
        unusual = (path for path in self._changed if path not in self._places)
        changed += [path for path in unusual if layout.only_declares_tests(path, self._read(path))]
        support = [path for path in self._changed if path not in changed]
        snapshots = (path.replace("__snapshots__/", "") for path in support if path.endswith((".snap", ".snapshot")))
        changed += self._tests(posixpath.splitext(path)[0] for path in snapshots)
        readers = [] if changed else [reader for path in support[:_MOST_LOOKED_AT] for reader in self._readers(path)]
        return sorted(set(changed)) or list(dict.fromkeys(readers))[:_MOST_FILES]

    def more(self) -> list[str]:
        """Files that catch what a solution breaks. P2P needs at least one from before the change."""
        stems = {_stem(path) for path in self._sources}
        named = self._tests(path for path in self._places if _stem(path) in stems)
        old = set(self._subject.base.paths)
        anchored = not old.isdisjoint(self.own)
        likely = named + self._importers(self._sources)
        if not anchored and old.isdisjoint(likely):
            likely = self._tests(sorted(self._places & old, key=self._distance)[:_MOST_LOOKED_AT], sort=False)
        room = _ENOUGH_TEXT - sum(len(self._read(path)) for path in self.own)
        built = self._imports.reach(self.own).unbuilt
        chosen: list[str] = []
        for path in (path for path in dict.fromkeys(likely) if path in old and path not in self.own):
            needed = not (anchored or chosen)
            fits = len(self._read(path)) <= (_ENOUGH_TEXT if path in named else room)
            if len(chosen) < _MOST_FILES and (needed or (fits and self._imports.reach([path]).unbuilt <= built)):
                chosen.append(path)
                room -= len(self._read(path))
        return chosen

    def _tests(self, paths: Iterable[str], sort: bool = True) -> list[str]:
        found = [path for path in paths if path in self._places and layout.is_test_file(path, self._read(path))]
        return sorted(found) if sort else found

    def _mentioning(self, words: Iterable[str]) -> list[str]:
        pattern = "|".join(sorted({re.sub(r"[^\w-]", ".", word) for word in words if word}))
        found = self._subject.merged.search(f"[\"'`/]({pattern})[\"'`/.]") if pattern else []
        return self._tests(sorted(self._places.intersection(found), key=self._distance)[:_MOST_LOOKED_AT], sort=False)

    def _importers(self, paths: list[str]) -> list[str]:
        def imports_one(test: str) -> bool:
            names = (name for name in syntax.imports(self._read(test)) if name.startswith("."))
            return any(self._imports.resolve(test, name) in paths for name in names)

        words = (word for path in paths for word in posixpath.splitext(path)[0].split("/")[-2:])
        return list(filter(imports_one, self._mentioning(words)))

    def _readers(self, path: str) -> list[str]:
        words = [word for word in reversed(posixpath.splitext(path)[0].split("/")) if word not in _COMMON_WORDS]
        return self._importers([path]) or next(filter(None, (self._mentioning([word]) for word in words)), [])

    def _distance(self, path: str) -> tuple[int, str]:
        return -max(
            (len(posixpath.commonprefix([path, near])) for near in self._changed + self._sources), default=0
        ), path


def _stem(path: str) -> str:
    folder, name = posixpath.split(path)
    stem = re.sub(r"^test[-_]|([-_.](test|spec))?\.\w+$", "", name)
    return (posixpath.basename(folder) if stem == "index" else stem).lower()
