"""The sources that the user has asked for, and which of them is to be read next."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict

from swestream_tui.domain.reading import Cursor, SourceFilters, SourceRequest
from swestream_tui.store import runs
from swestream_tui.store.database import Database, Reader, Transaction

_JOINED = "sources s JOIN readings r ON r.source_id = s.id"
_COUNT = "(SELECT count(*) FROM candidates WHERE repo = r.repo AND state = '{}')"
# A repository that has its tasks is read no further, until the cap is raised.
_OPEN = f"s.state = 'pending' AND (r.repo IS NULL OR {_COUNT.format('accepted')} < :cap)"
# False once the user has asked for the source again, in another way, while it was being read.
_CURRENT = f"SELECT s.id FROM {_JOINED} WHERE s.id = :id AND s.newest IS :newest AND r.filters = :filters"
_LOCAL = "(s.spec LIKE '/%' AND NOT json_extract(r.filters, '$.github'))"
# Intake asks twice a second, so these go by index and not through a whole list.
_PATHS = "s.id IN (SELECT id FROM sources WHERE spec GLOB '/*')"
_OPENED = "s.id IN (SELECT source_id FROM readings WHERE repo IS NOT NULL)"
_ALL = SourceFilters()


async def add(db: Database, specs: Iterable[str], newest: int | None, filters: SourceFilters = _ALL) -> None:
    """Asks for sources. One that is being read with the same options keeps its place; any other starts afresh."""
    rows = [{"spec": spec, "newest": newest, "filters": json.dumps(asdict(filters))} for spec in specs]
    async with db.transaction() as tx:
        await tx.run_many(
            f"DELETE FROM readings WHERE source_id = (SELECT s.id FROM {_JOINED} WHERE s.spec = :spec"
            " AND (s.state != 'pending' OR s.newest IS NOT :newest OR r.filters != :filters))",
            rows,
        )
        await tx.run_many(
            "INSERT INTO sources (spec, newest) VALUES (:spec, :newest)"
            " ON CONFLICT DO UPDATE SET newest = excluded.newest, state = 'pending', message = ''",
            rows,
        )
        await tx.run_many(
            "INSERT OR IGNORE INTO readings (source_id, filters) SELECT id, :filters FROM sources WHERE spec = :spec",
            rows,
        )


async def next_up(db: Reader, local: bool, cap: int, backlog: int, fresh: bool) -> SourceRequest | None:
    """The first source whose repository is running short of candidates or, if `fresh`, has not been opened yet."""
    among = _OPENED
    if local:
        among = _PATHS
    elif fresh:
        among = "TRUE"
    row = await db.row(
        f"SELECT * FROM {_JOINED} WHERE {among} AND {_OPEN} AND {_LOCAL} = :local"
        f" AND (r.repo IS NULL OR {_COUNT.format('waiting')} * 2 < :backlog) ORDER BY s.id LIMIT 1",
        {"local": local, "cap": cap, "backlog": backlog},
    )
    if not row:
        return None
    cursor = Cursor(**json.loads(row["cursor"])) if row["cursor"] else None
    filters = SourceFilters(**json.loads(row["filters"]))
    return SourceRequest(row["id"], row["spec"], row["newest"], filters, cursor, row["failures"])


async def any_open(db: Reader, cap: int) -> bool:
    """Whether a source is still to be read whose repository has fewer than `cap` tasks."""
    return bool(await db.value(f"SELECT 1 FROM {_JOINED} WHERE {_OPEN} LIMIT 1", {"cap": cap}))


async def busy_repos(db: Reader, most: int) -> int:
    """How many repositories have a candidate waiting, counted up to `most`."""
    waiting = "SELECT 1 FROM candidates WHERE repo = name AND state IN ('waiting', 'paused') AND NOT repos.paused"
    return int(await db.value(f"SELECT count(*) FROM (SELECT 1 FROM repos WHERE EXISTS ({waiting}) LIMIT ?)", (most,)))


async def waiting(db: Reader, repo: str) -> int:
    return int(await db.value("SELECT count(*) FROM candidates WHERE repo = ? AND state = 'waiting'", (repo,)))


async def save_cursor(tx: Transaction, request: SourceRequest, repo: str, cursor: Cursor) -> None:
    await tx.run(
        f"UPDATE readings SET repo = :repo, cursor = :cursor WHERE source_id = ({_CURRENT})",
        _terms(request) | {"repo": repo, "cursor": json.dumps(asdict(cursor))},
    )


async def finish(db: Database, request: SourceRequest, message: str, failed: bool = False) -> None:
    async with db.transaction() as tx:
        await _end(tx, request, "failed" if failed else "done", message, failures=0, retry_at=None)
        if message:
            await runs.record(tx, "error" if failed else "source", message)


async def postpone(db: Database, request: SourceRequest, message: str, seconds: float) -> None:
    """Marks the source as failed for now. `renew_postponed` asks for it again after `seconds`."""
    async with db.transaction() as tx:
        await _end(tx, request, "failed", message, request.failures + 1, retry_at=db.clock() + seconds)


async def renew_postponed(db: Database, early: bool = False) -> None:
    """Asks again for the postponed sources whose time has come or, with `early`, for all of them."""
    due = await db.rows("SELECT source_id FROM readings WHERE retry_at <= ?", (math.inf if early else db.clock(),))
    if due:
        async with db.transaction() as tx:
            await tx.run_many("UPDATE sources SET state = 'pending' WHERE id = ?", [tuple(row) for row in due])
            await tx.run_many("UPDATE readings SET retry_at = NULL WHERE source_id = ?", [tuple(row) for row in due])


async def retry_failed(tx: Transaction) -> int:
    """Asks again for every source that failed, whatever the cause. Returns how many."""
    failed = "SELECT id FROM sources WHERE state = 'failed'"
    await tx.run(f"UPDATE readings SET failures = 0, retry_at = NULL WHERE source_id IN ({failed})")
    return await tx.run("UPDATE sources SET state = 'pending', message = '' WHERE state = 'failed'")


async def any_postponed(db: Reader, most_failures: int) -> bool:
    return bool(await db.value("SELECT 1 FROM readings WHERE retry_at NOT NULL AND failures <= ?", (most_failures,)))


async def renew_watched(db: Database, seconds: float) -> int:
    """Asks again for the watched sources that were read that long ago. Returns how many are watched."""
    watched = "FROM readings r CROSS JOIN sources s ON r.source_id = s.id WHERE json_extract(r.filters, '$.watch')"
    due = await db.rows(
        f"SELECT s.id {watched} AND s.state != 'pending' AND r.finished_at <= ?", (db.clock() - seconds,)
    )
    if due:
        async with db.transaction() as tx:
            await tx.run_many("UPDATE sources SET state = 'pending' WHERE id = ?", [tuple(row) for row in due])
    return int(await db.value(f"SELECT count(*) {watched}"))


async def _end(
    tx: Transaction, request: SourceRequest, state: str, message: str, failures: int, retry_at: float | None
) -> None:
    values: dict[str, object] = {
        "state": state,
        "message": message,
        "now": tx.clock(),
        "failures": failures,
        "retry_at": retry_at,
    }
    values |= _terms(request)
    await tx.run(f"UPDATE sources SET state = :state, message = :message WHERE id = ({_CURRENT})", values)
    await tx.run(
        f"UPDATE readings SET finished_at = :now, failures = :failures, retry_at = :retry_at "
        f"WHERE source_id = ({_CURRENT})",
        values,
    )


def _terms(request: SourceRequest) -> dict[str, object]:
    return {"id": request.id, "newest": request.newest, "filters": json.dumps(asdict(request.filters))}
