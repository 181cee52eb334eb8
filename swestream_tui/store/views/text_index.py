"""The text that searches read, held in memory, where finding a word is many times quicker than SQLite's LIKE."""

import asyncio
import json
from collections.abc import Sequence

from swestream_tui.store.database import Reader

BLOCK = 64
"""How many candidates are read together, when one of them has changed."""
MOST_HITS = 5000
_LINE = "seq || ' ' || lower(replace(id || ' ' || repo || ' ' || title || ' ' || reason, char(10), ' '))"
_BLOCKS = f"""SELECT value, (SELECT CAST(group_concat({_LINE}, char(10)) AS BLOB) FROM candidates
                             WHERE seq BETWEEN value * {BLOCK} AND value * {BLOCK} + {BLOCK - 1}) FROM json_each(?)"""


class TextIndex:
    """It only narrows a search down. SQLite still decides what matches."""

    def __init__(self, db: Reader) -> None:
        self._db = db
        self._blocks: dict[int, bytes] = {}
        self._last_seq, self._last_update = -1, float("inf")
        self._turn = asyncio.Lock()
        self._found: dict[tuple[str, ...], list[int] | None] = {}
        """The latest answer, until a block changes."""

    async def refresh(self) -> None:
        """Reads the candidates that are new, or have changed state, since the last time."""
        async with self._turn:
            newest = "SELECT (SELECT max(seq) FROM candidates), -(SELECT min(-updated_at) FROM candidates)"
            last_seq, last_update = (await self._db.rows(newest))[0]
            if last_seq is None:
                return
            sql = f"SELECT DISTINCT seq / {BLOCK} FROM candidates WHERE -updated_at <= ?"
            stale = {row[0] for row in await self._db.rows(sql, (-self._last_update,))}
            stale.update(range((self._last_seq + 1) // BLOCK, last_seq // BLOCK + 1))
            for block, text in await self._db.rows(_BLOCKS, (json.dumps(sorted(stale)),)):
                if self._blocks.get(block, b"") != (text or b""):
                    self._blocks[block], self._found = text or b"", {}
            self._last_seq, self._last_update = last_seq, min(last_update, self._db.clock())

    async def holding(self, words: Sequence[str]) -> list[int] | None:
        """The `seq` of every candidate that may hold all the words. None if that leaves too many to be of help."""
        if not words:
            return None
        await self.refresh()
        if tuple(words) not in self._found:
            self._found = {tuple(words): self._scan(words)}
        return self._found[tuple(words)]

    def _scan(self, words: Sequence[str]) -> list[int] | None:
        longest, *others = sorted((word.encode(errors="replace").lower() for word in words), key=len, reverse=True)
        hits: list[int] = []
        for text in self._blocks.values():
            if longest in text and all(word in text for word in others):
                rows = (row for row in text.split(b"\n") if longest in row and all(word in row for word in others))
                hits += (int(row.partition(b" ")[0]) for row in rows)
                if len(hits) > MOST_HITS:
                    return None
        return hits
