"""A bundle's list of files, kept out of memory, since it may have hundreds of thousands."""

import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from swestream_tui.bundle.format import IndexEntry

_PAGE = 1000


class Index(Mapping[str, IndexEntry]):
    """Each file's entry by its path, in the order of the paths. Any thread may read it."""

    def __init__(self, entries: Iterable[IndexEntry]) -> None:
        # With no name, SQLite keeps a small database in memory and a large one in a file that nobody else can open.
        self._db, self._turn = sqlite3.connect("", check_same_thread=False), threading.Lock()
        weakref.finalize(self, self._db.close)
        with self._db:
            self._db.execute("CREATE TABLE files (path TEXT PRIMARY KEY, size INTEGER, sha256 TEXT) WITHOUT ROWID")
            rows = ((each.path, each.size, each.sha256) for each in entries)
            self._db.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", rows)

    def __getitem__(self, path: str) -> IndexEntry:
        if not (path.isascii() and (rows := self._rows("SELECT * FROM files WHERE path = ?", path))):
            raise KeyError(path)
        return IndexEntry(*rows[0])

    def __iter__(self) -> Iterator[str]:
        return self.under("")

    def __len__(self) -> int:
        return int(self._rows("SELECT count(*) FROM files")[0][0])

    def under(self, prefix: str) -> Iterator[str]:
        """The paths that are longer than this and start with it."""
        last = prefix
        while page := self._rows("SELECT path FROM files WHERE path > ? ORDER BY path LIMIT ?", last, _PAGE):
            for (last,) in page:
                if not last.startswith(prefix):
                    return
                yield last

    def _rows(self, sql: str, *values: object) -> list[Any]:
        with self._turn:
            return self._db.execute(sql, values).fetchall()
