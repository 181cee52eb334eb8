"""Tests that lie inside source files, such as Python's doctests. Each is a region: a named run of whole lines."""

import pkgutil
import runpy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from swestream_tui import shipped
from swestream_tui.domain.patch import lines_of
from swestream_tui.domain.snapshot import Snapshot


@dataclass(frozen=True, kw_only=True)
class RegionFinder:
    """How one language finds the tests in a source file, and puts them back."""

    script: str
    """A shipped Python file that defines `find` and `restore`. A plan gives it to the grader as `regions.py`."""
    marker: str
    """Text that every region holds, so that most files need no parsing."""
    tested_files: Callable[[Snapshot], Callable[[str], bool]]
    """Given a repository, tells for a source file's path whether the project runs the tests in it."""
    as_code: Callable[[str], str] = str
    """Turns a region into plain code of the language, line for line."""
    as_session: Callable[[str], str] | None = None
    """For regions that are sessions at a prompt: one without its prose, as a bug report would give it."""

    def find(self, text: str) -> dict[str, range]:
        """The lines of each region by name, counted from 0. Text that cannot be parsed has none."""
        return dict(self._script["find"](text)) if self.marker in text else {}

    def restore(self, text: str, regions: Mapping[str, str]) -> str:
        """The text with these regions in it, in place of those of the same names."""
        return str(self._script["restore"](text, regions))

    def texts(self, text: str) -> dict[str, str]:
        """The text of each region by name."""
        lines = lines_of(text)
        return {name: "".join(lines[place.start : place.stop]) for name, place in self.find(text).items()}

    def changed(self, old: str, new: str) -> dict[str, str]:
        """The regions of the new text whose tests are new or differ. Prose and blank lines do not count."""

        def code(region: str) -> list[str]:
            return [line for line in self.as_code(region).split("\n") if line.strip()]

        before = self.texts(old)
        return {name: text for name, text in self.texts(new).items() if code(text) != code(before.get(name, ""))}

    def code_view(self, text: str) -> str:
        """The file's tests alone as plain code, each on its own line number."""
        lines = lines_of(text)
        view = ["\n"] * len(lines)
        for place in self.find(text).values():
            view[place.start : place.stop] = lines_of(self.as_code("".join(lines[place.start : place.stop])))
        return "".join(view)

    def __reduce__(self) -> tuple[object, ...]:
        """Its functions cannot all be pickled, so a worker process looks it up."""
        return pkgutil.resolve_name("swestream_tui.ecosystems:region_finder"), (self.script,)

    @cached_property
    def _script(self) -> dict[str, Any]:
        return runpy.run_path(str(shipped.ROOT / self.script))
