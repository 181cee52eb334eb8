"""Facts about the run as a whole: its status, its pause and its events."""

import json
from dataclasses import asdict, dataclass

from swestream_tui.domain.status import EngineStatus, HostLoad
from swestream_tui.store import meta
from swestream_tui.store.database import Reader, Transaction


@dataclass(frozen=True)
class Event:
    id: int
    at: float
    kind: str
    message: str


async def status(db: Reader) -> EngineStatus:
    values = json.loads(await meta.get(db, "status") or "{}")
    return EngineStatus(**{**values, "host": HostLoad(**values.get("host", {}))})


async def set_status(tx: Transaction, value: EngineStatus) -> None:
    await meta.put(tx, "status", json.dumps(asdict(value)))


async def is_paused(db: Reader) -> bool:
    return await meta.get(db, "paused") == "yes"


async def set_paused(tx: Transaction, paused: bool) -> None:
    await meta.put(tx, "paused", "yes" if paused else "no")


async def has_changed(tx: Transaction, key: str, value: str) -> bool:
    """Whether this differs from what the last run noted under the key. It is noted for the next."""
    old = await meta.get(tx, key)
    await meta.put(tx, key, value)
    return old != value


async def record(tx: Transaction, kind: str, message: str) -> None:
    await tx.run("INSERT INTO events (at, kind, message) VALUES (?, ?, ?)", (tx.clock(), kind, message))


async def last_event(db: Reader) -> int:
    return int(await db.value("SELECT max(id) FROM events") or 0)


async def events(db: Reader, after: int = 0, limit: int = 500) -> list[Event]:
    rows = await db.rows("SELECT * FROM events WHERE id > ? ORDER BY id LIMIT ?", (after, limit))
    return [Event(**row) for row in rows]
