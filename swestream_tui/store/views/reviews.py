"""The queues that a person reviews, and how their decisions compare with the pipeline's."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from swestream_tui.store.database import Database, Reader
from swestream_tui.store.views import audits
from swestream_tui.store.views.listing import View

LONGEST_QUEUE = 5000
_AMONG = "FROM json_each(?) AS asked JOIN candidates ON candidates.id = asked.value"


class Queue(Enum):
    HELD = f"{View.HELD.condition} ORDER BY NOT validated, place DESC"
    ACCEPTED = f"{View.ACCEPTED.condition} ORDER BY place"
    REJECTED = f"{View.REJECTED.condition} ORDER BY stage = 'select', place"
    AUDIT = ""


class Queued(NamedTuple):
    """A candidate as it was when it joined a queue."""

    id: str
    repo: str
    title: str
    doubt: str
    """Its reason code, or its state if it has none."""


@dataclass(frozen=True)
class Agreement:
    """Counts each candidate once, by the person's latest decision."""

    agreed: int = 0
    compared: int = 0
    """Those that the pipeline had accepted or rejected."""
    held_accepted: int = 0
    held: int = 0


async def queue(db: Database, which: Queue) -> list[str]:
    if which is Queue.AUDIT:
        return await audits.draw(db)
    return [row[0] for row in await db.rows(f"SELECT id FROM candidates WHERE {which.value} LIMIT {LONGEST_QUEUE}")]


async def queued(db: Reader, ids: Sequence[str]) -> list[Queued]:
    sql = f"SELECT candidates.id, repo, title, iif(code = '', state, code) {_AMONG} ORDER BY asked.key"
    return [Queued(*row) for row in await db.rows(sql, (json.dumps(ids),))]


async def states(db: Reader, ids: Sequence[str]) -> dict[str, str]:
    return {row[0]: row[1] for row in await db.rows(f"SELECT candidates.id, state {_AMONG}", (json.dumps(ids),))}


async def agreement(db: Reader) -> Agreement:
    counts = await db.rows(
        """SELECT total((action, automatic) IN (VALUES ('accept', 'accepted'), ('reject', 'rejected'))),
                  total(automatic != 'held'), total(automatic = 'held' AND action = 'accept'), total(automatic = 'held')
           FROM (SELECT max(id), action, automatic FROM decisions
                 WHERE action != 'discard' AND automatic IN ('accepted', 'rejected', 'held') GROUP BY candidate_id)"""
    )
    return Agreement(*map(int, counts[0]))
