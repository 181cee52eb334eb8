"""Lost candidates, grouped by repository and cause, with the groups that would win the most tasks first."""

import asyncio
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from swestream_tui.domain.advice import MENDABLE, RECIPE, Remedy, remedy_for
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.reason import Reason
from swestream_tui.store.database import Reader

MOST_GROUPS = 20
_LOST = f"FROM candidates WHERE state = 'rejected' AND code IN ({', '.join('?' * len(MENDABLE))})"
_DOUBTFUL = (Reason.NO_TESTS, Reason.NO_F2P, Reason.OVERSIZED)
"""Many such changes could never be tasks, so they rank after those that only lack an environment."""


@dataclass(frozen=True)
class Advice:
    repo: str
    code: Reason
    cause: str
    action: str
    stage: StageName | None
    total: int
    setting: str
    example: str
    """The reason of one of them."""


async def ranked(db: Reader) -> list[Advice]:
    rows = await db.rows(f"SELECT repo, code, reason, count(*) AS total {_LOST} GROUP BY 1, 2, 3", MENDABLE)
    return await asyncio.to_thread(_rank, rows)


async def candidates_of(db: Reader, advice: Advice) -> list[str]:
    """The ids in a group, the newest change first."""
    sql = f"SELECT id, reason {_LOST} AND repo = ? AND code = ? ORDER BY merged_at DESC"
    rows = await db.rows(sql, (*MENDABLE, advice.repo, advice.code))
    remedy = Remedy(advice.cause, advice.action, advice.stage, advice.setting)
    return [row["id"] for row in rows if remedy_for(advice.code, row["reason"]) == remedy]


async def helped_with(db: Reader, advice: Advice) -> list[str]:
    """The ids that following the advice may win back. A recipe serves all of its repository's groups that want one."""
    groups = [advice]
    if advice.setting == RECIPE:
        groups += [each for each in await ranked(db) if (each.repo, each.setting) == (advice.repo, RECIPE)]
    return list(dict.fromkeys([name for group in groups for name in await candidates_of(db, group)]))


def _rank(rows: Sequence[sqlite3.Row]) -> list[Advice]:
    totals: dict[tuple[str, Reason], Counter[Remedy]] = defaultdict(Counter)
    examples: dict[tuple[str, Remedy], str] = {}
    for row in rows:
        code = Reason(row["code"])
        remedy = remedy_for(code, row["reason"])
        totals[row["repo"], code][remedy] += row["total"]
        examples[row["repo"], remedy] = row["reason"]
    groups = (
        Advice(repo, code, remedy.cause, remedy.action, remedy.stage, total, remedy.setting, examples[repo, remedy])
        for (repo, code), remedies in totals.items()
        for remedy, total in remedies.items()
    )
    return sorted(groups, key=lambda each: (each.code in _DOUBTFUL, -each.total, each.repo, each.cause))[:MOST_GROUPS]
