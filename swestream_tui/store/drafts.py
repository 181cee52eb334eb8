"""What a person has typed about a candidate and not yet submitted, kept so that leaving or a crash loses none of it."""

from enum import StrEnum

from swestream_tui.store import meta
from swestream_tui.store.database import Database, Reader


class Draft(StrEnum):
    STATEMENT = "statement"
    NOTE = "note"
    SETTINGS = "settings"


async def get(db: Reader, kind: Draft, candidate_id: str) -> str:
    return await meta.get(db, _key(kind, candidate_id))


async def keep(db: Database, kind: Draft, candidate_id: str, text: str) -> None:
    """An empty text removes the draft."""
    async with db.transaction() as tx:
        await meta.put(tx, _key(kind, candidate_id), text)


def _key(kind: Draft, candidate_id: str) -> str:
    return f"draft {kind} {candidate_id}"
