"""What the app remembers: its look, and the searches that were saved."""

import json

from swestream_tui.store import meta
from swestream_tui.store.database import Database, Reader
from swestream_tui.store.views.listing import Query, Sort, View


async def theme(db: Reader) -> str:
    return await meta.get(db, "theme")


async def set_theme(db: Database, name: str) -> None:
    async with db.transaction() as tx:
        await meta.put(tx, "theme", name)


async def searches(db: Reader) -> dict[str, Query]:
    """By name."""
    rows = await db.rows("SELECT substr(key, 8), value FROM meta WHERE key GLOB 'search *' ORDER BY key")
    saved = {name: json.loads(value) for name, value in rows}
    return {name: Query(View[view], Sort[sort], search) for name, (view, sort, search) in saved.items()}


async def save_search(db: Database, name: str, query: Query | None) -> None:
    """None forgets the search of that name."""
    async with db.transaction() as tx:
        value = json.dumps([query.view.name, query.sort.name, query.search]) if query else ""
        await meta.put(tx, f"search {name}", value)
