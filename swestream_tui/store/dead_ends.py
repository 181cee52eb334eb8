"""Giving up on a repository whose changes keep failing for one cause, so that the rest of them cost no time."""

import sqlite3
from dataclasses import dataclass

from swestream_tui.domain.advice import shared_cause
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.reason import Reason
from swestream_tui.store import runs
from swestream_tui.store.database import Database
from swestream_tui.store.lessons import NEIGHBOURHOOD

_NEIGHBOURS = """
SELECT code, reason, state = 'rejected' AND stage IN ('environment', 'tests') AS failed FROM candidates
WHERE repo = :repo AND language = :language AND id != :id AND abs(merged_at - :merged_at) <= :reach
  AND (stage IN ('validate', 'describe', 'review')
       OR (state = 'rejected' AND stage != 'select' AND code NOT IN ('cap_reached', 'by_person', 'excluded')
           AND id NOT IN (SELECT candidate_id FROM untried)
           AND updated_at > (SELECT coalesce(max(ended_at), 0) FROM attempts
                             WHERE candidate_id = :id AND result = 'rejected')))
ORDER BY failed, abs(merged_at - :merged_at) LIMIT :enough
"""
"""Any neighbour that got its tests to run comes first. A candidate that is retried heeds only the failures since."""


@dataclass(frozen=True)
class DeadEnd:
    code: Reason
    reason: str


async def meet(db: Database, candidate: Candidate, enough: int) -> DeadEnd | None:
    """Why the candidate is not worth trying, if `enough` of its nearest neighbours failed alike and none got through.

    That is recorded, and the first time for each cause it is an event of the run. Zero is never enough.
    """
    values = {name: getattr(candidate, name) for name in ("id", "repo", "language", "merged_at")}
    async with db.transaction() as tx:
        rows = await tx.rows(_NEIGHBOURS, values | {"reach": NEIGHBOURHOOD, "enough": enough})
        causes = set(map(_cause, rows))
        if len(rows) < enough or len(causes) != 1 or not (cause := causes.pop()):
            await tx.run("DELETE FROM untried WHERE candidate_id = ?", (candidate.id,))
            return None
        if not await tx.value("SELECT 1 FROM untried WHERE repo = ? AND cause = ?", (candidate.repo, cause)):
            message = f"{candidate.repo}: {enough} changes failed alike, so those near them are not tried: {cause}"
            await runs.record(tx, "gave up", message)
        await tx.run("REPLACE INTO untried VALUES (?, ?, ?)", (candidate.id, candidate.repo, cause))
    return DeadEnd(Reason(rows[0]["code"]), f"not tried, since its {enough} nearest changes failed alike: {cause}")


def _cause(row: sqlite3.Row) -> str:
    return shared_cause(Reason(row["code"]), row["reason"]) if row["failed"] else ""
