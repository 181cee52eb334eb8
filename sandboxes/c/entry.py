"""One test as a build system would start it."""

import os
from dataclasses import dataclass, field

SKIP_STATUS = 77
"""By the convention of Automake and Meson."""


@dataclass
class Entry:
    name: str
    command: list[str]
    folder: str
    env: dict[str, str] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    """What it starts, where `command` does not show that."""
    excused: bool = False
    """Whether it is disabled, or is expected to fail."""
    skip_status: int = SKIP_STATUS
    must_print: list[str] = field(default_factory=list)
    """Regular expressions, of which its output must match one."""
    must_not_print: list[str] = field(default_factory=list)

    def starts(self, path):
        named = (os.path.normpath(os.path.join(self.folder, word)) for word in self.files or self.command)
        return path.replace("/.libs/", "/") in named
