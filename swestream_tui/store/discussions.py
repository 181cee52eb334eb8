"""Text from GitHub for changes that were first read without it."""

import json
from collections.abc import Sequence

from swestream_tui.domain.events import DiscussionFound
from swestream_tui.domain.found import Found
from swestream_tui.store import records
from swestream_tui.store.database import Reader, Transaction

_DISCUSSED = "EXISTS (SELECT 1 FROM parts WHERE candidate_id = candidates.id AND name = 'discussion')"


async def discussed(db: Reader, repo: str, commits: Sequence[str]) -> set[str]:
    among = "merge_commit IN (SELECT value FROM json_each(?))"
    sql = f"SELECT merge_commit FROM candidates WHERE repo = ? AND {among} AND {_DISCUSSED}"
    return {row[0] for row in await db.rows(sql, (repo, json.dumps(commits)))}


async def supplement(tx: Transaction, found: Found) -> None:
    """Gives a known change the text that GitHub has on it.

    With another base, the known change is only the last commit of the series that the text is about.
    """
    row = await tx.row(
        "SELECT id, EXISTS (SELECT 1 FROM decisions WHERE candidate_id = candidates.id) AS decided FROM candidates"
        f" WHERE repo = ? AND merge_commit = ? AND base_commit = ? AND attempt_id IS NULL AND NOT {_DISCUSSED}",
        (found.candidate.repo, found.candidate.merge_commit, found.candidate.base_commit),
    )
    if row:
        await records.apply(tx, await records.get(tx, row["id"]), DiscussionFound(found.discussion, row["decided"]))
