"""Pausing, resuming and retrying. Any process may write these rows, and a running engine follows them."""

from collections.abc import Iterable

from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.events import Pause, Resume, Retry
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.text import count
from swestream_tui.store import attempts, candidates, decisions, records, requests, rollouts, runs
from swestream_tui.store.attempts import AttemptResult
from swestream_tui.store.database import Database

_UNFINISHED = "state IN ('waiting', 'running', 'paused', 'error')"


async def pause(db: Database, ids: Iterable[str]) -> int:
    """Pauses candidates and their rollouts. Like the functions below, it returns how many it changed."""
    return await _set_paused(db, ids, True)


async def resume(db: Database, ids: Iterable[str]) -> int:
    return await _set_paused(db, ids, False)


async def pause_repo(db: Database, repo: str) -> int:
    return await _set_repo_paused(db, repo, True)


async def resume_repo(db: Database, repo: str) -> int:
    return await _set_repo_paused(db, repo, False)


async def retry(db: Database, ids: Iterable[str], stage: StageName | None = None) -> int:
    """Starts candidates again with fresh attempts, from `stage` or from where each one stopped."""
    names = list(dict.fromkeys(ids))
    async with db.transaction() as tx:
        for name in names:
            record = await records.get(tx, name)
            await attempts.end(tx, record.candidate.attempt_id, AttemptResult.CANCELLED, "retried by a person")
            await records.apply(tx, record, Retry(stage))
            await decisions.supersede(tx, name)
            if stage or record.candidate.state.is_final:
                await tx.run("DELETE FROM answers WHERE candidate_id = ?", (name,))  # The model is asked afresh.
        await runs.record(tx, "command", f"retried {count(len(names), 'candidate')}")
    return len(names)


async def retry_failed(db: Database) -> int:
    """Retries the candidates in error, those that the pipeline rejected after selection, and sources that failed."""
    async with db.transaction() as tx:
        await requests.retry_failed(tx)
    rows = await db.rows(
        "SELECT id FROM candidates WHERE state = 'error'"
        " OR (state = 'rejected' AND stage != 'select' AND code NOT IN (?, ?))",
        (Reason.BY_PERSON, Reason.CAP_REACHED),
    )
    return await retry(db, [row["id"] for row in rows])


async def pause_run(db: Database) -> None:
    async with db.transaction() as tx:
        await runs.set_paused(tx, True)
        await runs.record(tx, "command", "paused the run")


async def resume_run(db: Database) -> None:
    """Lifts the run's own pause. Whatever was paused by itself stays paused."""
    async with db.transaction() as tx:
        await runs.set_paused(tx, False)
        await runs.record(tx, "command", "resumed the run")


async def resume_all(db: Database) -> None:
    """Lifts every pause: the run's, and those of repositories, candidates and rollouts."""
    async with db.transaction() as tx:
        await runs.set_paused(tx, False)
        await tx.run("UPDATE repos SET paused = 0 WHERE paused")
        await records.apply_where(tx, "paused", (), Resume())
        await rollouts.resume_all(tx)
        await runs.record(tx, "command", "lifted every pause")


async def _set_paused(db: Database, ids: Iterable[str], paused: bool) -> int:
    changed = 0
    async with db.transaction() as tx:
        for name in ids:
            await candidates.get(tx, name)  # An unknown id is an error.
            changed += await records.apply_where(tx, f"id = ? AND {_UNFINISHED}", (name,), _event(paused))
            changed += await rollouts.set_paused(tx, name, paused)
        await runs.record(tx, "command", f"{_verb(paused)} {count(changed, 'candidate')}")
    return changed


async def _set_repo_paused(db: Database, repo: str, paused: bool) -> int:
    async with db.transaction() as tx:
        if not await tx.run("UPDATE repos SET paused = ? WHERE name = ?", (paused, repo)):
            raise InputError(f"This workspace has no repository {repo!r}.")
        await runs.record(tx, "command", f"{_verb(paused)} {repo}")
        return await records.apply_where(tx, f"repo = ? AND {_UNFINISHED}", (repo,), _event(paused))


def _event(paused: bool) -> Pause | Resume:
    return Pause() if paused else Resume()


def _verb(paused: bool) -> str:
    return "paused" if paused else "resumed"
