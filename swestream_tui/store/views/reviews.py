"""The queues that a person reviews, and how their decisions compare with the pipeline's."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from swestream_tui.store.database import Reader
from swestream_tui.store.decisions import Decision
from swestream_tui.store.views.listing import View

LONGEST_QUEUE = 5000
SAMPLE = 20
_UNDECIDED = "id NOT IN (SELECT candidate_id FROM decisions WHERE standing AND action != 'edit')"


class Queue(Enum):
    HELD = f"{View.HELD.condition} ORDER BY NOT validated, place DESC LIMIT {LONGEST_QUEUE}"
    ACCEPTED = f"{View.ACCEPTED.condition} ORDER BY place LIMIT {LONGEST_QUEUE}"
    REJECTED = f"{View.REJECTED.condition} ORDER BY stage = 'select', place LIMIT {LONGEST_QUEUE}"
    AUDIT = f"validated AND state IN ('accepted', 'rejected') AND {_UNDECIDED} ORDER BY random() LIMIT {SAMPLE}"


@dataclass(frozen=True)
class Agreement:
    """Counts each candidate once, by the person's latest decision."""

    agreed: int = 0
    compared: int = 0
    """Those that the pipeline had accepted or rejected."""
    held_accepted: int = 0
    held: int = 0


async def queue(db: Reader, which: Queue) -> list[str]:
    return [row[0] for row in await db.rows(f"SELECT id FROM candidates WHERE {which.value}")]


async def latest_decisions(db: Reader, most: int) -> list[Decision]:
    sql = (
        "SELECT id, candidate_id, action, note, automatic, automatic_reason, at FROM decisions ORDER BY id DESC LIMIT ?"
    )
    return [Decision(*row) for row in await db.rows(sql, (most,))]


async def agreement(db: Reader, among: Sequence[str] | None = None) -> Agreement:
    counts = await db.rows(
        """SELECT total((action, automatic) IN (VALUES ('accept', 'accepted'), ('reject', 'rejected'))),
                  total(automatic != 'held'), total(automatic = 'held' AND action = 'accept'), total(automatic = 'held')
           FROM (SELECT max(id), action, automatic FROM decisions
                 WHERE action != 'discard' AND automatic IN ('accepted', 'rejected', 'held')
                   AND (:among IS NULL OR candidate_id IN (SELECT value FROM json_each(:among)))
                 GROUP BY candidate_id)""",
        {"among": None if among is None else json.dumps(among)},
    )
    return Agreement(*map(int, counts[0]))
