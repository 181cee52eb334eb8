"""A test runner, as a project starts it."""

import posixpath
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

from swestream_tui.ecosystems.node import globs


@dataclass(frozen=True)
class Invocation:
    folder: str
    runner: str
    node: tuple[str, ...] = ()
    """Options for Node itself."""
    flags: tuple[str, ...] = ()
    """For Karma, only its settings file."""
    env: tuple[tuple[str, str], ...] = ()
    places: tuple[str, ...] = ()
    """The arguments that may name files, folders or globs. For Karma, the globs in its settings."""
    in_browser: bool = False

    def covers(self, path: str) -> bool:
        if any(globs.matches(self.folder, place, path) for place in self.places):
            return True
        # jest and vitest also take a part of a name.
        starts = (re.sub(r"\*\*/|\{.*?\}", "*", place) for place in self.places if self.runner != "karma")
        return any(fnmatchcase(posixpath.relpath(path, self.folder), f"{start}*") for start in starts)
