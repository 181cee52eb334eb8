"""What the app remembers: its look, and the searches that were saved."""

import json

from swestream_tui.store.database import Database, Reader
from swestream_tui.store.views.listing import Query, Sort, View


async def theme(db: Reader) -> str | None:
    name: str | None = await db.value("SELECT value FROM meta WHERE key = 'theme'")
    return name


async def set_theme(db: Database, name: str) -> None:
    async with db.transaction() as tx:
        await tx.run("INSERT OR REPLACE INTO meta VALUES ('theme', ?)", (name,))


async def searches(db: Reader) -> dict[str, Query]:
    """By name."""
    rows = await db.rows("SELECT substr(key, 8), value FROM meta WHERE key GLOB 'search *' ORDER BY key")
    saved = {name: json.loads(value) for name, value in rows}
    return {name: Query(View[view], Sort[sort], search) for name, (view, sort, search) in saved.items()}


async def save_search(db: Database, name: str, query: Query | None) -> None:
    """None forgets the search of that name."""
    async with db.transaction() as tx:
        await tx.run("DELETE FROM meta WHERE key = ?", (f"search {name}",))
        if query:
            value = json.dumps([query.view.name, query.sort.name, query.search])
            await tx.run("INSERT INTO meta VALUES (?, ?)", (f"search {name}", value))
