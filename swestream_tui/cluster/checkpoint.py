"""Copying a node's workspace to the shared folder while its engine runs, and back to any node. Everything here blocks.

A checkpoint is the database and one archive for each mirror, since cluster file systems are slow with small files.
"""

import shutil
import sqlite3
import threading
import zipfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from swestream_tui.export.files import staged
from swestream_tui.workspace import Workspace

Listing = dict[Path, tuple[int, int]]
"""The size and time of change of each file."""


class Checkpoint:
    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self._workspace = workspace
        self._database, self._archives = folder / workspace.database.name, folder / "repos"
        self._saved: dict[Path, Listing] = {}
        self._saving = threading.Lock()

    def restore(self) -> None:
        """Makes the workspace what was last saved. Whatever an earlier job left in it may be older, and goes."""
        if self._workspace.path.exists():
            shutil.rmtree(self._workspace.path)
        self._workspace.create()
        for archive in self._archives.glob("*.zip"):
            with zipfile.ZipFile(archive) as opened:
                opened.extractall(mirror := self._workspace.path / "repos" / archive.stem)
            self._saved[mirror] = _listing(mirror)
        if self._database.exists():
            shutil.copyfile(self._database, self._workspace.database)

    def save(self) -> None:
        """The database is read first and put in place last, so it never names a commit that was not saved."""
        with self._saving:
            (copy := self._workspace.path / "checkpoint.db").unlink(missing_ok=True)
            with closing(sqlite3.connect(self._workspace.database, timeout=60)) as connection:
                connection.execute("VACUUM INTO ?", (str(copy),))
            for mirror in self._workspace.path.glob("repos/*.git"):
                if (listing := _listing(mirror)) != self._saved.get(mirror):
                    self._archive(mirror)
                    self._saved[mirror] = listing
            with staged(self._database) as draft:
                shutil.copyfile(copy, draft)

    def _archive(self, mirror: Path) -> None:
        with (
            staged(self._archives / f"{mirror.name}.zip") as draft,
            zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive,
        ):
            for path in _refs_then_objects(mirror):
                with suppress(FileNotFoundError):
                    archive.write(path, path.relative_to(mirror))


def _refs_then_objects(mirror: Path) -> Iterator[Path]:
    """Git writes a ref after its objects. So a list of objects made after reading the refs has all they need."""
    objects = mirror / "objects"
    yield from (path for path in mirror.rglob("*") if not (path.is_relative_to(objects) or path.suffix == ".lock"))
    yield objects
    yield from (path for path in objects.rglob("*") if not path.name.startswith(("tmp_", ".tmp")))


def _listing(mirror: Path) -> Listing:
    listing = {}
    for path in mirror.rglob("*"):
        with suppress(FileNotFoundError):
            status = path.stat()
            listing[path] = (status.st_size, status.st_mtime_ns)
    return listing
