"""Single texts that a workspace keeps under a key, such as the theme or a draft."""

from swestream_tui.store.database import Reader, Transaction


async def get(db: Reader, key: str) -> str:
    """Empty if there is none."""
    return await db.value("SELECT value FROM meta WHERE key = ?", (key,)) or ""


async def put(tx: Transaction, key: str, text: str) -> None:
    """An empty text removes the key."""
    if text:
        await tx.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, text))
    else:
        await tx.run("DELETE FROM meta WHERE key = ?", (key,))
