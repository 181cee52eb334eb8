"""The runner's own edits to /testbed, which last for one run."""

import os
from pathlib import Path

from cargo import IMAGE_TIME
from reporting import Tampered


class Edits:
    def __init__(self):
        self._originals, self._stamps = {}, {}

    def apply(self, name, edit):
        """Passes a file's text through `edit`. An untouched file keeps its date, so this alone rebuilds nothing."""
        path = Path(name).resolve()
        if not path.is_file():
            return
        old, about = path.read_bytes(), path.stat()
        new = edit(old.decode(errors="surrogateescape")).encode(errors="surrogateescape")
        if new != old:
            self._originals.setdefault(path, old)
            _replace(path, new)
            if about.st_mtime < IMAGE_TIME:
                os.utime(path, ns=(about.st_atime_ns, about.st_mtime_ns))

    def watch(self, names):
        self._stamps = {name: _stamp(name) for name in names}

    def check(self):
        """A build script or a test could otherwise rewrite the tests that have yet to be compiled."""
        if rewritten := [name for name, stamp in self._stamps.items() if _stamp(name) != stamp]:
            raise Tampered(f"{rewritten[0]} was written to while the tests ran")

    def undo(self):
        for path, content in self._originals.items():
            _replace(path, content)


def _replace(path, content):
    """Only its owner can set a file's date, so the file is made anew."""
    path.unlink(missing_ok=True)
    path.write_bytes(content)


def _stamp(name):
    return (os.stat(name).st_ino, os.stat(name).st_ctime_ns) if os.path.exists(name) else None
