"""Choosing test files in a compiled language, where each one costs a compilation in every run."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import ChangeInRepo

_MOST_READERS = 4
_MOST_EXTRAS = 3
_AFFIX = re.compile(r"^(unit)?[-_]?tests?[-_]?|[-_]?(unit)?[-_]?test(s|case)?$|^unit[-_]")


@dataclass(frozen=True)
class Affected:
    subject: ChangeInRepo
    tests: frozenset[str]
    """The files that hold test cases after the change."""
    enough: int
    """Files that the change leaves alone are added while all the chosen text is shorter than this."""

    def files(self) -> list[str]:
        changed = self.subject.change.paths(Role.TEST)
        chosen = set(self.tests.intersection(changed))
        for path in sorted(set(changed) - chosen):
            readers = self._mentioning([path])
            # A helper that many files share was most likely changed for those that changed with it.
            if len(readers) <= _MOST_READERS or not chosen:
                chosen.update(sorted(readers, key=self._size)[:_MOST_READERS])
        return sorted(chosen.union(self._extras(chosen)))

    def _extras(self, chosen: set[str]) -> list[str]:
        """More files, to catch what a solution breaks. P2P needs at least one from before the change."""
        sources = [file.path for file in self.subject.change.files if file.role is Role.SOURCE]
        stems = {PurePosixPath(path).stem.lower() for path in sources}
        named = {path for path in self.tests if _AFFIX.sub("", PurePosixPath(path).stem.lower()) in stems}
        anchored = not chosen.isdisjoint(self.subject.base.paths)
        likely = [*sorted(named, key=self._size), *self._nearest(self._mentioning(sources) - named, chosen)]
        room, extras = self.enough - sum(map(self._size, chosen)), list[str]()
        anchor = [] if anchored else self._nearest(self.tests - chosen, chosen)[:1]
        for path in [path for path in likely if path not in chosen] or anchor:
            if len(extras) < _MOST_EXTRAS and (self._size(path) <= room or not (anchored or extras)):
                extras.append(path)
                room -= self._size(path)
        return extras

    def _nearest(self, paths: Iterable[str], chosen: set[str]) -> list[str]:
        """Those under the same top folder as a chosen file, since another module would have to be built too."""
        tops = {path.partition("/")[0] for path in chosen}
        folders = {PurePosixPath(path).parent for path in chosen}
        near = [path for path in paths if not tops or path.partition("/")[0] in tops]
        return sorted(near, key=lambda path: (PurePosixPath(path).parent not in folders, path))[:30]

    def _mentioning(self, paths: list[str]) -> set[str]:
        stems = sorted({re.sub(r"[^\w-]", ".", PurePosixPath(path).stem) for path in paths})
        pattern = f"(^|[^[:alnum:]_])({'|'.join(stems)})([^[:alnum:]_]|$)"
        return set(self.tests.intersection(self.subject.merged.search(pattern))) if stems else set()

    def _size(self, path: str) -> int:
        return len(self.subject.merged.read(path))
