"""What a person has typed about a candidate and not yet submitted, kept so that leaving or a crash loses none of it."""

from enum import StrEnum

from swestream_tui.store.database import Database, Reader


class Draft(StrEnum):
    STATEMENT = "statement"
    NOTE = "note"
    SETTINGS = "settings"


async def get(db: Reader, kind: Draft, candidate_id: str) -> str:
    return await db.value("SELECT value FROM meta WHERE key = ?", (_key(kind, candidate_id),)) or ""


async def keep(db: Database, kind: Draft, candidate_id: str, text: str) -> None:
    """An empty text removes the draft."""
    async with db.transaction() as tx:
        await tx.run("DELETE FROM meta WHERE key = ?", (_key(kind, candidate_id),))
        if text:
            await tx.run("INSERT INTO meta VALUES (?, ?)", (_key(kind, candidate_id), text))


def _key(kind: Draft, candidate_id: str) -> str:
    return f"draft {kind} {candidate_id}"
