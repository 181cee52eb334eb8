"""The text that searches read, held in memory, where finding a word is many times quicker than SQLite's LIKE."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from swestream_tui.domain.candidate import State
from swestream_tui.store.database import Reader

BLOCK = 64
"""How many candidates are read together, when one of them has changed."""
MOST_HITS = 4000
_LINE = "seq || ' ' || lower(replace(candidates.id || ' ' || repo || ' ' || title || ' ' || reason, char(10), ' '))"
_BLOCKS = f"""SELECT value, state, CAST(group_concat({_LINE}, char(10)) || char(10) AS BLOB)
              FROM json_each(?) CROSS JOIN candidates ON seq BETWEEN value * {BLOCK} AND value * {BLOCK} + {BLOCK - 1}
              GROUP BY 1, 2"""
_BLOCKS_A_READ = 100


class Hits(NamedTuple):
    seqs: list[int]
    """Of every candidate that may match, in the states before `crowded`."""
    crowded: State | None = None
    """The state at which there came to be too many to be of help."""


class TextIndex:
    """It only narrows a search down. SQLite still decides what matches."""

    def __init__(self, db: Reader) -> None:
        self._db = db
        self._texts: dict[str, dict[int, bytes]] = defaultdict(dict)
        """By state and block, with one line for each candidate."""
        self._last_seq, self._last_update = -1, float("inf")
        self._turn = asyncio.Lock()

    async def refresh(self) -> None:
        """Reads the candidates that are new, or have changed state, since the last time."""
        async with self._turn:
            newest = "SELECT (SELECT max(seq) FROM candidates), -(SELECT min(-updated_at) FROM candidates)"
            last_seq, last_update = (await self._db.rows(newest))[0]
            if last_seq is None:
                return
            sql = f"SELECT DISTINCT seq / {BLOCK} FROM candidates WHERE -updated_at <= ?"
            changed = {row[0] for row in await self._db.rows(sql, (-self._last_update,))}
            stale = sorted(changed.union(range((self._last_seq + 1) // BLOCK, last_seq // BLOCK + 1)))
            for start in range(0, len(stale), _BLOCKS_A_READ):
                await self._read(stale[start : start + _BLOCKS_A_READ])
            self._last_seq, self._last_update = last_seq, min(last_update, self._db.clock())

    async def holding(self, words: Sequence[str], states: Sequence[State]) -> Hits:
        """The candidates that may hold all the words, looked for in each of the states in turn."""
        if not words:
            return Hits([], states[0])
        await self.refresh()
        wanted, seqs = [word.encode(errors="replace").lower() for word in words], list[int]()
        for state in states:
            before, texts = len(seqs), list(self._texts[state].values())
            rarest = min(wanted, key=b"".join(texts[::50]).count)
            for text in texts:
                if rarest in text:
                    rows = (row for row in _lines_with(rarest, text) if all(map(row.__contains__, wanted)))
                    seqs += (int(row.partition(b" ")[0]) for row in rows)
                    if len(seqs) > MOST_HITS:
                        return Hits(seqs[:before], state)
        return Hits(seqs)

    async def _read(self, blocks: list[int]) -> None:
        rows = await self._db.rows(_BLOCKS, (json.dumps(blocks),))
        for texts in self._texts.values():
            for block in blocks:
                texts.pop(block, None)
        for block, state, text in rows:
            self._texts[state][block] = text


def _lines_with(word: bytes, text: bytes) -> Iterator[bytes]:
    end = 0
    while (at := text.find(word, end)) >= 0:
        end = text.index(b"\n", at)
        yield text[text.rfind(b"\n", 0, at) + 1 : end]
