"""Random samples of the pipeline's verdicts, and what a person's decisions on them have shown."""

import json
from dataclasses import dataclass

from swestream_tui.domain import sampling
from swestream_tui.store import meta
from swestream_tui.store.database import Database, Reader

SAMPLE = 20
_VERDICT = "validated AND state IN ('accepted', 'rejected') AND code NOT IN ('cap_reached', 'excluded', 'by_person')"
_UNDECIDED = "id NOT IN (SELECT candidate_id FROM decisions WHERE standing AND action != 'edit')"
# Each drawn candidate is kept with the id of the latest decision at the time. Only later ones answer the draw.
_DRAWN = """WITH drawn AS (
    SELECT each.key AS name, each.id AS position, (
        SELECT (action, automatic) IN (VALUES ('accept', 'accepted'), ('reject', 'rejected')) FROM decisions
        WHERE candidate_id = each.key AND decisions.id > each.value AND automatic IN ('accepted', 'rejected')
            AND action != 'discard'
        ORDER BY action IN ('edit', 'send_back') DESC, decisions.id DESC LIMIT 1
    ) AS agreed FROM meta, json_each(meta.value) AS each WHERE meta.key = 'audit')"""


@dataclass(frozen=True)
class Audit:
    """A task that a person edited or sent back counts as wrong, whatever became of it."""

    read: int = 0
    wrong: int = 0
    unread: int = 0

    @property
    def summary(self) -> str:
        if not self.read:
            return ""
        return sampling.summary(self.wrong, self.read) + (f"; {self.unread:,} unread" if self.unread else "")


async def shown(db: Reader) -> Audit:
    sql = f"""{_DRAWN} SELECT count(agreed), total(NOT agreed), total(agreed IS NULL AND {_VERDICT})
              FROM drawn JOIN candidates ON id = name"""
    return Audit(*map(int, (await db.rows(sql))[0]))


async def draw(db: Database) -> list[str]:
    """The drawn tasks that are still unread or, if there is none, a new sample. So skipping cannot bias it."""
    sql = f"{_DRAWN} SELECT id FROM drawn JOIN candidates ON id = name WHERE agreed IS NULL AND {_VERDICT}"
    if unread := await db.rows(f"{sql} ORDER BY position"):
        return [row[0] for row in unread]
    fresh = f"{_VERDICT} AND {_UNDECIDED} AND id NOT IN (SELECT name FROM drawn)"
    rows = await db.rows(f"{_DRAWN} SELECT id FROM candidates WHERE {fresh} ORDER BY random() LIMIT {SAMPLE}")
    ids = [row[0] for row in rows]
    async with db.transaction() as tx:
        drawn = json.loads(await meta.get(tx, "audit") or "{}")
        drawn |= dict.fromkeys(ids, await tx.value("SELECT coalesce(max(id), 0) FROM decisions"))
        await meta.put(tx, "audit", json.dumps(drawn))
    return ids
